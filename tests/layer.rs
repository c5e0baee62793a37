//! `samekey::layer`, as a crate with a layer of its own uses it.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use samekey::layer::{Action, ActionError, Layer, Outcome, Request};

/// For each scope, the body and the response, once there is one.
type Records = Arc<Mutex<HashMap<String, (serde_json::Value, Option<Outcome>)>>>;

fn scope(request: &Request) -> String {
    format!("{:?}", [&request.tenant, &request.method, &request.path, &request.key])
}

fn known(records: &Records, request: &Request) -> Option<Outcome> {
    let mut records = records.lock().unwrap();
    match records.get(&scope(request)) {
        Some((body, _)) if *body != request.json() => Some(Outcome::error("another request")),
        Some((_, response)) => Some(response.clone().unwrap_or_else(Outcome::busy)),
        None => records.insert(scope(request), (request.json(), None)).and(None),
    }
}

fn stored(records: &Records, request: &Request, result: Result<String, ActionError>) -> Outcome {
    let response = result.map_or_else(Outcome::error, Outcome::done);
    records.lock().unwrap().insert(scope(request), (request.json(), Some(response.clone())));
    response
}

fn careful(records: &Records, request: Request, action: Action) -> Outcome {
    known(records, &request).unwrap_or_else(|| stored(records, &request, action.run()))
}

/// A restart turns each claim into an error, because its outcome is unknown.
fn recovered(records: &Records) -> Records {
    let mut copy = records.lock().unwrap().clone();
    copy.values_mut()
        .for_each(|(_, response)| _ = response.get_or_insert(Outcome::error("unknown")));
    Arc::new(Mutex::new(copy))
}

fn sound() -> Layer<Records> {
    Layer::new(Records::default, careful).reopen(recovered).lease(|_| ())
}

samekey::layer_laws!(sound());

struct Unpark(Thread);
impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
fn block_on(mut work: Pin<Box<dyn Future<Output = Outcome> + '_>>) -> Outcome {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match work.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => thread::park(),
        }
    }
}

fn broken<S: Send + Sync + 'static>(layer: Layer<S>) -> Vec<&'static str> {
    layer.check().broken().collect()
}

#[test]
fn what_was_not_tried_is_named_with_the_method_that_would_try_it() {
    let report = Layer::new(Records::default, careful).skip("late-runs-once").check();
    report.assert_held();
    assert_eq!(report.unchecked().count(), 6, "{report}");
    assert!(report.to_string().contains("not checked: kill-frees-key: give Layer::reopen"));
    assert_eq!(sound().check().unchecked().count(), 0);
}

#[test]
fn a_layer_that_makes_copies_wait_is_sound() {
    let waits = |records: &Records, request: Request, action: Action| {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        careful(records, request, action)
    };
    Layer::new(Records::default, waits).lease(|_| ()).check().assert_held();
}

#[test]
fn a_gap_between_the_check_and_the_claim_is_found_and_its_witness_repeats() {
    let layer = || {
        Layer::new(Records::default, |records, request, action| {
            if records.lock().unwrap().contains_key(&scope(&request)) {
                return careful(records, request, action);
            }
            thread::sleep(Duration::from_millis(2));
            known(records, &request);
            stored(records, &request, action.run())
        })
        .skip("old-key-runs-once")
    };
    let report = layer().check();
    assert_eq!(Vec::from_iter(report.broken()), ["race-runs-once"]);
    let text = report.to_string();
    let witness = text.split_once("r#\"").unwrap().1.split_once("\"#").unwrap().0;
    for _ in 0..10 {
        assert_eq!(Vec::from_iter(layer().replay(witness).broken()), ["race-runs-once"]);
    }
    sound().replay(witness).assert_held();
}

#[test]
fn restarts_are_tried_on_the_store_that_reopen_gives() {
    assert_eq!(broken(sound().reopen(|_| Records::default())), ["restart-runs-once"]);
    assert_eq!(broken(sound().reopen(Records::clone)), ["kill-frees-key"]);
}

