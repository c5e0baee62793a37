//! A whole lab. Several workers deposit into one account, and any order of deposits is right.

use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::engine::blame::{BlameRules, Inherited};
use crate::engine::case::{Case, Deviation, Deviations, Focus, Observation, Subject};
use crate::engine::comparison::Comparison;
use crate::engine::failure::Death;
use crate::engine::lab::Lab;
use crate::engine::law::{Step, law};
use crate::engine::materials::{Materials, advice};
use crate::engine::mutant::{Fragment, Mutant, MutantSet};
use crate::engine::shrink::{Shrink, Shrinker, Size};
use crate::engine::strategy::Cases;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Toy {
    Add(u32, u32),
    /// Each worker has an amount. In its turn it reads the balance, or else tries to write it.
    Deposits {
        amounts: Vec<u32>,
        turns: Vec<usize>,
    },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Seen {
    Number(u32),
    #[serde(skip)]
    Died(Death),
}

impl Observation for Seen {
    fn died(death: Death) -> Seen {
        Seen::Died(death)
    }

    fn death(&self) -> Option<&Death> {
        if let Seen::Died(death) = self { Some(death) } else { None }
    }
}

/// The balance that each worker is told, for each order in which they could have gone.
fn orders(amounts: &[u32]) -> Vec<Vec<u32>> {
    let with_first = |first: usize| {
        orders(&[&amounts[..first], &amounts[first + 1..]].concat()).into_iter().map(
            move |mut rest| {
                rest.insert(first, 0);
                rest.iter().map(|balance| balance + amounts[first]).collect()
            },
        )
    };
    if amounts.is_empty() {
        vec![Vec::new()]
    } else {
        (0..amounts.len()).flat_map(with_first).collect()
    }
}

impl Case for Toy {
    type Observation = Seen;
    type Expected = Vec<Vec<u32>>;
    type Kind = ();

    fn observations(&self) -> usize {
        if let Toy::Deposits { amounts, .. } = self { amounts.len() } else { 1 }
    }

    fn expected(&self) -> Option<Vec<Vec<u32>>> {
        match self {
            Toy::Add(left, right) => Some(vec![vec![left + right]]),
            Toy::Deposits { amounts, .. } => {
                (1..=3).contains(&amounts.len()).then(|| orders(amounts))
            }
        }
    }

    fn compare(allowed: &Vec<Vec<u32>>, trace: &[Seen]) -> Deviations<()> {
        let fits =
            |balances: &Vec<u32>| balances.iter().map(|own| Seen::Number(*own)).eq(trace.to_vec());
        let wrong = Deviation { index: trace.len() - 1, step: None, kind: (), leniency: None };
        Deviations {
            found: Vec::from_iter((!allowed.iter().any(fits)).then_some(wrong)),
            is_cut_short: false,
        }
    }

    fn describe(&self) -> String {
        format!("{self:?}")
    }

    fn contrast(allowed: &Vec<Vec<u32>>, trace: &[Seen], _: Focus<()>) -> [String; 2] {
        [format!("one of {allowed:?}"), format!("{trace:?}")]
    }
}

impl Shrink for Toy {
    fn size(&self) -> Size {
        let (length, numbers) = match self {
            Toy::Add(left, right) => (0, vec![*left, *right]),
            Toy::Deposits { amounts, turns } => (turns.len(), amounts.clone()),
        };
        Size {
            calls: numbers.len(),
            length,
            tie_breaks: numbers.into_iter().map(u64::from).collect(),
            ..Size::default()
        }
    }

    fn simplify(shrinker: &mut Shrinker<Toy>) {
        let smaller = match shrinker.best().clone() {
            Toy::Add(left, right) => {
                vec![Toy::Add(left / 2, right), Toy::Add(left, right.saturating_sub(1))]
            }
            Toy::Deposits { amounts, turns } => {
                let fewer = (1..=amounts.len()).map(|workers| vec![1; workers]);
                let schedules = [Vec::new(), vec![0], vec![1], turns];
                fewer
                    .flat_map(|amounts| {
                        schedules
                            .clone()
                            .map(|turns| Toy::Deposits { amounts: amounts.clone(), turns })
                    })
                    .collect()
            }
        };
        smaller.iter().any(|case| shrinker.attempt(|_| case.clone()));
    }
}

fn deposits(workers: std::ops::RangeInclusive<usize>) -> Cases<Toy> {
    (vec(1..20_u32, workers), vec(0..3_usize, 0..6))
        .prop_map(|(amounts, turns)| Toy::Deposits { amounts, turns })
        .into()
}

fn sums(right: std::ops::Range<u32>) -> Cases<Toy> {
    (0..5_u32, right).prop_map(|(left, right)| Toy::Add(left, right)).into()
}

static STEPS: [Step<Toy>; 2] = [
    Step {
        number: 1,
        function: "add",
        promise: "Gives the sum.",
        why: "A balance is a sum.",
        laws: &[
            law(1, "add-small", "Small numbers add up.", || sums(0..5)),
            law(1, "add-large", "So do large ones.", || sums(100..200)),
        ],
    },
    Step {
        number: 2,
        function: "deposit",
        promise: "Adds to the balance, and gives the new one.",
        why: "To read and then to write is two moments.",
        laws: &[
            law(2, "deposit-alone", "A lone deposit is the balance.", || deposits(1..=1)),
            law(2, "deposit-together", "No deposit is lost.", || deposits(2..=3)).core(),
        ],
    },
];

#[derive(Clone, Copy)]
pub enum Replacement {
    Add(fn(u32, u32) -> u32),
    /// `deposit` writes without checking that the balance is still what it read.
    BlindWrite,
}

/// The reference, with these steps replaced.
pub struct InProcess(pub Vec<Replacement>);

impl Subject<Toy> for InProcess {
    fn observe(&mut self, case: &Toy) -> Vec<Seen> {
        let own = self
            .0
            .iter()
            .find_map(|own| if let Replacement::Add(add) = own { Some(*add) } else { None });
        let add = own.unwrap_or(|left, right| left + right);
        let is_blind = self.0.iter().any(|own| matches!(own, Replacement::BlindWrite));
        let (amounts, turns) = match case {
            Toy::Add(left, right) => return vec![Seen::Number(add(*left, *right))],
            Toy::Deposits { amounts, turns } => (amounts, turns),
        };
        let (mut balance, mut read, mut told) =
            (0, vec![None; amounts.len()], vec![None; amounts.len()]);
        // After the case's own turns, each worker runs to its end.
        let finish = (0..amounts.len()).flat_map(|worker| [worker; 3]);
        for worker in turns.iter().map(|turn| turn % amounts.len()).chain(finish) {
            match read[worker].take() {
                _ if told[worker].is_some() => {}
                Some(seen) if seen == balance || is_blind => {
                    balance = add(seen, amounts[worker]);
                    told[worker] = Some(Seen::Number(balance));
                }
                _ => read[worker] = Some(balance),
            }
        }
        told.into_iter().flatten().collect()
    }
}

static BLAME: BlameRules<Toy> = BlameRules {
    helpers: &|step| if step == 2 { &[1] } else { &[] },
    blames: |_, comparison, subject| {
        let Toy::Deposits { amounts, .. } = comparison.case else { return vec![None] };
        let mut sums = amounts.iter().map(|amount| Toy::Add(0, *amount));
        let wrong = sums.find(|sum| {
            Comparison::run(sum, subject).is_some_and(|own| own.first_wrong().is_some())
        });
        vec![wrong.map(|case| Inherited { step: 1, case: Rc::new(case), is_checked: false })]
    },
    ..BlameRules::NONE
};

const MUTANTS: &[Mutant<Replacement>] = &[
    Mutant {
        id: "sum-capped",
        summary: "A sum stops at 99.",
        python: Fragment { right: "left + right", broken: "min(left + right, 99)" },
        rust: Replacement::Add(|left, right| (left + right).min(99)),
    },
    Mutant {
        id: "blind-write",
        summary: "A deposit overwrites one that came between its read and its write.",
        python: Fragment { right: "account[0] == seen", broken: "True" },
        rust: Replacement::BlindWrite,
    },
];

pub static LAB: Lab<Toy, Replacement> = Lab {
    materials: Materials {
        name: "toy",
        summary: "Deposits into one account",
        leniencies: &[],
        advice: &[advice("deposit-together", "Money would vanish.", "Look before you write.")],
        is_served_by_default: false,
        module: "bank",
        python_reference: include_str!("bank.py"),
        python_worker: include_str!("worker.py"),
        plays_reference: false,
        python_modules: &[],
        python_lacks: &[],
        rust: None,
        starter: |_| None,
        grades_suites: true,
        python_mutants: &[],
        ungraded_reference: None,
        folder: None,
    },
    steps: &STEPS,
    subject: |replacement| Box::new(InProcess(Vec::from_iter(replacement.copied()))),
    step_of: |replacement| if let Replacement::Add(_) = replacement { 1 } else { 2 },
    mutants: &[MutantSet { name: "toy", summary: "Two mistakes", lists: &[MUTANTS] }],
    alternatives: &[],
    blame: &BLAME,
    cases_with: &|_, _| Vec::new(),
    write_test: |_, _, _| None,
};
