//! Runs scripts on a mutant until it differs from the reference, and shrinks the one that shows it.

use std::sync::LazyLock;

use anyhow::Result;

use super::call::Call;
use super::observation::{Doubt, Observation};
use super::script::Script;
use super::session::Session;
use crate::engine::case::{Observation as _, Subject};
use crate::engine::comparison::{Comparison, DeviationRef};
use crate::engine::counterexample::Counterexample;
use crate::engine::failure::Death;
use crate::engine::hunt;
use crate::engine::law::{Law, Listed};

/// A mutant is given up after it has hung so often on inputs that are too large to count.
const MOST_HANGS: usize = 8;

/// What the scripts have shown of one mutant.
#[derive(Default)]
pub struct Killers {
    /// Up to the first that it got wrong.
    pub cases_run: usize,
    /// Each ends with the call that it gets wrong.
    pub all: Vec<Counterexample<Script>>,
    /// It shares what the reference does not, in a step where that is no fault.
    pub shares: bool,
    pub hangs: bool,
}

impl Killers {
    /// Runs the cases in ever larger batches, until it has so many that the mutant gets wrong.
    pub fn find(
        &mut self,
        mut cases: &[&Script],
        wanted: usize,
        session: &mut Session,
    ) -> Result<()> {
        let (mut batch, mut hangs) = (8, 0);
        while !cases.is_empty() && self.all.len() < wanted && hangs < MOST_HANGS {
            let traces = traces(&cases[..batch.min(cases.len())], session)?;
            // A death costs a new process, and counts as several hangs.
            let cost = |seen: &Observation| {
                if seen.died.is_some() { MOST_HANGS / 2 } else { usize::from(seen.is_exhausted()) }
            };
            let in_batch: usize = traces.iter().flatten().map(cost).sum();
            let ran;
            (ran, cases) = cases.split_at(traces.len());
            for (script, trace) in ran.iter().zip(traces) {
                self.cases_run += usize::from(self.all.is_empty());
                self.hangs |= trace.iter().any(Observation::is_exhausted);
                let Some(comparison) = Comparison::of(*script, trace) else { continue };
                self.shares |= comparison.iter().any(|seen| seen.is_lenient());
                let found = comparison.iter().find(|seen| !seen.is_lenient());
                self.all.extend(found.map(|seen| Counterexample::at(any_fault(), seen)));
            }
            (hangs, batch) = (hangs + in_batch, if in_batch > 0 { 4 } else { (2 * batch).min(64) });
        }
        Ok(())
    }
}

/// The smallest script that breaks the same law.
pub fn shrunk(found: &Counterexample<Script>, session: &mut Session) -> Counterexample<Script> {
    // Each try of a script that ends the process would cost a new one.
    let lives = found.trace.iter().all(|seen| seen.died.is_none());
    let smaller = lives.then(|| hunt::check(&[], found.law, [found.case.clone()], session).found);
    smaller.flatten().unwrap_or_else(|| found.clone())
}

fn law(claims: fn(DeviationRef<Script>) -> bool) -> Law<Script> {
    Law::listed(
        0,
        "differs",
        "The mutant must do as the original does.",
        Listed::of(Vec::new()).about(claims),
    )
}

fn any_fault() -> &'static Law<Script> {
    static LAW: LazyLock<Law<Script>> = LazyLock::new(|| law(|_| true));
    &LAW
}

/// A difference on a script in which the reference raises no error, and the mutant ends.
pub fn plain_fault() -> &'static Law<Script> {
    static LAW: LazyLock<Law<Script>> = LazyLock::new(|| {
        law(|seen| {
            let expected = &seen.comparison.expected.answer[..=seen.deviation.index];
            super::oracle::is_served(expected) && !seen.observed().is_exhausted()
        })
    });
    &LAW
}

/// Those of the first few scripts, at least.
pub fn traces(scripts: &[&Script], session: &mut Session) -> Result<Vec<Vec<Observation>>> {
    let calls: Vec<&[Call]> = scripts.iter().map(|script| &script.calls[..]).collect();
    let trace = |(script, run): (&&Script, Result<super::session::Run, Death>)| {
        let trace = run.map_or_else(|death| ending_in(script, death), |run| run.trace);
        // No test may let a mutant loose on the user's files, so such a script shows nothing.
        let is_barred =
            trace.iter().any(|seen| matches!(seen.doubt.as_deref(), Some((Doubt::Effects, _))));
        script.answer().filter(|_| is_barred).map_or(trace, |answer| answer.to_vec())
    };
    Ok(scripts.iter().zip(session.run(&calls)?).map(trace).collect())
}

/// A session cannot tell which call ended its process, so the last is taken for it.
fn ending_in(script: &Script, death: Death) -> Vec<Observation> {
    let mut trace = script
        .answer()
        .map_or_else(|| vec![Observation::default(); script.calls.len()], |answer| answer.to_vec());
    trace[script.calls.len() - 1] = Observation::died(death);
    trace
}

impl Subject<Script> for Session {
    fn observe(&mut self, script: &Script) -> Vec<Observation> {
        // If the mutant cannot be run any more, it is taken to agree, and shrinking ends.
        let agreed = || script.answer().map(|answer| answer.to_vec());
        traces(&[script], self)
            .ok()
            .and_then(|mut traces| traces.pop())
            .or_else(agreed)
            .unwrap_or_default()
    }
}
