//! Runs `cargo mutants`, and reads what it leaves in `mutants.out`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::package::rust_files;
use crate::engine::audit_log;

/// File times are not exact, and a copy takes a moment.
const SLACK: Duration = Duration::from_secs(2);
const RERUN: &str = "run `cargo mutants` again, or leave out --from";

pub struct Mutation {
    pub name: String,
    pub file: String,
    pub summary: Summary,
    pub genre: String,
    pub span: Span,
    pub original: String,
    pub mutated: String,
    /// What the tests printed, if they passed.
    pub log: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Summary {
    CaughtMutant,
    MissedMutant,
    Unviable,
    Timeout,
    Success,
    Failure,
    #[serde(skip)]
    BuildTimeout,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

/// Both count from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Deserialize)]
struct Outcomes {
    outcomes: Vec<Outcome>,
    end_time: Option<String>,
}

#[derive(Deserialize)]
struct Outcome {
    scenario: Scenario,
    summary: Summary,
    diff_path: Option<String>,
    #[serde(default)]
    log_path: String,
    #[serde(default)]
    phase_results: Vec<Phase>,
}

#[derive(Deserialize)]
struct Phase {
    phase: String,
}

#[derive(Deserialize)]
enum Scenario {
    Baseline,
    Mutant { name: String, file: String, genre: String, span: Span },
}

/// `mutants.out` is left in `out`.
pub fn run(root: &Path, out: &Path, arguments: &[String]) -> Result<()> {
    let cargo = || {
        let mut cargo = Command::new("cargo");
        cargo.arg("mutants").current_dir(root).stdin(Stdio::null()).env_remove("CARGO_TARGET_DIR");
        cargo.env(audit_log::VARIABLE, out.join("mutants.out/outcomes.json"));
        cargo
    };
    let is_there = cargo().arg("--version").output().is_ok_and(|output| output.status.success());
    ensure!(
        is_there,
        "cargo-mutants is not installed; install it with `cargo install --locked cargo-mutants`"
    );
    // nextest hides the output of tests that pass, and the laws tell their findings there.
    let mut cargo = cargo();
    cargo.env("NEXTEST_SUCCESS_OUTPUT", "immediate").arg("--output").arg(out).args(arguments);
    let status = cargo.stdout(std::io::stderr()).status()?;
    // 2 and 3 are misses and timeouts, and 4 is a baseline that `read` will find to have failed.
    ensure!(matches!(status.code(), Some(0 | 2..=4)), "`cargo mutants` failed ({status})");
    Ok(())
}

/// Refuses results that are older than the code or the tests in `root`.
pub fn check_age(folder: &Path, root: &Path) -> Result<()> {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified());
    let ended = modified(&folder.join("outcomes.json"))
        .with_context(|| format!("{} holds no outcomes.json", folder.display()))?;
    // A folder's time shows a file that has gone.
    let folders =
        ["src", "tests"].map(PathBuf::from).into_iter().filter(|folder| root.join(folder).exists());
    for file in rust_files(root).into_iter().chain(folders) {
        ensure!(
            modified(&root.join(&file))? <= ended + SLACK,
            "{} is stale: {} has changed since; {RERUN}",
            folder.display(),
            file.display()
        );
    }
    Ok(())
}

/// `source` gives the text of a file that the results name.
pub fn read(folder: &Path, source: impl Fn(&str) -> String) -> Result<Vec<Mutation>> {
    let none = "`cargo mutants` tested no mutants, so nothing was audited; check its filters";
    let path = folder.join("outcomes.json");
    ensure!(path.exists(), none);
    let Outcomes { outcomes, end_time } = serde_json::from_slice(&fs::read(&path)?)
        .with_context(|| format!("{} is not as cargo-mutants 27 writes it", path.display()))?;
    let mut mutations = Vec::new();
    for Outcome { scenario, summary, diff_path, log_path, phase_results } in outcomes {
        let Scenario::Mutant { name, file, genre, span } = scenario else {
            ensure!(
                summary == Summary::Success,
                "the baseline failed: make `cargo test` pass on the unchanged code first"
            );
            continue;
        };
        ensure!(!matches!(summary, Summary::Success | Summary::Failure), none);
        let diff = fs::read_to_string(folder.join(diff_path.unwrap_or_default()))
            .with_context(|| format!("cannot read the diff of {name}"))?;
        let original = source(&file);
        let Some(mutated) = patched(&original, &diff) else {
            bail!("{} is stale: it was made from another {file}; {RERUN}", folder.display());
        };
        let log = (summary == Summary::MissedMutant).then(|| fs::read(folder.join(log_path)).ok());
        let log = String::from_utf8_lossy(&log.flatten().unwrap_or_default()).into_owned();
        let is_unbuilt = summary == Summary::Timeout
            && phase_results.last().is_some_and(|it| it.phase == "Build");
        let summary = if is_unbuilt { Summary::BuildTimeout } else { summary };
        mutations.push(Mutation { name, file, summary, genre, span, original, mutated, log });
    }
    ensure!(!mutations.is_empty(), none);
    ensure!(end_time.is_some(), "{} is of a run that did not finish; {RERUN}", folder.display());
    mutations.sort_by(|left, right| {
        (&left.file, left.span.start, &left.name).cmp(&(&right.file, right.span.start, &right.name))
    });
    Ok(mutations)
}

/// `None` unless every line of a unified `diff` fits exactly where it says.
fn patched(original: &str, diff: &str) -> Option<String> {
    let (old, mut new) =
        (original.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>(), Vec::new());
    let mut next = 0;
    for line in diff.lines().skip_while(|line| !line.starts_with("@@")) {
        match line.split_at_checked(1).unwrap_or((" ", "")) {
            ("@", header) => {
                let start = header
                    .split(['-', ',', ' '])
                    .find_map(|word| word.parse::<usize>().ok())?
                    .checked_sub(1)?;
                new.extend(old.get(next..start)?);
                next = start;
            }
            ("+", added) => new.push(added),
            ("\\", _) => {}
            (mark, kept) => {
                old.get(next).filter(|line| **line == kept.trim_start_matches('\u{feff}'))?;
                new.extend((mark == " ").then_some(old[next]));
                next += 1;
            }
        }
    }
    new.extend(old.get(next..).filter(|_| next > 0)?);
    Some(new.join("\n").replace(" /* ~ changed by cargo-mutants ~ */", "") + "\n")
}
