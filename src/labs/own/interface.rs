//! What a lab offers its callers: its steps, the calls that can be made, and the types of their parameters.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::call::{Call, Form};
use super::equal::same;
use super::value::{ClockKind, DAY, RecordKind, Unit, Value, moment};

/// Students may see all of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Interface {
    pub steps: Vec<Outline>,
    pub signatures: Vec<Signature>,
    /// The types that have names, and so may contain themselves.
    pub types: BTreeMap<String, Type>,
    pub given: Given,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub name: String,
    /// Its docstring, up to the examples.
    pub promise: String,
    pub has_examples: bool,
    /// The steps that a second look may replace.
    pub helpers: Vec<u8>,
    /// Whether the reference uses any of those for it.
    pub uses_helpers: bool,
}

/// What a worker is told of the lab.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Given {
    pub steps: Vec<String>,
    /// Of the data classes, aliases and constants that students are given.
    pub names: Vec<String>,
    pub records: BTreeMap<String, (RecordKind, Vec<String>)>,
    /// Defines the `names`, for an answer that has no copy of one.
    pub source: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Signature {
    /// A member's is `Class.member`.
    pub name: String,
    pub step: u8,
    pub form: Form,
    pub line: u32,
    pub parameters: Vec<Parameter>,
    /// The class of its result, if later calls can be made on that.
    pub gives: Option<String>,
    pub returns_nothing: bool,
    /// Its result is annotated as some iterable, so the kind is free.
    pub takes_any_iterable: bool,
    /// The contract decides whether a result is right.
    pub has_accept: bool,
    /// Arguments that the contract drew.
    #[serde(default, skip_serializing)]
    pub drawn: Vec<Vec<Value>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
    pub is_optional: bool,
    pub is_keyword: bool,
    /// As `*values` is.
    pub is_repeated: bool,
    /// The calls of a script share it.
    pub is_shared: bool,
    pub examples: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    None,
    Bool,
    Int,
    /// An integer from the first to the second.
    Within(i64, i64),
    Float,
    Str,
    Bytes,
    Decimal,
    Fraction,
    Time(Unit),
    Literal(Vec<Value>),
    Union(Vec<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    /// Of any length.
    TupleOf(Box<Type>),
    Tuple(Vec<Type>),
    Dict(Box<Type>, Box<Type>),
    /// A dict with these keys. Each says whether it is required.
    Shape(Vec<(String, Type, bool)>),
    Record(String, RecordKind, Vec<(String, Type)>),
    Made(String, Box<Type>),
    Named(String),
    /// An instance of this step, which an earlier call has made.
    Object(String),
    Clock(ClockKind),
    /// With the type of its result.
    Action(Box<Type>),
}

impl Type {
    pub fn holds_objects(&self) -> bool {
        match self {
            Type::Object(_) => true,
            Type::Union(kinds) | Type::Tuple(kinds) => kinds.iter().any(Type::holds_objects),
            _ => self.of_children().take(2).any(Type::holds_objects),
        }
    }

    /// The types of a value's children, in their order.
    fn of_children(&self) -> Box<dyn Iterator<Item = &Type> + '_> {
        match self {
            Type::List(item) | Type::Set(item) | Type::TupleOf(item) => {
                Box::new(std::iter::repeat(&**item))
            }
            Type::Dict(keys, values) => Box::new([&**keys, values].into_iter().cycle()),
            Type::Tuple(kinds) => Box::new(kinds.iter()),
            Type::Record(_, _, fields) => Box::new(fields.iter().map(|(_, kind)| kind)),
            _ => Box::new(std::iter::empty()),
        }
    }
}

impl Signature {
    /// The class that it is a member of, if it needs an object.
    pub fn receiver(&self) -> Option<&str> {
        let (class, _) = self.name.rsplit_once('.')?;
        (self.form != Form::Call).then_some(class)
    }

