//! A table in PostgreSQL.
//!
//! A pooler such as PgBouncer may give each transaction another connection. So no statement is prepared
//! under a name, and no setting outlasts its transaction.

mod connect;
pub mod settings;

use anyhow::{Context, Result, ensure};
use postgres::Client;
use postgres::error::Severity;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};

use super::database::{Engine, Found, Rows, STAMPS, as_text, quoted, split_table, upsert};
use crate::facts::{Cell, Kind};
use crate::load::Load;
use crate::load::columns::{Column, Columns, KEY_COLUMN};
use crate::load::row::{Key, key_of_hex, push_cell, spread};
use crate::load::spill::Entry;

/// PostgreSQL would cut a longer name short without a word.
const LONGEST_NAME: usize = 63;
const SYSTEM_COLUMNS: [&str; 6] = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];
/// Held by whichever load is writing to a database. The bytes are "samekey".
const LOCK: i64 = 0x0073_616d_656b_6579;
/// A dry run writes here, so that the server refuses whatever it would refuse in the real table.
const TRIAL: &str = "pg_temp.samekey_trial";

pub struct Postgres {
    client: Client,
    schema: String,
    table: String,
    /// The schema of the table that holds this table's stamp.
    stamps_in: String,
    /// Where rows go. Not set if a dry run may make no temporary table.
    written: Option<String>,
    /// Each column's type, as the server spells it.
    types: Vec<String>,
    warnings: Vec<String>,
}

impl Postgres {
    pub fn connect(url: &str, load: &Load) -> Result<Postgres> {
        let mut warnings = Vec::new();
        let mut client = connect::connect(url, &mut warnings)?;
        // A table whose own name has a dot goes before one in a schema.
        let (schema, table) = match schema_of(&mut client, &load.table)? {
            Some(schema) => (Some(schema), load.table.clone()),
            None => split_table(&load.table)?,
        };
        ensure!(
            schema.iter().chain([&table]).all(|name| name.len() <= LONGEST_NAME),
            "the table's name is longer than {LONGEST_NAME} bytes"
        );
        let named =
            schema.map_or_else(|| schema_of(&mut client, &table), |schema| Ok(Some(schema)))?;
        let query = "SELECT nspname::text FROM pg_namespace WHERE nspname = coalesce($1::text, current_schema())";
        let schema: String = (client
            .query_typed_opt(query, &[text(&named)])?
            .map(|row| row.get(0)))
        .with_context(|| match named {
            Some(named) => format!("there is no schema {named:?}"),
            None => "no schema on the search path exists".to_owned(),
        })?;
        let (stamps_in, written, types) = (schema.clone(), None, Vec::new());
        Ok(Postgres { client, schema, table, stamps_in, written, types, warnings })
    }

    fn own(&self) -> String {
        qualified(&self.schema, &self.table)
    }

    fn columns_of(&mut self, table: &str) -> Result<Vec<(String, String)>> {
        let query = "SELECT attname::text, format_type(atttypid, NULL) FROM pg_attribute
            WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
        Ok(self
            .client
            .query_typed(query, &[text(&table)])?
            .iter()
            .map(|row| (row.get(0), row.get(1)))
            .collect())
    }

    /// It lies in the table's own schema, unless an earlier release put it further along the search path.
    fn stamp(&mut self) -> Result<Option<String>> {
        let path = "SELECT name::text FROM unnest(current_schemas(false)) AS name
            WHERE $1::text = ANY(current_schemas(false)) AND to_regclass(format('%I.%I', name, $2::text)) IS NULL";
        let others = self.client.query_typed(path, &[text(&self.schema), text(&self.table)])?;
        for schema in [self.schema.clone()].into_iter().chain(others.iter().map(|row| row.get(0))) {
            let stamps = qualified(&schema, STAMPS);
            if self.columns_of(&stamps)?.is_empty() {
                continue;
            }
            let query = format!("SELECT recipe FROM {stamps} WHERE table_name = $1");
            if let Some(row) = self.client.query_typed_opt(&query, &[text(&self.table)])? {
                self.stamps_in = schema;
                return Ok(Some(row.get(0)));
            }
        }
        Ok(None)
    }

