//! Lists all that a test can do with a crate: its functions, methods, operators, variants and fields.

use std::collections::{BTreeMap, BTreeSet};

use syn::spanned::Spanned;
use syn::{Fields, FnArg, Generics, ImplItem, Item, ItemImpl, Signature, TraitItem};

use super::modules::{Crate, Module, Name, Space, attributes};
use super::types::{Scope, Ty, bounds_of, listed, parameters};

/// How a test writes the methods of some traits. Those of the others are written in full, as `<T as Trait>::f(..)`.
const SPELLINGS: &str = "Display.fmt $s;.to_string()|Debug.fmt format!(\"{:?}\", $s;)|PartialEq.eq $s; == *$0;|PartialEq.ne $s; != *$0;|\
    Add.add $s; + $0;|Sub.sub $s; - $0;|Mul.mul $s; * $0;|Div.div $s; / $0;|Rem.rem $s; % $0;|Neg.neg -$s;|Not.not !$s;|\
    BitAnd.bitand $s; & $0;|BitXor.bitxor $s; ^ $0;|AddAssign.add_assign $s; += $0;|SubAssign.sub_assign $s; -= $0;|\
    MulAssign.mul_assign $s; *= $0;|Index.index &$s;[$0;]";
/// A test can call their methods with no import.
const PRELUDE: [&str; 10] = [
    "Iterator",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "Clone",
    "PartialOrd",
    "Ord",
    "Default",
    "From",
    "IntoIterator",
];

/// One thing that a script can do.
#[derive(Clone)]
pub struct Callable {
    /// A member's is `Class.member`.
    pub name: String,
    /// The function itself, or the class.
    pub owner: String,
    /// The code, with `$s;` for the object and `$0;` and so on for the arguments.
    pub template: String,
    /// One of the crate's types, or a reference to one.
    pub receiver: Option<Ty>,
    pub parameters: Vec<(String, Ty)>,
    pub result: Ty,
    /// The attributes that a test of it needs.
    pub conditions: Vec<String>,
    /// Its arguments must say what their types are.
    pub is_generic: bool,
    /// It is a variant or a struct that is written out, and runs no code.
    pub is_literal: bool,
    /// The index of its file, and where it starts and ends there.
    pub place: (usize, std::ops::Range<usize>),
}

/// What is known of one of the crate's types.
#[derive(Clone, Default)]
pub struct Class {
    /// The last words of the traits that it derives or implements.
    pub traits: BTreeSet<String>,
    /// It is an enum, or all its fields are public.
    pub is_data: bool,
    /// It has a lifetime.
    pub borrows: bool,
    pub variants: Vec<String>,
}

#[derive(Default)]
pub struct Api {
    pub callables: Vec<Callable>,
    pub classes: BTreeMap<Name, Class>,
    /// For each generic type, the arguments that it is tried with.
    instances: BTreeMap<Name, Vec<Option<Ty>>>,
}

impl Api {
    pub fn read(krate: &Crate) -> Api {
        let mut api = Api::default();
        let items = || {
            krate.modules.iter().flat_map(|module| {
                module.items.iter().map(move |item| (Scope::new(krate, module), item))
            })
        };
        for (scope, item) in items() {
            if let Item::Impl(own) = item {
                api.note_impl(&scope, own);
            }
        }
        for (scope, item) in items() {
            let conditions = [
                scope.module.conditions.clone(),
                krate.conditions(scope.module.file, attributes(item)),
            ]
            .concat();
            let start = api.callables.len();
            match item {
                Item::Fn(own)
                    if scope.module.file < krate.own_files
                        && own.sig.ident != "main"
                        && !own.attrs.iter().any(|it| it.path().is_ident("test")) =>
                {
                    let path =
                        krate.public_path(&name_in(scope.module, &own.sig.ident), Space::Function);
                    let name = path.and_then(|path| path.split_once("::")).map(|(_, name)| name);
                    let found = path
                        .zip(name)
                        .and_then(|(path, name)| function(&scope, &own.sig, name, path, own));
                    api.callables.extend(found);
                }
                Item::Impl(own) => api.add_impl(&scope, own),
                Item::Struct(own) => {
                    api.add_data(&scope, item, &own.ident, &own.generics, vec![(None, &own.fields)])
                }
                Item::Enum(own) => {
                    let variants =
                        own.variants.iter().map(|it| (Some(&it.ident), &it.fields)).collect();
                    api.add_data(&scope, item, &own.ident, &own.generics, variants);
                }
                _ => {}
            }
            api.callables[start..]
                .iter_mut()
                .for_each(|it| it.conditions.extend(conditions.clone()));
        }
        let mut counts = BTreeMap::<String, usize>::new();
        for callable in &mut api.callables {
            let count = counts.entry(callable.name.clone()).or_default();
            *count += 1;
            callable.name.extend((*count > 1).then(|| format!("<{count}>")));
        }
        api
    }

