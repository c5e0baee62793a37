//! What a Rust layer is handed, and what it hands back.

use std::fmt;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread;

use super::case::{Failure, Loss};
use super::endpoint::HangUp;
use super::observation::Reply;
use super::provider::{Answer, Provider, ProviderCall};

/// One request, as a client sent it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// `tenant-1` or `tenant-2`, or empty for a caller with no credentials.
    pub tenant: String,
    /// Such as `POST`.
    pub method: String,
    /// With its query, as in `/charges?currency=usd`.
    pub path: String,
    /// The idempotency key.
    pub key: String,
    /// JSON text.
    pub body: String,
}

impl Request {
    /// The body as a value.
    ///
    /// # Panics
    /// If you have replaced `body` with something that is not JSON.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).expect("the body is JSON")
    }
}

/// The work that must happen once: a call to a payment provider, which samekey plays.
#[derive(Clone)]
pub struct Action {
    pub(super) provider: Arc<Provider>,
    pub(super) failure: Option<Failure>,
    /// Its path and its parameters are the request's.
    pub(super) call: ProviderCall,
    pub(super) hang_up: Arc<HangUp>,
    pub(super) has_failed: Arc<AtomicBool>,
}

/// An [`ActionError`] in more detail, which only the reference and its mutants see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    Refused,
    Handler,
    Lost(Loss),
}

impl From<Trouble> for ActionError {
    fn from(trouble: Trouble) -> ActionError {
        if trouble == Trouble::Refused { ActionError::Refused } else { ActionError::Failed }
    }
}

/// Why an [`Action`] gave no id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionError {
    /// The provider said no. There was no effect, so it is safe to try again.
    Refused,
    /// Something else went wrong. There may have been an effect.
    Failed,
}

impl fmt::Display for ActionError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            ActionError::Refused => "the provider refused",
            ActionError::Failed => "the action failed",
        })
    }
}

impl std::error::Error for ActionError {}

impl Action {
    /// Passes an idempotency key on to the provider. Calls with one key are one effect, with one id.
    ///
    /// To pass one key on for two different requests breaks a law.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Action {
        Action { call: ProviderCall { key: Some(key.into()), ..self.call }, ..self }
    }

    /// Makes an effect, and gives its id. It blocks for as long as a law holds the effect open.
    ///
    /// # Errors
    /// When a law makes it fail.
    pub fn run(&self) -> Result<String, ActionError> {
        Ok(self.attempt()?)
    }

    pub(crate) fn attempt(&self) -> Result<String, Trouble> {
        let answer =
            (self.failure != Some(Failure::BeforeEffect)).then(|| self.provider.call(&self.call));
        let result = match answer {
            Some(Answer::Id(id)) if self.failure.is_none() => Ok(id),
            Some(Answer::Refused | Answer::KeyReused) => Err(Trouble::Refused),
            Some(Answer::Lost(loss)) => Err(Trouble::Lost(loss)),
            Some(Answer::Id(_)) | None => Err(Trouble::Handler),
        };
        self.has_failed.fetch_or(result.is_err(), Ordering::SeqCst);
        result
    }

    /// The same as [`run`](Action::run), without blocking. It works on any runtime.
    ///
    /// # Errors
    /// When a law makes it fail.
    pub async fn run_async(&self) -> Result<String, ActionError> {
        let slot = Arc::new(Mutex::new((None, Waker::noop().clone())));
        let (action, shared) = (self.clone(), slot.clone());
        thread::spawn(move || {
            let result = action.run();
            let mut slot = shared.lock().expect("no holder panics");
            slot.0 = Some(result);
            slot.1.wake_by_ref();
        });
        poll_fn(|context| {
            let mut slot = slot.lock().expect("no holder panics");
            slot.1.clone_from(context.waker());
            slot.0.take().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

impl fmt::Debug for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Action").field("key", &self.call.key).finish_non_exhaustive()
    }
}

/// What the layer answered. Reports show it as an HTTP response.
#[derive(Clone, Debug)]
pub struct Outcome(pub(super) Reply);

impl Outcome {
    /// A success, first or replayed. JSON bodies are compared as values, and others as bytes.
    pub fn done(body: impl AsRef<[u8]>) -> Outcome {
        Outcome::http(200, body)
    }

    /// Another attempt holds the key, and the client should try again later.
    pub fn busy() -> Outcome {
        Outcome::http(409, "busy")
    }

    /// Any final error: a refused request, a failed action, or an outcome that is unknown.
    pub fn error(error: impl fmt::Display) -> Outcome {
        Outcome::http(422, error.to_string())
    }

    /// An HTTP response. 409, 423 and 425 mean busy, and so do 429 and 503 with `Retry-After`.
    pub fn http(status: u16, body: impl AsRef<[u8]>) -> Outcome {
        Outcome(Reply::new(status, body.as_ref(), &[]))
    }

    /// Adds a header. The laws read `Content-Type`, `Location` and `Retry-After`.
    #[must_use]
    pub fn header(self, name: &str, value: &str) -> Outcome {
        Outcome(self.0.with_header(name, value))
    }
}
