//! A table in a DuckDB file.
//!
//! The key has no index, which DuckDB would hold in memory whole. The load itself keeps keys unique,
//! and appends them in order, so DuckDB's statistics lead to a range of them quickly.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use duckdb::types::ValueRef;
use duckdb::{AccessMode, Config, Connection, OptionalExt, appender_params_from_iter};

use super::database::{Engine, Found, Rows, STAMPS, as_text, quoted, split_table};
use crate::facts::{Cell, Kind};
use crate::load::Load;
use crate::load::columns::{Column, Columns, KEY_COLUMN};
use crate::load::draft::Draft;
use crate::load::paths::{beside, resolved};
use crate::load::row::{Key, key_of_hex, push_cell, spread};
use crate::load::spill::Entry;

pub struct DuckDb {
    path: PathBuf,
    schema: String,
    table: String,
    connection: Option<Connection>,
    /// Whether a write is only counted.
    is_dry_run: bool,
    /// Makes a second load wait, where DuckDB would refuse it.
    _lock: Option<Draft>,
}

impl DuckDb {
    pub fn new(path: &Path, load: &Load) -> Result<DuckDb> {
        let (schema, table) = split_table(&load.table)?;
        Ok(DuckDb {
            path: std::path::absolute(path)?,
            schema: schema.unwrap_or("main".to_owned()),
            table,
            connection: None,
            is_dry_run: load.is_dry_run,
            _lock: (!load.is_dry_run).then(|| Draft::begin(path)).transpose()?,
        })
    }

    fn connection(&self) -> Result<&Connection> {
        self.connection.as_ref().context("no transaction has begun")
    }

    fn database(&self) -> Result<String> {
        Ok(self.connection()?.query_row("SELECT current_database()", [], |row| row.get(0))?)
    }

    /// The table's full name. It includes the database's, which may be the same as one of its schemas'.
    fn qualified(&self, table: &str) -> Result<String> {
        Ok([&*self.database()?, &self.schema, table].map(quoted).join("."))
    }

    fn columns_of(&self, table: &str) -> Result<Vec<(String, String)>> {
        let mut columns = self.connection()?.prepare(
            "SELECT column_name, data_type FROM duckdb_columns() WHERE database_name = current_database()
             AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?) ORDER BY column_index",
        )?;
        let columns =
            columns.query_map([&*self.schema, table], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(columns.collect::<Result<_, _>>()?)
    }

    /// Creates the file under another name first, since DuckDB cannot open one that was left half made.
    fn create(&self) -> Result<()> {
        let new = beside(&self.path, ".new");
        // DuckDB would replay the log of a file that has been deleted.
        [&new, &beside(&self.path, ".wal")].into_iter().for_each(|left| _ = fs::remove_file(left));
        drop(open(&new, AccessMode::ReadWrite)?);
        Ok(fs::rename(new, resolved(&self.path))?)
    }
}

fn open(path: &Path, mode: AccessMode) -> Result<Connection> {
    let config = Config::default().access_mode(mode)?.enable_autoload_extension(false)?;
    match Connection::open_with_flags(path, config) {
        // DuckDB gives this failure no code of its own.
        Err(error)
            if ["Could not set lock", "already open in"]
                .iter()
                .any(|text| error.to_string().contains(text)) =>
        {
            bail!(
                "another process has it open, and DuckDB lets only one use a file that is being written; close it there\n{error}"
            )
        }
        opened => Ok(opened?),
    }
}

impl Engine for DuckDb {
    /// Batches are large, because each query has a high fixed cost.
    const BATCH_ROWS: usize = if cfg!(test) { 3 } else { 1 << 16 };

