//! Step 7.

use proptest::prelude::*;

use super::remember::{self, remember};
use super::{Cases, Step, follows_edit, is_look, law, without_edits};
use crate::engine::strategy::{mix, with_sweep};
use crate::labs::common::value;
use crate::labs::requests::case::{Case, Op, Part};
use crate::labs::requests::leniency;

pub const STEP: Step = Step {
    number: 7,
    function: "replay",
    promise: "The record's \"response\", sharing nothing with it at any depth.",
    why: "One caller's edit must not reach the next.",
    laws: &[
        law(7, "replay-returns", "A record gives its response.", simple).about(remember::is_simple),
        law(
            7,
            "replay-copies",
            "Editing a result, at any depth, does not reach the next replay.",
            edited,
        )
        .about(follows_edit)
        .control(without_edits)
        .core(),
        law(7, "replay-results-apart", "Two results of one record share nothing.", two_results)
            .about(is_look),
        law(
            7,
            "replay-any-response",
            "Any response comes back, every time, and its record stays as it was.",
            repeated,
        ),
        law(7, "replay-adds-no-field", "A replay adds no field to the record.", read_after)
            .lenient(leniency::EXTRA_FIELDS),
        law(7, "replay-again", "A record can be replayed a second time.", twice)
            .about(|seen| {
                matches!(seen.op(), Op::Replay { .. })
                    && seen.follows(|earlier| earlier.op == *seen.op())
                    && !follows_edit(seen)
            })
            .control(|case| {
                let is_replay = |op: &Op| matches!(op, Op::Replay { .. });
                case.without(|index, op| is_replay(op) && index + 1 < case.ops.len())
            })
            .core(),
    ],
};

fn replay(key: &str) -> Op {
    Op::Replay { store: 0, key: key.to_owned() }
}

fn edit_result(call: usize) -> Op {
    Op::Edit { call, part: Part::Result }
}

fn simple() -> Cases {
    let replayed = |stored: Op| match &stored {
        Op::Remember { key, .. } => Case::from([stored.clone(), replay(key)]),
        _ => unreachable!("a simple record is remembered"),
    };
    remember::simple_record().prop_map(replayed).into()
}

fn edited() -> Cases {
    let rounds = |(response, rounds)| {
        let round = |round: usize| [replay("a"), edit_result(1 + 2 * round)];
        let edits = (0..rounds).flat_map(round);
        [remember("a", "a", response)]
            .into_iter()
            .chain(edits)
            .chain([replay("a")])
            .collect::<Case>()
    };
    let table = value::edge_containers().into_iter().map(|response| (response, 1));
    with_sweep((value::container(), 1..=4_usize), table, rounds)
}

fn two_results() -> Cases {
    let apart = |response| {
        let look = Op::Look { call: 1, part: Part::Result };
        [remember("a", "a", response), replay("a"), replay("a"), edit_result(2), look]
    };
    value::container().prop_map(move |response| apart(response).into()).into()
}

fn repeated() -> Cases {
    let times = |(response, times)| {
        let replays = std::iter::repeat_n(replay("a"), times);
        [remember("a", "a", response)]
            .into_iter()
            .chain(replays)
            .chain([Op::Read { store: 0 }])
            .collect::<Case>()
    };
    let often = (crate::value::data::Data::int(1), 130);
    let table = value::edge_responses()
        .into_iter()
        .chain(value::bulky_bodies())
        .map(|response| (response, 1))
        .chain([often]);
    let same_digest = (value::response(), value::response()).prop_map(|(first, second)| {
        Case::from([
            remember("a", "a", first),
            remember("b", "a", second),
            replay("a"),
            replay("b"),
        ])
    });
    mix![3 => with_sweep((value::json(3), 1..=3_usize), table, times), 1 => same_digest]
}

fn read_after() -> Cases {
    let read = |response| [remember("a", "a", response), replay("a"), Op::Read { store: 0 }].into();
    value::small_int().prop_map(read).into()
}

fn twice() -> Cases {
    let replayed = |response| [remember("a", "a", response), replay("a"), replay("a")].into();
    super::canonical::simple_body().prop_map(replayed).into()
}
