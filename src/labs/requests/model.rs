//! What the contract says each op of a case must give.
//!
//! This shares no code with the reference: a fault there would otherwise sit on both sides.

use std::collections::BTreeMap;

use super::case::{Case, Op, Part, Reply, Scope};
use crate::labs::common::spelling;
use crate::labs::common::text::{LONGEST_KEY, is_key_character};
use crate::labs::common::value::DEEPEST;
use crate::value::data::Data;

pub const METHODS: [&str; 9] =
    ["POST", "GET", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT"];

pub const LARGEST_CROWD: usize = 100_000;

/// One op, with an `again` spelled out, and what must come of it.
#[derive(Clone, Debug)]
pub struct Expectation {
    pub op: Op,
    pub outcome: Expected,
    /// How many times the action must run.
    pub runs: u32,
}

impl Expectation {
    pub fn refusal(&self) -> Option<Reason> {
        if let Expected::Refusal(reason) = self.outcome { Some(reason) } else { None }
    }

    pub fn is_edit(&self) -> bool {
        matches!(self.op, Op::Edit { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    Returns(Data),
    /// Any value, but no error.
    Anything,
    Refusal(Reason),
    /// The action's own error.
    ActionError,
    Records(Store),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Path,
    NotDict,
    Tenant,
    Key,
    NotJson,
    AlreadyStored,
    Conflict,
}

/// A scope and a digest.
pub type Names = (String, String);
pub type Store = BTreeMap<String, Stored>;

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub digest: String,
    pub response: Data,
}

/// What must come of each op, or `None` for a case that the contract does not judge.
pub fn expect(case: &Case) -> Option<Vec<Expectation>> {
    expect_under(case, Vec::new())
}

/// The same, with each request in turn given the scope and digest in `own_names`, where it has any.
pub fn expect_under(case: &Case, own_names: Vec<Option<Names>>) -> Option<Vec<Expectation>> {
    let revisits = |op: &Op| {
        matches!(
            op,
            Op::Again { .. }
                | Op::Edit { .. }
                | Op::Look { .. }
                | Op::Execute { edits_body: true, .. }
        )
    };
    let holds_objects = case.ops.iter().any(revisits);
    let mut model = Model { holds_objects, own_names: own_names.into_iter(), ..Model::default() };
    let expectations = case.ops.iter().map(|op| {
        let (op, [body, response]) = model.spell_out(case, op)?;
        let (expected, runs) = model.perform(&op, body)?;
        let result = match (&op, &expected) {
            (Op::Replay { .. } | Op::Execute { .. }, Expected::Returns(result)) => Some(result),
            _ => None,
        };
        let parts = [body, response, model.hold(result)];
        model.parts.push(parts);
        Some(Expectation { op, outcome: expected, runs })
    });
    expectations.collect()
}

#[derive(Default)]
struct Model {
    own_names: std::vec::IntoIter<Option<Names>>,
    stores: BTreeMap<usize, Store>,
    /// Most cases never look at an object again, and copying them all would be wasted.
    holds_objects: bool,
    /// The objects that the caller holds, as they are now.
    objects: Vec<Data>,
    /// For each op so far, which of `objects` it took and gave, indexed by [`Part`].
    parts: Vec<[Option<usize>; 3]>,
}

impl Model {
    /// The op to perform, and which objects are its body and its response.
    fn spell_out(&mut self, case: &Case, op: &Op) -> Option<(Op, [Option<usize>; 2])> {
        let Op::Again { call } = op else {
            // A record that was put holds its response itself, which a case may then not touch.
            let response = op.response().filter(|_| op.step().is_some());
            let touches_put = matches!(op, Op::Edit { call, .. } | Op::Look { call, .. } if matches!(case.ops.get(*call), Some(Op::Put { .. })));
            return (is_judged(op) && !touches_put)
                .then(|| (op.clone(), [self.hold(op.body()), self.hold(response)]));
        };
        let mut op = case.ops.get(*call)?.clone();
        let object = self.parts.get(*call)?[op.reused() as usize]?;
        let (Op::Canonical { body: reused }
        | Op::Fingerprint { body: reused }
        | Op::Execute { body: reused, .. }
        | Op::Remember { response: reused, .. }) = &mut op
        else {
            return None;
        };
        *reused = self.objects[object].clone();
        let held = match op.reused() {
            Part::Response => [None, Some(object)],
            _ => [Some(object), self.hold(op.response())],
        };
        Some((op, held))
    }

    fn perform(&mut self, op: &Op, body: Option<usize>) -> Option<(Expected, u32)> {
        let expected = match op {
            Op::ValidKey { value } if is_key(value) => Expected::Returns(value.clone()),
            Op::ValidKey { .. } => Expected::Refusal(Reason::Key),
            Op::Canonical { body } => text_or_refusal(canonical(body)),
            Op::Fingerprint { body } => text_or_refusal(fingerprint(body)),
            Op::ScopedKey { scope } => text_or_refusal(scoped_key(scope)),
            Op::Classify { store, key, digest } => {
                Expected::Returns(Data::text(match self.store(*store).get(key) {
                    None => "new",
                    Some(stored) if stored.digest == *digest => "replay",
                    // A digest may be in either letter case, so two that differ only in case are not judged.
                    Some(stored) if stored.digest.eq_ignore_ascii_case(digest) => return None,
                    Some(_) => "conflict",
                }))
            }
            Op::Remember { store, key, .. } if self.store(*store).contains_key(key) => {
                Expected::Refusal(Reason::AlreadyStored)
            }
            Op::Remember { store, key, digest, response }
            | Op::Put { store, key, digest, response } => {
                let stored = Stored { digest: digest.clone(), response: response.clone() };
                self.store(*store).insert(key.clone(), stored);
                Expected::Anything
            }
            Op::Replay { store, key } => {
                Expected::Returns(self.store(*store).get(key)?.response.clone())
            }
            Op::Execute { store, scope, body: sent, action, edits_body } => {
                let own = self.own_names.next().flatten();
                let (expected, runs) = match own.map_or_else(|| names(scope, sent), Ok) {
                    Ok((scope, digest)) => execute(self.store(*store), scope, digest, action),
                    Err(reason) => (Expected::Refusal(reason), 0),
                };
                self.edit(body.filter(|_| *edits_body && runs == 1))?;
                return Some((expected, runs));
            }
            Op::Crowd { store, through, count } => {
                let (before, mut runs) = (self.store(*store).len(), 0);
                for index in 0..*count {
                    runs += self.perform(&through.member(*store, index), None)?.1;
                }
                let after = self.store(*store).len();
                return (after == before + count)
                    .then(|| (Expected::Returns(Data::int(after)), runs));
            }
            Op::Edit { call, part } => {
                self.edit(self.parts.get(*call)?[*part as usize])?;
                Expected::Anything
            }
            Op::Look { call, part } => match self.parts.get(*call)?[*part as usize] {
                Some(object) if is_json(&self.objects[object]) => {
                    Expected::Returns(self.objects[object].clone())
                }
                _ => Expected::Anything,
            },
            Op::Clear { store } => {
                self.store(*store).clear();
                Expected::Anything
            }
            Op::Read { store } => Expected::Records(self.store(*store).clone()),
            Op::Again { .. } => return None,
        };
        Some((expected, 0))
    }

    fn store(&mut self, store: usize) -> &mut Store {
        self.stores.entry(store).or_default()
    }

    fn hold(&mut self, object: Option<&Data>) -> Option<usize> {
        self.objects.push(object.filter(|_| self.holds_objects)?.clone());
        Some(self.objects.len() - 1)
    }

    fn edit(&mut self, object: Option<usize>) -> Option<()> {
        let Some(object) = object else { return Some(()) };
        let data = &mut self.objects[object];
        is_json(data).then(|| *data = data.edited())
    }
}

fn execute(store: &mut Store, scope: String, digest: String, action: &Reply) -> (Expected, u32) {
    match (store.get(&scope), action) {
        (Some(stored), _) if stored.digest == digest => {
            (Expected::Returns(stored.response.clone()), 0)
        }
        (Some(_), _) => (Expected::Refusal(Reason::Conflict), 0),
        (None, Reply::Raises(_)) => (Expected::ActionError, 1),
        (None, Reply::Returns(response)) => {
            store.insert(scope, Stored { digest, response: response.clone() });
            (Expected::Returns(response.clone()), 1)
        }
    }
}

fn text_or_refusal(result: Result<String, Reason>) -> Expected {
    result.map_or_else(Expected::Refusal, |text| Expected::Returns(Data::Str(text)))
}

fn is_key(value: &Data) -> bool {
    is_key_of(value, is_key_character)
}

/// A key only by the leniency that admits the letters and digits of any script.
pub fn is_lenient_key(value: &Data) -> bool {
    !is_key(value) && is_key_of(value, |next| is_key_character(next) || next.is_alphanumeric())
}

fn is_key_of(value: &Data, allowed: impl Fn(char) -> bool) -> bool {
    value.as_str().is_some_and(|key| {
        !key.is_empty() && key.chars().count() <= LONGEST_KEY && key.chars().all(allowed)
    })
}

fn is_json(data: &Data) -> bool {
    !data.any(&|part| match part {
        Data::Float(number) => !number.get().is_finite(),
        Data::Cycle(_) | Data::Other(_) => true,
        _ => false,
    })
}

fn canonical(body: &Data) -> Result<String, Reason> {
    match body {
        Data::Dict(_) => spelling::canonical(body).ok_or(Reason::NotJson),
        _ => Err(Reason::NotDict),
    }
}

fn fingerprint(body: &Data) -> Result<String, Reason> {
    canonical(body).map(|text| spelling::digest(&text))
}

fn scoped_key(scope: &Scope) -> Result<String, Reason> {
    let path = scope.path.as_str().filter(|path| path.starts_with('/')).ok_or(Reason::Path)?;
    let tenant = scope.tenant.as_str().filter(|_| is_key(&scope.tenant)).ok_or(Reason::Tenant)?;
    let key = scope.key.as_str().filter(|_| is_key(&scope.key)).ok_or(Reason::Key)?;
    Ok(spelling::scope([tenant, &scope.method.to_ascii_uppercase(), path, key]))
}

/// A request's scope and digest. Of several reasons to refuse it, a subject may meet any first, so
/// the one that allows the most is given.
pub fn names(scope: &Scope, body: &Data) -> Result<Names, Reason> {
    match (scoped_key(scope), fingerprint(body)) {
        (_, Err(Reason::NotDict)) => Err(Reason::NotDict),
        (scope, digest) => Ok((scope?, digest?)),
    }
}

fn is_judged(op: &Op) -> bool {
    let scope_is_judged = |scope: &Scope| {
        METHODS.iter().any(|method| method.eq_ignore_ascii_case(&scope.method))
            && [&scope.tenant, &scope.key].into_iter().all(|name| !is_lenient_key(name))
            && [&scope.tenant, &scope.path, &scope.key].into_iter().all(|part| is_sound(part, 0))
    };
    let rest_is_judged = match op {
        Op::ValidKey { value } => is_sound(value, 0),
        Op::ScopedKey { scope } | Op::Execute { scope, .. } => scope_is_judged(scope),
        Op::Crowd { count, .. } => *count <= LARGEST_CROWD,
        _ => true,
    };
    rest_is_judged
        && op.body().is_none_or(|body| is_sound(body, 0))
        && op.response().is_none_or(|response| is_sound(response, 0) && is_json(response))
}

/// Whether a subject can build this, within the nesting that is judged.
fn is_sound(data: &Data, depth: usize) -> bool {
    match data {
        Data::Cycle(levels) => *levels < depth,
        Data::List(items) => depth < DEEPEST && items.iter().all(|item| is_sound(item, depth + 1)),
        // A `Twice` inside another is refused, since each level would double the value's size.
        Data::Twice(item) => {
            depth < DEEPEST
                && is_sound(item, depth + 1)
                && !item.any(&|part| matches!(part, Data::Twice(_)))
        }
        Data::Dict(members) => {
            let mut names: Vec<_> = members.iter().map(|(name, _)| name).collect();
            names.sort_unstable();
            depth < DEEPEST
                && names.windows(2).all(|pair| pair[0] != pair[1])
                && members.iter().all(|(_, value)| is_sound(value, depth + 1))
        }
        _ => true,
    }
}
