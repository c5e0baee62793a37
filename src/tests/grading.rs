//! The stages of a grade, on a stand-in for a process.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use super::toy::{self, InProcess, Replacement, Seen, Toy};
use crate::engine::case::{Case, Observation, Subject, Trace, death_in, within};
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::failure::RaisedKind;
use crate::engine::grading::answer::follow_up;
use crate::engine::grading::cases::DrawnCases;
use crate::engine::grading::isolate::{Isolated, isolate};
use crate::engine::grading::judge::Judge;
use crate::engine::grading::results::{LawResult, StepResult};
use crate::engine::grading::runner::Runner;
use crate::engine::grading::second_look;
use crate::engine::grading::step::StepCheck;
use crate::engine::grading::trial::search_cases;
use crate::engine::lab::Lab;
use crate::engine::worker::Process;
use crate::engine::worker::protocol::Request;
use crate::labs::common::calls::{self, Outcome};
use crate::labs::requests::case::{self as requests, Op, Through};
use crate::labs::tests::support::{REQUESTS, TestCase, raised, sampling};
use crate::value::data::{Data, Lack};

const TIMEOUT: Duration = Duration::from_secs(2);

/// How many cases have run before this one.
#[derive(Clone, Copy, Default)]
struct Age {
    since_reset: usize,
    since_restart: usize,
    ever: usize,
}

struct Fake<F> {
    answer: F,
    age: Age,
    trusts_resets: bool,
    timeouts: Vec<Duration>,
}

fn fake<C: Case, F: FnMut(&C, Age) -> Trace<C>>(answer: F) -> Fake<F> {
    Fake { answer, age: Age::default(), trusts_resets: true, timeouts: Vec::new() }
}

impl<C: Case, F: FnMut(&C, Age) -> Trace<C>> Process<C> for Fake<F> {
    fn run(&mut self, case: &C, timeout: Duration) -> Trace<C> {
        let (trace, Age { since_reset, since_restart, ever }) =
            ((self.answer)(case, self.age), self.age);
        self.age =
            Age { since_reset: since_reset + 1, since_restart: since_restart + 1, ever: ever + 1 };
        self.timeouts.push(timeout);
        if death_in(&trace).is_some() {
            self.restart();
        }
        trace
    }

    fn run_batch(
        &mut self,
        requests: &[Request<C>],
        timeout: Duration,
        _: Duration,
    ) -> Vec<Trace<C>> {
        let mut is_alive = true;
        let traces = requests.iter().map_while(|request| {
            let trace = is_alive.then(|| self.run(&request.case, timeout))?;
            is_alive = death_in(&trace).is_none();
            Some(trace)
        });
        traces.collect()
    }

    fn charged(&self) -> Duration {
        Duration::ZERO
    }

    fn reset(&mut self) {
        self.age.since_reset = 0;
        if !self.trusts_resets {
            self.restart();
        }
    }

    fn restart(&mut self) {
        self.age = Age { ever: self.age.ever, ..Age::default() };
    }

    fn distrust_resets(&mut self) {
        self.trusts_resets = false;
    }
}

fn runner<C: Case>(process: &mut dyn Process<C>) -> Runner<'_, C> {
    Runner::new(process, TIMEOUT, Deadline::default())
}

fn check<C: Case, R: Sync>(
    lab: &Lab<C, R>,
    steps: usize,
    process: &mut dyn Process<C>,
) -> Vec<StepResult> {
    let laws = lab.checked_by();
    let cases = DrawnCases::draw(&laws.steps[..steps], sampling(1, 16), &[]);
    let runner = &mut runner(process);
    let checks = laws.steps[..steps].iter().map(|step| {
        let mut check = StepCheck::new(&laws, step, &cases, false);
        check.run(|_| true, runner);
        check
    });
    follow_up(&laws, checks.collect(), runner)
}

/// For each law: `+` held, `x` broken, `?` flaky, a digit for the step that hid it, `-` untried.
fn signs(steps: &[StepResult]) -> String {
    let sign = |law: &LawResult| match (law.is_broken(), law.is_flaky, law.is_checked) {
        (true, true, _) => '?',
        (true, ..) => 'x',
        (.., true) => '+',
        _ => law.hidden_by.map_or('-', |step| char::from(b'0' + step)),
    };
    Vec::from_iter(steps.iter().map(|step| step.laws.iter().map(sign).collect::<String>()))
        .join(" ")
}

fn toy_signs(answer: impl FnMut(&Toy, Age) -> Vec<Seen>) -> String {
    signs(&check(&toy::LAB, 2, &mut fake(answer)))
}

