//! Rewrites a crate's files, so that one build counts the statements that run and holds many mutants.
//!
//! Each statement gets a *probe*, whose number stands where a Python script has a line's. A function with
//! survivors gets a copy of its body for each, and chooses among them as it starts.

use std::collections::BTreeSet;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::modules::{Crate, File, attributes, is_for_tests};
use crate::labs::own::reading::Lines;

const PROBES: &str = "crate::samekey_probes";

pub struct Probes {
    /// By the index of their file.
    files: Vec<Found>,
    count: u32,
}

#[derive(Default)]
struct Found {
    /// Each statement or arm, with its probe. One that is under a `cfg` has none.
    statements: Vec<(Range<usize>, Option<u32>)>,
    /// The body of each outermost function, with its probes.
    bodies: Vec<(Range<usize>, Lines)>,
    insertions: Vec<(usize, String)>,
}

/// Where a mutant is.
pub struct Place {
    pub site: Lines,
    pub function: Lines,
    body: Range<usize>,
    mutated_body: String,
}

impl Probes {
    pub fn of(krate: &Crate) -> Probes {
        let (mut count, state) = (1, &shared_state(krate));
        let of_file = |file: usize| {
            let mut finder =
                Finder { krate, file, state, next: &mut count, found: Found::default(), depth: 0 };
            finder.visit_file(&krate.files[file].syntax);
            finder.found
        };
        Probes { files: (0..krate.own_files).map(of_file).collect(), count }
    }

    /// `at` is where its change starts. `None` if that is outside any body that can be chosen at run time.
    pub fn place(
        &self,
        file: usize,
        File { text, .. }: &File,
        at: usize,
        mutated: &str,
    ) -> Option<Place> {
        let found = &self.files[file];
        let (body, function) = found.bodies.iter().find(|(body, _)| body.contains(&at))?.clone();
        let mutated_body =
            mutated.strip_prefix(&text[..body.start])?.strip_suffix(&text[body.end..])?.to_owned();
        let around = found.statements.iter().filter(|(range, _)| range.contains(&at));
        let probe = around
            .min_by_key(|(range, _)| range.len())
            .map_or(Some(function.0), |(_, probe)| *probe);
        Some(Place {
            site: probe.map_or(function, |probe| (probe, probe)),
            function,
            body,
            mutated_body,
        })
    }

    /// The file's new text, and the bytes that each of these numbered mutants has in it.
    pub fn rewritten(
        &self,
        file: usize,
        text: &str,
        mutants: &[(usize, &Place)],
    ) -> (String, Vec<(usize, Range<usize>)>) {
        let mut insertions = Vec::new();
        for (body, _) in &self.files[file].bodies {
            let own = Vec::from_iter(mutants.iter().filter(|(_, place)| place.body == *body));
            if !own.is_empty() {
                insertions.extend([
                    (body.start, "{ ".to_owned(), None),
                    (body.end, " }".to_owned(), None),
                ]);
            }
            let choice = |(id, place): &&(usize, &Place)| {
                (
                    body.start,
                    format!("if {PROBES}::is({id}) {} else ", place.mutated_body),
                    Some(*id),
                )
            };
            insertions.extend(own.iter().map(choice));
        }
        insertions
            .extend(self.files[file].insertions.iter().map(|(at, code)| (*at, code.clone(), None)));
        insertions.sort_by_key(|(at, ..)| *at);
        let (mut new, mut ranges, mut done) = (String::new(), Vec::new(), 0);
        for (at, code, id) in insertions {
            new += &text[std::mem::replace(&mut done, at)..at];
            ranges.extend(id.map(|id| (id, new.len()..new.len() + code.len())));
            new += &code;
        }
        (new + &text[done..], ranges)
    }

    /// For the end of the crate's root. It needs neither `std` nor `unsafe`.
    pub fn module(&self) -> String {
        format!(
            "\n#[doc(hidden)]\npub mod samekey_probes {{\nconst COUNT: usize = {};\n{}}}\n",
            self.count,
            include_str!("driver/probes.rs")
        )
    }
}

