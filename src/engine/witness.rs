//! A counterexample's case as it is saved: in a file, or as the `witness` of a JSON report.

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::case::Case;
use super::stored::{self, Name};
use crate::value::data::from_json;

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Witness {
    version: u32,
    #[serde(deserialize_with = "stored::name")]
    law: Name,
    #[serde(deserialize_with = "any_json")]
    ops: Ops,
}

type Ops = Arc<dyn erased_serde::Serialize + Send + Sync>;

/// A report that is read back only has to be written again, so its ops need no lab.
fn any_json<'de, D: Deserializer<'de>>(input: D) -> Result<Ops, D::Error> {
    Ok(Arc::new(serde_json::Value::deserialize(input)?))
}

#[derive(Debug)]
pub enum WitnessError {
    Malformed(serde_json::Error),
    Version(u32),
    UnknownLaw(String),
    NoCalls,
    NotJudged,
}

impl Witness {
    pub fn new(law: &'static str, case: &impl Case) -> Witness {
        Witness { version: VERSION, law, ops: Arc::new(case.clone()) }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a witness is JSON") + "\n"
    }
}

/// The name of a saved witness's law, which tells its lab.
pub fn law_of(json: &str) -> Result<String, WitnessError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    #[derive(Deserialize)]
    struct Named {
        law: String,
    }
    match read(json)? {
        Versioned { version: VERSION } => read(json).map(|Named { law }| law),
        Versioned { version } => Err(WitnessError::Version(version)),
    }
}

/// `in_lab` gives the case whatever else it needs to be judged.
pub fn case_of<C: Case>(json: &str, in_lab: impl FnOnce(C) -> C) -> Result<C, WitnessError> {
    #[derive(Deserialize)]
    struct Saved<C> {
        ops: C,
    }
    let case = in_lab(read::<Saved<C>>(json)?.ops);
    if !case.calls_the_answer() {
        return Err(WitnessError::NoCalls);
    }
    case.expected().map(|_| case).ok_or(WitnessError::NotJudged)
}

fn read<T: DeserializeOwned>(json: &str) -> Result<T, WitnessError> {
    from_json(json.as_bytes()).map_err(WitnessError::Malformed)
}

impl fmt::Display for WitnessError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            WitnessError::Malformed(error) => write!(out, "not a witness: {error}"),
            WitnessError::Version(version) => write!(
                out,
                "this is a witness of version {version}, and this samekey reads version {VERSION}"
            ),
            WitnessError::UnknownLaw(law) => {
                write!(out, "no law is named {law:?}; if its lab is a folder, give that as --lab")
            }
            WitnessError::NoCalls => out
                .write_str("the witness calls none of the lab's functions, so it can show nothing"),
            WitnessError::NotJudged => out.write_str(
                "the contract does not judge this case: it refers to a call or record that is not \
                 there, or holds an input that is never judged",
            ),
        }
    }
}

impl std::error::Error for WitnessError {}
