//! What a script is played against: a Rust layer in this process, or a service over HTTP.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::case::{Failure, Request};
use super::observation::{Counter, Reply};

/// A barrier gives up after this, or a server that takes one connection at a time would hang it.
const BARRIER_TIMEOUT: Duration = Duration::from_secs(1);

pub trait Endpoint: Send + Sync + 'static {
    /// Is called before each script, or before each batch of scripts that are played together.
    fn reset(&self) {}

    /// Is called on a thread of its own, and may block.
    fn send(&self, call: &Call) -> Result<Reply, Stop>;

    /// Ends the first instance with no warning, and starts it again on the same store.
    fn restart(&self) -> Result<(), Stop>;

    /// Moves the layer's clock on by more than a lease. Is not called if the lease passes in real time.
    fn pass_lease(&self) -> Result<(), Stop> {
        Ok(())
    }

    /// Whatever the layer counts for itself.
    fn counts(&self) -> Result<Counts, Stop> {
        Ok(Counts::default())
    }

    fn instances(&self) -> usize;
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counts {
    /// How often the handler has run.
    pub runs: Option<i64>,
    /// How many effects of its own the layer has made.
    pub bookings: Option<i64>,
}

#[derive(Default)]
pub struct Call {
    pub request: Request,
    pub key: String,
    pub failure: Option<Failure>,
    /// Copies meet here just before they are complete, so that they overlap however quick the layer is.
    pub barrier: Option<Arc<Barrier>>,
    pub hang_up: Arc<HangUp>,
}

/// Why no more scripts can be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfBudget,
    /// Effects come although no request is under way.
    OtherTraffic,
    /// The sample request moves this counter by something other than one.
    Miscounted(Counter, i64),
    Failed(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Stop::OutOfBudget => "the budget of requests ran out; raise --max-requests",
            Stop::OtherTraffic => {
                "could not tell, because effects or runs were counted while samekey was sending \
                 nothing; a background job of the service may be charging again, or something else \
                 may be calling the service or the provider"
            }
            Stop::Miscounted(..) => {
                "the sample request succeeds, but its action was never seen to run"
            }
            Stop::Failed(cause) => cause,
        })
    }
}

impl std::error::Error for Stop {}

pub struct Barrier {
    absent: Mutex<usize>,
    all_here: Condvar,
}

impl Barrier {
    /// `None` for a request that is sent alone.
    pub fn of(copies: usize) -> Option<Arc<Barrier>> {
        (copies > 1)
            .then(|| Arc::new(Barrier { absent: Mutex::new(copies), all_here: Condvar::new() }))
    }

    pub fn wait(&self) {
        let mut absent = self.absent.lock().expect("no holder panics");
        *absent -= 1;
        self.all_here.notify_all();
        drop(self.all_here.wait_timeout_while(absent, BARRIER_TIMEOUT, |absent| *absent > 0));
    }
}

type Listener = Box<dyn FnOnce() + Send>;

/// Tells whoever sends a request that its client has left. It holds `None` once that has happened.
pub struct HangUp(Mutex<Option<Vec<Listener>>>);

impl Default for HangUp {
    fn default() -> HangUp {
        HangUp(Mutex::new(Some(Vec::new())))
    }
}

impl HangUp {
    pub fn happen(&self) {
        let listeners = self.0.lock().expect("no holder panics").take();
        listeners.into_iter().flatten().for_each(|listener| listener());
    }

    pub fn has_happened(&self) -> bool {
        self.0.lock().expect("no holder panics").is_none()
    }

    pub fn then(&self, listener: impl FnOnce() + Send + 'static) {
        match &mut *self.0.lock().expect("no holder panics") {
            Some(listeners) => listeners.push(Box::new(listener)),
            None => listener(),
        }
    }
}
