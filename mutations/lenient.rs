//! Answers that differ from the reference and earn full marks. A fair test passes on them.

use super::{Fault, Fragment};
use crate::contract::{Error, Reference, steps};
use crate::json::Dumps;
use crate::value::Value;

pub struct Lenient {
    pub id: &'static str,
    /// Completes "an answer that ...".
    pub summary: &'static str,
    pub python: &'static [Fragment],
    pub rust: Option<Fault>,
}

pub static ANSWERS: [Lenient; 7] = [
    Lenient {
        id: "non-ascii-keys",
        summary: "accepts letters and digits beyond ASCII in a key",
        python: &[Fragment { right: "[A-Za-z0-9_-]", broken: r"[\w-]" }],
        rust: Some(Fault::ValidKey(|value| {
            let key = value.as_str().unwrap_or_default();
            let plain: String =
                key.chars().map(|next| if next.is_alphanumeric() { 'a' } else { next }).collect();
            steps::valid_key(&plain.into()).map(|_| key.to_owned())
        })),
    },
    Lenient {
        id: "any-exception",
        summary: "raises another exception for a bad path, or a body that is no dict",
        python: &[
            Fragment { right: r#"ValueError("bad path")"#, broken: r#"TypeError("bad path")"# },
            Fragment { right: r#"ValueError("body must"#, broken: r#"TypeError("body must"# },
        ],
        rust: None,
    },
    Lenient {
        id: "raw-path-characters",
        summary: "leaves DEL and non-ASCII characters in a path unescaped",
        python: &[Fragment { right: "path, key], ", broken: "path, key], ensure_ascii=False, " }],
        rust: Some(Fault::ScopedKey(|_, tenant, method, path, key| {
            steps::scoped_key(&Reference, tenant, method, path, key)?;
            let parts = [tenant.clone(), method.to_uppercase().into(), path.clone(), key.clone()];
            Dumps { sort_keys: false, ensure_ascii: false }.text(&Value::list(parts))
        })),
    },
    Lenient {
        id: "upper-case-hex",
        summary: "writes hex digits in upper case",
        python: &[Fragment { right: "hexdigest()", broken: "hexdigest().upper()" }],
        rust: Some(Fault::Fingerprint(|lab, body| {
            Ok(steps::fingerprint(lab, body)?.to_uppercase())
        })),
    },
    Lenient {
        id: "extra-fields",
        summary: "keeps more fields in a record",
        python: &[Fragment {
            right: "deepcopy(response)}",
            broken: r#"deepcopy(response), "version": 1}"#,
        }],
        rust: None,
    },
    Lenient {
        id: "other-names",
        summary: "names its parameters and its imports otherwise, and has no docstring",
        python: &[
            Fragment { right: ") -> ", broken: ", /) -> " },
            Fragment { right: "\"\"\"A correct", broken: "# A correct" },
            Fragment {
                right: "import copy\nimport hashlib\nimport json\nimport re\n",
                broken: "import copy as _copy, hashlib as _hashlib, json as _json, re as _re\n",
            },
            Fragment {
                right: "from collections.abc import Callable\nfrom typing import Any",
                broken: "del annotations",
            },
            Fragment { right: "copy.deepcopy", broken: "_copy.deepcopy" },
            Fragment { right: "hashlib.sha256", broken: "_hashlib.sha256" },
            Fragment { right: "json.dumps", broken: "_json.dumps" },
            Fragment { right: "re.fullmatch", broken: "_re.fullmatch" },
        ],
        rust: None,
    },
    Lenient {
        id: "other-wording",
        summary: "words its errors otherwise",
        python: &[Fragment { right: "raise ValueError(", broken: "raise ValueError(\"no\" or " }],
        rust: Some(Fault::ValidKey(|value| {
            steps::valid_key(value).map_err(|_| Error::InvalidKey("no".to_owned()))
        })),
    },
];
