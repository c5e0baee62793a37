//! The lines that a worker and its parent exchange. `docs/protocol.md` is the specification.

use serde::{Deserialize, Serialize};

use crate::case::{Case, Lack, Raised};

pub const VERSION: u32 = 1;
pub const RESET: &[u8] = b"{\"reset\":true}\n";

#[derive(Deserialize)]
pub struct Hello {
    pub protocol: u32,
    #[serde(default)]
    pub cannot_hold: Vec<Lack>,
    #[serde(default)]
    pub can_reset: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Load {
    Loaded {
        #[serde(default)]
        missing: Vec<String>,
        #[serde(default)]
        notes: Vec<String>,
    },
    LoadFailed(Raised),
}

pub fn request(case: &Case, stream: bool) -> Vec<u8> {
    #[derive(Serialize)]
    struct Request<'a> {
        ops: &'a Case,
        stream: bool,
    }

    let mut line = serde_json::to_vec(&Request { ops: case, stream }).expect("a case is JSON");
    line.push(b'\n');
    line
}
