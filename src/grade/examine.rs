//! Runs one step's laws on a worker, and records what came of each.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::bench::{Bench, has_died, has_timed_out};
use super::blame::Blame;
use super::prove::Prover;
use super::suite::{Question, Suite, with_ready_records};
use crate::case::{Case, Observation, Op};
use crate::hunt::Finding;
use crate::law::aspect::Aspect;
use crate::law::review::{Deviation, Leniency, Review};
use crate::law::{self, Law, Step};
use crate::subject::Subject;

/// Past either, a law's other cases are left out. A report says when time was the cause.
const LAW_TIME: Duration = Duration::from_secs(5);
const LAW_DEATHS: usize = 3;

pub struct Exam {
    pub step: &'static Step,
    pub laws: Vec<Tally>,
    /// For each earlier step that was blamed, direct calls that show its fault.
    pub referrals: BTreeMap<u8, Case>,
    /// The first case that went wrong only after others.
    haunting: Option<Haunting>,
    pub was_too_slow: bool,
    /// An unfinished step that hides what this one is for.
    eclipsed_by: Option<u8>,
    is_missing: bool,
    inherited_leniencies: Vec<Leniency>,
}

/// What came of one law's cases.
pub struct Tally {
    pub law: &'static Law,
    pub finding: Option<Finding>,
    /// Not set if the witness was seen to fail, but would not do so again.
    pub repeats: bool,
    /// At least one case could have shown this law to be broken, and did not.
    pub is_checked: bool,
    /// The step whose fault hid a case's outcome: an earlier one, or else this one.
    pub hidden_by: Option<u8>,
}

struct Haunting {
    history: Vec<Case>,
    trace: Vec<Observation>,
}

impl Exam {
    /// With no law tried yet.
    pub fn blank(step: &'static Step) -> Exam {
        let tally =
            |law| Tally { law, finding: None, repeats: true, is_checked: false, hidden_by: None };
        Exam {
            step,
            laws: step.laws.iter().map(tally).collect(),
            referrals: BTreeMap::new(),
            haunting: None,
            was_too_slow: false,
            eclipsed_by: None,
            is_missing: false,
            inherited_leniencies: Vec::new(),
        }
    }

    pub fn hold(step: &'static Step, suite: &Suite, bench: &mut Bench) -> Exam {
        let is_missing = bench.worker.greeting.missing.iter().any(|name| name == step.function);
        let mut exam = Exam { is_missing, ..Exam::blank(step) };
        bench.begin_step();
        let ready_made: Option<Vec<Vec<Question>>> = (matches!(step.number, 5 | 7)
            && !can_remember(suite, bench))
        .then(|| {
            let remade = |question: &Question| Question::new(with_ready_records(&question.case));
            step.laws.iter().map(|law| suite.of(law).iter().map(remade).collect()).collect()
        });
        let mut history = Vec::new();
        let questions = |index: usize| {
            ready_made.as_ref().map_or(suite.of(&step.laws[index]), |made| &made[index])
        };
        for index in 0..step.laws.len() {
            exam.try_law(index, questions(index), &mut history, &mut exam.prover(suite, bench));
            if exam.has_failed() || exam.blocked_by().is_some() {
                return exam;
            }
        }
        // Ordinary calls must still work after all that has gone before.
        exam.try_law(0, questions(0), &mut history, &mut exam.prover(suite, bench));
        exam
    }

    /// Whether the simplest law is broken.
    pub fn has_failed(&self) -> bool {
        self.laws[0].finding.is_some()
    }

    pub fn blocked_by(&self) -> Option<u8> {
        let simplest = &self.laws[0];
        simplest
            .hidden_by
            .filter(|_| !simplest.is_checked && !self.has_failed())
            .or(self.eclipsed_by)
    }

    /// To answer a first request is not yet to be idempotent. If a step among `unfinished` hides
    /// every resend or every conflict, this one has shown nothing.
    pub fn heed_unfinished(&mut self, unfinished: &[u8]) {
        let unseen = self
            .laws
            .iter()
            .filter(|tally| tally.law.is_essential && !tally.is_checked && tally.finding.is_none());
        self.eclipsed_by =
            unseen.filter_map(|tally| tally.hidden_by).find(|step| unfinished.contains(step));
    }

    pub fn has_fault(&self) -> bool {
        self.blocked_by().is_some()
            || self.laws.iter().any(|tally| tally.finding.is_some() && tally.law.leniency.is_none())
    }

