//! `samekey load`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use super::Verdict;
use super::output::{Output, warn};
use crate::facts::{Keep, Recipe};
use crate::load::{Load, LoadErrorKind, overlap};
use crate::report;

#[derive(Args)]
pub struct Arguments {
    /// CSV, TSV, JSON Lines or a JSON array, plain or in gzip or zstd; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// The columns that say what happened
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    key: Vec<String>,
    /// A .db, .duckdb, .csv, .tsv or .jsonl file, or a postgres:// URL
    #[arg(long, value_name = "TARGET")]
    into: OsString,
    /// The table in a database; in PostgreSQL and DuckDB it may be SCHEMA.TABLE
    #[arg(long, value_name = "NAME", default_value = "facts")]
    table: String,
    /// Which copy stays: first, last, min:COL or max:COL
    #[arg(long, value_name = "RULE", default_value = "first")]
    keep: Keep,
    /// Read this column by exact decimal value; may be repeated
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    number: Vec<String>,
    /// Read this column as an instant, and store it in UTC; may be repeated
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    time: Vec<String>,
    /// For times that are not ISO 8601: a strftime format, unix, unix-ms or unix-us; may be repeated
    #[arg(long, value_name = "FORMAT", requires = "time")]
    time_format: Vec<String>,
    /// The zone of times that name no offset [default: UTC]
    #[arg(long, value_name = "ZONE", requires = "time", allow_hyphen_values = true)]
    timezone: Option<String>,
    /// Take the white space off both ends of every text
    #[arg(long)]
    trim: bool,
    /// Take values just as they are written, as when the keys 007 and 7 really differ
    #[arg(long)]
    exact: bool,
    /// Set bad rows aside there, as JSON Lines, and go on
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Stop, and load nothing, after more bad rows than this
    #[arg(long, value_name = "N", default_value_t = 1_000, requires = "rejects")]
    max_rejects: u64,
    /// Count, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// What separates cells [default: the comma, tab, semicolon or bar that the header shows]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// Whether a cell may stand in quotes [default: double]
    #[arg(long, value_enum)]
    quote: Option<Quote>,
    /// Leave out so many lines above the header
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: usize,
    /// The encoding of files with no byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Quote {
    /// As in CSV
    #[value(alias = "\"")]
    Double,
    /// A quote is a character like any other
    None,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected one ASCII character, or `tab`"),
    }
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let written = overlap::written(&arguments.into, arguments.rejects.as_deref());
    arguments.output.prepare(arguments.files.iter().chain(&written).map(PathBuf::as_path))?;
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: no handler is set. A file-size limit then fails a write, as a full disk does.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let style =
        ProgressStyle::with_template("{spinner} {elapsed} {msg}").expect("a valid template");
    let progress = ProgressBar::new_spinner().with_style(style);
    progress.enable_steady_tick(Duration::from_millis(200));
    let shown = progress.clone();
    let load = load(arguments)?
        .on_progress(move |rows| shown.set_message(format!("{} rows read", HumanCount(rows))));
    let summary = load.run(&arguments.files, &arguments.into);
    progress.finish_and_clear();
    let summary = summary.map_err(|error| match error.kind() {
        LoadErrorKind::OutcomeUnknown => anyhow!(
            "{error}\nThe outcome is unknown: either all of the rows were loaded, or none. It is safe to run the load again."
        ),
        _ => anyhow!("{error}\nNothing was loaded."),
    })?;
    summary.warnings.iter().for_each(|warning| warn(warning));
    arguments.output.emit(|format| match format {
        Format::Text => report::load::text(&summary, arguments.dry_run),
        Format::Json => report::json(&summary),
    })?;
    Ok(Verdict::AllHeld)
}

fn load(arguments: &Arguments) -> Result<Load> {
    let recipe = Recipe::new(arguments.key.iter().map(|field| field.trim()));
    let recipe =
        arguments.number.iter().fold(recipe, |recipe, column| recipe.number(column.trim()));
    let recipe = arguments.time.iter().fold(recipe, |recipe, column| recipe.time(column.trim()));
    let recipe =
        arguments.time_format.iter().fold(recipe, |recipe, format| recipe.time_format(format));
    let recipe =
        arguments.timezone.iter().try_fold(recipe, |recipe, zone| recipe.timezone(zone))?;
    let load = Load::new(if arguments.trim { recipe.trim() } else { recipe })
        .keep(arguments.keep.clone())
        .table(&arguments.table)
        .dry_run(arguments.dry_run)
        .exact(arguments.exact)
        .skip(arguments.skip);
    let load =
        arguments.rejects.iter().fold(load, |load, file| load.rejects(file, arguments.max_rejects));
    let load = arguments.delimiter.into_iter().fold(load, Load::delimiter);
    let load =
        arguments.quote.iter().fold(load, |load, quote| load.quotes(*quote == Quote::Double));
    Ok(arguments.encoding.iter().fold(load, |load, label| load.encoding(label)))
}
