//! The cases of an examination, drawn once for a whole class.

use rayon::prelude::*;

use crate::case::{Case, Lack, Op};
use crate::hunt::Draw;
use crate::law::{Law, Lesson};
use crate::worker::protocol;

pub struct Suite {
    pub lacks: Vec<Lack>,
    laws: Vec<(&'static Law, Vec<Question>)>,
}

pub struct Question {
    pub case: Case,
    /// The line that asks a worker to run it.
    pub request: Vec<u8>,
}

impl Question {
    pub fn new(case: Case) -> Question {
        Question { request: protocol::request(&case, false), case }
    }
}

impl Suite {
    pub fn draw(lesson: Lesson, draw: Draw, lacks: &[Lack]) -> Suite {
        let questions = |law: &'static Law| {
            let cases = draw.of(law).filter_map(|case| case.within(lacks));
            (law, cases.map(Question::new).collect())
        };
        let laws: Vec<_> = lesson.laws().collect();
        Suite {
            lacks: lacks.to_vec(),
            laws: laws.into_par_iter().with_max_len(1).map(questions).collect(),
        }
    }

    pub fn of(&self, law: &Law) -> &[Question] {
        self.laws.iter().find(|(other, _)| *other == law).map_or(&[], |(_, questions)| questions)
    }
}

/// The same case with its records stored by the worker, for a subject whose `remember` cannot.
pub fn with_ready_records(case: &Case) -> Case {
    let put = |op: Op| match op {
        Op::Remember { store, key, digest, response } => Op::Put { store, key, digest, response },
        other => other,
    };
    case.ops.iter().cloned().map(put).collect()
}
