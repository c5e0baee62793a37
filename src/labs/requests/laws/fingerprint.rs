//! Step 3.

use super::{Cases, Step, canonical, is_look, law, merges_requests, splits_request};
use crate::engine::strategy::mix;
use crate::labs::requests::case::Op;
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::leniency;
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 3,
    function: "fingerprint",
    promise: "The canonical text, encoded as UTF-8 and hashed with SHA-256: 64 hex digits.",
    why: "A stored fingerprint must survive a restart, which hash() does not.",
    laws: &[
        law(
            3,
            "fingerprint-sha256",
            "A simple body gives the SHA-256 of its canonical text, in hex.",
            simple,
        )
        .about(|seen| canonical::is_simple(seen) || is_empty(seen)),
        law(3, "fingerprint-utf8", "Text beyond ASCII is hashed as UTF-8.", || {
            canonical::texts(call)
        })
        .about(|seen| seen.refusal().is_none() && seen.op().body().is_some_and(has_non_ascii)),
        law(
            3,
            "fingerprint-refuses",
            "A body that canonical refuses is refused here too.",
            refused,
        )
        .about(|seen| seen.refusal().is_some()),
        law(3, "fingerprint-leaves-body", "The body is left as it was.", || {
            canonical::looked_at(call)
        })
        .about(is_look),
        law(
            3,
            "fingerprint-exact",
            "Any body gives the SHA-256 of its whole canonical text.",
            any_body,
        ),
        law(3, "fingerprint-lower-case", "The hex digits are lower case.", simple)
            .lenient(leniency::UPPER_CASE_HEX),
        law(3, "fingerprint-error-type", "A body that is not a dict is a ValueError.", || {
            canonical::non_dicts(call)
        })
        .lenient(leniency::ANY_EXCEPTION),
        law(
            3,
            "fingerprint-tells-apart",
            "Two ordinary bodies have one fingerprint exactly when they mean the same.",
            || canonical::changed_payments(call, true),
        )
        .about(|seen| merges_requests(seen) || splits_request(seen))
        .core(),
    ],
};

fn call(body: Data) -> Op {
    Op::Fingerprint { body }
}

fn has_non_ascii(body: &Data) -> bool {
    body.any(&|part| match part {
        Data::Str(text) => !text.is_ascii(),
        Data::Dict(members) => members.iter().any(|(name, _)| !name.is_ascii()),
        _ => false,
    })
}

/// A wrong digest for `{}`, as opposed to no digest for it.
fn is_empty(seen: DeviationRef) -> bool {
    seen.earlier().is_empty()
        && seen.op().body() == Some(&Data::Dict(Vec::new()))
        && seen.observed().text().is_some()
}

fn simple() -> Cases {
    canonical::simple(call)
}

fn refused() -> Cases {
    mix![1 => canonical::non_dicts(call), 2 => canonical::non_json(call)]
}

fn any_body() -> Cases {
    mix![
        3 => canonical::any_body(call),
        1 => canonical::unsorted(call),
        1 => canonical::lists(call),
        1 => canonical::scalars(call),
    ]
}
