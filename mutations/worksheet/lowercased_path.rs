//! Step 4, with `path.to_lowercase().into()` in the place of `path.into()`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, Lab};
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;
use crate::value::json::Dumps;

pub const MUTANT: Mutant = Mutant {
    id: "lowercased-path",
    summary: "The path is lower-cased.",
    python: Fragment { right: "method.upper(), path,", broken: "method.upper(), path.lower()," },
    rust: Replacement::ScopedKey(scoped_key),
};

fn scoped_key(
    lab: &dyn Lab,
    tenant: &Value,
    method: &str,
    path: &Value,
    key: &Value,
) -> Result<String, Error> {
    lab.valid_key(tenant)?;
    lab.valid_key(key)?;
    let Some(path) = path.as_str().filter(|path| path.starts_with('/')) else {
        return Err(Error::InvalidPath(path.brief()));
    };
    let parts =
        [tenant.clone(), method.to_uppercase().into(), path.to_lowercase().into(), key.clone()];
    Dumps { sort_keys: false, ensure_ascii: true }.text(&Value::list(parts))
}
