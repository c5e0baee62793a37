//! Reads what a crate or workspace is made of, before anything is built.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use serde::Deserialize;

use super::{ANSWER, LAB, workspace};
use crate::engine::worker::rust::tool_output;
use crate::labs::own::rust::Target;

/// What the grader builds a starter with.
const STARTER_DEPENDENCIES: [&str; 3] = ["labkit", "sha2", "hex"];

/// From `cargo metadata`.
#[derive(Deserialize)]
pub struct Workspace {
    pub packages: Vec<Package>,
    /// The paths in cargo-mutants' results start there.
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    manifest_path: PathBuf,
    pub targets: Vec<Target>,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    /// Set for one that only tests or a build script use.
    kind: Option<String>,
    path: Option<PathBuf>,
}

impl Dependency {
    fn crate_name(&self) -> String {
        self.rename.as_ref().unwrap_or(&self.name).replace('-', "_")
    }
}

impl Workspace {
    pub fn at(folder: &Path) -> Result<Workspace> {
        let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
        let arguments = ["metadata", "--no-deps", "--format-version", "1"];
        let metadata = tool_output(Command::new(cargo).args(arguments).current_dir(folder))
            .and_then(|json| Ok(serde_json::from_str(&json)?));
        metadata.with_context(|| format!("cargo cannot read the crate in {}", folder.display()))
    }

    /// The innermost one that holds this path.
    pub fn package_of(&self, path: &Path) -> Option<&Package> {
        self.packages
            .iter()
            .filter(|it| path.starts_with(it.folder()))
            .max_by_key(|it| it.folder().as_os_str().len())
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    /// Whether its tests call `layer_laws!` or `laws!`.
    pub fn runs_laws(&self) -> bool {
        let is_call = |pair: &[String]| pair == ["layer_laws", "!"] || pair == ["laws", "!"];
        self.depends_on("samekey") && self.words().windows(2).any(is_call)
    }

    /// Whether it is an answer to the first lab, as `samekey new --lang rust` makes. The laws are run on that from outside.
    pub fn is_starter(&self) -> bool {
        if !self.depends_on("labkit") || !self.folder().join(ANSWER).is_file() || self.runs_laws() {
            return false;
        }
        let words = self.words();
        let has = |first: &str, second: &str| words.windows(2).any(|pair| pair == [first, second]);
        let is_foreign = |dependency: &Dependency| {
            let name = dependency.crate_name();
            dependency.kind.is_none() && !STARTER_DEPENDENCIES.contains(&&*name) && has(&name, ":")
        };
        has("fn", LAB.functions()[0]) && !self.dependencies.iter().any(is_foreign)
    }

    /// The name and the root of each library that it has by a path.
    pub fn sisters(&self) -> Vec<(String, PathBuf)> {
        let root = |it: &Dependency| {
            Some((it.crate_name(), it.path.as_ref()?.join("src/lib.rs")))
                .filter(|(_, root)| root.is_file())
        };
        self.dependencies.iter().filter(|it| it.kind.is_none()).filter_map(root).collect()
    }

    /// The `cfg` attribute for a build with these options of Cargo's, if there are any.
    pub fn gate(&self, options: &[String]) -> Option<String> {
        let own = format!("{}/", self.name);
        let conditions = |option: &String| match option.strip_prefix("--features=") {
            Some(name) => Vec::from_iter(
                Some(name.trim_start_matches(&own))
                    .filter(|it| !it.contains('/'))
                    .map(|it| format!("feature = {it:?}")),
            ),
            None if option == "--all-features" => {
                self.features.keys().map(|name| format!("feature = {name:?}")).collect()
            }
            None => Vec::from_iter(
                self.features.get("default").map(|_| "not(feature = \"default\")".to_owned()),
            ),
        };
        match &Vec::from_iter(options.iter().flat_map(conditions))[..] {
            [] => None,
            [only] => Some(format!("#[cfg({only})]")),
            all => Some(format!("#[cfg(all({}))]", all.join(", "))),
        }
    }

    /// It may be named as `PACKAGE/FEATURE` is.
    pub fn has_feature(&self, name: &str) -> bool {
        name.split_once('/').map_or(self.features.contains_key(name), |(package, _)| {
            package == self.name || self.depends_on(package)
        })
    }

    fn depends_on(&self, name: &str) -> bool {
        self.dependencies.iter().any(|dependency| dependency.name == name)
    }

    fn words(&self) -> Vec<String> {
        let texts = rust_files(self.folder())
            .into_iter()
            .flat_map(|file| fs::read_to_string(self.folder().join(file)));
        texts.flat_map(|text| text.parse()).flat_map(words).collect()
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
