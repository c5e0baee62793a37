//! A worker under examination. It runs cases back to back for as long as that changes nothing.

use std::time::{Duration, Instant};

use super::suite::Question;
use crate::case::{Case, Observation, Op, Outcome};
use crate::subject::Subject;
use crate::worker::Worker;
use crate::worker::pipes::TIMED_OUT;

/// The deadline for a subject that is known to hang. No mark is lost on this one alone.
const HASTY: Duration = Duration::from_millis(200);

const SMALLER_CROWDS: [usize; 3] = [1_100, 130, 10];

pub struct Bench<'a> {
    pub worker: Worker<'a>,
    patience: Duration,
    /// One case has been seen to change the outcome of another.
    pub is_stateful: bool,
    pub is_hasty: bool,
}

impl<'a> Bench<'a> {
    pub fn new(worker: Worker<'a>) -> Bench<'a> {
        Bench { patience: worker.patience, worker, is_stateful: false, is_hasty: false }
    }

    /// So that a step's result does not hang on which steps this worker ran before.
    pub fn begin_step(&mut self) {
        (self.is_stateful, self.is_hasty) = (false, false);
        self.worker.refresh();
    }

    /// Asks all at once, and gives the traces up to the first death or until `deadline`.
    pub fn survey(&mut self, questions: &[Question], deadline: Instant) -> Vec<Vec<Observation>> {
        self.set_patience();
        self.worker.send(
            questions.iter().map(|question| &question.request[..]).collect::<Vec<_>>().concat(),
        );
        let mut traces = Vec::new();
        for question in questions {
            traces.push(self.worker.receive(&question.case));
            if traces.last().is_some_and(|trace| has_died(trace)) {
                break;
            }
            if Instant::now() > deadline {
                self.worker.restart();
                break;
            }
        }
        traces
    }

    /// Runs `case` in a new process, with the whole deadline.
    pub fn anew(&mut self, case: &Case) -> Vec<Observation> {
        self.worker.restart();
        self.worker.patience = self.patience;
        self.worker.run(case)
    }

    pub fn afresh(&mut self, case: &Case) -> Vec<Observation> {
        self.worker.refresh();
        self.observe(case)
    }

    /// For a subject that is slow but not stuck: `case` with as much of its crowd as it can manage.
    pub fn smaller_crowd(&mut self, case: &Case) -> Option<(Case, Vec<Observation>)> {
        let crowd = case.ops.iter().position(|op| matches!(op, Op::Crowd { .. }))?;
        SMALLER_CROWDS.into_iter().find_map(|fewer| {
            let mut case = case.clone();
            if let Op::Crowd { count, .. } = &mut case.ops[crowd] {
                *count = fewer;
            }
            let trace = self.anew(&case);
            (!has_timed_out(&trace)).then_some((case, trace))
        })
    }

    fn set_patience(&mut self) {
        self.worker.patience = if self.is_hasty { HASTY.min(self.patience) } else { self.patience };
    }
}

impl Subject for Bench<'_> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        if self.is_stateful {
            self.worker.refresh();
        }
        self.set_patience();
        self.worker.run(case)
    }
}

pub fn has_timed_out(trace: &[Observation]) -> bool {
    trace.last().is_some_and(
        |last| matches!(&last.outcome, Outcome::Died(cause) if cause.starts_with(TIMED_OUT)),
    )
}

pub fn has_died(trace: &[Observation]) -> bool {
    trace.last().is_some_and(|last| matches!(last.outcome, Outcome::Died(_)))
}
