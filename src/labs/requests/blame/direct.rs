//! An earlier step's function, called directly on the input of a case that went wrong.

use std::rc::Rc;

use crate::engine::blame::Inherited;
use crate::engine::case::{Deviation, Subject};
use crate::labs::common::calls::{Observation, ScriptOp};
use crate::labs::requests::case::{Case, Op, Part};
use crate::labs::requests::compare::{Comparison, DeviationKind, DeviationRef};
use crate::labs::requests::model::Expectation;

pub type Blame = Inherited<Case>;

/// Direct calls in the making. Each has an *origin*: the op of the case that it stands in for.
#[derive(Default)]
pub struct DirectScript {
    ops: Vec<Op>,
    origins: Vec<usize>,
    pub origin: usize,
    /// Which op of this script holds each object of the case.
    holders: Vec<[Option<usize>; 3]>,
}

impl DirectScript {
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
    pub deviations: Vec<Deviation<DeviationKind>>,
}

impl Direct {
    /// Runs what `translate` makes of each op, as far as the last that went wrong.
    pub fn run(
        step: u8,
        comparison: &Comparison,
        subject: &mut dyn Subject<Case>,
        mut translate: impl FnMut(&mut DirectScript, &Expectation),
    ) -> Direct {
        let reach = comparison.deviations.last().map_or(0, |deviation| deviation.index + 1);
        let mut script =
            DirectScript { holders: vec![[None; 3]; reach], ..DirectScript::default() };
        for (origin, expectation) in comparison.expected[..reach].iter().enumerate() {
            script.origin = origin;
            translate(&mut script, expectation);
        }
        let case = Rc::new(Case { ops: script.ops });
        let comparison = if case.ops.is_empty() { None } else { Comparison::run(&case, subject) };
        let calls = comparison.map_or_else(
            Vec::new,
            |Comparison { expected, trace, deviations, .. }| {
                let calls = expected.iter().zip(trace).zip(script.origins).map(
                    |((expectation, observed), origin)| {
                        let is_look = matches!(expectation.op, Op::Look { .. });
                        Call {
                            origin,
                            is_look,
                            step: expectation.op.step(),
                            must_refuse: expectation.refusal().is_some(),
                            observed,
                            deviations: Vec::new(),
                        }
                    },
                );
                let mut calls: Vec<Call> = calls.collect();
                deviations
                    .into_iter()
                    .for_each(|deviation| calls[deviation.index].deviations.push(deviation));
                calls
            },
        );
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

    /// The calls up to `seen`'s op that are wrong under the same leniency as `seen`, or like it under none.
    pub fn wrong_before<'a>(&'a self, seen: DeviationRef<'a>) -> impl Iterator<Item = &'a Call> {
        self.calls
            .iter()
            .take_while(move |call| call.origin <= seen.deviation.index)
            .filter(move |call| call.is_as_wrong_as(seen))
    }

    /// Whether a direct call wrongly raised or died in a way that explains how `seen`'s op ended.
    pub fn fails_alike(&self, seen: DeviationRef) -> bool {
        let mut calls = self
            .wrong_before(seen)
            .filter(|call| call.origin == seen.deviation.index || call.observed.has_died());
        calls.any(|call| call.failure_explains(seen))
    }

    pub fn blame(&self, is_checked: bool) -> Blame {
        Inherited { step: self.step, case: self.case.clone(), is_checked }
    }
}

impl Call {
    pub fn is_as_wrong_as(&self, seen: DeviationRef) -> bool {
        self.deviations.iter().any(|deviation| deviation.leniency == seen.deviation.leniency)
    }

    pub fn failure_explains(&self, seen: DeviationRef) -> bool {
        self.observed.outcome.explains(&seen.observed().outcome)
    }
}
