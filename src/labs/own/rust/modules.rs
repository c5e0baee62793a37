//! A crate's modules, what each name in them stands for, and the paths by which a test can name its items.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use syn::spanned::Spanned;
use syn::{Item, Visibility};

/// An item's place from the crate's root, or else a path into another crate.
pub type Name = Vec<String>;

/// Starts the name of the module that stands for a sister crate.
const SISTER: &str = "::";

/// The root of the crate that this item is in.
pub fn root_of(name: &[String]) -> &[String] {
    &name[..usize::from(name.first().is_some_and(|word| word.starts_with(SISTER)))]
}

pub struct File {
    pub path: PathBuf,
    /// With Unix line ends, as the mutated texts have.
    pub text: String,
    pub syntax: syn::File,
}

pub struct Module {
    pub name: Name,
    /// Its index in the crate's files.
    pub file: usize,
    pub items: Vec<Item>,
    /// The `cfg` attributes on it and on the modules around it.
    pub conditions: Vec<String>,
    imports: Vec<Import>,
}

struct Import {
    /// `None` for a glob.
    name: Option<String>,
    path: Name,
    is_visible: bool,
}

/// Functions and types may have the same name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    Type,
    Function,
}

pub enum Resolved {
    Own(Name),
    Foreign(Name),
}

pub struct Crate {
    /// The root comes first. Those of its sister crates come last.
    pub files: Vec<File>,
    /// How many of the files are its own.
    pub own_files: usize,
    pub modules: Vec<Module>,
    /// A program's tests are inside it, and a library's are not.
    is_program: bool,
    public: BTreeMap<(Name, Space), String>,
}

impl Crate {
    /// `library` is its name, if it is one. Its functions may take the types of its `sisters`, which are given by name and root.
    pub fn read(
        root: &Path,
        library: Option<&str>,
        sisters: &[(String, PathBuf)],
    ) -> Result<Crate> {
        let (files, modules, public) = Default::default();
        let mut krate =
            Crate { files, own_files: 0, modules, is_program: library.is_none(), public };
        krate.add_file(root, &root.with_file_name(""), Name::new(), Vec::new())?;
        krate.own_files = krate.files.len();
        let mut roots = VecDeque::from([(Name::new(), library.unwrap_or("crate").to_owned())]);
        for (name, root) in sisters {
            let module = vec![format!("{SISTER}{name}")];
            krate.add_file(root, &root.with_file_name(""), module.clone(), Vec::new())?;
            roots.push_back((module, name.clone()));
        }
        krate.find_public_paths(roots);
        Ok(krate)
    }

    /// `folder` holds the files of its child modules.
    fn add_file(
        &mut self,
        path: &Path,
        folder: &Path,
        name: Name,
        conditions: Vec<String>,
    ) -> Result<()> {
        let path = path.canonicalize()?;
        if self.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        let text = unix_lines(&fs::read_to_string(&path)?);
        let syntax = syn::parse_str::<syn::File>(&text)
            .with_context(|| format!("cannot read {} as Rust", path.display()))?;
        let (items, beside) = (syntax.items.clone(), path.with_file_name(""));
        self.files.push(File { path, text, syntax });
        self.add_module(
            Module { name, file: self.files.len() - 1, items, conditions, imports: Vec::new() },
            [folder, &beside],
        )
    }

