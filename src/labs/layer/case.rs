//! A script: what a client, the provider and the operator do to a layer, under one new key.

use serde::{Deserialize, Serialize};

/// The length of a UUID, which is what most clients send as a key.
pub const USUAL_KEY_LENGTH: usize = 36;
pub const LONGEST_KEY: usize = 255;
const MOST_EVENTS: usize = 64;
const MOST_COPIES: usize = 16;
const MOST_OTHER_KEYS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Script(pub Vec<Event>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Send(Request, Manner),
    /// The provider answers the calls that it holds.
    Release,
    /// The client closes its connections, while the provider holds a call.
    HangUp,
    /// More than a lease passes.
    Wait,
    /// The first instance is stopped and started, while nothing is running.
    Restart,
    /// The same, while the provider holds a call. That call is never answered.
    Kill,
    /// So many requests succeed under other keys.
    OtherKeys(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Manner {
    Plain,
    /// So many are sent at the same moment.
    Copies(usize),
    /// From now on the provider makes each effect, but holds its answer.
    Held,
    /// The provider refuses, and makes no effect.
    Outage,
    /// The provider makes the effect, and its answer does not arrive.
    Lost(Loss),
    Fails(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// The provider answers 500.
    Error,
    /// The connection drops.
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    /// Wherever the service's own header makes it fail. A Rust action fails after its effect.
    Handler,
    BeforeEffect,
}

/// The default is the user's sample. A witness has only the members that differ from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Request {
    /// From 0. `None` sends no credentials.
    #[serde(skip_serializing_if = "is_usual::tenant")]
    pub tenant: Option<usize>,
    #[serde(skip_serializing_if = "is_usual::operation")]
    pub operation: usize,
    #[serde(skip_serializing_if = "is_usual::key")]
    pub key: Key,
    #[serde(skip_serializing_if = "is_usual::key_length")]
    pub key_length: usize,
    #[serde(skip_serializing_if = "is_usual::body")]
    pub body: Body,
    /// Where it is sent, from 0. Copies are spread over all the instances.
    #[serde(skip_serializing_if = "is_usual::instance")]
    pub instance: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Key {
    Same,
    InCapitals,
    OtherEnding,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Body {
    Sample,
    /// The sample, with members in another order or with other white space.
    Reordered(String),
    Changed(String),
    /// A changed body, and the same in another order. It serves for a sample that has too few members to reorder.
    ChangedAndReordered(String, String),
}

impl Default for Request {
    fn default() -> Request {
        Request {
            tenant: Some(0),
            operation: 0,
            key: Key::Same,
            key_length: USUAL_KEY_LENGTH,
            body: Body::Sample,
            instance: 0,
        }
    }
}

mod is_usual {
    use super::{Body, Key, Request};

    macro_rules! members {
        ($($member:ident: $kind:ty),+) => {$(
            pub fn $member(value: &$kind) -> bool {
                *value == Request::default().$member
            }
        )+};
    }
    members!(tenant: Option<usize>, operation: usize, key: Key, key_length: usize);
    members!(body: Body, instance: usize);
}

impl Request {
    /// Whether the two are the same request, and so must have at most one effect between them.
    pub fn is_same(&self, other: &Request) -> bool {
        self.shares_tenant_and_key(other)
            && self.operation == other.operation
            && self.body.change() == other.body.change()
    }

    /// Whether the two differ only in where they are sent.
    pub fn is_resend_of(&self, other: &Request) -> bool {
        self.is_same(other) && self.body == other.body
    }

    pub fn shares_tenant_and_key(&self, other: &Request) -> bool {
        (self.tenant, self.key, self.key_length) == (other.tenant, other.key, other.key_length)
    }

    /// The key that is sent, given the script's own UUID.
    pub fn key_from(&self, uuid: &str) -> String {
        let mut key: String = uuid.chars().cycle().take(self.key_length).collect();
        match self.key {
            Key::Same => {}
            Key::InCapitals => key.make_ascii_uppercase(),
            Key::OtherEnding => {
                let last = if key.pop() == Some('0') { '1' } else { '0' };
                key.push(last);
            }
        }
        key
    }
}

impl Body {
    pub fn change(&self) -> Option<&str> {
        if let Body::Changed(text) | Body::ChangedAndReordered(text, _) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn text<'a>(&'a self, sample: &'a str) -> &'a str {
        match self {
            Body::Sample => sample,
            Body::Reordered(text) | Body::Changed(text) | Body::ChangedAndReordered(_, text) => {
                text
            }
        }
    }

    pub fn is_reordered(&self) -> bool {
        matches!(self, Body::Reordered(_) | Body::ChangedAndReordered(..))
    }
}

impl Event {
    pub fn plain(request: Request) -> Event {
        Event::Send(request, Manner::Plain)
    }

    pub fn request(&self) -> Option<&Request> {
        if let Event::Send(request, _) = self { Some(request) } else { None }
    }

    pub fn manner(&self) -> Option<Manner> {
        if let Event::Send(_, manner) = self { Some(*manner) } else { None }
    }

    pub fn is_restart(&self) -> bool {
        matches!(self, Event::Restart | Event::Kill)
    }

    pub fn requests(&self) -> usize {
        match self {
            Event::Send(_, Manner::Copies(count)) | Event::OtherKeys(count) => *count,
            Event::Send(..) => 1,
            _ => 0,
        }
    }
}

impl Script {
    pub fn of(request: Request) -> Script {
        Script(vec![Event::plain(request)])
    }

    /// # Panics
    /// If that event sends none.
    pub fn request(&self, index: usize) -> &Request {
        self.0[index].request().expect("the event is a send")
    }

    pub fn sends(&self) -> impl DoubleEndedIterator<Item = &Request> {
        self.0.iter().filter_map(Event::request)
    }

    pub fn has(&self, is_wanted: impl Fn(Manner) -> bool) -> bool {
        self.0.iter().filter_map(Event::manner).any(is_wanted)
    }

    /// Whether the script sends copies at the same moment, so that its result may depend on timing.
    pub fn is_race(&self) -> bool {
        self.has(|manner| matches!(manner, Manner::Copies(_)))
    }

    /// Whether the provider holds its answers once so many events have passed.
    pub fn is_holding(&self, events: usize) -> bool {
        let decides = |event: &Event| match event {
            Event::Send(_, Manner::Held) => Some(true),
            Event::Release | Event::Kill => Some(false),
            _ => None,
        };
        self.0[..events].iter().rev().find_map(decides).unwrap_or(false)
    }

    /// Whether a lease passes while the provider holds its answers.
    pub fn outlasts_lease(&self) -> bool {
        (0..self.0.len()).any(|index| self.0[index] == Event::Wait && self.is_holding(index))
    }

    /// Whether a lease has passed, with nothing held, since the request of this event was last sent.
    pub fn follows_a_lease(&self, index: usize) -> bool {
        let is_resend =
            |it: &usize| self.0[*it].request().is_some_and(|it| it.is_same(self.request(index)));
        let mut since = (0..index).rev().take_while(|earlier| !is_resend(earlier));
        since.any(|earlier| self.0[earlier] == Event::Wait && !self.is_holding(earlier))
    }

    pub fn restarts(&self) -> bool {
        self.0.iter().any(Event::is_restart)
    }

    pub fn has_other_keys(&self) -> bool {
        self.0.iter().any(|event| matches!(event, Event::OtherKeys(_)))
    }

    pub fn is_well_formed(&self) -> bool {
        let fits = |(index, event): (usize, &Event)| match event {
            Event::Send(request, _)
                if !(USUAL_KEY_LENGTH..=LONGEST_KEY).contains(&request.key_length) =>
            {
                false
            }
            Event::Send(_, Manner::Copies(count)) if !(2..=MOST_COPIES).contains(count) => false,
            Event::OtherKeys(count) if !(1..=MOST_OTHER_KEYS).contains(count) => false,
            Event::Send(_, Manner::Plain | Manner::Copies(_)) | Event::Wait => true,
            Event::Release | Event::HangUp | Event::Kill => self.is_holding(index),
            Event::Send(..) | Event::Restart | Event::OtherKeys(_) => !self.is_holding(index),
        };
        self.0.len() <= MOST_EVENTS
            && matches!(self.0.first(), Some(Event::Send(Request { tenant: Some(_), .. }, _)))
            && self.0.iter().enumerate().all(fits)
    }

    pub fn without(&self, is_dropped: impl Fn(&Event) -> bool) -> Script {
        Script(self.0.iter().filter(|event| !is_dropped(event)).cloned().collect())
    }

    pub fn with_each(&self, change: impl Fn(&Event) -> Vec<Event>) -> Script {
        Script(self.0.iter().flat_map(change).collect())
    }

    /// Whether an attempt may end unfinished, so that a lease decides what the retries get.
    pub fn may_leave_a_claim(&self) -> bool {
        self.has(|manner| matches!(manner, Manner::Fails(_) | Manner::Outage | Manner::Lost(_)))
            || self.0.iter().any(|event| matches!(event, Event::Kill | Event::HangUp))
    }

    /// With a wait before its last event, unless it has one.
    pub fn with_wait(&self) -> Option<Script> {
        let (last, before) = self.0.split_last()?;
        (!before.is_empty() && !self.0.contains(&Event::Wait))
            .then(|| Script([before, &[Event::Wait, last.clone()]].concat()))
    }

    /// The same requests one after another, with nothing held and nothing failing.
    pub fn calm(&self) -> Script {
        self.with_each(|event| match event {
            Event::Send(request, Manner::Copies(_)) => vec![Event::plain(request.clone()); 2],
            Event::Send(request, _) => vec![Event::plain(request.clone())],
            Event::Release | Event::HangUp => Vec::new(),
            Event::Kill => vec![Event::Restart],
            other => vec![other.clone()],
        })
    }
}
