//! Tests your own idempotency layer, by the effects that it lets through.
//!
//! A layer takes a [`Request`], and either runs an [`Action`] or answers from a record. samekey plays
//! the payment provider behind the action, so it can count effects, refuse one, or hold one open
//! while a copy of the request arrives. [`layer_laws!`](crate::layer_laws) makes the tests.
//!
//! ```
//! use std::collections::HashMap;
//! use std::sync::Mutex;
//!
//! use samekey::layer::{Layer, Outcome};
//!
//! // This layer finds a record by the key alone.
//! let layer = Layer::new(|| Mutex::new(HashMap::new()), |records, request, action| {
//!     let mut records = records.lock().unwrap();
//!     let result = records.entry(request.key).or_insert_with(|| action.run());
//!     result.clone().map_or_else(Outcome::error, Outcome::done)
//! });
//! assert!(layer.check().broken().any(|law| law == "tenants-apart"));
//! ```

mod report;

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::budget::Budget;
use crate::engine::strategy::Sampling;
use crate::engine::{audit_log, witness};
use crate::labs::layer::check::Checker;
pub use crate::labs::layer::interface::{Action, ActionError, Outcome, Request};
use crate::labs::layer::laws;
use crate::labs::layer::observation::{Counter, Terms};
use crate::labs::layer::provider::Provider;
use crate::labs::layer::runner::{Runner, Timing};
use crate::labs::layer::setup::Setup;
use crate::labs::layer::subject::{self, Hooks, ID_PREFIX, InProcess, SAMPLE, unless_hung_up};
use crate::value::data::data_of;
pub use report::Report;

const CASES: u32 = 8;
const TIMING: Timing = Timing {
    timeout: Duration::from_secs(10),
    patience: Duration::from_millis(100),
    stuck_after: Duration::from_secs(2),
    pause: Duration::from_millis(30),
    grace: Duration::from_millis(500),
    long_grace: Duration::from_secs(2),
    outage_grace: Duration::from_secs(2),
    booking_grace: Duration::ZERO,
    settle: Duration::from_millis(2),
    retries: &[Duration::from_millis(20), Duration::from_millis(200)],
};

/// Your layer, joined to the laws. `S` is one running instance of it.
#[must_use]
pub struct Layer<S> {
    hooks: Hooks<S>,
    sample: String,
    skipped: Vec<String>,
}

