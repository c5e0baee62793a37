//! The types in a crate's signatures, with each generic parameter replaced by a simple type that meets its bounds.

use std::collections::BTreeMap;
use std::fmt;

use syn::{
    GenericArgument, GenericParam, Generics, Item, PathArguments, TypeParamBound, WherePredicate,
};

use super::modules::{Crate, Module, Name, Resolved, Space, root_of};

/// Aliases and bounds can refer to one another.
const DEEPEST: usize = 12;
/// For a parameter such as `const N: usize`.
const USUAL_LENGTH: &str = "3";

#[derive(Clone, PartialEq)]
pub enum Ty {
    /// One of another crate's, by its path.
    Foreign(String, Vec<Ty>),
    /// One of this crate's: where it is defined, the path that a test names it by, and its arguments.
    Own(Name, String, Vec<Ty>),
    /// Mutable or not.
    Ref(bool, Box<Ty>),
    Slice(Box<Ty>),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Iterator(Box<Ty>),
    Function(Vec<Ty>, Box<Ty>),
    /// As it is written.
    Unknown(String),
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(Vec::new());

    pub fn named(name: &str, arguments: impl Into<Vec<Ty>>) -> Ty {
        Ty::Foreign(name.to_owned(), arguments.into())
    }

    pub fn shared(self) -> Ty {
        Ty::Ref(false, self.into())
    }

    /// The last word of a foreign type's path, and its arguments.
    pub fn parts(&self) -> (&str, &[Ty]) {
        match self {
            Ty::Foreign(path, arguments) => (path.rsplit("::").next().unwrap_or(path), arguments),
            _ => ("", &[]),
        }
    }

    pub fn referent(&self) -> &Ty {
        if let Ty::Ref(_, inner) = self { inner.referent() } else { self }
    }

    /// Itself, and the types inside it. One of the crate's own is taken whole.
    pub fn all(&self) -> Vec<&Ty> {
        let inner = match self {
            Ty::Foreign(_, inner) | Ty::Tuple(inner) => &inner[..],
            Ty::Ref(_, inner) | Ty::Slice(inner) | Ty::Array(inner, _) | Ty::Iterator(inner) => {
                std::slice::from_ref(&**inner)
            }
            _ => &[],
        };
        [self].into_iter().chain(inner.iter().flat_map(Ty::all)).collect()
    }

    /// As the start of an expression such as `Stack::<i32>::new()`.
    pub fn as_path(&self) -> String {
        self.to_string().replacen('<', "::<", 1)
    }

    /// Names one of the crate's types in a script. It is the path, without the audited crate's own name.
    pub fn class(&self) -> String {
        let path = self.to_string();
        let is_sisters = matches!(self, Ty::Own(name, ..) if !root_of(name).is_empty());
        path.split_once("::")
            .filter(|_| !is_sisters)
            .map_or(path.clone(), |(_, rest)| rest.to_owned())
    }
}

pub fn listed(types: &[Ty]) -> String {
    Vec::from_iter(types.iter().map(Ty::to_string)).join(", ")
}

/// Lifetimes are left to inference.
impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Foreign(path, inner) | Ty::Own(_, path, inner) if inner.is_empty() => {
                out.write_str(path)
            }
            Ty::Foreign(path, inner) | Ty::Own(_, path, inner) => {
                write!(out, "{path}<{}>", listed(inner))
            }
            Ty::Ref(is_mutable, inner) => {
                write!(out, "&{}{inner}", if *is_mutable { "mut " } else { "" })
            }
            Ty::Slice(item) => write!(out, "[{item}]"),
            Ty::Array(item, length) => write!(out, "[{item}; {length}]"),
            Ty::Tuple(items) => {
                write!(out, "({}{})", listed(items), if items.len() == 1 { "," } else { "" })
            }
            Ty::Iterator(item) => write!(out, "std::vec::IntoIter<{item}>"),
            Ty::Function(taken, result) => write!(out, "fn({}) -> {result}", listed(taken)),
            Ty::Unknown(text) => out.write_str(text),
        }
    }
}

/// Where a type is written.
#[derive(Clone)]
pub struct Scope<'a> {
    pub krate: &'a Crate,
    pub module: &'a Module,
    /// What each generic parameter stands for. It also has `Self`, and names such as `Self::Item`.
    pub bound: BTreeMap<String, Ty>,
    depth: usize,
}