    /// The parameter that each of a call's arguments is for. `None` if they do not match.
    pub fn parameters_of(&self, call: &Call) -> Option<Vec<&Parameter>> {
        let positional = Vec::from_iter(self.parameters.iter().filter(|it| !it.is_keyword));
        let at = |index: usize| {
            positional.get(index).or(positional.last().filter(|it| it.is_repeated)).copied()
        };
        let by_name =
            |name: &String| self.parameters.iter().find(|it| it.is_keyword && it.name == *name);
        let count = call.arguments.len().checked_sub(call.keywords.len())?;
        let found: Vec<_> =
            (0..count).map(at).chain(call.keywords.iter().map(by_name)).collect::<Option<_>>()?;
        let is_given = |own: &Parameter| found.iter().any(|it| it.name == own.name);
        self.parameters
            .iter()
            .all(|it| it.is_optional || it.is_repeated || is_given(it))
            .then_some(found)
    }
}

impl Interface {
    pub fn signature(&self, call: &Call) -> Option<&Signature> {
        self.signatures.iter().find(|it| it.form == call.form && it.name == call.name)
    }

    pub fn step(&self, number: u8) -> &Outline {
        &self.steps[usize::from(number) - 1]
    }

    /// The class of the object that this call gives, if it gives one.
    pub fn class_given(&self, call: &Call) -> Option<&str> {
        self.signature(call)?.gives.as_deref()
    }

    /// Whether each call is one of the lab's, with arguments of the right types.
    pub fn admits(&self, calls: &[Call]) -> bool {
        let is_admitted = |(index, call): (usize, &Call)| {
            let earlier = &calls[..index];
            let signature = match call.form {
                Form::State => return Some(call.arguments.len() == 1),
                Form::Example | Form::Names => return Some(true),
                _ => self.signature(call)?,
            };
            let class = call.on.map(|on| self.class_given(earlier.get(on)?));
            let mut pairs = signature.parameters_of(call)?.into_iter().zip(&call.arguments);
            Some(
                class == signature.receiver().map(Some)
                    && pairs.all(|(own, value)| self.takes(own, value, earlier)),
            )
        };
        !calls.is_empty() && calls.iter().enumerate().all(|call| is_admitted(call) == Some(true))
    }

    pub fn takes(&self, parameter: &Parameter, value: &Value, earlier: &[Call]) -> bool {
        let state = if let Value::Earlier(index) = value { earlier.get(*index) } else { None };
        match state.filter(|call| call.form == Form::State).and_then(|call| call.arguments.first())
        {
            Some(state) => parameter.is_shared && self.fits(&parameter.kind, state, earlier),
            None => !parameter.is_shared && self.fits(&parameter.kind, value, earlier),
        }
    }

    /// The value if it fits, or what it stands for: an example may have `1` for a float, or a list for an iterator.
    pub fn fitted(&self, kind: &Type, value: &Value, earlier: &[Call]) -> Option<Value> {
        if self.fits(kind, value, earlier) {
            return Some(value.clone());
        }
        let mut new = value.clone();
        match (kind, &mut new) {
            (Type::Union(options), _) => {
                return options.iter().find_map(|it| self.fitted(it, value, earlier));
            }
            (Type::Named(name), _) => return self.fitted(self.types.get(name)?, value, earlier),
            (Type::Float, Value::Int(number)) => new = Value::float(*number as f64),
            (Type::Made(maker, kind), _) => {
                new = Value::Made(maker.clone(), self.fitted(kind, value, earlier)?.into())
            }
            (_, Value::Items(items, false)) => {
                return self.fitted(kind, &Value::List(items.clone()), earlier);
            }
            (_, value) => {
                for (child, kind) in value.children_mut().into_iter().zip(kind.of_children()) {
                    *child = self.fitted(kind, child, earlier)?;
                }
            }
        }
        self.fits(kind, &new, earlier).then_some(new)
    }

    pub fn with_fitted_arguments(&self, mut calls: Vec<Call>) -> Vec<Call> {
        for index in 0..calls.len() {
            let parameters =
                self.signature(&calls[index]).and_then(|it| it.parameters_of(&calls[index]));
            for (place, parameter) in parameters.into_iter().flatten().enumerate() {
                if let Some(value) =
                    self.fitted(&parameter.kind, &calls[index].arguments[place], &calls)
                {
                    calls[index].arguments[place] = value;
                }
            }
        }
        calls
    }

