//! Writes the driver: a program that is built with the audited crate, and makes the calls of a script.
//!
//! The other files in this folder are its fixed parts. They are modules here only so that they are linted.

use super::api::{Api, Callable};
use super::arguments::{built, lent};
use super::types::Ty;
use super::views::Given;

#[cfg(all(test, unix))]
#[allow(dead_code, unsafe_code)]
#[path = "."]
mod fixed {
    mod guards;
    mod json;
    mod objects;
    mod serve;
    mod probes {
        const COUNT: usize = 1;
        include!("probes.rs");
    }
}

const FIXED: [(&str, &str); 4] = [
    ("guards", include_str!("guards.rs")),
    ("json", include_str!("json.rs")),
    ("objects", include_str!("objects.rs")),
    ("serve", include_str!("serve.rs")),
];

/// A function of the driver. It is left out if it does not compile.
pub struct Part {
    pub name: String,
    /// Defines `fn NAME`.
    pub code: String,
    /// For a call, its name in a script. Any other part is a test.
    pub call: Option<String>,
}

/// The driver's module, and the bytes that each part has in it. `root` is the path of the audited crate.
pub fn source(root: &str, parts: &[&Part]) -> (String, Vec<std::ops::Range<usize>>) {
    let mut text =
        String::from_iter(FIXED.map(|(name, text)| format!("mod {name} {{\n{text}}}\n")));
    text += &format!(
        "use {root}::samekey_probes as probes;\nuse self::json::Json;\nuse self::objects::Run;\n"
    );
    let (mut ranges, mut calls, mut tests) = (Vec::new(), String::new(), String::new());
    for Part { name, code, call } in parts {
        let start = text.len();
        text += &format!("{code}\n");
        ranges.push(start..text.len());
        *(if call.is_some() { &mut calls } else { &mut tests }) +=
            &format!("({:?}, {name}), ", call.as_ref().unwrap_or(name));
    }
    (text + &format!("pub fn main() {{ serve::serve(&[{calls}], &[{tests}]) }}\n"), ranges)
}

/// The function that makes this call. Unless it `looks`, it leaves the result unseen.
pub fn caller(api: &Api, callable: &Callable, name: String, looks: bool) -> Part {
    let is_copy = &|ty: &Ty| api.implements(ty, "Copy");
    let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
    for (place, (_, ty)) in callable.parameters.iter().enumerate() {
        before += &format!("let json = &call.get(\"arguments\").items()[{place}]; ");
        arguments.push(format!("argument{place}"));
        match changed(ty) {
            Some(holder) => {
                before += &format!(
                    "let held{place}: *mut {holder} = run.keep({}); ",
                    built(&holder, is_copy)
                );
                before += &format!("let argument{place}: {ty} = unsafe {{ &mut *held{place} }}; ");
                let view = api.inner_view(&holder.shared(), "held");
                let shows = looks && api.given(callable).is_none();
                after.extend(shows.then(|| {
                    format!(
                        "let held = unsafe {{ &*held{place} }}; run.show(Some({place}), &{view}); "
                    )
                }));
            }
            None => before += &format!("let argument{place}: {ty} = {}; ", built(ty, is_copy)),
        }
    }
    if let Some(ty) = &callable.receiver {
        before += &format!("let json = call.get(\"on\"); let object = {}; ", built(ty, is_copy));
        after.extend(
            (matches!(ty, Ty::Ref(true, _)) && may_borrow(api, ty.referent()))
                .then_some("run.lend_to(json); "),
        );
    }
    let object = if let Some(Ty::Ref(..)) = callable.receiver { "(*object)" } else { "object" };
    let view = api
        .view(callable, "result")
        .filter(|_| looks)
        .map(|view| format!("run.show(None, &{view}); "));
    let give = api.given(callable).map(|Given { class, wrapper }| {
        let pattern = match wrapper {
            "Option" => "Some(object)",
            "Result" => "Ok(object)",
            _ => "object",
        };
        format!(
            "if let {pattern} = result {{ run.give::<{class}>(object, {}); }} ",
            may_borrow(api, class)
        )
    });
    let (view, give, code) =
        (view.unwrap_or_default(), give.unwrap_or_default(), callable.written(object, &arguments));
    let code = format!(
        "fn {name}(run: &Run, call: &Json) {{ {before}run.has_begun.set(true); let mut result = {code}; {view}{after}{give}}}"
    );
    Part { name, code, call: Some(callable.name.clone()) }
}

/// The type of the variable that is lent to a parameter of this type, if the call may change it.
pub fn changed(ty: &Ty) -> Option<Ty> {
    lent(ty).filter(|_| matches!(ty, Ty::Ref(true, _)))
}

fn may_borrow(api: &Api, class: &Ty) -> bool {
    api.class(class).is_some_and(|it| it.borrows) || class.to_string().contains('&')
}
