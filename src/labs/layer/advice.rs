//! For each law: what a customer would suffer, and the usual fix.

use super::case::Script;
use super::model::Fault;
use super::profile::Profile;
use crate::engine::counterexample::Counterexample;

pub struct Advice {
    pub harm: &'static str,
    pub fix: &'static str,
}

const CLAIM_FIRST: &str = "Claim the key in one atomic write before the action starts, such as an \
    INSERT on a unique column. Answer 409 to whoever loses, or make them wait.";
const DURABLE: &str =
    "Keep the records in a store that outlives the process, and commit before you respond.";

pub fn of(found: &Counterexample<Script>) -> Advice {
    let (profile, is_of_profile) =
        (found.trace[0].terms.profile, matches!(found.deviation.kind, Fault::Unexpected(_)));
    let (harm, fix) = match found.law.name {
        "order-ignored" => (
            "A client that builds its body again for a retry is refused, or charged twice.",
            "Fingerprint the body as a value, with its members sorted.",
        ),
        "failure-forgotten" if profile == Profile::Lab => (
            "After one error, the customer cannot pay under that key.",
            "Store nothing for an action that failed.",
        ),
        "failure-forgotten" => (
            "A customer is charged, sees an error, retries, and is charged again.",
            "Store the error with the key, and send it again.",
        ),
        _ if is_of_profile => (
            "A client that is written for this profile gets an answer that it does not expect.",
            "Answer as the profile expects. If your design differs on purpose, use --profile any.",
        ),
        "resend-runs-once" => (
            "A customer whose client retries is charged twice.",
            "Store the response under the key, and answer a resend from that record without running the handler.",
        ),
        "reorder-runs-once" => (
            "A client that builds its body again for a retry is charged twice.",
            "Find the record by tenant, operation and key alone. Compare the body afterwards.",
        ),
        "conflict-runs-once" => (
            "After one mistaken request, a retry of the real one charges the customer again.",
            "Leave the first request's record as it is when another request comes under its key.",
        ),
        "overlap-runs-once" => {
            ("A customer who retries a slow payment is charged twice.", CLAIM_FIRST)
        }
        "race-runs-once" => ("A double click charges the customer twice.", CLAIM_FIRST),
        "late-runs-once" => (
            "A customer whose client retries a little later is charged twice.",
            "Let only unfinished claims expire with the lease. Keep a finished record for as long as clients may retry.",
        ),
        "slow-runs-once" => (
            "When the provider is slow, a customer who retries is charged twice.",
            "Renew the lease while the action runs, or pass a key derived from the scope on to the provider.",
        ),
        "hang-up-runs-once" => (
            "A customer whose connection drops in mid-payment is charged again on the retry.",
            "Let the action finish and store its response even if the client has gone.",
        ),
        "failure-runs-once" => (
            "A customer is charged, sees an error, retries, and is charged again.",
            "Free the key only if the action is known to have had no effect. Otherwise store the error, or pass a key derived from the scope on to the provider.",
        ),
        "outage-runs-once" => (
            "During an outage, a customer is told of a payment that was not made exactly once.",
            "Answer 2xx only for an effect that the provider accepted, or that will be retried until it does.",
        ),
        "lost-answer-runs-once" => (
            "The provider charges the customer, its answer is lost, and a retry charges them again.",
            "Pass a key derived from the scope on to the provider. Without one, never call again after a 500 or a dropped connection: answer that the outcome is unknown.",
        ),
        "restart-runs-once" => {
            ("A retry that crosses a deployment charges the customer twice.", DURABLE)
        }
        "kill-runs-once" => (
            "After a crash in mid-payment, the retry charges the customer again.",
            "Pass a key derived from the scope on to the provider, so that it drops the second call. Otherwise answer that the outcome is unknown.",
        ),
        "old-key-runs-once" => (
            "On a busy day, a retry finds its record gone and charges the customer again.",
            "Expire records by their age, and not by how many there are.",
        ),
        "tenants-apart" => (
            "One customer sees another's response, or cannot pay because another used the same key.",
            "Put the tenant in the record's scope, and in any key that you pass on to the provider.",
        ),
        "strangers-apart" => (
            "Anyone who learns a key can read the customer's response.",
            "Check the credentials before you look the key up.",
        ),
        "operations-apart" => (
            "A refund is answered with the response to a charge, and is never made.",
            "Put the method, the path and the query in the scope or in the fingerprint.",
        ),
        "bodies-apart" => (
            "A customer changes the order, is told that it succeeded, and gets the old one.",
            "Store a fingerprint of the whole body with the key, and refuse a request whose fingerprint differs.",
        ),
        "bodies-apart-in-flight" => (
            "A customer who corrects an order at once is told that it succeeded, and gets the old one.",
            "Store the fingerprint with the claim, and compare it before a request waits.",
        ),
        "keys-apart" => (
            "A new payment is taken for a resend. The customer is told that it succeeded, and it is never made.",
            "Find the record by the whole key, with its letter case. Refuse a key that is too long to store.",
        ),
        "provider-keys-apart" => (
            "The provider rejects the call. The customer cannot pay, or has paid for another order.",
            "Give each of a payment's calls a key of its own, and send the same parameters on every attempt. Let no other order take the key over.",
        ),
        "resend-replays" => (
            "A customer who lost the first response does not get all of it on a retry.",
            "Store the body, Content-Type and Location with the key, and send them all again.",
        ),
        "later-replays" => (
            "A customer who retries later does not learn what came of the payment.",
            "Replay only a finished record, and let nothing change or remove it.",
        ),
        "restart-replays" => (
            "A customer whose retry crosses a deployment does not learn what came of the payment.",
            DURABLE,
        ),
        "failure-frees-key" => (
            "After one error, every retry is still told to wait when the lease has passed.",
            "When the handler fails, store the error or free the key.",
        ),
        "outage-frees-key" => (
            "A payment that met an outage can never be made under its key.",
            "When the provider refuses, free the key or store the error.",
        ),
        "lost-answer-frees-key" => (
            "A customer who has been charged is still told to wait when the lease has passed.",
            "When the provider's answer is lost, call again under the same key, or store that the outcome is unknown.",
        ),
        "hang-up-frees-key" => (
            "A customer whose connection dropped is still told to wait when the lease has passed.",
            "Finish the action and its record in a task that the connection cannot cancel.",
        ),
        "kill-frees-key" => (
            "After a crash, the customer is still told to wait when the lease has passed.",
            "Give each claim a lease. Once it has passed, resume the work or answer that the outcome is unknown.",
        ),
        "never-panics" => (
            "The customer gets no answer, and a lock or a claim may be left behind.",
            "Answer with an error instead.",
        ),
        other => unreachable!("{other} is a law of this lab"),
    };
    Advice { harm, fix }
}
