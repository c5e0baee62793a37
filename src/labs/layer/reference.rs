//! A correct layer. It never runs an action twice, and says so when it cannot know the outcome.
//!
//! Each of its decisions is one line of [`CORRECT`], so that a mutant can change one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::interface::{Action, ActionError, Outcome, Request};
use super::provider::Provider;
use super::runner::{Counter, Runner, Timing};
use super::subject::{Hooks, ID_PREFIX, InProcess, SAMPLE};

#[derive(Clone, Copy)]
pub struct Design {
    pub scope: fn(&Request) -> String,
    pub fingerprint: fn(&Request) -> String,
    /// Whether a record still counts.
    pub keeps: fn(Age) -> bool,
    pub on_conflict: fn(Age) -> Next,
    pub on_unfinished: fn(Age) -> Next,
    /// The key that is passed on to the provider.
    pub onward_key: fn(&Request) -> Option<String>,
    pub respond: fn(Result<String, ActionError>) -> Outcome,
    /// What becomes of the claim, given the action's error and whether the client has left.
    pub finish: fn(Option<ActionError>, bool) -> Finish,
    pub replay: fn(Outcome) -> Outcome,
}

pub const REFUSED: Option<ActionError> = Some(ActionError::Refused);

pub const CORRECT: Design = Design {
    scope: |it| format!("{:?}", (&it.tenant, &it.method, &it.path, &it.key)),
    fingerprint: |it| it.json().to_string(),
    keeps: |_| true,
    on_conflict: |_| Next::Refuse,
    on_unfinished: |age| if age.is_from_before_restart { Next::Refuse } else { Next::Busy },
    onward_key: |_| None,
    respond: |result| result.map_or_else(Outcome::error, created),
    finish: |error, _| if error == REFUSED { Finish::Free } else { Finish::Store },
    replay: |stored| stored,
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
    pub newer_records: usize,
}

#[derive(Clone, Copy)]
pub enum Next {
    Run,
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
    /// Leave the claim as it is.
    Leave,
}

struct Record {
    fingerprint: String,
    response: Option<Outcome>,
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
}

#[derive(Clone)]
struct Layer {
    design: Design,
    store: Arc<Mutex<Store>>,
}

impl Layer {
    fn send(&self, request: &Request, action: Action) -> Outcome {
        let scope = (self.design.scope)(request);
        if let Some(answer) = self.claim(&scope, (self.design.fingerprint)(request)) {
            return answer;
        }
        let action = (self.design.onward_key)(request).into_iter().fold(action, Action::with_key);
        let result = action.run();
        let finish = (self.design.finish)(result.clone().err(), action.hang_up.has_happened());
        let response = (self.design.respond)(result);
        self.with_store(|store| match (finish, store.records.get_mut(&scope)) {
            (Finish::Store, Some(record)) => record.response = Some(response.clone()),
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
                is_from_before_restart: record.restarts < restarts,
                newer_records: claims - record.claims - 1,
            };
            let next = match store.records.get(scope).filter(|record| (design.keeps)(age(record))) {
                None => Next::Run,
                Some(record) if record.fingerprint != fingerprint => {
                    (design.on_conflict)(age(record))
                }
                Some(Record { response: Some(stored), .. }) => {
                    return Some((design.replay)(stored.clone()));
                }
                Some(record) => (design.on_unfinished)(age(record)),
            };
            match next {
                Next::Run => {
                    let claim = Record { fingerprint, response: None, leases, restarts, claims };
                    store.records.insert(scope.to_owned(), claim);
                    store.claims += 1;
                    return None;
                }
                Next::Busy => return Some(Outcome::busy()),
                Next::Pretend => return Some(Outcome::done("")),
                Next::Forget => drop(store.records.remove(scope)),
                Next::Refuse => {}
            }
            Some(Outcome::error("this key cannot be used"))
        })
    }

    fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> T) -> T {
        work(&mut self.store.lock().expect("no holder panics"))
    }
}

impl Design {
    fn hooks(self) -> Hooks<Layer> {
        Hooks {
            open: Arc::new(move || Layer { design: self, store: Arc::default() }),
            send: Arc::new(|layer, request, action| layer.send(&request, action)),
            reopen: Some(Arc::new(|layer| {
                layer.with_store(|store| store.restarts += 1);
                layer.clone()
            })),
            pass_lease: Some(Arc::new(|layer| layer.with_store(|store| store.leases += 1))),
        }
    }

    /// No design makes a request wait, so no limit of time is ever reached and every run is alike.
    pub fn runner(self) -> Runner {
        let never = Duration::from_secs(60);
        let timing =
            Timing { timeout: never, patience: never, stuck_after: never, ..Timing::default() };
        let provider = Arc::new(Provider::new(ID_PREFIX));
        let endpoint = InProcess::new(self.hooks(), provider.clone(), SAMPLE);
        let mut runner = Runner::new(Arc::new(endpoint), provider, Counter::Provider, timing);
        runner.responses_differ = true;
        runner
    }
}

/// A mutant's design, and the promise that it breaks.
pub struct Replacement {
    pub step: u8,
    pub design: Design,
}
