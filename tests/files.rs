//! Runs the `terrace` binary on the test files in this folder. `README.md` describes their format.

mod webassembly;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output, Stdio};

use libtest_mimic::{Arguments, Trial};

const SEPARATOR: &str = "// -----\n";
const OUTPUT: &str = "//>";

type Outcome<T = ()> = Result<T, String>;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        Trial::test(name, move || Ok(check_file(&path)?))
    };
    let mut trials = Vec::from_iter(test_files(&root).into_iter().map(trial));
    let scripts = ["runtime", "package"].into_iter().filter(|_| webassembly::is_built());
    trials.extend(scripts.map(|name| Trial::test(format!("www/{name}"), move || Ok(check_package(name)?))));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check_package(name: &str) -> Outcome {
    let output = webassembly::node(&format!("{name}.test.js")).output().unwrap();
    succeeded(&output).map(drop).map_err(|why| why + &String::from_utf8_lossy(&output.stdout))
}

fn test_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let is_test = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "mlir" || extension == "ll");
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { test_files(&path) } else { vec![path] })
        .filter(is_test)
        .collect()
}

fn check_file(path: &Path) -> Outcome {
    let text = std::fs::read_to_string(path).unwrap();
    let bless = std::env::var_os("TERRACE_BLESS").is_some();
    let (mut command, mut first_line) = (None, 1);
    let (mut cases, mut failures) = (Vec::new(), Vec::new());
    for text in text.split(SEPARATOR) {
        command = text.lines().find_map(|line| line.strip_prefix("// TEST:")).or(command);
        let words: Vec<_> = command.ok_or("the file has no '// TEST:' line")?.split_whitespace().collect();
        let mut case = Case { text: text.to_owned(), bless };
        // Linking takes a while, so only a file's first program is built too.
        let is_built = cfg!(feature = "build") && cases.is_empty() && words[0] == "run";
        if let Err(why) = case.check(&words).and_then(|()| if is_built { case.executable(&words[1..]) } else { Ok(()) })
        {
            failures.push(format!("{}:{first_line}: {why}", path.display()));
        }
        cases.push(case.text);
        first_line += text.lines().count() + 1;
    }
    if bless && cases.join(SEPARATOR) != text {
        std::fs::write(path, cases.join(SEPARATOR)).unwrap();
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}

fn terrace(arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A usage error exits before reading; that shows in the status.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

fn succeeded(output: &Output) -> Outcome<String> {
    if !output.status.success() {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn compare(what: &str, found: &[&str], expected: &[&str]) -> Outcome {
    match (0..found.len().max(expected.len())).find(|&line| found.get(line) != expected.get(line)) {
        Some(line) => {
            let [found, expected] = [found, expected].map(|lines| lines.get(line).unwrap_or(&"(the end)"));
            Err(format!("line {} of {what} differs\n   found: {found}\nexpected: {expected}", line + 1))
        }
        None => Ok(()),
    }
}

/// The lines of IR without comments and indentation.
fn code_lines(text: &str) -> Vec<&str> {
    let code = text.lines().map(|line| line.split("  // ").next().unwrap().trim());
    code.filter(|line| !line.is_empty() && !line.starts_with("//")).collect()
}

struct Case {
    text: String,
    bless: bool,
}

impl Case {
    fn check(&mut self, words: &[&str]) -> Outcome {
        match words {
            ["roundtrip", flags @ ..] => self.round_trip(&[&["opt"], flags].concat()),
            ["run", ..] => {
                let has_backend = words.iter().any(|word| word.starts_with("--backend"));
                let backends: &[&[&str]] =
                    if has_backend { &[&[]] } else { &[&["--backend=cranelift"], &["--backend=llvm"]] };
                backends.iter().try_for_each(|backend| {
                    ["-O0", "-O2"].into_iter().try_for_each(|level| self.command(&[words, backend, &[level]].concat()))
                })?;
                let flags = words[1..].join(" ").replace("--backend ", "--backend=");
                if !webassembly::is_built() || flags.contains("--backend=llvm") {
                    return Ok(());
                }
                ["-O0", "-O2"].into_iter().try_for_each(|level| {
                    let flags = Vec::from_iter(flags.split_whitespace().chain([level]));
                    let output = webassembly::run(|build| terrace(&[build, &flags].concat(), &self.input()));
                    self.judge(&[&["build", "--emit=wasm"], &flags[..]].concat(), &output)
                })
            }
            _ => self.command(words),
        }
    }

    /// The text with the harness's own lines blanked, since LLVM IR has no such comments.
    fn input(&self) -> String {
        let code = |line: &'_ str| line.split("// error: ").next().unwrap().to_owned() + "\n";
        self.text.lines().map(|line| if line.starts_with("//") { "\n".into() } else { code(line) }).collect()
    }

    fn round_trip(&self, opt: &[&str]) -> Outcome {
        let custom = succeeded(&terrace(opt, &self.input()))?;
        let (mut printed, written) = (code_lines(&custom), code_lines(&self.text));
        if let Some(start) = printed.iter().position(|&line| line == "module {")
            && printed.len() == written.len() + 2
        {
            printed.remove(printed.iter().position(|&line| line == "{-#").unwrap_or(printed.len()) - 1);
            printed.remove(start);
        }
        compare("the printed form", &printed, &written)?;
        let generic = succeeded(&terrace(&[opt, &["--mlir-print-op-generic"]].concat(), &custom))?;
        compare("the generic form read back", &code_lines(&succeeded(&terrace(opt, &generic))?), &code_lines(&custom))
    }

    fn command(&mut self, arguments: &[&str]) -> Outcome {
        self.judge(arguments, &terrace(arguments, &self.input()))
    }

    /// Builds the program with `run`'s flags. It must then do what it does under `run`.
    fn executable(&mut self, flags: &[&str]) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        let arguments = [&["build", "-o", program.to_str().unwrap()], flags].concat();
        let built = terrace(&arguments, &self.input());
        self.judge(&arguments, &if built.status.success() { Command::new(&program).output().unwrap() } else { built })
    }

    fn judge(&mut self, arguments: &[&str], output: &Output) -> Outcome {
        let marked =
            self.text.lines().zip(1..).find_map(|(line, number)| Some((number, line.split_once("// error: ")?.1)));
        match marked {
            Some((line, message)) => {
                let errors = String::from_utf8_lossy(&output.stderr);
                let first = errors.lines().find(|line| line.contains("error: ")).unwrap_or("no error");
                if output.status.code() != Some(1)
                    || !first.starts_with(&format!("<stdin>:{line}:"))
                    || !first.contains(message)
                {
                    return Err(format!(
                        "expected an error on the case's line {line} with '{message}', found ({}): {first}",
                        output.status
                    ));
                }
            }
            None => drop(succeeded(output).map_err(|why| format!("terrace {}: {why}", arguments.join(" ")))?),
        }
        let printed = String::from_utf8_lossy(&output.stdout);
        let printed: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
        if std::mem::take(&mut self.bless) {
            self.set_expected_output(&printed);
        }
        let expected = self.text.lines().filter_map(|line| line.strip_prefix(OUTPUT));
        let expected: Vec<_> = expected.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect();
        compare(&format!("the output of 'terrace {}'", arguments.join(" ")), &printed, &expected)
    }

    fn set_expected_output(&mut self, printed: &[&str]) {
        let gap = if self.text.ends_with("\n\n") { "\n" } else { "" };
        let kept: Vec<_> = self.text.lines().filter(|line| !line.starts_with(OUTPUT)).collect();
        let expected: String =
            printed.iter().map(|line| format!("{OUTPUT} {line}").trim_end().to_owned() + "\n").collect();
        self.text = format!("{}\n{expected}{gap}", kept.join("\n").trim_end());
    }
}
