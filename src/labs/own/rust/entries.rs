//! Turns what can be called in a crate into the entries that scripts are drawn for.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Api, Callable};
use super::arguments::drawn;
use super::constants::Examples;
use super::modules::Crate;
use super::types::Ty;
use crate::labs::own::call::Form;
use crate::labs::own::interface::{Parameter, Signature};
use crate::labs::own::reading::Constants;
use crate::labs::own::survivors::Entry;

/// Why each of these cannot be called, by its index. A type of the crate's needs some call that gives one.
pub fn obstacles(api: &Api, does_not_compile: &BTreeSet<usize>) -> BTreeMap<usize, String> {
    let mut made = BTreeSet::new();
    let obstacle = |index: usize, made: &BTreeSet<String>| {
        let callable = &api.callables[index];
        let this = callable.receiver.iter().map(|ty| ("self", ty));
        for (name, ty) in
            this.chain(callable.parameters.iter().map(|(name, ty)| (name.as_str(), ty)))
        {
            let is_needed = |it: &&Ty| {
                matches!(it, Ty::Own(..)) && !made.contains(&it.class()) && ty.parts().0 != "Option"
            };
            if let Some(part) =
                drawn(ty, &[]).err().or(ty.all().into_iter().find(is_needed).map(Ty::to_string))
            {
                return Some(format!(
                    "The parameter `{name}` of {} needs a `{part}`, which samekey cannot build.",
                    callable.name
                ));
            }
        }
        let condition = callable.conditions.iter().find(|it| it.starts_with("#[cfg"));
        does_not_compile.contains(&index).then(|| match condition {
            Some(condition) => format!("It is built only under `{condition}`. To turn a feature on, add `-- --features NAME`."),
            None => format!("No call of {} that samekey writes will compile.", callable.name),
        })
    };
    loop {
        let usable = (0..api.callables.len()).filter(|index| obstacle(*index, &made).is_none());
        let given = BTreeSet::from_iter(
            usable.filter_map(|index| Some(api.given(&api.callables[index])?.class.class())),
        );
        if given == made {
            return (0..api.callables.len())
                .filter_map(|index| Some((index, obstacle(index, &made)?)))
                .collect();
        }
        made = given;
    }
}

/// `constants` gives those for the file at an index.
pub fn entries<'a>(
    (krate, api): (&Crate, &Api),
    usable: impl Iterator<Item = &'a Callable>,
    examples: &Examples,
    constants: &dyn Fn(usize) -> Constants,
) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    for callable in usable {
        let known = entries.iter().position(|entry| entry.name == callable.owner);
        let index = known.unwrap_or_else(|| {
            let (name, file) =
                (callable.owner.clone(), krate.files[callable.place.0].path.display().to_string());
            entries.push(Entry {
                name,
                file,
                signatures: Vec::new(),
                constants: constants(callable.place.0),
                seeds: Vec::new(),
            });
            entries.len() - 1
        });
        let signature = signature(api, callable, examples, &entries[index].constants);
        entries[index].signatures.push(signature);
    }
    entries
}

fn signature(
    api: &Api,
    callable: &Callable,
    examples: &Examples,
    constants: &Constants,
) -> Signature {
    let characters = Vec::from_iter(constants.texts.iter().filter_map(|text| text.parse().ok()));
    let word = if callable.template.contains(".parse::") {
        "parse"
    } else {
        callable.name.rsplit(['.', ':']).next().unwrap_or_default()
    };
    let parameter = |(name, ty): &(String, Ty)| Parameter {
        name: name.clone(),
        kind: drawn(ty, &characters).expect("it has no obstacle"),
        is_optional: false,
        is_keyword: false,
        is_repeated: false,
        is_shared: false,
        examples: examples.of(word),
    };
    Signature {
        name: callable.name.clone(),
        step: 0,
        form: if callable.receiver.is_some() { Form::Method } else { Form::Call },
        line: 0,
        parameters: callable.parameters.iter().map(parameter).collect(),
        gives: api.given(callable).map(|given| given.class.class()),
        returns_nothing: callable.result == Ty::UNIT,
        takes_any_iterable: false,
        has_accept: false,
        drawn: Vec::new(),
    }
}
