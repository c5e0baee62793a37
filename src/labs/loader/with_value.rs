//! The cases that give a step one value, in each field of a row.

use super::case::{Case, Op};
use super::model::{KEEPS, KEY_FIELDS, NOON, OTHER_FIELDS};
use super::strategies::copy;
use crate::value::data::Data;

pub fn cases(step: u8, value: &Data) -> Vec<Case> {
    let plain = |id| copy(&["a", "a", NOON].map(Data::text), id, NOON);
    let with = |field: &str, id| {
        let Data::Dict(mut members) = plain(id) else { unreachable!("a row is a dict") };
        members.iter_mut().filter(|(name, _)| name == field).for_each(|own| own.1 = value.clone());
        Data::Dict(members)
    };
    let load = |rows| Op::Load {
        store: 0,
        rows: Data::List(rows),
        keep: KEEPS[0].to_owned(),
        rows_only: false,
    };
    let of_field = |field: &str| match step {
        1 => vec![
            Case::from([Op::SameFact { rows: Data::List(vec![with(field, 1), plain(2)]) }]),
            Case::from([Op::FactKey { row: with(field, 1) }]),
        ],
        _ => vec![Case::from([
            load(vec![with(field, 1), with(field, 2)]),
            load(vec![with(field, 3), plain(4)]),
            Op::Kept { store: 0 },
        ])],
    };
    KEY_FIELDS.into_iter().chain(OTHER_FIELDS).flat_map(of_field).collect()
}
