//! Installs Terrace as its users do, in a folder outside the checkout, and tries it with no clang and no source.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{cargo, output_of, root, run, target_dir};

/// Cargo names its own copies of the clone after this.
const REPOSITORY: &str = "terrace-install-check";

const EXAMPLE: &str = include_str!("../../examples/primes.mlir");
const ANSWER: &str = "primes below a million: 78498";

const EMBEDDER: &str = r#"fn main() {
    let ctx = terrace::context();
    let text = "func.func @square(%x: i32) -> i32 { %0 = arith.muli %x, %x : i32 return %0 : i32 }";
    let module = terrace::parse(&ctx, "square.mlir", text).unwrap();
    let registry = terrace::passes::Registry::new();
    let module = terrace::jit::Module::compile(&ctx, &registry, module, Default::default()).unwrap();
    assert_eq!(unsafe { module.function("square").unwrap().call((7,)) }, Ok(49));
}"#;

/// Checks the last commit.
pub fn check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [source, repository, unpacked] =
        ["", REPOSITORY, "packages"].map(|name| folder.path().join("source").join(name));
    fs::create_dir_all(&unpacked)?;
    run(Command::new("git").args(["clone", "--quiet"]).arg(root()).arg(&repository))?;
    let url = format!("file://{}", repository.display());
    let packages = unpack_packages(&repository, &unpacked)?;
    let builder = |subcommand| quick_cargo(subcommand, folder.path());

    // Cargo takes a git checkout for unchanged, and would reuse the crates of an earlier commit.
    remove_named(&target_dir().join("install/debug/.fingerprint"), "terrace")?;
    let installs = ["from-git", "from-packages"].map(|name| folder.path().join(name));
    run(builder("install").args(["--debug", "--git", &url, "terrace", "--root"]).arg(&installs[0]))?;
    let mut from_packages = builder("install");
    for (name, path) in &packages {
        match &name[..] {
            "terrace" => from_packages.arg("--path").arg(path),
            _ => from_packages.arg("--config").arg(format!("patch.crates-io.{name}.path={path:?}")),
        };
    }
    run(from_packages.args(["--debug", "--offline", "--root"]).arg(&installs[1]))?;

    let embedder = source.join("embedder");
    fs::create_dir_all(embedder.join("src"))?;
    let manifest = format!("[package]\nname = 'embedder'\nedition = '2024'\n[dependencies]\nterrace.git = '{url}'\n");
    fs::write(embedder.join("Cargo.toml"), manifest)?;
    fs::write(embedder.join("src/main.rs"), EMBEDDER)?;
    run(builder("run").current_dir(&embedder))?;

    fs::remove_dir_all(&source)?;
    let cargo_home = PathBuf::from(std::env::var_os("CARGO_HOME").context("cargo sets CARGO_HOME")?);
    ["git/db", "git/checkouts"].iter().try_for_each(|copies| remove_named(&cargo_home.join(copies), REPOSITORY))?;
    installs.iter().try_for_each(|install| try_binary(install))?;
    eprintln!("Both installations run and build the example, and a crate that depends on the repository runs");
    Ok(())
}

/// Packages the crates that are published, and returns each crate's name and the folder that its archive is unpacked in.
fn unpack_packages(repository: &Path, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let (mut package, target) = (cargo(), repository.join("target"));
    package.current_dir(repository).args(["package", "--quiet", "--no-verify", "--target-dir"]).arg(&target);
    run(package.args(published_crates(repository)?.iter().flat_map(|name| ["--package", name])))?;
    let mut packages = Vec::new();
    for entry in target.join("package").read_dir()? {
        let archive = entry?.path();
        if let Some(stem) = archive.file_name().and_then(|name| name.to_str()?.strip_suffix(".crate")) {
            run(Command::new("tar").arg("-xzf").arg(&archive).current_dir(folder))?;
            let (name, _version) = stem.rsplit_once('-').context("an archive's name ends with its version")?;
            packages.push((name.to_owned(), folder.join(stem)));
        }
    }
    Ok(packages)
}

/// The names of the workspace's crates that do not say `publish = false`.
fn published_crates(repository: &Path) -> Result<Vec<String>> {
    let metadata = output_of(cargo().current_dir(repository).args(["metadata", "--no-deps", "--format-version=1"]));
    let metadata: serde_json::Value = serde_json::from_str(&metadata.context("cargo cannot read the workspace")?)?;
    let published = metadata["packages"].as_array().into_iter().flatten().filter(|one| one["publish"].is_null());
    Ok(published.filter_map(|one| one["name"].as_str().map(String::from)).collect())
}

/// A cargo whose three builds share their dependencies, and optimise nothing.
fn quick_cargo(subcommand: &str, folder: &Path) -> Command {
    let mut command = cargo();
    command.current_dir(folder).arg(subcommand).arg("--target-dir").arg(target_dir().join("install"));
    for setting in ["debug=false", "incremental=false", "package.'*'.opt-level=0"] {
        command.args(["--config", &format!("profile.dev.{setting}")]);
    }
    command
}

/// Removes what in `folder` has a name with this start.
fn remove_named(folder: &Path, prefix: &str) -> Result<()> {
    for entry in folder.read_dir().into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

fn try_binary(install: &Path) -> Result<()> {
    let bin = install.join("bin");
    for tool in ["cc", "ld"] {
        let path = output_of(Command::new("which").arg(tool)).with_context(|| format!("'{tool}' is not on PATH"))?;
        std::os::unix::fs::symlink(path, bin.join(tool))?;
    }
    fs::write(install.join("example.mlir"), EXAMPLE)?;
    let isolated = |program: &Path| {
        let mut command = Command::new(program);
        command.current_dir(install).env_clear().env("PATH", &bin);
        command
    };
    let terrace = || isolated("terrace".as_ref());
    run(terrace().args(["build", "example.mlir", "-o", "example"]))?;
    for command in [terrace().args(["run", "example.mlir"]), &mut isolated(&install.join("example"))] {
        let printed = output_of(command);
        ensure!(printed.as_deref() == Some(ANSWER), "{command:?} printed {printed:?}");
    }
    Ok(())
}
