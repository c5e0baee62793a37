//! What the tests of the labs share.

use crate::engine::case::{Case, Subject};
use crate::engine::failure::{Death, Raised, RaisedKind};
use crate::engine::law::{Law, laws_of};
use crate::engine::strategy::Sampling;
use crate::labs::common::calls::{Observation, Outcome, Script};
use crate::labs::requests::case::{Op, Reply, Scope};
use crate::labs::{loader, requests};
use crate::value::data::{Data, data_of};

pub use loader::lab::LAB as LOADER;
pub use requests::lab::LAB as REQUESTS;

/// What the tests that run on both labs need to know of an op.
pub trait TestOp: Send + Sync + 'static {
    /// The snapshots number the steps of both labs in one run, from 1 to 10.
    const STEPS_BEFORE: u8;

    fn step_called(&self) -> Option<u8>;

    /// Makes it quick to run.
    fn thin(&mut self) {}
}

impl TestOp for Op {
    const STEPS_BEFORE: u8 = 0;

    fn step_called(&self) -> Option<u8> {
        self.step()
    }

    fn thin(&mut self) {
        if let Op::Crowd { count, .. } = self {
            *count = 2;
        }
    }
}

impl TestOp for loader::case::Op {
    const STEPS_BEFORE: u8 = 8;

    fn step_called(&self) -> Option<u8> {
        Some(self.step())
    }
}

/// A case of either lab.
pub trait TestCase: Case<Observation = Observation> {
    type Op: TestOp;

    fn ops(&self) -> &[Self::Op];

    fn thinned(self) -> Self;
}

impl<O: TestOp> TestCase for Script<O>
where
    Script<O>: Case<Observation = Observation>,
{
    type Op = O;

    fn ops(&self) -> &[O] {
        &self.ops
    }

    fn thinned(mut self) -> Self {
        self.ops.iter_mut().for_each(O::thin);
        self
    }
}

pub fn sampling(seed: u64, cases: u32) -> Sampling {
    Sampling { seed, cases }
}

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

pub fn law_named(name: &str) -> &'static Law<Script<Op>> {
    laws_of(REQUESTS.steps).find(|law| law.name == name).unwrap()
}

/// A few of a law's cases, with sweeps cut short.
pub fn small_cases<C: TestCase>(law: &Law<C>, most: usize) -> Vec<C> {
    let parts = law.cases(sampling(1, 12)).flat_map(|case| match case.parts() {
        parts if parts.len() > 4 => parts[..2].to_vec(),
        _ => vec![case],
    });
    parts.take(most).map(C::thinned).collect()
}

pub fn crashed() -> Outcome {
    Outcome::Died(Death::Exited(None, "a crash".into()))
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
pub struct Tampered<C, F>(pub Box<dyn Subject<C>>, pub F);

impl<C: TestCase, F: FnMut(&C::Op, &mut Observation)> Subject<C> for Tampered<C, F> {
    fn observe(&mut self, case: &C) -> Vec<Observation> {
        let mut trace = self.0.observe(case);
        case.ops().iter().zip(&mut trace).for_each(|(op, seen)| self.1(op, seen));
        trace
    }
}
