//! A counterexample as a story with several actors.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The heading of each actor's column.
    pub columns: Vec<String>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// `None` for the state that all of them share.
    pub column: Option<usize>,
    pub text: String,
    /// This is where it went wrong.
    pub is_wrong: bool,
}

impl Timeline {
    /// An actor gets a column with its first entry.
    pub fn add(&mut self, actor: &str, text: &str) {
        let column = self.columns.iter().position(|known| known == actor).unwrap_or_else(|| {
            self.columns.push(actor.to_owned());
            self.columns.len() - 1
        });
        self.entries.push(Entry { column: Some(column), text: text.to_owned(), is_wrong: false });
    }

    /// Each run of equal entries becomes one, which says how many there were.
    pub fn with_repeats_counted(self) -> Timeline {
        let counted = |same: &[Entry]| match same {
            [only] => only.clone(),
            _ => Entry { text: format!("{} ({} times)", same[0].text, same.len()), ..same[0] },
        };
        let entries = self.entries.chunk_by(PartialEq::eq).map(counted).collect();
        Timeline { entries, ..self }
    }

    /// Each entry's actor and text.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let actor = |entry: &Entry| entry.column.map_or("", |column| &self.columns[column]);
        self.entries.iter().map(move |entry| (actor(entry), &*entry.text))
    }
}
