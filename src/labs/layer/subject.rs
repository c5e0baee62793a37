//! A Rust layer in this process, as an endpoint.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::bodies::{self, Variation};
use super::case::Failure;
use super::endpoint::{Call, Endpoint, Stop};
use super::interface::{Action, Outcome, Request};
use super::observation::Reply;
use super::provider::Provider;
use super::runner::Counter;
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
}

pub struct InProcess<S> {
    hooks: Hooks<S>,
    provider: Arc<Provider>,
    sample: String,
    /// Every instance of this script, the running one last. A crash runs no destructor, and the first
    /// may own a temporary folder, so none is dropped before the script ends.
    instances: Mutex<Vec<Arc<S>>>,
}

/// All that can be done to a layer that can be reopened and has a lease.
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
        ..Setup::new(bodies)
    }
}

pub fn full_setup() -> Setup {
    setup(&data_of(&SAMPLE.parse().expect("the sample is JSON")), 8)
}

impl<S> Clone for Hooks<S> {
    fn clone(&self) -> Self {
        let Hooks { open, send, reopen, pass_lease } = self;
        Hooks {
            open: open.clone(),
            send: send.clone(),
            reopen: reopen.clone(),
            pass_lease: pass_lease.clone(),
        }
    }
}

impl<S> InProcess<S> {
    pub fn new(hooks: Hooks<S>, provider: Arc<Provider>, sample: &str) -> InProcess<S> {
        InProcess { hooks, provider, sample: sample.to_owned(), instances: Mutex::default() }
    }

    fn running(&self) -> Arc<S> {
        let instances = self.instances.lock().expect("no holder panics");
        instances.last().expect("a script starts with a reset").clone()
    }
}

impl<S: Send + Sync + 'static> Endpoint for InProcess<S> {
    fn reset(&self) {
        // A new store may pass on the same keys as the last one did, if it makes them from row numbers.
        self.provider.forget_keys();
        let first = Arc::new((self.hooks.open)());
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
        let (provider, hang_up) = (self.provider.clone(), call.hang_up.clone());
        let (action, layer) =
            (Action { provider, failure: call.failure, key: None, hang_up }, self.running());
        call.barrier.iter().for_each(|barrier| barrier.wait());
        let outcome = catch_quietly(|| (self.hooks.send)(&layer, request, action));
        Ok(outcome.unwrap_or_else(|panic| Outcome::http(0, panic.to_string())).0)
    }

    fn restart(&self) -> Result<(), Stop> {
        let next = self.hooks.reopen.as_ref().map(|reopen| Arc::new(reopen(&self.running())));
        self.instances.lock().expect("no holder panics").extend(next);
        Ok(())
    }

    fn pass_lease(&self, _: &mut dyn FnMut()) {
        self.hooks.pass_lease.iter().for_each(|pass| pass(&self.running()));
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
