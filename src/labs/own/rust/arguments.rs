//! The three forms of a parameter's type: what is drawn for it, how the driver builds that, and how a test writes it.

use std::collections::BTreeSet;

use super::modules::File;
use super::types::Ty;
use crate::labs::own::interface::Type;
use crate::labs::own::value::Value;

/// The name of the type that is drawn for `serde_json::Value`.
pub const JSON: &str = "Json";
const CHARACTERS: &str = "ab0A9z_ -.,/\n\té";
const MOST_MEMBERS: usize = 12;
const LONGEST_ARRAY: usize = 64;

/// The types that can be built, sorted by how that is done.
enum Shape<'a> {
    Bool,
    /// The largest `i64` stands for the largest of a wider type.
    Integer(i64, i64),
    Float,
    Character,
    Text,
    Bytes,
    Json,
    Milliseconds,
    /// One of these expressions.
    Choice(Vec<String>),
    Optional(&'a Ty),
    Sequence(&'a Ty),
    Set(&'a Ty),
    Map(&'a Ty, &'a Ty),
    Tuple(Vec<&'a Ty>),
    /// What comes before and after the value of another type.
    Wrapped(String, Ty, &'static str),
    Object,
}

fn shape(ty: &Ty) -> Option<Shape<'_>> {
    let wrapped = |before: &str, inner: Ty, after| Shape::Wrapped(before.to_owned(), inner, after);
    let (word, inner) = ty.parts();
    let bits = word
        .get(1..)
        .and_then(|bits| if bits == "size" { Some(64) } else { bits.parse::<u32>().ok() });
    Some(match (ty, word, inner) {
        (Ty::Own(..), ..) => Shape::Object,
        (Ty::Ref(_, inner), ..) if matches!(**inner, Ty::Own(..)) => Shape::Object,
        (Ty::Tuple(items), ..) => Shape::Tuple(items.iter().collect()),
        (Ty::Array(item, length @ ..=LONGEST_ARRAY), ..) => Shape::Tuple(vec![item; *length]),
        (Ty::Iterator(item), ..) => {
            wrapped("", Ty::named("Vec", [(**item).clone()]), ".into_iter()")
        }
        (Ty::Function(taken, result), ..) => Shape::Choice(closures(taken, result)?),
        (_, "bool", _) => Shape::Bool,
        (_, "f32" | "f64", _) => Shape::Float,
        _ if let Some(bits) = bits.filter(|_| word.starts_with('u')) => {
            Shape::Integer(0, i64::MAX >> (63 - bits.min(63)))
        }
        _ if let Some(bits) = bits.filter(|_| word.starts_with('i')) => {
            Shape::Integer(i64::MIN >> (64 - bits.min(64)), i64::MAX >> (64 - bits.min(64)))
        }
        (_, "char", _) => Shape::Character,
        (_, "String", _) => Shape::Text,
        (_, "PathBuf" | "OsString", _) => {
            wrapped(&format!("{ty}::from("), Ty::named("str", []).shared(), ")")
        }
        (_, "Duration", _) if ty.to_string().starts_with("std") => Shape::Milliseconds,
        (_, "Ordering", _) => {
            Shape::Choice(["Less", "Equal", "Greater"].map(|it| format!("{ty}::{it}")).into())
        }
        (_, "RandomState", _) => Shape::Choice(vec![format!("{ty}::new()")]),
        (_, "Connection", _) if ty.to_string().contains("rusqlite") => {
            Shape::Choice(vec![format!("{ty}::open_in_memory().unwrap()")])
        }
        (_, "Value", _) if ty.to_string().starts_with("serde_json") => Shape::Json,
        (_, "Option", [inner]) => Shape::Optional(inner),
        (_, "Result", [inner, ..]) => wrapped("Ok(", inner.clone(), ")"),
        (_, "Vec", [item]) if item.parts().0 == "u8" => Shape::Bytes,
        (_, "Vec" | "VecDeque" | "LinkedList" | "BinaryHeap", [item]) => Shape::Sequence(item),
        (_, "HashSet" | "BTreeSet", [item, ..]) => Shape::Set(item),
        (_, "HashMap" | "BTreeMap" | "Map", [key, value, ..]) => Shape::Map(key, value),
        (_, "Range" | "RangeInclusive", [end]) => Shape::Tuple(vec![end; 2]),
        (_, "Cow", [inner]) => wrapped("std::borrow::Cow::Owned(", owned(inner), ")"),
        (_, "Box" | "Rc" | "Arc", [inner]) if owned(inner) != *inner => {
            wrapped("", owned(inner), ".into()")
        }
        (Ty::Foreign(path, _), "Box" | "Rc" | "Arc", [inner]) => {
            wrapped(&format!("{path}::new("), inner.clone(), ")")
        }
        _ => return None,
    })
}

/// What a reference to this type is taken from.
pub fn owned(ty: &Ty) -> Ty {
    match (ty, ty.parts().0) {
        (Ty::Slice(item), _) => Ty::named("Vec", [(**item).clone()]),
        (_, "str") => Ty::named("String", []),
        (_, "Path") => Ty::named("std::path::PathBuf", []),
        (_, "OsStr") => Ty::named("std::ffi::OsString", []),
        _ => ty.clone(),
    }
}

/// The type behind a reference to anything but an object.
pub fn lent(ty: &Ty) -> Option<Ty> {
    if let Ty::Ref(_, inner) = ty
        && !matches!(**inner, Ty::Own(..))
    {
        Some(owned(inner))
    } else {
        None
    }
}

fn closures(taken: &[Ty], result: &Ty) -> Option<Vec<String>> {
    let with = |first: &str, body: &str| {
        let names = (0..taken.len()).map(|index| if index == 0 { first } else { "_" });
        format!("|{}| {body}", Vec::from_iter(names).join(", "))
    };
    let is_number = |ty: &Ty| matches!(shape(ty), Some(Shape::Integer(..)));
    let number = taken
        .first()
        .filter(|ty| is_number(ty.referent()))
        .map(|ty| "*".repeat(ty.all().len() - 1) + "x");
    let of_number = |bodies: &[&str]| {
        Vec::from_iter(
            number
                .iter()
                .flat_map(|x| bodies.iter().map(move |body| with("x", &format!("{x}{body}")))),
        )
    };
    Some(match result.parts().0 {
        "bool" => [vec![with("_", "true"), with("_", "false")], of_number(&[" % 2 == 0", " > 1"])]
            .concat(),
        _ if is_number(result) && taken.first().map(Ty::referent) == Some(result) => {
            of_number(&["", " / 2", " % 3"])
        }
        _ if is_number(result) => vec![with("_", "0"), with("_", "1")],
        _ if taken.first() == Some(result) => vec![with("x", "x")],
        _ if *result == Ty::UNIT => vec![with("_", "()")],
        _ if shape(result).is_some() => vec![with("_", "Default::default()")],
        _ => return None,
    })
}

/// `characters` are those that the source names. The error is the part that cannot be built.
pub fn drawn(ty: &Ty, characters: &[char]) -> Result<Type, String> {
    let inner = |ty: &Ty| drawn(ty, characters);
    if let Some(ty) = lent(ty) {
        return inner(&ty);
    }
    Ok(match shape(ty).ok_or_else(|| ty.to_string())? {
        Shape::Bool => Type::Bool,
        Shape::Integer(least, most) => Type::Within(least, most),
        Shape::Float => Type::Float,
        Shape::Character => Type::Literal(
            CHARACTERS.chars().chain(characters.iter().copied()).map(Value::text).collect(),
        ),
        Shape::Text => Type::Str,
        Shape::Bytes => Type::Bytes,
        Shape::Json => Type::Named(JSON.to_owned()),
        Shape::Milliseconds => Type::Within(0, u32::MAX.into()),
        Shape::Choice(all) => Type::Literal(all.into_iter().map(Value::Function).collect()),
        Shape::Optional(ty) => {
            inner(ty).map_or(Type::None, |kind| Type::Union(vec![Type::None, kind]))
        }
        Shape::Sequence(item) => Type::List(inner(item)?.into()),
        Shape::Set(item) => Type::Set(inner(item)?.into()),
        Shape::Map(key, value) => Type::Dict(inner(key)?.into(), inner(value)?.into()),
        Shape::Tuple(items) => Type::Tuple(items.into_iter().map(inner).collect::<Result<_, _>>()?),
        Shape::Wrapped(_, ty, _) => inner(&ty)?,
        Shape::Object => Type::Object(ty.referent().class()),
    })
}

/// Some of its objects have the members that these files look up.
pub fn json_type(files: &[File]) -> Type {
    let (own, number) =
        (Type::Named(JSON.to_owned()), Type::Within(i32::MIN.into(), i32::MAX.into()));
    let rests = files.iter().flat_map(|file| {
        ["get(\"", "[\""].into_iter().flat_map(|start| file.text.split(start).skip(1))
    });
    let names = BTreeSet::from_iter(
        rests
            .filter_map(|rest| {
                rest.split_once('"').filter(|(_, after)| after.starts_with([')', ']']))
            })
            .map(|(name, _)| name),
    );
    let member =
        Type::Union(vec![number.clone(), number.clone(), Type::Float, Type::Str, own.clone()]);
    let members = Type::Shape(
        names
            .into_iter()
            .take(MOST_MEMBERS)
            .map(|name| (name.to_owned(), member.clone(), false))
            .collect(),
    );
    let (list, map) = (Type::List(own.clone().into()), Type::Dict(Type::Str.into(), own.into()));
    Type::Union(vec![
        Type::None,
        Type::Bool,
        number,
        Type::Float,
        Type::Str,
        list,
        map,
        members.clone(),
        members.clone(),
        members,
    ])
}

/// The driver's expression for this type, given `run` and the `json` of what was drawn. `is_copy` tells which objects are copied.
pub fn built(ty: &Ty, is_copy: &dyn Fn(&Ty) -> bool) -> String {
    let inner = |ty: &Ty| built(ty, is_copy);
    let at =
        |index: usize, ty: &Ty| format!("{{ let json = &json.items()[{index}]; {} }}", inner(ty));
    let each = |item: String| format!("json.items().iter().map(|json| {item}).collect::<{ty}>()");
    if let (Ty::Ref(is_mutable, referent), Some(holder)) = (ty, lent(ty)) {
        let stars = if holder == **referent { "*" } else { "**" };
        return format!(
            "(&{}{stars}run.keep::<{holder}>({}))",
            if *is_mutable { "mut " } else { "" },
            inner(&holder)
        );
    }
    match shape(ty) {
        Some(Shape::Bool) => "json.is_true()".to_owned(),
        Some(Shape::Integer(..)) => format!(
            "(if json.integer() == i64::MAX {{ {ty}::MAX }} else {{ json.integer() as {ty} }})"
        ),
        Some(Shape::Float) => format!("json.text().parse::<{ty}>().unwrap()"),
        Some(Shape::Character) => "json.text().chars().next().unwrap()".to_owned(),
        Some(Shape::Text) => "json.text().to_owned()".to_owned(),
        Some(Shape::Bytes) => "json.bytes()".to_owned(),
        Some(Shape::Json) => format!("json.plain().parse::<{ty}>().unwrap_or_default()"),
        Some(Shape::Milliseconds) => format!("{ty}::from_millis(json.integer() as u64)"),
        Some(Shape::Choice(all)) => {
            let arms = String::from_iter(all.iter().map(|code| format!("{code:?} => {code}, ")));
            format!(
                "{{ let chosen: {ty} = match json.text() {{ {arms}_ => run.give_up() }}; chosen }}"
            )
        }
        Some(Shape::Optional(ty)) if drawn(ty, &[]).is_ok() => {
            format!("(if json.is_null() {{ None }} else {{ Some({}) }})", inner(ty))
        }
        Some(Shape::Sequence(item) | Shape::Set(item)) => each(inner(item)),
        Some(Shape::Map(key, value)) => each(format!("({}, {})", at(0, key), at(1, value))),
        Some(Shape::Tuple(items)) => {
            joined(ty, items.iter().enumerate().map(|(index, item)| at(index, item)).collect())
        }
        Some(Shape::Wrapped(before, ty, after)) => format!("{before}{}{after}", inner(&ty)),
        Some(Shape::Object) => match ty {
            Ty::Ref(is_mutable, class) => {
                format!("run.{}::<{class}>(json)", if *is_mutable { "mutable" } else { "shared" })
            }
            _ => format!("run.take::<{ty}>(json, {})", is_copy(ty)),
        },
        Some(Shape::Optional(_)) | None => "None".to_owned(),
    }
}

/// A tuple, an array or a range of these.
fn joined(ty: &Ty, items: Vec<String>) -> String {
    match (ty, ty.parts().0) {
        (Ty::Array(..), _) => format!("[{}]", items.join(", ")),
        (_, "Range") => format!("({})", items.join("..")),
        (_, "RangeInclusive") => format!("({})", items.join("..=")),
        _ => format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" }),
    }
}

/// How a test writes the arguments of one call.
pub struct Literals<'a> {
    /// Nothing else tells the compiler their types.
    pub is_exact: bool,
    /// The code for the object that the call at this index gave.
    pub object: &'a dyn Fn(usize) -> String,
}

impl Literals<'_> {
    pub fn of(&self, ty: &Ty, value: &Value) -> String {
        let items = |item: &Ty| {
            Vec::from_iter(value.children().into_iter().map(|it| self.of(item, it))).join(", ")
        };
        let collected = |items: String| {
            if items.is_empty() {
                format!("{}::new()", ty.as_path())
            } else {
                format!("{}::from([{items}])", ty.as_path())
            }
        };
        let suffix = if self.is_exact && !["i32", "f64"].contains(&ty.parts().0) {
            format!("_{ty}")
        } else {
            String::new()
        };
        if let (Ty::Ref(is_mutable, referent), Some(holder)) = (ty, lent(ty)) {
            let whole = if self.is_exact { "[..]" } else { "" };
            return match (value, &**referent) {
                _ if *is_mutable => format!("&mut {}", self.of(&holder, value)),
                (Value::Str(text), _) if referent.parts().0 == "str" => format!("{text:?}"),
                (Value::Str(text), _) if holder != **referent => {
                    format!("{referent}::new({text:?})")
                }
                (Value::Bytes(bytes), Ty::Slice(_)) => format!(
                    "{}b\"{}\"{whole}",
                    if self.is_exact { "&" } else { "" },
                    escaped(bytes)
                ),
                (Value::List(own), Ty::Slice(item)) if !own.is_empty() || !self.is_exact => {
                    format!("&[{}]{whole}", items(item))
                }
                (_, Ty::Slice(_)) => format!("&{}[..]", self.of(&holder, value)),
                _ => format!("&{}", self.of(&holder, value)),
            };
        }
        match (shape(ty), value) {
            (Some(Shape::Optional(inner)), Value::None) if self.is_exact => {
                format!("None::<{inner}>")
            }
            (Some(Shape::Optional(_)), Value::None) => "None".to_owned(),
            (Some(Shape::Optional(inner)), _) => format!("Some({})", self.of(inner, value)),
            (Some(Shape::Wrapped(before, ty, after)), _) => {
                format!("{before}{}{after}", self.of(&ty, value))
            }
            (Some(Shape::Json), _) => format!("serde_json::json!({})", json(value)),
            (Some(Shape::Milliseconds), Value::Int(count)) => format!("{ty}::from_millis({count})"),
            (Some(Shape::Integer(_, most)), Value::Int(number)) if *number == most => {
                format!("{ty}::MAX")
            }
            (Some(Shape::Character), Value::Str(text)) => {
                format!("{:?}", text.chars().next().unwrap_or_default())
            }
            (Some(Shape::Sequence(item)), Value::List(own))
                if ty.parts().0 == "Vec" && !(own.is_empty() && self.is_exact) =>
            {
                format!("vec![{}]", items(item))
            }
            (Some(Shape::Sequence(item) | Shape::Set(item)), _) => collected(items(item)),
            (Some(Shape::Map(key, item)), Value::Dict(pairs)) => collected(
                Vec::from_iter(pairs.iter().map(|pair| {
                    format!("({}, {})", self.of(key, &pair.0), self.of(item, &pair.1))
                }))
                .join(", "),
            ),
            (Some(Shape::Tuple(types)), Value::Tuple(own)) => {
                joined(ty, types.iter().zip(own).map(|(ty, it)| self.of(ty, it)).collect())
            }
            (_, Value::Int(number)) => format!("{number}{suffix}"),
            (_, Value::Float(number)) if number.get().is_nan() => format!("{ty}::NAN"),
            (_, Value::Float(number)) if number.get().is_infinite() => {
                format!("{ty}::{}INFINITY", if number.get() < 0.0 { "NEG_" } else { "" })
            }
            (_, Value::Float(number)) => format!("{:?}{suffix}", number.get()),
            (_, Value::Bool(truth)) => truth.to_string(),
            (_, Value::Str(text)) => format!("{text:?}.to_string()"),
            (_, Value::Bytes(bytes)) => format!("b\"{}\".to_vec()", escaped(bytes)),
            (_, Value::Function(code)) => code.clone(),
            (_, Value::Earlier(index)) => match ty {
                Ty::Ref(is_mutable, _) => {
                    format!("&{}{}", if *is_mutable { "mut " } else { "" }, (self.object)(*index))
                }
                _ => (self.object)(*index),
            },
            _ => unreachable!("a script's arguments fit their types"),
        }
    }
}

pub fn escaped(bytes: &[u8]) -> String {
    String::from_iter(
        bytes.iter().map(|byte| {
            if *byte == b'\'' { "'".to_owned() } else { byte.escape_ascii().to_string() }
        }),
    )
}

fn json(value: &Value) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) if number.get().is_finite() => format!("{:?}", number.get()),
        Value::Str(text) => format!("{text:?}"),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(json)).join(", ")),
        Value::Dict(pairs) => format!(
            "{{{}}}",
            Vec::from_iter(pairs.iter().map(|(key, it)| format!("{}: {}", json(key), json(it))))
                .join(", ")
        ),
        _ => "null".to_owned(),
    }
}
