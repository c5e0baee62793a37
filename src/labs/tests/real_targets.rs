//! The loader's laws, run on each real target. Under test, runs and batches hold only a few rows.

use std::ffi::OsString;
use std::fs;

use tempfile::TempDir;

use super::support::sampling;
use crate::engine::case::Case as _;
use crate::engine::hunt;
use crate::engine::law::laws_of;
use crate::labs::loader::case::Case;
use crate::labs::loader::laws::STEPS;
use crate::labs::loader::reference::recipe;
use crate::labs::loader::subject::{InProcess, Loader};
use crate::load::Load;
use crate::value::Value;
use crate::value::json::Dumps;

struct Real {
    folder: TempDir,
    /// A file's extension, or a URL.
    kind: String,
    keys_made: usize,
}

impl Real {
    fn target(&self, table: usize) -> (OsString, String) {
        let name = format!("laws{}_{table}", self.folder.path().file_name().unwrap().display())
            .replace('.', "_");
        (
            if self.kind.contains("://") {
                (&self.kind).into()
            } else {
                self.folder.path().join(format!("{table}.{}", self.kind)).into()
            },
            name,
        )
    }

    fn column(&self, table: usize, column: &str) -> Vec<String> {
        let (target, name) = self.target(table);
        // A table has no such column until it has a row.
        let query = format!("SELECT {column} FROM \"{name}\"");
        let text = || fs::read_to_string(&target).unwrap_or_default();
        match self.kind.as_str() {
            "db" => {
                let connection = rusqlite::Connection::open(&target).unwrap();
                let Ok(mut select) = connection.prepare(&query) else { return Vec::new() };
                select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
            }
            #[cfg(feature = "duckdb")]
            "duckdb" => {
                let connection = duckdb::Connection::open(&target).unwrap();
                let Ok(mut select) = connection.prepare(&query) else { return Vec::new() };
                select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
            }
            "jsonl" => text()
                .lines()
                .map(|line| line.parse::<Value>().unwrap().at(column).as_str().unwrap().to_owned())
                .collect(),
            "csv" => {
                let text = text();
                let rows = csv::Reader::from_reader(text.as_bytes())
                    .into_deserialize::<std::collections::HashMap<String, String>>();
                rows.map(|row| row.unwrap()[column].clone()).collect()
            }
            url => postgres::Client::connect(url, postgres::NoTls)
                .unwrap()
                .query(&query, &[])
                .unwrap_or_default()
                .iter()
                .map(|row| row.get(0))
                .collect(),
        }
    }
}

impl Loader for Real {
    fn key(&mut self, row: &Value) -> Result<String, String> {
        self.keys_made += 1;
        self.load(1_000 + self.keys_made, std::slice::from_ref(row), "first")?;
        Ok(self.column(1_000 + self.keys_made, "fact_key").concat())
    }

    fn load(&mut self, table: usize, rows: &[Value], keep: &str) -> Result<usize, String> {
        let (source, (target, name)) =
            (self.folder.path().join("source.jsonl"), self.target(table));
        fs::write(
            &source,
            rows.iter()
                .map(|row| Dumps { sort_keys: false, ensure_ascii: true }.text(row).unwrap() + "\n")
                .collect::<String>(),
        )
        .unwrap();
        let summary = Load::new(recipe())
            .exact(true)
            .keep(keep.parse().unwrap())
            .table(&name)
            .run([source], target);
        summary.map(|summary| summary.inserted as usize).map_err(|error| error.to_string())
    }

    fn kept(&mut self, table: usize) -> Result<Vec<String>, String> {
        Ok(self.column(table, "event_id"))
    }
}

fn assert_laws_hold(kind: &str) {
    let subject = &mut InProcess(|| Real {
        folder: TempDir::new().unwrap(),
        kind: kind.to_owned(),
        keys_made: 0,
    });
    for law in laws_of(&STEPS) {
        // PostgreSQL refuses NUL, and says so.
        let is_storable =
            |case: &Case| !kind.contains("://") || !format!("{case:?}").contains("\\0");
        // It takes a tenth of a second to open a DuckDB file, or to log in to a server.
        let count = if kind == "duckdb" || kind.contains("://") { 8 } else { 24 };
        let cases = law.cases(sampling(1, count)).flat_map(|case| case.parts()).filter(is_storable);
        let hunted = hunt::check(&STEPS, law, cases, subject);
        assert!(hunted.ran > 0, "{}", law.name);
        assert_eq!(hunted.found.map(|found| (law.name, found.case.describe(), found.trace)), None);
    }
}

#[test]
fn sqlite_holds_the_laws() {
    assert_laws_hold("db");
}

#[cfg(feature = "duckdb")]
#[test]
fn duckdb_holds_the_laws() {
    assert_laws_hold("duckdb");
}

#[test]
fn a_csv_file_holds_the_laws() {
    assert_laws_hold("csv");
}

#[test]
fn a_json_lines_file_holds_the_laws() {
    assert_laws_hold("jsonl");
}

#[test]
#[ignore = "needs a PostgreSQL server, named by SAMEKEY_POSTGRES"]
fn postgresql_holds_the_laws() {
    assert_laws_hold(&std::env::var("SAMEKEY_POSTGRES").unwrap());
}