    pub fn class(&self, ty: &Ty) -> Option<&Class> {
        if let Ty::Own(name, ..) = ty { self.classes.get(name) } else { None }
    }

    pub fn implements(&self, ty: &Ty, wanted: &str) -> bool {
        self.class(ty).is_some_and(|class| class.traits.contains(wanted))
    }

    /// Notes its trait, and what its bounds ask of the type's arguments.
    fn note_impl(&mut self, scope: &Scope, own: &ItemImpl) {
        let Ty::Own(name, _, written) = generic_self(scope, own) else { return };
        let word = own.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
        self.classes
            .entry(name.clone())
            .or_default()
            .traits
            .extend(word.map(|it| it.ident.to_string()));
        let (inner, chosen) = (scope.with(&own.generics), self.instances.entry(name).or_default());
        chosen.resize(chosen.len().max(written.len()), None);
        for (chosen, ty) in chosen.iter_mut().zip(written) {
            if let (None, Ty::Unknown(parameter)) = (&chosen, ty) {
                *chosen = inner.meeting(bounds_of(&own.generics, &parameter));
            }
        }
    }

    /// The scope in which these parameters of a type have its usual arguments.
    fn instance<'a>(
        &self,
        scope: &Scope<'a>,
        name: &Name,
        own: impl IntoIterator<Item = Option<String>>,
    ) -> Scope<'a> {
        let (mut scope, chosen) = (scope.clone(), self.instances.get(name).into_iter().flatten());
        scope.bound.extend(
            own.into_iter().zip(chosen).filter_map(|(parameter, ty)| parameter.zip(ty.clone())),
        );
        scope
    }

    fn add_impl(&mut self, scope: &Scope, own: &ItemImpl) {
        let mut scope = match generic_self(scope, own).referent() {
            Ty::Own(name, _, written) => self.instance(
                scope,
                name,
                written
                    .iter()
                    .map(|ty| if let Ty::Unknown(name) = ty { Some(name.clone()) } else { None }),
            ),
            _ => scope.clone(),
        }
        .with(&own.generics);
        let this = scope.ty(&own.self_ty);
        scope.bound.insert("Self".to_owned(), this.clone());
        for item in &own.items {
            if let ImplItem::Type(own) = item {
                scope.bound.insert(format!("Self::{}", own.ident), scope.ty(&own.ty));
            }
        }
        let of_trait = own.trait_.as_ref().map(|(_, path, _)| scope.of_path(path));
        if matches!(this.referent(), Ty::Unknown(_)) || of_trait == Some(None) {
            return;
        }
        let (of_trait, mut written) = (of_trait.flatten(), Vec::new());
        for item in &own.items {
            let ImplItem::Fn(method) = item else { continue };
            written.push(&method.sig.ident);
            if of_trait.is_some() || scope.krate.is_visible(&method.vis, &scope.module.name) {
                let conditions = scope.krate.conditions(scope.module.file, &method.attrs);
                let found = member(&scope, &method.sig, of_trait.as_ref(), method);
                self.callables.extend(found.map(|it| Callable { conditions, ..it }));
            }
        }
        match &of_trait {
            Some(bound @ Ty::Own(name, _, arguments))
                if let Some((module, Item::Trait(own))) = scope.krate.definition(name) =>
            {
                let mut inner = scope.inside(module, &own.generics, arguments);
                inner.bound.extend(
                    scope.bound.clone().into_iter().filter(|(name, _)| name.starts_with("Self")),
                );
                let all = own.items.iter().filter_map(|it| {
                    if let TraitItem::Fn(method) = it { Some(method) } else { None }
                });
                let provided = all.filter(|method| !written.contains(&&method.sig.ident));
                self.callables.extend(
                    provided.filter_map(|method| member(&inner, &method.sig, Some(bound), method)),
                );
            }
            Some(bound)
                if bound.parts().0 == "Iterator"
                    && let Some(item) = scope.bound.get("Self::Item") =>
            {
                self.callables.push(on(
                    &scope,
                    Ty::Ref(true, this.into()),
                    "collect",
                    "$s;.by_ref()",
                    Ty::Iterator(item.clone().into()),
                ));
            }
            _ => {}
        }
    }

    /// A struct has one form, which has no name. An enum has one for each variant.
    fn add_data(
        &mut self,
        scope: &Scope,
        item: &Item,
        word: &syn::Ident,
        generics: &Generics,
        forms: Vec<(Option<&syn::Ident>, &Fields)>,
    ) {
        let (krate, name) = (scope.krate, name_in(scope.module, word));
        let Some(path) = krate.public_path(&name, Space::Type) else { return };
        let mut scope =
            self.instance(scope, &name, parameters(generics).into_iter().map(Some)).with(generics);
        let this = Ty::Own(
            name.clone(),
            path.clone(),
            parameters(generics).iter().map(|it| scope.bound[it].clone()).collect(),
        );
        scope.bound.insert("Self".to_owned(), this.clone());
        let texts = Vec::from_iter(
            attributes(item).iter().map(|it| krate.text(scope.module.file, &it.meta)),
        );
        let derived = texts
            .iter()
            .filter(|text| text.starts_with("derive"))
            .flat_map(|text| text.split(|next: char| !next.is_alphanumeric()));
        let (derived, is_enum) = (Vec::from_iter(derived), matches!(item, Item::Enum(_)));
        let is_open =
            |field: &syn::Field| is_enum || krate.is_visible(&field.vis, &scope.module.name);
        let class = self.classes.entry(name).or_default();
        class.traits.extend(derived.iter().map(|word| (*word).to_owned()));
        class.is_data = forms.iter().all(|(_, fields)| fields.iter().all(is_open));
        class.borrows = generics.lifetimes().count() > 0;
        class.variants =
            forms.iter().filter_map(|(variant, _)| Some((*variant)?.to_string())).collect();
        let can_be_written =
            class.is_data && (is_enum || !texts.contains(&"non_exhaustive".to_owned()));
        let (shared, mutable) = (this.clone().shared(), Ty::Ref(true, this.clone().into()));
        let maker = |word: &str, template: &str| Callable {
            receiver: None,
            ..on(&scope, this.clone(), word, template, this.clone())
        };
        if derived.contains(&"Default") {
            self.callables.push(maker("default", &format!("{}::default()", this.as_path())));
        }
        for (variant, fields) in forms {
            let word = |(index, field): (usize, &syn::Field)| {
                field.ident.as_ref().map_or(index.to_string(), ToString::to_string)
            };
            let all = Vec::from_iter(
                fields.iter().enumerate().map(|field| (word(field), scope.ty(&field.1.ty))),
            );
            let each =
                |one: &dyn Fn(usize) -> String| Vec::from_iter((0..all.len()).map(one)).join(", ");
            let rest = match fields {
                Fields::Named(_) => {
                    format!(" {{ {} }}", each(&|index| format!("{}: ${index};", all[index].0)))
                }
                Fields::Unnamed(_) => format!("({})", each(&|index| format!("${index};"))),
                Fields::Unit => String::new(),
            };
            let start =
                variant.map_or(this.as_path(), |variant| format!("{}::{variant}", this.as_path()));
            let literal =
                maker(&variant.map_or("literal".to_owned(), ToString::to_string), &(start + &rest));
            self.callables.extend(can_be_written.then(|| Callable {
                parameters: all.clone(),
                is_literal: true,
                ..literal
            }));
            for ((word, ty), _) in
                all.into_iter().zip(fields).filter(|(_, field)| !is_enum && is_open(field))
            {
                self.callables.push(on(
                    &scope,
                    shared.clone(),
                    &word,
                    &format!("(&$s;.{word})"),
                    ty.clone().shared(),
                ));
                let set = on(
                    &scope,
                    mutable.clone(),
                    &format!("set_{word}"),
                    &format!("$s;.{word} = $0;"),
                    Ty::UNIT,
                );
                self.callables.extend(
                    (!can_be_written).then(|| Callable { parameters: vec![(word, ty)], ..set }),
                );
            }
        }
    }
}

