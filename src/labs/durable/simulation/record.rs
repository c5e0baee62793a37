//! What a simulation records: the tables, and what each call did.

use serde::{Deserialize, Serialize};

use super::super::types::{Connection, Value};

const ROWS: &str =
    "SELECT CAST(ifnull(scope, '') AS TEXT), CAST(fingerprint AS TEXT), CAST(owner AS TEXT),
    CAST(response AS TEXT), CAST(expires_at AS INTEGER) FROM records ORDER BY scope";

/// A row of `records`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Row {
    pub scope: String,
    pub fingerprint: String,
    pub owner: String,
    pub response: Option<String>,
    pub expires_at: i64,
}

/// What is committed. An action that is handed a connection adds its name to `effects`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tables {
    pub rows: Vec<Row>,
    pub effects: Vec<String>,
}

/// Something that one call did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Begins,
    Sql(String),
    Waits,
    Committed(Tables),
    Action {
        in_transaction: bool,
        rows: Vec<Row>,
    },
    ActionEnds,
    /// As JSON text, if it is JSON.
    Returned(String),
    Raised {
        kind: String,
        name: String,
        message: String,
        at: Option<String>,
    },
    LeftOpen,
    Killed,
    Stuck,
}

impl Row {
    pub fn new(
        scope: &str,
        fingerprint: &str,
        owner: &str,
        response: Option<&str>,
        expires_at: i64,
    ) -> Row {
        let [scope, fingerprint, owner] = [scope, fingerprint, owner].map(String::from);
        Row { scope, fingerprint, owner, response: response.map(String::from), expires_at }
    }

    /// With its response in one spelling.
    pub fn normal(&self) -> Row {
        let respelled =
            |text: &String| text.parse::<Value>().map_or(text.clone(), |value| value.to_string());
        Row { response: self.response.as_ref().map(respelled), ..self.clone() }
    }
}

/// All that a call can change in the file besides rows. Indexes are left out, as they are never judged.
pub(super) fn schema(observer: &Connection) -> Option<String> {
    let query = "SELECT group_concat(sql) || (SELECT user_version FROM pragma_user_version)
        FROM sqlite_master WHERE type != 'index'";
    observer.prepare_cached(query).and_then(|mut query| query.query_row([], |row| row.get(0))).ok()
}

impl Tables {
    /// A table that an answer has spoilt reads as empty.
    pub(super) fn read(observer: &Connection) -> Tables {
        let rows = observer.prepare_cached(ROWS).and_then(|mut all| {
            let row = |row: &rusqlite::Row| {
                let (scope, fingerprint, owner, response, expires_at) = row.try_into()?;
                Ok(Row { scope, fingerprint, owner, response, expires_at }.normal())
            };
            all.query_map([], row)?.collect()
        });
        let effects = observer.prepare_cached("SELECT name FROM effects ORDER BY name");
        let effects = effects.and_then(|mut all| all.query_map([], |row| row.get(0))?.collect());
        Tables { rows: rows.unwrap_or_default(), effects: effects.unwrap_or_default() }
    }
}
