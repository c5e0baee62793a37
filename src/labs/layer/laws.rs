//! The four promises. Each is split into laws by the circumstance in which it is tried.

use super::case::{Body, Event, Manner, Request, Script};
use super::model::Fault;
use super::plan::{Plan, plan};
use super::setup::OTHER_KEYS;
use super::{scripts, subject};
use crate::engine::case::Deviation;
use crate::engine::law::{Law, Step, law, laws_of};
use crate::engine::strategy::Cases;

/// Defines `STEPS`, and `plan_of`, which says how a law is tried.
macro_rules! promises {
    ($($step:literal $function:literal $promise:literal $why:literal {
        $($name:literal $sentence:literal $plan:expr $(, $control:expr)?;)+
    })+) => {
        pub static STEPS: [Step<Script>; 4] = [$(Step {
            number: $step,
            function: $function,
            promise: $promise,
            why: $why,
            laws: &[$(
                law($step, $name, $sentence, || cases($plan))
                    .about(|seen| name_of_law_for(seen.comparison.case, seen.deviation) == $name)
                    $(.control($control))?
            ),+],
        }),+];

        pub fn plan_of(law: &Law<Script>) -> Plan {
            match law.name {
                $($($name => $plan,)+)+
                other => unreachable!("{other} is a law of this lab"),
            }
        }
    };
}

/// The law that can hide a slow script's own: a restart, or hundreds of requests, may outlast a lease.
const OUTLASTS_LEASE: Option<&str> = Some("late-runs-once");

const REORDER: Plan = Plan {
    if_none: "the body has no object with two members to reorder",
    ..plan(scripts::reorder)
};
const RESTART: Plan = Plan { hidden_by: OUTLASTS_LEASE, ..plan(scripts::restart) };
const OLD_KEY: Plan = Plan {
    spends_all_requests: true,
    hidden_by: OUTLASTS_LEASE,
    remark: |setup| {
        let sent = Some(setup.other_keys).filter(|sent| *sent < OTHER_KEYS)?;
        Some(format!("Only {sent} other keys were sent; raise --max-requests."))
    },
    ..plan(scripts::old_key)
};
const OPERATIONS: Plan = Plan {
    if_none: "each other operation rejects the sample body",
    remark: |setup| {
        let names = Vec::from_iter(setup.rejecting.iter().map(|index| &*setup.operations[*index]));
        (!names.is_empty()).then(|| format!("The sample body is rejected by {}.", names.join(", ")))
    },
    ..plan(scripts::operations)
};
const BODIES: Plan =
    Plan { is_varied: false, remark: |setup| setup.bodies.remark.clone(), ..plan(scripts::bodies) };

// After a law's plan comes its control: the same script without the law's circumstance.
promises! {
    1 "one effect" "The same request has at most one effect, and a 2xx has exactly one."
    "A client cannot know whether a request arrived, so it must be safe to send it again." {
        "resend-runs-once" "A request has one effect, however often it is resent."
            plan(scripts::resend);
        "reorder-runs-once" "A resend with its members in another order has no second effect."
            REORDER, in_order;
        "conflict-runs-once" "Another request under the key does not make it forget the first."
            plan(scripts::conflict), alone;
        "overlap-runs-once" "A copy that comes while the first is running has no second effect."
            plan(scripts::overlap), Script::calm;
        "race-runs-once" "Copies that are sent at the same moment have one effect."
            plan(scripts::race), Script::calm;
        "late-runs-once" "A resend after more than a lease has no second effect."
            plan(scripts::late), at_once;
        "slow-runs-once" "An action that outlasts the lease has no second effect."
            plan(scripts::slow), at_once;
        "hang-up-runs-once" "A retry after the client hung up has no second effect."
            plan(scripts::hang_up), |script| script.without(|event| *event == Event::HangUp);
        "failure-runs-once" "A retry after the handler failed has no second effect."
            plan(scripts::failure), Script::calm;
        "outage-runs-once" "After the provider refused, a 2xx still means exactly one effect."
            plan(scripts::outage), Script::calm;
        "restart-runs-once" "A resend after a restart has no second effect."
            RESTART, |script| script.without(|event| *event == Event::Restart);
        "kill-runs-once" "A retry after a crash in mid-action has no second effect."
            plan(scripts::kill), unkilled;
        "old-key-runs-once" "A resend after hundreds of other keys has no second effect."
            OLD_KEY, |script| script.without(|event| matches!(event, Event::OtherKeys(_)));
    }
    2 "own response" "Another request never gets the first one's response or effect."
    "A key is chosen by a client, so two different requests can carry the same one." {
        "tenants-apart" "Two tenants can use one key, and each gets its own response."
            plan(scripts::tenants);
        "strangers-apart" "A request with no credentials never gets a tenant's response."
            plan(scripts::stranger);
        "operations-apart" "Another method, path or query is refused, or runs for itself."
            OPERATIONS;
        "bodies-apart" "A changed body is refused, or runs for itself."
            BODIES;
        "bodies-apart-in-flight" "A changed body is told apart even while the first is running."
            plan(scripts::bodies_in_flight), Script::calm;
        "keys-apart" "A request under another key runs, however alike the keys are."
            plan(scripts::keys);
    }
    3 "true replay" "A resend of a finished 2xx gets its body, its Content-Type and its Location."
    "A client that resends has lost the first response, and still needs it." {
        "resend-replays" "A resend gets the first response."
            plan(scripts::resend);
        "later-replays" "A later resend gets the first response, whatever came between."
            plan(scripts::late), |script| Script(vec![Event::plain(script.request(0).clone()); 2]);
        "restart-replays" "A resend after a restart gets the first response."
            plan(scripts::restart), |script| script.without(|event| *event == Event::Restart);
    }
    4 "never stuck" "Once nothing is running and a lease has passed, the same request is not busy."
    "A client that is told to wait for ever can neither finish nor safely start again." {
        "failure-frees-key" "After the handler failed, a retry gets an answer."
            plan(scripts::failure);
        "outage-frees-key" "After the provider refused, a retry gets an answer."
            plan(scripts::outage);
        "hang-up-frees-key" "After the client hung up, a retry gets an answer."
            plan(scripts::hang_up);
        "kill-frees-key" "After a crash in mid-action, a retry gets an answer."
            plan(scripts::kill);
    }
}

