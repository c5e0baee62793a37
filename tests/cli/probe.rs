use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use samekey::harness::mutant;
use samekey::lab::Reference;

use crate::service::Service;
use crate::support::{PYTHON, Ran, Workdir, in_project, snapshot};

pub fn probe(arguments: Vec<String>, more: &str) -> Ran {
    Ran::of(Workdir::new().binary("").args(arguments).args(more.split_whitespace()), b"")
}

const OF_PROFILES: [&str; 7] = [
    "resend-replays",
    "order-ignored",
    "changed-body-refused",
    "tenants-apart",
    "operations-apart",
    "failure-forgotten",
    "race-runs-once",
];
/// The options that ask for a strict profile's own laws, and leave out the one that takes hundreds of requests.
pub fn strict(more: &str) -> String {
    let profile =
        if more.contains("--profile") || more.contains("--replay") { "" } else { "--profile lab" };
    format!("{profile} --require resend-replays --skip old-key-runs-once {more}")
}

/// A letter for each law of the strict profiles: held, broken, or not checked.
pub fn letters_in(report: &serde_json::Value) -> String {
    let letter =
        |name| match report["laws"].as_array().unwrap().iter().find(|law| law["law"] == name) {
            Some(law) if law["status"] == "held" => 'h',
            Some(law) if law["status"] == "broken" => 'B',
            _ => '-',
        };
    String::from_iter(OF_PROFILES.map(letter))
}

/// If it has no verdict, none counts as checked.
fn letters(arguments: Vec<String>, more: &str) -> String {
    let ran = probe(arguments, &strict(&format!("--format json {more}")));
    if ran.status == Some(2) {
        eprintln!("{}", ran.err);
        return "-------".to_owned();
    }
    let letters = letters_in(&ran.json());
    let is_broken = ran.out.contains(r#""status": "broken""#);
    ran.exits(is_broken.into());
    letters
}

#[test]
fn the_reference_holds_every_law_on_several_seeds_with_no_reset() {
    let service = Service::of_lab(Reference);
    (0..4).for_each(|seed| {
        assert_eq!(
            letters(service.full(), &format!("--seed {seed} --cases 1")),
            "hhhhhhh",
            "{seed}"
        )
    });
}

#[test]
fn each_mutant_that_http_can_see_breaks_its_law() {
    let ids = Vec::from_iter(samekey::harness::mutant_ids());
    let line = |id: &&str| {
        format!("{} {id}", letters(Service::of_lab(mutant(id).unwrap()).full(), "--cases 1"))
    };
    // A probe mostly waits.
    let mut seen = std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            ids.chunks(6).map(|ids| scope.spawn(|| Vec::from_iter(ids.iter().map(line)))),
        );
        Vec::from_iter(threads.into_iter().flat_map(|thread| thread.join().unwrap()))
    });
    seen.retain(|line| !line.starts_with("hhhhhhh"));
    for expected in
        ["hBhhhhh unsorted-keys", "hhBhhhh conflict-replayed", "hhhhBhh lowercased-path"]
    {
        assert!(seen.iter().any(|line| line == expected), "{expected}: {seen:#?}");
    }
    snapshot!("probe-mutants", seen.join("\n"));
}

#[test]
fn a_check_and_then_an_insert_loses_the_race() {
    let records = Mutex::new(HashMap::new());
    let service = Service::start(move |call, run| {
        let known = records.lock().unwrap().get(&call.key).copied();
        let id = known.unwrap_or_else(|| {
            std::thread::sleep(Duration::from_millis(20));
            let id = run();
            *records.lock().unwrap().entry(call.key).or_insert(id)
        });
        (200, id.to_string())
    });
    assert_eq!(
        letters(service.bare(), &format!("--cases 2 --runs-url {}/runs", service.url)),
        "hhB---B"
    );
    assert_eq!(letters(service.bare(), "--cases 2"), "-hB----");
}

#[test]
fn what_cannot_be_seen_is_not_checked_and_says_which_option_would_show_it() {
    let silent = Service::of_lab(mutant("silent-rerun").unwrap());
    snapshot!("probe-bare", probe(silent.bare(), "").exits(2).out);
    let alike = Service::start(|call, _| {
        (if call.body == crate::service::BODY { 200 } else { 400 }, "ok".to_owned())
    });
    let tenants = "--tenant Authorization:one --tenant Authorization:two --format json";
    let ran = probe(alike.bare(), tenants).exits(2);
    assert!(ran.err.contains("not every law was checked"), "{}", ran.err);
    assert_eq!(letters_in(&ran.json()), "h------");
}

#[test]
fn responses_that_agree_only_by_chance_are_no_finding() {
    let state = Mutex::new((HashMap::new(), HashMap::new()));
    let service = Service::start(move |call, _| {
        let (counters, records) = &mut *state.lock().unwrap();
        // Each tenant has a sequence of its own, and the second's joins the first's when they first share a key.
        let first = records
            .get(&("one".to_owned(), call.key.clone()))
            .copied()
            .filter(|_| counters.get("two") == Some(&1));
        let id = *records.entry((call.tenant.clone(), call.key)).or_insert_with(|| {
            let counter = counters.entry(call.tenant).or_insert(0);
            *counter = first.unwrap_or(*counter + 1);
            *counter
        });
        (200, id.to_string())
    });
    assert_eq!(
        &letters(service.bare(), "--tenant Authorization:one --tenant Authorization:two")[3..4],
        "h"
    );
}

