//! Explains the missed mutants of any crate, one library or program at a time, and says where their tests go.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::options::Options;
use super::outcomes::Mutation;
use super::package::{Package, Workspace, rust_files};
use super::verdict::{Addition, Row, Status, distinct_tests};
use super::{Auditing, reach};
use crate::labs::own::rust::{self, Cargo, Crate, Missed, Target, index_of, unix_lines};
use crate::labs::own::survivors::Explanation;

pub const HEADING: &str = "Written by `samekey audit`. Each test pins what the code does today, so check that this is right.";

pub struct Explaining<'a> {
    pub auditing: &'a Auditing<'a>,
    pub workspace: &'a Workspace,
    pub options: &'a Options,
    /// A copy of the workspace, in which the files may be changed.
    pub copy: &'a Path,
    pub products: &'a Path,
}

impl Explaining<'_> {
    /// Gives each of these rows its status.
    pub fn explain(&self, mut open: Vec<(&Mutation, &mut Row)>) -> Vec<Addition> {
        let (mut additions, mut taken) = (Vec::new(), HashSet::new());
        for package in &self.workspace.packages {
            let mut targets = Vec::from_iter(
                package.targets.iter().filter(|it| it.library().is_some() || it.kind == ["bin"]),
            );
            targets.sort_by_key(|target| target.library().is_none());
            for target in targets {
                let is_its = |mutation: &Mutation| {
                    self.workspace
                        .package_of(&self.workspace.root.join(&mutation.file))
                        .is_some_and(|it| it.name == package.name)
                };
                if !open.iter().any(|(mutation, _)| is_its(mutation)) {
                    continue;
                }
                // A program may use the types of its own package's library.
                let own = package
                    .targets
                    .iter()
                    .filter(|_| target.library().is_none())
                    .filter_map(|it| Some((it.library()?, it.src_path.clone())));
                let sisters = Vec::from_iter(own.chain(package.sisters()));
                let krate = Crate::read(
                    &self.in_copy(&target.src_path),
                    target.library().as_deref(),
                    &sisters,
                );
                let has = |it: &Mutation| {
                    is_its(it)
                        && krate.as_ref().map_or(true, |krate| {
                            index_of(krate, &self.copy.join(&it.file)).is_some()
                        })
                };
                let (mutations, mut rows): (Vec<_>, Vec<_>) =
                    open.extract_if(.., |(mutation, _)| has(mutation)).unzip();
                let explained = krate.and_then(|krate| {
                    self.of_target(package, target, &krate, &mutations, &mut taken)
                });
                let explained = explained.unwrap_or_else(|error| {
                    vec![Explanation::CouldNotRun(format!("{error:#}")); rows.len()]
                });
                for ((row, mutation), explanation) in rows.iter_mut().zip(&mutations).zip(explained)
                {
                    **row = Row::of(mutation, Status::Gap, "").explained(explanation);
                }
                additions.extend(placed(
                    package,
                    target,
                    &distinct_tests(rows.iter().map(|row| &**row)),
                ));
            }
        }
        additions
    }

    fn in_copy(&self, path: &Path) -> std::path::PathBuf {
        self.copy.join(path.strip_prefix(&self.workspace.root).unwrap_or(Path::new("")))
    }

    fn of_target(
        &self,
        package: &Package,
        target: &Target,
        krate: &Crate,
        mutations: &[&Mutation],
        taken: &mut HashSet<String>,
    ) -> Result<Vec<Explanation>> {
        if mutations.is_empty() {
            return Ok(Vec::new());
        }
        ensure!(cfg!(unix), "the search for a test needs Linux or macOS");
        // A link out of the workspace would have the user's own files rewritten.
        let copy = self.copy.canonicalize()?;
        ensure!(
            krate.files[..krate.own_files].iter().all(|it| it.path.starts_with(&copy)),
            "a module of {} lies outside its workspace",
            package.name
        );
        self.auditing.ensure_guarded()?;
        let missed = |mutation: &&Mutation| {
            let (file, text) = (
                index_of(krate, &self.copy.join(&mutation.file)).unwrap_or_default(),
                unix_lines(&mutation.original),
            );
            let at = reach::offset(&text, mutation.span.start).unwrap_or_default();
            Missed {
                file,
                at,
                mutated: mutation.mutated.clone(),
                with_panic: reach::instrumented(&text, mutation),
            }
        };
        let (missed, folder) = (Vec::from_iter(mutations.iter().map(missed)), package.folder());
        let (files, options) = (
            Vec::from_iter(rust_files(folder).iter().map(|file| folder.join(file))),
            self.options.features(|it| package.has_feature(it)),
        );
        let cargo = Cargo {
            package: self.in_copy(folder),
            target,
            products: self.products,
            options: &options,
        };
        rust::Auditing {
            krate,
            missed: &missed,
            files: &files,
            gate: package.gate(&options),
            policy: &self.auditing.policy,
            effort: self.auditing.effort(),
        }
        .explain(cargo, taken)
    }
}

/// A library's tests get a new file, and a program's a module at the end of its root.
pub fn placed(package: &Package, target: &Target, tests: &[&str]) -> Vec<Addition> {
    let format = |code: String| formatted(&code, package, target).unwrap_or(code);
    if tests.is_empty() {
        return Vec::new();
    }
    if target.library().is_none() {
        let old = fs::read_to_string(&target.src_path).unwrap_or_default();
        let mut names =
            ["gaps".to_owned()].into_iter().chain((2..).map(|number| format!("gaps_{number}")));
        let name = names
            .find(|name| !old.contains(&format!("mod {name}")))
            .expect("numbers never run out");
        let text =
            format(format!("/// {HEADING}\n#[cfg(test)]\nmod {name} {{\n{}}}\n", tests.join("\n")));
        return vec![Addition {
            file: target.src_path.clone(),
            text: format!("\n{text}"),
            has_tests: true,
        }];
    }
    let own = Addition::of_tests(
        &package.folder().join("tests"),
        "gaps.rs",
        format(format!("//! {HEADING}\n\n{}", tests.join("\n"))),
    );
    let file = package.folder().join("Cargo.toml");
    let manifest = fs::read_to_string(&file)
        .ok()
        .and_then(|text| text.parse::<toml::Table>().ok())
        .unwrap_or_default();
    let finds_tests = manifest.get("package").and_then(|it| it.get("autotests")?.as_bool());
    let finds_tests =
        finds_tests.unwrap_or(target.edition != "2015" || !manifest.contains_key("test"));
    let name = own.file.file_stem().unwrap_or_default().display().to_string();
    let listing = Addition {
        file,
        text: format!("\n[[test]]\nname = \"{name}\"\npath = \"tests/{name}.rs\"\n"),
        has_tests: false,
    };
    [own].into_iter().chain((!finds_tests).then_some(listing)).collect()
}

/// By the project's own settings, if rustfmt is installed.
fn formatted(code: &str, package: &Package, target: &Target) -> Option<String> {
    let mut rustfmt = Command::new("rustfmt");
    rustfmt.args(["--edition", &target.edition]).current_dir(package.folder());
    let mut child =
        rustfmt.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    child.stdin.take()?.write_all(code.as_bytes()).ok()?;
    String::from_utf8(
        child.wait_with_output().ok().filter(|output| output.status.success())?.stdout,
    )
    .ok()
}