fn name_in(module: &Module, word: &syn::Ident) -> Name {
    [&module.name[..], &[word.to_string()]].concat()
}

/// The type that it is for, with each of its generic parameters as an unknown type of that name.
fn generic_self(scope: &Scope, own: &ItemImpl) -> Ty {
    let mut scope = scope.clone();
    scope.bound.extend(
        parameters(&own.generics).into_iter().map(|name| (name.clone(), Ty::Unknown(name))),
    );
    scope.ty(&own.self_ty)
}

/// Something that is done with an object, takes no arguments, and has no source.
fn on(scope: &Scope, receiver: Ty, word: &str, template: &str, result: Ty) -> Callable {
    let (owner, (parameters, conditions, is_generic, is_literal)) =
        (receiver.referent().class(), Default::default());
    let (name, place) = (format!("{owner}.{word}"), (scope.module.file, 0..0));
    Callable {
        name,
        owner,
        template: template.to_owned(),
        receiver: Some(receiver),
        parameters,
        result,
        conditions,
        is_generic,
        is_literal,
        place,
    }
}

/// Its `self`, if it has one, is its first parameter.
fn function(
    scope: &Scope,
    own: &Signature,
    name: &str,
    path: &str,
    whole: &impl Spanned,
) -> Option<Callable> {
    (own.asyncness.is_none() && own.unsafety.is_none()).then_some(())?;
    let (scope, file) = (scope.with(&own.generics), scope.module.file);
    let parameter = |input: &FnArg| match input {
        FnArg::Receiver(this) => ("value".to_owned(), scope.ty(&this.ty)),
        FnArg::Typed(own) if let syn::Pat::Ident(name) = &*own.pat => {
            (name.ident.to_string(), scope.ty(&own.ty))
        }
        FnArg::Typed(own) => ("value".to_owned(), scope.ty(&own.ty)),
    };
    let (generic, written) = (parameters(&own.generics), scope.krate.text(file, &own.inputs));
    let words = Vec::from_iter(written.split(|next: char| !next.is_alphanumeric() && next != '_'));
    let bounds =
        scope.krate.text(file, &own.generics) + &scope.krate.text(file, &own.generics.where_clause);
    let is_inferred = |name: &String| {
        words.contains(&name.as_str())
            || bounds.contains(&format!("= {name}"))
            || bounds.contains(&format!("> {name}"))
    };
    let chosen = Vec::from_iter(generic.iter().map(|name| scope.bound[name].clone()));
    let types = if generic.iter().all(is_inferred) {
        String::new()
    } else {
        format!("::<{}>", listed(&chosen))
    };
    Some(Callable {
        name: name.to_owned(),
        owner: name.to_owned(),
        template: format!(
            "{path}{types}({})",
            Vec::from_iter((0..own.inputs.len()).map(|index| format!("${index};"))).join(", ")
        ),
        receiver: None,
        parameters: own.inputs.iter().map(parameter).collect(),
        result: scope.result(&own.output),
        conditions: Vec::new(),
        is_generic: !generic.is_empty() || words.contains(&"impl"),
        is_literal: false,
        place: (file, whole.span().byte_range()),
    })
}

