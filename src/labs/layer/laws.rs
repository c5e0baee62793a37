//! The four promises. Each is split into laws by the circumstance in which it is tried.

use proptest::strategy::Strategy;

use super::case::{Body, Event, Manner, Request, Script};
use super::model::Fault;
use super::{circumstance, scripts, subject};
use crate::engine::case::Deviation;
use crate::engine::law::{Law, Step, law, laws_of};
use crate::engine::strategy::{Cases, one_of, pick};

pub type LayerLaw = &'static Law<Script>;

macro_rules! laws {
    ($step:literal: $($name:literal $sentence:literal $(, $control:expr)?;)+) => {
        [$(
            law($step, $name, $sentence, || cases($name))
                .about(|seen| circumstance::of_fault(seen.comparison.case, seen.deviation) == $name)
                $(.control($control))?
        ),+]
    };
}

macro_rules! promises {
    ($($step:literal $function:literal $promise:literal $why:literal { $($laws:tt)+ })+) => {
        pub static STEPS: [Step<Script>; 4] = [$(Step {
            number: $step,
            function: $function,
            promise: $promise,
            why: $why,
            laws: &laws!($step: $($laws)+),
        }),+];
    };
}

// After a law's sentence comes its control: the same script without the law's circumstance.
promises! {
    1 "one effect" "The same request has at most one effect, and a 2xx has exactly one."
    "A client cannot know whether a request arrived, so it must be safe to send it again." {
        "resend-runs-once" "A request has one effect, however often it is resent.";
        "reorder-runs-once" "A resend that is reordered or respaced has no second effect.",
            in_order;
        "conflict-runs-once" "Another request under the key does not make it forget the first.",
            alone;
        "overlap-runs-once" "A copy that comes while the first is running has no second effect.",
            Script::calm;
        "race-runs-once" "Copies that are sent at the same moment have one effect.",
            Script::calm;
        "late-runs-once" "A resend after more than a lease has no second effect.",
            at_once;
        "slow-runs-once" "An action that outlasts the lease has no second effect.",
            at_once;
        "hang-up-runs-once" "A retry after the client hung up has no second effect.",
            |script| script.without(|event| *event == Event::HangUp);
        "failure-runs-once" "A retry after the handler failed has no second effect.",
            Script::calm;
        "outage-runs-once" "After the provider refused, a 2xx still means exactly one effect.",
            Script::calm;
        "lost-answer-runs-once" "A retry after the provider's answer was lost has no second effect.",
            Script::calm;
        "restart-runs-once" "A resend after a restart has no second effect.",
            |script| script.without(|event| *event == Event::Restart);
        "kill-runs-once" "A retry after a crash in mid-action has no second effect.",
            unkilled;
        "old-key-runs-once" "A resend after hundreds of other keys has no second effect.",
            |script| script.without(|event| matches!(event, Event::OtherKeys(_)));
    }
    2 "own response" "Another request never gets the first one's response or effect."
    "A key is chosen by a client, so two different requests can carry the same one." {
        "tenants-apart" "Two tenants can use one key, and each gets its own response.", resent;
        "strangers-apart" "A request with no credentials never gets a tenant's response.";
        "operations-apart" "Another method, path or query is refused, or runs for itself.",
            resent;
        "bodies-apart" "A changed body is refused, or runs for itself.";
        "bodies-apart-in-flight" "A changed body is told apart even while the first is running.",
            Script::calm;
        "keys-apart" "A request under another key runs, however alike the keys are.";
        "provider-keys-apart" "A key that the provider knows is sent only with the same call.";
    }
    3 "true replay" "A resend of a finished 2xx gets its body, its Content-Type and its Location."
    "A client that resends has lost the first response, and still needs it." {
        "resend-replays" "A resend gets the first response.";
        "later-replays" "A later resend gets the first response, whatever came between.",
            resent;
        "restart-replays" "A resend after a restart gets the first response.",
            |script| unkilled(script).without(Event::is_restart);
    }
    4 "never stuck" "Once nothing is running and a lease has passed, the same request is not busy."
    "A client that is told to wait for ever can neither finish nor safely start again." {
        "failure-frees-key" "After the handler failed, a retry gets an answer.";
        "outage-frees-key" "After the provider refused, a retry gets an answer.";
        "lost-answer-frees-key" "After the provider's answer was lost, a retry gets an answer.";
        "hang-up-frees-key" "After the client hung up, a retry gets an answer.";
        "kill-frees-key" "After a crash in mid-action, a retry gets an answer.";
        "never-panics" "The layer does not panic, unless its action has failed.";
    }
}

