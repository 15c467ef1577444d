//! With `TERRACE_FINDINGS=folder`, a run goes on after a panic, and leaves there the shortest input for each kind.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = PathBuf::from(env::var_os("TERRACE_FINDINGS")?);
    fs::create_dir_all(&folder).expect("the folder of findings can be made");
    // libFuzzer's own hook ends the process.
    panic::set_hook(Box::new(|panic| *LAST_PANIC.lock().unwrap() = Some(panic.to_string())));
    Some(folder)
});

static LAST_PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Runs `work`, which must join any thread that it starts. Returns whether nothing panicked.
pub fn record(input: &str, work: impl FnOnce()) -> bool {
    let folder = FOLDER.as_ref();
    work();
    let (Some(folder), Some(report)) = (folder, LAST_PANIC.lock().unwrap().take()) else { return true };
    // A kind is a place in the code, and the first line of the message without its numbers and what it quotes.
    let mut lines = report.lines();
    let (place, message) = (lines.next(), lines.next().unwrap_or_default());
    let words: String = message.split('\'').step_by(2).flat_map(str::chars).filter(|c| c.is_alphabetic()).collect();
    let mut kind = DefaultHasher::new();
    (place, words).hash(&mut kind);
    let path = folder.join(format!("{:08x}", kind.finish() as u32));
    if fs::metadata(&path).ok().is_none_or(|earlier| earlier.len() > input.len() as u64) {
        fs::write(&path, input)
            .and_then(|()| fs::write(path.with_extension("txt"), report))
            .expect("it can be written");
    }
    false
}
