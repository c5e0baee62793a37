//! A worker of the user's own, in any language.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::launch::Launch;
use crate::engine::materials::Materials;
use crate::engine::sandbox::Policy;

/// Stands for the answer's file.
const PLACEHOLDER: &str = "{}";

pub struct OwnCommand {
    program: PathBuf,
    arguments: Vec<String>,
    pub policy: Policy,
}

impl OwnCommand {
    /// `line` is split as a shell would split it, and given to none.
    pub fn parse(line: &str, policy: &Policy) -> Result<OwnCommand> {
        let words = shlex::split(line).context("--command has an open quote")?;
        let (program, arguments) = words.split_first().context("--command is empty")?;
        let program = which::which(program)
            .with_context(|| format!("cannot find the program {program:?}"))?;
        let program = std::path::absolute(program)?;
        let named = arguments.iter().filter_map(|argument| existing(argument));
        let readable = named.chain(installation(&program)).chain([program.clone()]);
        let policy = Policy { is_toolchain: true, ..policy.reading(readable) };
        Ok(OwnCommand { program, arguments: arguments.to_vec(), policy })
    }

    /// Runs in the folder of a submission whose answer is `file` or, with none, where we are.
    pub fn launch(
        &self,
        lab: &'static Materials,
        submission: Option<(&Path, &str)>,
    ) -> Result<Launch> {
        let folder =
            submission.map_or_else(env::current_dir, |(folder, _)| Ok(folder.to_owned()))?;
        let argument = |argument: &String| -> OsString {
            match submission {
                // A path, so that a file named like an option is not taken for one.
                Some((_, file)) if argument.contains(PLACEHOLDER) => {
                    argument.replace(PLACEHOLDER, &format!("./{file}")).into()
                }
                Some(_) => existing(argument).map_or_else(|| argument.into(), OsString::from),
                None => argument.into(),
            }
        };
        let launch = Launch::new(
            lab,
            self.program.clone(),
            self.arguments.iter().map(argument),
            self.policy.reading([folder.clone()]),
        );
        Ok(Launch { folder: Some(folder), ..launch })
    }
}

fn existing(argument: &str) -> Option<PathBuf> {
    std::path::absolute(argument).ok().filter(|path| path.is_file())
}

/// A runtime's own files, which lie beside the folder that its program is in.
fn installation(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_default();
    let folders = [program, &real].into_iter().filter_map(Path::parent);
    let prefixes = folders
        .filter(|folder| folder.ends_with("bin") || folder.ends_with("shims"))
        .filter_map(Path::parent);
    let parts = [
        "bin",
        "conf",
        "lib",
        "lib64",
        "libexec",
        "pyvenv.cfg",
        "shims",
        "versions",
        "version",
        "plugins",
    ];
    prefixes.flat_map(|prefix| parts.map(|part| prefix.join(part))).collect()
}
