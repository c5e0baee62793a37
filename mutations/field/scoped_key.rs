//! Step 4.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, Lab};
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::ScopedKey;
use crate::value::Value;
use crate::value::json::Dumps;

const PYTHON_ARRAY: &str =
    r#"json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))"#;

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "method-as-given",
        summary: "The method is not upper-cased.",
        python: Fragment { right: "method.upper()", broken: "method" },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [tenant, _, path, key] = checked(lab, tenant, method, path, key)?;
            array([tenant, method.to_owned(), path, key].map(Value::from))
        }),
    },
    Mutant {
        id: "tenant-unchecked",
        summary: "The tenant is not validated.",
        python: Fragment { right: "valid_key(tenant)", broken: "pass" },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [_, method, path, key] = checked(lab, key, method, path, key)?.map(Value::from);
            array([tenant.clone(), method, path, key])
        }),
    },
    Mutant {
        id: "key-unchecked",
        summary: "The key is not validated.",
        python: Fragment { right: "valid_key(key)", broken: "pass" },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [tenant, method, path, _] =
                checked(lab, tenant, method, path, tenant)?.map(Value::from);
            array([tenant, method, path, key.clone()])
        }),
    },
    Mutant {
        id: "leading-slash-unchecked",
        summary: "A path need not start with a slash.",
        python: Fragment { right: r#" or not path.startswith("/")"#, broken: "" },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [tenant, method, _, key] =
                checked(lab, tenant, method, &"/".into(), key)?.map(Value::from);
            path.as_str().ok_or_else(|| Error::InvalidPath(path.brief()))?;
            array([tenant, method, path.clone(), key])
        }),
    },
    Mutant {
        id: "trailing-slash-stripped",
        summary: "A slash at the end of the path is dropped.",
        python: Fragment {
            right: "method.upper(), path,",
            broken: r#"method.upper(), "/" + path[1:].rstrip("/"),"#,
        },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [tenant, method, path, key] = checked(lab, tenant, method, path, key)?;
            array(
                [tenant, method, format!("/{}", path[1..].trim_end_matches('/')), key]
                    .map(Value::from),
            )
        }),
    },
    Mutant {
        id: "route-template",
        summary: "The route's template stands in for the path, so that all its ids are one.",
        python: Fragment {
            right: "method.upper(), path,",
            broken: r#"method.upper(), re.sub(r"/[0-9]+(?![^/])", "/{id}", path),"#,
        },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            let [tenant, method, path, key] = checked(lab, tenant, method, path, key)?;
            let is_id =
                |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
            let route: Vec<_> =
                path.split('/').map(|part| if is_id(part) { "{id}" } else { part }).collect();
            array([tenant, method, route.join("/"), key].map(Value::from))
        }),
    },
    Mutant {
        id: "scope-by-formatting",
        summary: "The array is put together as a string, with nothing escaped.",
        python: Fragment {
            right: PYTHON_ARRAY,
            broken: r#"f'["{tenant}","{method.upper()}","{path}","{key}"]'"#,
        },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            Ok(format!("[\"{}\"]", checked(lab, tenant, method, path, key)?.join("\",\"")))
        }),
    },
    Mutant {
        id: "scope-joined",
        summary: "The parts are joined with a delimiter.",
        python: Fragment {
            right: PYTHON_ARRAY,
            broken: r#""-".join([tenant, method.upper(), path, key])"#,
        },
        rust: ScopedKey(|lab, tenant, method, path, key| {
            Ok(checked(lab, tenant, method, path, key)?.join("-"))
        }),
    },
];

/// The four parts, as the reference checks and spells them.
fn checked(
    lab: &dyn Lab,
    tenant: &Value,
    method: &str,
    path: &Value,
    key: &Value,
) -> Result<[String; 4], Error> {
    let scope = steps::scoped_key(lab, tenant, method, path, key)?;
    Ok(serde_json::from_str(&scope).expect("the reference gives four strings"))
}

fn array(parts: [Value; 4]) -> Result<String, Error> {
    Dumps { sort_keys: false, ensure_ascii: true }.text(&Value::list(parts))
}
