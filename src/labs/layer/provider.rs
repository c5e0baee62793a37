//! The payment provider that a layer's action calls. It counts effects, and can refuse, hold or lose them.
//!
//! Scripts that are played together take turns, each on a [`Channel`] of its own. A call belongs to
//! the script that first used its key, even if that has ended, or else to the one whose turn it is.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::bodies;
use super::case::Loss;
use super::observation::Happening;
use super::route::Route;
use crate::value::data::Data;

/// An outage ends at either of these limits, so that a layer which retries until it succeeds can finish.
const MOST_REFUSALS: usize = 5;
const LONGEST_OUTAGE: Duration = Duration::from_secs(2);
const ID_DIGITS: usize = 5;
const MOST_FALLBACKS: usize = 64;

pub struct Provider {
    /// Every id starts with it.
    prefix: String,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Clone)]
pub struct ProviderCall {
    pub method: String,
    pub path: String,
    pub key: Option<String>,
    pub parameters: Data,
    /// Is set once the caller has closed its connection. `None` if there is no connection to watch.
    pub has_left: Option<Arc<AtomicBool>>,
}

pub enum Answer {
    Id(String),
    Refused,
    /// The key is known, with another path or other parameters.
    KeyReused,
    Lost(Loss),
}

/// What the provider does with a script's next charges.
#[derive(Clone, Copy, Default)]
pub enum Mode {
    #[default]
    Answering,
    Holding,
    Refusing {
        until: Instant,
        left: usize,
    },
    Losing(Loss),
}

#[derive(Default)]
struct State {
    /// Each route, with the number of the charge that it makes. While there is none, every write is a charge.
    charges: Vec<(Route, usize)>,
    /// Is `Some` while a payment is watched, and then every write is a charge.
    watched: Option<Vec<ProviderCall>>,
    writes_watched: Vec<Route>,
    /// The writes that came only after a call had been refused or lost, or its caller killed.
    fallbacks: Vec<Fallback>,
    latest_parameters: Option<Data>,
    has_seen_a_key: bool,
    /// The charges that came outside their script's turn, by channel.
    out_of_turn: Vec<(usize, Instant)>,
    has_had_calls_out_of_turn: bool,
    ids: usize,
    /// The id that each path gives when it is read.
    read: HashMap<String, String>,
    keys: HashMap<String, Stored>,
    channels: HashMap<usize, ChannelState>,
    opened: usize,
    turn: usize,
}

#[derive(Clone)]
pub struct Fallback {
    pub route: Route,
    /// It names nothing that the provider has made, as a cancellation or a refund would.
    pub may_be_charge: bool,
}

struct Stored {
    call: ProviderCall,
    /// `None` if the call was refused. It is then kept only to tell whose the next one is.
    id: Option<String>,
    channel: usize,
}

#[derive(Default)]
struct ChannelState {
    /// The runner adds the replies, so that one list has the order of everything.
    log: Vec<Happening>,
    mode: Mode,
    held: Vec<Held>,
}

struct Held {
    /// The caller waits until this is dropped.
    _ticket: Arc<()>,
    has_left: Option<Arc<AtomicBool>>,
    is_killed: bool,
}

/// One script's share of the provider.
#[derive(Clone)]
pub struct Channel {
    provider: Arc<Provider>,
    number: usize,
}

impl Mode {
    pub fn outage() -> Mode {
        Mode::Refusing { until: Instant::now() + LONGEST_OUTAGE, left: MOST_REFUSALS }
    }
}

impl Provider {
    pub fn new(prefix: &str) -> Provider {
        Provider { prefix: prefix.to_owned(), state: Mutex::default(), changed: Condvar::new() }
    }

