//! The ways to make a case smaller.

use super::case::{Case, Op};
use super::model::{NOON, instant};
use crate::engine::shrink::{Shrink, Shrinker, Size};
use crate::labs::common::shrink::{self, Role, Slots, Visitor, any_values};
use crate::value::data::Data;

static ROWS: Role = Role {
    keeps_names: true,
    // A time shrinks straight to `NOON`, since deleting its characters would leave no valid time.
    only_form: |value| instant(value.as_str()?).map(|_| Data::text(NOON)),
    ..Role::new("rows", any_values)
};

impl Slots for Case {
    fn visit(&mut self, see: Visitor) {
        for op in &mut self.ops {
            if let Op::FactKey { row: rows } | Op::SameFact { rows } | Op::Load { rows, .. } = op {
                see(&ROWS, rows);
            }
        }
    }
}

impl Shrink for Case {
    fn size(&self) -> Size {
        let stores: Vec<_> = self.ops.iter().filter_map(Op::store).collect();
        shrink::size(self, self.ops.len(), 0, &stores)
    }

    fn simplify(shrinker: &mut Shrinker<Case>) {
        shrink::drop_ops(shrinker);
        shrinker.attempt_edit(shrink::number_stores_in_order);
        for index in 0..shrinker.best().ops.len() {
            shrinker.attempt_edit(|case| shrink::use_first_store(&mut case.ops[index]));
        }
        simplify_copies(shrinker);
        shrink::simplify_values(shrinker);
    }
}

/// Copies of a fact stay copies only if a text changes in all of them at once.
fn simplify_copies(shrinker: &mut Shrinker<Case>) {
    let lists = shrink::slots(shrinker.best());
    for old in lists.iter().flat_map(|(_, rows)| rows.children()).flat_map(Data::children) {
        ["a", "b", NOON].map(Data::text).iter().any(|new| {
            shrinker.attempt_edit(|case| case.visit(&mut |_, rows| replace(rows, old, new)))
        });
    }
}

fn replace(data: &mut Data, old: &Data, new: &Data) {
    match data {
        Data::List(items) => items.iter_mut().for_each(|item| replace(item, old, new)),
        Data::Dict(members) => members.iter_mut().for_each(|(_, value)| replace(value, old, new)),
        _ if data == old => *data = new.clone(),
        _ => {}
    }
}
