//! A lab that was made at run time, as the jobs see it.

use anyhow::{Context, Result, anyhow, ensure};

use super::compare::SHARING;
use super::folder::id_of;
use super::handout::{self, Practice};
use super::killers::traces;
use super::making::Making;
use super::mutants::Mutant;
use super::oracle::Oracle;
use super::own_values::OwnValues;
use super::plan::StepPlan;
use super::script::Script;
use super::{blame, laws, scripts, wording};
use crate::engine::attribution::Candidates;
use crate::engine::blame::BlameRules;
use crate::engine::case::Subject;
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::embedded::Files;
use crate::engine::evidence::Evidence;
use crate::engine::grading::results::{Results, StepResult};
use crate::engine::grading::{self, Checker, Laws, Runnable};
use crate::engine::lab::{AnyLab, Kill, MutantInfo, Replay, ReplayOn, Review, StepInfo};
use crate::engine::law::{Law, laws_of};
use crate::engine::materials::{FromFolder, Language, Materials};
use crate::engine::mutant::{Alternative, Fragment};
use crate::engine::strategy::Sampling;
use crate::engine::witness::{self, WitnessError};
use crate::engine::worker::StartError;

pub const SETS: [(&str, &str); 2] = [
    ("mutations", "those in a lab's own folder"),
    ("automatic", "those that samekey makes of a folder's reference"),
];

pub struct OwnLab {
    materials: Materials,
    laws: Laws<Script>,
    oracle: &'static Oracle,
    /// A handout has none of these.
    making: Option<&'static Making>,
    mutants: Vec<Mutant>,
    pub review: std::sync::OnceLock<Review>,
}

impl OwnLab {
    /// `name` and `version` are its folder's.
    pub fn new(
        [name, version]: [&'static str; 2],
        oracle: &'static Oracle,
        plans: &'static [StepPlan],
        making: Option<&'static Making>,
        mutants: Vec<Mutant>,
    ) -> OwnLab {
        let mut advice = Vec::new();
        let steps = Vec::from_iter(
            (1..).zip(plans).map(|(number, plan)| laws::step(oracle, number, plan, &mut advice)),
        );
        let blame = BlameRules {
            helpers: leak(move |step| &oracle.interface.step(step).helpers[..]),
            blames: blame::blames,
            hides_laws: |_| false,
            is_partial: true,
            ..BlameRules::NONE
        };
        let own_values = OwnValues::new(oracle, plans);
        let cases_with = leak(move |step, data: &_| own_values.cases(step, data));
        let laws = Laws {
            steps: steps.leak(),
            blame: leak(blame),
            cases_with,
            write_test: wording::write_test,
        };
        let given = &oracle.interface.given;
        let described = ("given.json", &*serde_json::to_string(given).expect("it is JSON").leak());
        let folder = FromFolder {
            version,
            given: &given.names,
            files: making.map(|making| &making.folder.files),
            excerpt: leak(move |steps: &[&str]| Some(making?.reading.excerpt(steps))),
        };
        let materials = Materials {
            leniencies: &[SHARING],
            advice: advice.leak(),
            python_reference: making.map_or("", |making| making.folder.reference()),
            python_modules: [scripts::FOR_ANSWERS, &[described]].concat().leak(),
            grades_suites: making.is_some(),
            folder: Some(folder),
            ..scripts::materials(name, scripts::WORKER)
        };
        OwnLab { materials, laws, oracle, making, mutants, review: Default::default() }
    }

    fn mutant(&self, id: &str) -> &Mutant {
        self.mutants.iter().find(|mutant| mutant.id == id).expect("the mutant is of this lab")
    }

    fn law(&self, name: &str) -> Option<&'static Law<Script>> {
        laws_of(self.laws.steps).find(|law| law.name == name)
    }

    fn session_for(&self, mutant: &Mutant) -> Option<super::session::Session> {
        let mut session = self.oracle.new_session().ok()?;
        mutant.load(self.making?.folder, &mut session).ok()?.ok().map(|()| session)
    }
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

impl AnyLab for OwnLab {
    fn materials(&self) -> &Materials {
        &self.materials
    }

    fn steps(&self) -> Vec<StepInfo> {
        self.laws.steps.iter().map(StepInfo::of).collect()
    }

    /// Tests are run on the first, which is the author's own mutations if there are any.
    fn sets(&self) -> Vec<(&'static str, &'static str)> {
        let has_mutations = self.mutants.iter().any(|mutant| mutant.file.is_some());
        if has_mutations { SETS.into() } else { vec![SETS[1], SETS[0]] }
    }

    fn mutants(&'static self) -> Vec<MutantInfo> {
        let info = |mutant: &'static Mutant| MutantInfo {
            lab: self,
            set: SETS[usize::from(mutant.file.is_none())].0,
            id: &mutant.id,
            step: mutant.step(),
            summary: &mutant.summary,
            python: mutant.edit,
            source: Some(&mutant.source),
            is_automatic: mutant.file.is_none(),
            suits_tests: mutant.is_killed() && !mutant.killers.hangs,
        };
        self.mutants.iter().map(info).collect()
    }