    fn record(&mut self, stamp: &str) -> Result<()> {
        let stamps = qualified(&self.stamps_in, STAMPS);
        if self.columns_of(&stamps)?.is_empty() {
            let create = format!(
                "CREATE TABLE {stamps} (table_name text PRIMARY KEY, recipe text NOT NULL)"
            );
            self.client.batch_execute(&create)?;
        }
        let record = format!(
            "INSERT INTO {stamps} VALUES ($1, $2) ON CONFLICT (table_name) DO UPDATE SET recipe = $2"
        );
        Ok(self.client.execute_typed(&record, &[text(&self.table), text(&stamp)]).map(drop)?)
    }

    /// Gives the trial table's name, if this role may make one here.
    fn begin_trial(&mut self, exists: bool, widens: bool) -> Result<Option<String>> {
        let may = "SELECT has_database_privilege(current_database(), 'TEMPORARY')
                AND NOT current_setting('transaction_read_only')::bool,
            CASE WHEN to_regclass($1) IS NULL THEN has_schema_privilege($2::text, 'CREATE')
                ELSE has_table_privilege(to_regclass($1), 'INSERT') AND has_table_privilege(to_regclass($1), 'UPDATE') END,
            coalesce((SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass($1)), true)";
        let may = self.client.query_typed_one(may, &[text(&self.own()), text(&self.schema)])?;
        ensure!(
            !(widens && may.get(1)) || may.get(2),
            "the sources have a new column, and only the owner of {} can add one",
            self.own()
        );
        if !may.get::<_, bool>(1) {
            self.warnings.push(format!(
                "this role may not write to {}, so a real load by it would fail.",
                self.own()
            ));
        }
        if !may.get::<_, bool>(0) {
            let why = "this role can make no temporary table here, so the dry run has not tried whether the server takes each row.";
            self.warnings.push(why.to_owned());
            return Ok(None);
        }
        if exists {
            self.client.batch_execute(&format!(
                "CREATE TABLE {TRIAL} (LIKE {} INCLUDING ALL)",
                self.own()
            ))?;
        }
        Ok(Some(TRIAL.to_owned()))
    }
}

fn text(value: &(impl ToSql + Sync)) -> (&(dyn ToSql + Sync), Type) {
    (value, Type::TEXT)
}

fn qualified(schema: &str, table: &str) -> String {
    format!("{}.{}", quoted(schema), quoted(table))
}

/// The schema of the table that the search path finds by this name.
fn schema_of(client: &mut Client, table: &str) -> Result<Option<String>> {
    let query =
        "SELECT nspname::text FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE pg_class.oid = to_regclass($1)";
    Ok(client.query_typed_opt(query, &[text(&quoted(table))])?.map(|row| row.get(0)))
}

impl Engine for Postgres {
    const IGNORES_CASE: bool = false;