pub fn all() -> impl Iterator<Item = &'static Law<Script>> {
    laws_of(&STEPS)
}

pub fn named(name: &str) -> Option<&'static Law<Script>> {
    all().find(|law| law.name == name)
}

pub fn owner(script: &Script, deviation: &Deviation<Fault>) -> &'static Law<Script> {
    named(name_of_law_for(script, deviation)).expect("it is one of these laws")
}

/// The law that a deviation belongs to: the one about the most unusual thing that had happened by then.
fn name_of_law_for(script: &Script, deviation: &Deviation<Fault>) -> &'static str {
    let script = Script(script.0[..=deviation.index].to_vec());
    let has = |event: Event| script.0.contains(&event);
    let is_held = script.has(|manner| manner == Manner::Held);
    let outlasts_lease =
        (0..script.0.len()).any(|index| script.0[index] == Event::Wait && script.is_holding(index));
    let had_outage = script.has(|manner| manner == Manner::Outage);
    let first = script.request(0);
    let candidates: &[(bool, &'static str)] = match deviation.kind {
        Fault::SecondEffect | Fault::NoEffect => &[
            (has(Event::Kill), "kill-runs-once"),
            (has(Event::Restart), "restart-runs-once"),
            (has(Event::HangUp), "hang-up-runs-once"),
            (script.has(|manner| matches!(manner, Manner::Fails(_))), "failure-runs-once"),
            (had_outage, "outage-runs-once"),
            (script.0.iter().any(|it| matches!(it, Event::OtherKeys(_))), "old-key-runs-once"),
            (outlasts_lease, "slow-runs-once"),
            (has(Event::Wait), "late-runs-once"),
            (is_held, "overlap-runs-once"),
            (script.is_race(), "race-runs-once"),
            (script.sends().any(|other| !other.is_same(first)), "conflict-runs-once"),
            (script.sends().any(|other| other != first), "reorder-runs-once"),
            (true, "resend-runs-once"),
        ],
        Fault::NotRun { send }
        | Fault::OthersResponse { send }
        | Fault::TurnedAway { send }
        | Fault::RefusedButRun { send } => {
            // When two replies come together the fault may be put on either, so find the one that differs.
            let mut others = [script.request(send)].into_iter().chain(script.sends().rev());
            let other = others.find(|other| !other.is_same(first)).unwrap_or(first);
            let is_changed = other.shares_tenant_and_key(first) && other.body != first.body;
            &[
                (other.tenant.is_none(), "strangers-apart"),
                (other.tenant != first.tenant, "tenants-apart"),
                (other.operation != first.operation, "operations-apart"),
                (is_changed && is_held, "bodies-apart-in-flight"),
                (is_changed, "bodies-apart"),
                (true, "keys-apart"),
            ]
        }
        Fault::NotReplayed { .. } => &[
            (has(Event::Restart) || has(Event::Kill), "restart-replays"),
            (script.0.iter().any(|event| *event != Event::plain(first.clone())), "later-replays"),
            (true, "resend-replays"),
        ],
        Fault::Stuck => &[
            (has(Event::Kill), "kill-frees-key"),
            (has(Event::HangUp), "hang-up-frees-key"),
            (had_outage, "outage-frees-key"),
            (true, "failure-frees-key"),
        ],
    };
    candidates.iter().find(|(fits, _)| *fits).expect("the last always fits").1
}

fn cases(plan: Plan) -> Cases<Script> {
    let setup = subject::full_setup();
    scripts::varied((plan.scripts)(&setup), &setup).into()
}

fn at_once(script: &Script) -> Script {
    script.without(|event| *event == Event::Wait)
}

fn alone(script: &Script) -> Script {
    script.without(|event| event.request().is_some_and(|other| !other.is_same(script.request(0))))
}

fn in_order(script: &Script) -> Script {
    script.with_each(|event| match event {
        Event::Send(request @ Request { body: Body::Reordered(_), .. }, manner) => {
            vec![Event::Send(Request { body: Body::Sample, ..request.clone() }, *manner)]
        }
        other => vec![other.clone()],
    })
}

fn unkilled(script: &Script) -> Script {
    script.with_each(|event| match event {
        Event::Kill => vec![Event::Release, Event::Restart],
        other => vec![other.clone()],
    })
}
