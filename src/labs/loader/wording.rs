//! A case in words, as a few lines of Python, and as a Python test.

use super::case::{Case, Op};
use crate::engine::counterexample::Counterexample;
use crate::labs::common::python::{assert_equal, differs_by_type, string, test_file};
use crate::labs::common::wording::show;
use crate::value::data::Data;

pub fn describe(op: &Op) -> String {
    match op {
        Op::FactKey { row } => format!("key({})", show(row)),
        Op::SameFact { rows } => equal_keys("", rows),
        Op::Load { rows, rows_only: true, .. } => format!("load({})", show(rows)),
        Op::Load { rows, keep, .. } => format!("load(T, {}, {})", show(rows), string(keep)),
        Op::Kept { .. } => "read the event_ids in T".to_owned(),
    }
}

fn equal_keys(module: &str, rows: &Data) -> String {
    let keys = rows.children().into_iter().map(|row| format!("{module}key({})", show(row)));
    keys.collect::<Vec<_>>().join(" == ")
}

pub fn python_test(found: &Counterexample<Case>, name: &str) -> String {
    let (mut lines, last) = statements(&found.case, "lab.");
    let (_, expected) = &found.expected()[found.deviation.index];
    let by_type = differs_by_type(expected, found.trace[found.deviation.index].returned());
    lines.push(assert_equal(&last, expected, by_type));
    test_file("import load_events as lab", name, found.law.sentence, &lines)
}

pub fn python_snippet(found: &Counterexample<Case>) -> String {
    let (lines, last) = statements(&found.case, "");
    [lines, vec![format!("print({last})")]].concat().join("\n")
}

/// The lines that lead up to the last op, and the last op as an expression.
fn statements(case: &Case, module: &str) -> (Vec<String>, String) {
    let (mut lines, mut stores) = (Vec::new(), Vec::new());
    for op in &case.ops {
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
            Op::FactKey { row } => format!("{module}key({})", show(row)),
            Op::SameFact { rows } => equal_keys(module, rows),
            Op::Load { rows, rows_only: true, .. } => format!("{module}load({})", show(rows)),
            Op::Load { store, rows, keep, .. } if keep == "first" => {
                format!("{module}load({}, {})", table(store), show(rows))
            }
            Op::Load { store, rows, keep, .. } => {
                format!("{module}load({}, {}, {})", table(store), show(rows), string(keep))
            }
            Op::Kept { store } => format!("sorted(row[\"event_id\"] for row in {})", table(store)),
        };
        lines.push(call);
    }
    let last = lines.pop().expect("a counterexample has an op");
    (lines, last)
}
