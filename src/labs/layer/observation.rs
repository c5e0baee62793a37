//! What the client and the provider saw.

use serde::Deserialize;

use super::bodies::{self, Path};
use super::case::Loss;
use super::profile::Profile;
use crate::engine::case::Observation;
use crate::engine::failure::Death;
use crate::value::data::Data;

/// All that happened during one event of a script.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Seen {
    pub happenings: Vec<Happening>,
    pub terms: Terms,
    #[serde(skip)]
    pub death: Option<Death>,
}

/// What the judge must know of the layer, beyond what happened.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Terms {
    /// It is `Nothing` unless any effect would show among the happenings.
    pub counter: Counter,
    /// Whether two runs of the handler always give different responses.
    pub responses_differ: bool,
    pub profile: Profile,
}

/// What tells that a request had an effect. Each tells more than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Counter {
    #[default]
    Nothing,
    /// The service's count of its handler's runs.
    Runs,
    /// The service's count of its own effects, such as the rows of a ledger.
    Bookings,
    Provider,
}

#[derive(Clone, Debug, Deserialize)]
pub enum Happening {
    /// `to` is the index of the event that sent the request.
    Reply {
        to: usize,
        reply: Reply,
    },
    /// This event's request had no reply when the script went on.
    Waiting,
    /// While a lease passes, the last request is sent again.
    Retry,
    /// `charge` tells the calls apart, if the user names several that one payment makes.
    Effect {
        id: String,
        charge: usize,
        /// The very same call was refused before.
        was_refused: bool,
    },
    /// The answer to the effect before this did not arrive.
    Lost(Loss),
    /// A call with a key that the provider knows from another call. It says how they differ.
    KeyReused(String),
    /// The service's count of its own effects moved by so much.
    Booked(i64),
    /// So did its count of the handler's runs. Unlike the other, this is recorded even if it is 0.
    Ran(i64),
    /// A call with a key that the provider knows, and so no new effect.
    Repeat(String),
    Refusal,
    /// The event could not be played as it is written.
    Unplayed,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Reply {
    /// 0 for a dropped connection or a panic.
    pub status: u16,
    pub body: String,
    /// The body as it is compared: a value, without the members that may differ.
    pub meaning: Data,
    /// The media type, without parameters such as `charset`.
    pub content_type: Option<String>,
    pub location: Option<String>,
    has_retry_after: bool,
    /// The layer panicked, and its action had not failed.
    pub is_panic: bool,
}

impl Observation for Seen {
    fn died(death: Death) -> Seen {
        Seen { death: Some(death), ..Seen::default() }
    }

    fn death(&self) -> Option<&Death> {
        self.death.as_ref()
    }
}

impl Seen {
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (usize, &Reply)> + Clone {
        self.happenings.iter().filter_map(Happening::reply)
    }

    pub fn has(&self, is_wanted: impl Fn(&Happening) -> bool) -> bool {
        self.happenings.iter().any(is_wanted)
    }

    /// `None` if the service does not count them.
    pub fn runs(&self) -> Option<i64> {
        let runs = |it: &Happening| if let Happening::Ran(runs) = it { Some(*runs) } else { None };
        self.happenings.iter().filter_map(runs).reduce(|sum, runs| sum + runs)
    }

    pub fn bookings(&self) -> i64 {
        let moved = |it: &Happening| if let Happening::Booked(moved) = it { *moved } else { 0 };
        self.happenings.iter().map(moved).sum()
    }

    /// How many effects the layer's best counter saw.
    pub fn effects(&self, counter: Counter) -> i64 {
        match counter {
            Counter::Nothing => 0,
            Counter::Runs => self.runs().unwrap_or(0),
            Counter::Bookings => self.bookings(),
            Counter::Provider => self.happenings.iter().filter(|it| it.is_effect()).count() as i64,
        }
    }
}

impl Happening {
    pub fn is_effect(&self) -> bool {
        matches!(self, Happening::Effect { .. })
    }

    pub fn is_call(&self) -> bool {
        self.is_effect() || matches!(self, Happening::Repeat(_) | Happening::Refusal)
    }

    pub fn reply(&self) -> Option<(usize, &Reply)> {
        if let Happening::Reply { to, reply } = self { Some((*to, reply)) } else { None }
    }
}

impl Reply {
    pub fn new(status: u16, body: &[u8], ignored: &[Path]) -> Reply {
        let body =
            str::from_utf8(body).map_or_else(|_| body.escape_ascii().to_string(), String::from);
        let meaning = bodies::meaning(&body, ignored);
        let (content_type, location, has_retry_after, is_panic) = Default::default();
        Reply { status, body, meaning, content_type, location, has_retry_after, is_panic }
    }

    /// Headers that no law is about are dropped.
    pub fn with_header(mut self, name: &str, value: &str) -> Reply {
        match name.to_ascii_lowercase().as_str() {
            "content-type" => {
                self.content_type = value.split(';').next().map(|kind| kind.trim().to_lowercase());
            }
            "location" => self.location = Some(value.to_owned()),
            "retry-after" => self.has_retry_after = true,
            _ => {}
        }
        self
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.status, 409 | 423 | 425)
            || (matches!(self.status, 429 | 503) && self.has_retry_after)
    }

    pub fn is_blank(&self) -> bool {
        ["", "null", "{}"].contains(&self.body.trim())
    }

    /// Whether this hands over the body of `first`, under any status.
    pub fn repeats(&self, first: &Reply) -> bool {
        (self.is_success() || !self.is_blank()) && bodies::is_same(&self.meaning, &first.meaning)
    }

    pub fn is_replay_of(&self, first: &Reply) -> bool {
        self.repeats(first)
            && (first.body.is_empty()
                || first.content_type.is_none()
                || self.content_type == first.content_type)
            && (first.location.is_none() || self.location == first.location)
    }
}