fn member(
    scope: &Scope,
    own: &Signature,
    of_trait: Option<&Ty>,
    whole: &impl Spanned,
) -> Option<Callable> {
    let (this, word, trait_word) =
        (&scope.bound["Self"], own.ident.to_string(), of_trait.map_or("", |it| it.parts().0));
    let is_short =
        matches!(this, Ty::Own(..)) && (of_trait.is_none() || PRELUDE.contains(&trait_word));
    let path = match of_trait.filter(|_| !is_short) {
        Some(bound) => format!("<{this} as {bound}>::{word}"),
        None => format!("{}::{word}", this.as_path()),
    };
    let owner = this.referent().class();
    let mut found = function(scope, own, &format!("{owner}.{word}"), &path, whole)
        .filter(|_| trait_word != "Drop")?;
    (found.owner, found.is_generic) = (owner, found.is_generic || of_trait.is_some());
    if trait_word == "FromIterator" {
        found.template = format!("$0;.into_iter().collect::<{this}>()");
    }
    if trait_word == "FromStr" {
        found.template = format!("$0;.parse::<{this}>()");
    }
    if own.receiver().is_none() || !matches!(found.parameters[0].1.referent(), Ty::Own(..)) {
        return Some(found);
    }
    let receiver = found.parameters.remove(0).1;
    let arguments = Vec::from_iter((0..found.parameters.len()).map(|index| format!("${index};")));
    let (start, _) = found.template.split_once("($0;")?;
    let spelling =
        SPELLINGS.split('|').find_map(|it| it.strip_prefix(&format!("{trait_word}.{word} ")));
    found.template = match (spelling.filter(|_| matches!(this, Ty::Own(..))), &receiver) {
        (Some(spelling), _) => spelling.to_owned(),
        _ if is_short => format!("$s;.{word}{}({})", &start[path.len()..], arguments.join(", ")),
        (_, Ty::Ref(is_mutable, _)) if trait_word == "IntoIterator" => {
            format!("(&{}$s;).into_iter()", if *is_mutable { "mut " } else { "" })
        }
        (_, Ty::Ref(true, _)) => {
            format!("{start}({})", [vec!["&mut $s;".to_owned()], arguments].concat().join(", "))
        }
        (_, Ty::Ref(..)) => {
            format!("{start}({})", [vec!["&$s;".to_owned()], arguments].concat().join(", "))
        }
        _ => format!("{start}({})", [vec!["$s;".to_owned()], arguments].concat().join(", ")),
    };
    if word == "fmt" && spelling.is_some() {
        found.name = format!("{}.{}", found.owner, trait_word.to_lowercase());
        (found.parameters, found.result) = (Vec::new(), Ty::named("String", []));
    }
    Some(Callable { receiver: Some(receiver), ..found })
}

impl Callable {
    /// Its code, with these in their places.
    pub fn written(&self, object: &str, arguments: &[String]) -> String {
        let mut pieces = self.template.split('$');
        let mut code = pieces.next().unwrap_or_default().to_owned();
        for (place, rest) in pieces.filter_map(|piece| piece.split_once(';')) {
            let text = place.parse().map_or(object, |index: usize| &arguments[index]);
            // `*&other` is `other`.
            match text.strip_prefix('&').filter(|_| code.ends_with('*')) {
                Some(plain) => code.replace_range(code.len() - 1.., plain),
                None => code += text,
            }
            code += rest;
        }
        code
    }
}
