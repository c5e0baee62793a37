//! Two correct layers. [`CORRECT`] never runs an action twice, and says so when it cannot know the
//! outcome. [`FORWARDING`] runs it again, and lets the provider drop the copy.
//!
//! Each decision is one line, so that a mutant can change one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::interface::{Action, ActionError, Outcome, Request, Trouble};
use super::observation::{Counter, Terms};
use super::provider::Provider;
use super::runner::{Runner, Timing};
use super::subject::{Hooks, ID_PREFIX, InProcess, SAMPLE};
use crate::value::data::Data;

#[derive(Clone, Copy)]
pub struct Design {
    pub scope: fn(&Request) -> String,
    pub fingerprint: fn(&Request) -> String,
    /// Whether a record still counts.
    pub keeps: fn(Age) -> bool,
    pub on_conflict: fn(Age) -> Next,
    pub on_unfinished: fn(Age) -> Next,
    pub on_failed: fn(Age) -> Next,
    /// The key that is passed on to the provider.
    pub onward_key: fn(&Request) -> Option<String>,
    /// What the provider is sent, given the request's body and the number of the attempt.
    pub parameters: fn(Data, usize) -> Data,
    pub run: fn(&Action) -> Result<String, Trouble>,
    pub respond: fn(Result<String, ActionError>) -> Outcome,
    /// What becomes of the claim, given the action's error and whether the client has left.
    pub finish: fn(Option<Trouble>, bool) -> Finish,
    pub replay: fn(Outcome) -> Outcome,
    /// Whether a success goes into the ledger, given whether the record already had one.
    pub books: fn(bool) -> bool,
}

pub const REFUSED: Option<Trouble> = Some(Trouble::Refused);

pub const CORRECT: Design = Design {
    scope: |it| format!("{:?}", (&it.tenant, &it.method, &it.path, &it.key)),
    fingerprint: |it| it.json().to_string(),
    keeps: |_| true,
    on_conflict: |_| Next::Refuse,
    on_unfinished: |age| if age.is_from_before_restart { Next::Refuse } else { Next::Busy },
    on_failed: |_| Next::Run,
    onward_key: |_| None,
    parameters: |body, _| body,
    run: |action| action.attempt(),
    respond: |result| result.map_or_else(Outcome::error, created),
    finish: |error, _| if error == REFUSED { Finish::Fail } else { Finish::Store },
    replay: |stored| stored,
    books: |is_known| !is_known,
};

pub const FORWARDING: Design = Design {
    on_unfinished: |age| if age.is_past_lease { Next::Run } else { Next::Busy },
    onward_key: |it| Some((CORRECT.scope)(it)),
    finish: |error, _| if error.is_some() { Finish::Fail } else { Finish::Store },
    ..CORRECT
};

pub fn created(id: String) -> Outcome {
    Outcome::http(201, &id).header("Location", &format!("/charges/{id}"))
}

/// What is known of a record when a request finds it.
#[derive(Clone, Copy)]
pub struct Age {
    pub is_finished: bool,
    pub is_past_lease: bool,
    pub is_from_before_restart: bool,
    pub is_from_another_instance: bool,
    pub newer_records: usize,
}

#[derive(Clone, Copy)]
pub enum Next {
    Run,
    /// Run, and leave the record as it is.
    RunUnclaimed,
    Busy,
    Refuse,
    /// Refuse, and delete the record.
    Forget,
    /// Answer as if the action had succeeded.
    Pretend,
}

pub enum Finish {
    Store,
    Free,
    /// Keep the record, and mark it as failed.
    Fail,
    /// Leave the claim as it is.
    Leave,
}

struct Record {
    fingerprint: String,
    response: Option<Outcome>,
    has_failed: bool,
    instance: usize,
    /// The store's counts when the record was made.
    leases: usize,
    restarts: usize,
    claims: usize,
}

/// It outlives a restart.
#[derive(Default)]
struct Store {
    records: HashMap<String, Record>,
    leases: usize,
    restarts: usize,
    claims: usize,
    bookings: i64,
}

#[derive(Clone)]
struct Layer {
    design: Design,
    instance: usize,
    store: Arc<Mutex<Store>>,
}