    fn as_stored<'c>(cell: Cell<'c>, _: &Column) -> Cell<'c> {
        as_text(cell)
    }

    fn begin(&mut self, writes: bool) -> Result<()> {
        self.connection = None;
        let is_new = !self.path.try_exists()? || self.path.metadata()?.len() == 0;
        let connection = match (is_new, writes) {
            (true, false) => Connection::open_in_memory()?,
            (true, true) => self.create().and_then(|()| open(&self.path, AccessMode::ReadWrite))?,
            // A file that someone else has open is refused before the sources are read.
            (false, _) if self.is_dry_run => open(&self.path, AccessMode::ReadOnly)?,
            (false, _) => open(&self.path, AccessMode::ReadWrite)?,
        };
        connection.execute_batch("BEGIN")?;
        self.connection = Some(connection);
        Ok(())
    }

    fn find(&mut self) -> Result<Option<Found>> {
        let columns = self.columns_of(&self.table)?;
        let query =
            format!("SELECT recipe FROM {} WHERE table_name = lower(?)", self.qualified(STAMPS)?);
        let stamp = match self.columns_of(STAMPS)?.is_empty() {
            true => None,
            false => {
                self.connection()?.query_row(&query, [&self.table], |row| row.get(0)).optional()?
            }
        };
        Ok(Some(Found { stamp, columns }).filter(|found| !found.columns.is_empty()))
    }

    fn shape(
        &mut self,
        columns: &Columns,
        found: Option<&Found>,
        stamp: Option<&str>,
    ) -> Result<()> {
        let Some(stamp) = stamp else { return Ok(()) };
        let (connection, stamps, table) =
            (self.connection()?, self.qualified(STAMPS)?, self.qualified(&self.table)?);
        connection.execute_batch(&format!(
            "CREATE SCHEMA IF NOT EXISTS {};
             CREATE TABLE IF NOT EXISTS {stamps} (table_name VARCHAR NOT NULL, recipe VARCHAR NOT NULL);
             CREATE TABLE IF NOT EXISTS {table} ({KEY_COLUMN} VARCHAR NOT NULL)",
            quoted(&self.schema)
        ))?;
        if found.and_then(|found| found.stamp.as_deref()) != Some(stamp) {
            connection.execute(
                &format!("DELETE FROM {stamps} WHERE table_name = lower(?)"),
                [&self.table],
            )?;
            connection.execute(
                &format!("INSERT INTO {stamps} VALUES (lower(?), ?)"),
                [&*self.table, stamp],
            )?;
        }
        for name in
            columns.names().filter(|name| found.and_then(|found| found.type_of(name)).is_none())
        {
            connection.execute_batch(&format!(
                "ALTER TABLE {table} ADD COLUMN {} VARCHAR",
                quoted(name)
            ))?;
        }
        Ok(())
    }

    fn fetch(&mut self, rows: Rows, found: &[(usize, &str)]) -> Result<Vec<Entry>> {
        let names: String =
            found.iter().map(|(_, name)| format!("{}::VARCHAR, ", quoted(name))).collect();
        let condition = match rows {
            Rows::With(keys) => among(keys),
            Rows::Between(ends) => between(ends),
        };
        let table = self.qualified(&self.table)?;
        let mut select = self
            .connection()?
            .prepare(&format!("SELECT {names}{KEY_COLUMN} FROM {table} WHERE {condition}"))?;
        let pack = |stored: &duckdb::Row| {
            let mut row = String::new();
            for (index, (column, _)) in found.iter().enumerate() {
                let text = stored.get_ref(index)?.as_str().ok();
                push_cell(
                    &mut row,
                    *column,
                    &text.map_or(Cell::Null, |text| Cell::Text(text.into())),
                );
            }
            let key = key_of_hex(stored.get_ref(found.len())?.as_str()?.as_bytes());
            Ok(key.map(|key| Entry { key, number: 0, row }))
        };
        Ok(select.query_map([], pack)?.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    fn write(&mut self, facts: &[Entry], replaced: &[Key], columns: &Columns) -> Result<()> {
        if self.is_dry_run || facts.is_empty() {
            return Ok(());
        }
        let (connection, table) = (self.connection()?, self.qualified(&self.table)?);
        if !replaced.is_empty() {
            connection.execute_batch(&format!("DELETE FROM {table} WHERE {}", among(replaced)))?;
        }
        let names = Vec::from_iter([KEY_COLUMN].into_iter().chain(columns.names()));
        let mut appender = connection.appender_with_columns_to_catalog_and_db(
            &self.table,
            &self.database()?,
            &self.schema,
            &names,
        )?;
        let mut slots = vec![Cell::Null; columns.all.len()];
        for fact in facts {
            spread(&fact.row, &mut slots);
            let values = slots.iter().zip(&columns.all).map(|(cell, column)| {
                let is_null =
                    *cell == Cell::Null || (column.kind == Kind::Number && cell.is_blank());
                if is_null { ValueRef::Null } else { ValueRef::Text(cell.text().as_bytes()) }
            });
            let key = hex::encode(fact.key);
            let values = [ValueRef::Text(key.as_bytes())].into_iter().chain(values);
            appender.append_row(appender_params_from_iter(
                values.map(duckdb::types::ToSqlOutput::Borrowed),
            ))?;
        }
        Ok(appender.flush()?)
    }

    fn count(&mut self) -> Result<u64> {
        let query = format!("SELECT count(*) FROM {}", self.qualified(&self.table)?);
        Ok(self.connection()?.query_row(&query, [], |row| row.get(0))?)
    }

    fn end(&mut self, commits: bool) -> Result<()> {
        self.connection()?.execute_batch(if commits { "COMMIT" } else { "ROLLBACK" })?;
        self.connection = None;
        Ok(())
    }
}

fn between([first, last]: &[Key; 2]) -> String {
    format!("{KEY_COLUMN} BETWEEN '{}' AND '{}'", hex::encode(first), hex::encode(last))
}

/// The keys are in order, and there is at least one. As one text they are quicker to parse than as a list.
fn among(keys: &[Key]) -> String {
    let listed = Vec::from_iter(keys.iter().map(hex::encode)).join(",");
    let range = between(&[keys[0], keys[keys.len() - 1]]);
    format!("{range} AND {KEY_COLUMN} IN (SELECT unnest(string_split('{listed}', ',')))")
}