    pub fn fits(&self, kind: &Type, value: &Value, earlier: &[Call]) -> bool {
        let fits = |kind: &Type, value: &Value| self.fits(kind, value, earlier);
        let all = |kind: &Type, items: &[Value]| items.iter().all(|item| fits(kind, item));
        match (kind, value) {
            (Type::Union(options), _) => options.iter().any(|option| fits(option, value)),
            (Type::Named(name), _) => self.types.get(name).is_some_and(|kind| fits(kind, value)),
            (Type::Literal(options), _) => options.contains(value),
            (Type::None, Value::None) | (Type::Bool, Value::Bool(_)) => true,
            (Type::Int, Value::Int(_) | Value::Big(_)) | (Type::Float, Value::Float(_)) => true,
            (Type::Within(least, most), Value::Int(number)) => (least..=most).contains(&number),
            (Type::Str, Value::Str(_)) | (Type::Bytes, Value::Bytes(_)) => true,
            (Type::Decimal, Value::Decimal(_)) => true,
            (Type::Fraction, Value::Fraction(parts)) => {
                matches!(parts[..], [Value::Int(_), Value::Int(1..)])
            }
            (Type::Time(unit), Value::Time(own, count)) => unit == own && is_a_time(*unit, *count),
            (Type::List(item), Value::List(items)) | (Type::TupleOf(item), Value::Tuple(items)) => {
                all(item, items)
            }
            (Type::Set(item), Value::Set(items)) => all(item, items) && are_keys(items.iter()),
            (Type::Tuple(kinds), Value::Tuple(items)) => {
                kinds.len() == items.len()
                    && kinds.iter().zip(items).all(|(kind, item)| fits(kind, item))
            }
            (Type::Dict(keys, values), Value::Dict(pairs)) => {
                pairs.iter().all(|(key, value)| fits(keys, key) && fits(values, value))
                    && are_keys(pairs.iter().map(|(key, _)| key))
            }
            (Type::Shape(fields), Value::Dict(pairs)) => {
                let of = |name: &str| {
                    pairs.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
                };
                fields.iter().filter(|(name, ..)| of(name).is_some()).count() == pairs.len()
                    && fields.iter().all(|(name, kind, is_required)| {
                        of(name).map_or(!is_required, |it| fits(kind, it))
                    })
            }
            (Type::Record(class, _, kinds), Value::Record(own, _, fields)) => {
                let mut pairs = kinds.iter().zip(fields);
                class == own
                    && kinds.len() == fields.len()
                    && pairs.all(|((_, kind), (_, value))| fits(kind, value))
            }
            (Type::Made(maker, kind), Value::Made(own, inner)) => maker == own && fits(kind, inner),
            (Type::Object(class), Value::Earlier(index)) => {
                earlier.get(*index).is_some_and(|call| self.class_given(call) == Some(class))
            }
            (Type::Clock(kind), Value::Clock(own)) => kind == own,
            (Type::Action(result), Value::Action(outcomes)) => {
                !outcomes.is_empty()
                    && outcomes.iter().all(|it| matches!(it, Value::Error(_)) || fits(result, it))
            }
            _ => false,
        }
    }
}

fn is_a_time(unit: Unit, count: i64) -> bool {
    match unit {
        Unit::Span => true,
        Unit::TimeOfDay => (0..DAY).contains(&count),
        _ => {
            let micros = count.checked_mul(if unit == Unit::Date { DAY } else { 1 });
            micros.and_then(moment).is_some_and(|at| at.year() > 0)
        }
    }
}

/// Whether Python would keep them all apart in a set.
fn are_keys<'a>(keys: impl Iterator<Item = &'a Value>) -> bool {
    let keys = Vec::from_iter(keys);
    let is_new =
        |(index, key): (usize, &&Value)| !keys[..index].iter().any(|earlier| same(earlier, key));
    keys.iter().all(|key| key.is_hashable()) && keys.iter().enumerate().all(is_new)
}