impl Layer {
    fn send(&self, request: &Request, action: Action) -> Outcome {
        let scope = (self.design.scope)(request);
        if let Some(answer) = self.claim(&scope, (self.design.fingerprint)(request)) {
            return answer;
        }
        let mut action =
            (self.design.onward_key)(request).into_iter().fold(action, Action::with_key);
        let attempt = self.with_store(|store| store.claims);
        action.call.parameters = (self.design.parameters)(action.call.parameters, attempt);
        let result = (self.design.run)(&action);
        let finish = (self.design.finish)(result.clone().err(), action.hang_up.has_happened());
        let (is_success, response) =
            (result.is_ok(), (self.design.respond)(result.map_err(Into::into)));
        self.with_store(|store| match (finish, store.records.get_mut(&scope)) {
            (Finish::Store, Some(record)) => {
                let is_known = record.response.replace(response.clone()).is_some();
                store.bookings += i64::from(is_success && (self.design.books)(is_known));
            }
            (Finish::Fail, Some(record)) => record.has_failed = true,
            (Finish::Free, _) => drop(store.records.remove(&scope)),
            _ => {}
        });
        response
    }

    /// `None` if the request now holds the key, and is to run.
    fn claim(&self, scope: &str, fingerprint: String) -> Option<Outcome> {
        let design = &self.design;
        self.with_store(|store| {
            let Store { leases, restarts, claims, .. } = *store;
            let age = |record: &Record| Age {
                is_finished: record.response.is_some(),
                is_past_lease: record.leases < leases,
                is_from_before_restart: record.instance == 0 && record.restarts < restarts,
                is_from_another_instance: record.instance != self.instance,
                newer_records: claims - record.claims - 1,
            };
            let next = match store.records.get(scope).filter(|record| (design.keeps)(age(record))) {
                None => Next::Run,
                Some(record) if record.fingerprint != fingerprint => {
                    (design.on_conflict)(age(record))
                }
                Some(Record { response: Some(stored), .. }) => {
                    store.bookings += i64::from(stored.0.is_success() && (design.books)(true));
                    return Some((design.replay)(stored.clone()));
                }
                Some(record) if record.has_failed => (design.on_failed)(age(record)),
                Some(record) => (design.on_unfinished)(age(record)),
            };
            match next {
                Next::Run => {
                    let (response, has_failed, instance) = (None, false, self.instance);
                    let claim = Record {
                        fingerprint,
                        response,
                        has_failed,
                        instance,
                        leases,
                        restarts,
                        claims,
                    };
                    store.records.insert(scope.to_owned(), claim);
                    store.claims += 1;
                    return None;
                }
                Next::RunUnclaimed => return None,
                Next::Busy => return Some(Outcome::busy()),
                Next::Pretend => return Some(Outcome::done("")),
                Next::Forget => drop(store.records.remove(scope)),
                Next::Refuse => {}
            }
            Some(Outcome::error("this key cannot be used"))
        })
    }

    fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> T) -> T {
        work(&mut self.store.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Design {
    fn hooks(self) -> Hooks<Layer> {
        Hooks {
            open: Arc::new(move || Layer { design: self, instance: 0, store: Arc::default() }),
            send: Arc::new(|layer, request, action| layer.send(&request, action)),
            reopen: Some(Arc::new(|layer| {
                layer.with_store(|store| store.restarts += 1);
                layer.clone()
            })),
            pass_lease: Some(Arc::new(|layer| layer.with_store(|store| store.leases += 1))),
            second: Some(Arc::new(|layer| Layer { instance: 1, ..layer.clone() })),
            bookings: Some(Arc::new(|layer| layer.with_store(|store| store.bookings))),
        }
    }

    /// No design makes a request wait, so no limit of time is ever reached and every run is alike.
    pub fn runner(self) -> Runner {
        let never = Duration::from_secs(60);
        let timing =
            Timing { timeout: never, patience: never, stuck_after: never, ..Timing::default() };
        let provider = Arc::new(Provider::new(ID_PREFIX));
        let endpoint = InProcess::new(self.hooks(), provider.clone(), SAMPLE);
        let terms =
            Terms { counter: Counter::Provider, responses_differ: true, ..Terms::default() };
        Runner::new(Arc::new(endpoint), provider, terms, timing)
    }
}

/// A mutant's design, and the promise that it breaks.
pub struct Replacement {
    pub step: u8,
    pub design: Design,
}

#[cfg(test)]
mod tests {
    use super::{CORRECT, FORWARDING};
    use crate::engine::comparison::Comparison;
    use crate::engine::strategy::Sampling;
    use crate::labs::layer::{scripts, subject};

    #[test]
    fn both_designs_keep_the_promises_in_every_pairing_and_in_longer_scripts() {
        let setup = subject::full_setup();
        let longer =
            Sampling { seed: 1, cases: 300 }.draw(scripts::longer(&setup).unwrap(), "longer");
        for script in scripts::listed(&setup).into_iter().chain(longer) {
            for design in [CORRECT, FORWARDING] {
                let comparison = Comparison::run(&script, &mut design.runner()).unwrap();
                assert_eq!(comparison.deviations, [], "{script:?}");
            }
        }
    }
}