    fn alternatives(&self) -> Vec<Alternative<()>> {
        let alternative = |(file, text): (&'static String, &'static String)| Alternative {
            id: id_of(file),
            summary: "your instructor wrote in another way",
            python: vec![Fragment { right: self.materials.python_reference, broken: text }].leak(),
            rust: None,
        };
        self.making
            .into_iter()
            .flat_map(|making| making.folder.alternatives())
            .map(alternative)
            .collect()
    }

    fn review(&self) -> Review {
        self.review.get().cloned().unwrap_or_default()
    }

    fn starter(&self, language: Language) -> Result<Files> {
        ensure!(language == Language::Python, "the {} lab is in Python only", self.materials.name);
        let (making, folder) =
            self.making.zip(self.materials.folder).context("a handout has no reference")?;
        let practice = Practice::new(
            self.materials.name,
            folder.version,
            self.oracle.interface.clone(),
            making.practice(&self.mutants)?,
        );
        Ok(handout::files(
            making.choices.title.as_deref().unwrap_or(self.materials.name),
            making.reading,
            &practice,
        ))
    }

    /// The reference is the contract, and was checked as the lab was made.
    fn check_reference(&self, sampling: Sampling) -> Result<usize, Box<Evidence>> {
        Ok(laws_of(self.laws.steps).map(|law| law.cases(sampling).count()).sum())
    }

    fn kill(&self, id: &str, _: Sampling) -> Option<Kill> {
        let mutant = self.mutant(id);
        let Counterexample { case: script, trace, .. } = mutant.killers.all.first()?;
        let steps = &self.laws.steps[usize::from(mutant.step()) - 1..][..1];
        let is_its_own = |law: &&Law<Script>| {
            law.name.split_once("-mutation-").is_some_and(|(_, own)| own == id)
        };
        let candidates = Candidates { first: steps[0].laws.iter().find(is_its_own), steps };
        let found = candidates.owner(
            &Comparison::of(script, trace.clone())?,
            |_, seen| !seen.is_lenient(),
            None,
        )?;
        Some(Kill {
            cases: mutant.killers.cases_run,
            evidence: Evidence::of(found, self.laws.write_test),
        })
    }

    fn breaks(&self, id: &str, law: &str, sampling: Sampling) -> bool {
        let mutant = self.mutant(id);
        let Some(law) = self.law(law).filter(|law| law.step == mutant.step() && mutant.is_killed())
        else {
            return false;
        };
        let cases = Vec::from_iter(law.cases(sampling).take(32));
        let traces = self
            .session_for(mutant)
            .and_then(|mut session| traces(&Vec::from_iter(&cases), &mut session).ok());
        let comparisons = cases
            .iter()
            .zip(traces.into_iter().flatten())
            .filter_map(|(case, trace)| Comparison::of(case, trace));
        let broken =
            comparisons.filter(|comparison| comparison.iter().any(|seen| law.claims(seen))).count();
        broken > 0 && broken as f64 >= law.quorum().unwrap_or(0.0) * cases.len() as f64
    }

    fn read_witness(&'static self, json: &str) -> Result<Replay, WitnessError> {
        let name = witness::law_of(json)?;
        let law = self.law(&name).ok_or(WitnessError::UnknownLaw(name))?;
        let known = |read: Script| {
            let listed = law.cases(Sampling::default()).find(|listed| listed.calls == read.calls);
            listed.unwrap_or_else(|| Script::new(self.oracle, law.step, read.calls))
        };
        let case = witness::case_of(json, known)?;
        Ok(Box::new(move |on| {
            let own = || case.answer().map(|answer| answer.to_vec()).unwrap_or_default();
            let trace = match on {
                ReplayOn::Reference => own(),
                ReplayOn::Mutant(id) => {
                    self.session_for(self.mutant(id)).map_or_else(own, |mut it| it.observe(&case))
                }
                ReplayOn::Worker(worker) => worker.observe(&case),
            };
            self.laws.replayed(law, &case, trace)
        }))
    }

    fn checker(&self, settings: grading::Settings) -> Box<dyn Checker> {
        // A second process would cost more to start than a step's cases take.
        let inner =
            grading::checker(self.laws, grading::Settings { is_parallel: false, ..settings });
        Box::new(OwnChecker { inner, oracle: self.oracle })
    }

    fn untried_steps(&self) -> Vec<StepResult> {
        self.laws.steps.iter().map(StepResult::untried).collect()
    }
}

struct OwnChecker {
    inner: Box<dyn Checker>,
    oracle: &'static Oracle,
}

impl Checker for OwnChecker {
    fn check(&self, answer: &Runnable) -> Result<Results, StartError> {
        let mut results = self.inner.check(answer)?;
        if let Some(trouble) = self.oracle.trouble() {
            return Err(StartError::Setup(anyhow!(
                "the lab's reference could not be asked: {trouble}"
            )));
        }
        if !self.oracle.has_reference() {
            let free = self.oracle.interface.signatures.iter().filter(|it| it.has_accept);
            let free = free.map(|it| {
                format!(
                    "{} has several right results, so practice cannot tell whether yours is one.",
                    it.name
                )
            });
            let practice = "These are practice cases. Your mark will come from others.".to_owned();
            results.notes.splice(..0, [practice].into_iter().chain(free));
        }
        Ok(results)
    }
}