    /// Blocks for as long as the call is held. A killed caller is blocked until its script ends.
    pub fn call(&self, call: &ProviderCall) -> Answer {
        let (route, mut guard) = (self.route(call), self.lock());
        self.changed.notify_all();
        let state = &mut *guard;
        if !route.is_write() {
            return Answer::Id(self.id_to_read(call, state));
        }
        if let Some(writes) = &mut state.watched {
            writes.push(call.clone());
            let is_new = !state.writes_watched.contains(&route);
            state.writes_watched.extend(is_new.then(|| route.clone()));
        }
        state.has_seen_a_key |= call.key.is_some();
        let stored = call.key.as_ref().and_then(|key| state.keys.get(key));
        let known = stored.and_then(|it| it.id.clone());
        let difference = stored.and_then(|it| it.call.difference(call));
        let owner = stored.filter(|_| difference.is_none()).map(|it| it.channel);
        let (number, charge) = (owner.unwrap_or(state.turn), state.charge(&route));
        let id = known.clone().unwrap_or_else(|| self.new_id(state));
        if number != state.turn && charge.is_some() {
            state.out_of_turn.push((number, Instant::now()));
            state.has_had_calls_out_of_turn = true;
        }
        let mut closed = ChannelState::default();
        let channel = state.channels.get_mut(&number).unwrap_or(&mut closed);
        let mut seen =
            state.writes_watched.iter().chain(state.fallbacks.iter().map(|it| &it.route));
        if channel.has_gone_wrong()
            && state.fallbacks.len() < MOST_FALLBACKS
            && !seen.any(|other| other.resembles(&route))
        {
            let names_an_id = self.is_id(&call.path) || self.is_id(&bodies::json(&call.parameters));
            let may_be_charge = charge.is_none() && !names_an_id && call.method != "DELETE";
            state.fallbacks.push(Fallback { route, may_be_charge });
        }
        if let Some(difference) = difference.filter(|_| known.is_some()) {
            channel.log.push(Happening::KeyReused(difference));
            return Answer::KeyReused;
        }
        let is_refused = charge.is_some() && channel.refuses();
        if let Some(key) = call.key.clone().filter(|_| known.is_none()) {
            let id = (!is_refused).then(|| id.clone());
            state.keys.insert(key, Stored { call: call.clone(), id, channel: number });
        }
        if is_refused {
            channel.log.push(Happening::Refusal);
            return Answer::Refused;
        }
        let Some(charge) = charge else { return Answer::Id(id) };
        state.latest_parameters = Some(call.parameters.clone());
        channel.log.push(match known {
            Some(id) => Happening::Repeat(id),
            None => Happening::Effect { id: id.clone(), charge, was_refused: owner.is_some() },
        });
        match channel.mode {
            Mode::Losing(loss) if channel.log.last().is_some_and(Happening::is_effect) => {
                channel.mode = Mode::Answering;
                channel.log.push(Happening::Lost(loss));
                Answer::Lost(loss)
            }
            Mode::Holding => {
                let (ticket, has_left) = (Arc::new(()), call.has_left.clone());
                channel.held.push(Held { _ticket: ticket.clone(), has_left, is_killed: false });
                let is_held = |_: &mut State| Arc::strong_count(&ticket) > 1;
                let state = self.changed.wait_while(guard, is_held).expect("no holder panics");
                let is_open = state.channels.contains_key(&number);
                if is_open { Answer::Id(id) } else { Answer::Lost(Loss::Dropped) }
            }
            _ => Answer::Id(id),
        }
    }

    pub fn route(&self, call: &ProviderCall) -> Route {
        Route::new(&call.method, &call.path, |segment| self.is_id(segment))
    }

    /// A new channel, which takes the turn.
    pub fn open(self: &Arc<Self>) -> Channel {
        let mut state = self.lock();
        state.opened += 1;
        let number = state.opened;
        state.turn = number;
        state.channels.insert(number, ChannelState::default());
        Channel { provider: self.clone(), number }
    }

    /// Gives the writes that come during `work`, and afterwards until there has been none for `quiet`.
    pub fn watch<T>(&self, work: impl FnOnce() -> (T, Duration)) -> (T, Vec<ProviderCall>) {
        self.lock().watched = Some(Vec::new());
        let ((result, quiet), began) = (work(), Instant::now());
        let count = || self.lock().watched.as_ref().map(Vec::len);
        let mut before = None;
        // Other traffic would never let it fall quiet.
        while std::mem::replace(&mut before, count()) != before && began.elapsed() < quiet * 10 {
            std::thread::sleep(quiet);
        }
        (result, self.lock().watched.take().unwrap_or_default())
    }

    pub fn add_charge(&self, route: Route, number: usize) {
        self.lock().charges.push((route, number));
    }

    pub fn charges(&self) -> Vec<Route> {
        self.lock().charges.iter().map(|(route, _)| route.clone()).collect()
    }

    /// The route of every write that came while a payment was watched, and of every fallback.
    pub fn writes_seen(&self) -> Vec<Route> {
        let state = self.lock();
        state
            .writes_watched
            .iter()
            .chain(state.fallbacks.iter().map(|it| &it.route))
            .cloned()
            .collect()
    }

    pub fn fallbacks(&self) -> Vec<Fallback> {
        self.lock().fallbacks.clone()
    }

    /// The parameters of the latest charge, once.
    pub fn take_parameters(&self) -> Option<Data> {
        self.lock().latest_parameters.take()
    }

    pub fn has_seen_a_key(&self) -> bool {
        self.lock().has_seen_a_key
    }

    pub fn has_had_calls_out_of_turn(&self) -> bool {
        self.lock().has_had_calls_out_of_turn
    }

    /// Gives a booking to a script that has had a charge outside its turn within that time, if one has.
    pub fn book_out_of_turn(&self, within: Duration) -> bool {
        let state = &mut *self.lock();
        state.out_of_turn.retain(|(_, when)| when.elapsed() < within);
        let Some((number, _)) = state.out_of_turn.pop() else { return false };
        state
            .channels
            .get_mut(&number)
            .into_iter()
            .for_each(|it| it.log.push(Happening::Booked(1)));
        true
    }

    pub fn forget_keys(&self) {
        self.lock().keys.clear();
    }

    /// Wakes whoever waits for a caller to leave.
    pub fn notify(&self) {
        self.change(|_| ());
    }

