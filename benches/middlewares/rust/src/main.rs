//! A payments service behind the middleware that MIDDLEWARE names, with its records in memory.

use std::env::var;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware::map_request, routing::post};
use axum_idempotent::{IdempotentLayer, IdempotentOptions};
use ruts::{CookieOptions, SessionLayer, store::moka::MokaStore};
use serde_json::{Value, json};
use tower_cookies::CookieManagerLayer;

fn call_provider() -> Option<String> {
    let answer = minreq::post(var("PROVIDER").ok()?).with_body("{}").send().ok()?;
    let body: Value = serde_json::from_slice(answer.as_bytes()).ok()?;
    Some(body["id"].as_str().filter(|_| answer.status_code == 200)?.to_owned())
}

async fn pay(headers: HeaderMap, _: Json<Value>) -> Response {
    let fail = headers.get("x-fail").is_some_and(|value| value == "late");
    match tokio::task::spawn_blocking(call_provider).await {
        Ok(Some(id)) if !fail => {
            let location = [(header::LOCATION, format!("/payments/{id}"))];
            (StatusCode::CREATED, location, Json(json!({ "id": id }))).into_response()
        }
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// The middleware needs a login cookie, so each tenant gets a fixed one. Not a real login.
async fn log_in(mut request: Request) -> Request {
    if let Some(tenant) = request.headers().get(header::AUTHORIZATION) {
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(tenant);
        let cookie = format!("login={id:021x}A").parse().unwrap();
        request.headers_mut().insert(header::COOKIE, cookie);
    }
    request
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = match var("MIDDLEWARE")?.as_str() {
        "axum-idempotent" => {
            IdempotentOptions::default().use_idempotency_key_header(Some("Idempotency-Key"), true)
        }
        other => return Err(format!("no middleware is named {other}").into()),
    };
    let store = Arc::new(MokaStore::builder().build());
    let app = Router::new()
        .route("/charges", post(pay))
        .route("/refunds", post(pay))
        .layer(IdempotentLayer::<MokaStore>::new(options.expire_after(300)))
        .layer(SessionLayer::new(store).with_cookie_options(CookieOptions::build().name("login")))
        .layer(CookieManagerLayer::new())
        .layer(map_request(log_in));
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{}", var("PORT")?)).await?;
    Ok(axum::serve(listener, app).await?)
}
