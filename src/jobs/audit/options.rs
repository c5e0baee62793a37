//! What the audit reads in the arguments and the settings of `cargo mutants`, and what it adds to them.

use std::fs;
use std::path::{self, Path};

/// How many times as long as the first build a mutant's may take.
const BUILD_TIMEOUT: &str = "--build-timeout-multiplier=20";

pub struct Options {
    pub arguments: Vec<String>,
    settings: toml::Table,
}

impl Options {
    pub fn new(arguments: &[String], workspace: &Path) -> Options {
        let split = |word: &String| match word.split_once('=').filter(|_| word.starts_with("--")) {
            Some((name, value)) if ["--in-diff", "--features", "--config"].contains(&name) => {
                vec![name.to_owned(), value.to_owned()]
            }
            _ => vec![word.clone()],
        };
        let mut arguments = Vec::from_iter(arguments.iter().flat_map(split));
        // It runs in a copy, and these name files from where the user is.
        for at in 1..arguments.len() {
            if ["--in-diff", "-D", "--config"].contains(&arguments[at - 1].as_str())
                && Path::new(&arguments[at]).exists()
            {
                arguments[at] =
                    path::absolute(&arguments[at]).unwrap_or_default().display().to_string();
            }
        }
        let named = arguments
            .windows(2)
            .find(|pair| pair[0] == "--config")
            .map(|pair| pair[1].clone().into());
        let settings =
            fs::read_to_string(named.unwrap_or(workspace.join(".cargo/mutants.toml"))).ok();
        let settings = settings
            .filter(|_| !arguments.iter().any(|word| word == "--no-config"))
            .and_then(|text| text.parse().ok());
        let mut options = Options { arguments, settings: settings.unwrap_or_default() };
        options.add_unless(BUILD_TIMEOUT, &["build-timeout"]);
        options
    }

    /// Adds the argument, unless an option that starts with one of these words is set.
    pub fn add_unless(&mut self, argument: &str, starts: &[&str]) {
        if !starts.iter().any(|start| self.has(start)) {
            self.arguments.insert(0, argument.to_owned());
        }
    }

    fn has(&self, start: &str) -> bool {
        let is_set = |(key, value): (&String, &toml::Value)| {
            key.replace('_', "-").starts_with(start) && value.as_bool() != Some(false)
        };
        self.arguments.iter().any(|word| word.starts_with(&format!("--{start}")))
            || self.settings.iter().any(is_set)
    }

    pub fn is_for_a_diff(&self) -> bool {
        self.has("in-diff") || self.arguments.iter().any(|word| word.starts_with("-D"))
    }

    /// For `cargo build`. `is_own` says which features the package has.
    pub fn features(&self, is_own: impl Fn(&str) -> bool) -> Vec<String> {
        let given = self
            .arguments
            .windows(2)
            .filter(|pair| pair[0] == "--features")
            .map(|pair| pair[1].as_str());
        let set = self
            .settings
            .get("features")
            .and_then(toml::Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(toml::Value::as_str);
        let names =
            given.chain(set).flat_map(|list| list.split([',', ' '])).filter(|name| is_own(name));
        let flags =
            ["all-features", "no-default-features"].into_iter().filter(|flag| self.has(flag));
        flags
            .map(|flag| format!("--{flag}"))
            .chain(names.map(|name| format!("--features={name}")))
            .collect()
    }
}
