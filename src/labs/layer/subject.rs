//! A Rust layer in this process, as an endpoint.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::bodies;
use super::case::Failure;
use super::changes::Variation;
use super::endpoint::{Call, Counts, Endpoint, Stop};
use super::interface::{Action, Outcome, Request};
use super::observation::{Counter, Reply};
use super::provider::{Provider, ProviderCall};
use super::setup::{Bodies, Setup};
use crate::engine::unwind::catch_quietly;
use crate::value::data::{Data, data_of};

pub const SAMPLE: &str = r#"{"amount":5,"card":{"last4":"4242","tags":["a","b"]}}"#;
const OPERATIONS: [&str; 4] =
    ["POST /charges", "POST /refunds", "PUT /charges", "POST /charges?currency=usd"];
pub const ID_PREFIX: &str = "ch_";

type Hook<S, T> = Arc<dyn Fn(&S) -> T + Send + Sync>;
type Sender<S> = dyn Fn(&S, Request, Action) -> Outcome + Send + Sync;

/// The user's closures. `S` is one running instance of the layer.
pub struct Hooks<S> {
    pub open: Arc<dyn Fn() -> S + Send + Sync>,
    pub send: Arc<Sender<S>>,
    pub reopen: Option<Hook<S, S>>,
    pub pass_lease: Option<Hook<S, ()>>,
    pub second: Option<Hook<S, S>>,
    pub bookings: Option<Hook<S, i64>>,
}

pub struct InProcess<S> {
    hooks: Hooks<S>,
    provider: Arc<Provider>,
    sample: String,
    /// Every first instance of this script, the running one last. A crash runs no destructor, and the first
    /// may own a temporary folder, so none is dropped before the script ends.
    instances: Mutex<Vec<Arc<S>>>,
    second: Mutex<Option<Arc<S>>>,
}

/// All that can be done to a layer that can be reopened, has a lease and has a second instance.
pub fn setup(sample: &Data, cases: u32) -> Setup {
    let bodies =
        Bodies::of(sample, Variation::default(), cases, bodies::json).expect("no member is named");
    Setup {
        tenants: 2,
        operations: OPERATIONS.map(String::from).into(),
        failures: &[Failure::Handler, Failure::BeforeEffect],
        counter: Counter::Provider,
        has_lease: true,
        can_restart: true,
        instances: 2,
        is_in_process: true,
        ..Setup::new(bodies)
    }
}

pub fn full_setup() -> Setup {
    setup(&data_of(&SAMPLE.parse().expect("the sample is JSON")), 8)
}

impl<S> Clone for Hooks<S> {
    fn clone(&self) -> Self {
        let Hooks { open, send, reopen, pass_lease, second, bookings } = self;
        Hooks {
            open: open.clone(),
            send: send.clone(),
            reopen: reopen.clone(),
            pass_lease: pass_lease.clone(),
            second: second.clone(),
            bookings: bookings.clone(),
        }
    }
}

impl<S> InProcess<S> {
    pub fn new(hooks: Hooks<S>, provider: Arc<Provider>, sample: &str) -> InProcess<S> {
        InProcess {
            hooks,
            provider,
            sample: sample.to_owned(),
            instances: Mutex::default(),
            second: Mutex::default(),
        }
    }

    fn running(&self) -> Arc<S> {
        let instances = self.instances.lock().expect("no holder panics");
        instances.last().expect("a script starts with a reset").clone()
    }

    /// An earlier panic may have poisoned a lock that the closure needs.
    fn call<T>(&self, hook: Option<&Hook<S, T>>) -> Result<Option<T>, Stop> {
        let result = catch_quietly(|| hook.map(|hook| hook(&self.running())));
        result.map_err(|panic| Stop::Failed(panic.to_string()))
    }
}

impl<S: Send + Sync + 'static> Endpoint for InProcess<S> {
    fn reset(&self) {
        // A new store may pass on the same keys as the last one did, if it makes them from row numbers.
        self.provider.forget_keys();
        let first = Arc::new((self.hooks.open)());
        *self.second.lock().expect("no holder panics") =
            self.hooks.second.as_ref().map(|second| Arc::new(second(&first)));
        *self.instances.lock().expect("no holder panics") = vec![first];
    }

    fn send(&self, call: &Call) -> Result<Reply, Stop> {
        let unknown =
            || Stop::Failed("the witness names an operation that there is not".to_owned());
        let operation = OPERATIONS.get(call.request.operation).ok_or_else(unknown)?;
        let (method, path) = operation.split_once(' ').expect("it has a method and a path");
        let request = Request {
            tenant: call
                .request
                .tenant
                .map_or(String::new(), |index| format!("tenant-{}", index + 1)),
            method: method.to_owned(),
            path: path.to_owned(),
            key: call.key.clone(),
            body: call.request.body.text(&self.sample).to_owned(),
        };
        let action = Action {
            provider: self.provider.clone(),
            failure: call.failure,
            call: ProviderCall {
                method: request.method.clone(),
                path: request.path.clone(),
                key: None,
                parameters: bodies::meaning(&request.body, &[]),
                has_left: None,
            },
            hang_up: call.hang_up.clone(),
            has_failed: Arc::default(),
        };
        let second = self.second.lock().expect("no holder panics").clone();
        let layer = second.filter(|_| call.request.instance > 0).unwrap_or_else(|| self.running());
        let has_failed = action.has_failed.clone();
        call.barrier.iter().for_each(|barrier| barrier.wait());
        let outcome = catch_quietly(|| (self.hooks.send)(&layer, request, action));
        Ok(outcome.map_or_else(
            |panic| {
                let mut reply = Outcome::http(0, panic.to_string()).0;
                reply.is_panic = !has_failed.load(Ordering::SeqCst);
                reply
            },
            |outcome| outcome.0,
        ))
    }

    fn restart(&self) -> Result<(), Stop> {
        let next = self.call(self.hooks.reopen.as_ref())?;
        self.instances.lock().expect("no holder panics").extend(next.map(Arc::new));
        Ok(())
    }

    fn pass_lease(&self) -> Result<(), Stop> {
        self.call(self.hooks.pass_lease.as_ref()).map(drop)
    }

    fn counts(&self) -> Result<Counts, Stop> {
        Ok(Counts { runs: None, bookings: self.call(self.hooks.bookings.as_ref())? })
    }

    fn instances(&self) -> usize {
        1 + usize::from(self.hooks.second.is_some())
    }
}

/// Drops `work` if the client of `action` hangs up first, as an HTTP server drops a handler.
pub async fn unless_hung_up(action: &Action, work: impl Future<Output = Outcome>) -> Outcome {
    let mut work = pin!(work);
    poll_fn(|context| {
        if action.hang_up.has_happened() {
            return Poll::Ready(Outcome::http(0, ""));
        }
        let waker = context.waker().clone();
        action.hang_up.then(move || waker.wake());
        work.as_mut().poll(context)
    })
    .await
}
