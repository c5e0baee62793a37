//! What the client and the provider saw.

use serde::Deserialize;

use super::bodies::{self, Path};
use crate::engine::case::Observation;
use crate::engine::failure::Death;
use crate::value::data::Data;

/// All that happened during one event of a script.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Seen {
    pub happenings: Vec<Happening>,
    /// Whether effects are counted, so that any effect would show among the happenings.
    pub is_counted: bool,
    /// Whether two runs of the handler always give different responses.
    pub responses_differ: bool,
    #[serde(skip)]
    pub death: Option<Death>,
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
    /// An effect, with the id that the provider gave it.
    Effect(String),
    /// A run of the handler, which stands for an effect where there is no provider.
    Run,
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
    meaning: Data,
    /// The media type, without parameters such as `charset`.
    pub content_type: Option<String>,
    pub location: Option<String>,
    has_retry_after: bool,
}

impl Observation for Seen {
    fn died(death: Death) -> Seen {
        Seen { death: Some(death), ..Seen::default() }
    }

    fn death(&self) -> Option<&Death> {
        self.death.as_ref()
    }
}

impl Happening {
    pub fn is_effect(&self) -> bool {
        matches!(self, Happening::Effect(_) | Happening::Run)
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Happening::Effect(_) | Happening::Repeat(_) | Happening::Refusal)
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
        Reply { status, body, meaning, content_type: None, location: None, has_retry_after: false }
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