/// The statics that can change. A test that uses one would depend on the tests beside it.
fn shared_state(krate: &Crate) -> BTreeSet<&str> {
    let rests =
        krate.files[..krate.own_files].iter().flat_map(|file| file.text.split("static ").skip(1));
    let declared = rests
        .filter_map(|rest| rest.split_once('=')?.0.split_once(':'))
        .filter(|(name, _)| name.split(' ').count() <= 2);
    let can_change = |(name, ty): &(&str, &str)| {
        name.starts_with("mut ")
            || ["Atomic", "Mutex", "RwLock", "RefCell", " Cell<"]
                .iter()
                .any(|word| ty.contains(word))
    };
    declared
        .filter(can_change)
        .filter_map(|(name, _)| name.split(' ').next_back())
        .filter(|name| !name.contains(char::is_lowercase))
        .collect()
}

struct Finder<'a> {
    krate: &'a Crate,
    file: usize,
    state: &'a BTreeSet<&'a str>,
    next: &'a mut u32,
    found: Found,
    /// How many functions are around the node.
    depth: usize,
}

impl Finder<'_> {
    fn probe(&mut self, range: Range<usize>, at: usize, before: &str) {
        self.found.statements.push((range, Some(*self.next)));
        self.found.insertions.push((at, format!("{before}{PROBES}::hit({}); ", self.next)));
        *self.next += 1;
    }

    fn function(
        &mut self,
        signature: &syn::Signature,
        attributes: &[syn::Attribute],
        body: &syn::Block,
    ) {
        if signature.constness.is_some() || self.is_for_tests(attributes) {
            return;
        }
        let (first, start) =
            (*self.next, body.stmts.first().map(|it| it.span().byte_range().start));
        let text = self.krate.text(self.file, body);
        let touches_state = text
            .split(|next: char| !next.is_alphanumeric() && next != '_')
            .any(|word| self.state.contains(word));
        self.found
            .insertions
            .extend(start.filter(|_| touches_state).map(|at| (at, format!("{PROBES}::touch(); "))));
        self.depth += 1;
        self.visit_block(body);
        self.depth -= 1;
        if self.depth == 0 && *self.next > first {
            self.found.bodies.push((body.span().byte_range(), (first, *self.next - 1)));
        }
    }

    fn is_for_tests(&self, attributes: &[syn::Attribute]) -> bool {
        self.krate.conditions(self.file, attributes).iter().any(|it| is_for_tests(it))
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            _ if self.is_for_tests(attributes(item)) => {}
            syn::Item::Fn(own) => self.function(&own.sig, &own.attrs, &own.block),
            syn::Item::Mod(_) | syn::Item::Impl(_) | syn::Item::Trait(_) => {
                visit::visit_item(self, item)
            }
            _ => {}
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        if let syn::ImplItem::Fn(own) = item {
            self.function(&own.sig, &own.attrs, &own.block);
        }
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        if let syn::TraitItem::Fn(syn::TraitItemFn { sig, attrs, default: Some(body), .. }) = item {
            self.function(sig, attrs, body);
        }
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        let range = statement.span().byte_range();
        if self.krate.files[self.file].text[range.clone()].starts_with("#[cfg") {
            self.found.statements.push((range, None));
        } else {
            self.probe(range.clone(), range.start, "");
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        let (whole, body) = (arm.span().byte_range(), arm.body.span().byte_range());
        self.probe(whole, body.start, "{ ");
        // A guard runs though the arm may not.
        self.found
            .statements
            .extend(arm.guard.iter().map(|(_, guard)| (guard.span().byte_range(), None)));
        self.visit_expr(&arm.body);
        self.found.insertions.push((body.end, " }".to_owned()));
    }

    // These run as the crate is compiled.
    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_expr_repeat(&mut self, repeat: &syn::ExprRepeat) {
        self.visit_expr(&repeat.expr);
    }
}