#[test]
fn a_hang_up_drops_the_future_of_an_async_layer() {
    let layer = Layer::new_async(
        block_on,
        Records::default,
        async |records: &Records, request, action: Action| match known(records, &request) {
            Some(answer) => answer,
            None => stored(records, &request, action.run_async().await),
        },
    );
    assert_eq!(broken(layer.lease(|_| ())), ["hang-up-frees-key"]);
}

#[test]
#[should_panic(expected = "its action was never seen to run")]
fn a_layer_that_never_runs_its_action_does_not_pass() {
    Layer::new(|| (), |(), _, _| Outcome::done("ok")).check().assert_held();
}

#[test]
#[should_panic(expected = "rejects the sample body")]
fn a_layer_that_refuses_everything_does_not_pass() {
    Layer::new(|| (), |(), _, _| Outcome::error("no")).check().assert_held();
}

#[test]
#[should_panic(expected = "give Layer::reopen")]
fn a_witness_that_cannot_be_played_does_not_pass() {
    let witness = r#"{"version":1,"law":"restart-runs-once","ops":[{"send":[{},"plain"]},"restart",{"send":[{},"plain"]}]}"#;
    Layer::new(Records::default, careful).replay(witness).assert_held();
}

#[test]
fn a_key_for_the_provider_may_be_the_number_of_a_row() {
    let numbered = |records: &Records, request: Request, action: Action| {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock();
        let (answer, row) = (known(records, &request), records.lock().unwrap().len());
        drop(turn);
        answer.unwrap_or_else(|| stored(records, &request, action.with_key(row.to_string()).run()))
    };
    Layer::new(Records::default, numbered).check().assert_held();
}

#[test]
fn a_fault_after_a_hang_up_is_not_hidden_by_one_in_overlapping_copies() {
    let layer = Layer::new_async(
        block_on,
        Records::default,
        async |records: &Records, request, action: Action| {
            if records.lock().unwrap().contains_key(&scope(&request)) {
                return careful(records, request, action);
            }
            stored(records, &request, action.run_async().await)
        },
    );
    assert!(broken(layer).contains(&"hang-up-runs-once"));
}

#[test]
fn a_copy_that_waits_for_a_lease_and_then_runs_is_found() {
    let layer = Layer::new(
        || (Records::default(), AtomicUsize::new(0)),
        |(records, leases), request, action| {
            let (since, is_running) = (leases.load(SeqCst), || {
                records
                    .lock()
                    .unwrap()
                    .get(&scope(&request))
                    .is_some_and(|(_, response)| response.is_none())
            });
            while is_running() {
                if leases.load(SeqCst) > since {
                    return stored(records, &request, action.run());
                }
                thread::sleep(Duration::from_millis(1));
            }
            careful(records, request, action)
        },
    );
    let pass = |(_, leases): &(_, AtomicUsize)| {
        leases.fetch_add(1, SeqCst);
        thread::sleep(Duration::from_millis(100));
    };
    assert_eq!(broken(layer.lease(pass)), ["slow-runs-once"]);
}

#[test]
fn responses_that_differ_only_by_a_coarse_time_are_no_leak() {
    static CLOCK: AtomicUsize = AtomicUsize::new(0);
    let timed = |records: &Records, request: Request, action: Action| {
        known(records, &request).unwrap_or_else(|| {
            CLOCK.fetch_add(1, SeqCst);
            stored(records, &request, action.run().map(|_| CLOCK.load(SeqCst).to_string()))
        })
    };
    Layer::new(Records::default, timed).check().assert_held();
}

#[test]
fn a_panic_breaks_a_law_unless_the_action_has_failed() {
    let on_conflict = |records: &Records, request: Request, action: Action| {
        let first = records.lock().unwrap().get(&scope(&request)).map(|(body, _)| body.clone());
        assert!(first.is_none_or(|first| first == request.json()));
        careful(records, request, action)
    };
    assert_eq!(broken(Layer::new(Records::default, on_conflict)), ["never-panics"]);
    let on_failure = |records: &Records, request: Request, action: Action| {
        known(records, &request).unwrap_or_else(|| {
            let result = action.run();
            let response = stored(records, &request, result.clone());
            result.map(|_| response).unwrap()
        })
    };
    Layer::new(Records::default, on_failure).check().assert_held();
}

