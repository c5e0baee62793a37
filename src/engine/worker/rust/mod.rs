//! Builds a Rust submission: the dependencies once with Cargo, then each student's file with
//! `rustc` alone, confined. Their manifest and build script are never read.

use std::env;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::launch::Launch;
use super::pipes::Pipes;
use crate::engine::deadline::Deadline;
use crate::engine::embedded::Files;
use crate::engine::failure::Death;
use crate::engine::materials::Materials;
use crate::engine::sandbox::{Confined, Policy};

const BUILD_TIMEOUT: Duration = Duration::from_secs(60);
const BUILD_MEMORY_MIB: u64 = 2_048;

pub struct RustBuilder {
    pub lab: &'static Materials,
    rustc: PathBuf,
    folder: PathBuf,
    /// Each built library, by its crate's name.
    libraries: Vec<(String, PathBuf)>,
    building: Policy,
    pub policy: Policy,
    /// The compiler has been seen to build a program with the libraries.
    is_working: AtomicBool,
}

/// What the compiler said of code that does not build.
pub struct BuildFailure(pub String);

impl RustBuilder {
    /// Builds the crate made of `files`, unless an earlier run has.
    pub fn prepare(
        lab: &'static Materials,
        mut files: Files,
        policy: &Policy,
    ) -> Result<RustBuilder> {
        // So that its dependencies are the versions that samekey was tested with.
        files.push(("Cargo.lock".to_owned(), include_str!("../../../../Cargo.lock").to_owned()));
        let cache = cache_folder()?;
        fs::create_dir_all(&cache)
            .with_context(|| format!("cannot create {}; set SAMEKEY_CACHE", cache.display()))?;
        let sysroot = PathBuf::from(
            tool_output(Command::new("rustc").args(["--print", "sysroot"]).current_dir(&cache))?
                .trim(),
        );
        let rustc = sysroot.join("bin").join(format!("rustc{EXE_SUFFIX}"));
        let version = tool_output(Command::new(&rustc).arg("-vV"))?;
        let identity = files.iter().fold(Sha256::new_with_prefix(version), |hash, (name, text)| {
            hash.chain_update(name).chain_update(text)
        });
        let folder = cache.join(format!("rust-{}", hex::encode(&identity.finalize()[..8])));

        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;
        let built = folder.join("built.jsonl");
        if !built.exists() {
            for (name, text) in &files {
                fs::create_dir_all(folder.join(name).parent().unwrap_or(&folder))?;
                fs::write(folder.join(name), text)?;
            }
            let mut cargo = Command::new("cargo");
            cargo.args([
                "build",
                "--release",
                "--message-format=json-render-diagnostics",
                "--target-dir",
                "target",
            ]);
            let messages = tool_output(
                cargo.current_dir(&folder).env("RUSTC", &rustc).env_remove("CARGO_BUILD_TARGET"),
            )?;
            fs::write(folder.join("built.tmp"), messages)?;
            fs::rename(folder.join("built.tmp"), &built)?;
        }
        let messages = fs::read_to_string(built)?;
        let libraries = messages.lines().filter_map(|line| library(line, &folder)).collect();
        let toolchain =
            ["bin", "lib"].map(|part| sysroot.join(part)).into_iter().chain([folder.clone()]);
        let building = Policy {
            is_toolchain: true,
            memory_mib: BUILD_MEMORY_MIB,
            ..policy.reading(toolchain)
        };
        let (policy, is_working) = (policy.clone(), AtomicBool::new(false));
        Ok(RustBuilder { lab, rustc, folder, libraries, building, policy, is_working })
    }

    pub fn launch(&self, program: PathBuf) -> Launch {
        let launch =
            Launch::new(self.lab, program.clone(), None::<&str>, self.policy.reading([program]));
        Launch { environment: vec![("MALLOC_ARENA_MAX", "1".into())], ..launch }
    }

    /// The code may use the crates that the lab offers, and `own`.
    pub fn arguments(&self, flags: &[&str], own: &str) -> Vec<OsString> {
        let crates = [self.lab.rust.map_or(&[][..], |crates| crates.offered), &[own]].concat();
        let joined = |name: &str, path: &Path| {
            OsString::from_iter([name.as_ref(), "=".as_ref(), path.as_os_str()])
        };
        let crates = self.libraries.iter().filter(|(name, _)| crates.contains(&name.as_str()));
        let common = [
            "--edition=2024",
            "--cap-lints=allow",
            "--error-format=short",
            "-Cstrip=debuginfo",
            "-Ccodegen-units=1",
        ];
        let mut arguments: Vec<OsString> = common.iter().chain(flags).map(OsString::from).collect();
        arguments
            .extend(["-L".into(), joined("dependency", &self.folder.join("target/release/deps"))]);
        arguments.extend(crates.flat_map(|(name, path)| ["--extern".into(), joined(name, path)]));
        arguments
    }

