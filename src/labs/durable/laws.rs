//! The seven steps, each with a law for every topic that applies to it.

use proptest::prelude::*;

use super::case::{Case, Function, Scenario};
use super::model::{self, Expected, Kind};
use super::topic::{self, Topic};
use super::{advice, scenarios};
use crate::engine::comparison::DeviationRef;
use crate::engine::law::{Law, Step, law};
use crate::engine::materials::Advice;
use crate::engine::strategy::{Cases, pick, with_sweep};

const MOST_DRAWN_TURNS: usize = 6;

/// The end of a law's name, and its sentence unless the step words it in its own way.
macro_rules! words {
    (suffix Simplest) => {
        "simplest"
    };
    (suffix Writes) => {
        "writes"
    };
    (suffix Replay) => {
        "replay"
    };
    (suffix Conflict) => {
        "conflict"
    };
    (suffix Busy) => {
        "busy"
    };
    (suffix Expired) => {
        "expired"
    };
    (suffix Fenced) => {
        "fenced"
    };
    (suffix Unheld) => {
        "unheld"
    };
    (suffix Live) => {
        "keeps-live"
    };
    (suffix Failure) => {
        "failure"
    };
    (suffix CommitsFirst) => {
        "commits-first"
    };
    (suffix Transaction) => {
        "closes"
    };
    (suffix Takeover) => {
        "takeover"
    };
    (suffix Crash) => {
        "crash"
    };
    (suffix Race) => {
        "race"
    };
    (suffix Values) => {
        "values"
    };
    (suffix History) => {
        "history"
    };
    (sentence $topic:ident $own:literal) => {
        $own
    };
    (sentence Writes) => {
        "It changes exactly the rows and columns that the contract names."
    };
    (sentence Replay) => {
        "A finished request gets its stored response, and nothing runs or changes."
    };
    (sentence Conflict) => {
        "A live row with another fingerprint is a conflict, and nothing runs or changes."
    };
    (sentence Busy) => {
        "A request that is still running is busy, and nothing runs or changes."
    };
    (sentence Fenced) => {
        "A row that another owner holds is left alone."
    };
    (sentence Unheld) => {
        "With no row, or one that has a response, it gives False and changes nothing."
    };
    (sentence Live) => {
        "A live row stays, and is not counted."
    };
    (sentence CommitsFirst) => {
        "The action runs with the claim committed, and no transaction open."
    };
    (sentence Transaction) => {
        "It never returns or raises with a transaction open."
    };
    (sentence Takeover) => {
        "If the row is taken over while the action runs, it is left to its new owner."
    };
    (sentence Crash) => {
        "If the worker dies, each moment has happened wholly or not at all."
    };
    (sentence Race) => {
        "It takes effect at one moment, whatever other workers do meanwhile."
    };
    (sentence Values) => {
        "Any text is a scope, digest or owner, and any JSON is a response."
    };
    (sentence History) => {
        "Any sequence of calls is answered from the table alone."
    };
}

macro_rules! steps {
    ($($function:ident $name:literal $prefix:literal $promise:literal $why:literal {
        $($topic:ident $($sentence:literal)?,)+
    })+) => {
        pub static STEPS: [Step<Case>; 7] = [$(Step {
            number: Function::$function as u8,
            function: $name,
            promise: $promise,
            why: $why,
            laws: &[$(priced(
                Topic::$topic,
                law(
                    Function::$function as u8,
                    concat!($prefix, "-", words!(suffix $topic)),
                    words!(sentence $topic $($sentence)?),
                    || cases(Function::$function, Topic::$topic),
                )
                .about(|seen| claims(Topic::$topic, seen)),
            )),+],
        }),+];

        pub const ADVICE: &[Advice] =
            &[$($(advice::of(concat!($prefix, "-", words!(suffix $topic)), Topic::$topic)),+),+];
    };
}