    /// Takes up a fault that a later step's case led to, and that this step's own cases missed.
    pub fn take_referral(&mut self, case: &Case, suite: &Suite, bench: &mut Bench) {
        bench.begin_step();
        bench.is_stateful = true;
        let trace = bench.observe(case);
        self.judge(None, case, trace, &mut self.prover(suite, bench));
    }

    /// Looks for the earlier calls that made a case go wrong.
    pub fn follow_history(&mut self, suite: &Suite, bench: &mut Bench) {
        let Some(Haunting { history, trace }) = self.haunting.take() else { return };
        let mut length = 1;
        while length < history.len() && !self.has_fault() {
            length = history.len().min(4 * length);
            self.take_referral(
                &Case::joined(history[history.len() - length..].to_vec()),
                suite,
                bench,
            );
        }
        if !self.has_fault() && self.referrals.is_empty() {
            // A wrong answer was given, even if it will not be given again.
            let case = &history[history.len() - 1];
            let review = Review::of(case, |_| trace).expect("it was judged before");
            let mut seen = review.deviations().filter(|seen| seen.flaw.leniency.is_none());
            let claim =
                |seen| Some((self.laws.iter().rposition(|tally| tally.law.claims(seen))?, seen));
            if let Some((index, seen)) = seen.find_map(claim).filter(|(index, _)| *index > 0) {
                let tally = &mut self.laws[index];
                (tally.finding, tally.repeats) = (Some(Finding::at(tally.law, case, seen)), false);
            }
        }
    }

    fn prover<'a, 'b>(&self, suite: &'a Suite, bench: &'a mut Bench<'b>) -> Prover<'a, 'b> {
        Prover { bench, lacks: &suite.lacks, is_missing: self.is_missing }
    }

