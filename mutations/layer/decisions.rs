//! Each mutant changes one decision of a correct layer.

use crate::engine::mutant::{Fragment, Mutant};
use crate::labs::layer::case::Loss;
use crate::labs::layer::interface::{ActionError, Outcome, Trouble};
use crate::labs::layer::reference::{
    CORRECT, Design, FORWARDING, Finish, Next, REFUSED, Replacement, created,
};
use crate::value::data::Data;

/// A decision as the reference spells it.
macro_rules! right {
    (scope) => {
        r#"|it| format!("{:?}", (&it.tenant, &it.method, &it.path, &it.key))"#
    };
    (fingerprint) => {
        "|it| it.json().to_string()"
    };
    (keeps) => {
        "|_| true"
    };
    (on_conflict) => {
        "|_| Next::Refuse"
    };
    (on_unfinished) => {
        "|age| if age.is_from_before_restart { Next::Refuse } else { Next::Busy }"
    };
    (on_failed) => {
        "|_| Next::Run"
    };
    (parameters) => {
        "|body, _| body"
    };
    (run) => {
        "|action| action.attempt()"
    };
    (books) => {
        "|is_known| !is_known"
    };
    (onward_key) => {
        "|_| None"
    };
    (respond) => {
        "|result| result.map_or_else(Outcome::error, created)"
    };
    (finish) => {
        "|error, _| if error == REFUSED { Finish::Fail } else { Finish::Store }"
    };
    (replay) => {
        "|stored| stored"
    };
}

macro_rules! mutants {
    ($base:ident: $($id:literal $step:literal $summary:literal $decision:ident: $broken:expr;)+) => {
        &[$(Mutant {
            id: $id,
            summary: $summary,
            python: Fragment { right: right!($decision), broken: stringify!($broken) },
            rust: Replacement { step: $step, design: Design { $decision: $broken, ..$base } },
        }),+]
    };
}

