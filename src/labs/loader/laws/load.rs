//! Step 2.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Cases, Step, law};
use crate::engine::strategy::{mix, pick};
use crate::labs::loader::case::{Case, Op};
use crate::labs::loader::compare::DeviationRef;
use crate::labs::loader::model::{KEEPS, NOON};
use crate::labs::loader::strategies;
use crate::labs::loader::strategies::batch;
use crate::value::data::{Data, Lack};

pub const STEP: Step = Step {
    number: 2,
    function: "load",
    promise: "Adds each row whose key is new to the table, and gives how many were. Of the copies of one \
        fact, in this batch or an earlier one, keep chooses which stays: \"first\", \"last\", \
        \"min:ingested_at\" or \"max:ingested_at\". Times compare as instants, and in a tie the earlier \
        copy stays.",
    why: "Loading twice must be loading once, or every retry inflates the counts.",
    laws: &[
        law(2, "load-adds", "One new row is added, and counted.", one_row)
            .about(|seen| matches!(batches(seen)[..], [[_]]) && keeps_first(seen)),
        law(2, "load-twins-once", "Twins inside one batch are one row.", || {
            histories(|rows, _| vec![rows], &KEEPS[..1])
        })
        .about(|seen| miscounts(seen) && batches(seen).len() == 1)
        .core(),
        law(2, "load-twice-is-once", "Loading a batch again adds nothing.", || {
            histories(|rows, _| vec![rows; 2], &KEEPS)
        })
        .about(|seen| {
            miscounts(seen) && matches!(batches(seen)[..], [.., earlier, later] if earlier == later)
        })
        .core(),
        law(2, "load-resumes", "Loading a part, and then the whole, is loading the whole.", || {
            histories(resumed, &KEEPS)
        })
        .about(|seen| {
            let extends =
                |part: &[Data], whole: &[Data]| part.len() < whole.len() && whole.starts_with(part);
            miscounts(seen)
                && matches!(batches(seen)[..], [.., part, whole] if extends(part, whole))
        })
        .core(),
        law(2, "load-right-copy", "The copy that keep names is the one that stays.", contests)
            .about(|seen| !miscounts(seen))
            .barred_by(Lack::Tables),
        law(2, "load-any-batches", "Splitting rows into batches changes nothing.", || {
            histories(split, &KEEPS)
        }),
    ],
};

const KEPT: Op = Op::Kept { store: 0 };

fn batches(seen: DeviationRef<'_>) -> Vec<&[Data]> {
    seen.ops()
        .iter()
        .filter_map(|op| {
            if let Op::Load { rows: Data::List(rows), .. } = op { Some(&rows[..]) } else { None }
        })
        .collect()
}

fn keeps_first(seen: DeviationRef) -> bool {
    seen.ops().iter().all(|op| !matches!(op, Op::Load { keep, .. } if keep != KEEPS[0]))
}

/// Whether the number of rows is wrong, as opposed to which rows they are.
fn miscounts(seen: DeviationRef) -> bool {
    match (seen.expected(), seen.observed().returned()) {
        (Data::List(expected), Some(Data::List(observed))) => expected.len() != observed.len(),
        (_, None) => keeps_first(seen),
        _ => true,
    }
}

fn load(rows: Vec<Data>, keep: &str) -> Op {
    Op::Load { store: 0, rows: Data::List(rows), keep: keep.to_owned(), rows_only: false }
}

fn one_row() -> Cases {
    strategies::simple_fact()
        .prop_map(|fact| [load(vec![strategies::copy(&fact, 1, NOON)], KEEPS[0]), KEPT].into())
        .into()
}

/// `arrange` makes batches of some rows, with some numbers to choose by.
fn histories(
    arrange: fn(Vec<Data>, Vec<usize>) -> Vec<Vec<Data>>,
    keeps: &[&'static str],
) -> Cases {
    (batch(2..=6), vec(0..60_usize, 1..=3), pick(keeps.to_vec()))
        .prop_map(move |(rows, choices, keep)| {
            arrange(rows, choices)
                .into_iter()
                .map(|rows| load(rows, keep))
                .chain([KEPT])
                .collect::<Case>()
        })
        .into()
}

fn resumed(rows: Vec<Data>, choices: Vec<usize>) -> Vec<Vec<Data>> {
    vec![rows[..=choices[0] % (rows.len() - 1)].to_vec(), rows]
}

fn split(mut rows: Vec<Data>, choices: Vec<usize>) -> Vec<Vec<Data>> {
    let mut batches: Vec<_> =
        choices.iter().map(|choice| rows.drain(..choice % (rows.len() + 1)).collect()).collect();
    batches.push(rows);
    batches
}

/// Copies of one fact alone: one that comes back, a tie, and a later time that sorts first as text.
fn contests() -> Cases {
    let times = [NOON, "2025-03-04T12:00:00Z", "2025-03-04 08:00:00-05:00"];
    let contest = (strategies::simple_fact(), pick(times), pick(KEEPS), 0..3_usize).prop_map(
        |(fact, time, keep, cut)| {
            let (first, rival) =
                (strategies::copy(&fact, 9, NOON), strategies::copy(&fact, 10, time));
            let mut rows = vec![first.clone(), rival, first];
            let later = rows.split_off(3 - cut.saturating_sub(1));
            [load(rows, keep), KEPT, load(later, keep), KEPT].into()
        },
    );
    mix![1 => contest, 1 => histories(revisited, &KEEPS)]
}

/// The first row comes once more at the end, when it has been seen and perhaps replaced.
fn revisited(mut rows: Vec<Data>, choices: Vec<usize>) -> Vec<Vec<Data>> {
    rows.extend(choices[0].is_multiple_of(2).then(|| rows[0].clone()));
    split(rows, choices[1..].to_vec())
}
