//! Runs the loader's cases on an implementation in this process.

use super::case::{Case, Op};
use crate::engine::case::Subject;
use crate::engine::failure::{Raised, RaisedKind};
use crate::labs::common::calls::{Observation, Outcome};
use crate::value::Value;
use crate::value::data::{Data, build};

pub trait Loader {
    fn key(&mut self, row: &Value) -> Result<String, String>;
    /// Gives how many rows were new to the table with this number.
    fn load(&mut self, table: usize, rows: &[Value], keep: &str) -> Result<usize, String>;
    /// The `event_id` of each row in it.
    fn kept(&mut self, table: usize) -> Result<Vec<String>, String>;
}

/// A loader, made for each case by the function inside.
pub struct InProcess<F>(pub F);

impl<L: Loader, F: FnMut() -> L> Subject<Case> for InProcess<F> {
    fn observe(&mut self, case: &Case) -> Vec<Observation> {
        let mut loader = self.0();
        let raised = |message| {
            Outcome::Raised(Raised {
                kind: RaisedKind::Other,
                name: "error".to_owned(),
                message,
                at: None,
            })
        };
        case.ops
            .iter()
            .map(|op| perform(&mut loader, op).map_or_else(raised, Outcome::Returned).into())
            .collect()
    }
}

fn perform(loader: &mut impl Loader, op: &Op) -> Result<Data, String> {
    let built = |rows: &Data| rows.children().into_iter().map(build).collect::<Vec<_>>();
    Ok(match op {
        Op::FactKey { row } => Data::Str(loader.key(&build(row))?),
        Op::SameFact { rows } => {
            let keys =
                built(rows).iter().map(|row| loader.key(row)).collect::<Result<Vec<_>, _>>()?;
            Data::Bool(keys[0] == keys[1])
        }
        Op::Load { store, rows, keep, .. } => Data::int(loader.load(*store, &built(rows), keep)?),
        Op::Kept { store } => {
            let mut ids = loader.kept(*store)?;
            ids.sort();
            Data::List(ids.into_iter().map(Data::Str).collect())
        }
    })
}
