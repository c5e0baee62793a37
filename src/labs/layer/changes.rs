//! Other bodies, made from the user's: ones that mean the same, and ones that only just do not.

use std::collections::BTreeSet;

use super::bodies::{is_same, meaning, path, replaced, sites};
use crate::value::data::Data;

const CHANGES_A_KIND: usize = 3;
/// Stands for the key, wherever the user writes it.
pub const KEY: &str = "{key}";

/// What the user says of the changes to try.
#[derive(Clone, Copy, Default)]
pub struct Variation<'a> {
    /// The members to change. With none, all are.
    pub members: &'a [String],
    /// Other valid values, each as `MEMBER=VALUE`.
    pub values: &'a [String],
}

pub struct Change {
    pub member: String,
    pub kind: Kind,
    pub body: Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Number,
    Text,
    Truth,
    ItemOrder,
    ItemCount,
    MemberRemoved,
    // A service may rightly normalise the rest away.
    Type,
    LetterCase,
    WhiteSpace,
    LastDigit,
    MemberAdded,
    NullRemoved,
}

impl Kind {
    pub fn may_be_normalised(self) -> bool {
        self >= Kind::Type
    }
}

/// The body with the members of one object in the opposite order, for each object; the deepest last.
pub fn reorderings(body: &Data, most: usize) -> Vec<Data> {
    let reversed = sites(body).into_iter().filter_map(|(path, data)| match data {
        Data::Dict(members) if members.len() > 1 => {
            Some((path, Data::Dict(members.iter().rev().cloned().collect())))
        }
        _ => None,
    });
    spread_out(reversed.collect(), most)
        .iter()
        .map(|(path, new)| replaced(body, path, new))
        .collect()
}

/// About `most` changed bodies, and how many there are in all. Each kind of change is among them, and
/// each member is changed once before any is changed twice.
pub fn of(body: &Data, variation: Variation, most: usize) -> Result<(Vec<Change>, usize), String> {
    let mut sites = sites(body);
    let member = |option: &str, text: &str| {
        let found = sites.iter().find(|(known, _)| *known == path(text));
        found.cloned().ok_or_else(|| format!("{option} names {text}, which the body does not have"))
    };
    let allowed = variation.members.iter().map(|text| Ok(member("--vary", text)?.0));
    let allowed = allowed.collect::<Result<Vec<_>, String>>()?;
    let given = variation.values.iter().map(|text| {
        let (name, value) = text.split_once('=').ok_or("--value takes MEMBER=VALUE")?;
        let (path, old) = member("--value", name)?;
        let new = if old.as_str().is_some() { Data::text(value) } else { meaning(value, &[]) };
        match new.any(&|part| matches!(part, Data::Other(_))) || is_same(&new, old) {
            true => {
                Err(format!("--value must give {name} another value, in JSON unless it is a text"))
            }
            false => Ok((path, new)),
        }
    });
    let given = given.collect::<Result<Vec<_>, String>>()?;
    sites.retain(|(path, _)| {
        allowed.is_empty() || allowed.iter().any(|wanted| path.starts_with(wanted))
    });
    sites.sort_by_key(|(_, data)| data.is_container());
    // A change to the key would make a request under another key.
    let keys = |data: &Data| super::bodies::json(data).matches(KEY).count();
    let others = |data: &Data| {
        let (own, mut others) = (keys(data), near(data));
        others
            .retain(|(_, other)| own == 0 || (matches!(data, Data::Dict(_)) && keys(other) == own));
        others
    };
    let options: Vec<(_, Vec<_>)> = sites.iter().map(|(path, data)| (path, others(data))).collect();
    let in_round = |round| {
        (0..options.len())
            .filter(|it| round < options[*it].1.len())
            .map(move |it| (it, round))
            .collect::<Vec<_>>()
    };
    let rounds: Vec<_> = (0..).map(in_round).take_while(|round| !round.is_empty()).collect();
    let (all, mut chosen) = (rounds.concat(), Vec::new());
    rounds.iter().for_each(|round| chosen.extend(spread_out(round.clone(), most - chosen.len())));
    // A service may reject a kind of change in one member and accept it in another, so each gets a few.
    let kind = |(site, round): &(usize, usize)| options[*site].1[*round].0;
    for wanted in BTreeSet::from_iter(all.iter().map(kind)) {
        let mut some = spread_out(
            all.iter().copied().filter(|it| kind(it) == wanted).collect(),
            CHANGES_A_KIND,
        );
        some.retain(|it| !chosen.contains(it));
        chosen.extend(some);
    }
    let change = |path: &[String], kind, new| Change {
        member: path.join("."),
        kind,
        body: replaced(body, path, new),
    };
    let chosen = chosen
        .iter()
        .map(|it @ (site, round)| change(options[*site].0, kind(it), &options[*site].1[*round].1));
    let changes = given.iter().map(|(path, new)| change(path, Kind::Text, new)).chain(chosen);
    Ok((changes.collect(), given.len() + all.len()))
}

/// A remark, if some changes were left out.
pub fn untried(tried: usize, all: usize) -> Option<String> {
    (tried < all)
        .then(|| format!("{tried} of {all} changes were tried; --vary or --cases reaches others."))
}

