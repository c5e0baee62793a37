//! Nothing here leaves loopback. The refusal of other hosts is tested where it is decided.

use std::sync::atomic::Ordering;

use samekey::lab::Reference;

use crate::probe::probe;
use crate::service::Service;

fn always(status: u16, body: &str) -> Service {
    let body = body.to_owned();
    Service::start(move |_, _| (status, body.clone()))
}

#[test]
fn a_service_that_cannot_be_probed_is_no_finding() {
    for (status, cause) in [
        (401, "refused the credentials"),
        (429, "limits the rate"),
        (422, "rejects the sample body"),
        (307, "follows no redirect"),
    ] {
        let service = always(status, "no");
        probe(service.bare(), "").cannot_run(cause);
        assert_eq!(service.calls.load(Ordering::SeqCst), 1);
    }
    probe(always(200, &"a".repeat(100)).bare(), "--max-response 99").cannot_run("--max-response");
    let uncounted = always(200, "ok");
    probe(uncounted.full(), "").cannot_run("moved --runs-url by 0");
    let ran = probe(uncounted.bare(), "--fail-header X-Other:1").exits(2);
    assert!(
        ran.out.contains("failure-frees-key: a request that should fail got a 2xx"),
        "{}",
        ran.out
    );
    probe(uncounted.bare(), "--count true").cannot_run("one whole number");
    probe(uncounted.bare(), &format!("--runs-url {}/other", uncounted.url))
        .cannot_run("bare JSON number");

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments = ["probe", &format!("http://{}/", silent.local_addr().unwrap()), "--body", "{}"]
        .map(String::from);
    probe(arguments.to_vec(), "--timeout 0.2").cannot_run("--timeout");
    drop(silent);
    probe(arguments.to_vec(), "").cannot_run("refused");
}

#[test]
fn the_budget_is_never_passed_and_running_out_is_no_pass() {
    let service = Service::of_lab(Reference);
    let ran = probe(service.full(), "--max-requests 200").exits(2);
    assert!(ran.out.contains("not checked") && ran.err.contains("--max-requests"));
    assert!((190..=200).contains(&service.calls.load(Ordering::SeqCst)));
}

#[test]
fn a_mistake_in_the_settings_is_refused_before_anything_is_sent() {
    let service = Service::of_lab(Reference);
    for (options, cause) in [
        ("--vary amuont", "the body does not have"),
        ("--tenant A:x --tenant A:x", "the same credentials"),
        ("--header Idempotency-Key:1", "makes its own keys"),
        ("--tenant token", "NAME: VALUE"),
        ("--also /refunds", "a method and a URL"),
        ("--runs-url http://user:word@127.0.0.1/", "may not hold credentials"),
    ] {
        probe(service.bare(), options).cannot_run(cause);
    }
    probe(service.bare()[..3].to_vec(), "{1}").cannot_run("the body is not JSON: line 1, column 2");
    assert_eq!(service.calls.load(Ordering::SeqCst), 0);
}
