//! Answers that differ from the reference and earn full marks. A fair test passes on them.

use super::reference::{Reference, steps};
use super::variant::Replacement;
use crate::engine::mutant::{Alternative, Fragment};
use crate::value::json::Dumps;
use crate::value::{Error, Value};

pub static ALTERNATIVES: [Alternative<Replacement>; 7] = [
    Alternative {
        id: "non-ascii-keys",
        summary: "accepts letters and digits beyond ASCII in a key",
        python: &[Fragment { right: "[A-Za-z0-9_-]", broken: r"[\w-]" }],
        rust: Some(Replacement::ValidKey(|value| {
            let key = value.as_str().unwrap_or_default();
            let plain: String =
                key.chars().map(|next| if next.is_alphanumeric() { 'a' } else { next }).collect();
            steps::valid_key(&plain.into()).map(|_| key.to_owned())
        })),
    },
    Alternative {
        id: "any-exception",
        summary: "raises another exception for a bad path, or a body that is no dict",
        python: &[
            Fragment { right: r#"ValueError("bad path")"#, broken: r#"TypeError("bad path")"# },
            Fragment { right: r#"ValueError("body must"#, broken: r#"TypeError("body must"# },
        ],
        rust: None,
    },
    Alternative {
        id: "raw-path-characters",
        summary: "leaves DEL and non-ASCII characters in a path unescaped",
        python: &[Fragment { right: "path, key], ", broken: "path, key], ensure_ascii=False, " }],
        rust: Some(Replacement::ScopedKey(|_, tenant, method, path, key| {
            steps::scoped_key(&Reference, tenant, method, path, key)?;
            let parts = [tenant.clone(), method.to_uppercase().into(), path.clone(), key.clone()];
            Dumps { sort_keys: false, ensure_ascii: false }.text(&Value::list(parts))
        })),
    },
    Alternative {
        id: "upper-case-hex",
        summary: "writes hex digits in upper case",
        python: &[Fragment { right: "hexdigest()", broken: "hexdigest().upper()" }],
        rust: Some(Replacement::Fingerprint(|lab, body| {
            Ok(steps::fingerprint(lab, body)?.to_uppercase())
        })),
    },
    Alternative {
        id: "extra-fields",
        summary: "keeps more fields in a record",
        python: &[Fragment {
            right: "deepcopy(response)}",
            broken: r#"deepcopy(response), "version": 1}"#,
        }],
        rust: None,
    },
    Alternative {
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
    Alternative {
        id: "other-wording",
        summary: "words its errors otherwise",
        python: &[Fragment { right: "raise ValueError(", broken: "raise ValueError(\"no\" or " }],
        rust: Some(Replacement::ValidKey(|value| {
            steps::valid_key(value).map_err(|_| Error::InvalidKey("no".to_owned()))
        })),
    },
];
