//! Decides how a crate can be audited, before anything is built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use proc_macro2::{TokenStream, TokenTree};
use serde::Deserialize;

use super::{ANSWER, workspace};
use crate::engine::worker::rust::tool_output;

/// What the grader builds a starter with.
const STARTER_DEPENDENCIES: [&str; 3] = ["labkit", "sha2", "hex"];

const WHAT_TO_ADD: &str = "Add samekey to [dev-dependencies] with the feature `harness`. Then call \
    `samekey::layer_laws!` in a test file for an idempotency layer, or `samekey::laws!` for the lab's eight functions";

pub enum Package {
    /// Made by `samekey new --lang rust`. The laws are run on it from outside.
    Starter,
    /// Its own tests run the laws.
    WithLaws {
        /// The paths in cargo-mutants' results start there.
        workspace: PathBuf,
    },
}

/// From `cargo metadata`.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Member>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Member {
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    /// Set for one that only tests or a build script use.
    kind: Option<String>,
}

impl Package {
    pub fn at(root: &Path) -> Result<Package> {
        let name = root.display();
        ensure!(root.join("Cargo.toml").is_file(), "{name} is no crate: it has no Cargo.toml");
        let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
        let arguments = ["metadata", "--no-deps", "--format-version", "1"];
        let metadata = tool_output(Command::new(cargo).args(arguments).current_dir(root))
            .and_then(|json| Ok(serde_json::from_str::<Metadata>(&json)?));
        let metadata =
            metadata.with_context(|| format!("cargo cannot read the crate in {name}"))?;
        let words: Vec<_> = rust_files(root)
            .iter()
            .filter_map(|file| fs::read_to_string(root.join(file)).ok()?.parse().ok())
            .flat_map(words)
            .collect();
        let has = |first: &str, second: &str| words.windows(2).any(|pair| pair == [first, second]);
        let dependencies = || metadata.packages.iter().flat_map(|package| &package.dependencies);
        let depends_on = |name| dependencies().any(|dependency| dependency.name == name);
        if depends_on("samekey") && (has("layer_laws", "!") || has("laws", "!")) {
            return Ok(Package::WithLaws { workspace: metadata.workspace_root.clone() });
        }
        if !(depends_on("labkit") && root.join(ANSWER).is_file()) {
            bail!("{name} has no tests that run samekey's laws. {WHAT_TO_ADD}");
        }
        let foreign = dependencies().find(|dependency| {
            let name = dependency.rename.as_ref().unwrap_or(&dependency.name).replace('-', "_");
            dependency.kind.is_none() && !STARTER_DEPENDENCIES.contains(&&*name) && has(&name, ":")
        });
        match foreign {
            Some(foreign) => bail!(
                "{name} uses {}, and a starter is built with labkit, sha2 and hex alone. {WHAT_TO_ADD}",
                foreign.name
            ),
            None => Ok(Package::Starter),
        }
    }
}

/// From `root`, without what Cargo has built.
pub fn rust_files(root: &Path) -> Vec<PathBuf> {
    let paths = workspace::files(root).map(|entry| entry.into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    files.filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())).collect()
}

/// Comments are no tokens, so a call that is commented out is not among these.
fn words(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Group(group) => words(group.stream()),
        token => vec![token.to_string()],
    };
    tokens.into_iter().flat_map(of).collect()
}