steps! {
    Lookup "lookup" "lookup"
    "Gives `(\"new\", None)` if no live row has the scope, `(\"conflict\", None)` for another fingerprint, `(\"busy\", None)` while the row is held, and otherwise `(\"replay\", response)`. It changes no row."
    "A request that is still running is a fourth state." {
        Simplest "With an empty table, a request is new.",
        Replay,
        Conflict,
        Busy,
        Expired "A row that is not live counts as no row, and is left as it is.",
        Writes "Rows of other scopes make no difference, and no row changes.",
        Transaction,
        Race,
        Values,
        History,
    }
    Claim "claim" "claim"
    "Answers as `lookup` does. On `\"new\"` the row becomes this digest and owner, with no response, until `now + LEASE`. Of overlapping claims only one is told `\"new\"`."
    "To look and then to write is two moments." {
        Simplest "With an empty table, a claim is new and writes a row.",
        Writes,
        Replay,
        Conflict,
        Busy,
        Expired "A row that is not live is replaced whole.",
        Transaction,
        Crash,
        Race,
        Values,
        History,
    }
    Complete "complete" "complete"
    "If `owner` holds the row, stores the response until `now + KEEP` and gives `True`. Otherwise it gives `False`, and nothing changes."
    "A slow worker may wake after its lease has gone to another." {
        Simplest "The owner of a held row can complete it.",
        Writes,
        Fenced,
        Unheld,
        Expired "Its owner holds a row until another takes it, even if it is not live.",
        Transaction,
        Crash,
        Race,
        Values,
        History,
    }
    Release "release" "release"
    "If `owner` holds the row, deletes it and gives `True`. Otherwise it gives `False`, and nothing changes."
    "Cleaning up must not remove another's claim, or a response." {
        Simplest "The owner of a held row can release it.",
        Writes,
        Fenced,
        Unheld,
        Expired "Its owner holds a row until another takes it, even if it is not live.",
        Transaction,
        Crash,
        Race,
        Values,
        History,
    }
    Purge "purge" "purge"
    "Deletes every row that is not live, and gives their number."
    "A row may be claimed again between reading it and deleting it." {
        Simplest "A response that expired long ago is deleted and counted.",
        Writes "Every row that is not live is deleted and counted, held or not.",
        Live,
        Transaction,
        Crash,
        Race,
        History,
    }
    Execute "execute" "leased"
    "Claims at `clock()`, and passes on any answer but `\"new\"`. Otherwise it runs `action()` once, with the claim committed and no transaction open. Then it completes at a new `clock()`, and gives `(\"new\", response)`, or `(\"lost\", None)` if it no longer holds the row. An exception from `action` releases the claim and passes through as it is."
    "An effect outside the database cannot be rolled back." {
        Simplest "A new request runs its action once, and gets its response.",
        CommitsFirst,
        Writes,
        Replay,
        Conflict,
        Busy,
        Expired "A row that is not live counts as no row.",
        Failure "An exception from the action releases the claim, and passes through as it is.",
        Transaction,
        Takeover,
        Crash,
        Race,
        Values,
        History,
    }
    ExecuteAtomic "execute_atomic" "atomic"
    "Answers as `lookup` does. On `\"new\"` it runs `action(db)` once, which writes to other tables, and gives `(\"new\", response)`. Those writes and a completed row, until `now + KEEP`, commit together or not at all. An exception from `action` passes through and leaves nothing."
    "An effect in the same database can happen exactly once." {
        Simplest "A new request runs its action once, and gets its response.",
        Writes,
        Replay,
        Conflict,
        Busy,
        Expired "A row that is not live counts as no row.",
        Failure "An exception from the action leaves nothing, and passes through as it is.",
        Transaction,
        Crash,
        Race,
        Values,
        History,
    }
}

const fn priced(topic: Topic, law: Law<Case>) -> Law<Case> {
    let law = if matches!(topic, Topic::Values) { law } else { law.core() };
    match topic {
        Topic::Expired
        | Topic::Failure
        | Topic::Takeover
        | Topic::Crash
        | Topic::Race
        | Topic::Values => law.control(control),
        Topic::History => law.last_resort(),
        _ => law,
    }
}

fn claims(topic: Topic, seen: DeviationRef<Case>) -> bool {
    let scenario = &seen.comparison.case.0[seen.deviation.index];
    match (topic, &seen.deviation.kind) {
        (Topic::Transaction, Kind::LeftOpen(_)) | (Topic::CommitsFirst, Kind::Uncommitted(_)) => {
            true
        }
        // One wrong column should not cost all of a step's marks, but writing nothing at all should.
        (Topic::Simplest, Kind::Wrong(fault)) => {
            let is_untouched =
                model::normal(&seen.observed().tables) == model::starting_tables(scenario);
            *scenario == scenarios::simplest(scenario.judged().function)
                && (is_untouched || !matches!(fault.expected, Expected::Tables(_)))
        }
        (_, Kind::Wrong(_)) => topic == topic::of(scenario),
        _ => false,
    }
}

fn cases(function: Function, topic: Topic) -> Cases<Case> {
    let is_wanted = move |scenario: &&Scenario| match (topic, topic::of(scenario)) {
        (Topic::Simplest, _) => **scenario == scenarios::simplest(function),
        (Topic::CommitsFirst, own) => matches!(own, Topic::Writes | Topic::Expired),
        (Topic::Transaction, own) => {
            scenario.calls.len() == 1
                && scenario.rows.len() < 2
                && !matches!(own, Topic::Values | Topic::Crash)
        }
        (_, own) => own == topic,
    };
    let small = move || scenarios::small(function).iter().filter(is_wanted).cloned();
    let drawn = match topic {
        Topic::Race => scenarios::longer(function, MOST_DRAWN_TURNS, false),
        Topic::Crash => scenarios::longer(function, MOST_DRAWN_TURNS, true),
        Topic::History => scenarios::longer(function, 0, false),
        // The sweep below covers every small scenario, so drawing only the first is enough.
        _ => pick(small().take(1)),
    };
    with_sweep(drawn.boxed(), small(), Case::from)
}

fn control(case: &Case) -> Case {
    let last = &case.0[case.0.len() - 1];
    // With three workers, a crash may only open the way for a race, which the same schedule without the
    // crash would not show. So the plainest races are controls too.
    let may_be_a_race = topic::of(last) == Topic::Crash && last.calls.len() > 2;
    let small = scenarios::small(last.judged().function).iter().filter(|_| may_be_a_race);
    let is_plain = |it: &Scenario| {
        it.rows.is_empty()
            && it.turns.len() <= 2
            && it.calls.iter().all(|call| call.function == last.judged().function)
    };
    let races = small.filter(|it| is_plain(it) && topic::of(it) == Topic::Race);
    Case(topic::controls(last).into_iter().chain(races.cloned()).collect())
}
