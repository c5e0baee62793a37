//! Where facts are kept.

mod database;
#[cfg(feature = "duckdb")]
mod duckdb;
mod file;
pub mod postgres;
mod sqlite;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::columns::Columns;
use super::doubts::survey::Spellings;
use super::keying::Keyed;
use super::layout::Layout;
use super::paths::folder_of;
use super::{Load, Summary};
use database::Database;

pub trait Target {
    /// Rows come in the order in which they were read.
    fn push(&mut self, keyed: &Keyed) -> Result<()>;

    /// Settles the copies and, unless it is a dry run, writes them all at once. `spellings` are those of the keys that were read.
    fn finish(
        self: Box<Self>,
        load: &Load,
        columns: &mut Columns,
        spellings: &Spellings,
        before_commit: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Summary>;
}

pub enum Address {
    Sqlite(PathBuf),
    #[cfg(feature = "duckdb")]
    DuckDb(PathBuf),
    File(PathBuf, Layout),
    Postgres(String),
}

impl Address {
    pub fn parse(target: &OsStr) -> Result<Address> {
        let (text, path) = (target.to_string_lossy(), PathBuf::from(target));
        if let Some((scheme, _)) = text.split_once("://") {
            anyhow::ensure!(
                ["postgres", "postgresql"].contains(&scheme),
                "the only URLs that can be loaded into are postgres://"
            );
            return Ok(Address::Postgres(text.into_owned()));
        }
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("db" | "sqlite" | "sqlite3") => Address::Sqlite(path),
            #[cfg(feature = "duckdb")]
            Some("duckdb" | "ddb") => Address::DuckDb(path),
            #[cfg(not(feature = "duckdb"))]
            Some("duckdb" | "ddb") => bail!(
                "this samekey was built without DuckDB; build it with `--features duckdb-bundled`, or with `--features duckdb` to link to a libduckdb that you have"
            ),
            Some("csv") => Address::File(path, Layout::Delimited(b',')),
            Some("tsv") => Address::File(path, Layout::Delimited(b'\t')),
            Some("jsonl" | "ndjson") => Address::File(path, Layout::JsonLines),
            _ => {
                bail!("a target is a .db, .duckdb, .csv, .tsv or .jsonl file, or a postgres:// URL")
            }
        })
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Address::Sqlite(path) | Address::File(path, _) => Some(path),
            #[cfg(feature = "duckdb")]
            Address::DuckDb(path) => Some(path),
            Address::Postgres(_) => None,
        }
    }

    pub fn layout(&self) -> Option<Layout> {
        match self {
            Address::File(_, layout) => Some(*layout),
            _ => None,
        }
    }

    /// A URL is left out, since it may hold a password.
    pub fn trouble(&self) -> String {
        format!(
            "cannot load into {}",
            self.file().map_or_else(|| "PostgreSQL".to_owned(), |path| path.display().to_string())
        )
    }

    /// Refuses a target that was keyed another way before any source is read.
    pub fn open(&self, load: &Load, columns: &mut Columns) -> Result<Box<dyn Target>> {
        // Spill files go beside the target, since the system's temporary folder may be held in memory.
        let spill = self
            .file()
            .filter(|_| !load.is_dry_run)
            .map_or_else(std::env::temp_dir, |file| folder_of(file).to_owned());
        anyhow::ensure!(spill.is_dir(), "there is no folder {}", spill.display());
        Ok(match self {
            Address::File(path, layout) => {
                Box::new(file::FileTarget::open(path, *layout, load, columns, &spill)?)
            }
            Address::Sqlite(path) => {
                Box::new(Database::open(sqlite::Sqlite::new(path, load), load, columns, &spill)?)
            }
            #[cfg(feature = "duckdb")]
            Address::DuckDb(path) => {
                Box::new(Database::open(duckdb::DuckDb::new(path, load)?, load, columns, &spill)?)
            }
            Address::Postgres(url) => Box::new(Database::open(
                postgres::Postgres::connect(url, load)?,
                load,
                columns,
                &spill,
            )?),
        })
    }
}