    fn try_law<'q>(
        &mut self,
        index: usize,
        mut questions: &'q [Question],
        history: &mut Vec<&'q Case>,
        prover: &mut Prover,
    ) {
        let (deadline, mut deaths) = (Instant::now() + LAW_TIME, 0);
        let mut is_first_doubt = true;
        while !questions.is_empty() && self.laws[index].finding.is_none() && deaths < LAW_DEATHS {
            let traces = prover.bench.survey(questions, deadline);
            let (asked, rest) = questions.split_at(traces.len());
            for (Question { case, .. }, mut trace) in asked.iter().zip(traces) {
                history.push(case);
                let review = Review::of(case, |_| trace).expect("a drawn case is judged");
                if !review.deviations().any(|seen| self.is_news(seen)) {
                    self.laws[index].is_checked = true;
                    continue;
                }
                trace = review.trace;
                let smaller =
                    has_timed_out(&trace).then(|| prover.bench.smaller_crowd(case)).flatten();
                if let Some((case, trace)) = smaller {
                    self.was_too_slow = true;
                    self.judge(Some(index), &case, trace, prover);
                    continue;
                }
                // A survey cannot tell which op a death came at, nor whether earlier cases are the cause.
                if std::mem::take(&mut is_first_doubt)
                    || prover.bench.is_stateful
                    || has_died(&trace)
                {
                    let fresh = prover.bench.afresh(case);
                    deaths += usize::from(has_died(&fresh));
                    prover.bench.is_hasty |= has_died(&fresh);
                    if !has_died(&trace) && first_wrong(case, &trace) != first_wrong(case, &fresh) {
                        self.haunt(history, trace, prover);
                    }
                    trace = fresh;
                }
                if !self.judge(Some(index), case, trace.clone(), prover) && !has_died(&trace) {
                    self.haunt(history, trace, prover);
                }
                if self.laws[index].finding.is_some() || Instant::now() > deadline + LAW_TIME {
                    return;
                }
            }
            questions = rest;
            if Instant::now() > deadline && !questions.is_empty() {
                self.was_too_slow |= deaths == 0;
                return;
            }
        }
    }

    fn haunt(&mut self, history: &[&Case], trace: Vec<Observation>, prover: &mut Prover) {
        prover.bench.is_stateful = true;
        if self.haunting.is_none() && first_wrong(history[history.len() - 1], &trace).is_some() {
            self.haunting =
                Some(Haunting { history: history.iter().copied().cloned().collect(), trace });
        }
    }

    /// A leniency needs noting only once.
    fn is_news(&self, seen: Deviation) -> bool {
        seen.flaw.leniency.is_none_or(|leniency| {
            !self.inherited_leniencies.contains(&leniency)
                && self.laws.iter().any(|tally| tally.finding.is_none() && tally.law.claims(seen))
        })
    }

    /// Records what a case shows. Gives false if it seemed to break a law, but not when run alone.
    fn judge(
        &mut self,
        drawn_for: Option<usize>,
        case: &Case,
        trace: Vec<Observation>,
        prover: &mut Prover,
    ) -> bool {
        let Some(mut review) = Review::of(case, |_| trace) else { return true };
        let news: Vec<_> = review
            .deviations()
            .filter(|seen| self.is_news(*seen))
            .map(|seen| seen.flaw.clone())
            .collect();
        review.flaws.clone_from(&news);
        let mut hidden_by = None;
        for blame in prover.excuse(self.step.number, case, &mut review) {
            let Blame::Inherited { step, case, is_checked } = blame else { continue };
            if news.iter().any(|flaw| flaw.leniency.is_none()) {
                self.referrals.entry(step).or_insert_with(|| Case::clone(&case));
                hidden_by = hidden_by.or((!is_checked).then_some(step));
            }
        }
        let inherited = news.iter().filter(|flaw| !review.flaws.contains(flaw));
        self.inherited_leniencies.extend(inherited.filter_map(|flaw| flaw.leniency));

        let stands = self.charge(drawn_for, case, &review, prover);
        let Some(index) = drawn_for else { return stands };
        let hides = |seen: Deviation| {
            seen.flaw.leniency.is_none()
                && (review.is_cut_short
                    || seen.observed().returned().is_none()
                    || seen.differs_in(Aspect::Structure))
        };
        let own =
            (index > 0 && stands && review.deviations().any(hides)).then_some(self.step.number);
        let tally = &mut self.laws[index];
        tally.is_checked |= hidden_by.or(own).is_none();
        tally.hidden_by = [tally.hidden_by, hidden_by, own].into_iter().flatten().min();

        // A sweep that stopped early has the rest of its table still to show.
        let parts =
            if review.is_cut_short && !has_died(&review.trace) { case.parts() } else { Vec::new() };
        for part in parts.iter().filter(|_| parts.len() > 1) {
            if self.laws[index].finding.is_none() && part.ops.iter().any(|op| op.step().is_some()) {
                let trace = prover.bench.observe(part);
                self.judge(drawn_for, part, trace, prover);
            }
        }
        stands
    }

    /// Lays the step's own flaws to the law that the case was drawn for, or else to the first law
    /// that claims them, unless a broken law accounts for them already.
    fn charge(
        &mut self,
        drawn_for: Option<usize>,
        case: &Case,
        review: &Review,
        prover: &mut Prover,
    ) -> bool {
        let mut unexplained = review.clone();
        let is_explained = |seen: Deviation| {
            self.laws.iter().any(|tally| tally.finding.is_some() && tally.law.claims(seen))
        };
        unexplained.flaws = review
            .deviations()
            .filter(|seen| !is_explained(*seen))
            .map(|seen| seen.flaw.clone())
            .collect();
        let others = (1..self.laws.len()).map(|index| (index, &unexplained));
        let mut open = drawn_for.map(|index| (index, review)).into_iter().chain(others);
        let suspect = open.find_map(|(index, review)| {
            let tally = Some(&self.laws[index]).filter(|tally| tally.finding.is_none())?;
            Some((index, Finding::within(tally.law, case, review, prover.bench)?))
        });
        let Some((index, suspect)) = suspect else { return true };
        self.laws[index].finding = prover.prove(&suspect);
        self.laws[index].finding.is_some()
    }
}

/// The first op at which `trace` breaks the contract.
fn first_wrong(case: &Case, trace: &[Observation]) -> Option<usize> {
    let review = Review::of(case, |_| trace.to_vec())?;
    review.flaws.iter().find(|flaw| flaw.leniency.is_none()).map(|flaw| flaw.index)
}

fn can_remember(suite: &Suite, bench: &mut Bench) -> bool {
    let simplest = suite.of(&law::step(6).laws[0]).iter().map(|question| &question.case);
    let mut cases = simplest.filter(|case| matches!(case.ops[0], Op::Remember { .. })).take(2);
    let can = cases.all(|case| first_wrong(case, &bench.afresh(case)).is_none());
    bench.worker.refresh();
    can
}
