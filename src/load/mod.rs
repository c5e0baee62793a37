//! Loads each fact once. A load is all or nothing, and running it again changes nothing.
//!
//! ```
//! use samekey::facts::Recipe;
//! use samekey::load::Load;
//!
//! let folder = tempfile::tempdir()?;
//! let (events, table) = (folder.path().join("events.csv"), folder.path().join("facts.db"));
//! std::fs::write(&events, "id,user,at\n48,3,2025-03-04T10:51:00Z\n49,3,2025-03-04 10:51:00\n")?;
//!
//! let load = Load::new(Recipe::new(["user", "at"]).time("at"));
//! assert_eq!(load.run([&events], &table)?.inserted, 1);
//! assert_eq!(load.run([&events], &table)?.inserted, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod columns;
mod doubts;
pub(crate) mod draft;
mod error;
mod keying;
mod layout;
pub(crate) mod overlap;
pub(crate) mod paths;
mod rejects;
mod row;
mod settle;
mod source;
mod spill;
mod stamp;
mod target;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::facts::{Keep, Recipe, folded};
use columns::{Columns, KEY_COLUMN, listed};
use doubts::Doubt;
use doubts::survey::Spellings;
pub use error::{LoadError, LoadErrorKind};
use keying::{Bad, Keyer};
use rejects::Rejects;
use source::{Dialect, Purpose};
use target::{Address, Target};

const PROGRESS_ROWS: u64 = 1 << 16;

/// A load's settings. `docs/load.md` has the rules in full.
pub struct Load {
    recipe: Recipe,
    keep: Keep,
    table: String,
    is_dry_run: bool,
    is_exact: bool,
    rejects: Option<(PathBuf, u64)>,
    delimiter: Option<u8>,
    has_quotes: Option<bool>,
    skip: usize,
    encoding: Option<String>,
    progress: Box<dyn Fn(u64) + Send + Sync>,
}

/// What a load did. Each row that was read is inserted, updated, a duplicate or rejected.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Rows in the sources.
    pub read: u64,
    /// Facts that were new.
    pub inserted: u64,
    /// Stored facts whose row was replaced by one that differs.
    pub updated: u64,
    /// The other copies.
    pub duplicates: u64,
    /// Bad rows that were set aside.
    pub rejected: u64,
    /// Rows in the target afterwards.
    pub total: u64,
    /// Copies that differ from the first of their fact: the stored one, or else the first read.
    pub differing: u64,
    /// How many of those differ in each column.
    pub differing_columns: BTreeMap<String, u64>,
    /// What the table does not show, such as a title that was left out. Each is a sentence.
    pub warnings: Vec<String>,
}

/// A load while it reads its sources.
struct Reading<'a> {
    address: &'a Address,
    target: Box<dyn Target>,
    columns: Columns,
    rejects: Rejects,
    spellings: Spellings,
    read: u64,
    warnings: Vec<String>,
}

impl Load {
    /// Keeps the first copy, in the table `facts`, and stops at a bad row or a doubt.
    pub fn new(recipe: Recipe) -> Load {
        let (keep, table, progress) = (Keep::First, "facts".to_owned(), Box::new(|_| ()));
        Load {
            recipe,
            keep,
            table,
            is_dry_run: false,
            is_exact: false,
            rejects: None,
            delimiter: None,
            has_quotes: None,
            skip: 0,
            encoding: None,
            progress,
        }
    }

    /// Which copy of a fact stays.
    pub fn keep(self, keep: Keep) -> Load {
        Load { keep, ..self }
    }

    /// The table's name, in a database.
    pub fn table(self, name: &str) -> Load {
        Load { table: name.to_owned(), ..self }
    }

    /// Counts, and writes nothing.
    pub fn dry_run(self, is_dry_run: bool) -> Load {
        Load { is_dry_run, ..self }
    }

    /// Takes values just as they are written, so that `007` and `7` are two keys, and a blank is one too.
    pub fn exact(self, is_exact: bool) -> Load {
        Load { is_exact, ..self }
    }