pub const MUTANTS: &[Mutant<Replacement>] = mutants! {
    CORRECT:
    "nothing-stored" 1 "Every claim is freed when its action ends."
        finish: |_, _| Finish::Free;
    "bytes-in-scope" 1 "The record is found by the body's bytes too."
        scope: |it| format!("{:?}", (&it.tenant, &it.method, &it.path, &it.key, &it.body));
    "conflict-frees-key" 1 "Refusing a changed body deletes the first request's record."
        on_conflict: |_| Next::Forget;
    "conflict-overwrites" 1 "A changed body runs, and its record replaces the first one's."
        on_conflict: |_| Next::Run;
    "claim-ignored" 1 "A copy runs if the first has not finished yet."
        on_unfinished: |age| if age.is_from_before_restart { Next::Refuse } else { Next::Run };
    "response-expires" 1 "A finished record ends with its lease."
        keeps: |age| !(age.is_finished && age.is_past_lease);
    "lease-ends-mid-action" 1 "A claim is taken over while its action is still running."
        on_unfinished: |age| match age.is_from_before_restart {
            true => Next::Refuse,
            false => if age.is_past_lease { Next::Run } else { Next::Busy },
        };
    "hang-up-frees" 1 "The claim is freed if the client has left."
        finish: |error, has_left| if has_left || error == REFUSED { Finish::Free } else { Finish::Store };
    "any-error-frees" 1 "The claim is freed after an error that may have had an effect."
        finish: |error, _| if error.is_some() { Finish::Free } else { Finish::Store };
    "dropped-answer-frees" 1 "A connection that drops after the charge is taken for a refusal."
        finish: |error, _| match error {
            Some(Trouble::Refused | Trouble::Lost(Loss::Dropped)) => Finish::Fail,
            _ => Finish::Store,
        };
    "provider-error-frees" 1 "A 500 after the charge is taken for a refusal."
        finish: |error, _| match error {
            Some(Trouble::Refused | Trouble::Lost(Loss::Error)) => Finish::Fail,
            _ => Finish::Store,
        };
    "client-retries-bare" 1 "The provider's client tries again after a lost answer, with no key."
        run: |action| match action.attempt() {
            Err(Trouble::Lost(_)) => action.attempt(),
            result => result,
        };
    "failed-row-unclaimed" 1 "A retry after a refusal runs without claiming the record, so copies of it all run."
        on_failed: |_| Next::RunUnclaimed;
    "claim-in-one-process" 1 "A claim keeps out only the copies that come to the same instance."
        on_unfinished: |age| match age.is_from_before_restart {
            true => Next::Refuse,
            false => if age.is_from_another_instance { Next::Run } else { Next::Busy },
        };
    "replay-booked" 1 "A replay goes into the ledger again."
        books: |_| true;
    "refusal-reported-ok" 1 "A refusal by the provider is answered with a success."
        respond: |result| match result {
            Err(ActionError::Refused) => Outcome::done("pending"),
            result => result.map_or_else(Outcome::error, created),
        };
    "responses-in-memory" 1 "A restart loses the finished records."
        keeps: |age| !(age.is_finished && age.is_from_before_restart);
    "crash-runs-again" 1 "A claim that a crash left is run again, with no key for the provider."
        on_unfinished: |age| if age.is_from_before_restart { Next::Run } else { Next::Busy };
    "cache-of-256" 1 "Only the newest 256 records are kept."
        keeps: |age| age.newer_records < 256;
    "scope-without-tenant" 2 "Two tenants share the records of one key."
        scope: |it| format!("{:?}", (&it.method, &it.path, &it.key));
    "client-key-passed-on" 2 "The provider is sent the client's own key, which another tenant can use too."
        onward_key: |it| Some(it.key.clone());
    "anonymous-as-first" 2 "A caller with no credentials is taken for the default tenant."
        scope: |it| format!("{:?}", (it.tenant.as_str().max("tenant-1"), &it.method, &it.path, &it.key));
    "scope-without-method" 2 "POST and PUT share the records of one key."
        scope: |it| format!("{:?}", (&it.tenant, &it.path, &it.key));
    "scope-without-query" 2 "The query is in neither the scope nor the fingerprint."
        scope: |it| format!("{:?}", (&it.tenant, &it.method, it.path.split('?').next(), &it.key));
    "amount-fingerprinted" 2 "Only the amount is compared."
        fingerprint: |it| it.json()["amount"].to_string();
    "fingerprint-untyped" 2 "A number and its digits as a text have one fingerprint."
        fingerprint: |it| it.json().to_string().replace('"', "");
    "added-member-ignored" 2 "A member that the layer does not know is left out of the fingerprint."
        fingerprint: |it| {
            let body = it.json();
            format!("{} {} {}", body["amount"], body["card"]["last4"], body["card"]["tags"])
        };
    "in-flight-unchecked" 2 "A changed body is accepted while the first is running."
        on_conflict: |age| if age.is_finished { Next::Refuse } else { Next::Pretend };
    "key-column-of-64" 2 "The store cuts a key off at 64 characters."
        scope: |it| format!("{:?}{:.64}", (&it.tenant, &it.method, &it.path), it.key);
    "key-column-caseless" 2 "The store compares keys without their letter case."
        scope: |it| format!("{:?}", (&it.tenant, &it.method, &it.path, it.key.to_lowercase()));
    "location-not-stored" 3 "A replay has the body, and no Location."
        replay: |stored| Outcome::http(stored.0.status, stored.0.body);
    "duplicate-is-an-error" 3 "A resend is told only that it is a duplicate."
        replay: |_| Outcome::error("duplicate");
    "claim-replayed" 3 "A copy gets the empty response of a record that is not finished."
        on_unfinished: |age| if age.is_from_before_restart { Next::Refuse } else { Next::Pretend };
    "failure-leaves-claim" 4 "A failed action leaves its claim in place."
        finish: |error, _| match error {
            Some(Trouble::Handler) => Finish::Leave,
            error => if error == REFUSED { Finish::Fail } else { Finish::Store },
        };
    "refusal-leaves-claim" 4 "A refusal by the provider leaves the claim in place."
        finish: |error, _| if error == REFUSED { Finish::Leave } else { Finish::Store };
    "hang-up-leaves-claim" 4 "Nothing is stored once the client has left."
        finish: |error, has_left| match has_left {
            true => Finish::Leave,
            false => if error == REFUSED { Finish::Fail } else { Finish::Store },
        };
    "lost-answer-sticks" 4 "A lost answer leaves the claim in place."
        finish: |error, _| match error {
            Some(Trouble::Lost(_)) => Finish::Leave,
            error => if error == REFUSED { Finish::Fail } else { Finish::Store },
        };
    "failed-row-goes-stale" 4 "A failed record can be retried only within its lease."
        on_failed: |age| if age.is_past_lease { Next::Busy } else { Next::Run };
    "conflict-panics" 4 "A changed body makes the layer panic."
        on_conflict: |_| unreachable!("a key has one body");
    "claim-without-lease" 4 "A claim that a crash left is busy for ever."
        on_unfinished: |_| Next::Busy;
};

/// Mistakes in a layer that passes a key on to the provider.
pub const FORWARDING_MUTANTS: &[Mutant<Replacement>] = mutants! {
    FORWARDING:
    "takeover-ignores-body" 2 "Another order takes over an abandoned claim, and its key for the provider."
        on_conflict: |age| if age.is_past_lease && !age.is_finished { Next::Run } else { Next::Refuse };
    "parameters-drift" 2 "Each attempt sends the provider one key with another timestamp."
        parameters: |body, attempt| Data::List(vec![body, Data::int(attempt)]);
};
