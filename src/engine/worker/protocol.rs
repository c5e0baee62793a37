//! The lines that a worker and its parent exchange. `docs/protocol.md` is the specification.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::case::Case;
use crate::engine::failure::{Death, Raised};
use crate::engine::materials::Materials;
use crate::value::data::{Lack, from_json};

const VERSION: u32 = 1;
pub const RESET: &[u8] = b"{\"reset\":true}\n";

#[derive(Deserialize)]
pub struct Hello {
    protocol: u32,
    /// The labs that it serves.
    labs: Option<Vec<String>>,
    #[serde(default)]
    pub cannot_hold: Vec<Lack>,
    #[serde(default)]
    pub can_reset: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadMessage {
    /// The worker is about to run this statement, and can leave it out next time.
    Loading {
        at: String,
        /// It binds a name, which the answer's functions may need.
        #[serde(default)]
        defines: bool,
    },
    Loaded {
        /// What this answer, as opposed to its language, cannot hold.
        #[serde(default)]
        cannot_hold: Vec<Lack>,
        #[serde(default)]
        missing: Vec<String>,
        #[serde(default)]
        notes: Vec<String>,
    },
    LoadFailed(Raised),
}

/// A case, with the line that asks a worker for all of its observations at once.
pub struct Request<C> {
    pub case: C,
    pub line: Vec<u8>,
}

impl<C: Case> Request<C> {
    pub fn new(case: C) -> Self {
        Request { line: line(&case, false), case }
    }
}

impl Hello {
    pub fn check(&self, lab: &Materials) -> Result<(), Unfit> {
        let serves = |labs: &Vec<String>| labs.iter().any(|name| name == lab.name);
        if self.protocol != VERSION {
            Err(Unfit::Protocol(self.protocol))
        } else if !self.labs.as_ref().map_or(lab.is_served_by_default, serves) {
            Err(Unfit::Lab(lab.name))
        } else {
            Ok(())
        }
    }
}

/// Why a worker's hello will not do.
#[derive(Debug, PartialEq, Eq)]
pub enum Unfit {
    Protocol(u32),
    Lab(&'static str),
}

/// Completes "the worker ...".
impl fmt::Display for Unfit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unfit::Protocol(own) => {
                write!(out, "speaks protocol {own}, and this samekey speaks {VERSION}")
            }
            Unfit::Lab(lab) => write!(out, "does not list {lab:?} among the `labs` that it serves"),
        }
    }
}

pub fn line(case: &impl Case, stream: bool) -> Vec<u8> {
    #[derive(Serialize)]
    struct Line<C> {
        ops: C,
        stream: bool,
    }
    json_line(&Line { ops: case, stream })
}

pub fn json_line(request: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(request).expect("a request is JSON");
    line.push(b'\n');
    line
}

/// Reads a line that a worker sent.
pub fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, Death> {
    from_json(line).map_err(|error| {
        let start = format!("{:.60}", String::from_utf8_lossy(line).trim_end());
        Death::BadReply(format!("{:.120}, in {start:?}", error.to_string()))
    })
}