impl<S: Send + Sync + 'static> Layer<S> {
    /// `open` makes an instance with an empty store, and is called for each batch of scripts.
    ///
    /// `send` hands it one request, with the action to run for it. Several threads call it at once.
    pub fn new(
        open: impl Fn() -> S + Send + Sync + 'static,
        send: impl Fn(&S, Request, Action) -> Outcome + Send + Sync + 'static,
    ) -> Layer<S> {
        let (reopen, pass_lease, second, bookings) = Default::default();
        let hooks = Hooks {
            open: Arc::new(open),
            send: Arc::new(send),
            reopen,
            pass_lease,
            second,
            bookings,
        };
        Layer { hooks, sample: SAMPLE.to_owned(), skipped: Vec::new() }
    }

    /// The same for an async layer. `block_on` is your runtime's, as in `|work| RUNTIME.block_on(work)`.
    ///
    /// When a client hangs up, the future of `send` is dropped, as an HTTP server drops a handler's.
    pub fn new_async(
        block_on: impl Fn(Pin<Box<dyn Future<Output = Outcome> + '_>>) -> Outcome
        + Send
        + Sync
        + 'static,
        open: impl Fn() -> S + Send + Sync + 'static,
        send: impl AsyncFn(&S, Request, Action) -> Outcome + Send + Sync + 'static,
    ) -> Layer<S> {
        Layer::new(open, move |layer, request, action| {
            block_on(Box::pin(unless_hung_up(&action, send(layer, request, action.clone()))))
        })
    }

    /// Enables the laws about restarts and crashes. `reopen` makes a new instance on the old one's store.
    ///
    /// The old instance is not dropped first, because a crash runs no destructor.
    pub fn reopen(mut self, reopen: impl Fn(&S) -> S + Send + Sync + 'static) -> Layer<S> {
        self.hooks.reopen = Some(Arc::new(reopen));
        self
    }

    /// Sends retries and copies to a second instance too. `open` makes it on the first one's store,
    /// and the two run side by side.
    pub fn second_instance(mut self, open: impl Fn(&S) -> S + Send + Sync + 'static) -> Layer<S> {
        self.hooks.second = Some(Arc::new(open));
        self
    }

    /// Enables the laws that wait. `pass` moves the layer's clock on by more than its lease, which is
    /// the longest that an unfinished attempt may keep a key busy. With no lease, it does nothing.
    pub fn lease(mut self, pass: impl Fn(&S) + Send + Sync + 'static) -> Layer<S> {
        self.hooks.pass_lease = Some(Arc::new(pass));
        self
    }

    /// The JSON body to send, if your layer accepts only certain ones.
    ///
    /// # Panics
    /// If it is not JSON.
    #[track_caller]
    pub fn body(self, json: &str) -> Layer<S> {
        if let Err(error) = json.parse::<crate::value::Value>() {
            panic!("the body is not JSON: {error}");
        }
        Layer { sample: json.to_owned(), ..self }
    }

    /// Leaves a law out.
    ///
    /// # Panics
    /// If no law has that name.
    #[track_caller]
    pub fn skip(mut self, law: &str) -> Layer<S> {
        assert!(
            laws::named(law).is_some_and(laws::is_promise),
            "no law of a layer is named {law:?}"
        );
        self.skipped.push(law.to_owned());
        self
    }

    /// Runs every law.
    pub fn check(&self) -> Report {
        let mut checker = self.checker();
        let laws = checker.check(Sampling { cases: CASES, ..Sampling::default() });
        Report::new(laws, checker)
    }

    /// Runs one witness, as a report prints it.
    ///
    /// # Panics
    /// If it is no witness of a layer's law, or needs a closure that was not given.
    #[track_caller]
    pub fn replay(&self, json: &str) -> Report {
        let read = witness::law_of(json).and_then(|name| {
            let law = laws::named(&name)
                .filter(|law| laws::is_promise(law))
                .ok_or(witness::WitnessError::UnknownLaw(name))?;
            Ok((law, witness::case_of(json, |case| case)?))
        });
        let (law, script) = read.unwrap_or_else(|error| panic!("{error}"));
        let mut checker = self.checker();
        let report = Report::new(checker.replay(law, &script).map(|one| vec![one]), checker);
        assert!(report.unchecked().next().is_none(), "{report}");
        report
    }

    fn checker(&self) -> Checker {
        let sample = data_of(&self.sample.parse().expect("it was checked"));
        let setup = Setup {
            can_restart: self.hooks.reopen.is_some(),
            has_lease: self.hooks.pass_lease.is_some(),
            instances: 1 + usize::from(self.hooks.second.is_some()),
            ..subject::setup(&sample, CASES)
        };
        let provider = Arc::new(Provider::new(ID_PREFIX));
        let endpoint = InProcess::new(self.hooks.clone(), provider.clone(), &setup.bodies.sample);
        let terms = Terms { counter: Counter::Provider, ..Terms::default() };
        let runner = Runner::new(Arc::new(endpoint), provider, terms, TIMING);
        let mut checker = Checker::new(runner, setup, Arc::new(Budget::unlimited()));
        checker.bench.skipped.clone_from(&self.skipped);
        checker.stops_at_first = audit_log::is_on_mutant();
        checker
    }
}

/// Tests a [`Layer`](crate::layer::Layer), as one `#[test]` for each of the four promises.
///
/// ```no_run
/// # use samekey::layer::{Layer, Outcome};
/// # fn layer() -> Layer<()> { Layer::new(|| (), |_, _, _| Outcome::busy()) }
/// samekey::layer_laws!(layer());
/// ```
#[macro_export]
macro_rules! layer_laws {
    ($layer:expr $(,)?) => {
        #[cfg(test)]
        static SAMEKEY_REPORT: ::std::sync::OnceLock<$crate::layer::Report> = ::std::sync::OnceLock::new();
        $crate::layer_laws!(@promises $layer, one_effect 1, own_response 2, true_replay 3, never_stuck 4);
    };
    (@promises $layer:expr, $($test:ident $promise:literal),*) => {$(
        #[test]
        fn $test() {
            SAMEKEY_REPORT.get_or_init(|| $layer.check()).conclude($promise, ::core::stringify!($layer));
        }
    )*};
}
