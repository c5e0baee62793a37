//! Builds a starter crate's tests into one binary that holds every variant, and runs it.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::{Outcome, Pass, SuiteRunner, Tested, Variant, stop};
use crate::engine::deadline::Deadline;
use crate::engine::worker::launch::Launch;
use crate::engine::worker::rust::{BuildFailure, RustBuilder};

pub struct Built {
    pub launch: Option<Launch>,
    /// Files that do not compile, and why.
    pub unloaded: BTreeMap<String, String>,
}

/// Whose functions the tests find in the crate `lab`.
#[derive(Clone, Copy)]
pub enum Tried<'a> {
    /// The variants'. This is the student's crate's root, if the tests in its source are to be run.
    Variants(Option<&'a str>),
    /// Those of the student's own answer, in this file.
    Own(&'a str),
}

/// Compiles once, unless that fails: then each file is checked, and those that build are kept.
///
/// The library's own source is the crate's root, and each other file of tests is a module in it.
pub fn build(
    builder: &RustBuilder,
    folder: &Path,
    tried: Tried,
    files: &[String],
    out: &Path,
    deadline: &Deadline,
) -> Result<Built> {
    let (library, link) = match tried {
        Tried::Variants(library) => (library, "\nextern crate lab as _;\n"),
        Tried::Own(answer) => (Some(answer), "\nextern crate self as lab;\n"),
    };
    let files =
        Vec::from_iter(files.iter().map(String::as_str).filter(|file| Some(*file) != library));
    let program = out.join(format!("tests{EXE_SUFFIX}"));
    let module =
        |file: &str| format!("_{}", file.replace(|next: char| !next.is_ascii_alphanumeric(), "_"));
    for file in &files {
        let source = fs::read(folder.join(file))?;
        fs::write(
            folder.join(file),
            String::from_utf8_lossy(&source)
                .replace("crate::", &format!("crate::{}::", module(file))),
        )?;
    }
    let own_source =
        library.map(|file| fs::read(folder.join(file))).transpose()?.unwrap_or_default();
    let compile = |chosen: &[&str]| -> Result<Result<(), BuildFailure>> {
        let root = library.filter(|library| chosen.contains(library));
        let others = chosen.iter().filter(|file| Some(**file) != root);
        let modules: String = others
            .map(|file| format!("#[path = {:?}] mod {};\n", folder.join(file), module(file)))
            .collect();
        let source =
            [root.map_or(&[][..], |_| &own_source), link.as_bytes(), modules.as_bytes()].concat();
        let root = Path::new(".").join(root.unwrap_or("all_tests.rs"));
        fs::write(folder.join(&root), source)?;
        let mut arguments = builder.arguments(&["--test", "--crate-name=tests"], "lab");
        arguments.push(format!("--remap-path-prefix={}=.", folder.display()).into());
        builder.compile(folder, &root, arguments, &program, deadline)
    };
    let (mut kept, mut unloaded) =
        (Vec::from_iter(library.into_iter().chain(files.iter().copied())), BTreeMap::new());
    if compile(&kept)?.is_err() {
        // Without the answer's own file, the tests would be run on the reference.
        if let Tried::Own(_) = tried {
            return Ok(Built { launch: None, unloaded });
        }
        for file in &kept {
            unloaded.extend(
                compile(&[file])?.err().map(|BuildFailure(errors)| ((*file).to_owned(), errors)),
            );
        }
        kept.retain(|file| !unloaded.contains_key(*file));
        if kept.is_empty() || compile(&kept)?.is_err() {
            return Ok(Built { launch: None, unloaded });
        }
    }
    Ok(Built {
        launch: Some(Launch { deadline: deadline.clone(), ..builder.launch(program) }),
        unloaded,
    })
}

pub struct RustRunner<'a> {
    pub built: &'a Built,
    /// For one test.
    pub timeout: Duration,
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
            match pipes.line(self.timeout) {
                Ok(line) => lines
                    .push(String::from_utf8_lossy(&line).trim_end().chars().take(400).collect()),
                Err(death) => return Ok((lines, stop(&death))),
            }
        }
        Ok((lines, (Outcome::Crashed, "a flood of output".to_owned())))
    }
}

impl SuiteRunner for RustRunner<'_> {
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
    let (test, outcome) = line.strip_prefix("test ")?.split_once(" ...")?;
    let test = test.trim_end_matches(" - should panic").to_owned();
    // What a test writes past the runner's capture comes between its name and its outcome.
    let rest = lines.iter().skip_while(|other| !std::ptr::eq(other.as_str(), line)).skip(1);
    let mut own = [outcome.trim()]
        .into_iter()
        .chain(rest.map(String::as_str).take_while(|line| !line.starts_with("test ")));
    let outcome = own.find_map(|line| match line {
        _ if line.starts_with("ignored") => Some(Outcome::Skipped),
        _ if line.ends_with("FAILED") => Some(Outcome::Failed),
        _ => line.ends_with("ok").then_some(Outcome::Passed),
    })?;
    let heading = format!("thread '{test}' ");
    let panic = (outcome == Outcome::Failed)
        .then(|| lines.windows(2).find(|pair| pair[0].starts_with(&heading)))
        .flatten();
    let why = panic
        .and_then(|pair| Some(format!("{} {}", pair[0].split_once("panicked at ")?.1, pair[1])));
    Some(Tested { test, outcome, why: why.unwrap_or_default() })
}
