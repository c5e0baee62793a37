//! Rewrites a source so that it panics wherever a mutation would take effect.

use proc_macro2::LineColumn;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::outcomes::{Mutation, Position};

const PANIC: &str = "if true { panic!(\"reached\") }";

/// `None` if there is no expression at that place.
pub fn instrumented(source: &str, mutation: &Mutation) -> Option<String> {
    let (start, end) = (offset(source, mutation.span.start)?, offset(source, mutation.span.end)?);
    if mutation.genre == "FnValue" {
        return Some(format!("{}{PANIC}; {}", &source[..start], &source[start..]));
    }
    let mut search =
        Search { source, wanted: (start, end), is_arm: mutation.genre == "MatchArm", found: None };
    search.visit_file(&syn::parse_file(source).ok()?);
    let (start, end) = search.found?;
    Some(
        format!(
            "{}({{ {PANIC}; {} }}){}{}",
            &source[..start],
            &source[start..end],
            if search.is_arm { "," } else { "" },
            &source[end..]
        )
        .replace("}),,", "}),"),
    )
}

pub fn offset(source: &str, Position { line, column }: Position) -> Option<usize> {
    let start: usize = source.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    Some(
        start
            + source[start..]
                .chars()
                .take(column.checked_sub(1)?)
                .map(char::len_utf8)
                .sum::<usize>(),
    )
}

/// For the innermost expression around a place or, for a deleted arm, the arm's own.
struct Search<'a> {
    source: &'a str,
    wanted: (usize, usize),
    is_arm: bool,
    found: Option<(usize, usize)>,
}

impl Search<'_> {
    fn range(&self, node: &impl Spanned) -> Option<(usize, usize)> {
        let place =
            |at: LineColumn| offset(self.source, Position { line: at.line, column: at.column + 1 });
        place(node.span().start()).zip(place(node.span().end()))
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expression: &syn::Expr) {
        let around = self
            .range(expression)
            .filter(|(start, end)| *start <= self.wanted.0 && self.wanted.1 <= *end);
        if around.is_some() {
            self.found = around.filter(|_| !self.is_arm);
            visit::visit_expr(self, expression);
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        match self.range(arm) {
            Some((start, _)) if self.is_arm && start == self.wanted.0 => {
                self.found = self.range(&arm.body)
            }
            _ => visit::visit_arm(self, arm),
        }
    }
}
