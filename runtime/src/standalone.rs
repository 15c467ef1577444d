//! The runtime as a static library: the two symbols that all built programs and libraries link to.

use std::ffi::{CStr, OsString, c_char, c_int};
use std::fmt::Write as _;
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStringExt;

use crate::host::guard::raise;
use crate::{EntryResult, Fault, FaultLocation, Returned, builtins, ending_on_closed_pipe, run_program};

/// As deep as a program may recurse under the JIT.
const STACK_BYTES: usize = 256 << 20;

/// What an executable knows of its program, for `terrace_main`: the entry point's result, and then for each place in
/// the source its end in the code, its line, its column and, if that changes, its file. Each record ends with a zero.
///
/// `places` has the end of each run of instructions, in order. A fault at none of them is reported at `entry`.
pub fn describe_program(
    result: EntryResult<'_>,
    entry: Option<FaultLocation>,
    places: impl IntoIterator<Item = (u64, Option<FaultLocation>)>,
) -> String {
    let (mut text, mut file) = (format!("{}\0", result.name()), String::new());
    for (end, place) in [(0, entry)].into_iter().chain(places) {
        let _ = write!(text, "{end}");
        if let Some(place) = place {
            let _ = write!(text, " {} {}", place.line, place.column);
            if place.file != file {
                file = place.file;
                let _ = write!(text, " {}", file.replace('\0', ""));
            }
        }
        text.push('\0');
    }
    text
}

/// The place of the instruction at this offset in the code, or else that of the entry point.
fn locate(description: &str, offset: Option<usize>) -> Option<FaultLocation> {
    let mut file = "";
    let mut places = description.split('\0').skip(1).map_while(|record| {
        let mut words = record.splitn(4, ' ');
        let [end, line, column] = [(); 3].map(|()| words.next().and_then(|word| word.parse::<u64>().ok()));
        file = words.next().unwrap_or(file);
        Some((end?, line.zip(column).map(|(line, column)| FaultLocation { file: file.into(), line, column })))
    });
    let (_, entry) = places.next()?;
    offset.and_then(|offset| places.find(|&(end, _)| (offset as u64) < end)?.1).or(entry)
}

/// Replaces the names in a table that ends with null by the addresses of those built-in functions.
#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_bind(mut slot: *mut *const c_char) {
    // SAFETY: the object passes its own table of C strings, once.
    unsafe {
        while !slot.read().is_null() {
            let name = CStr::from_ptr(slot.read()).to_string_lossy();
            let Some(address) = builtins::lookup(&name).or_else(|| builtins::linalg::lookup(&name)) else {
                raise(Fault::new(format!("this runtime has no '{name}'; link the one of the Terrace that compiled it")))
            };
            slot.write(address.cast());
            slot = slot.add(1);
        }
    }
}

/// An executable's `main`. `table` has the start of the code, the entry point, the constructors, null, the destructors
/// and null; `description` is from [`describe_program`].
#[unsafe(no_mangle)]
unsafe extern "C" fn terrace_main(
    argc: c_int,
    argv: *const *const c_char,
    table: *const usize,
    description: *const u8,
    length: usize,
) -> c_int {
    // SAFETY: the executable passes C's arguments and its own constants. A closed pipe is not to end it by a signal.
    let (arguments, description) = unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        let word = |index| OsString::from_vec(CStr::from_ptr(*argv.add(index)).to_bytes().into());
        let description = str::from_utf8_unchecked(std::slice::from_raw_parts(description, length));
        (Vec::from_iter((0..argc as usize).map(word)), description)
    };
    let table = table as usize;
    // SAFETY: the table is as described, and the compiler checked the entry point's signature.
    let run = || unsafe { run(table as *const *const u8, description, &arguments) };
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run) {
        Ok(thread) => thread.join().unwrap_or(1),
        Err(_) => run(),
    })
}

unsafe fn run(table: *const *const u8, description: &str, arguments: &[OsString]) -> c_int {
    use EntryResult::{Exit, F32, F64, I32, I64, Void};
    let is_named = |result: &EntryResult<'_>| description.split('\0').next() == Some(result.name());
    let result = [I32, I64, F32, F64, Exit(arguments)].into_iter().find(is_named).unwrap_or(Void);
    // SAFETY: the caller vouches for the table and the signature.
    let (code, outcome) = unsafe {
        let mut slots = (0..).map(|index| *table.add(index));
        let [code, entry] = [(); 2].map(|()| slots.next().unwrap_or_default());
        let [first, last] = [(); 2].map(|()| Vec::from_iter(slots.by_ref().take_while(|slot| !slot.is_null())));
        (code as usize, ending_on_closed_pipe(|| run_program(&first, entry, result, &last)))
    };
    let problem = match outcome {
        Ok(Returned::Exit(status)) => return status,
        Ok(returned) => match returned.text().map(|text| writeln!(std::io::stdout(), "{text}")) {
            Some(Err(error)) if error.kind() != ErrorKind::BrokenPipe => {
                Fault::new(format!("cannot write the output: {error}"))
            }
            _ => return 0,
        },
        Err(fault) => {
            let offset = fault.instruction.and_then(|instruction| instruction.checked_sub(code));
            Fault { location: fault.location.or_else(|| locate(description, offset)), ..fault }
        }
    };
    let _ = writeln!(std::io::stderr(), "{problem}");
    1
}
