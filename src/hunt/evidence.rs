//! A finding, put into words.

use serde::Serialize;

use super::Finding;
use super::witness::Witness;
use crate::script::{self, Contrast};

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
