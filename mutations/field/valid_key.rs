//! Step 1.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::Error;
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::ValidKey;
use crate::value::Value;

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "key-final-newline",
        summary: "A pattern that ends in `$` lets a final newline through.",
        python: Fragment {
            right: r#"re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value)"#,
            broken: r#"re.match(r"^[A-Za-z0-9_-]{1,64}$", value)"#,
        },
        rust: ValidKey(|value| accept(value, |key| is_key(key.strip_suffix('\n').unwrap_or(key)))),
    },
    Mutant {
        id: "key-unanchored",
        summary: "Only the start of the key has to match.",
        python: Fragment { right: "re.fullmatch(", broken: "re.match(" },
        rust: ValidKey(|value| accept(value, |key| key.get(..1).is_some_and(is_key))),
    },
    Mutant {
        id: "key-range-typo",
        summary: "The range `A-z` takes in the punctuation between the two alphabets.",
        python: Fragment { right: "[A-Za-z0-9_-]", broken: "[A-z0-9_-]" },
        rust: ValidKey(|value| {
            let allowed = |byte| matches!(byte, b'A'..=b'z' | b'0'..=b'9' | b'-');
            accept(value, |key| (1..=64).contains(&key.len()) && key.bytes().all(allowed))
        }),
    },
    Mutant {
        id: "key-empty-accepted",
        summary: "The empty string is a key.",
        python: Fragment { right: "{1,64}", broken: "{0,64}" },
        rust: ValidKey(|value| accept(value, |key| key.is_empty() || is_key(key))),
    },
    Mutant {
        id: "key-length-63",
        summary: "A key must be shorter than 64 characters.",
        python: Fragment { right: "{1,64}", broken: "{1,63}" },
        rust: ValidKey(|value| accept(value, |key| key.len() < 64 && is_key(key))),
    },
    Mutant {
        id: "key-type-unchecked",
        summary: "The value is taken to be a string.",
        python: Fragment { right: "not isinstance(value, str) or ", broken: "" },
        rust: ValidKey(|value| {
            steps::valid_key(&value.as_str().expect("a key is a string").into())
        }),
    },
    Mutant {
        id: "key-coerced",
        summary: "The value is turned into a string before it is checked.",
        python: Fragment {
            right: r#"not isinstance(value, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value)"#,
            broken: r#"not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", str(value))"#,
        },
        rust: ValidKey(|value| {
            steps::valid_key(&value.as_str().map_or(value.brief(), str::to_owned).into())
        }),
    },
    Mutant {
        id: "key-lowercased",
        summary: "The key comes back in lower case.",
        python: Fragment { right: "return value", broken: "return value.lower()" },
        rust: ValidKey(|value| Ok(steps::valid_key(value)?.to_lowercase())),
    },
    Mutant {
        id: "key-without-hyphen",
        summary: "The hyphen is left out of the alphabet.",
        python: Fragment { right: "[A-Za-z0-9_-]", broken: "[A-Za-z0-9_]" },
        rust: ValidKey(|value| accept(value, |key| !key.contains('-') && is_key(key))),
    },
];

fn is_key(key: &str) -> bool {
    steps::valid_key(&key.into()).is_ok()
}

fn accept(value: &Value, test: impl Fn(&str) -> bool) -> Result<String, Error> {
    let key = value.as_str().filter(|key| test(key));
    key.map(str::to_owned).ok_or_else(|| Error::InvalidKey(value.brief()))
}
