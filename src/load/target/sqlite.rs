//! A table in an SQLite file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension, params_from_iter};

use super::database::{Engine, Found, Rows, STAMPS, quoted, upsert};
use crate::facts::{Cell, Decimal, Kind};
use crate::load::Load;
use crate::load::columns::{Column, Columns, KEY_COLUMN};
use crate::load::row::{Key, hex_of_key, key_of_hex, push_cell, spread};
use crate::load::spill::Entry;
use crate::value::spell_float;

const WAITS_FOR: Duration = Duration::from_secs(3_600);
/// Fewer statements are faster, up to a point.
const VALUES_A_STATEMENT: usize = 1_024;

pub struct Sqlite {
    path: PathBuf,
    table: String,
    connection: Option<Connection>,
    /// For each column, whether the table would turn a number into text, and round it.
    /// Not set in a dry run.
    is_text: Option<Vec<bool>>,
}

impl Sqlite {
    pub fn new(path: &Path, load: &Load) -> Sqlite {
        Sqlite { path: path.to_owned(), table: load.table.clone(), connection: None, is_text: None }
    }

    fn connection(&self) -> Result<&Connection> {
        self.connection.as_ref().context("no transaction has begun")
    }
}

impl Engine for Sqlite {
    fn as_stored<'c>(cell: Cell<'c>, column: &Column) -> Cell<'c> {
        match &cell {
            Cell::Json(_) => {
                let back = fetched(stored(&cell, column.kind, !column.has_types));
                let text = back.text().to_owned().into();
                if matches!(back, Cell::Json(_)) { Cell::Json(text) } else { Cell::Text(text) }
            }
            _ => cell,
        }
    }

    fn begin(&mut self, writes: bool) -> Result<()> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE
            | OpenFlags::SQLITE_OPEN_CREATE
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = match writes || self.path.try_exists()? {
            true => Connection::open_with_flags(std::path::absolute(&self.path)?, flags)?,
            false => Connection::open_in_memory()?,
        };
        connection.busy_timeout(WAITS_FOR)?;
        // `page_size` takes effect only in a new file.
        connection.execute_batch(if writes {
            "PRAGMA page_size = 16384; PRAGMA cache_size = -16000; BEGIN IMMEDIATE"
        } else {
            "BEGIN"
        })?;
        self.connection = Some(connection);
        Ok(())
    }

    fn find(&mut self) -> Result<Option<Found>> {
        let connection = self.connection()?;
        let mut info = connection.prepare("SELECT name, type FROM pragma_table_info(?1)")?;
        let columns: Vec<_> = info
            .query_map([&self.table], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?;
        let query = format!("SELECT recipe FROM {STAMPS} WHERE table_name = ?1");
        let stamp = info
            .exists([STAMPS])?
            .then(|| connection.query_row(&query, [&self.table], |row| row.get(0)).optional());
        Ok(Some(Found { stamp: stamp.transpose()?.flatten(), columns })
            .filter(|found| !found.columns.is_empty()))
    }

    fn shape(
        &mut self,
        columns: &Columns,
        found: Option<&Found>,
        stamp: Option<&str>,
    ) -> Result<()> {
        let is_reserved = self.table.to_lowercase().starts_with("sqlite_");
        anyhow::ensure!(
            !is_reserved,
            "SQLite keeps the table names that begin with sqlite_ for itself"
        );
        let Some(stamp) = stamp else { return Ok(()) };
        let (connection, table) = (self.connection()?, quoted(&self.table));
        connection.execute_batch(&format!(
            "CREATE TABLE IF NOT EXISTS {STAMPS} (table_name TEXT PRIMARY KEY COLLATE NOCASE, recipe TEXT NOT NULL);
             CREATE TABLE IF NOT EXISTS {table} ({KEY_COLUMN} TEXT PRIMARY KEY) WITHOUT ROWID"
        ))?;
        connection.execute(
            &format!("INSERT OR REPLACE INTO {STAMPS} VALUES (?1, ?2)"),
            [&self.table, stamp],
        )?;
        let mut is_text = Vec::new();
        for Column { name, has_types, .. } in &columns.all {
            let known = found.and_then(|found| found.type_of(name));
            // With no type, a value keeps its own. NUMERIC would round a long decimal.
            let declared = if *has_types { "" } else { "TEXT" };
            if known.is_none() {
                connection.execute(
                    &format!("ALTER TABLE {table} ADD COLUMN {} {declared}", quoted(name)),
                    [],
                )?;
            }
            is_text.push(known.unwrap_or(declared) == "TEXT");
        }
        self.is_text = Some(is_text);
        Ok(())
    }

    fn fetch(&mut self, rows: Rows, found: &[(usize, &str)]) -> Result<Vec<Entry>> {
        let names: String = found.iter().map(|(_, name)| format!("{}, ", quoted(name))).collect();
        let (condition, keys) = match rows {
            Rows::With(keys) => ("= ?", keys.chunks(1)),
            Rows::Between(ends) => ("BETWEEN ? AND ?", ends.chunks(2)),
        };
        let query = format!(
            "SELECT {names}{KEY_COLUMN} FROM {} WHERE {KEY_COLUMN} {condition}",
            quoted(&self.table)
        );
        let (mut select, mut entries, mut row) =
            (self.connection()?.prepare_cached(&query)?, Vec::new(), String::new());
        for keys in keys {
            let mut rows = select.query(params_from_iter(keys.iter().map(hex::encode)))?;
            while let Some(stored) = rows.next()? {
                row.clear();
                for (index, (column, _)) in found.iter().enumerate() {
                    push_cell(&mut row, *column, &fetched(stored.get_ref(index)?));
                }
                let key = key_of_hex(stored.get_ref(found.len())?.as_bytes()?);
                entries.extend(key.map(|key| Entry { key, number: 0, row: row.clone() }));
            }
        }
        Ok(entries)
    }

    fn write(&mut self, facts: &[Entry], _: &[Key], columns: &Columns) -> Result<()> {
        let Some(is_text) = &self.is_text else { return Ok(()) };
        let (width, [insert, on_conflict]) =
            (columns.all.len() + 1, upsert(&quoted(&self.table), columns));
        let mut slots = vec![Cell::Null; width - 1];
        let many = facts.chunks_exact((VALUES_A_STATEMENT / width).max(1));
        for chunks in [many.clone(), many.remainder().chunks_exact(1)] {
            let Some(first) = chunks.clone().next() else { continue };
            let tuples = vec![format!("({})", vec!["?"; width].join(",")); first.len()].join(",");
            // A failure ends the whole transaction, which spares each statement a journal of its own.
            let insert = insert.replacen("INSERT", "INSERT OR ROLLBACK", 1);
            let mut statement = self
                .connection()?
                .prepare_cached(&format!("{insert} VALUES {tuples} {on_conflict}"))?;
            for chunk in chunks {
                for (start, fact) in (1..).step_by(width).zip(chunk) {
                    statement.raw_bind_parameter(start, ValueRef::Text(&hex_of_key(&fact.key)))?;
                    spread(&fact.row, &mut slots);
                    for (index, cell) in slots.iter().enumerate() {
                        let value = stored(cell, columns.all[index].kind, is_text[index]);
                        statement.raw_bind_parameter(start + 1 + index, value)?;
                    }
                }
                statement.raw_execute()?;
            }
        }
        Ok(())
    }

    fn count(&mut self) -> Result<u64> {
        let count: i64 = self.connection()?.query_row(
            &format!("SELECT count(*) FROM {}", quoted(&self.table)),
            [],
            |row| row.get(0),
        )?;
        Ok(count.unsigned_abs())
    }

    fn end(&mut self, commits: bool) -> Result<()> {
        Ok(self.connection()?.execute_batch(if commits { "COMMIT" } else { "ROLLBACK" })?)
    }

    /// A failure to sync, or to remove the journal, may come after the commit has taken effect.
    fn is_refusal(error: &anyhow::Error) -> bool {
        use rusqlite::ffi::{SQLITE_IOERR_DELETE, SQLITE_IOERR_DIR_FSYNC, SQLITE_IOERR_FSYNC};
        let late = [SQLITE_IOERR_DELETE, SQLITE_IOERR_DIR_FSYNC, SQLITE_IOERR_FSYNC];
        let error = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
        error.is_none_or(|error| !late.contains(&error.extended_code.get()))
    }
}

fn fetched(value: ValueRef<'_>) -> Cell<'_> {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Json(number.to_string().into()),
        ValueRef::Real(number) => Cell::Json(spell_float(number).unwrap_or_default().into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Cell::Text(
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into),
        ),
    }
}

/// A number that SQLite cannot hold exactly stays text.
fn stored<'a>(cell: &'a Cell, kind: Kind, is_text: bool) -> ValueRef<'a> {
    let number = |json: &str| {
        json.parse()
            .ok()
            .map(ValueRef::Integer)
            .or_else(|| Decimal::parse(json)?.float().map(ValueRef::Real))
    };
    match cell {
        Cell::Null => ValueRef::Null,
        Cell::Text(_) if kind == Kind::Number && cell.is_blank() => ValueRef::Null,
        Cell::Json(json) if !is_text => number(json).unwrap_or(ValueRef::Text(json.as_bytes())),
        Cell::Text(text) | Cell::Json(text) => ValueRef::Text(text.as_bytes()),
    }
}
