//! The probe as the provider, on the example service and on faults planted in it.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::support::{Ran, Workdir, edited, ports};

const SERVICE: &str = include_str!("../../examples/payments/service.py");
const SETTINGS: &str = include_str!("../../examples/payments/probe.toml");
const FIX: (&str, &str) =
    ("json.dumps(order).encode())", "json.dumps(order).encode(), {\"Idempotency-Key\": scope})");
/// It takes hundreds of requests.
const QUICK: &str = "--skip old-key-runs-once";

struct Example {
    dir: Workdir,
    port: u16,
}

impl Example {
    fn with(edits: &[(&str, &str)]) -> Example {
        let (dir, port) = (Workdir::new(), ports());
        let [own, provider] = [port, port + 1].map(|port| port.to_string());
        let settings = edited(
            SETTINGS,
            &[(":8000", &format!(":{own}")), ("= 8001", &format!("= {provider}"))],
        );
        dir.write("app/service.py", edited(SERVICE, edits)).write("app/probe.toml", settings);
        Example { dir, port }
    }

    fn command(&self, options: &str) -> Command {
        let mut command =
            self.dir.binary(&format!("probe --config app/probe.toml --lease 0.3 {options}"));
        command.env("PORT", self.port.to_string()).env("LEASE", "0.3");
        command.env("PROVIDER", format!("http://127.0.0.1:{}/", self.port + 1));
        command
    }

    fn probe(&self, options: &str) -> Ran {
        Ran::of(&mut self.command(options), b"")
    }

    fn is_up(&self) -> bool {
        TcpStream::connect(("127.0.0.1", self.port)).is_ok()
    }
}

fn that_are(status: &str, ran: &Ran) -> Vec<String> {
    let laws = ran.json()["laws"].as_array().unwrap().clone();
    laws.iter()
        .filter(|law| law["status"] == status)
        .map(|law| law["law"].as_str().unwrap().to_owned())
        .collect()
}

fn soon(is_so: impl Fn() -> bool) -> bool {
    (0..1_200).any(|_| is_so() || (thread::sleep(Duration::from_millis(50)), false).1)
}

#[test]
fn the_example_charges_twice_and_its_witnesses_hold_once_it_is_fixed() {
    let faulty = Example::with(&[]);
    let ran = faulty
        .probe(&format!("{QUICK} --format json --save-witnesses saved --report text=out.txt"))
        .exits(1);
    let found = ["slow-runs-once", "failure-runs-once", "lost-answer-runs-once", "kill-runs-once"];
    assert!(
        found.iter().all(|law| that_are("broken", &ran).contains(&law.to_string())),
        "{}",
        ran.out
    );
    assert_eq!(that_are("skipped", &ran), ["old-key-runs-once"]);
    let text = faulty.dir.read("out.txt");
    assert!(
        text.contains("service   is killed, and started again") && !text.contains("first-token"),
        "{text}"
    );
    assert!(!faulty.is_up());

    // The second charge comes only once the lease has passed, and the witness must say so.
    assert!(found.iter().all(|law| faulty.dir.read(&format!("saved/{law}.json")).contains("wait")));
    faulty.probe("--replay saved/kill-runs-once.json").exits(1);
    faulty.dir.samekey("replay saved").cannot_run("give it to `samekey probe` with --replay");
    faulty.dir.write("app/service.py", edited(SERVICE, &[FIX]));
    faulty.probe("--replay saved").exits(0);
}

