//! What the commands print: one result model for each, and one file for each format.

pub mod hunt;
pub mod junit;
pub mod replay;
pub mod terminal;

use serde::Serialize;

use crate::hunt::Finding;
use crate::hunt::witness::Witness;
use crate::script::{self, Contrast};

/// The version of every JSON report. Members are only ever added within one.
const SCHEMA: u32 = 1;

pub fn json(report: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        report: T,
    }

    serde_json::to_string_pretty(&Versioned { schema: SCHEMA, report }).expect("a report is JSON")
        + "\n"
}

/// A finding, put into words.
#[derive(Clone, Serialize)]
pub struct Evidence {
    pub law: &'static str,
    pub sentence: &'static str,
    /// The witness in one line.
    pub input: String,
    pub expected: String,
    pub observed: String,
    pub witness: Witness,
}

impl Evidence {
    pub fn of(finding: &Finding) -> Evidence {
        let Contrast { expected, observed } = Contrast::of(finding);
        let (law, input) = (finding.law, script::brief(&finding.case));
        Evidence {
            law: law.name,
            sentence: law.sentence,
            input,
            expected,
            observed,
            witness: Witness::new(law, &finding.case),
        }
    }

    /// Plain lines, for formats with no layout of their own.
    pub fn plain(&self) -> String {
        let Evidence { law, sentence, input, expected, observed, .. } = self;
        format!(
            "{law}: {sentence}\ninput     {input}\nexpected  {expected}\nobserved  {observed}\n"
        )
    }
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