#[test]
fn a_stripe_style_service_passes_as_one_and_fails_the_other_profiles() {
    let records = Mutex::new(HashMap::new());
    let service = Service::start(move |call, run| {
        let request = (call.path, call.body);
        let first = || {
            (request.clone(), (if call.fails { 500 } else { 200 }, format!("{{\"id\":{}}}", run())))
        };
        let (known, response) =
            records.lock().unwrap().entry((call.tenant, call.key)).or_insert_with(first).clone();
        if known == request { response } else { (400, "idempotency_error".to_owned()) }
    });
    assert_eq!(
        ["stripe", "ietf", "lab"]
            .map(|profile| letters(service.full(), &format!("--profile {profile} --cases 1"))),
        ["h-hhhhh", "h-Bhhhh", "hBhhBBh"]
    );
}

#[test]
fn a_finding_is_the_fewest_curl_commands_and_holds_no_credential() {
    let records = Mutex::new(HashMap::new());
    let service = Service::start(move |call, run| {
        let first =
            || format!("{{\"id\": {}, \"for\": \"{}\", \"at\": 0}}", run().signum(), call.tenant);
        (
            200,
            records
                .lock()
                .unwrap()
                .entry((call.key, call.body.len()))
                .or_insert_with(first)
                .clone(),
        )
    });
    let dir = Workdir::new();
    let url = &service.url;
    dir.write("p.toml", format!("url = '{url}/pay'\nruns-url = '{url}/runs'\nbody = '''{{\"it's\": \"$(x)\"}}'''\ntenant = ['Authorization: Bearer ${{ONE}}', 'Authorization: hush-two']"));
    let mut command = dir.binary(
        "probe --config p.toml --report json=a.json --report junit=a.xml --report markdown=a.md",
    );
    let text = Ran::of(command.env("ONE", "hush-one"), b"").exits(1).out;
    snapshot!("probe", text.replace(url, "http://127.0.0.1:8000"));
    assert!(
        ![text, dir.read("a.json"), dir.read("a.xml"), dir.read("a.md")].concat().contains("hush")
    );
    snapshot!("probe-markdown", dir.read("a.md").replace(url, "http://127.0.0.1:8000"));
    assert_eq!(
        dir.read("a.xml").matches("<skipped").count(),
        dir.read("a.json").matches("not-checked").count()
    );
    dir.samekey("probe --config p.toml").cannot_run("needs the environment variable ONE");
}

#[test]
#[ignore = "needs the packages in examples/probe/requirements.txt, openssl and curl"]
fn real_middleware_behaves_as_it_is_known_to_over_https() {
    let dir = Workdir::new();
    let certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
    Ran::of(dir.command("openssl").args(certify.split(' ')), b"").exits(0);
    for (middleware, expected) in [
        ("asgi-idempotency-header", "hhBBBBh"),
        ("fastapi-idempotency-key", "hBhBBhh"),
        ("idemkit", "hhhBhhh"),
        ("idemkit-scoped", "hhhhhhh"),
    ] {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut server = dir.command(PYTHON);
        server.args(format!("-m uvicorn app:app --port {port} --log-level critical --ssl-keyfile key.pem --ssl-certfile cert.pem --app-dir").split(' '));
        let _server = Ended(
            server
                .arg(in_project("examples/probe"))
                .env("MIDDLEWARE", middleware)
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap(),
        );
        assert!((0..600).any(|_| {
            std::net::TcpStream::connect(("127.0.0.1", port))
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(100)))
                .is_ok()
        }));
        let settings = std::fs::read_to_string(in_project("examples/probe/probe.toml")).unwrap();
        dir.write(
            "p.toml",
            settings.replace("http://127.0.0.1:8000", &format!("https://127.0.0.1:{port}")),
        );
        let [config, cert] =
            ["p.toml", "cert.pem"].map(|name| dir.path(name).display().to_string());
        let arguments = ["probe", "--config", &config, "--cacert", &cert].map(String::from);
        assert_eq!(letters(arguments.to_vec(), "--cases 1"), expected, "{middleware}");
        probe(arguments[..3].to_vec(), "").cannot_run("--cacert");
        if middleware == "idemkit" {
            let lines = probe(arguments.to_vec(), &strict("--format json")).json()["laws"]
                .as_array()
                .unwrap()
                .clone();
            let law = lines.iter().find(|law| law["law"] == "tenants-apart").unwrap();
            let lines = law["curl"].as_array().unwrap();
            let mut shell = dir.command("bash");
            shell.args([
                "-c",
                &lines.iter().map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n"),
            ]);
            let shown = Ran::of(
                shell.envs([
                    ("TENANT_1", "a"),
                    ("TENANT_2", "b"),
                    ("CURL_CA_BUNDLE", &cert),
                    ("no_proxy", "*"),
                ]),
                b"",
            )
            .exits(0)
            .out;
            assert_eq!(shown.matches("\"customer\":\"a\"").count(), 2, "{shown}");
        }
    }
}

