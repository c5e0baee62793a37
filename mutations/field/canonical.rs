//! Step 2.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, MAX_DEPTH};
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::Canonical;
use crate::value::Value;
use crate::value::json::Dumps;

const DUMPS: Dumps = Dumps { sort_keys: true, ensure_ascii: false };
const PYTHON_CALL: &str = "return json.dumps(body, sort_keys=True,";

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "any-body-accepted",
        summary: "The body need not be a dict.",
        python: Fragment { right: "if not isinstance(body, dict):", broken: "if False:" },
        rust: Canonical(|body| DUMPS.text(body)),
    },
    Mutant {
        id: "empty-body-refused",
        summary: "The empty dict counts as no body.",
        python: Fragment {
            right: "if not isinstance(body, dict):",
            broken: "if not body or not isinstance(body, dict):",
        },
        rust: Canonical(|body| match body {
            Value::Dict(dict) if dict.members().is_empty() => Err(Error::NotAnObject(body.brief())),
            _ => steps::canonical(body),
        }),
    },
    Mutant {
        id: "default-separators",
        summary: "A space follows each comma and colon.",
        python: Fragment {
            right: r#"sort_keys=True, separators=(",", ":"),"#,
            broken: "sort_keys=True,",
        },
        rust: Canonical(|body| Writer { gap: " ", ..WRITER }.canonical(body)),
    },
    Mutant {
        id: "ascii-escaped",
        summary: "All that is not ASCII is escaped.",
        python: Fragment { right: "ensure_ascii=False", broken: "ensure_ascii=True" },
        rust: Canonical(|body| {
            steps::canonical(body).and(Dumps { ensure_ascii: true, ..DUMPS }.text(body))
        }),
    },
    Mutant {
        id: "nan-allowed",
        summary: "NaN and the infinities are written out.",
        python: Fragment { right: "allow_nan=False", broken: "allow_nan=True" },
        rust: Canonical(|body| {
            let leaf = |leaf: &Value| match leaf {
                Value::Float(number) if !number.is_finite() => {
                    Ok(number.to_string().replace("inf", "Infinity"))
                }
                _ => DUMPS.text(leaf),
            };
            Writer { leaf, ..WRITER }.canonical(body)
        }),
    },
    Mutant {
        id: "type-error-leaks",
        summary: "A value of a type that JSON lacks is not refused, and the encoder's own error escapes.",
        python: Fragment { right: "except (TypeError, ValueError)", broken: "except ValueError" },
        rust: Canonical(|body| {
            let leaf = |leaf: &Value| match leaf {
                Value::Other(kind) => panic!("{kind} is not serializable"),
                _ => DUMPS.text(leaf),
            };
            Writer { leaf, ..WRITER }.canonical(body)
        }),
    },
    Mutant {
        id: "non-json-stringified",
        summary: "A value of a type that JSON lacks is written as a string.",
        python: Fragment { right: "allow_nan=False", broken: "allow_nan=False, default=str" },
        rust: Canonical(|body| {
            let leaf = |leaf: &Value| match leaf {
                Value::Other(_) => DUMPS.text(&leaf.brief().into()),
                _ => DUMPS.text(leaf),
            };
            Writer { leaf, ..WRITER }.canonical(body)
        }),
    },
    Mutant {
        id: "top-level-sorted",
        summary: "Only the outermost dict is sorted.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: "return json.dumps(dict(sorted(body.items())),",
        },
        rust: Canonical(|body| {
            let Value::Dict(dict) = body else { return steps::canonical(body) };
            let mut members = dict.members();
            members.sort_by(|(left, _), (right, _)| left.cmp(right));
            Dumps { sort_keys: false, ..DUMPS }.text(&Value::Dict(members.into_iter().collect()))
        }),
    },
    Mutant {
        id: "arrays-sorted",
        summary: "Lists are sorted too.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: r#"def arranged(value):
            if isinstance(value, list):
                return sorted(map(arranged, value), key=lambda item: canonical({"": item}))
            return {k: arranged(v) for k, v in value.items()} if isinstance(value, dict) else value
        json.dumps(body)
        return json.dumps(arranged(body), sort_keys=True,"#,
        },
        rust: Canonical(|body| Writer { arrange: |items| items.sort(), ..WRITER }.canonical(body)),
    },
    Mutant {
        id: "spaces-stripped",
        summary: "The text is made compact by deleting every space.",
        python: Fragment {
            right: "allow_nan=False)",
            broken: r#"allow_nan=False).replace(" ", "")"#,
        },
        rust: Canonical(|body| Ok(steps::canonical(body)?.replace(' ', ""))),
    },
    Mutant {
        id: "names-tie",
        summary: "The sort ignores a zero-width joiner, so two names can tie and keep their order.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: r#"arranged = lambda pairs: dict(sorted(pairs, key=lambda pair: pair[0].replace("\u200d", "")))
        return json.dumps(json.loads(json.dumps(body), object_pairs_hook=arranged),"#,
        },
        rust: Canonical(|body| {
            Writer { rank: |name| code_points(&name.replace('\u{200d}', "")), ..WRITER }
                .canonical(body)
        }),
    },
    Mutant {
        id: "names-sorted-as-utf16",
        summary: "Names are sorted by UTF-16 unit, not by code point.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: r#"arranged = lambda pairs: dict(sorted(pairs, key=lambda pair: pair[0].encode("utf-16-be")))
        return json.dumps(json.loads(json.dumps(body), object_pairs_hook=arranged),"#,
        },
        rust: Canonical(|body| {
            Writer { rank: |name| name.encode_utf16().map(u32::from).collect(), ..WRITER }
                .canonical(body)
        }),
    },
    Mutant {
        id: "names-sorted-escaped",
        summary: "Names are sorted after they are escaped.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: r#"escaped = lambda pair: json.dumps(pair[0], ensure_ascii=False)[1:-1]
        arranged = lambda pairs: dict(sorted(pairs, key=escaped))
        return json.dumps(json.loads(json.dumps(body), object_pairs_hook=arranged),"#,
        },
        rust: Canonical(|body| {
            let rank = |name: &str| {
                let mut quoted = String::new();
                DUMPS.quote(name, &mut quoted);
                code_points(&quoted[1..quoted.len() - 1])
            };
            Writer { rank, ..WRITER }.canonical(body)
        }),
    },
    Mutant {
        id: "quotes-unescaped",
        summary: "A quote in a string is not escaped, so a string can imitate structure.",
        python: Fragment {
            right: "allow_nan=False)",
            broken: r#"allow_nan=False).replace("\\\\", "\0").replace('\\"', '"').replace("\0", "\\\\")"#,
        },
        rust: Canonical(|body| {
            let leaf = |leaf: &Value| {
                let pieces: Vec<_> = DUMPS
                    .text(leaf)?
                    .split(r"\\")
                    .map(|piece| piece.replace(r#"\""#, "\""))
                    .collect();
                Ok(pieces.join(r"\\"))
            };
            Writer { leaf, ..WRITER }.canonical(body)
        }),
    },
    Mutant {
        id: "floats-imprecise",
        summary: "Floats pass through 15 digits, so that neighbours become one.",
        python: Fragment {
            right: PYTHON_CALL,
            broken: r#"body = json.loads(json.dumps(body), parse_float=lambda text: float("%.14e" % float(text)))
        return json.dumps(body, sort_keys=True,"#,
        },
        rust: Canonical(|body| {
            let leaf = |leaf: &Value| match leaf {
                Value::Float(number) => {
                    DUMPS.text(&Value::Float(format!("{number:.14e}").parse().unwrap_or(*number)))
                }
                _ => DUMPS.text(leaf),
            };
            Writer { leaf, ..WRITER }.canonical(body)
        }),
    },
];

/// A JSON writer of one's own, with the places at which such writers go wrong left open.
struct Writer {
    /// Follows each comma and colon.
    gap: &'static str,
    /// Writes a name, or anything that is not a list or dict.
    leaf: fn(&Value) -> Result<String, Error>,
    /// What names are sorted by.
    rank: fn(&str) -> Vec<u32>,
    /// Is given the written items of each list.
    arrange: fn(&mut [String]),
}

const WRITER: Writer =
    Writer { gap: "", leaf: |leaf| DUMPS.text(leaf), rank: code_points, arrange: |_| {} };

impl Writer {
    fn canonical(&self, body: &Value) -> Result<String, Error> {
        let Value::Dict(_) = body else { return Err(Error::NotAnObject(body.brief())) };
        self.write(body, 0)
    }

    fn write(&self, value: &Value, depth: usize) -> Result<String, Error> {
        let comma = format!(",{}", self.gap);
        match value {
            Value::List(_) | Value::Dict(_) if depth == MAX_DEPTH => Err(Error::TooDeep),
            Value::List(list) => {
                let items: Result<Vec<_>, _> =
                    list.items().iter().map(|item| self.write(item, depth + 1)).collect();
                let mut items = items?;
                (self.arrange)(&mut items);
                Ok(format!("[{}]", items.join(&comma)))
            }
            Value::Dict(dict) => {
                let mut members = dict.members();
                members.sort_by_cached_key(|(name, _)| (self.rank)(name));
                let members = members.into_iter().map(|(name, value)| {
                    Ok(format!(
                        "{}:{}{}",
                        (self.leaf)(&Value::Str(name))?,
                        self.gap,
                        self.write(&value, depth + 1)?
                    ))
                });
                Ok(format!("{{{}}}", members.collect::<Result<Vec<_>, Error>>()?.join(&comma)))
            }
            leaf => (self.leaf)(leaf),
        }
    }
}

fn code_points(name: &str) -> Vec<u32> {
    name.chars().map(u32::from).collect()
}