    /// A `#[path]` starts from the second folder.
    fn add_module(&mut self, mut module: Module, [folder, beside]: [&Path; 2]) -> Result<()> {
        module.items.retain(|item| {
            !self.conditions(module.file, attributes(item)).iter().any(|it| is_for_tests(it))
        });
        let mut children = Vec::new();
        for item in &module.items {
            match item {
                Item::Use(own) => add_imports(
                    &own.tree,
                    Name::new(),
                    self.is_visible(&own.vis, &module.name),
                    &mut module.imports,
                ),
                Item::Mod(child) => children.push(child.clone()),
                _ => {}
            }
        }
        let (parent, file, outer) = (module.name.clone(), module.file, module.conditions.clone());
        self.modules.push(module);
        for child in children {
            let word = child.ident.to_string();
            let (name, inner) = (
                [&parent[..], std::slice::from_ref(&word)].concat(),
                folder.join(word.trim_start_matches("r#")),
            );
            let conditions = [outer.clone(), self.conditions(file, &child.attrs)].concat();
            match (child.content, child.attrs.iter().find_map(|it| text_of(it, "path"))) {
                (Some((_, items)), _) => self.add_module(
                    Module { name, file, items, conditions, imports: Vec::new() },
                    [&inner, &inner],
                )?,
                (_, Some(path))
                    if let path = beside.join(&path)
                        && path.is_file()
                        && path.extension() == Some("rs".as_ref()) =>
                {
                    self.add_file(&path, &path.with_file_name(""), name, conditions)?
                }
                _ if let Some(path) = [inner.with_extension("rs"), inner.join("mod.rs")]
                    .iter()
                    .find(|it| it.is_file()) =>
                {
                    self.add_file(path, &inner, name, conditions)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The attributes that a test of this item needs too.
    pub fn conditions(&self, file: usize, attributes: &[syn::Attribute]) -> Vec<String> {
        let needed =
            |attribute: &syn::Attribute| match attribute.path().get_ident()?.to_string().as_str() {
                "cfg" => Some(format!("#[{}]", self.text(file, &attribute.meta))),
                "deprecated" => Some("#[allow(deprecated)]".to_owned()),
                _ => None,
            };
        attributes.iter().filter_map(needed).collect()
    }

    /// In one line.
    pub fn text(&self, file: usize, node: &impl Spanned) -> String {
        let text = self.files[file].text.get(node.span().byte_range()).unwrap_or_default();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    /// Whether a test can see something that is in this module.
    pub fn is_visible(&self, visibility: &Visibility, module: &[String]) -> bool {
        match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(scope) => {
                self.is_program
                    && root_of(module).is_empty()
                    && (scope.path.is_ident("crate") || module.len() <= 1)
            }
            Visibility::Inherited => self.is_program && module.is_empty(),
        }
    }

    pub fn public_path(&self, name: &[String], space: Space) -> Option<&String> {
        self.public.get(&(name.to_vec(), space))
    }

    /// With the module that it is in.
    pub fn definition(&self, name: &[String]) -> Option<(&Module, &Item)> {
        let (word, module) = name.split_last()?;
        let mut items = self
            .named(module)
            .flat_map(|module| module.items.iter().map(move |item| (module, item)));
        items.find(|(_, item)| {
            defined(item).is_some_and(|(own, space, _)| own == word && space == Space::Type)
        })
    }

    /// Several modules may have one name, each under another `cfg`.
    fn named(&self, name: &[String]) -> impl Iterator<Item = &Module> {
        self.modules.iter().filter(move |module| module.name == name)
    }

    pub fn resolve(&self, module: &[String], path: &[String], space: Space) -> Resolved {
        self.follow(module, path, space, &mut Vec::new())
    }

    /// `under_way` holds the lookups that have led here, since imports may go round in a circle.
    fn follow(
        &self,
        module: &[String],
        path: &[String],
        space: Space,
        under_way: &mut Vec<Name>,
    ) -> Resolved {
        let mut here = module.to_vec();
        for (index, word) in path.iter().enumerate() {
            let space = if index + 1 == path.len() { space } else { Space::Type };
            let found = match word.as_str() {
                "crate" => Some(Resolved::Own(root_of(module).to_vec())),
                "self" => Some(Resolved::Own(here.clone())),
                "super" => Some(Resolved::Own(here[..here.len().saturating_sub(1)].to_vec())),
                // In the edition of 2015, an import starts from the root.
                _ => self.look_up(&here, word, space, under_way).or_else(|| {
                    self.look_up(root_of(module), word, space, under_way)
                        .filter(|_| index == 0 && (path.len() > 1 || !under_way.is_empty()))
                }),
            };
            match found {
                Some(Resolved::Own(name)) => here = name,
                Some(Resolved::Foreign(start)) => {
                    return Resolved::Foreign([&start, &path[index + 1..]].concat());
                }
                None if let sister = vec![format!("{SISTER}{word}")]
                    && index == 0
                    && self.named(&sister).next().is_some() =>
                {
                    here = sister
                }
                None => return Resolved::Foreign(path.to_vec()),
            }
        }
        Resolved::Own(here)
    }

    fn look_up(
        &self,
        module: &[String],
        word: &str,
        space: Space,
        under_way: &mut Vec<Name>,
    ) -> Option<Resolved> {
        let name = [module, &[word.to_owned()]].concat();
        let mut items = self.named(module).flat_map(|module| &module.items).filter_map(defined);
        if items.any(|(own, own_space, _)| own == word && own_space == space) {
            return Some(Resolved::Own(name));
        }
        if under_way.contains(&name) {
            return None;
        }
        under_way.push(name);
        let mut found = Vec::new();
        for import in self.named(module).flat_map(|module| &module.imports) {
            match &import.name {
                Some(own) if own == word => {
                    found.push(self.follow(module, &import.path, space, under_way))
                }
                None if let Resolved::Own(other) =
                    self.follow(module, &import.path, Space::Type, under_way) =>
                {
                    found.extend(self.look_up(&other, word, space, under_way));
                }
                _ => {}
            }
        }
        under_way.pop();
        found.into_iter().min_by_key(|it| matches!(it, Resolved::Foreign(_)))
    }

    /// The shortest path to each item wins.
    fn find_public_paths(&mut self, mut due: VecDeque<(Name, String)>) {
        let (mut seen, mut public) = (Vec::new(), BTreeMap::new());
        while let Some((name, path)) = due.pop_front() {
            if seen.contains(&name) {
                continue;
            }
            for module in self.named(&name) {
                let own = module
                    .items
                    .iter()
                    .filter_map(defined)
                    .filter(|(.., visibility)| self.is_visible(visibility, &name));
                let mut words = Vec::from_iter(own.map(|(word, ..)| word.to_string()));
                for import in module.imports.iter().filter(|import| import.is_visible) {
                    match (&import.name, self.resolve(&name, &import.path, Space::Type)) {
                        (Some(word), _) => words.push(word.clone()),
                        (None, Resolved::Own(other)) => due.push_front((other, path.clone())),
                        _ => {}
                    }
                }
                for (word, space) in
                    words.iter().flat_map(|word| [(word, Space::Type), (word, Space::Function)])
                {
                    let Some(Resolved::Own(item)) =
                        self.look_up(&name, word, space, &mut Vec::new())
                    else {
                        continue;
                    };
                    // A private module may share its name with a public function.
                    let is_hidden = |item: &Item| matches!(item, Item::Mod(own) if own.ident == word && !self.is_visible(&own.vis, &name));
                    if space == Space::Function || !module.items.iter().any(is_hidden) {
                        due.extend(
                            (space == Space::Type)
                                .then(|| (item.clone(), format!("{path}::{word}"))),
                        );
                        public.entry((item, space)).or_insert_with(|| format!("{path}::{word}"));
                    }
                }
            }
            seen.push(name);
        }
        self.public = public;
    }
}

pub fn unix_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| [line, "\n"]).collect()
}

pub fn is_for_tests(condition: &str) -> bool {
    condition == "#[cfg(test)]" || condition.starts_with("#[cfg(all(test,")
}

/// The text of an attribute such as `#[path = "a.rs"]`.
fn text_of(attribute: &syn::Attribute, name: &str) -> Option<String> {
    match &attribute
        .meta
        .require_name_value()
        .ok()
        .filter(|_| attribute.path().is_ident(name))?
        .value
    {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn defined(item: &Item) -> Option<(&syn::Ident, Space, &Visibility)> {
    match item {
        Item::Fn(own) => Some((&own.sig.ident, Space::Function, &own.vis)),
        Item::Struct(own) => Some((&own.ident, Space::Type, &own.vis)),
        Item::Enum(own) => Some((&own.ident, Space::Type, &own.vis)),
        Item::Trait(own) => Some((&own.ident, Space::Type, &own.vis)),
        Item::Type(own) => Some((&own.ident, Space::Type, &own.vis)),
        Item::Mod(own) => Some((&own.ident, Space::Type, &own.vis)),
        _ => None,
    }
}

pub fn attributes(item: &Item) -> &[syn::Attribute] {
    match item {
        Item::Fn(own) => &own.attrs,
        Item::Struct(own) => &own.attrs,
        Item::Enum(own) => &own.attrs,
        Item::Impl(own) => &own.attrs,
        Item::Mod(own) => &own.attrs,
        Item::Use(own) => &own.attrs,
        _ => &[],
    }
}

fn add_imports(tree: &syn::UseTree, mut path: Name, is_visible: bool, imports: &mut Vec<Import>) {
    let (word, name) = match tree {
        syn::UseTree::Path(part) => {
            return add_imports(
                &part.tree,
                [path, vec![part.ident.to_string()]].concat(),
                is_visible,
                imports,
            );
        }
        syn::UseTree::Group(group) => {
            return group
                .items
                .iter()
                .for_each(|tree| add_imports(tree, path.clone(), is_visible, imports));
        }
        syn::UseTree::Glob(_) => return imports.push(Import { name: None, path, is_visible }),
        syn::UseTree::Name(own) => (&own.ident, None),
        syn::UseTree::Rename(own) => (&own.ident, Some(own.rename.to_string())),
    };
    path.extend((word != "self").then(|| word.to_string()));
    imports.push(Import { name: name.or(path.last().cloned()), path, is_visible });
}