struct Ended(std::process::Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_leak_is_found_even_if_the_handler_runs_and_order_is_tried_even_in_a_body_of_one_member() {
    let state = Mutex::new((HashMap::new(), HashMap::new()));
    let service = Service::start(move |call, run| {
        let (bodies, responses) = &mut *state.lock().unwrap();
        let body = call.body.replace(' ', "");
        let (first, id) =
            bodies.entry((call.tenant, call.key.clone())).or_insert_with(|| (body.clone(), run()));
        if *first == body {
            (200, responses.entry(call.key).or_insert(*id).to_string())
        } else {
            (422, String::new())
        }
    });
    let options = format!(
        "--tenant Authorization:one --tenant Authorization:two --runs-url {}/runs",
        service.url
    );
    assert_eq!(
        letters([&service.bare()[..3], &[r#"{"amount":5}"#.to_owned()]].concat(), &options),
        "hBhB--h"
    );
}

#[test]
fn a_service_that_runs_dry_is_no_finding() {
    let state = Mutex::new((HashMap::new(), 0));
    let service = Service::start(move |call, run| {
        let (records, failures) = &mut *state.lock().unwrap();
        *failures += u8::from(call.fails);
        if *failures > 1 || call.fails {
            return (500, "no funds".to_owned());
        }
        let body: serde_json::Value = serde_json::from_str(&call.body).unwrap();
        let (first, id) = records.entry(call.key).or_insert_with(|| (body.clone(), run()));
        if *first == body { (200, id.to_string()) } else { (422, String::new()) }
    });
    let ran = probe(service.bare(), "--fail-header X-Fail:1").exits(2);
    assert!(
        ran.err.contains("rejects the sample body") && ran.out.contains("0 broken"),
        "{}",
        ran.out
    );
}

#[test]
fn a_service_that_ignores_the_key_is_a_finding() {
    let by_body = Mutex::new(HashMap::new());
    let service = Service::start(move |call, run| {
        (200, by_body.lock().unwrap().entry(call.body).or_insert_with(run).to_string())
    });
    for _ in 0..2 {
        let ran = probe(service.bare(), &format!("--runs-url {}/runs", service.url)).exits(1);
        assert!(ran.out.contains("✗ broken  keys-apart"), "{}", ran.out);
    }
}

#[test]
fn a_run_that_someone_else_caused_is_no_finding() {
    let state = Mutex::new((HashMap::new(), false));
    let service = Service::start(move |call, run| {
        let (records, has_intruded) = &mut *state.lock().unwrap();
        if records.contains_key(&call.key) && !std::mem::replace(has_intruded, true) {
            run();
        }
        (200, records.entry(call.key).or_insert_with(run).to_string())
    });
    let options = format!("--runs-url {}/runs --skip bodies-apart,old-key-runs-once", service.url);
    let ran = probe(service.bare(), &options).exits(2);
    assert!(ran.err.contains("could not tell") && ran.out.contains("0 broken"), "{}", ran.out);
}

#[test]
fn a_witness_of_a_profile_replays() {
    let dir = Workdir::new();
    let saved = dir.path("saved").display().to_string();
    let faulty = Service::of_lab(mutant("unsorted-keys").unwrap());
    probe(faulty.full(), &strict(&format!("--cases 1 --save-witnesses {saved}"))).exits(1);
    assert_eq!(letters(faulty.full(), &format!("--replay {saved}")), "-B-----");
    let fixed = Service::of_lab(Reference);
    assert_eq!(letters(fixed.full(), &format!("--replay {saved}")), "-h-----");

    // The earlier form has only the requests, and names no profile.
    let witness = crate::support::in_project("tests/released/witness-1/profile/order-ignored.json");
    let replay = format!("--replay {}", witness.display());
    assert_eq!(
        [letters(faulty.full(), &replay), letters(fixed.full(), &replay)],
        ["-B-----", "-h-----"]
    );
}

#[test]
fn a_run_that_failed_is_no_effect_and_an_escaped_credential_is_still_hidden() {
    let records = Mutex::new(HashMap::new());
    let service = Service::start(move |call, run| {
        if call.fails {
            return (500, run().to_string());
        }
        let body: serde_json::Value = serde_json::from_str(&call.body).unwrap();
        let first = || format!("{} for {}", run(), call.tenant.replace('+', "%2B"));
        (
            200,
            records
                .lock()
                .unwrap()
                .entry((call.key, body.to_string()))
                .or_insert_with(first)
                .clone(),
        )
    });
    let options = format!(
        "--require resend-runs-once --cases 1 --skip old-key-runs-once --fail-header X-Fail:1 --runs-url {}/runs",
        service.url
    );
    probe(service.bare(), &options).exits(0);
    let ran =
        probe(service.bare(), &format!("{options} --tenant Authorization:hush+hush")).exits(1);
    assert!(ran.out.contains("for [credential]") && !ran.out.contains("hush"), "{}", ran.out);
}
