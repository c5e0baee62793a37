//! The eight steps for programs: `&str`, `Serialize` and `serde_json::Value` in and out.

use serde::Serialize;

use super::interface::{Error, ExecuteError, Record, Records, Request, State};
use super::reference::{Reference, steps};
use crate::value::Value;

/// Step 1. Gives back a key of 1 to 64 ASCII letters, digits, `_` and `-`.
///
/// ```
/// assert_eq!(samekey::valid_key("order-17"), Ok("order-17"));
/// assert!(samekey::valid_key("order-17\n").is_err());
/// ```
///
/// # Errors
/// [`Error::InvalidKey`] for any other text.
pub fn valid_key(key: &str) -> Result<&str, Error> {
    steps::valid_key(&key.into()).map(|_| key)
}

/// Step 2. The body as compact JSON with its members sorted.
///
/// The text is that of Python's `json.dumps` with `sort_keys=True, separators=(",", ":"),
/// ensure_ascii=False, allow_nan=False`. It is not RFC 8785.
///
/// ```
/// let body = serde_json::json!({"to": "Zoë", "rate": 0.00001, "steps": [2, 1]});
/// assert_eq!(samekey::canonical(&body)?, r#"{"rate":1e-05,"steps":[2,1],"to":"Zoë"}"#);
/// # Ok::<(), samekey::Error>(())
/// ```
///
/// # Errors
/// If the body is not an object, holds NaN or an infinity, or is nested past [`MAX_DEPTH`].
///
/// [`MAX_DEPTH`]: crate::MAX_DEPTH
pub fn canonical(body: &(impl Serialize + ?Sized)) -> Result<String, Error> {
    steps::canonical(&Value::from_serialize(body)?)
}

/// Step 3. The SHA-256 of the [`canonical`] text, as 64 lower-case hex digits.
///
/// ```
/// use serde_json::json;
///
/// assert!(samekey::fingerprint(&json!({}))?.starts_with("44136fa355b3678a"));
/// assert_ne!(samekey::fingerprint(&json!({"n": 1}))?, samekey::fingerprint(&json!({"n": 1.0}))?);
/// # Ok::<(), samekey::Error>(())
/// ```
///
/// # Errors
/// Those of [`canonical`].
pub fn fingerprint(body: &(impl Serialize + ?Sized)) -> Result<String, Error> {
    steps::fingerprint(&Reference, &Value::from_serialize(body)?)
}

/// Step 4. The name under which a request's record is kept.
///
/// ```
/// let scope = samekey::scoped_key("acme", "post", "/Orders", "k1")?;
/// assert_eq!(scope, r#"["acme","POST","/Orders","k1"]"#);
/// # Ok::<(), samekey::Error>(())
/// ```
///
/// # Errors
/// If the tenant or the key fails [`valid_key`], or the path does not start with `/`.
pub fn scoped_key(tenant: &str, method: &str, path: &str, key: &str) -> Result<String, Error> {
    steps::scoped_key(&Reference, &tenant.into(), method, &path.into(), &key.into())
}

/// Step 5. Tells a new request, a resend and a conflict apart.
///
/// ```
/// use samekey::{Records, State, classify, remember};
///
/// let mut records = Records::new();
/// assert_eq!(classify(records.get("scope"), "ab"), State::New);
/// remember(&mut records, "scope", "ab", "done")?;
/// assert_eq!(classify(records.get("scope"), "ab"), State::Replay);
/// assert_eq!(classify(records.get("scope"), "cd"), State::Conflict);
/// # Ok::<(), samekey::Error>(())
/// ```
pub fn classify(record: Option<&Record>, digest: &str) -> State {
    steps::classify(record, digest)
}

/// Step 6. Stores a copy of the response under a key that has no record yet.
///
/// ```
/// let mut records = samekey::Records::new();
/// samekey::remember(&mut records, "scope", "ab", &[1, 2])?;
/// assert!(samekey::remember(&mut records, "scope", "ab", &[3]).is_err());
/// # Ok::<(), samekey::Error>(())
/// ```
///
/// # Errors
/// If the key has a record, which stays as it was, or [`replay`] could not give the response back.
pub fn remember(
    records: &mut Records,
    key: &str,
    digest: &str,
    response: &(impl Serialize + ?Sized),
) -> Result<(), Error> {
    steps::remember(records, key, digest, &storable(response)?)
}

/// Step 7. A copy of the record's response.
///
/// ```
/// let mut records = samekey::Records::new();
/// samekey::remember(&mut records, "scope", "ab", &[1, 2])?;
/// assert_eq!(samekey::replay(&records["scope"])?, serde_json::json!([1, 2]));
/// # Ok::<(), samekey::Error>(())
/// ```
///
/// # Errors
/// Only for a record built by hand around a response that `serde_json` cannot hold.
pub fn replay(record: &Record) -> Result<serde_json::Value, Error> {
    steps::replay(record).to_json()
}

/// Step 8. Runs `action` for a new request, and gives a resend the stored response instead.
///
/// ```
/// use samekey::{Error, ExecuteError, Records, execute};
/// use serde_json::json;
///
/// let (mut records, mut charges) = (Records::new(), 0);
/// let mut pay = |amount: u32| {
///     execute(&mut records, "acme", "POST", "/pay", "k1", &json!({"amount": amount}), || {
///         charges += 1;
///         Ok::<_, std::io::Error>(json!({"charge": charges}))
///     })
/// };
/// assert_eq!(pay(5)?, json!({"charge": 1}));
/// assert_eq!(pay(5)?, json!({"charge": 1}));
/// assert!(matches!(pay(6), Err(ExecuteError::Refused(Error::Conflict(_)))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`ExecuteError::Refused`] for a bad tenant, path, key or body and for a conflict, all before the
/// action runs. [`ExecuteError::Action`] with the action's own error. Neither leaves a record.
///
/// A response nested past [`MAX_DEPTH`](crate::MAX_DEPTH) cannot be stored: that alone is refused
/// after the action has run.
pub fn execute<E>(
    records: &mut Records,
    tenant: &str,
    method: &str,
    path: &str,
    key: &str,
    body: &(impl Serialize + ?Sized),
    action: impl FnOnce() -> Result<serde_json::Value, E>,
) -> Result<serde_json::Value, ExecuteError<E>> {
    let request = Request::new(tenant, method, path, key, Value::from_serialize(body)?);
    let action = || Ok(storable(&action().map_err(ExecuteError::Action)?)?);
    match steps::execute(&Reference, records, &request, action) {
        Ok(response) => Ok(response.to_json()?),
        Err(ExecuteError::Refused(error)) => Err(error.into()),
        Err(ExecuteError::Action(error)) => Err(error),
    }
}

/// A response is checked on the way in, so that no record is stored that cannot be replayed.
fn storable(response: &(impl Serialize + ?Sized)) -> Result<Value, Error> {
    let response = Value::from_serialize(response)?;
    response.to_json()?;
    Ok(response)
}
