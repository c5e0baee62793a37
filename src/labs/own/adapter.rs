//! Joins this lab's scripts, comparison and wording to the engine.

use super::call::{Call, Form, independent_parts};
use super::compare::{self, Aspect};
use super::observation::Observation;
use super::script::{Expected, Script};
use super::value::Value;
use super::wording;
use crate::engine::case::{Case, Deviations, Focus};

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
        Some(Expected { oracle: self.oracle(), step: self.step, calls: self.calls.clone(), answer })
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
            Some(answer) if index + 1 < self.calls.len() => self
                .with(&self.calls[..=index])
                .answered(answer[..=index].into())
                .fixed_if(self.is_fixed),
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
        let joined = scripts.first()?.with(calls).fixed_if(is_fixed);
        // The reference remembers nothing between scripts, so it need not be asked again, unless they share a clock.
        Some(if has_clock || is_fixed { joined } else { joined.answered(answer.into()) })
    }
}
