//! Scopes, and the requests made of them.

use proptest::collection::vec;
use proptest::prelude::*;

use super::case::{Op, Reply, Scope};
use super::model::METHODS;
use crate::engine::strategy::{one_of, pick};
use crate::labs::common::text::LONGEST_KEY;
use crate::labs::common::{text, value};
use crate::value::data::Data;

/// The exceptions that code is most apt to catch on its own account.
pub const EXCEPTIONS: [&str; 22] = [
    "RuntimeError",
    "ValueError",
    "KeyError",
    "TypeError",
    "Exception",
    "OSError",
    "TimeoutError",
    "ConnectionError",
    "PermissionError",
    "FileNotFoundError",
    "InterruptedError",
    "LookupError",
    "IndexError",
    "AttributeError",
    "AssertionError",
    "ZeroDivisionError",
    "OverflowError",
    "UnicodeError",
    "NotImplementedError",
    "RecursionError",
    "MemoryError",
    "StopIteration",
];

/// Pairs of paths that a router or a normaliser takes for one.
const NEAR_PATHS: [[&str; 2]; 21] = [
    ["/a", "/A"],
    ["/a", "/a/"],
    ["/", "//"],
    ["/a/b", "/a//b"],
    ["/o/1", "/o/2"],
    ["/o/1", "/o/01"],
    ["/a", "/a?b=1"],
    ["/a?b=1&c=2", "/a?c=2&b=1"],
    ["/a", "/a#b"],
    ["/a", "/a;b"],
    ["/a", "/%61"],
    ["/a b", "/a+b"],
    ["/a", "/a "],
    ["/a", "/./a"],
    ["/a", "/b/../a"],
    ["/é", "/e\u{301}"],
    ["/a/b", "/a\\b"],
    ["/a/b", "/a%2Fb"],
    ["/a%2f", "/a%2F"],
    ["/a", "/a?"],
    ["/a", "/a#"],
];

pub fn plain_scope() -> Scope {
    Scope::new("a", "POST", "/", "a")
}

/// Each method in upper, lower and mixed case.
pub fn edge_methods() -> impl Iterator<Item = String> {
    METHODS.into_iter().flat_map(|method| {
        let lower = method.to_lowercase();
        [method.to_owned(), format!("{}{}", &method[..1], &lower[1..]), lower]
    })
}

pub fn path() -> BoxedStrategy<String> {
    let segment = one_of![2 => text::key_of_length(2..=6), 1 => text::any_text()];
    one_of![
        4 => vec(segment, 1..=3).prop_map(|segments| format!("/{}", segments.join("/"))),
        1 => pick(NEAR_PATHS.as_flattened().iter().map(|path| (*path).to_owned())),
    ]
}

pub fn edge_paths() -> Vec<String> {
    let near = NEAR_PATHS.as_flattened().iter().map(|path| (*path).to_owned());
    let odd = text::edge_texts().into_iter().map(|text| format!("/{text}"));
    near.chain(odd).chain([long_path()]).collect()
}

pub fn long_path() -> String {
    format!("/{}", "a".repeat(9_000))
}

pub fn non_paths() -> Vec<Data> {
    let texts =
        ["", "a", "a/", "a/b", " /a", "\n/", "a\n/", "\\a", "./a", "?a", "*", "http://a/", "／"];
    let slash_first = Data::List(vec![Data::text("/")]);
    texts.map(Data::text).into_iter().chain(text::non_texts()).chain([slash_first]).collect()
}

pub fn scope() -> BoxedStrategy<Scope> {
    (text::key(), pick(edge_methods()), path(), text::key())
        .prop_map(|(tenant, method, path, key)| Scope::new(&tenant, &method, &path, &key))
        .boxed()
}

/// Small words and an upper-case method: nothing that could trip a first attempt.
pub fn simple_scope() -> BoxedStrategy<Scope> {
    (text::word(), text::word(), text::word())
        .prop_map(|(tenant, path, key)| Scope::new(&tenant, "POST", &format!("/{path}"), &key))
        .boxed()
}

