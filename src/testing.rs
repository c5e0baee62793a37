//! What the unit tests of the laws, the shrinker and the scoring share.

use crate::case::{Case, Data, Observation, Op, Outcome, Raised, RaisedKind, Reply, Scope};
use crate::contract::Reference;
use crate::law::{self, Law, Lesson};
use crate::mutations::loader::lesson;
use crate::subject::in_process::data_of;
use crate::subject::loader::Loading;
use crate::subject::{InProcess, Subject};

macro_rules! snapshot {
    ($name:expr, $text:expr) => {
        insta::with_settings!({
            snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots"),
            prepend_module_to_snapshot => false,
            omit_expression => true
        }, { insta::assert_snapshot!($name, $text) })
    };
}
pub(crate) use snapshot;

pub fn json(text: &str) -> Data {
    data_of(&text.parse().unwrap())
}

pub fn law_named(name: &str) -> &'static Law {
    law::all().find(|law| law.name == name).unwrap()
}

pub fn reference(step: u8) -> Box<dyn Subject> {
    match Lesson::of(step) {
        Lesson::Requests => Box::new(InProcess(|| Reference)),
        Lesson::Loader => Box::new(Loading(lesson::Lesson::default)),
    }
}

/// A few of a law's cases, with sweeps cut short.
pub fn small_cases(law: &Law, most: usize) -> Vec<Case> {
    let parts = law.cases(1, 12).flat_map(|case| match case.parts() {
        parts if parts.len() > 4 => parts[..2].to_vec(),
        _ => vec![case],
    });
    parts.take(most).map(thinned).collect()
}

/// With crowds of two, which are quick to run.
pub fn thinned(mut case: Case) -> Case {
    for op in &mut case.ops {
        if let Op::Crowd { count, .. } = op {
            *count = 2;
        }
    }
    case
}

pub fn raised(kind: RaisedKind) -> Outcome {
    Outcome::Raised(Raised { kind, name: "Error".to_owned(), message: String::new(), at: None })
}

pub fn send(key: &str, body: &str, response: &str) -> Op {
    Op::Execute {
        store: 0,
        scope: Scope::new("a", "POST", "/", key),
        body: json(body),
        action: Reply::Returns(json(response)),
        edits_body: false,
    }
}

/// A subject, with what it observes of each op passed through a function.
pub struct Tampered<F>(pub Box<dyn Subject>, pub F);

impl<F: FnMut(&Op, &mut Observation)> Subject for Tampered<F> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        let mut trace = self.0.observe(case);
        case.ops.iter().zip(&mut trace).for_each(|(op, seen)| self.1(op, seen));
        trace
    }
}
