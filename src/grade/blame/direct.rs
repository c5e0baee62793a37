//! An earlier step's function, called directly on the input of a case that went wrong.

use std::rc::Rc;

use super::Blame;
use crate::case::{Case, Observation, Op, Outcome, Part, RaisedKind};
use crate::law::model::Moment;
use crate::law::review::{Deviation, Flaw, Review};
use crate::subject::Subject;

/// Direct calls in the making. Each has an *origin*: the op of the case that it stands in for.
#[derive(Default)]
pub struct Script {
    ops: Vec<Op>,
    origins: Vec<usize>,
    pub origin: usize,
    /// Which op of this script holds each object of the case.
    holders: Vec<[Option<usize>; 3]>,
}

impl Script {
    pub fn push(&mut self, op: Op) {
        self.ops.push(op);
        self.origins.push(self.origin);
    }

    /// Adds a call that takes or gives this `part` of its origin.
    pub fn push_holding(&mut self, part: Part, op: Op) {
        self.holders[self.origin][part as usize] = Some(self.ops.len());
        self.push(op);
    }

    pub fn holder(&self, call: usize, part: Part) -> Option<usize> {
        self.holders[call][part as usize]
    }

    /// Repeats an edit or a look, if this script has its object.
    pub fn follow(&mut self, op: &Op) {
        if let Op::Edit { call, part } | Op::Look { call, part } = *op
            && let Some(holder) = self.holder(call, part)
        {
            let mut op = op.clone();
            op.call_mut().into_iter().for_each(|call| *call = holder);
            self.push(op);
        }
    }
}

pub struct Direct {
    pub step: u8,
    pub case: Rc<Case>,
    calls: Vec<Call>,
}

pub struct Call {
    pub origin: usize,
    pub step: Option<u8>,
    pub is_look: bool,
    pub must_refuse: bool,
    pub observed: Observation,
    pub flaws: Vec<Flaw>,
}

impl Direct {
    /// Runs what `translate` makes of each op, as far as the last that went wrong.
    pub fn run(
        step: u8,
        review: &Review,
        subject: &mut dyn Subject,
        mut translate: impl FnMut(&mut Script, &Moment),
    ) -> Direct {
        let reach = review.flaws.last().map_or(0, |flaw| flaw.index + 1);
        let mut script = Script { holders: vec![[None; 3]; reach], ..Script::default() };
        for (origin, moment) in review.moments[..reach].iter().enumerate() {
            script.origin = origin;
            translate(&mut script, moment);
        }
        let case = Rc::new(Case { ops: script.ops });
        let review =
            Review::of(
                &case,
                |case| if case.ops.is_empty() { Vec::new() } else { subject.observe(case) },
            );
        let calls = review.map_or_else(Vec::new, |Review { moments, trace, flaws, .. }| {
            let calls = moments.iter().zip(trace).zip(script.origins).map(
                |((moment, observed), origin)| {
                    let is_look = matches!(*moment.op, Op::Look { .. });
                    Call {
                        origin,
                        is_look,
                        step: moment.op.step(),
                        must_refuse: moment.refusal().is_some(),
                        observed,
                        flaws: Vec::new(),
                    }
                },
            );
            let mut calls: Vec<Call> = calls.collect();
            flaws.into_iter().for_each(|flaw| calls[flaw.index].flaws.push(flaw));
            calls
        });
        Direct { step, case, calls }
    }

    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub fn at(&self, origin: usize) -> &[Call] {
        let [start, end] = [origin, origin + 1]
            .map(|bound| self.calls.partition_point(|call| call.origin < bound));
        &self.calls[start..end]
    }

    /// The calls up to `seen`'s op that are wrong as gravely as it is.
    pub fn wrong_before<'a>(&'a self, seen: Deviation<'a>) -> impl Iterator<Item = &'a Call> {
        self.calls
            .iter()
            .take_while(move |call| call.origin <= seen.flaw.index)
            .filter(move |call| call.is_as_wrong_as(seen))
    }

    /// Whether a call for `seen`'s op wrongly raised or died, and the op did as it would on that.
    pub fn fails_alike(&self, seen: Deviation) -> bool {
        let has_died = |call: &Call| matches!(call.observed.outcome, Outcome::Died(_));
        let mut calls =
            self.wrong_before(seen).filter(|call| call.origin == seen.flaw.index || has_died(call));
        calls.any(|call| call.failure_explains(seen))
    }

    pub fn blame(&self, is_checked: bool) -> Blame {
        Blame::Inherited { step: self.step, case: self.case.clone(), is_checked }
    }
}

impl Call {
    pub fn is_as_wrong_as(&self, seen: Deviation) -> bool {
        self.flaws.iter().any(|flaw| flaw.leniency == seen.flaw.leniency)
    }

    pub fn failure_explains(&self, seen: Deviation) -> bool {
        match (&self.observed.outcome, &seen.observed().outcome) {
            (Outcome::Died(_), Outcome::Died(_)) => true,
            // An error may be wrapped in a refusal. One with no place is a call that could not be made.
            (Outcome::Raised(direct), Outcome::Raised(passed)) => {
                let overflows =
                    [direct, passed].iter().all(|raised| raised.name == "RecursionError");
                passed.kind == RaisedKind::Refusal
                    || direct.at.is_none()
                    || direct.at == passed.at
                    || overflows
            }
            _ => false,
        }
    }
}
