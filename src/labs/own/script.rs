//! The case of every lab that is a folder: a script of calls, which its lab's oracle judges.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::call::Call;
use super::oracle::{Answer, Oracle};

/// Its JSON is the list of its calls.
#[derive(Clone)]
pub struct Script {
    pub calls: Arc<[Call]>,
    /// The step that is charged for whatever goes wrong in it.
    pub step: u8,
    /// It is shown as it is, as an example is, and never shrunk.
    pub is_fixed: bool,
    /// A script that has been read from a file has none, until it is given to a lab.
    oracle: Option<&'static Oracle>,
    /// Kept here, so that the cases which a class shares are looked up once.
    answer: OnceLock<Option<Answer>>,
}

/// What the reference did on a script.
pub struct Expected {
    pub oracle: &'static Oracle,
    pub step: u8,
    pub calls: Arc<[Call]>,
    pub answer: Answer,
}

impl Script {
    pub fn new(oracle: &'static Oracle, step: u8, calls: impl Into<Arc<[Call]>>) -> Script {
        Script {
            calls: calls.into(),
            step,
            is_fixed: false,
            oracle: Some(oracle),
            answer: OnceLock::new(),
        }
    }

    pub fn answered(self, answer: Answer) -> Script {
        Script { answer: Some(answer).into(), ..self }
    }

    pub fn fixed(self) -> Script {
        self.fixed_if(true)
    }

    pub fn fixed_if(self, is_fixed: bool) -> Script {
        Script { is_fixed, ..self }
    }

    /// Other calls, for the same step.
    pub fn with(&self, calls: impl Into<Arc<[Call]>>) -> Script {
        Script {
            calls: calls.into(),
            step: self.step,
            is_fixed: false,
            oracle: self.oracle,
            answer: OnceLock::new(),
        }
    }

    pub fn oracle(&self) -> &'static Oracle {
        self.oracle.expect("a script is given to a lab before it is used")
    }

    pub fn answer(&self) -> Option<&Answer> {
        self.answer.get_or_init(|| self.oracle?.answer(&self.calls)).as_ref()
    }
}

impl Hash for Script {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.calls.hash(state);
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.calls.fmt(out)
    }
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.calls.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Script, D::Error> {
        let calls = Arc::deserialize(input)?;
        Ok(Script { calls, step: 0, is_fixed: false, oracle: None, answer: OnceLock::new() })
    }
}
