//! Builds a starter crate's tests into one binary that holds every variant, and runs it.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::{Outcome, Pass, Runner, Tested, Variant, stop};
use crate::worker::Launch;
use crate::worker::rust::{BuildFailure, Scaffold};

/// The tests of one file, as a module.
pub struct Module {
    pub name: String,
    pub file: String,
    /// Set if the tests are only a part of the file.
    pub excerpt: Option<String>,
}

pub struct Built {
    pub launch: Option<Launch>,
    /// Files that do not compile, and why.
    pub unloaded: BTreeMap<String, String>,
}

/// Compiles once, unless that fails: then each module is checked, and those that build are kept.
pub fn build(scaffold: &Scaffold, folder: &Path, modules: &[Module], out: &Path) -> Result<Built> {
    let program = out.join(format!("tests{EXE_SUFFIX}"));
    let compile = |modules: &[&Module]| -> Result<Result<(), BuildFailure>> {
        let declared = modules.iter().map(|Module { name, file, excerpt }| match excerpt {
            Some(tests) => {
                format!("mod {name} {{ pub use ::lab::*; pub use labkit::*; {tests}\n}}\n")
            }
            None => format!("#[path = {file:?}] mod {name};\n"),
        });
        let root =
            "extern crate lab as _; pub use ::lab::*;\n".to_owned() + &declared.collect::<String>();
        fs::write(folder.join("all_tests.rs"), root)?;
        let arguments = scaffold.arguments(
            &["--test", "--crate-name=tests"],
            &["lab", "labkit", "sha2", "hex"],
            &[],
        );
        scaffold.compile(folder, Path::new("all_tests.rs"), arguments, &program)
    };
    let (mut kept, mut unloaded) = (Vec::from_iter(modules), BTreeMap::new());
    if compile(&kept)?.is_err() {
        for module in modules {
            unloaded.extend(
                compile(&[module])?.err().map(|BuildFailure(errors)| (module.file.clone(), errors)),
            );
        }
        kept.retain(|module| !unloaded.contains_key(&module.file));
        if kept.is_empty() || compile(&kept)?.is_err() {
            return Ok(Built { launch: None, unloaded });
        }
    }
    Ok(Built { launch: Some(scaffold.launch(program)), unloaded })
}

pub struct RustRunner<'a> {
    pub built: &'a Built,
    /// For one test.
    pub patience: Duration,
    pub listed: Option<Vec<String>>,
}

impl RustRunner<'_> {
    /// What the binary prints, and what cut that short.
    fn run(
        &self,
        launch: &Launch,
        id: &str,
        arguments: Vec<String>,
    ) -> Result<(Vec<String>, (Outcome, String))> {
        const MOST_LINES: usize = 100_000;
        let mut pipes =
            Launch { arguments: arguments.into_iter().map(Into::into).collect(), ..launch.clone() }
                .open()?;
        pipes.send(id.as_bytes().to_vec());
        pipes.close_input();
        let mut lines = Vec::new();
        while lines.len() < MOST_LINES {
            match pipes.line(self.patience) {
                Ok(line) => lines
                    .push(String::from_utf8_lossy(&line).trim_end().chars().take(400).collect()),
                Err(silence) => return Ok((lines, stop(&silence))),
            }
        }
        Ok((lines, (Outcome::Crashed, "a flood of output".to_owned())))
    }
}

impl Runner for RustRunner<'_> {
    fn pass(&mut self, variant: &Variant, except: &[String]) -> Result<Pass> {
        let mut pass = Pass {
            tests: Some(Vec::new()),
            unloaded: self.built.unloaded.clone(),
            ..Pass::default()
        };
        let Some(launch) = &self.built.launch else { return Ok(pass) };
        if self.listed.is_none() {
            let (lines, _) = self.run(launch, "", vec!["--list".to_owned()])?;
            self.listed = Some(
                lines
                    .iter()
                    .filter_map(|line| line.strip_suffix(": test"))
                    .map(String::from)
                    .collect(),
            );
        }
        let tests: Vec<String> =
            self.listed.iter().flatten().filter(|test| !except.contains(test)).cloned().collect();
        let skips = except.iter().flat_map(|test| ["--skip", test]);
        let arguments =
            ["--test-threads=1", "--exact"].into_iter().chain(skips).map(String::from).collect();
        let (lines, ending) = self.run(launch, &variant.id, arguments)?;
        pass.results = lines.iter().filter_map(|line| tested(line, &lines)).collect();
        pass.stop = (!lines.iter().any(|line| line.starts_with("test result:"))).then_some(ending);
        Ok(Pass { tests: Some(tests), ..pass })
    }
}

fn tested(line: &str, lines: &[String]) -> Option<Tested> {
    let (test, outcome) = line.strip_prefix("test ")?.split_once(" ... ")?;
    let test = test.trim_end_matches(" - should panic").to_owned();
    let outcome = match outcome.split(',').next()? {
        "ok" => Outcome::Passed,
        "FAILED" => Outcome::Failed,
        "ignored" => Outcome::Skipped,
        _ => return None,
    };
    let heading = format!("thread '{test}' ");
    let panic = (outcome == Outcome::Failed)
        .then(|| lines.windows(2).find(|pair| pair[0].starts_with(&heading)))
        .flatten();
    let why = panic
        .and_then(|pair| Some(format!("{} {}", pair[0].split_once("panicked at ")?.1, pair[1])));
    Some(Tested { test, outcome, why: why.unwrap_or_default() })
}
