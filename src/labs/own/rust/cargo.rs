//! Builds the driver inside a copy of the user's workspace.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::files::write_file;

const DRIVER: &str = "samekey_driver";

/// A library or a program, as `cargo metadata` has it.
#[derive(Clone, Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
    pub edition: String,
}

pub struct Cargo<'a> {
    /// The package's folder, in the copy.
    pub package: PathBuf,
    pub target: &'a Target,
    /// Where Cargo builds.
    pub products: &'a Path,
    /// Such as `--features`.
    pub options: &'a [String],
}

/// An error of the compiler's.
pub struct Error {
    pub text: String,
    /// Each file and byte that it points at.
    places: Vec<(String, usize)>,
}

#[derive(Deserialize)]
struct Message {
    message: Option<Diagnostic>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    message: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: usize,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Target {
    /// The name that other crates know it by, if it is a library.
    pub fn library(&self) -> Option<String> {
        self.kind
            .iter()
            .any(|kind| ["lib", "rlib", "dylib"].contains(&kind.as_str()))
            .then(|| self.name.replace('-', "_"))
    }
}

impl Error {
    pub fn is_in(&self, file: &Path, range: &Range<usize>) -> bool {
        self.places.iter().any(|(name, byte)| file.ends_with(name) && range.contains(byte))
    }
}

impl Cargo<'_> {
    /// The file of the driver's module.
    pub fn driver_file(&self) -> PathBuf {
        self.package.join(DRIVER).join("driver.rs")
    }

    /// Gives a library a program to be driven by, and what must end the crate's root for that.
    pub fn prepare(&self) -> Result<String> {
        let module = format!("#[path = {:?}]\nmod {DRIVER};\n", self.driver_file());
        let Some(library) = self.target.library() else {
            return Ok(format!("{module}fn main() {{ {DRIVER}::main() }}\n"));
        };
        let manifest = self.package.join("Cargo.toml");
        let mut table: toml::Table = fs::read_to_string(&manifest)?.parse()?;
        let own: toml::Table = format!("name = '{DRIVER}'\npath = '{DRIVER}/main.rs'").parse()?;
        let programs = table.entry("bin").or_insert(toml::Value::Array(Vec::new())).as_array_mut();
        programs.into_iter().for_each(|all| all.push(own.clone().into()));
        write_file(&manifest, table.to_string())?;
        write_file(
            &self.package.join(DRIVER).join("main.rs"),
            format!("extern crate {library};\n{module}fn main() {{ {DRIVER}::main() }}\n"),
        )?;
        Ok(String::new())
    }

    /// Gives a copy of the driver under this name, which a later build leaves alone.
    pub fn build(&self, name: &str) -> Result<Result<PathBuf, Vec<Error>>> {
        let program = if self.target.library().is_some() { DRIVER } else { &self.target.name };
        let mut cargo = Command::new("cargo");
        cargo
            .args(["build", "--message-format=json", "--bin", program, "--target-dir"])
            .arg(self.products)
            .args(self.options);
        let settings = [
            "profile.dev.debug=false",
            "profile.dev.panic='unwind'",
            "build.rustflags=['--cap-lints=allow']",
        ];
        cargo.args(settings.into_iter().flat_map(|setting| ["--config", setting]));
        cargo.envs(
            env::var_os("RUSTFLAGS").map(|flags| {
                ("RUSTFLAGS", OsString::from_iter([flags, " --cap-lints=allow".into()]))
            }),
        );
        let output = cargo.current_dir(&self.package).stdin(Stdio::null()).output()?;
        let (mut errors, mut built) = (Vec::new(), None);
        for Message { message, executable } in
            output.stdout.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice)
        {
            built = executable.or(built);
            errors.extend(message.filter(|it| it.level == "error").map(
                |Diagnostic { message, spans, .. }| {
                    let outwards = spans.iter().flat_map(|span| {
                        std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
                    });
                    Error {
                        text: message,
                        places: outwards.map(|it| (it.file_name.clone(), it.byte_start)).collect(),
                    }
                },
            ));
        }
        match built.filter(|_| output.status.success()) {
            Some(built) => {
                // A copy would be open for writing while another thread forks, and so fail to start.
                let own = self.products.join(name);
                drop(fs::remove_file(&own));
                fs::hard_link(built, &own)?;
                Ok(Ok(own))
            }
            None if errors.is_empty() => {
                bail!("`cargo build` failed: {}", String::from_utf8_lossy(&output.stderr).trim())
            }
            None => Ok(Err(errors)),
        }
    }
}
