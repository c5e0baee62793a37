//! For each law: what its breach would do to a customer, and a hint.

use crate::engine::materials::{Advice, advice};

pub const ADVICE: &[Advice] = &[
    advice(
        "fact-keyed",
        "Copies could not be told from new events, so every count would be wrong.",
        "Return a value that depends on what the row says, and on nothing else.",
    ),
    advice(
        "fact-ignores-others",
        "A retried event has a new id, so it would be counted twice.",
        "Use only the three fields that say what happened.",
    ),
    advice(
        "fact-any-order",
        "The same event from another exporter would be counted twice.",
        "Put the fields into one fixed order before you hash them.",
    ),
    advice(
        "fact-one-instant",
        "The same event, with its time written in another zone or format, would be counted twice.",
        "Parse the time, and write it again in UTC.",
    ),
    advice(
        "facts-apart",
        "Two different events would be taken for one, and one of them would be lost.",
        "Keep each of the three values whole and exact, and join them in a way that cannot be confused.",
    ),
    advice(
        "fact-fingerprint",
        "Another loader would give the same event a different key, and load it again.",
        "Compare your text with the contract's: compact JSON, sorted names, and the time's exact form.",
    ),
    advice(
        "load-adds",
        "No event would reach the table, or none would be counted.",
        "Add the new row, and return how many rows were new.",
    ),
    advice(
        "load-twins-once",
        "An event that appears twice in one file would be counted twice.",
        "Note each key as soon as you add its row.",
    ),
    advice(
        "load-twice-is-once",
        "Running the same load again would double every count.",
        "Look at the rows of earlier loads too.",
    ),
    advice(
        "load-resumes",
        "A load that is restarted after a crash would lose events, or count them twice.",
        "Decide for each row by itself whether it is new.",
    ),
    advice(
        "load-right-copy",
        "The table would keep an outdated copy of an event.",
        "Follow `keep` for copies in earlier loads too. Compare times as instants, and keep the earlier copy in a tie.",
    ),
    advice(
        "load-any-batches",
        "The totals would depend on how the events were split into files.",
        "Loading rows in several calls must give what one call gives. Try an empty batch.",
    ),
];