#[test]
fn the_fixed_example_keeps_every_promise_with_a_compressed_form() {
    let example = Example::with(&[
        FIX,
        ("import json\n", "import gzip, json, urllib.parse\n"),
        (
            "json.loads(self.rfile.read(int(self.headers[\"Content-Length\"])))",
            "dict(urllib.parse.parse_qsl(self.rfile.read(int(self.headers[\"Content-Length\"])).decode(), strict_parsing=True))",
        ),
        (
            "self.end_headers()",
            "self.send_header(\"Content-Encoding\", \"gzip\"); self.end_headers()",
        ),
        ("body.encode()", "gzip.compress(body.encode(), mtime=time.time_ns() % 2**31)"),
        ("json.load(reply)[\"id\"]", "json.load(reply)[\"charge\"][0]"),
    ]);
    let ran = example
        .probe(r#"--form amount=5&note=a+b --effect-body {"charge":[{id}]} --format json"#)
        .exits(0);
    assert_eq!(that_are("held", &ran).len(), 29);
}

#[test]
fn a_required_law_that_cannot_be_checked_is_no_pass() {
    let example = Example::with(&[FIX]);
    let settings = example.dir.read("app/probe.toml");
    example.dir.write("app/probe.toml", edited(&settings, &[("also =", "# also =")]));
    let ran = example.probe(&format!("{QUICK} --report junit=out.xml")).exits(2);
    assert!(ran.err.contains(r#"skip = ["old-key-runs-once", "operations-apart"]"#), "{}", ran.err);
    assert!(
        ran.out.contains(
            "Not checked:\n  - operations-apart: give another operation with --also.\n1 not checked"
        ),
        "{}",
        ran.out
    );
    assert_eq!(example.dir.read("out.xml").matches("<failure").count(), 1);
}

#[test]
fn other_traffic_at_the_provider_is_no_finding() {
    let (example, is_over) = (Example::with(&[FIX]), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::SeqCst) {
                let socket = TcpStream::connect(("127.0.0.1", example.port + 1));
                _ = socket
                    .and_then(|mut socket| socket.write_all(b"POST /health HTTP/1.1\r\n\r\n"));
                thread::sleep(Duration::from_millis(40));
            }
        });
        let ran = example.probe(&format!("{QUICK} --format json"));
        is_over.store(true, Ordering::SeqCst);
        let ran = ran.exits(2);
        assert!(
            ran.err.contains("could not tell") && that_are("broken", &ran).is_empty(),
            "{}",
            ran.err
        );
    });
}

#[test]
fn a_service_that_does_not_start_or_calls_no_provider_is_explained() {
    let example = Example::with(&[(
        "lock = threading.Lock()",
        "raise SystemExit('no database for first-token')",
    )]);
    example.probe("--report junit=out.xml").cannot_run("no database for [credential]");
    assert!(
        example.dir.read("out.xml").contains("<failure message=\"the command of --start ended")
    );
    let _taken = TcpListener::bind(("127.0.0.1", example.port)).unwrap();
    example.probe("").cannot_run("something already listens");
    for (options, cause) in [
        ("--skip kill-runs-onc", "the nearest is kill-runs-once"),
        ("--require order-ignored", "no law of this --profile"),
        ("--runs-url http://127.0.0.1:1/", "leave out --runs-url"),
        ("--start true --start true", "name each further one with --instance"),
        ("--instance http://127.0.0.1:1/charges", "an origin with no path"),
        ("--instance http://a.invalid", "--allow-remote"),
        ("--charge /v1/charges", "a write's method and path"),
        ("--header X-Id:{key} --key-header X-Key", "and not both"),
        ("--skip keys-apart --require keys-apart", "both skipped and required"),
    ] {
        example.probe(options).cannot_run(cause);
    }
    let idle = Example::with(&[("response = charge(order, scope)", "response = digest(scope)")]);
    idle.probe("--cases 1").cannot_run("nothing called the provider");
}

#[test]
fn the_service_ends_with_the_probe_however_that_ends() {
    let example = Example::with(&[FIX]);
    let mut probe = example.command("").stdout(std::process::Stdio::null()).spawn().unwrap();
    assert!(soon(|| example.is_up()));
    probe.kill().and_then(|()| probe.wait()).unwrap();
    assert!(soon(|| !example.is_up()));
}

#[test]
fn a_member_that_the_fingerprint_leaves_out_is_found_or_named_as_not_checked() {
    let example = Example::with(&[
        FIX,
        (
            "    # One statement",
            "    if order.pop('plan', None) not in ('basic', 'gold'):\n        return 400, '{}'\n    # One statement",
        ),
    ]);
    let options = format!(r#"{QUICK} --cases 1 --body {{"amount":5,"plan":"basic"}}"#);
    let ran = example.probe(&options).exits(0);
    assert!(
        ran.out.contains("Not checked:\n  - part of bodies-apart: No other value of plan"),
        "{}",
        ran.out
    );
    let ran = example.probe(&format!("{options} --value plan=gold --format json")).exits(1);
    assert_eq!(that_are("broken", &ran), ["bodies-apart"]);
}