impl<'a> Scope<'a> {
    pub fn new(krate: &'a Crate, module: &'a Module) -> Scope<'a> {
        Scope { krate, module, bound: BTreeMap::new(), depth: 0 }
    }

    /// Chooses a type for each of these parameters that has none.
    pub fn with(&self, generics: &Generics) -> Scope<'a> {
        let mut scope = self.clone();
        let open = Vec::from_iter(
            parameters(generics).into_iter().filter(|name| !self.bound.contains_key(name)),
        );
        scope.bound.extend(open.iter().map(|name| (name.clone(), Ty::named("i32", []))));
        let lengths = generics
            .const_params()
            .map(|own| own.ident.to_string())
            .filter(|name| open.contains(name));
        scope.bound.extend(lengths.map(|name| (name, Ty::named(USUAL_LENGTH, []))));
        // One parameter's bounds may name another.
        for name in open.iter().chain(&open) {
            let chosen = scope.meeting(bounds_of(generics, name));
            scope.bound.extend(chosen.map(|ty| (name.clone(), ty)));
        }
        scope
    }

    /// The scope of one of the crate's types or aliases, with these arguments.
    pub fn inside(&self, module: &'a Module, generics: &Generics, arguments: &[Ty]) -> Scope<'a> {
        let bound = parameters(generics).into_iter().zip(arguments.iter().cloned()).collect();
        let mut scope = Scope { krate: self.krate, module, bound, depth: self.depth + 1 };
        for own in generics.type_params() {
            let default = own.default.as_ref().map(|ty| scope.ty(ty));
            default
                .into_iter()
                .for_each(|ty| _ = scope.bound.entry(own.ident.to_string()).or_insert(ty));
        }
        scope
    }

    pub fn ty(&self, ty: &syn::Type) -> Ty {
        let unknown = || Ty::Unknown(self.krate.text(self.module.file, ty));
        match ty {
            _ if self.depth > DEEPEST => unknown(),
            syn::Type::Paren(inner) => self.ty(&inner.elem),
            syn::Type::Reference(inner) => {
                Ty::Ref(inner.mutability.is_some(), self.ty(&inner.elem).into())
            }
            syn::Type::Slice(inner) => Ty::Slice(self.ty(&inner.elem).into()),
            syn::Type::Array(inner) => {
                let length = self.krate.text(self.module.file, &inner.len);
                let length = self.bound.get(&length).map_or(length, Ty::to_string).parse();
                length.map_or_else(
                    |_| unknown(),
                    |length| Ty::Array(self.ty(&inner.elem).into(), length),
                )
            }
            syn::Type::Tuple(inner) => {
                Ty::Tuple(inner.elems.iter().map(|ty| self.ty(ty)).collect())
            }
            syn::Type::ImplTrait(inner) => {
                self.meeting(&inner.bounds).unwrap_or(Ty::named("i32", []))
            }
            syn::Type::TraitObject(inner) => self.meeting(&inner.bounds).unwrap_or_else(unknown),
            syn::Type::BareFn(inner) => Ty::Function(
                inner.inputs.iter().map(|it| self.ty(&it.ty)).collect(),
                self.result(&inner.output).into(),
            ),
            syn::Type::Path(inner) if inner.qself.is_none() => {
                self.of_path(&inner.path).unwrap_or_else(unknown)
            }
            _ => unknown(),
        }
    }

    pub fn result(&self, output: &syn::ReturnType) -> Ty {
        if let syn::ReturnType::Type(_, ty) = output { self.ty(ty) } else { Ty::UNIT }
    }

    /// It may be a trait's. `None` for one that a test cannot name.
    pub fn of_path(&self, path: &syn::Path) -> Option<Ty> {
        let words = Vec::from_iter(path.segments.iter().map(|part| part.ident.to_string()));
        if self.bound.contains_key(&words[0]) {
            return self.bound.get(&words.join("::")).cloned();
        }
        let arguments = self.arguments(path, None);
        match self.krate.resolve(&self.module.name, &words, Space::Type) {
            Resolved::Own(name) => match self.krate.definition(&name)? {
                (module, Item::Type(alias)) => {
                    Some(self.inside(module, &alias.generics, &arguments).ty(&alias.ty))
                }
                _ => Some(Ty::Own(
                    name.clone(),
                    self.krate.public_path(&name, Space::Type)?.clone(),
                    arguments,
                )),
            },
            Resolved::Foreign(mut name) => {
                if ["core", "alloc"].contains(&name[0].as_str()) {
                    name[0] = "std".to_owned();
                }
                let is_in_prelude = name[0] == "std"
                    && ["String", "Vec", "Box", "Option"].contains(&name.last()?.as_str());
                Some(Ty::Foreign(
                    if is_in_prelude { name.pop()? } else { name.join("::") },
                    arguments,
                ))
            }
        }
    }

    /// The type arguments at the end of a path, or else the one that is `named`, as `Item = u8` is.
    fn arguments(&self, path: &syn::Path, named: Option<&str>) -> Vec<Ty> {
        let Some(PathArguments::AngleBracketed(all)) = path.segments.last().map(|it| &it.arguments)
        else {
            return Vec::new();
        };
        let argument = |own: &GenericArgument| match (own, named) {
            (GenericArgument::Type(ty), None) => Some(self.ty(ty)),
            (GenericArgument::Const(length), None) => {
                Some(Ty::named(&self.krate.text(self.module.file, length), []))
            }
            (GenericArgument::AssocType(own), Some(name)) if own.ident == name => {
                Some(self.ty(&own.ty))
            }
            _ => None,
        };
        all.args.iter().filter_map(argument).collect()
    }

    /// `None` if an integer will do, as far as can be told.
    pub fn meeting<'b>(&self, bounds: impl IntoIterator<Item = &'b TypeParamBound>) -> Option<Ty> {
        let paths = bounds.into_iter().filter_map(|it| {
            if let TypeParamBound::Trait(own) = it { Some(&own.path) } else { None }
        });
        paths.into_iter().find_map(|path| self.implementing(path))
    }

    fn implementing(&self, path: &syn::Path) -> Option<Ty> {
        if let PathArguments::Parenthesized(own) = &path.segments.last()?.arguments {
            return Some(Ty::Function(
                own.inputs.iter().map(|ty| self.ty(ty)).collect(),
                self.result(&own.output).into(),
            ));
        }
        let (bound, byte) = (self.of_path(path)?, Ty::named("u8", []));
        let item = || self.arguments(path, Some("Item")).pop().unwrap_or(Ty::named("i32", []));
        Some(match bound.parts() {
            _ if let Ty::Own(name, ..) = &bound => return self.implementor(name),
            ("AsRef" | "Borrow", [inner]) => inner.clone().shared(),
            ("Into", [inner]) if inner.parts().0 == "String" => Ty::named("str", []).shared(),
            ("Into" | "TryInto", [inner]) => inner.clone(),
            ("IntoIterator", _) => Ty::named("Vec", [item()]),
            ("Iterator" | "DoubleEndedIterator" | "ExactSizeIterator", _) => {
                Ty::Iterator(item().into())
            }
            ("RangeBounds", [inner]) => Ty::named("std::ops::Range", [inner.clone()]),
            ("Write", _) if bound.to_string().contains("fmt") => Ty::named("String", []),
            ("Write", _) => Ty::named("Vec", [byte]),
            ("Read" | "BufRead", _) => Ty::Slice(byte.into()).shared(),
            ("BuildHasher", _) => Ty::named("std::collections::hash_map::RandomState", []),
            _ => return None,
        })
    }

    /// The first plain type that implements one of the crate's traits.
    fn implementor(&self, wanted: &Name) -> Option<Ty> {
        let mut all = self
            .krate
            .modules
            .iter()
            .flat_map(|module| module.items.iter().map(move |item| (module, item)));
        all.find_map(|(module, item)| {
            let Item::Impl(own) = item else { return None };
            let scope = self.inside(module, &Generics::default(), &[]);
            let is_it = matches!(scope.of_path(&own.trait_.as_ref()?.1)?, Ty::Own(name, ..) if name == *wanted);
            (is_it && own.generics.type_params().count() == 0).then(|| scope.ty(&own.self_ty)).filter(|ty| !matches!(ty, Ty::Unknown(_)))
        })
    }
}

/// Without the lifetimes.
pub fn parameters(generics: &Generics) -> Vec<String> {
    let name = |own: &GenericParam| match own {
        GenericParam::Type(own) => Some(own.ident.to_string()),
        GenericParam::Const(own) => Some(own.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}

pub fn bounds_of<'a>(generics: &'a Generics, name: &str) -> Vec<&'a TypeParamBound> {
    let beside = generics.type_params().filter(|own| own.ident == name).flat_map(|own| &own.bounds);
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clauses =
        clauses.filter_map(|it| if let WherePredicate::Type(own) = it { Some(own) } else { None });
    let is_its = |own: &&syn::PredicateType| matches!(&own.bounded_ty, syn::Type::Path(ty) if ty.path.is_ident(name));
    beside.chain(in_clauses.filter(is_its).flat_map(|own| &own.bounds)).collect()
}