/// The laws that only a strict profile has.
static OF_PROFILES: [&[Law<Script>]; 3] = [
    &laws!(2: "changed-body-refused" "The same key with another body is refused.", alone;),
    &laws!(3: "order-ignored" "Member order and white space do not make another request.", in_order;),
    &laws!(4: "failure-forgotten" "After the handler fails, a retry runs it again.", Script::calm;),
];

/// Those of the four promises, and then the profiles' own.
pub fn all() -> impl Iterator<Item = LayerLaw> {
    laws_of(&STEPS).chain(OF_PROFILES.into_iter().flatten())
}

pub fn is_promise(law: LayerLaw) -> bool {
    laws_of(&STEPS).any(|other| other == law)
}

pub fn named(name: &str) -> Option<LayerLaw> {
    all().find(|law| law.name == name)
}

pub fn owner(script: &Script, deviation: &Deviation<Fault>) -> LayerLaw {
    named(circumstance::of_fault(script, deviation)).expect("it is one of these laws")
}

/// Those of `scripts` that try a law with nothing else unusual in them. It holds only if these are seen to hold.
pub fn own_scripts<'a>(law: &str, scripts: &'a [Script]) -> Vec<&'a Script> {
    let extras = |script: &Script| {
        let is_other = script.sends().any(|other| !other.is_same(script.request(0)));
        let unusual = script
            .0
            .iter()
            .filter(|it| it.manner() != Some(Manner::Plain) && **it != Event::Release);
        // A wait is no extra if an attempt may have left a claim, since either time may show the fault.
        let is_needed = |event: &&Event| **event == Event::Wait && script.may_leave_a_claim();
        (unusual.filter(|event| !is_needed(event)).count(), is_other)
    };
    let trying = scripts.iter().filter(|script| circumstance::tried_by(script).contains(&law));
    // A later replay is one after a lease, although other requests may come between too.
    let trying: Vec<_> =
        trying.filter(|it| law != "later-replays" || it.0.contains(&Event::Wait)).collect();
    let fewest = trying.iter().map(|script| extras(script)).min();
    trying.into_iter().filter(|script| Some(extras(script)) == fewest).collect()
}

fn cases(law: &'static str) -> Cases<Script> {
    let setup = subject::full_setup();
    let listed = scripts::listed(&setup);
    let own = own_scripts(law, &listed).into_iter().cloned();
    let trying = listed.iter().filter(|script| circumstance::tried_by(script).contains(&law));
    let longer = scripts::longer(&setup).expect("all can be done to the reference");
    one_of![8 => pick(own), 7 => pick(trying.cloned()), 1 => longer].into()
}

fn at_once(script: &Script) -> Script {
    script.without(|event| *event == Event::Wait)
}

fn resent(script: &Script) -> Script {
    Script(vec![Event::plain(script.request(0).clone()); 2])
}

fn alone(script: &Script) -> Script {
    script.without(|event| event.request().is_some_and(|other| !other.is_same(script.request(0))))
}

fn in_order(script: &Script) -> Script {
    script.with_each(|event| match event {
        Event::Send(request, manner) if request.body.is_reordered() => {
            let body =
                request.body.change().map_or(Body::Sample, |text| Body::Changed(text.to_owned()));
            vec![Event::Send(Request { body, ..request.clone() }, *manner)]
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
