//! The correct answer: tables in memory, by the real loader's rules. One step can be replaced.

use std::collections::{BTreeMap, HashMap};

use super::model::KEY_FIELDS;
use super::subject::Loader;
use crate::facts::{Keep, Recipe};
use crate::value::Value;

pub type Loaded = Result<usize, String>;

pub enum Replacement {
    Key(fn(&Value) -> Result<String, String>),
    Load(fn(&mut Vec<Value>, &[Value], &Keep) -> Loaded),
}

pub struct Reference {
    replacement: Option<&'static Replacement>,
    tables: BTreeMap<usize, Vec<Value>>,
}

pub fn recipe() -> Recipe {
    Recipe::new(KEY_FIELDS).time("event_ts")
}

pub fn key(row: &Value) -> Result<String, String> {
    recipe().key_of(row).map_err(|error| error.to_string())
}

pub fn load(
    table: &mut Vec<Value>,
    rows: &[Value],
    keep: &Keep,
    key: fn(&Value) -> Result<String, String>,
) -> Loaded {
    let before = table.len();
    let mut places = table
        .iter()
        .zip(0..)
        .map(|(row, place)| Ok((key(row)?, place)))
        .collect::<Result<HashMap<_, _>, String>>()?;
    for row in rows {
        let place = *places.entry(key(row)?).or_insert(table.len());
        if place == table.len() {
            table.push(row.clone());
        } else if keep
            .replaces_value(&recipe(), &table[place], row)
            .map_err(|error| error.to_string())?
        {
            table[place] = row.clone();
        }
    }
    Ok(table.len() - before)
}

impl Reference {
    pub fn new(replacement: Option<&'static Replacement>) -> Reference {
        Reference { replacement, tables: BTreeMap::new() }
    }

    fn keying(&self) -> fn(&Value) -> Result<String, String> {
        if let Some(Replacement::Key(replaced)) = self.replacement { *replaced } else { key }
    }
}

impl Loader for Reference {
    fn key(&mut self, row: &Value) -> Result<String, String> {
        self.keying()(row)
    }

    fn load(&mut self, table: usize, rows: &[Value], keep: &str) -> Loaded {
        let (key, keep) = (self.keying(), keep.parse::<Keep>().map_err(|error| error.to_string())?);
        let table = self.tables.entry(table).or_default();
        if let Some(Replacement::Load(replaced)) = self.replacement {
            replaced(table, rows, &keep)
        } else {
            load(table, rows, &keep, key)
        }
    }

    fn kept(&mut self, table: usize) -> Result<Vec<String>, String> {
        let rows = self.tables.entry(table).or_default().iter();
        Ok(rows.filter_map(|row| row.at("event_id").as_str().map(String::from)).collect())
    }
}
