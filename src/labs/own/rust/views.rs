//! How a result is looked at. A view is an expression of it that has `Debug`, and shows nothing private.

use super::api::{Api, Callable};
use super::types::Ty;

/// An iterator may have no end.
pub const TAKE: &str = ".take(100)";
const COLLECT: &str = ".collect::<Vec<_>>()";

/// A result that later calls can be made on.
pub struct Given<'a> {
    pub class: &'a Ty,
    /// `Option` or `Result`, if it comes in one.
    pub wrapper: &'a str,
}

impl Api {
    pub fn given<'a>(&self, callable: &'a Callable) -> Option<Given<'a>> {
        let (class, wrapper) = match callable.result.parts() {
            (wrapper @ ("Option" | "Result"), [inner, ..]) => (inner, wrapper),
            _ => (&callable.result, ""),
        };
        // A script that took up each enum that it was handed would seldom get back to its own object.
        let is_only_looked_at = callable.receiver.is_some()
            && self.is_shown(class)
            && !self.class(class)?.variants.is_empty();
        (matches!(class, Ty::Own(..)) && !is_only_looked_at).then_some(Given { class, wrapper })
    }

    /// Whether its `Debug` may be pinned. That of a type with private fields is only the last resort.
    fn is_shown(&self, ty: &Ty) -> bool {
        let is_getter = |it: &Callable| {
            it.receiver.as_ref().is_some_and(|own| own.referent() == ty)
                && it.parameters.is_empty()
                && it.result != *ty
                && it.result != Ty::UNIT
        };
        let is_used = |it: &Callable| {
            it.parameters
                .iter()
                .map(|(_, ty)| ty)
                .chain(&it.receiver)
                .any(|own| own.referent() == ty)
        };
        let is_opaque = || !self.callables.iter().any(|it| is_getter(it) || is_used(it));
        self.implements(ty, "Debug")
            && (self.class(ty).is_some_and(|class| class.is_data) || is_opaque())
    }

    /// The view of what `code` gives, if there is anything to see. That of an object leaves it whole.
    pub fn view(&self, callable: &Callable, code: &str) -> Option<String> {
        match self.given(callable) {
            _ if callable.is_literal || callable.result == Ty::UNIT => None,
            Some(_) if self.inner_view(&callable.result, code) == code => Some(code.to_owned()),
            Some(Given { wrapper: "", .. }) => None,
            Some(Given { wrapper: "Option", .. }) => Some(format!("{code}.is_some()")),
            Some(_) => match callable.result.parts().1 {
                [_, error] if self.is_shown(error) => Some(format!("{code}.as_ref().err()")),
                _ => Some(format!("{code}.is_ok()")),
            },
            None => Some(self.inner_view(&callable.result, code))
                .filter(|view| view != "()" || code == "()"),
        }
    }

    /// It is `code` itself if that can be shown as it is, and `()` if nothing can.
    pub fn inner_view(&self, ty: &Ty, code: &str) -> String {
        let mapped = |method: &str, item: &Ty| match self.inner_view(item, "it") {
            view if view == "it" => String::new(),
            view => format!(".{method}(|{}| {view})", if view == "()" { "_" } else { "it" }),
        };
        let (plain, borrowed) =
            (ty.referent(), if matches!(ty, Ty::Ref(..)) { ".as_ref()" } else { "" });
        let lent =
            |item: &Ty| if borrowed.is_empty() { item.clone() } else { item.clone().shared() };
        let or_same = |before: &str, middle: String, after: &str| {
            if middle.is_empty() {
                code.to_owned()
            } else {
                format!("{code}{before}{middle}{after}")
            }
        };
        match (plain, plain.parts()) {
            (Ty::Own(..), _) if self.is_shown(plain) => code.to_owned(),
            (Ty::Own(..), _) if self.implements(plain, "Display") => format!("{code}.to_string()"),
            (Ty::Own(..), _) => self.getters(plain, code),
            (Ty::Function(..), _) => "()".to_owned(),
            (Ty::Iterator(item), _) => format!("{code}{TAKE}{}{COLLECT}", mapped("map", item)),
            (Ty::Slice(item) | Ty::Array(item, _), _) => {
                or_same(".iter()", mapped("map", &(**item).clone().shared()), COLLECT)
            }
            (_, ("Vec" | "VecDeque", [item])) => {
                or_same(".iter()", mapped("map", &item.clone().shared()), COLLECT)
            }
            (_, ("Box" | "Rc" | "Arc", [inner])) => self.inner_view(inner, code),
            (_, ("Option", [inner])) => or_same(borrowed, mapped("map", &lent(inner)), ""),
            (_, ("Result", [inner, error]))
                if *error == Ty::UNIT
                    || matches!(error, Ty::Own(..))
                    || ["String", "str"].contains(&error.referent().parts().0) =>
            {
                or_same(
                    borrowed,
                    mapped("map", &lent(inner)) + &mapped("map_err", &lent(error)),
                    "",
                )
            }
            // Another crate may reword its errors.
            (_, ("Result", [inner, ..])) => {
                format!("{code}{borrowed}.ok(){}", mapped("map", &lent(inner)))
            }
            (_, ("HashMap", _)) => {
                format!("{code}.iter().collect::<std::collections::BTreeMap<_, _>>()")
            }
            (_, ("HashSet", _)) => {
                format!("{code}.iter().collect::<std::collections::BTreeSet<_>>()")
            }
            (Ty::Tuple(items), _)
                if items.iter().any(|item| self.inner_view(item, "it") != "it") =>
            {
                let views = items.iter().enumerate().map(|(index, item)| {
                    self.inner_view(&item.clone().shared(), &format!("(&it.{index})"))
                });
                format!(
                    "{{ let it = {code}; format!(\"{{:?}}\", ({},)) }}",
                    Vec::from_iter(views).join(", ")
                )
            }
            _ => code.to_owned(),
        }
    }

    /// For an object inside another value, which no later call can reach.
    fn getters(&self, class: &Ty, code: &str) -> String {
        let is_plain = |ty: &Ty| {
            ty.all().iter().all(|it| {
                matches!(it, Ty::Foreign(_, inner) if inner.is_empty()) || it.parts().0 == "Option"
            })
        };
        let getters = self.callables.iter().filter(|it| {
            it.receiver == Some(class.clone().shared())
                && it.parameters.is_empty()
                && it.conditions.is_empty()
                && is_plain(it.result.referent())
        });
        let views = Vec::from_iter(getters.take(4).map(|it| it.written(code, &[])));
        if views.is_empty() || code != "it" {
            "()".to_owned()
        } else {
            format!("format!(\"{{:?}}\", ({},))", views.join(", "))
        }
    }
}
