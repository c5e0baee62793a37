//! Finds a Python, and starts the embedded scripts in it.

#[cfg(test)]
mod same_laws;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::Launch;
use crate::sandbox::Policy;

const SCRIPTS: [(&str, &str); 4] = [
    ("worker.py", include_str!("worker.py")),
    ("suite.py", include_str!("suite.py")),
    ("confined.py", include_str!("confined.py")),
    // All that a test finds if it reads the source, whichever variant is running.
    (
        "lab.py",
        "# The answer under test is not on disk.
",
    ),
];

/// The same on every machine, and not UTC, which would hide code that takes the one for the other.
const LOCAL_TIME: &str = "LAB-3:30";

/// Written so that any Python can run it, and say that it is too old.
const PROBE: &str = "import json, sys; print(json.dumps({'version': sys.version_info[:2], \
    'executable': sys.executable, 'path': [path for path in sys.path if path], \
    'prefixes': [sys.prefix, getattr(sys, 'base_prefix', sys.prefix)]}))";

#[derive(Deserialize)]
struct Probed {
    version: (u32, u32),
    executable: PathBuf,
    path: Vec<PathBuf>,
    prefixes: [PathBuf; 2],
}

pub struct Python {
    /// Behind a version manager's shim lies the real program, which alone can run confined.
    executable: PathBuf,
    path: OsString,
    scripts: TempDir,
    pub policy: Policy,
}

impl Python {
    pub fn find(chosen: Option<&Path>, policy: &Policy) -> Result<Python> {
        let program = chosen.unwrap_or(Path::new(if cfg!(windows) { "python" } else { "python3" }));
        let advice = || {
            format!(
                "cannot run {}; install Python 3.9 or later, or name one with --python",
                program.display()
            )
        };
        let scripts = tempfile::tempdir()?;
        let mut probe = Command::new(which::which(program).with_context(advice)?);
        let output = probe
            .args(["-E", "-c", PROBE])
            .current_dir(scripts.path())
            .stdin(Stdio::null())
            .output();
        let Probed { version, executable, path, prefixes } =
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
        SCRIPTS
            .iter()
            .try_for_each(|(name, source)| fs::write(scripts.path().join(name), source))?;
        let libraries = prefixes
            .iter()
            .flat_map(|prefix| ["lib", "lib64", "pyvenv.cfg"].map(|name| prefix.join(name)));
        let policy = policy.reading(
            libraries.chain(path.clone()).chain([executable.clone(), scripts.path().to_owned()]),
        );
        Ok(Python { executable, path: env::join_paths(path)?, scripts, policy })
    }

    /// Runs one of the embedded scripts on a `folder` that it may read.
    pub fn launch(&self, script: &str, folder: &Path, words: &[&str]) -> Launch {
        let flags = ["-S", "-B", "-Xutf8"].map(OsString::from);
        let paths = [self.scripts.path().join(script).into(), folder.into()];
        let policy = self.policy.reading([folder.to_owned()]);
        let mut launch = Launch::new(
            self.executable.clone(),
            flags.into_iter().chain(paths).chain(words.iter().map(OsString::from)),
            policy,
        );
        launch.environment = vec![
            ("SAMEKEY_PATH", self.path.clone()),
            ("PYTHONHASHSEED", "0".into()),
            ("TZ", LOCAL_TIME.into()),
        ];
        launch
    }
}
