//! Step 4.

use proptest::prelude::*;

use super::{Cases, Step, law, merges_requests};
use crate::engine::strategy::{mix, pick, with_sweep};
use crate::labs::common::{single, text};
use crate::labs::requests::case::{Op, Scope};
use crate::labs::requests::compare::DeviationRef;
use crate::labs::requests::json_diff::Difference;
use crate::labs::requests::model::{Expected, Reason};
use crate::labs::requests::strategies::plain_scope;
use crate::labs::requests::{leniency, strategies};
use crate::value::data::Data;

pub const STEP: Step = Step {
    number: 4,
    function: "scoped_key",
    promise: "A compact JSON array: tenant, upper-cased method, the path exactly as given, key. \
        Refuses a tenant or key that fails step 1, and a path that is not text with a leading `/`.",
    why: "A delimiter can occur inside a part; structure cannot be confused.",
    laws: &[
        law(
            4,
            "scope-is-array",
            "Plain parts give the text of a JSON array of four strings.",
            simple,
        )
        .about(|seen| {
            let is_simple =
                matches!(seen.op(), Op::ScopedKey { scope } if strategies::is_simple(scope));
            is_simple && seen.earlier().is_empty() && parts(seen.observed().text()).is_none()
        }),
        law(4, "scope-path-exact", "The path is kept exactly as given.", paths)
            .about(|seen| part_differs(seen, 2))
            .core(),
        law(4, "scope-method-upper", "The method is upper-cased.", methods)
            .about(|seen| part_differs(seen, 1)),
        law(4, "scope-compact", "There is no white space outside strings.", simple)
            .about(|seen| seen.differs_in(Difference::Spacing)),
        law(
            4,
            "scope-tenant-checked",
            "A tenant that is no valid key is a ValueError.",
            bad_tenants,
        )
        .about(|seen| seen.refusal() == Some(Reason::Tenant)),
        law(4, "scope-key-checked", "A key that is not valid is a ValueError.", bad_keys)
            .about(|seen| seen.refusal() == Some(Reason::Key)),
        law(
            4,
            "scope-path-checked",
            "A path that is not text with a leading `/` is refused.",
            bad_paths,
        )
        .about(|seen| seen.refusal() == Some(Reason::Path)),
        law(4, "scope-exact", "Any four valid parts give exactly their JSON array.", any_scope),
        law(4, "scope-path-escaped", "DEL and non-ASCII characters in a path are escaped.", paths)
            .lenient(leniency::RAW_PATH_CHARACTERS),
        law(4, "scope-error-type", "A bad path is a ValueError.", bad_paths)
            .lenient(leniency::ANY_EXCEPTION),
        law(
            4,
            "scope-tells-apart",
            "Another tenant, method, path or key gives another scope.",
            one_part_changed,
        )
        .about(merges_requests)
        .core(),
    ],
};

fn parts(scope: Option<&str>) -> Option<[String; 4]> {
    serde_json::from_str(scope?).ok()
}

fn part_differs(seen: DeviationRef, index: usize) -> bool {
    let Expected::Returns(expected) = &seen.expectation().outcome else { return false };
    let both = parts(expected.as_str()).zip(parts(seen.observed().text()));
    both.is_some_and(|(expected, observed)| expected[index] != observed[index])
}

fn call(scope: Scope) -> Op {
    Op::ScopedKey { scope }
}

/// Scopes with one part drawn from `parts`, or swept through `table`.
fn varying<T: Clone + std::fmt::Debug + 'static>(
    parts: BoxedStrategy<T>,
    table: impl IntoIterator<Item = T> + 'static,
    set: fn(&mut Scope, T),
) -> Cases {
    let table = table.into_iter().map(|part| (plain_scope(), part));
    with_sweep((strategies::scope(), parts), table, move |(mut scope, part)| {
        set(&mut scope, part);
        [call(scope)]
    })
}

fn simple() -> Cases {
    single(strategies::simple_scope(), call)
}

fn paths() -> Cases {
    varying(strategies::path(), strategies::edge_paths(), |scope, path| {
        scope.path = Data::Str(path)
    })
}

fn methods() -> Cases {
    varying(pick(strategies::edge_methods()), strategies::edge_methods(), |scope, method| {
        scope.method = method
    })
}

fn bad_tenants() -> Cases {
    varying(text::non_key(), text::edge_non_keys(), |scope, tenant| scope.tenant = tenant)
}

fn bad_keys() -> Cases {
    varying(text::non_key(), text::edge_non_keys(), |scope, key| scope.key = key)
}

fn bad_paths() -> Cases {
    varying(pick(strategies::non_paths()), strategies::non_paths(), |scope, path| scope.path = path)
}

fn any_scope() -> Cases {
    let both = |scope: &mut Scope, name: String| {
        (scope.tenant, scope.key) = (Data::text(&name), Data::Str(name.chars().rev().collect()));
    };
    mix![
        1 => varying(text::key(), text::edge_keys(), both),
        1 => with_sweep(strategies::neighbours(), strategies::near_scopes(&plain_scope()), |pair| pair.map(call)),
    ]
}

fn one_part_changed() -> Cases {
    let first = Scope::new("acme", "POST", "/orders", "one");
    let changed = [
        Scope::new("globex", "POST", "/orders", "one"),
        Scope::new("acme", "PUT", "/orders", "one"),
        Scope::new("acme", "POST", "/refunds", "one"),
        Scope::new("acme", "POST", "/orders", "two"),
    ];
    let both_ways = |other: Scope| [[first.clone(), other.clone()], [other, first.clone()]];
    let pairs: Vec<_> = changed.into_iter().flat_map(both_ways).collect();
    with_sweep(pick(pairs.clone()), pairs, |pair| pair.map(call))
}
