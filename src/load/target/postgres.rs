//! A table in PostgreSQL.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use postgres::Client;
use postgres::types::ToSql;

use super::database::{Engine, Found, STAMPS, quoted, upsert};
use super::postgres_tls;
use crate::facts::{Cell, Kind};
use crate::load::Load;
use crate::load::row::{Column, Columns, KEY_COLUMN, Key, push_cell, spread};
use crate::load::spill::Entry;

/// PostgreSQL would cut a longer name short without a word.
const LONGEST_NAME: usize = 63;
/// Held by whichever load is writing to a database. The bytes are "samekey".
const LOCK: i64 = 0x0073_616d_656b_6579;

pub struct Postgres {
    client: Client,
    table: String,
    /// Of each column, as the server spells it.
    types: Vec<String>,
}

impl Postgres {
    pub fn connect(url: &str, load: &Load) -> Result<Postgres> {
        ensure!(
            load.table.len() <= LONGEST_NAME,
            "the table's name is longer than {LONGEST_NAME} bytes"
        );
        Ok(Postgres {
            client: postgres_tls::connect(url)?,
            table: load.table.clone(),
            types: Vec::new(),
        })
    }

    fn columns_of(&mut self, table: &str) -> Result<Vec<(String, String)>> {
        let query = "SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute
            WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        Ok(self
            .client
            .query(query, &[&quoted(table)])?
            .iter()
            .map(|row| (row.get(0), row.get(1)))
            .collect())
    }
}

impl Engine for Postgres {
    fn as_stored<'c>(cell: Cell<'c>, _: &Column) -> Cell<'c> {
        match cell {
            Cell::Json(text) => Cell::Text(text),
            other => other,
        }
    }

    fn begin(&mut self, writes: bool) -> Result<()> {
        // A stricter level would not see what the load before this one wrote while it waited.
        let writing =
            format!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({LOCK})");
        Ok(self.client.batch_execute(if writes {
            &writing
        } else {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        })?)
    }

    fn find(&mut self) -> Result<Option<Found>> {
        let (columns, has_stamps) =
            (self.columns_of(&self.table.clone())?, !self.columns_of(STAMPS)?.is_empty());
        let query = format!("SELECT recipe FROM {STAMPS} WHERE table_name = $1");
        let stamp = has_stamps
            .then(|| self.client.query_opt(&query, &[&self.table]))
            .transpose()?
            .flatten();
        Ok(Some(Found { stamp: stamp.map(|row| row.get(0)), columns })
            .filter(|found| !found.columns.is_empty()))
    }

    fn shape(&mut self, columns: &Columns, found: Option<&Found>, stamp: &str) -> Result<()> {
        let table = quoted(&self.table);
        if self.columns_of(STAMPS)?.is_empty() {
            self.client.execute(
                &format!(
                    "CREATE TABLE {STAMPS} (table_name text PRIMARY KEY, recipe text NOT NULL)"
                ),
                &[],
            )?;
        }
        if found.is_none() {
            self.client.execute(
                &format!("CREATE TABLE {table} ({KEY_COLUMN} text COLLATE \"C\" PRIMARY KEY)"),
                &[],
            )?;
        }
        let record = format!(
            "INSERT INTO {STAMPS} VALUES ($1, $2) ON CONFLICT (table_name) DO UPDATE SET recipe = $2"
        );
        self.client.execute(&record, &[&self.table, &stamp])?;
        for Column { name, kind, .. } in &columns.all {
            ensure!(
                name.len() <= LONGEST_NAME,
                "the column name {name:?} is longer than {LONGEST_NAME} bytes"
            );
            let known =
                found.iter().flat_map(|found| &found.columns).find(|(known, _)| known == name);
            let declared = if *kind == Kind::Number { "numeric" } else { "text" };
            if known.is_none() {
                self.client.execute(
                    &format!("ALTER TABLE {table} ADD COLUMN {} {declared}", quoted(name)),
                    &[],
                )?;
            }
            // A cast to a limited width would cut text short, where an assignment refuses it.
            let declared = known.map_or(declared, |(_, declared)| declared);
            self.types
                .push(if declared.starts_with("character") { "text" } else { declared }.to_owned());
        }
        Ok(())
    }

    fn fetch(&mut self, keys: &[Key], found: &[(usize, &str)]) -> Result<HashMap<Key, String>> {
        let names: String =
            found.iter().map(|(_, name)| format!("{}::text, ", quoted(name))).collect();
        let query = format!(
            "SELECT {names}{KEY_COLUMN} FROM {} WHERE {KEY_COLUMN} = ANY($1)",
            quoted(&self.table)
        );
        let mut rows = HashMap::new();
        for stored in
            self.client.query(&query, &[&keys.iter().map(hex::encode).collect::<Vec<_>>()])?
        {
            let (mut key, mut row) = (Key::default(), String::new());
            hex::decode_to_slice(stored.get::<_, &str>(found.len()), &mut key)?;
            for (index, (column, _)) in found.iter().enumerate() {
                push_cell(
                    &mut row,
                    *column,
                    &stored
                        .get::<_, Option<&str>>(index)
                        .map_or(Cell::Null, |text| Cell::Text(text.into())),
                );
            }
            rows.insert(key, row);
        }
        Ok(rows)
    }

    fn write(&mut self, facts: &[Entry], columns: &Columns) -> Result<()> {
        if facts.is_empty() {
            return Ok(());
        }
        let keys: Vec<_> = facts.iter().map(|fact| hex::encode(fact.key)).collect();
        let (mut arrays, mut slots) =
            (vec![Vec::new(); columns.all.len()], vec![Cell::Null; columns.all.len()]);
        for fact in facts {
            spread(&fact.row, &mut slots);
            for ((array, cell), declared) in arrays.iter_mut().zip(&slots).zip(&self.types) {
                let is_null = *cell == Cell::Null || (declared != "text" && cell.is_blank());
                array.push((!is_null).then(|| cell.text().to_owned()));
            }
        }
        let unnested: String = (2..)
            .zip(&self.types)
            .map(|(place, declared)| format!(", ${place}::text[]::{declared}[]"))
            .collect();
        let [insert, on_conflict] = upsert(&quoted(&self.table), columns);
        let values: Vec<&(dyn ToSql + Sync)> =
            [&keys as _].into_iter().chain(arrays.iter().map(|array| array as _)).collect();
        self.client.execute(
            &format!("{insert} SELECT * FROM unnest($1::text[]{unnested}) {on_conflict}"),
            &values,
        )?;
        Ok(())
    }

    fn count(&mut self) -> Result<u64> {
        Ok(self
            .client
            .query_one(&format!("SELECT count(*) FROM {}", quoted(&self.table)), &[])?
            .get::<_, i64>(0)
            .unsigned_abs())
    }

    fn end(&mut self, commits: bool) -> Result<()> {
        Ok(self.client.batch_execute(if commits { "COMMIT" } else { "ROLLBACK" })?)
    }
}
