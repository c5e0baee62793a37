//! The tests that most such layers have.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, to_bytes};
use axum::{Router, http, middleware};
use payments::{Store, idempotent};
use tower::ServiceExt;

/// Sends each body under one key. The handler answers with the number of its run.
fn responses(bodies: &[&'static str]) -> Vec<String> {
    let store = Store::open(":memory:".as_ref(), || 1_000).unwrap();
    let runs = Arc::new(AtomicUsize::new(1));
    let handler = async move || runs.fetch_add(1, Ordering::SeqCst).to_string();
    let app =
        Router::new().fallback(handler).layer(middleware::from_fn_with_state(store, idempotent));
    let send = async |body: &'static str| {
        let request = http::Request::post("/charges").header("idempotency-key", "k1");
        let (head, body) = app
            .clone()
            .oneshot(request.body(Body::from(body)).unwrap())
            .await
            .unwrap()
            .into_parts();
        format!("{} {}", head.status.as_u16(), to_bytes(body, 99).await.unwrap().escape_ascii())
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    bodies.iter().map(|body| runtime.block_on(send(body))).collect()
}

#[test]
fn a_resend_is_replayed() {
    assert_eq!(responses(&[r#"{"amount":5}"#; 2]), ["200 1", "200 1"]);
}

#[test]
fn another_body_is_refused() {
    assert_eq!(responses(&[r#"{"amount":5}"#, r#"{"amount":6}"#]), ["200 1", "422 "]);
}