    fn id_to_read(&self, call: &ProviderCall, state: &mut State) -> String {
        let target = format!("{} {}", call.path, bodies::json(&call.parameters));
        let named = call.path.rsplit('/').next().filter(|last| self.is_id(last));
        let known = state.read.get(&target).cloned().or(named.map(String::from));
        let id = known.unwrap_or_else(|| self.new_id(state));
        state.read.insert(target, id.clone());
        id
    }

    fn new_id(&self, state: &mut State) -> String {
        state.ids += 1;
        format!("{}{:0ID_DIGITS$}", self.prefix, state.ids)
    }

    fn is_id(&self, text: &str) -> bool {
        let digits = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count();
        text.match_indices(&self.prefix)
            .any(|(at, prefix)| digits(&text[at + prefix.len()..]) >= ID_DIGITS)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

impl ProviderCall {
    /// What `other` has that this call does not, in words that show no parameter's value.
    pub fn difference(&self, other: &ProviderCall) -> Option<String> {
        if (&self.method, &self.path) != (&other.method, &other.path) {
            return Some("another path".to_owned());
        }
        let (own, others) = (&self.parameters, &other.parameters);
        (!bodies::is_same(own, others)).then(|| {
            let is_changed = |name: &String| match (own.get(name), others.get(name)) {
                (Some(own), Some(other)) => !bodies::is_same(own, other),
                (own, other) => own != other,
            };
            let mut names = [own, others].into_iter().flat_map(bodies::members).map(|it| it.0);
            let name = names.find(is_changed);
            name.map_or("other parameters".to_owned(), |name| format!("another value of {name}"))
        })
    }
}

impl State {
    fn charge(&self, route: &Route) -> Option<usize> {
        let is_usual =
            |(charge, _): &&(Route, usize)| self.writes_watched.iter().any(|it| charge.covers(it));
        let known = self.charges.iter().find(|(charge, _)| charge.covers(route));
        // A charge that no plain payment makes, as at a second acquirer, stands in for one that it does.
        let usual = || self.charges.iter().find(is_usual);
        let known = known.map(|own| Some(own).filter(is_usual).or_else(usual).unwrap_or(own));
        let is_learning = self.charges.is_empty() || self.watched.is_some();
        known.map(|(_, number)| *number).or(is_learning.then_some(0))
    }
}

impl ChannelState {
    fn has_gone_wrong(&self) -> bool {
        self.held.iter().any(|held| held.is_killed)
            || self.log.iter().any(|it| matches!(it, Happening::Refusal | Happening::Lost(_)))
    }

    fn refuses(&mut self) -> bool {
        let Mode::Refusing { until, left: left @ 1.. } = &mut self.mode else { return false };
        *left -= 1;
        Instant::now() < *until
    }
}

impl Held {
    fn has_left(&self) -> bool {
        self.has_left.as_ref().is_none_or(|has_left| has_left.load(Ordering::SeqCst))
    }
}

impl Channel {
    pub fn take_turn(&self) {
        self.provider.lock().turn = self.number;
    }

    pub fn set_mode(&self, mode: Mode) {
        self.with(|own| own.mode = mode);
    }

    /// Answers the calls that are held, and holds no more.
    pub fn release(&self) {
        self.with(|own| {
            own.mode = Mode::Answering;
            own.held.retain(|held| held.is_killed);
        });
    }

    /// How many calls are held for callers that are alive.
    pub fn held(&self) -> usize {
        self.with(|own| own.held.iter().filter(|held| !held.is_killed).count())
    }

    /// After a kill: the calls of callers that leave within that time are never answered, and the
    /// others are. Gives whether all of them left.
    pub fn lose_held_calls(&self, most: Duration) -> bool {
        let have_all_left = self.wait(most, |own| own.held.iter().all(Held::has_left));
        self.with(|own| own.held.iter_mut().for_each(|held| held.is_killed = held.has_left()));
        self.release();
        have_all_left
    }

    /// Lets go of every call.
    pub fn close(&self) {
        self.provider.change(|state| drop(state.channels.remove(&self.number)));
    }

    pub fn log<T>(&self, with: impl FnOnce(&mut Vec<Happening>) -> T) -> T {
        self.with(|own| with(&mut own.log))
    }

    /// Gives whether the log came to be as wanted within that time.
    pub fn wait_until(
        &self,
        most: Duration,
        mut is_done: impl FnMut(&[Happening]) -> bool,
    ) -> bool {
        self.wait(most, |own| is_done(&own.log))
    }

    fn wait(&self, most: Duration, mut is_done: impl FnMut(&ChannelState) -> bool) -> bool {
        let goes_on =
            |state: &mut State| !state.channels.get(&self.number).is_none_or(&mut is_done);
        let waited = self.provider.changed.wait_timeout_while(self.provider.lock(), most, goes_on);
        !waited.expect("no holder panics").1.timed_out()
    }

    /// What is done to a closed channel is lost.
    fn with<T>(&self, change: impl FnOnce(&mut ChannelState) -> T) -> T {
        self.provider.change(|state| {
            change(state.channels.get_mut(&self.number).unwrap_or(&mut ChannelState::default()))
        })
    }
}