fn right(case: &Toy) -> Vec<Seen> {
    InProcess(Vec::new()).observe(case)
}

fn wrong(case: &Toy) -> Vec<Seen> {
    vec![Seen::Number(7_777); case.observations()]
}

fn hung<C: Case>(case: &C) -> Trace<C> {
    vec![Observation::died(Death::Timeout(TIMEOUT)); case.observations()]
}

fn is_large(case: &Toy) -> bool {
    matches!(case, Toy::Add(_, 50..))
}

#[test]
fn each_fault_is_laid_to_its_own_step() {
    let table = [
        (vec![], "++ ++"),
        (vec![Replacement::BlindWrite], "++ +x"),
        (vec![Replacement::Add(|_, _| 0)], "x- 1-"),
        // Only step 2's cases reach this one, and they are referred to step 1.
        (
            vec![Replacement::Add(|left, right| {
                left + right + u32::from((5..20).contains(&right))
            })],
            "+x ++",
        ),
        (
            vec![Replacement::Add(|left, right| (left + right).min(99)), Replacement::BlindWrite],
            "+x +x",
        ),
    ];
    for (replacements, expected) in table {
        assert_eq!(toy_signs(|case, _| InProcess(replacements.clone()).observe(case)), expected);
    }
}

#[test]
fn a_second_look_comes_only_where_a_helper_may_be_to_blame_and_a_clean_one_ends_the_matter() {
    let laws = &toy::LAB.checked_by();
    let cases = &DrawnCases::draw(laws.steps, sampling(1, 16), &[]);
    let new_check = || StepCheck::new(laws, &laws.steps[1], cases, false);
    // Gives the steps that were replaced, the signs, and whether the first look went on.
    let looked = |own: &[Replacement], faulty: &[u8], again: &[Replacement]| {
        let (runs, asked) = (RefCell::new(0), RefCell::new(Vec::<u8>::new()));
        let process = &mut fake(|case: &Toy, _| {
            *runs.borrow_mut() += 1;
            InProcess(own.to_vec()).observe(case)
        });
        let (first, first_runner) = (&mut new_check(), &mut runner(process));
        first.judge.has_faulty_helper = !faulty.is_empty();
        first.run_until_blame(first_runner);
        let runs_before = *runs.borrow();
        second_look::finish(first, faulty, first_runner, &|replaced: &BTreeSet<u8>| {
            asked.borrow_mut().extend(replaced);
            let process = &mut fake(|case: &Toy, _| InProcess(again.to_vec()).observe(case));
            let mut second = new_check();
            let blamed = second.run_until_blame(&mut runner(process));
            Some((second, blamed))
        });
        let went_on = *runs.borrow() > runs_before;
        (asked.take(), signs(std::slice::from_ref(&first.judge.result)), went_on)
    };
    let (zero, blind) = (Replacement::Add(|_, _| 0), Replacement::BlindWrite);
    assert_eq!(looked(&[], &[1], &[]), (vec![], "++".into(), false));
    assert_eq!(looked(&[blind], &[], &[]), (vec![], "+x".into(), false));
    assert_eq!(looked(&[zero], &[], &[]), (vec![1], "++".into(), false));
    assert_eq!(looked(&[zero, blind], &[1], &[blind]), (vec![1], "+x".into(), true));
    assert_eq!(looked(&[blind], &[1], &[blind]), (vec![1], "+x".into(), true));
}

#[test]
fn a_lab_that_names_no_needs_keeps_its_cases_in_every_language() {
    assert_eq!(within(Toy::Add(1, 2), &[Lack::BigIntegers]), Some(Toy::Add(1, 2)));
}

#[test]
fn a_wrong_answer_that_never_comes_again_is_flaky() {
    let mut is_first = true;
    let once = |case: &Toy, _| {
        if is_large(case) && std::mem::take(&mut is_first) { wrong(case) } else { right(case) }
    };
    assert_eq!(toy_signs(once), "+? ++");
}

#[test]
fn a_hang_breaks_its_law_and_later_runs_wait_less_for_it() {
    let process = &mut fake(|case: &Toy, _| if is_large(case) { hung(case) } else { right(case) });
    assert_eq!(signs(&check(&toy::LAB, 2, process)), "+x ++");
    let short = process.timeouts.iter().filter(|timeout| **timeout < TIMEOUT).count();
    assert!(short >= 8, "{short}");
    assert_eq!(process.timeouts.last(), Some(&(TIMEOUT / 4)));
}

