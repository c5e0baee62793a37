//! A counterexample of any lab, put into words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::case::{Case, Focus, Observation};
use super::comparison::Comparison;
use super::counterexample::Counterexample;
use super::law::Law;
use super::stored::{self, Name};
use super::timeline::Timeline;
use super::witness::Witness;

/// What a test is written in, and what it calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestStyle {
    Python,
    RustStarter,
    /// On the mutant whose id is the test's name.
    RustMutant,
    /// Only the calls, for a student to read.
    PythonSnippet,
    RustSnippet,
}

/// Writes a test with this name, which the reference passes, if the lab has that style.
pub type WriteTest<C> = fn(&Counterexample<C>, TestStyle, &str) -> Option<String>;
type TestWriter = dyn Fn(TestStyle, &str) -> Option<String> + Send + Sync;

#[derive(Clone, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(deserialize_with = "stored::name")]
    pub law: Name,
    #[serde(deserialize_with = "stored::name")]
    pub sentence: Name,
    /// The case in one line.
    pub input: String,
    pub expected: String,
    pub observed: String,
    pub witness: Witness,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    /// The place in the answer's source at which an error was raised.
    #[serde(skip)]
    pub raised_at: Option<String>,
    #[serde(skip)]
    pub hint: Option<&'static str>,
    #[serde(skip)]
    write_test: Option<Arc<TestWriter>>,
}

impl Evidence {
    pub fn of<C: Case>(found: Counterexample<C>, write_test: WriteTest<C>) -> Evidence {
        let words = Evidence::new(found.law, &found.case, found.contrast());
        Evidence {
            raised_at: found.trace[found.deviation.index].raised_at().map(String::from),
            hint: found.trace[found.deviation.index].hint(),
            timeline: found.case.timeline(&found.trace, &found.deviation),
            write_test: Some(Arc::new(move |style, name| write_test(&found, style, name))),
            ..words
        }
    }

    /// Of a case that did not break `law`.
    pub fn of_held<C: Case>(law: &Law<C>, comparison: &Comparison<C>) -> Evidence {
        let end = Focus::End { is_strict: law.leniency.is_some() };
        Evidence::new(
            law,
            comparison.case,
            C::contrast(&comparison.expected, &comparison.trace, end),
        )
    }

    fn new<C: Case>(law: &Law<C>, case: &C, [expected, observed]: [String; 2]) -> Evidence {
        Evidence {
            law: law.name,
            sentence: law.sentence,
            input: case.describe(),
            expected,
            observed,
            witness: Witness::new(law.name, case),
            timeline: None,
            raised_at: None,
            hint: None,
            write_test: None,
        }
    }

    pub fn test(&self, style: TestStyle, name: &str) -> Option<String> {
        self.write_test.as_ref()?(style, name)
    }

    /// Plain lines, for formats with no layout of their own.
    pub fn plain(&self) -> String {
        let Evidence { law, sentence, input, expected, observed, .. } = self;
        format!(
            "{law}: {sentence}\ninput     {input}\nexpected  {expected}\nobserved  {observed}\n"
        )
    }
}