#[test]
fn a_failed_key_is_tried_after_a_lease_with_no_resend_to_heal_it() {
    type Failed = Mutex<HashMap<String, usize>>;
    let send = |(records, failed, leases): &(Records, Failed, AtomicUsize),
                request: Request,
                action: Action| {
        let (own, now) = (scope(&request), leases.load(SeqCst));
        let mut failures = failed.lock().unwrap();
        if failures.get(&own).is_some_and(|since| *since < now) {
            return Outcome::busy();
        }
        failures.remove(&own);
        drop(failures);
        known(records, &request).unwrap_or_else(|| {
            let result = action.run();
            failed
                .lock()
                .unwrap()
                .extend((result == Err(ActionError::Refused)).then_some((own, now)));
            stored(records, &request, result)
        })
    };
    let layer =
        Layer::new(Default::default, send).lease(|(_, _, leases)| _ = leases.fetch_add(1, SeqCst));
    assert_eq!(broken(layer), ["outage-frees-key"]);
}

#[test]
fn a_witness_that_ends_in_a_wait_is_followed_by_a_retry() {
    let witness = r#"{"version":1,"law":"late-runs-once","ops":[{"send":[{},"plain"]},"wait"]}"#;
    sound().replay(witness).assert_held();
    let forgetful = sound().lease(|records| records.lock().unwrap().clear());
    assert!(forgetful.replay(witness).to_string().contains("broken: late-runs-once"));
}

#[test]
fn a_second_instance_shows_records_that_are_not_shared() {
    let layer = || Layer::new(Records::default, careful);
    layer().second_instance(Records::clone).check().assert_held();
    assert!(broken(layer().second_instance(|_| Records::default())).contains(&"resend-runs-once"));
}

#[test]
#[cfg(feature = "durable")]
fn the_durable_reference_keeps_the_four_promises() {
    use samekey::durable::{Executed, LEASE, SCHEMA, execute, rusqlite::Connection};

    type Service = Arc<(tempfile::TempDir, AtomicUsize, AtomicUsize)>;
    fn connect(service: &Service) -> Connection {
        let db = Connection::open(service.0.path().join("records.db")).unwrap();
        db.execute_batch("PRAGMA synchronous = OFF").unwrap();
        db
    }
    let open = || {
        let service: Service = Arc::new((tempfile::tempdir().unwrap(), 0.into(), 0.into()));
        let first = connect(&service);
        first.execute_batch(&format!("PRAGMA journal_mode = WAL; {SCHEMA}")).unwrap();
        (service, Mutex::new(first))
    };
    let layer = Layer::new(open, |(service, _), request, action| {
        let (scope, digest) = (scope(&request), request.json().to_string());
        let (owner, clock) =
            (service.2.fetch_add(1, SeqCst).to_string(), || service.1.load(SeqCst) as i64);
        let charge = || action.with_key(scope.clone() + &digest).run().map(Into::into);
        match execute(&connect(service), &scope, &digest, &owner, charge, clock) {
            Ok(Executed::New(id) | Executed::Replay(id)) => Outcome::done(id.to_string()),
            Ok(Executed::Busy | Executed::Lost) => Outcome::busy(),
            Ok(Executed::Conflict) => Outcome::error("another request"),
            Err(error) => Outcome::error(error),
        }
    });
    let layer = layer.reopen(|(service, _)| (service.clone(), Mutex::new(connect(service))));
    let report =
        layer.lease(|(service, _)| _ = service.1.fetch_add(LEASE as usize, SeqCst)).check();
    report.assert_held();
    assert_eq!(report.unchecked().count(), 0);
}
