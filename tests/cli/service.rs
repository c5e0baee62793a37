//! A service on loopback, built on any answer to the lab.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use samekey::lab::{ActionError, ExecuteError, Lab, Records, Request, Value};
use tiny_http::{Response, Server};

pub const BODY: &str = r#"{"amount":5,"note":"A b","items":[{"sku":"x","n":1},2],"gift":true}"#;

#[derive(Clone, Default)]
pub struct Call {
    pub tenant: String,
    pub path: String,
    pub key: String,
    pub body: String,
    pub fails: bool,
}

/// Each call counts one run of the handler, and gives its number.
pub type Run<'a> = &'a dyn Fn() -> i64;

pub struct Service {
    pub url: String,
    server: Arc<Server>,
    pub calls: Arc<AtomicI64>,
}

impl Service {
    /// Each request is answered on a thread of its own.
    pub fn start(answer: impl Fn(Call, Run) -> (u16, String) + Send + Sync + 'static) -> Service {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let service = Service {
            url: format!("http://{}", server.server_addr()),
            server: server.clone(),
            calls: Arc::default(),
        };
        let (shared, calls) = (Arc::new((answer, AtomicI64::new(0))), service.calls.clone());
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let shared = shared.clone();
                calls.fetch_add(1, Ordering::SeqCst);
                thread::spawn(move || {
                    let header = |name| {
                        request
                            .headers()
                            .iter()
                            .find(|header| header.field.equiv(name))
                            .map(|header| header.value.to_string())
                    };
                    let (tenant, key) = (
                        header("Authorization").unwrap_or("one".to_owned()),
                        header("Idempotency-Key").unwrap_or_default(),
                    );
                    let mut call = Call {
                        tenant,
                        key,
                        path: request.url().to_owned(),
                        body: String::new(),
                        fails: header("X-Fail").is_some(),
                    };
                    request.as_reader().read_to_string(&mut call.body).unwrap();
                    let (answer, runs) = &*shared;
                    let (status, body) = match call.path.as_str() {
                        "/runs" => (200, runs.load(Ordering::SeqCst).to_string()),
                        _ => answer(call, &|| runs.fetch_add(1, Ordering::SeqCst) + 1),
                    };
                    let _ = request.respond(Response::from_string(body).with_status_code(status));
                });
            }
        });
        service
    }

    pub fn of_lab(lab: impl Lab + Send + 'static) -> Service {
        let state = Mutex::new((lab, Records::new()));
        Service::start(move |call, run| {
            let (lab, records) = &mut *state.lock().unwrap();
            let request =
                Request::new(call.tenant, "POST", call.path, call.key, call.body.parse().unwrap());
            let mut action = || {
                Some(Value::dict([("id", run().into())]))
                    .filter(|_| !call.fails)
                    .ok_or(ActionError("RuntimeError".to_owned()))
            };
            match lab.execute(records, &request, &mut action) {
                Ok(response) => (201, response.to_json().unwrap().to_string()),
                Err(ExecuteError::Refused(_)) => (422, "refused".to_owned()),
                Err(ExecuteError::Action(_)) => (500, "failed".to_owned()),
            }
        })
    }

    /// The least that a probe needs.
    pub fn bare(&self) -> Vec<String> {
        ["probe", &format!("{}/pay", self.url), "--body", BODY].map(String::from).into()
    }

    /// Enough for every law.
    pub fn full(&self) -> Vec<String> {
        let [upper, slashed, runs] = [("POST ", "PAY"), ("POST ", "pay/"), ("", "runs")]
            .map(|(method, path)| format!("{method}{}/{path}", self.url));
        let tenants =
            ["--tenant", "Authorization: secretone", "--tenant", "Authorization: secrettwo"];
        let rest = [
            "--also",
            &upper,
            "--also",
            &slashed,
            "--fail-header",
            "X-Fail: 1",
            "--runs-url",
            &runs,
        ];
        self.bare().into_iter().chain(tenants.into_iter().chain(rest).map(String::from)).collect()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