    fn as_stored<'c>(cell: Cell<'c>, _: &Column) -> Cell<'c> {
        as_text(cell)
    }

    fn begin(&mut self, writes: bool) -> Result<()> {
        // A stricter level would not see what the load before this one wrote while it waited.
        let writing =
            format!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({LOCK})");
        let reading = "BEGIN ISOLATION LEVEL REPEATABLE READ";
        self.client.batch_execute(if writes { &writing } else { reading })?;
        for (name, value) in settings::for_the_server() {
            self.client
                .query_typed("SELECT set_config($1, $2, true)", &[text(&name), text(&value)])?;
        }
        Ok(())
    }

    fn find(&mut self) -> Result<Option<Found>> {
        let columns = self.columns_of(&self.own())?;
        (!columns.is_empty()).then(|| Ok(Found { stamp: self.stamp()?, columns })).transpose()
    }

    fn shape(
        &mut self,
        columns: &Columns,
        found: Option<&Found>,
        stamp: Option<&str>,
    ) -> Result<()> {
        for name in columns.names() {
            ensure!(
                name.len() <= LONGEST_NAME,
                "the column name {name:?} is longer than {LONGEST_NAME} bytes"
            );
            ensure!(
                !SYSTEM_COLUMNS.contains(&name),
                "PostgreSQL keeps the column name {name:?} for itself; rename the column"
            );
        }
        self.written = match stamp {
            Some(stamp) => self.record(stamp).map(|()| Some(self.own()))?,
            None => {
                let lacks =
                    |found: &Found| columns.names().any(|name| found.type_of(name).is_none());
                self.begin_trial(found.is_some(), found.is_some_and(lacks))?
            }
        };
        let Some(table) = &self.written else { return Ok(()) };
        if found.is_none() {
            let create =
                format!("CREATE TABLE {table} ({KEY_COLUMN} text COLLATE \"C\" PRIMARY KEY)");
            self.client.batch_execute(&create)?;
        }
        for Column { name, kind, .. } in &columns.all {
            let known = found.and_then(|found| found.type_of(name));
            let declared = if *kind == Kind::Number { "numeric" } else { "text" };
            if known.is_none() {
                let add = format!("ALTER TABLE {table} ADD COLUMN {} {declared}", quoted(name));
                self.client.batch_execute(&add)?;
            }
            // A cast to a limited width would cut text short, where an assignment refuses it.
            let declared = known.unwrap_or(declared);
            self.types
                .push(if declared.starts_with("character") { "text" } else { declared }.to_owned());
        }
        Ok(())
    }

    fn fetch(&mut self, rows: Rows, found: &[(usize, &str)]) -> Result<Vec<Entry>> {
        let names: String =
            found.iter().map(|(_, name)| format!("{}::text, ", quoted(name))).collect();
        let (condition, keys) = match rows {
            Rows::With(keys) => ("= ANY($1)", keys),
            Rows::Between(ends) => ("BETWEEN ($1::text[])[1] AND ($1::text[])[2]", &ends[..]),
        };
        let query = format!(
            "SELECT {names}{KEY_COLUMN} FROM {} WHERE {KEY_COLUMN} {condition}",
            self.own()
        );
        let stored = self.client.query_typed_raw(
            &query,
            [(Vec::from_iter(keys.iter().map(hex::encode)), Type::TEXT_ARRAY)],
        )?;
        let pack = |stored: Result<postgres::Row, _>| {
            let (stored, mut row) = (stored?, String::new());
            for (index, (column, _)) in found.iter().enumerate() {
                let text = stored.get::<_, Option<&str>>(index);
                push_cell(
                    &mut row,
                    *column,
                    &text.map_or(Cell::Null, |text| Cell::Text(text.into())),
                );
            }
            Ok(key_of_hex(stored.get::<_, &str>(found.len()).as_bytes()).map(|key| Entry {
                key,
                number: 0,
                row,
            }))
        };
        stored.iterator().map(pack).filter_map(Result::transpose).collect()
    }

    fn write(&mut self, facts: &[Entry], _: &[Key], columns: &Columns) -> Result<()> {
        let Some(table) = self.written.as_ref().filter(|_| !facts.is_empty()) else {
            return Ok(());
        };
        let keys: Vec<_> = facts.iter().map(|fact| hex::encode(fact.key)).collect();
        let (mut arrays, mut slots) =
            (vec![Vec::new(); columns.all.len()], vec![Cell::Null; columns.all.len()]);
        for fact in facts {
            spread(&fact.row, &mut slots);
            for ((array, cell), (declared, column)) in
                arrays.iter_mut().zip(&slots).zip(self.types.iter().zip(&columns.all))
            {
                let is_null = *cell == Cell::Null || (declared != "text" && cell.is_blank());
                // The server would take a converted time to be in its own zone.
                let is_zoned = column.kind == Kind::Time && declared == "timestamp with time zone";
                array.push(
                    (!is_null).then(|| [cell.text(), if is_zoned { "+00" } else { "" }].concat()),
                );
            }
        }
        let unnested: String = (2..)
            .zip(&self.types)
            .map(|(place, declared)| format!(", ${place}::text[]::{declared}[]"))
            .collect();
        let [insert, on_conflict] = upsert(table, columns);
        let values =
            [&keys as &(dyn ToSql + Sync)].into_iter().chain(arrays.iter().map(|array| array as _));
        let values = Vec::from_iter(values.map(|array| (array, Type::TEXT_ARRAY)));
        self.client.execute_typed(
            &format!("{insert} SELECT * FROM unnest($1::text[]{unnested}) {on_conflict}"),
            &values,
        )?;
        Ok(())
    }

    fn count(&mut self) -> Result<u64> {
        let count =
            self.client.query_typed_one(&format!("SELECT count(*) FROM {}", self.own()), &[])?;
        Ok(count.get::<_, i64>(0).unsigned_abs())
    }

    fn end(&mut self, commits: bool) -> Result<()> {
        Ok(self.client.batch_execute(if commits { "COMMIT" } else { "ROLLBACK" })?)
    }

    /// Whether the server refused the commit and so rolled back. One that went away may have committed.
    fn is_refusal(error: &anyhow::Error) -> bool {
        let said = error.downcast_ref().and_then(postgres::Error::as_db_error);
        said.is_some_and(|said| said.parsed_severity() == Some(Severity::Error))
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
