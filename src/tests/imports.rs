//! Imports run down the layers, and no two modules depend on each other.
//!
//! A module may use what its own parent defines, and a parent may use its children. Re-exports are
//! followed to where a thing is defined. Test modules are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

const LAYERS: [&str; 14] = [
    "fuzzing", "cli", "report", "course", "jobs", "layer", "harness", "labs", "files", "load",
    "facts", "tls", "engine", "value",
];

type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each name that it imports stands for, as written.
    imported: BTreeMap<String, Name>,
    /// Every path in it, as written.
    paths: Vec<Name>,
    /// With the file that a `#[path]` gives.
    children: Vec<(String, Option<String>)>,
}

impl Module {
    fn import(&mut self, tree: &syn::UseTree, mut path: Name) {
        let (own, called) = match tree {
            syn::UseTree::Path(part) => {
                return self.import(&part.tree, [path, vec![part.ident.to_string()]].concat());
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(tree, path.clone()));
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(name) => (&name.ident, Some(name.rename.to_string())),
        };
        path.extend((own != "self").then(|| own.to_string()));
        self.imported.insert(called.unwrap_or(path[path.len() - 1].clone()), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&item.tree, Name::new());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let name: Name = path.segments.iter().map(|part| part.ident.to_string()).collect();
        self.paths.extend((name.len() > 1).then_some(name));
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let file = item.attrs.iter().find_map(|attribute| {
            match &attribute.meta.require_name_value().ok()?.value {
                syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(file), .. })
                    if attribute.path().is_ident("path") =>
                {
                    Some(file.value())
                }
                _ => None,
            }
        });
        if item.content.is_none() && item.ident != "tests" {
            self.children.push((item.ident.to_string(), file));
        }
    }
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn read(root: &Path, source: &dyn Fn(&Path) -> Option<String>) -> Crate {
        let (mut modules, mut pending) = (BTreeMap::new(), vec![(Name::new(), root.to_owned())]);
        while let Some((name, file)) = pending.pop() {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&source(&file).unwrap()).unwrap());
            for (child, given) in &module.children {
                let places = given
                    .clone()
                    .into_iter()
                    .chain([format!("{child}.rs"), format!("{child}/mod.rs")]);
                let file = places
                    .map(|place| file.with_file_name(place))
                    .find(|file| source(file).is_some());
                pending.push(([name.clone(), vec![child.clone()]].concat(), file.unwrap()));
            }
            modules.insert(name, module);
        }
        Crate(modules)
    }

    /// The module that defines what `path` names, as seen from `here`.
    fn resolve(&self, here: &[String], path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else { return here.to_vec() };
        let child = [here, &path[..1]].concat();
        match (first.as_str(), self.0[here].imported.get(first)) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&here[..here.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some(origin)) if origin[0] != *first && rest.is_empty() => {
                self.resolve(here, origin)
            }
            (_, Some(origin)) if origin[0] != *first => match self.resolve(here, origin) {
                // It comes from another crate.
                module if module == here => module,
                module => self.resolve(&module, rest),
            },
            _ => here.to_vec(),
        }
    }

    /// Each import, as a pair of modules with one parent.
    fn imports(&self) -> BTreeSet<[Name; 2]> {
        let pairs = self.0.iter().flat_map(|(from, module)| {
            module.paths.iter().filter_map(move |path| {
                let to = self.resolve(from, path);
                let parted = from.iter().zip(&to).position(|(own, other)| own != other)?;
                Some([from[..=parted].to_vec(), to[..=parted].to_vec()])
            })
        });
        pairs.collect()
    }

    /// The imports that lie on a cycle, or between two cycles.
    fn cycles(&self) -> Vec<String> {
        let mut left = self.imports();
        loop {
            let before = left.clone();
            left.retain(|[from, to]| {
                before.iter().any(|next| next[0] == *to)
                    && before.iter().any(|last| last[1] == *from)
            });
            if left == before {
                return left
                    .iter()
                    .map(|pair| pair.clone().map(|name| name.join("::")).join(" -> "))
                    .collect();
            }
        }
    }
}

fn samekey() -> Crate {
    Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs"), &|file| {
        std::fs::read_to_string(file).ok()
    })
}

#[test]
fn no_import_runs_up_the_layers() {
    let layer = |name: &Name| LAYERS.iter().position(|layer| *layer == name[0]).unwrap();
    let between_layers: Vec<_> =
        samekey().imports().into_iter().filter(|[from, _]| from.len() == 1).collect();
    assert!(between_layers.len() > 20);
    let upwards: Vec<_> =
        between_layers.iter().filter(|[from, to]| layer(from) > layer(to)).collect();
    assert!(upwards.is_empty(), "{upwards:?}");
}

#[test]
fn there_is_no_cycle() {
    assert_eq!(samekey().cycles(), [""; 0]);
}

#[test]
fn a_cycle_is_found_even_behind_a_re_export() {
    let files = [
        ("lib.rs", "mod a; mod b; mod c; pub use a::A;"),
        ("a.rs", "fn f() { crate::b::g() }"),
        ("b.rs", "use super::{A as Other};"),
        ("c.rs", "use crate::a::*;"),
    ];
    let source = |file: &Path| {
        files.iter().find(|(name, _)| Path::new(name) == file).map(|(_, text)| text.to_string())
    };
    assert_eq!(Crate::read(Path::new("lib.rs"), &source).cycles(), ["a -> b", "b -> a"]);
}
