//! One run of a module. It has a process of its own, since a wrong program may crash or never end.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::cli::arrays::Arrays;

/// What a program did.
pub struct Behaviour {
    pub printed: Vec<u8>,
    /// None if it had to be stopped.
    pub status: Option<i32>,
    /// Each file that it was to write, and the bytes.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// Not compared, since passes move the places of faults.
    pub errors: String,
}

impl PartialEq for Behaviour {
    fn eq(&self, other: &Self) -> bool {
        (&self.printed, self.status, &self.files) == (&other.printed, other.status, &other.files)
    }
}

pub struct Trials<'a> {
    folder: TempDir,
    /// For `terrace run`, without the file and the level.
    flags: Vec<OsString>,
    arrays: &'a Arrays,
    arguments: &'a [OsString],
    /// How long a run may take, and how much it may print. The first has no limits, and sets them.
    limits: Option<(Duration, u64)>,
}

impl<'a> Trials<'a> {
    pub fn new(flags: Vec<OsString>, arrays: &'a Arrays, arguments: &'a [OsString]) -> io::Result<Self> {
        Ok(Self { folder: TempDir::new()?, flags, arrays, arguments, limits: None })
    }

    pub fn run(&mut self, module: &str, level: u8) -> io::Result<Behaviour> {
        let [source, printed, errors] = ["module", "printed", "errors"].map(|name| self.folder.path().join(name));
        fs::write(&source, module)?;
        let (array_flags, written) = self.arrays.redirected(self.folder.path())?;
        let mut command = Command::new(std::env::current_exe()?);
        // Under another name, the program would act as one subcommand.
        command.arg0("terrace").arg("run").arg(&source).arg(format!("-O{level}")).args(&self.flags).args(array_flags);
        command.arg("--").args(self.arguments);
        let start = Instant::now();
        let mut child =
            command.stdin(Stdio::null()).stdout(File::create(&printed)?).stderr(File::create(&errors)?).spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status.code();
            }
            if let Some((time, bytes)) = self.limits
                && (start.elapsed() > time || printed.metadata()?.len() > bytes)
            {
                child.kill()?;
            }
            std::thread::sleep((start.elapsed() / 16).min(Duration::from_millis(50)));
        };
        let printed = fs::read(printed)?;
        self.limits.get_or_insert((20 * start.elapsed() + Duration::from_secs(5), printed.len() as u64 + (1 << 20)));
        let files = written.into_iter().map(|[name, copy]| (name, fs::read(copy).unwrap_or_default())).collect();
        Ok(Behaviour { printed, status, files, errors: String::from_utf8_lossy(&fs::read(errors)?).into() })
    }
}

impl Behaviour {
    /// How this differs from what was expected, in a line or two.
    pub fn difference(&self, expected: &Self) -> String {
        let (found_text, wanted_text) =
            (String::from_utf8_lossy(&self.printed), String::from_utf8_lossy(&expected.printed));
        let [mut found, mut wanted] = [&found_text, &wanted_text].map(|text| text.split_inclusive('\n'));
        let lines = (1..).map(|number| (number, found.next(), wanted.next()));
        let changed = lines.take_while(|line| line.1.or(line.2).is_some()).find(|line| line.1 != line.2);
        let quoted = |line: Option<&str>| line.map_or("missing".into(), |line| format!("'{:.200}'", line.trim_end()));
        let file = self.files.iter().zip(&expected.files).find(|(found, wanted)| found != wanted);
        match (self.status, changed, file) {
            (None, ..) => "the program no longer ends".into(),
            (Some(status), ..) if self.status != expected.status => {
                let (before, reason) = (expected.status.unwrap_or(1), self.errors.lines().next().unwrap_or(""));
                format!("the exit status was {before}, and is now {status}\n{reason}").trim_end().into()
            }
            (_, Some((number, found, wanted)), _) => {
                format!("line {number} of the output was {}, and is now {}", quoted(wanted), quoted(found))
            }
            (_, _, Some(((name, _), _))) => format!("'{}' gets other contents", name.display()),
            _ => "the output has other bytes".into(),
        }
    }
}