#[test]
fn a_law_whose_cases_die_in_a_helper_is_given_up_after_two() {
    let mut deposits = 0;
    let answer = |case: &Toy, _| {
        deposits += usize::from(matches!(case, Toy::Deposits { .. }));
        hung(case)
    };
    assert_eq!(toy_signs(answer), "x- 1-");
    // Each is run in a batch, and again alone.
    assert_eq!(deposits, 4);
}

#[test]
fn a_failure_is_run_again_alone_unless_the_batch_is_trusted() {
    let case = &Toy::Add(1, 1);
    let isolated = |in_batch, is_trusted, resets_each_case| {
        let process = &mut fake(|case: &Toy, _| right(case));
        let runner = &mut self::runner(process);
        runner.resets_each_case = resets_each_case;
        let Isolated::Alone { trace, in_batch } = isolate(case, in_batch, is_trusted, runner)
        else {
            panic!()
        };
        (trace, in_batch)
    };
    assert_eq!(isolated(wrong(case), true, false), (wrong(case), None));
    assert_eq!(isolated(wrong(case), false, false), (right(case), Some(wrong(case))));
    assert_eq!(isolated(wrong(case), true, true), (right(case), Some(wrong(case))));
    assert_eq!(isolated(hung(case), true, false), (right(case), Some(hung(case))));
}

#[test]
fn a_case_that_times_out_gives_way_to_the_heaviest_that_does_not() {
    let crowd =
        |count| requests::Case::from([Op::Crowd { store: 0, through: Through::Remember, count }]);
    let process = &mut fake(|case: &requests::Case, _| match case.ops[0] {
        Op::Crowd { count: 200.., .. } => hung(case),
        _ => (REQUESTS.subject)(None).observe(case),
    });
    let isolated = isolate(&crowd(10_001), hung(&crowd(10_001)), false, &mut runner(process));
    assert!(matches!(isolated, Isolated::Lighter(case, _) if case == crowd(130)));
}

#[test]
fn a_counterexample_is_shrunk_only_to_what_fails_in_a_new_process() {
    let laws = &toy::LAB.checked_by();
    // The first case always fails.
    let confirmed = |fails: fn(&Toy, Age) -> bool| {
        let answer = |case: &Toy, age: Age| {
            if age.ever == 0 || fails(case, age) { wrong(case) } else { right(case) }
        };
        let (process, judge) =
            (&mut fake(answer), &mut Judge::new(laws, &laws.steps[0], &[], false));
        search_cases(&[Toy::Add(0, 60)], Some(1), judge, &mut runner(process));
        (judge.result.laws[1].evidence.take().map(|found| found.input), process.trusts_resets)
    };
    let smallest = Some(Toy::Add(0, 50).describe());
    assert_eq!(confirmed(|_, _| false), (None, true));
    assert_eq!(confirmed(|case, _| is_large(case)), (smallest.clone(), true));
    assert_eq!(
        confirmed(|case, age| is_large(case) || age.since_reset > 0),
        (smallest.clone(), true)
    );
    assert_eq!(confirmed(|case, age| is_large(case) || age.since_restart > 0), (smallest, false));
}

/// The request lab's reference, with each observation passed through a function that also knows
/// how many ops have run since the last reset.
fn tampered(
    steps: usize,
    mut tamper: impl FnMut(&Op, usize, &mut calls::Observation),
) -> Vec<StepResult> {
    let mut ops = 0;
    let process = &mut fake(|case: &requests::Case, age| {
        ops *= usize::from(age.since_reset > 0);
        let mut trace = (REQUESTS.subject)(None).observe(case);
        for (op, seen) in case.ops().iter().zip(&mut trace) {
            tamper(op, ops, seen);
            ops += 1;
        }
        trace
    });
    check(&REQUESTS, steps, process)
}

#[test]
fn a_fault_that_needs_earlier_cases_is_found_by_joining_them() {
    let results = tampered(1, |_, earlier, seen| {
        if earlier >= 20 && seen.returned().is_none() {
            seen.outcome = Outcome::Returned(Data::Null);
        }
    });
    let broken: Vec<_> = results[0].laws.iter().filter(|law| law.is_broken()).collect();
    assert!(!broken.is_empty() && broken.iter().all(|law| !law.is_flaky));
    assert_eq!(broken[0].evidence.as_ref().unwrap().input.split("; ").count(), 21);
}

#[test]
fn steps_that_only_get_ready_with_a_broken_step_are_checked_without_it() {
    let results = tampered(7, |op, _, seen| {
        if op.step() == Some(6) {
            seen.outcome = raised(RaisedKind::Other);
        }
    });
    assert_eq!(signs(&results[4..]), "++++ x------- ++++++");
}