    /// Sets up to `most` bad rows aside in this file, as JSON Lines.
    pub fn rejects(self, file: impl Into<PathBuf>, most: u64) -> Load {
        Load { rejects: Some((file.into(), most)), ..self }
    }

    /// What separates cells, if the header does not show it.
    pub fn delimiter(self, delimiter: u8) -> Load {
        Load { delimiter: Some(delimiter), ..self }
    }

    /// Whether a cell of delimited text may stand in double quotes. Unless this is called it may,
    /// but a file that reads as whole rows either way is refused.
    pub fn quotes(self, has_quotes: bool) -> Load {
        Load { has_quotes: Some(has_quotes), ..self }
    }

    /// Leaves out so many lines at the top of each source.
    pub fn skip(self, lines: usize) -> Load {
        Load { skip: lines, ..self }
    }

    /// The encoding of sources with no byte-order mark, such as `windows-1252`, if it is not UTF-8.
    pub fn encoding(self, label: &str) -> Load {
        Load { encoding: Some(label.to_owned()), ..self }
    }

    /// Is called now and then with how many rows have been read.
    pub fn on_progress(self, progress: impl Fn(u64) + Send + Sync + 'static) -> Load {
        Load { progress: Box::new(progress), ..self }
    }

    /// Loads files, of which `-` is standard input, into a `.db`, `.csv`, `.tsv` or `.jsonl` file,
    /// or a `postgres://` URL. With the feature `duckdb`, it may be a `.duckdb` file.
    ///
    /// # Errors
    /// On a bad row, a doubt, a target that was keyed another way, or any failure to read or write.
    pub fn run<P: AsRef<Path>>(
        &self,
        sources: impl IntoIterator<Item = P>,
        target: impl AsRef<OsStr>,
    ) -> Result<Summary, LoadError> {
        let sources: Vec<PathBuf> =
            sources.into_iter().map(|source| source.as_ref().to_owned()).collect();
        self.load(&sources, target.as_ref()).map_err(|cause| LoadErrorKind::Target.of(cause))
    }

    fn load(&self, sources: &[PathBuf], target: &OsStr) -> Result<Summary> {
        let in_settings = |cause| LoadErrorKind::Settings.of(cause);
        let address = &Address::parse(target).map_err(in_settings)?;
        self.check(sources, target).map_err(in_settings)?;
        let (rejects, mut columns) =
            (Rejects::new(self.rejects.as_ref(), self.is_dry_run)?, Columns::default());
        let target = address.open(self, &mut columns).with_context(|| address.trouble())?;
        self.doubt().map_or(Ok(()), |doubt| doubt.stop_unless(self.is_exact))?;
        let (spellings, warnings) = Default::default();
        let mut reading =
            Reading { address, target, columns, rejects, spellings, read: 0, warnings };
        for source in sources {
            self.read(source, &mut reading).map_err(|cause| in_source(source, cause))?;
        }
        let Reading { target, mut columns, mut rejects, spellings, read, warnings, .. } = reading;
        self.check_kinds(|name| columns.find(name).ok_or_else(|| name.to_owned()))
            .map_err(in_settings)?;
        let named =
            self.recipe.kinds.iter().map(|(name, _)| name.as_str()).chain(self.keep.column());
        for name in named.filter(|_| read > rejects.count) {
            ensure!(
                columns.find(name).is_some(),
                LoadErrorKind::MissingColumn { name: name.to_owned() }.saying(format!(
                    "there is no column {name:?}; the columns are {}",
                    listed(columns.all.iter().map(|column| column.spelling.as_str()))
                ))
            );
        }
        let mut summary = target
            .finish(self, &mut columns, &spellings, &mut || rejects.keep())
            .with_context(|| address.trouble())?;
        (summary.read, summary.rejected) = (read, rejects.count);
        summary.duplicates = read - summary.rejected - summary.inserted - summary.updated;
        summary.warnings.splice(..0, warnings);
        Ok(summary)
    }