pub fn is_simple(scope: &Scope) -> bool {
    let path = scope.path.as_str().and_then(|path| path.strip_prefix('/'));
    let words = [scope.tenant.as_str(), path, scope.key.as_str()];
    scope.method == "POST" && words.into_iter().all(|word| word.is_some_and(text::is_word))
}

/// Pairs of scopes that differ, and only just, each made from `base`.
pub fn near_scopes(base: &Scope) -> Vec<[Scope; 2]> {
    let long = ["a", "b"].map(|end| "a".repeat(LONGEST_KEY - 1) + end);
    let names =
        [["a", "b"], ["a", "A"], ["a-b", "a_b"], ["1", "01"], ["a", "aa"], [&long[0], &long[1]]];
    let with = |tenant: Option<&str>, path: Option<&str>, key: Option<&str>| Scope {
        tenant: tenant.map_or_else(|| base.tenant.clone(), Data::text),
        method: base.method.clone(),
        path: path.map_or_else(|| base.path.clone(), Data::text),
        key: key.map_or_else(|| base.key.clone(), Data::text),
    };
    let tenants = names.map(|pair| pair.map(|tenant| with(Some(tenant), None, None)));
    let keys = names.map(|pair| pair.map(|key| with(None, None, Some(key))));
    let paths = NEAR_PATHS.map(|pair| pair.map(|path| with(None, Some(path), None)));
    let methods = [["POST", "PUT"], ["PUT", "PATCH"], ["GET", "HEAD"], ["POST", "DELETE"]]
        .map(|pair| pair.map(|method| Scope { method: method.to_owned(), ..base.clone() }));
    let moved = ["", "-", "_"].map(|joint| {
        let (path, key) = (format!("/a{joint}b"), format!("b{joint}c"));
        [with(None, Some(&path), Some("c")), with(None, Some("/a"), Some(&key))]
    });
    let swapped = [with(Some("a"), None, Some("b")), with(Some("b"), None, Some("a"))];
    (tenants.into_iter())
        .chain(keys)
        .chain(paths)
        .chain(methods)
        .chain(moved)
        .chain([swapped])
        .collect()
}

/// Two scopes that differ in one part.
pub fn neighbours() -> BoxedStrategy<[Scope; 2]> {
    let pairs = near_scopes(&plain_scope());
    (scope(), pick(pairs))
        .prop_map(|(base, [first, second])| {
            // Keep the parts in which the pair differs, and take the rest from `base`.
            let part = |own: &Data, other: &Data, base: &Data| {
                if own == other { base } else { own }.clone()
            };
            [(&first, &second), (&second, &first)].map(|(own, other)| Scope {
                tenant: part(&own.tenant, &other.tenant, &base.tenant),
                method: if own.method == other.method { &base.method } else { &own.method }.clone(),
                path: part(&own.path, &other.path, &base.path),
                key: part(&own.key, &other.key, &base.key),
            })
        })
        .boxed()
}

pub fn small_body() -> BoxedStrategy<Data> {
    value::dict_of(value::json(1), 0..=2)
}

pub fn raising() -> BoxedStrategy<Reply> {
    pick(EXCEPTIONS.map(|name| Reply::Raises(name.to_owned())))
}

pub fn returning(number: i32) -> Reply {
    Reply::Returns(Data::int(number))
}

pub fn send(scope: &Scope, body: &Data, action: Reply) -> Op {
    Op::Execute { store: 0, scope: scope.clone(), body: body.clone(), action, edits_body: false }
}

/// The same scope with its method in another letter case.
pub fn recased(scope: &Scope) -> Scope {
    let upper = scope.method.to_uppercase();
    let method = if upper == scope.method { upper.to_lowercase() } else { upper };
    Scope { method, ..scope.clone() }
}
