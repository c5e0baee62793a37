//! Services of other shapes than one call and one instance. Each script is replayed, which takes a
//! second or two; `benches/probe.py` has the whole probe find them.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use crate::service::Service;
use crate::support::{PYTHON, Ran, Workdir, in_project, ports};

const PLAIN: &str = r#"{"send":[{},"plain"]}"#;
const HELD: &str = r#"{"send":[{},"held"]}"#;

struct Shape {
    dir: Workdir,
    ports: [u16; 2],
}

impl Shape {
    /// `settings` are lines of TOML, in which `START` starts the service and `OTHER` is a free port.
    fn new(settings: &str) -> Shape {
        let (dir, [port, other]) = (Workdir::new(), [ports(), ports()]);
        let start = format!("{PYTHON} {}", in_project("tests/services/shapes.py").display());
        let settings = settings.replace("START", &start).replace("OTHER", &other.to_string());
        let body = if settings.contains("body =") { "" } else { r#"body = '{"amount": 500}'"# };
        dir.write(
            "p.toml",
            format!(
                "url = 'http://127.0.0.1:{port}/charges'\neffects = {}\nlease = 1\nfail-header = 'X-Fail: late'
                tenant = ['Authorization: Bearer a', 'Authorization: Bearer b']\n{body}\n{settings}",
                port + 1
            ),
        );
        Shape { dir, ports: [port, other] }
    }

    fn replay(&self, design: &str, law: &str, ops: &[&str]) -> Ran {
        self.dir
            .write("w.json", format!(r#"{{"version":1,"law":"{law}","ops":[{}]}}"#, ops.join(",")));
        let mut probe = self.dir.binary("probe --config p.toml --replay w.json");
        probe
            .env("DESIGN", design)
            .env("STATE", self.dir.path(""))
            .env("PORT", self.ports[0].to_string());
        let ran =
            Ran::of(probe.env("PROVIDER", format!("http://127.0.0.1:{}", self.ports[0] + 1)), b"");
        assert!(self.ports.iter().all(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()));
        ran
    }

    /// Gives the report on the fault.
    fn tells_apart(&self, fault: &str, law: &str, ops: &[&str]) -> String {
        self.replay(fault.split_once('/').unwrap().0, law, ops).exits(0);
        let report = self.replay(fault, law, ops).exits(1).out;
        assert!(report.contains(&format!("✗ broken  {law}")), "{report}");
        report
    }
}

#[test]
fn the_last_of_a_payment_s_calls_is_the_charge_unless_another_is_named() {
    let ops = [r#"{"send":[{},{"lost":"error"}]}"#, r#""wait""#, PLAIN];
    let report = Shape::new("start = 'START'").tells_apart(
        "confirm/new-intent",
        "lost-answer-runs-once",
        &ops,
    );
    assert!(report.contains("Taken for the charge: POST /v1/intents/{id}/confirm\n"), "{report}");
    assert!(report.contains("[credential]") && !report.contains("sk_test"), "{report}");
    let named = |charge| {
        Shape::new(&format!("start = 'START'\ncharge = '{charge}'")).replay(
            "confirm",
            "resend-runs-once",
            &[PLAIN; 2],
        )
    };
    assert!(named("POST /v1/intents").exits(0).out.contains("charge: POST /v1/intents\n"));
    named("POST /v1/charges")
        .cannot_run("a payment makes: POST /v1/intents, POST /v1/intents/{id}/confirm");
}

#[test]
fn a_write_that_only_a_failure_brings_out_may_be_a_charge() {
    let replay = |charges: &str| {
        let shape = Shape::new(&format!("start = 'START'\ncharge = [{charges}]"));
        let ops = [r#"{"send":[{},{"lost":"error"}]}"#, PLAIN];
        shape.replay("confirm/failover", "lost-answer-runs-once", &ops)
    };
    let doubt = replay("").exits(2).err;
    assert!(doubt.contains("could not tell whether POST /backup/sales is a charge"), "{doubt}");
    replay("'POST /v1/intents/{id}/confirm'").exits(0);
    let report = replay("'POST /backup/sales', 'POST /v1/intents/{id}/confirm'").exits(1).out;
    assert!(report.contains("a second effect"), "{report}");

    let ops = [r#"{"send":[{},"outage"]}"#, PLAIN];
    let ran = Shape::new("start = 'START'").replay("confirm", "outage-runs-once", &ops).exits(0);
    assert!(ran.out.contains("/v1/intents/{id}/notes\n"), "{}", ran.out);
}

#[test]
fn a_copy_goes_to_another_instance() {
    let shape =
        Shape::new("instance = 'http://127.0.0.1:OTHER'\nstart = ['START', 'PORT=OTHER START']");
    let report = shape.tells_apart(
        "pair/local-lock",
        "overlap-runs-once",
        &[HELD, r#"{"send":[{"instance":1},"plain"]}"#],
    );
    assert!(report.contains("the same request, to instance 2"), "{report}");
}

#[test]
fn an_event_s_id_is_its_key() {
    let shape = Shape::new(
        "start = 'START'\nprofile = 'webhook'\nbody = '{\"id\": \"{key}\", \"amount\": 5}'\ntimeout = 1",
    );
    shape.tells_apart(
        "webhook/seen-first",
        "outage-runs-once",
        &[r#"{"send":[{},"outage"]}"#, PLAIN],
    );
}

#[test]
fn a_service_that_leaves_its_process_group_is_killed_by_command_and_not_left_running() {
    let leave = r#"import os, sys; os.setsid(); print(os.getpid(), file=open(\"pid\", \"w\"), flush=True); os.execvp(sys.argv[1], sys.argv[1:])"#;
    let detached = format!(r#"start = "{PYTHON} -c '{leave}' START; true""#);
    let ops = [HELD, r#""kill""#, r#""wait""#, PLAIN];
    let shape = Shape::new(&format!("{detached}\nkill = 'kill -9 $(cat pid)'"));
    shape.tells_apart("confirm/new-intent", "kill-runs-once", &ops);
    let ran = Shape::new("start = 'START'\nkill = 'true'")
        .replay("confirm", "kill-runs-once", &ops)
        .exits(2);
    assert!(ran.out.contains("the kill did not end the process"), "{}", ran.out);
}

#[test]
fn a_replay_that_is_counted_again_is_a_second_effect() {
    let dir = Workdir::new();
    let ledger = dir.write("ledger", "").path("ledger");
    let service = Service::start(move |_, _| {
        std::fs::File::options().append(true).open(&ledger).unwrap().write_all(b"row\n").unwrap();
        (200, "ok".to_owned())
    });
    let mut probe = dir.binary("");
    let ran = Ran::of(
        probe.args(service.bare()).args(["--count", "wc -l < ledger", "--cases", "1"]),
        b"",
    )
    .exits(1);
    assert!(
        ran.out.contains("✗ broken  resend-runs-once")
            && ran.out.contains("the service's own count"),
        "{}",
        ran.out
    );
}

/// The service here is the test, which calls the provider while the probe waits for its first answer.
#[test]
fn the_provider_compares_calls_as_values_and_its_errors_have_stripe_s_form() {
    let (port, (answers, answered)) = (ports(), std::sync::mpsc::channel());
    let call = move |head: &str, body: &str| {
        let (mut socket, mut answer) =
            (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
        let length = if head.contains("chunked") {
            String::new()
        } else {
            format!("Content-Length: {}\r\n", body.len())
        };
        write!(socket, "{head}\r\n{length}\r\n{body}").unwrap();
        socket.read_to_string(&mut answer).unwrap();
        serde_json::from_str::<serde_json::Value>(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
    };
    let service = Service::start(move |_, _| {
        let keyed = |path, more| format!("POST {path} HTTP/1.1\r\nPayPal-Request-Id: k{more}");
        let first = call(&keyed("/pay", ""), r#"{"a": 1, "b": "x"}"#);
        let others = [
            call(
                &keyed("/pay", "\r\nTransfer-Encoding: chunked"),
                "9\r\n{\"b\":\"x\",\r\n8\r\n\"a\":1.0}\r\n0\r\n\r\n",
            ),
            call(&format!("GET /pay/{} HTTP/1.1", first["id"].as_str().unwrap()), ""),
            call(&keyed("/pay", ""), r#"{"a": 2, "b": "x"}"#),
            call(&keyed("/other", ""), r#"{"a": 1, "b": "x"}"#),
        ];
        _ = answers.send((first, others));
        (200, String::new())
    });
    let probe =
        thread::spawn(move || crate::probe::probe(service.bare(), &format!("--effects {port}")));
    let (first, [same, read, changed, moved]) = answered.recv().unwrap();
    assert_eq!([&same, &read], [&first; 2]);
    assert_eq!([&changed["error"]["type"], &moved["error"]["type"]], ["idempotency_error"; 2]);
    assert!(
        probe.join().unwrap().exits(1).out.contains("is sent a known key with another value of a,")
    );
}
