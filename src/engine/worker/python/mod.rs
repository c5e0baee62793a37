//! Finds a Python, and starts the embedded scripts in it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
#[cfg(target_os = "linux")]
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use crate::engine::embedded;
use crate::engine::materials::Materials;
use crate::engine::sandbox::Policy;
#[cfg(target_os = "linux")]
use crate::engine::sandbox::forker::Forker;
use crate::engine::worker::launch::Launch;

/// All that a test finds if it reads the answer's source, whichever variant is running.
const PLACEHOLDER: &str = "# The answer under test is not on disk.\n";

/// The variable that holds correct functions. They are never in a file, which an answer could import.
pub const REFERENCE: &str = "SAMEKEY_REFERENCE";

/// The same on every machine, and not UTC, which would hide code that takes the one for the other.
const LOCAL_TIME: &str = "LAB-3:30";

/// Written so that any Python can run it, and say that it is too old. The import leaves the
/// scripts compiled, which spares each worker that work.
const DESCRIBE_SELF: &str = "import json, sys; print(json.dumps({'version': sys.version_info[:2], \
    'executable': sys.executable, 'path': [path for path in sys.path if path], \
    'prefixes': [sys.prefix, getattr(sys, 'base_prefix', sys.prefix)]})); import worker";

#[derive(Deserialize)]
struct Installation {
    version: (u32, u32),
    executable: PathBuf,
    path: Vec<PathBuf>,
    prefixes: [PathBuf; 2],
}

pub struct Python {
    /// Behind a version manager's shim lies the real program, which alone can run confined.
    executable: PathBuf,
    path: OsString,
    lab: &'static Materials,
    #[cfg(target_os = "linux")]
    forker: Option<Arc<Forker>>,
    scripts: TempDir,
    pub policy: Policy,
}

impl Python {
    pub fn find(lab: &'static Materials, chosen: Option<&Path>, policy: &Policy) -> Result<Python> {
        let program = chosen.map(PathBuf::from).or_else(installed_into);
        let program = &program.unwrap_or(if cfg!(windows) { "python" } else { "python3" }.into());
        let advice = || {
            format!(
                "cannot run {}; install Python 3.9 or later, or name one with --python",
                program.display()
            )
        };
        let scripts = tempfile::tempdir()?;
        let own = [("worker.py".to_owned(), lab.python_worker), (lab.python_file(), PLACEHOLDER)];
        let shared = embedded::folder("src/engine/worker/python/scripts", "");
        let own = own
            .into_iter()
            .chain(lab.python_modules.iter().map(|(name, text)| ((*name).to_owned(), *text)));
        for (name, text) in
            shared.into_iter().chain(own.map(|(name, text)| (name, text.to_owned())))
        {
            fs::write(scripts.path().join(name), text)?;
        }
        let mut python = Command::new(which::which(program).with_context(advice)?);
        let output = python
            .args(["-E", "-c", DESCRIBE_SELF])
            .current_dir(scripts.path())
            .stdin(Stdio::null())
            .output();
        let Installation { version, executable, path, prefixes } =
            serde_json::from_slice(&output.with_context(advice)?.stdout)
                .ok()
                .with_context(advice)?;
        ensure!(
            version >= (3, 9),
            "{} is Python {}.{}, and 3.9 or later is needed; name one with --python",
            program.display(),
            version.0,
            version.1
        );
        let libraries = prefixes
            .iter()
            .flat_map(|prefix| ["lib", "lib64", "pyvenv.cfg"].map(|name| prefix.join(name)));
        let policy = policy.reading(
            libraries.chain(path.clone()).chain([executable.clone(), scripts.path().to_owned()]),
        );
        let path = env::join_paths(path)?;
        let python = Python {
            executable,
            path,
            lab,
            scripts,
            policy,
            #[cfg(target_os = "linux")]
            forker: None,
        };
        #[cfg(target_os = "linux")]
        let python = {
            let forker = Forker::start(
                python.launch("forker.py", python.scripts(), &[]).confined()?,
                &python.policy,
            );
            Python { forker: forker.transpose()?.map(Arc::new), ..python }
        };
        Ok(python)
    }

    pub fn scripts(&self) -> &Path {
        self.scripts.path()
    }

    /// Changes when the interpreter does, or a package is installed, upgraded or removed.
    pub fn identity(&self) -> String {
        let program = self.executable.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        // Each package has a folder that is named after it and its version.
        let entries = env::split_paths(&self.path).filter_map(|folder| folder.read_dir().ok());
        let names = entries.flatten().flatten().map(|entry| entry.path());
        let names = BTreeSet::from_iter(names.filter(|name| !name.ends_with("__pycache__")));
        format!("{:?} {program:?} {names:?}", self.executable)
    }

    /// Runs one of the embedded scripts on a `folder` that it may read.
    pub fn launch(&self, script: &str, folder: &Path, words: &[&str]) -> Launch {
        let flags = ["-S", "-B", "-Xutf8"].map(OsString::from);
        let paths = [self.scripts.path().join(script).into(), folder.into()];
        let policy = self.policy.reading([folder.to_owned()]);
        let mut launch = Launch::new(
            self.lab,
            self.executable.clone(),
            flags.into_iter().chain(paths).chain(words.iter().map(OsString::from)),
            policy,
        );
        launch.environment = vec![
            ("SAMEKEY_PATH", self.path.clone()),
            ("PYTHONHASHSEED", "0".into()),
            // Each further arena of a thread would take 64 MiB from the limit on addresses.
            ("MALLOC_ARENA_MAX", "1".into()),
            ("TZ", LOCAL_TIME.into()),
        ];
        #[cfg(target_os = "linux")]
        if script == "worker.py" {
            launch.forker = self.forker.clone().map(|forker| (forker, 1 + words.len()));
        }
        if script == "worker.py" && self.lab.plays_reference {
            launch.environment.push((REFERENCE, self.lab.python_reference.into()));
        }
        launch
    }
}

/// The wheel puts a script beside this program, and an installer writes its Python into the first line.
fn installed_into() -> Option<PathBuf> {
    let program = env::current_exe().ok()?.canonicalize().ok()?;
    let script = fs::read_to_string(program.with_file_name("samekey-python")).ok()?;
    // pipx adds the option.
    match script
        .lines()
        .next()?
        .strip_prefix("#!")?
        .trim()
        .trim_end_matches(" -E")
        .trim_matches('"')
    {
        // What uv writes for a path that is long or has a space. It installs into virtual environments.
        "/bin/sh" => Some(program.with_file_name("python")),
        python => Some(python.into()),
    }
}