    /// The compiler may read `folder` and the folder of `product`, and writes to neither. `product`
    /// must be a program: rustc moves a library between folders, which Landlock's first version forbids.
    pub fn compile(
        &self,
        folder: &Path,
        source: &Path,
        arguments: Vec<OsString>,
        product: &Path,
        deadline: &Deadline,
    ) -> Result<Result<(), BuildFailure>> {
        let built = self.run_rustc(folder, source, &arguments, product, deadline)?;
        if built.is_err() && !self.is_working.load(Ordering::Relaxed) {
            self.check_toolchain(&arguments)?;
        }
        Ok(built)
    }

    /// A missing linker or a damaged cache is not a student's fault, so it must not become a mark.
    fn check_toolchain(&self, arguments: &[OsString]) -> Result<()> {
        let given = |path: &Path| {
            arguments.iter().any(|word| word.to_string_lossy().ends_with(&*path.to_string_lossy()))
        };
        let crates = self.libraries.iter().filter(|(_, path)| given(path));
        let uses = String::from_iter(crates.map(|(name, _)| format!("extern crate {name} as _;")));
        let folder = tempfile::tempdir()?;
        let (source, program) = (Path::new("empty.rs"), folder.path().join("empty"));
        fs::write(folder.path().join(source), uses + "fn main() {}")?;
        let built =
            self.run_rustc(folder.path(), source, arguments, &program, &Deadline::default())?;
        if let Err(BuildFailure(errors)) = built {
            bail!(
                "rustc cannot build even an empty program. See that a C compiler is installed, or delete {}:\n{errors}",
                self.folder.display()
            );
        }
        self.is_working.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn run_rustc(
        &self,
        folder: &Path,
        source: &Path,
        arguments: &[OsString],
        product: &Path,
        deadline: &Deadline,
    ) -> Result<Result<(), BuildFailure>> {
        let (Some(out), Some(name)) = (product.parent(), product.file_name()) else {
            unreachable!("a product is a file")
        };
        let mut rustc = Confined::new(&self.rustc)?;
        let made = rustc.scratch().join(name);
        rustc
            .command
            .env("CARGO_MANIFEST_DIR", folder)
            .envs([("CARGO_PKG_NAME", "lab"), ("CARGO_PKG_VERSION", "0.1.0")])
            .current_dir(folder)
            .arg(source)
            .args(arguments)
            .arg("-o")
            .arg(&made);
        let mut pipes = Pipes::open(
            rustc,
            &self.building.reading([folder.to_owned(), out.to_owned()]),
            deadline.clone(),
        )
        .context("cannot start rustc")?;
        pipes.close_input();
        let errors = match pipes.line(BUILD_TIMEOUT) {
            Err(Death::Exited(..)) if made.is_file() => {
                // A copy would be open for writing while another thread forks, and so fail to start.
                return fs::rename(made, product).map(Ok).map_err(Into::into);
            }
            Err(Death::Exited(_, errors)) if errors.contains("error") => errors.to_string(),
            Err(death) => format!("the compiler gave up: {death}"),
            Ok(_) => "the compiler wrote to its output".to_owned(),
        };
        let errors = errors.replace(&format!("{}/", self.folder.display()), "");
        Ok(Err(BuildFailure(
            errors
                .lines()
                .take(12)
                .map(|line| line.trim_start_matches("./"))
                .collect::<Vec<_>>()
                .join("\n"),
        )))
    }
}

fn cache_folder() -> Result<PathBuf> {
    let folder = match env::var_os("SAMEKEY_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => etcetera::choose_base_strategy()
            .context("there is no home folder to cache builds in; set SAMEKEY_CACHE")?
            .cache_dir()
            .join("samekey"),
    };
    Ok(std::path::absolute(folder)?)
}

pub fn tool_output(tool: &mut Command) -> Result<String> {
    let name = tool.get_program().display().to_string();
    let output = tool
        .output()
        .with_context(|| format!("cannot run {name}, which a Rust answer needs; install Rust"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The library that one of Cargo's messages announces. The cache may have been moved to `folder` since.
fn library(message: &str, folder: &Path) -> Option<(String, PathBuf)> {
    #[derive(Deserialize)]
    struct Artifact {
        target: Target,
        filenames: Vec<PathBuf>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
    }
    let Artifact { target, filenames } = serde_json::from_str(message).ok()?;
    let is_library = |file: &PathBuf| file.extension().is_some_and(|kind| kind == "rlib");
    let file = filenames.into_iter().find(is_library)?;
    let built_in = file.ancestors().find(|above| above.file_name() == folder.file_name())?;
    Some((target.name, folder.join(file.strip_prefix(built_in).ok()?)))
}
