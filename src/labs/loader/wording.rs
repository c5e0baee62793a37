//! A case in words, and as a Python test.

use super::case::{Case, Op};
use crate::engine::counterexample::Counterexample;
use crate::labs::common::python::{assert_equal, differs_by_type, string, test_file};
use crate::labs::common::wording::show;
use crate::value::data::Data;

pub fn describe(op: &Op) -> String {
    match op {
        Op::FactKey { row } => format!("key({})", show(row)),
        Op::SameFact { rows } => equal_keys("key", rows),
        Op::Load { rows, keep, .. } => format!("load(T, {}, {})", show(rows), string(keep)),
        Op::Kept { .. } => "read the event_ids in T".to_owned(),
    }
}

fn equal_keys(function: &str, rows: &Data) -> String {
    let keys = rows.children().into_iter().map(|row| format!("{function}({})", show(row)));
    keys.collect::<Vec<_>>().join(" == ")
}

pub fn python_test(found: &Counterexample<Case>, name: &str) -> String {
    let (mut lines, mut stores) = (Vec::new(), Vec::new());
    for (index, op) in found.case.ops.iter().enumerate() {
        let mut table = |store: &usize| {
            let known = stores.iter().position(|known| known == store);
            let name = match known.unwrap_or(stores.len()) {
                0 => "table".to_owned(),
                place => format!("table{}", place + 1),
            };
            if known.is_none() {
                stores.push(*store);
                lines.push(format!("{name} = []"));
            }
            name
        };
        let call = match op {
            Op::FactKey { row } => format!("lab.key({})", show(row)),
            Op::SameFact { rows } => equal_keys("lab.key", rows),
            Op::Load { store, rows, keep } if keep == "first" => {
                format!("lab.load({}, {})", table(store), show(rows))
            }
            Op::Load { store, rows, keep } => {
                format!("lab.load({}, {}, {})", table(store), show(rows), string(keep))
            }
            Op::Kept { store } => format!("sorted(row[\"event_id\"] for row in {})", table(store)),
        };
        lines.push(if index == found.deviation.index {
            let (_, expected) = &found.expected()[index];
            assert_equal(&call, expected, differs_by_type(expected, found.trace[index].returned()))
        } else {
            call
        });
    }
    test_file("load_events as lab", name, found.law.sentence, &lines)
}
