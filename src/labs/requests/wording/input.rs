//! A case in a line.

use crate::labs::common::python::string;
use crate::labs::common::wording::{one_line, show};
use crate::labs::requests::case::{Case, Op, Part, Reply, Scope, Through};

pub fn describe(case: &Case) -> String {
    one_line(case, |op| describe_op(case, op))
}

fn describe_op(case: &Case, op: &Op) -> String {
    let scope = |scope: &Scope| {
        [show(&scope.tenant), string(&scope.method), show(&scope.path), show(&scope.key)].join(", ")
    };
    let records =
        |store: &usize| if *store == 0 { "R".to_owned() } else { format!("R{}", store + 1) };
    let part_of = |call: &usize, part: &Part| {
        let part = match part {
            Part::Body => "body",
            Part::Response => "response",
            Part::Result => "result",
        };
        format!("the {part} of call {}", call_number(case, *call))
    };
    match op {
        Op::ValidKey { value } => format!("valid_key({})", show(value)),
        Op::Canonical { body } => format!("canonical({})", show(body)),
        Op::Fingerprint { body } => format!("fingerprint({})", show(body)),
        Op::ScopedKey { scope: parts } => format!("scoped_key({})", scope(parts)),
        Op::Classify { store, key, digest } => {
            format!("classify({}.get({}), {})", records(store), string(key), string(digest))
        }
        Op::Remember { store, key, digest, response } => {
            format!(
                "remember({}, {}, {}, {})",
                records(store),
                string(key),
                string(digest),
                show(response)
            )
        }
        Op::Replay { store, key } => format!("replay({}[{}])", records(store), string(key)),
        Op::Execute { store, scope: parts, body, action, edits_body } => {
            let action = match (action, edits_body) {
                (Reply::Returns(response), false) => format!("lambda: {}", show(response)),
                (Reply::Returns(response), true) => {
                    format!("<edits the body, gives {}>", show(response))
                }
                (Reply::Raises(name), false) => format!("<raises {name}>"),
                (Reply::Raises(name), true) => format!("<edits the body, raises {name}>"),
            };
            format!("execute({}, {}, {}, {action})", records(store), scope(parts), show(body))
        }
        Op::Again { call } => {
            format!("call {} again, on the same object", call_number(case, *call))
        }
        Op::Crowd { store, through, count } => {
            let function = if *through == Through::Remember { "remember" } else { "execute" };
            format!("{function} {count} more keys and count {}", records(store))
        }
        Op::Put { store, key, digest, response } => format!(
            "{}[{}] = {{\"fingerprint\": {}, \"response\": {}}}",
            records(store),
            string(key),
            string(digest),
            show(response)
        ),
        Op::Edit { call, part } => format!("edit {}", part_of(call, part)),
        Op::Look { call, part } => format!("read {}", part_of(call, part)),

        Op::Clear { store } => format!("{}.clear()", records(store)),
        Op::Read { store } => format!("read {}", records(store)),
    }
}

/// The op's number among the case's calls, from 1. Ops that are not calls are not counted.
fn call_number(case: &Case, index: usize) -> usize {
    let is_call = |op: &&Op| {
        !matches!(op, Op::Edit { .. } | Op::Look { .. } | Op::Clear { .. } | Op::Read { .. })
    };
    case.ops[..=index].iter().filter(is_call).count()
}
