//! Scenarios as the engine's case, and an answer in this process as its subject.

use super::case::{Case, History, Scenario};
use super::model::{self, Kind};
use super::simulation::Event;
use super::subject::InProcess;
use super::wording;
use crate::engine::case::{self as engine, Deviation, Deviations, Focus, Observation, Subject};
use crate::engine::failure::Death;
use crate::engine::timeline::Timeline;

impl engine::Case for Case {
    type Observation = History;
    /// What is allowed depends on the order in which things happened, so the model needs the case.
    type Expected = Case;
    type Kind = Kind;

    fn observations(&self) -> usize {
        self.0.len()
    }

    fn expected(&self) -> Option<Case> {
        self.0.iter().all(Scenario::is_well_formed).then(|| self.clone())
    }

    fn compare(case: &Case, trace: &[History]) -> Deviations<Kind> {
        let lived = trace
            .iter()
            .position(|history| history.death.is_some())
            .map_or(trace.len(), |last| last + 1);
        let deviation = |(index, (scenario, history)): (usize, (&Scenario, &History))| {
            let step = Some(scenario.judged().function as u8);
            Some(Deviation {
                index,
                step,
                kind: (!history.is_repeat).then(|| model::judge(scenario, history))??,
                leniency: None,
            })
        };
        let found = case.0.iter().zip(&trace[..lived]).enumerate().filter_map(deviation).collect();
        Deviations { found, is_cut_short: lived < trace.len() }
    }

    fn describe(&self) -> String {
        Vec::from_iter(self.0.iter().map(wording::in_one_line)).join("; then, on a new table; ")
    }

    fn contrast(case: &Case, trace: &[History], focus: Focus<Kind>) -> [String; 2] {
        match focus {
            Focus::Deviation(Deviation { index, kind, .. }) => {
                wording::contrast(&case.0[*index], &trace[*index], kind.fault())
            }
            Focus::End { .. } => ["a history that the contract allows"; 2].map(String::from),
        }
    }

    fn timeline(
        &self,
        trace: &[History],
        Deviation { index, kind, .. }: &Deviation<Kind>,
    ) -> Option<Timeline> {
        let history = &trace[*index];
        history.death.is_none().then(|| wording::timeline(&self.0[*index], history, kind.fault()))
    }

    fn up_to(&self, index: usize) -> Case {
        Case(self.0[..=index].into())
    }

    fn cost(&self) -> usize {
        self.0.iter().map(|scenario| scenario.calls.len() + scenario.rows.len() / 10).sum()
    }

    fn parts(&self) -> Vec<Case> {
        self.0.iter().cloned().map(Case::from).collect()
    }

    fn joined(cases: Vec<Case>) -> Option<Case> {
        Some(Case(cases.into_iter().flat_map(|case| case.0).collect()))
    }
}

impl From<Scenario> for Case {
    fn from(scenario: Scenario) -> Case {
        Case(vec![scenario])
    }
}

impl Observation for History {
    fn died(death: Death) -> History {
        History { death: Some(death), ..History::default() }
    }

    fn death(&self) -> Option<&Death> {
        self.death.as_ref()
    }

    fn raised_at(&self) -> Option<&str> {
        self.log.iter().find_map(|(_, event)| match event {
            Event::Raised { kind, at, .. } if kind != "action" => at.as_deref(),
            _ => None,
        })
    }
}

impl Subject<Case> for InProcess {
    fn observe(&mut self, case: &Case) -> Vec<History> {
        self.histories(case).collect()
    }
}
