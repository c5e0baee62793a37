//! What the contract says each op must give. It shares no code with the loader's rules.

use std::collections::BTreeMap;

use super::case::{Case, Op};
use crate::labs::common::spelling;
use crate::value::data::Data;

pub const KEY_FIELDS: [&str; 3] = ["user_id", "event_type", "event_ts"];
pub const OTHER_FIELDS: [&str; 3] = ["event_id", "ingested_at", "payload"];
/// The plainest of times.
pub const NOON: &str = "2025-03-04 12:00:00";
pub const KEEPS: [&str; 4] = ["first", "last", "min:ingested_at", "max:ingested_at"];

/// The row that is kept under each key.
pub type Table = BTreeMap<String, Data>;

/// Each op's step and what it must return, or `None` for a case that the contract does not judge.
pub fn expect(case: &Case) -> Option<Vec<(u8, Data)>> {
    let mut tables = BTreeMap::<usize, Table>::new();
    let mut returned = |op: &Op| match op {
        Op::FactKey { row } => {
            // The lesson escapes what is not ASCII, and samekey does not.
            let is_escaped = |part: &Data| {
                part.as_str().is_some_and(|text| text.bytes().any(|byte| byte >= 0x7f))
            };
            key(row).filter(|_| !row.any(&is_escaped)).map(Data::Str)
        }
        Op::SameFact { rows: Data::List(rows) } if rows.len() == 2 => {
            Some(Data::Bool(key(&rows[0])? == key(&rows[1])?))
        }
        Op::SameFact { .. } => None,
        Op::Load { store, rows, keep, .. } => {
            load(tables.entry(*store).or_default(), rows, keep).map(Data::int)
        }
        Op::Kept { store } => Some(kept_ids(tables.entry(*store).or_default())),
    };
    case.ops.iter().map(|op| Some((op.step(), returned(op)?))).collect()
}

/// `None` for a row that is not judged.
pub fn key(row: &Data) -> Option<String> {
    let Data::Dict(members) = row else { return None };
    let is_judged = |(name, value): &(String, Data)| match value {
        Data::Str(_) => {
            KEY_FIELDS.contains(&name.as_str()) || OTHER_FIELDS.contains(&name.as_str())
        }
        Data::Null => KEY_FIELDS[..2].contains(&name.as_str()),
        _ => false,
    };
    let is_repeated =
        |index: usize| members[..index].iter().any(|(name, _)| *name == members[index].0);
    (members.iter().all(is_judged) && !(0..members.len()).any(is_repeated)).then_some(())?;
    let [user, kind, time] = KEY_FIELDS.map(|name| row.get(name).cloned());
    let values = [user?, kind?, Data::Str(instant(time?.as_str()?)?)];
    let fact = Data::Dict(KEY_FIELDS.map(String::from).into_iter().zip(values).collect());
    Some(spelling::digest(&spelling::canonical(&fact)?))
}

/// Gives how many of the rows were new.
pub fn load(table: &mut Table, rows: &Data, keep: &str) -> Option<usize> {
    let (Data::List(rows), before) = (rows, table.len()) else { return None };
    let ingested = |row: &Data| instant(row.get("ingested_at")?.as_str()?);
    for row in rows {
        row.get("event_id")?;
        let kept = table.entry(key(row)?).or_insert_with(|| row.clone());
        let wins = match KEEPS.iter().position(|known| *known == keep)? {
            0 => false,
            1 => true,
            2 => ingested(row)? < ingested(kept)?,
            _ => ingested(row)? > ingested(kept)?,
        };
        if wins {
            *kept = row.clone();
        }
    }
    Some(table.len() - before)
}

pub fn kept_ids(table: &Table) -> Data {
    let mut ids: Vec<_> = table.values().filter_map(|row| row.get("event_id")?.as_str()).collect();
    ids.sort_unstable();
    Data::List(ids.into_iter().map(Data::text).collect())
}

/// In UTC. Only the spellings that Python 3.9 reads are judged, with `Z` besides.
pub fn instant(text: &str) -> Option<String> {
    let shape: String =
        text.chars().map(|next| if next.is_ascii_digit() { '0' } else { next }).collect();
    let rest =
        shape.strip_prefix("0000-00-00")?.strip_prefix([' ', 'T'])?.strip_prefix("00:00:00")?;
    let zone = [".000000", ".000", ""].iter().find_map(|fraction| rest.strip_prefix(fraction))?;
    let number =
        |at: usize, digits: usize| text[at..at + digits].parse::<i64>().expect("these are digits");
    let end = text.len() - zone.len();
    let offset = || {
        Some(60 * number(end + 1, 2) + number(end + 4, 2))
            .filter(|offset| *offset <= 14 * 60 && number(end + 4, 2) < 60)
    };
    let ahead = match zone {
        "" | "Z" => 0,
        "+00:00" => offset()?,
        "-00:00" => -offset()?,
        _ => return None,
    };
    let (mut year, [mut month, mut day, hour, minute, second]) =
        (number(0, 4), [5, 8, 11, 14, 17].map(|at| number(at, 2)));
    let days_in = |year: i64, month: i64| match month {
        2 => 28 + i64::from(year % 4 == 0),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let is_real = (1..=12).contains(&month)
        && (1..=days_in(year, month)).contains(&day)
        && hour < 24
        && minute < 60
        && second < 60;
    (is_real && (1_971..2_099).contains(&year)).then_some(())?;
    let minutes = 60 * hour + minute - ahead;
    day += minutes.div_euclid(24 * 60);
    if day == 0 {
        (year, month) = if month == 1 { (year - 1, 12) } else { (year, month - 1) };
        day = days_in(year, month);
    } else if day > days_in(year, month) {
        (year, month, day) = if month == 12 { (year + 1, 1, 1) } else { (year, month + 1, 1) };
    }
    let (minutes, fraction) =
        (minutes.rem_euclid(24 * 60), text[19..end].trim_end_matches('0').trim_end_matches('.'));
    Some(format!(
        "{year}-{month:02}-{day:02} {:02}:{:02}:{second:02}{fraction}",
        minutes / 60,
        minutes % 60
    ))
}
