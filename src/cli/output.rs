//! Where results and messages go.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use crate::files::write_file;
use crate::load::paths::{is_file_or_absent, resolved};
use crate::report::terminal::{inert, uncoloured};

/// The formats that one command can write.
pub trait Formats: ValueEnum + Copy + Send + Sync + 'static {}

impl<F: ValueEnum + Copy + Send + Sync + 'static> Formats for F {}

#[derive(Args)]
pub struct Output<F: Formats> {
    /// The format of standard output
    #[arg(long, value_enum, default_value = "text")]
    format: F,
    /// Also write a report to a file, as in `json=out.json`; may be repeated
    #[arg(long, value_name = "FORMAT=PATH", value_parser = report::<F>)]
    report: Vec<(F, PathBuf)>,
}

fn report<F: Formats>(text: &str) -> Result<(F, PathBuf), String> {
    let known = || {
        let values = F::value_variants().iter().filter_map(F::to_possible_value);
        let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
        format!("expected FORMAT=PATH, where FORMAT is one of {}", names.join(", "))
    };
    let (format, path) =
        text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or_else(known)?;
    Ok((F::from_str(format, true).map_err(|_| known())?, path.into()))
}

impl<F: Formats> Output<F> {
    /// Empties the report files before the work starts. A path that cannot be written then costs no
    /// time, and a run that fails leaves no earlier "all good" behind.
    pub fn prepare<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let place = |path: &Path| Some(resolved(path)).filter(|place| is_file_or_absent(place));
        let mut taken: Vec<_> = inputs.into_iter().filter_map(place).collect();
        for (_, path) in &self.report {
            let is_taken = place(path).is_some_and(|place| taken.contains(&place));
            ensure!(
                !is_taken,
                "a report would overwrite {}, which this command already uses",
                path.display()
            );
            write_file(path, "")?;
            taken.extend(place(path));
        }
        Ok(())
    }

    pub fn wants(&self, is_wanted: impl Fn(F) -> bool) -> bool {
        self.report.iter().map(|(format, _)| *format).chain([self.format]).any(is_wanted)
    }

    pub fn emit(&self, render: impl Fn(F) -> String) -> Result<()> {
        for (format, path) in &self.report {
            write_file(path, uncoloured(&render(*format)))?;
        }
        print(&render(self.format))
    }
}

/// Prints a report, in colour if the terminal takes it.
pub fn print(text: &str) -> Result<()> {
    write_out(anstream::stdout().lock(), text)
}

/// Prints data, byte for byte.
pub fn print_exactly(text: &str) -> Result<()> {
    write_out(std::io::stdout().lock(), text)
}

/// A reader that has seen enough, as `head` has, is no error.
fn write_out(mut out: impl Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn warn(sentence: &str) {
    tell(&format!("warning: {}", inert(sentence)));
}

/// A line on standard error. If that is closed there is nobody left to tell.
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
