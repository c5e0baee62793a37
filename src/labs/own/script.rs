//! The case of every lab that is a folder: a script of calls, which its lab's oracle judges.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::call::{Call, Form, independent_parts};
use super::compare::{self, Aspect};
use super::observation::Observation;
use super::oracle::{Answer, Oracle};
use super::value::Value;
use super::wording;
use crate::engine::case::{Case, Deviations, Focus};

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
        Script { is_fixed: true, ..self }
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

impl Case for Script {
    type Observation = Observation;
    type Expected = Expected;
    type Kind = Aspect;

    const IS_QUICK: bool = true;

    fn observations(&self) -> usize {
        self.calls.len()
    }

    fn expected(&self) -> Option<Expected> {
        let answer = self.answer()?.clone();
        Some(Expected { oracle: self.oracle?, step: self.step, calls: self.calls.clone(), answer })
    }

    fn compare(expected: &Expected, trace: &[Observation]) -> Deviations<Aspect> {
        compare::deviations(expected, trace)
    }

    fn describe(&self) -> String {
        wording::one_line(&self.oracle().interface, &self.calls)
    }

    fn contrast(expected: &Expected, trace: &[Observation], focus: Focus<Aspect>) -> [String; 2] {
        match focus {
            Focus::Deviation(deviation) => {
                wording::contrast(expected, trace, deviation.index, deviation.kind)
            }
            Focus::End { .. } => {
                wording::contrast(expected, trace, trace.len() - 1, Aspect::Outcome)
            }
        }
    }

    fn up_to(&self, index: usize) -> Script {
        match self.answer() {
            Some(answer) if index + 1 < self.calls.len() => Script {
                is_fixed: self.is_fixed,
                ..self.with(&self.calls[..=index]).answered(answer[..=index].into())
            },
            _ => self.clone(),
        }
    }

    fn calls_the_answer(&self) -> bool {
        self.calls.iter().any(|call| call.form != Form::State)
    }

    fn parts(&self) -> Vec<Script> {
        match independent_parts(&self.calls) {
            parts if parts.len() > 1 && !self.is_fixed => {
                parts.into_iter().map(|calls| self.with(calls)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    fn joined(scripts: Vec<Script>) -> Option<Script> {
        if let [only] = &scripts[..] {
            return Some(only.clone());
        }
        let (mut calls, mut answer) = (Vec::new(), Vec::new());
        for script in &scripts {
            let start = calls.len();
            calls.extend(script.calls.iter().map(|call| call.renumbered(|index| start + index)));
            answer.extend(script.answer()?.iter().map(|seen| seen.clone().moved(start)));
        }
        let has_clock =
            calls.iter().flat_map(Call::values).any(|value| matches!(value, Value::Clock(_)));
        let is_fixed = scripts.iter().any(|script| script.is_fixed);
        let joined = Script { is_fixed, ..scripts.first()?.with(calls) };
        // The reference remembers nothing between scripts, so it need not be asked again, unless they share a clock.
        Some(if has_clock || is_fixed { joined } else { joined.answered(answer.into()) })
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
