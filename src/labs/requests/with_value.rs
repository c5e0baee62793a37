//! The cases that give a step one value, in each place where it fits.

use super::case::{Case, Op, Part, Reply, Scope};
use super::strategies::{plain_scope, returning, send};
use crate::labs::common::value::body_of;
use crate::value::data::Data;

const READ: Op = Op::Read { store: 0 };
const EMPTY: Data = Data::Dict(Vec::new());

pub fn cases(step: u8, value: &Data) -> Vec<Case> {
    let text = value.as_str();
    let named = text.map(|name| Data::member(name, Data::int(1)));
    let responses = || [value.clone()].into_iter().chain(named.clone());
    let bodies = responses().map(|it| if let Data::Dict(_) = it { it } else { body_of(it) });
    // Each is a key, a digest and a response.
    let records = (responses().map(|response| ("a", "a", response)))
        .chain(text.map(|text| (text, text, Data::int(1))));
    match step {
        1 => vec![[Op::ValidKey { value: value.clone() }].into()],
        2 => bodies.map(|body| [Op::Canonical { body }].into()).collect(),
        3 => bodies.map(|body| [Op::Fingerprint { body }].into()).collect(),
        4 => scopes(text).map(|scope| [Op::ScopedKey { scope }].into()).collect(),
        5..=7 => records.map(|record| of_record(step, record)).collect(),
        _ => (scopes(text).map(|scope| (scope, EMPTY, Data::int(1))))
            .chain(bodies.map(|body| (plain_scope(), body, Data::int(1))))
            .chain(responses().map(|response| (plain_scope(), EMPTY, response)))
            .map(of_request)
            .collect(),
    }
}

/// The other three parts are such that dropping or changing one of them shows.
fn scopes(text: Option<&str>) -> impl Iterator<Item = Scope> {
    text.into_iter().flat_map(|text| {
        let path = format!("/{}", text.strip_prefix('/').unwrap_or(text));
        [
            [text, "put", "/Path", "Key"],
            ["Tenant", "put", "/Path", text],
            ["Tenant", "put", &path, "Key"],
            ["Tenant", text, "/Path", "Key"],
        ]
        .map(|[tenant, method, path, key]| Scope::new(tenant, method, path, key))
    })
}

fn of_record(step: u8, (key, digest, response): (&str, &str, Data)) -> Case {
    let remember = |key: &str, digest: &str, response| Op::Remember {
        store: 0,
        key: key.to_owned(),
        digest: digest.to_owned(),
        response,
    };
    let classify = |key: &str, digest: &str| Op::Classify {
        store: 0,
        key: key.to_owned(),
        digest: digest.to_owned(),
    };
    let (stored, replay) =
        (remember(key, digest, response), Op::Replay { store: 0, key: key.to_owned() });
    let (other, edit) = ("0a", |call, part| Op::Edit { call, part });
    match step {
        5 => Case::from([
            classify(key, digest),
            stored,
            classify(key, digest),
            classify(key, other),
            remember(other, other, Data::int(1)),
            classify(other, digest),
        ]),
        6 => Case::from([
            stored,
            READ,
            edit(0, Part::Response),
            READ,
            remember(key, other, Data::int(2)),
            READ,
        ]),
        _ => Case::from([stored, replay.clone(), edit(1, Part::Result), replay]),
    }
}

fn of_request((scope, body, response): (Scope, Data, Data)) -> Case {
    let changed = send(&scope, &Data::member("other", Data::int(1)), returning(8));
    let (first, again) =
        (send(&scope, &body, Reply::Returns(response)), send(&scope, &body, returning(7)));
    Case::from([first, again, READ, changed])
}
