//! An axum middleware that makes requests idempotent, with its records in SQLite.

use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};

pub const LEASE_SECONDS: i64 = 30;
const LARGEST_BODY: usize = 1_000_000;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The handler sends this to the provider as its own idempotency key, so that it is safe to run twice.
#[derive(Clone)]
pub struct ProviderKey(pub String);

#[derive(Clone)]
pub struct Store {
    database: Arc<Mutex<Connection>>,
    /// In seconds.
    now: Arc<dyn Fn() -> i64 + Send + Sync>,
}

struct Record {
    fingerprint: String,
    claimed_at: i64,
    status: Option<u16>,
    content_type: Option<String>,
    body: Vec<u8>,
}

impl Store {
    pub fn open(
        file: &Path,
        now: impl Fn() -> i64 + Send + Sync + 'static,
    ) -> rusqlite::Result<Store> {
        let database = Connection::open(file)?;
        database.execute_batch(
            "PRAGMA journal_mode = WAL;
             PRAGMA synchronous = NORMAL;
             CREATE TABLE IF NOT EXISTS records
                 (scope PRIMARY KEY, fingerprint, claimed_at, status, content_type, body DEFAULT x'')",
        )?;
        Ok(Store { database: Arc::new(Mutex::new(database)), now: Arc::new(now) })
    }

    /// `None` if the request now holds the key, and is to run.
    fn claim(&self, scope: &str, fingerprint: &str) -> Result<Option<Response>, Failure> {
        let (mut database, now) = (self.database.lock().expect("no holder panics"), (self.now)());
        let change =
            database.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        let find = "SELECT fingerprint, claimed_at, status, content_type, body FROM records WHERE scope = ?";
        let record = change.query_row(find, [scope], |row| {
            let (fingerprint, claimed_at, status, content_type, body) = row.try_into()?;
            Ok(Record { fingerprint, claimed_at, status, content_type, body })
        });
        Ok(Some(match record.optional()? {
            Some(record) if record.fingerprint != fingerprint => {
                StatusCode::UNPROCESSABLE_ENTITY.into_response()
            }
            Some(Record { status: Some(status), content_type, body, .. }) => {
                let response = content_type
                    .into_iter()
                    .fold(Response::builder().status(status), |response, kind| {
                        response.header(header::CONTENT_TYPE, kind)
                    });
                response.body(body.into())?
            }
            Some(record) if now < record.claimed_at + LEASE_SECONDS => {
                StatusCode::CONFLICT.into_response()
            }
            _ => {
                let claim =
                    "REPLACE INTO records (scope, fingerprint, claimed_at) VALUES (?, ?, ?)";
                change.execute(claim, params![scope, fingerprint, now])?;
                change.commit()?;
                return Ok(None);
            }
        }))
    }

    /// A server error is not stored, so a retry runs again once the lease has passed.
    async fn finish(&self, scope: &str, response: Response) -> Result<Response, Failure> {
        let (head, body) = response.into_parts();
        let body = to_bytes(body, LARGEST_BODY).await?;
        if !head.status.is_server_error() {
            let kind = head.headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
            self.database.lock().expect("no holder panics").execute(
                "UPDATE records SET status = ?, content_type = ?, body = ? WHERE scope = ?",
                params![head.status.as_u16(), kind, &body[..], scope],
            )?;
        }
        Ok(Response::from_parts(head, body.into()))
    }
}

/// For `axum::middleware::from_fn_with_state`. Check the credentials in a layer outside it.
pub async fn idempotent(State(store): State<Store>, request: Request, next: Next) -> Response {
    let response = run_once(&store, request, next).await;
    response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

async fn run_once(store: &Store, request: Request, next: Next) -> Result<Response, Failure> {
    let (mut head, body) = request.into_parts();
    let (Some(key), Ok(body)) =
        (head.headers.get("idempotency-key"), to_bytes(body, LARGEST_BODY).await)
    else {
        return Ok(StatusCode::BAD_REQUEST.into_response());
    };
    let tenant = head.headers.get(header::AUTHORIZATION).map_or(&[][..], |it| it.as_bytes());
    let scope = scope(tenant, &format!("{} {}", head.method, head.uri), key.as_bytes());
    if let Some(answer) = store.claim(&scope, &fingerprint(&body))? {
        return Ok(answer);
    }
    head.extensions.insert(ProviderKey(scope.clone()));
    store.finish(&scope, next.run(Request::from_parts(head, Body::from(body))).await).await
}

fn scope(tenant: &[u8], operation: &str, key: &[u8]) -> String {
    hex::encode(Sha256::digest([tenant, operation.as_bytes(), key].join(&b'\n')))
}

/// JSON is hashed as a value, so the order of members does not matter.
fn fingerprint(body: &[u8]) -> String {
    let json = serde_json::from_slice::<serde_json::Value>(body).map(|value| value.to_string());
    hex::encode(Sha256::digest(json.as_ref().map_or(body, String::as_bytes)))
}