/// A remark on those `members` of which no change was accepted.
pub fn unchanged(members: &BTreeSet<String>, accepted: &[&String]) -> Option<String> {
    let is_covered = |member: &str| {
        let lies_in =
            |known: &&String| *known == member || known.starts_with(&format!("{member}."));
        member.is_empty() || accepted.iter().any(lies_in)
    };
    let rejected: Vec<_> =
        members.iter().map(String::as_str).filter(|member| !is_covered(member)).collect();
    (!rejected.is_empty()).then(|| {
        format!("No other value of {} was accepted; give one with --value.", rejected.join(", "))
    })
}

pub fn joined(remarks: [Option<String>; 2]) -> Option<String> {
    remarks.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

/// No more than `most`, from all along the list.
fn spread_out<T: Clone>(all: Vec<T>, most: usize) -> Vec<T> {
    if all.len() <= most {
        all
    } else {
        (1..=most).map(|place| all[place * all.len() / most - 1].clone()).collect()
    }
}

/// Other values that a service is likely to accept in the place of this one, the likeliest first.
fn near(data: &Data) -> Vec<(Kind, Data)> {
    let of = |kind, others: Vec<Data>| others.into_iter().map(move |other| (kind, other));
    let mut near: Vec<_> = match data {
        Data::Null => of(Kind::Type, vec![Data::text(""), Data::int(0)]).collect(),
        Data::Bool(truth) => {
            vec![(Kind::Truth, Data::Bool(!truth)), (Kind::Type, Data::int(u8::from(*truth)))]
        }
        Data::Int(digits) => {
            let number = digits.parse::<i128>().into_iter();
            let steps = number.flat_map(|it| [it.saturating_add(1), it.saturating_sub(1)]);
            let truth = ["0", "1"].contains(&digits.as_str()).then(|| Data::Bool(digits == "1"));
            let types = [Data::text(digits)].into_iter().chain(truth).collect();
            of(Kind::Number, steps.map(Data::int).collect()).chain(of(Kind::Type, types)).collect()
        }
        Data::Float(number) => {
            let own = number.get();
            let others = [
                (Kind::Number, own + 1.0),
                (Kind::Number, own + 0.01),
                (Kind::LastDigit, own.next_up()),
            ];
            let others = others.into_iter().filter(|(_, other)| other.is_finite());
            let others = others.map(|(kind, other)| (kind, Data::float(other)));
            others.chain([(Kind::Type, Data::Str(number.to_string()))]).collect()
        }
        Data::Str(text) => {
            let stem = &text[..text.char_indices().last().map_or(0, |(last, _)| last)];
            let is_number = text.ends_with(|last: char| last.is_ascii_digit());
            let ended =
                if is_number { ["1", "2"] } else { ["a", "b"] }.map(|end| format!("{stem}{end}"));
            let ended = ended.into_iter().find(|other| !other.eq_ignore_ascii_case(text));
            let texts =
                other_currency(text).or(ended).map(|other| (Kind::Text, other)).into_iter().chain(
                    [
                        (Kind::LetterCase, text.to_uppercase()),
                        (Kind::LetterCase, text.to_lowercase()),
                        (Kind::WhiteSpace, format!("{text} ")),
                    ],
                );
            let number = text.parse::<i64>().ok().map(|number| (Kind::Type, Data::int(number)));
            texts.map(|(kind, text)| (kind, Data::Str(text))).chain(number).collect()
        }
        Data::List(items) => {
            let lists = [
                (Kind::ItemOrder, items.iter().rev().cloned().collect()),
                (Kind::ItemCount, items[..items.len().saturating_sub(1)].to_vec()),
                (Kind::ItemCount, [&items[..], &items[..items.len().min(1)]].concat()),
            ];
            lists.map(|(kind, items)| (kind, Data::List(items))).into()
        }
        Data::Dict(members) => {
            let added = [&members[..], &[("samekey".to_owned(), Data::int(1))]].concat();
            let added = data.get("samekey").is_none().then_some((Kind::MemberAdded, added));
            let removed = members.split_last().map(|((_, last), rest)| {
                (
                    if *last == Data::Null { Kind::NullRemoved } else { Kind::MemberRemoved },
                    rest.to_vec(),
                )
            });
            removed
                .into_iter()
                .chain(added)
                .map(|(kind, members)| (kind, Data::Dict(members)))
                .collect()
        }
        _ => Vec::new(),
    };
    near.retain(|(_, other)| !is_same(other, data));
    near
}

/// Another real currency code, since a payment service would reject a made-up one.
fn other_currency(text: &str) -> Option<String> {
    const CODES: [&str; 10] =
        ["usd", "eur", "gbp", "jpy", "cad", "aud", "chf", "cny", "inr", "brl"];
    let place = CODES.iter().position(|code| text.eq_ignore_ascii_case(code))?;
    let other = CODES[usize::from(place == 0)];
    Some(if text == CODES[place] { other.to_owned() } else { other.to_uppercase() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::labs::layer::bodies::json;

    #[test]
    fn every_kind_of_change_is_made_however_few_are_asked_for_and_none_touches_the_key() {
        let members = String::from_iter((0..200).map(|number| format!(r#""m{number}":{number},"#)));
        let text = format!(
            r#"{{{members}"a":[1.5,"Ab",true],"b":{{"c":null}},"id":"evt_{{key}}","d":{{"e":1}}}}"#
        );
        let (changes, _) = of(&meaning(&text, &[]), Variation::default(), 1).unwrap();
        let kinds = BTreeSet::from_iter(changes.iter().map(|change| change.kind));
        assert_eq!(kinds.len(), Kind::NullRemoved as usize + 1);
        assert!(changes.iter().all(|change| json(&change.body).contains(r#""id":"evt_{key}""#)));
    }
}
