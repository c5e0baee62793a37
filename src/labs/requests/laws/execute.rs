//! Step 8.

use super::execute_cases::{
    after_refusal, body_editing, conflict, crowd, edited, failing, first, invalid, looked_at,
    mistyped, neighbours, read_after_resend, resent, result_edited, retried, simple, stored,
    two_stores,
};
use super::{
    Step, canonical, execute_history, follows_edit, involves_crowd, is_look, law, without_calls,
    without_crowds, without_edits, without_refusals,
};
use crate::labs::requests::case::{Case, Op};
use crate::labs::requests::compare::{DeviationKind, DeviationRef};
use crate::labs::requests::model::{Expectation, Expected, Reason};
use crate::labs::requests::{leniency, strategies};

pub const STEP: Step = Step {
    number: 8,
    function: "execute",
    promise: "Works out scope and fingerprint first. New: runs action() once, remembers the result, \
        gives a copy. Replay: gives a copy of the stored response and does not run action. \
        Conflict: ValueError. An exception from action passes through as it is and leaves no record.",
    why: "Only the count of runs, and what a failure leaves behind, show that it works.",
    laws: &[
        law(8, "execute-responds", "A first request gets the action's response.", simple).about(
            |seen| {
                let is_simple =
                    matches!(seen.op(), Op::Execute { scope, .. } if strategies::is_simple(scope));
                is_simple
                    && canonical::is_simple(seen)
                    && is_first(seen.expectation())
                    && seen.deviation.kind == DeviationKind::Outcome
            },
        ),
        law(
            8,
            "execute-replays",
            "A resend gets the stored response, and the action does not run.",
            resent,
        )
        .about(|seen| is_resend(seen.expectation()) && has_plain_past(seen))
        .essential(),
        law(8, "execute-runs-once", "A new request runs the action exactly once.", first)
            .about(|seen| {
                is_first(seen.expectation())
                    && seen.earlier().is_empty()
                    && seen.deviation.kind == DeviationKind::Runs
            })
            .core(),
        law(
            8,
            "execute-conflict",
            "The same scope with another body is a ValueError, and the action does not run.",
            conflict,
        )
        .about(|seen| seen.refusal() == Some(Reason::Conflict))
        .essential(),
        law(
            8,
            "execute-scopes-apart",
            "Another tenant, method, path or key is another request.",
            neighbours,
        )
        .about(|seen| {
            is_first(seen.expectation()) && !seen.earlier().is_empty() && has_plain_past(seen)
        })
        .control(|case| case.without(|index, _| index + 1 < case.ops.len()))
        .core(),
        law(
            8,
            "execute-stores",
            "The record lies under scoped_key(...), with the body's fingerprint and the response.",
            stored,
        )
        .about(|seen| matches!(seen.op(), Op::Read { .. }) && has_plain_past(seen)),
        law(
            8,
            "execute-checks-request",
            "A bad tenant, path, key or body is refused, and the action does not run.",
            invalid,
        )
        .about(|seen| seen.refusal().is_some_and(|reason| reason != Reason::Conflict)),
        law(8, "execute-refusal-harmless", "A refused request changes no record.", after_refusal)
            .about(|seen| {
                seen.refusal().is_none()
                    && seen.follows(|expectation| expectation.refusal().is_some())
            })
            .control(without_refusals),
        law(8, "execute-error-passes", "The action's exception passes through as it is.", failing)
            .about(|seen| is_failure(seen.expectation()) && has_plain_past(seen))
            .core(),
        law(
            8,
            "execute-failure-forgotten",
            "A failed action leaves no record, so a retry runs.",
            retried,
        )
        .about(|seen| seen.follows(is_failure))
        .control(|case| without_calls(case, is_failure))
        .core(),
        law(
            8,
            "execute-gives-copies",
            "No result shares anything with the record, the action's object or another result.",
            edited,
        )
        .about(follows_edit)
        .control(without_edits),
        law(
            8,
            "execute-leaves-arguments",
            "The body and the action's response are left as they were.",
            looked_at,
        )
        .about(|seen| is_look(seen) && has_plain_past(seen)),
        law(
            8,
            "execute-action-may-edit",
            "If the action edits the body, the original request still replays.",
            body_editing,
        )
        .about(|seen| seen.follows(edits_body))
        .control(without_body_edits),
        law(8, "execute-stores-apart", "Two records dicts share nothing.", two_stores)
            .about(follows_other_store)
            .control(last_store_only),
        law(
            8,
            "execute-never-forgets",
            "No record is ever removed, however many there are.",
            crowd,
        )
        .about(involves_crowd)
        .control(without_crowds),
        law(
            8,
            "execute-any-history",
            "Any sequence of requests, failures and edits goes as the contract says.",
            execute_history::histories,
        ),
        law(
            8,
            "execute-error-type",
            "A bad path, or a body that is not a dict, is a ValueError.",
            mistyped,
        )
        .lenient(leniency::ANY_EXCEPTION),
        law(
            8,
            "execute-two-fields",
            "A record has no fields but fingerprint and response.",
            read_after_resend,
        )
        .lenient(leniency::EXTRA_FIELDS),
        law(
            8,
            "execute-record-apart",
            "Changing a result does not change what the next resend gets.",
            result_edited,
        )
        .about(|seen| is_resend(seen.expectation()) && follows_edit(seen))
        .control(without_edits)
        .core(),
    ],
};

fn is_first(expectation: &Expectation) -> bool {
    matches!(
        (&expectation.op, &expectation.outcome, expectation.runs),
        (Op::Execute { .. }, Expected::Returns(_), 1)
    )
}

fn is_resend(expectation: &Expectation) -> bool {
    matches!(
        (&expectation.op, &expectation.outcome, expectation.runs),
        (Op::Execute { .. }, Expected::Returns(_), 0)
    )
}

fn is_failure(expectation: &Expectation) -> bool {
    expectation.outcome == Expected::ActionError
}

fn edits_body(expectation: &Expectation) -> bool {
    matches!(expectation.op, Op::Execute { edits_body: true, .. })
}

/// Nothing has happened yet but requests that succeeded, all in one store.
fn has_plain_past(seen: DeviationRef) -> bool {
    !follows_other_store(seen)
        && seen.earlier().iter().all(|expectation| match expectation.op {
            Op::Read { .. } | Op::Look { .. } => true,
            _ => (is_first(expectation) || is_resend(expectation)) && !edits_body(expectation),
        })
}

fn follows_other_store(seen: DeviationRef) -> bool {
    seen.follows(|expectation| {
        expectation.op.store().zip(seen.op().store()).is_some_and(|(own, other)| own != other)
    })
}

fn without_body_edits(case: &Case) -> Case {
    let mut case = case.clone();
    for op in &mut case.ops {
        if let Op::Execute { edits_body, .. } = op {
            *edits_body = false;
        }
    }
    case
}

fn last_store_only(case: &Case) -> Case {
    let last = case.ops.last().and_then(Op::store);
    case.without(|_, op| op.store().is_some_and(|store| Some(store) != last))
}
