use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use axum::body::{Body, to_bytes};
use axum::http::{self, StatusCode};
use axum::{Extension, Router, middleware};
use payments::{LEASE_SECONDS, ProviderKey, Store, idempotent};
use samekey::layer::{Action, Layer, Outcome, Request};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tower::ServiceExt;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// The store, and what outlives a restart: its folder and the clock.
type Running = (Store, Arc<(TempDir, AtomicI64)>);

fn open(world: Arc<(TempDir, AtomicI64)>) -> Running {
    let (file, clock) = (world.0.path().join("records.db"), world.clone());
    (Store::open(&file, move || clock.1.load(SeqCst)).unwrap(), world)
}

async fn send((store, _): &Running, request: Request, action: Action) -> Outcome {
    let handler = async move |Extension(ProviderKey(key))| {
        action.with_key(key).run_async().await.map_err(|_| StatusCode::BAD_GATEWAY)
    };
    let app = Router::new()
        .fallback(handler)
        .layer(middleware::from_fn_with_state(store.clone(), idempotent));
    let sent = http::Request::builder().method(&*request.method).uri(request.path);
    let sent = sent.header("authorization", request.tenant).header("idempotency-key", request.key);
    let (head, body) =
        app.oneshot(sent.body(Body::from(request.body)).unwrap()).await.unwrap().into_parts();
    let outcome = Outcome::http(head.status.as_u16(), to_bytes(body, usize::MAX).await.unwrap());
    head.headers
        .iter()
        .fold(outcome, |all, (name, value)| all.header(name.as_str(), value.to_str().unwrap()))
}

fn layer() -> Layer<Running> {
    let fresh = || open(Arc::new((TempDir::new().unwrap(), AtomicI64::new(1_000))));
    Layer::new_async(|work| RUNTIME.block_on(work), fresh, send)
        .reopen(|(_, world)| open(world.clone()))
        .lease(|(_, world)| _ = world.1.fetch_add(LEASE_SECONDS + 1, SeqCst))
}

samekey::layer_laws!(layer());