    fn check(&self, sources: &[PathBuf], target: &OsStr) -> Result<()> {
        let fields = &self.recipe.fields;
        ensure!(
            !fields.is_empty()
                && fields.iter().all(|field| !field.is_empty() && folded(field) != KEY_COLUMN),
            "the key needs the names of one or more of the source's columns"
        );
        self.check_kinds(str::to_owned)?;
        let rejects = self.rejects.as_ref().map(|(file, _)| file.as_path());
        overlap::keep_apart(sources, &overlap::written(target, rejects))?;
        for file in sources.iter().filter(|source| *source != Path::new("-")) {
            let found = file.metadata().with_context(|| format!("cannot read {}", file.display()));
            found.map_err(|cause| in_source(file, cause))?;
        }
        Ok(())
    }

    fn doubt(&self) -> Option<Doubt> {
        let (zone, _) = self.recipe.clock.zone.as_ref()?;
        let mut formats = self.recipe.clock.formats.iter();
        let (format, (word, code)) = formats.find_map(|format| {
            let is_there = |(word, _): &(&str, &str)| format.replace("%Z", "").contains(word);
            Some((format, [("Z", "%z"), ("UTC", "%Z"), ("GMT", "%Z")].into_iter().find(is_there)?))
        })?;
        let cause = format!(
            "the {word} in {format:?} is only text, so those times would be read in {zone}"
        );
        Some(Doubt::new(cause, format!("If they are in UTC, write {code} in its place")))
    }

    /// `column` tells which names stand for one column.
    fn check_kinds<C: PartialEq>(&self, column: impl Fn(&str) -> C) -> Result<()> {
        let kinds = &self.recipe.kinds;
        for (name, kind) in kinds {
            let agrees =
                kinds.iter().all(|(other, own)| own == kind || column(other) != column(name));
            ensure!(agrees, "{name:?} cannot be both a number and a time");
        }
        Ok(())
    }

    fn read(&self, path: &Path, reading: &mut Reading) -> Result<()> {
        let Reading { address, target, columns, rejects, spellings, read, warnings } = reading;
        let name = source_name(path);
        let bytes: Box<dyn Read + Send> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?),
        };
        let encoding = self.encoding.as_ref().map(|label| {
            encoding_rs::Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                LoadErrorKind::Settings.saying(format!("no encoding is named {label:?}"))
            })
        });
        // UTF-8 skips the decoder, which would replace invalid bytes instead of reporting them.
        let encoding = encoding.transpose()?.filter(|encoding| *encoding != encoding_rs::UTF_8);
        let dialect = Dialect {
            delimiter: self.delimiter,
            has_quotes: self.has_quotes,
            skip: self.skip,
            encoding,
        };
        let purpose = Purpose {
            recipe: &self.recipe,
            deciding: self.keep.column(),
            is_target: false,
            is_exact: self.is_exact,
        };
        columns.earlier = columns.all.len();
        let mut source =
            source::open(&name, bytes, dialect, purpose, columns).context(name.clone())?;
        let keyer = Keyer {
            purpose,
            layout: address.layout(),
            refuses_nul: address.file().is_none(),
            is_decoded: encoding.is_some(),
        };
        let taken = keyer.each(&mut *source, columns, |keyed| {
            let before = *read;
            *read += (keyed.facts.len() + keyed.bad.len()) as u64;
            if *read / PROGRESS_ROWS > before / PROGRESS_ROWS {
                (self.progress)(*read);
            }
            for Bad { line, raw, problem } in &keyed.bad {
                rejects.take(&name, *line, raw, problem)?;
            }
            spellings.include(keyed.spellings);
            let pushed = target.push(keyed).with_context(|| address.trouble());
            Ok(pushed.map_err(|cause| LoadErrorKind::Target.of(cause))?)
        });
        warnings.extend(source.warnings().iter().map(|warning| format!("{name}: {warning}")));
        taken.context(name)
    }
}

fn source_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

fn in_source(path: &Path, cause: anyhow::Error) -> LoadError {
    LoadErrorKind::Source { name: source_name(path) }.of(cause)
}
