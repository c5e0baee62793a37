//! Draws a value of a type, or a slight change to one.

use std::cmp::Ordering;

use super::Draw;
use crate::labs::own::equal::same;
use crate::labs::own::interface::Type;
use crate::labs::own::value::Value;

/// Below this depth, a union takes an option that holds nothing more, and containers are empty.
const DEEPEST: usize = 6;
/// A constant up to this is tried as the length of a container.
const LONGEST: i64 = 130;

impl Draw<'_> {
    fn fits(&self, kind: &Type, value: &Value) -> bool {
        self.sources.interface.fits(kind, value, &self.calls)
    }

    pub(super) fn fitted(&self, kind: &Type, value: &Value) -> Option<Value> {
        self.sources.interface.fitted(kind, value, &self.calls)
    }

    pub(super) fn value(&mut self, kind: &Type) -> Value {
        let is_text = *kind == Type::Str;
        // A container that is drawn whole from the examples brings little that is new.
        let from_examples = if is_text {
            20 * usize::from(self.style.world.is_none()) + self.style.from_examples
        } else {
            self.style.from_examples / (1 + usize::from(self.depth == 0))
        };
        let known = if self.chance(self.style.reuse) {
            self.earlier(kind)
        } else if self.chance(from_examples) {
            let examples = self.examples.clone();
            (0..6).find_map(|_| self.pick(&examples).and_then(|value| self.fitted(kind, value)))
        } else if self.depth == 0 && self.chance(12) {
            let sources = self.sources;
            (0..6).find_map(|_| self.pick(&sources.library).filter(|value| self.fits(kind, value)))
        } else {
            None
        };
        let value = match known {
            Some(known) if self.chance(if self.style.reuse > 50 { 5 } else { 30 }) => {
                self.nudged(kind, &known)
            }
            Some(known) => known,
            None => self.fresh(kind),
        };
        if value.children().is_empty() && self.depth > 0 {
            self.seen.push(value.clone());
        }
        value
    }

    fn earlier(&mut self, kind: &Type) -> Option<Value> {
        (0..8).find_map(|_| {
            let index = self.below(self.seen.len());
            self.seen.get(index).filter(|value| self.fits(kind, value)).cloned()
        })
    }

    fn inner(&mut self, kind: &Type) -> Value {
        self.depth += 1;
        let value = self.value(kind);
        self.depth -= 1;
        value
    }

    pub(super) fn emptied(&mut self, kind: &Type) -> Value {
        let empty = [Value::Dict(Vec::new()), Value::List(Vec::new()), Value::Set(Vec::new())];
        empty.into_iter().find(|value| self.fits(kind, value)).unwrap_or_else(|| self.value(kind))
    }

    fn fresh(&mut self, kind: &Type) -> Value {
        match kind {
            Type::None => Value::None,
            Type::Bool => Value::Bool(self.chance(50)),
            Type::Int => Value::Int(self.integer()),
            Type::Within(least, most) => Value::Int(self.within(*least, *most)),
            Type::Float => Value::float(self.float()),
            Type::Decimal => self.decimal(),
            Type::Fraction => {
                Value::Fraction(vec![Value::Int(self.integer()), Value::Int(self.between(1, 8))])
            }
            Type::Time(unit) => Value::Time(*unit, self.time(*unit)),
            Type::Str => Value::Str(self.text()),
            Type::Bytes if self.chance(50) => Value::Bytes(self.text().into_bytes()),
            Type::Bytes => Value::Bytes(
                (0..self.length()).map(|_| self.one_of([0, 0, 1, 2, 97, 127, 128, 255])).collect(),
            ),
            Type::Literal(options) => self.pick(options).unwrap_or(Value::None),
            Type::Union(options) => self.of_union(options),
            Type::Named(name) => {
                let mut value = self.fresh(&self.sources.interface.types[name]);
                if self.depth == 0
                    && self.habit("search tree", 2) == 0
                    && matches!(value, Value::Record(..) | Value::Tuple(_))
                {
                    value = self.with_rising_keys(kind, value);
                }
                value
            }
            Type::List(item) => Value::List(self.items(item)),
            Type::TupleOf(item) => Value::Tuple(self.items(item)),
            Type::Set(item) => Value::Set(self.keys(item)),
            Type::Tuple(kinds) => Value::Tuple(kinds.iter().map(|kind| self.inner(kind)).collect()),
            // The keys come first, so that the values can refer to them, as a graph's do.
            Type::Dict(keys, values) => Value::Dict(
                self.keys(keys).into_iter().map(|key| (key, self.inner(values))).collect(),
            ),
            Type::Shape(fields) => {
                let present = Vec::from_iter(
                    fields.iter().filter(|(.., is_required)| *is_required || self.chance(60)),
                );
                Value::Dict(
                    present
                        .into_iter()
                        .map(|(name, kind, _)| (Value::text(name), self.inner(kind)))
                        .collect(),
                )
            }
            Type::Record(_, _, _) if self.depth > 4 * DEEPEST => Value::None,
            Type::Record(class, kind, fields) => Value::Record(
                class.clone(),
                *kind,
                fields.iter().map(|(name, kind)| (name.clone(), self.inner(kind))).collect(),
            ),
            Type::Made(maker, kind) => Value::Made(maker.clone(), Box::new(self.value(kind))),
            Type::Object(class) => self.object(class),
            Type::Clock(kind) => Value::Clock(*kind),
            Type::Action(result) => Value::Action(
                (0..self.one_of([1, 1, 1, 2, 3, 4, 6])).map(|_| self.outcome(result)).collect(),
            ),
        }
    }

    fn outcome(&mut self, result: &Type) -> Value {
        let errors = &self.sources.constants.errors;
        let fails = self.below(100) < [0, 15, 50, 85][self.habit("fails", 4)];
        let favourite = errors.get(self.habit("error", errors.len())).cloned();
        let error = if self.chance(60) { favourite } else { self.pick(errors) };
        error.filter(|_| fails).map_or_else(|| self.inner(result), Value::Error)
    }

    fn of_union(&mut self, options: &[Type]) -> Value {
        let is_leaf = |kind: &&Type| {
            !matches!(
                kind,
                Type::Named(_) | Type::Object(_) | Type::List(_) | Type::Dict(..) | Type::Shape(_)
            )
        };
        let (leaves, others): (Vec<_>, Vec<_>) = options.iter().partition(is_leaf);
        let is_none = |kind: &&Type| **kind == Type::None;
        let option = match () {
            () if self.depth >= DEEPEST && !leaves.is_empty() => self.pick(&leaves),
            // Left to chance, a tree would seldom grow, and what may be `None` would be so half of the time.
            () if !others.is_empty()
                && self.chance([45, 40, 30, 15].get(self.depth).copied().unwrap_or(0)) =>
            {
                self.pick(&others)
            }
            () if self.chance(50) => {
                options.get(self.habit("option", options.len())).filter(|kind| !is_none(kind))
            }
            () => None,
        };
        let option = option.unwrap_or_else(|| &options[self.below(options.len())]);
        match option {
            // Where it could as well be text, a float is only data, and need not be tame.
            Type::Float if options.contains(&Type::Str) && self.chance(30) => {
                Value::float(self.one_of([0.1 + 0.2, 1.0 / 3.0, 1e-7, 1e21]))
            }
            _ => self.fresh(option),
        }
    }

    /// The same tree, with its integers in the order of a search tree.
    fn with_rising_keys(&mut self, kind: &Type, tree: Value) -> Value {
        fn relabel(node: &mut Value, next: &mut dyn FnMut() -> i64) {
            let (mut keys, mut branches): (Vec<_>, Vec<_>) =
                node.children_mut().into_iter().partition(|it| matches!(it, Value::Int(_)));
            let right = branches.pop();
            branches.into_iter().for_each(|branch| relabel(branch, next));
            keys.iter_mut().take(1).for_each(|key| **key = Value::Int(next()));
            right.into_iter().for_each(|branch| relabel(branch, next));
        }
        let (mut sorted, mut key) = (tree.clone(), self.between(-2, 2));
        relabel(&mut sorted, &mut || {
            key += self.between(1, 2);
            self.seen.push(Value::Int(key));
            key
        });
        if self.fits(kind, &sorted) { sorted } else { tree }
    }

    /// The length of a container or a text.
    pub(super) fn length(&mut self) -> usize {
        let alike = Vec::from_iter(
            self.lengths
                .iter()
                .filter(|(depth, _)| *depth == self.depth)
                .map(|(_, length)| *length),
        );
        let longest = if self.depth > 1 {
            self.style.longest.min(4) / (self.depth / 2)
        } else {
            self.style.longest
        };
        let length = match self.below(100) {
            _ if self.depth >= DEEPEST => 0,
            _ if self.chance(self.style.same_length)
                && let Some(length) = alike.last() =>
            {
                *length
            }
            0..7 => 0,
            7..12 if let Some(&(_, length)) = self.lengths.last() => length.min(self.style.longest),
            12..20
                if self.depth == 0
                    && let Some(length) = self.notable_length() =>
            {
                length
            }
            20..22 if self.depth == 0 => 10 + self.below(20),
            _ => 1 + self.below(longest),
        };
        self.lengths.push((self.depth, length));
        length
    }

    /// A constant of the source or a number in the script, or a neighbour of it.
    pub(super) fn notable_length(&mut self) -> Option<usize> {
        let own = self.seen.iter().filter_map(|value| {
            if let Value::Int(own @ ..=12) = value { Some(*own) } else { None }
        });
        let all = Vec::from_iter(
            self.sources
                .constants
                .integers
                .iter()
                .copied()
                .chain(own)
                .filter(|it| (2..=LONGEST).contains(it)),
        );
        usize::try_from(self.pick(&all)? + self.one_of([-1, 0, 0, 1])).ok()
    }

    fn items(&mut self, kind: &Type) -> Vec<Value> {
        let (length, is_distinct) = (self.length(), self.habit("distinct", 3) == 0);
        let mut items = if is_distinct {
            self.distinct(kind, length)
        } else {
            (0..length).map(|_| self.inner(kind)).collect()
        };
        match self.habit("order", 10) {
            0..3 => items.sort_by(order),
            3 => items.sort_by(|left, right| order(right, left)),
            _ => {}
        }
        items
    }

    fn keys(&mut self, kind: &Type) -> Vec<Value> {
        let length = self.length();
        let mut keys = self.distinct(kind, length);
        keys.retain(Value::is_hashable);
        keys
    }

    fn distinct(&mut self, kind: &Type, length: usize) -> Vec<Value> {
        let (mut items, reuse) = (Vec::new(), self.style.reuse);
        for _ in 0..2 * length {
            let item = self.inner(kind);
            match items.iter().any(|other| same(other, &item) || same(&item, other)) {
                // Values that refer to keys are better off with fewer items than with new ones.
                true if self.depth == 0 => self.style.reuse = 0,
                true => {}
                false => items.push(item),
            }
            if items.len() == length {
                break;
            }
        }
        self.style.reuse = reuse;
        items
    }

    /// A value of the same type that differs a little.
    pub(super) fn nudged(&mut self, kind: &Type, value: &Value) -> Value {
        self.depth += 1;
        let mut new = value.clone();
        match (kind, &mut new) {
            (Type::Named(name), _) => {
                new = self.nudged_here(&self.sources.interface.types[name], value)
            }
            (Type::Union(options), _)
                if self.chance(85)
                    && let Some(own) = options.iter().find(|it| self.fits(it, value)) =>
            {
                new = self.nudged_here(own, value);
            }
            (Type::Str, Value::Str(text)) => *text = self.nudged_text(text),
            (Type::Bytes, Value::Bytes(bytes)) if let Ok(text) = str::from_utf8(bytes) => {
                *bytes = self.nudged_text(text).into_bytes()
            }
            (Type::Int | Type::Within(..) | Type::Float | Type::Decimal | Type::Time(_), _) => {
                new = self.nudged_number(value)
            }
            (Type::List(item), Value::List(items))
            | (Type::TupleOf(item), Value::Tuple(items))
            | (Type::Set(item), Value::Set(items)) => {
                self.rearrange(items, &mut |draw, old| match old {
                    Some(old) => draw.nudged(item, old),
                    None => draw.value(item),
                });
            }
            (Type::Action(result), Value::Action(outcomes)) => {
                self.rearrange(outcomes, &mut |draw, _| draw.outcome(result))
            }
            (Type::Dict(keys, values), Value::Dict(pairs)) => {
                self.rearrange(pairs, &mut |draw, old| match old {
                    Some((key, value)) if draw.chance(25) => {
                        (draw.nudged(keys, key), value.clone())
                    }
                    Some((key, value)) => (key.clone(), draw.nudged(values, value)),
                    None => (draw.value(keys), draw.value(values)),
                })
            }
            (Type::Tuple(kinds), Value::Tuple(items))
                if !kinds.is_empty() && kinds.len() == items.len() =>
            {
                let at = self.below(items.len());
                items[at] = self.nudged(&kinds[at], &items[at]);
            }
            (Type::Record(_, _, kinds), Value::Record(_, _, fields))
                if !kinds.is_empty() && kinds.len() == fields.len() =>
            {
                let at = self.below(fields.len());
                fields[at].1 = self.nudged(&kinds[at].1, &fields[at].1);
            }
            (Type::Shape(fields), Value::Dict(pairs)) if !pairs.is_empty() => {
                let at = self.below(pairs.len());
                if let Some((_, kind, _)) =
                    fields.iter().find(|(name, ..)| pairs[at].0.as_str() == Some(name))
                {
                    pairs[at].1 = self.nudged(kind, &pairs[at].1);
                }
            }
            (Type::Made(_, kind), Value::Made(_, inner)) => **inner = self.nudged_here(kind, inner),
            _ => new = self.fresh(kind),
        }
        self.depth -= 1;
        if self.fits(kind, &new) { new } else { value.clone() }
    }

    /// The same, for a type that is only another name for the one at this depth.
    fn nudged_here(&mut self, kind: &Type, value: &Value) -> Value {
        self.depth -= 1;
        let new = self.nudged(kind, value);
        self.depth += 1;
        new
    }

    /// Makes one edit of a sequence. `item` gives a new item, or a change to an old one.
    pub(super) fn rearrange<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        item: &mut dyn FnMut(&mut Self, Option<&T>) -> T,
    ) {
        let (at, other, gap) =
            (self.below(items.len()), self.below(items.len()), self.below(items.len() + 1));
        match self.below(23) {
            _ if items.is_empty() => items.push(item(self, None)),
            0..7 => items[at] = item(self, Some(&items[at])),
            7..10 => drop(items.remove(at)),
            10..12 => items.insert(gap, item(self, None)),
            12 => items.push(item(self, None)),
            13 => items.insert(gap, items[at].clone()),
            14 => items.insert(at, items[at].clone()),
            15 => items.insert(gap, item(self, Some(&items[at]))),
            16 => items.swap(at, other),
            17 => items.reverse(),
            18 => items.truncate(at),
            19..22 => (1..items.len()).for_each(|end| items.swap(end, self.below(end + 1))),
            _ => items[at] = items[other].clone(),
        }
    }
}

/// Python's order, where it has one.
fn order(left: &Value, right: &Value) -> Ordering {
    let key = |value: &Value| match value {
        Value::Time(_, count) => (*count as f64, None),
        _ => (value.number().unwrap_or(f64::NEG_INFINITY), value.as_str().map(String::from)),
    };
    let ((left_number, left_text), (right_number, right_text)) = (key(left), key(right));
    let (left_items, right_items) = (left.children(), right.children());
    let by_items = || {
        left_items
            .iter()
            .zip(&right_items)
            .map(|(left, right)| order(left, right))
            .find(|it| it.is_ne())
    };
    (left_number.total_cmp(&right_number).then(left_text.cmp(&right_text)))
        .then_with(|| by_items().unwrap_or(left_items.len().cmp(&right_items.len())))
}
