//! The ways to make a script of calls smaller: fewer ops, fewer stores and simpler values.

mod size;
mod slots;
mod values;

use std::collections::HashMap;

use super::calls::{Script, ScriptOp};
use crate::engine::shrink::{Shrink, Shrinker};
pub use size::size;
pub use slots::{Role, Slots, Visitor, slots};
pub use values::{any_values, rename_pairs, simplify_values};

pub fn drop_ops<O: ScriptOp>(shrinker: &mut Shrinker<Script<O>>)
where
    Script<O>: Shrink,
{
    shrinker.delete_runs(shrinker.best().ops.len(), |shrinker, run| {
        shrinker.attempt(|best| best.without(|index, _| run.contains(&index)))
    });
}

pub fn number_stores_in_order<O: ScriptOp>(script: &mut Script<O>) {
    let mut numbers = HashMap::new();
    for store in script.ops.iter_mut().filter_map(O::store_mut) {
        let next = numbers.len();
        *store = *numbers.entry(*store).or_insert(next);
    }
}

pub fn use_first_store(op: &mut impl ScriptOp) {
    op.store_mut().into_iter().for_each(|store| *store = 0);
}
