//! The model's own readers and writers of text.

use jiff::Timestamp;

use super::support::json;
use crate::labs::common::spelling;
use crate::labs::common::value::DEEPEST;
use crate::labs::loader::model::{self, Table, instant};
use crate::labs::requests::json_diff::Difference::*;
use crate::labs::requests::json_diff::{Difference, differences};
use crate::value::data::Data;

#[test]
fn two_json_texts_differ_in_just_the_ways_that_they_do() {
    let table: [(&str, &str, &[Difference]); 22] = [
        (r#"{"a":[1,{}]}"#, r#"{"a":[1,{}]}"#, &[]),
        ("[1,[]]", "[1, [ ]]", &[Spacing]),
        ("[1]", "[1]\n", &[Spacing]),
        (r#"["a \" ,b\\",1]"#, r#"["a \" ,b\\",2]"#, &[Scalar]),
        (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, &[MemberOrder, MemberOrder]),
        (r#"{"a":1,"b":2}"#, r#"{"b":2, "a":3}"#, &[Spacing, MemberOrder, Scalar, MemberOrder]),
        (r#"{"é":1}"#, r#"{"\u00e9":1}"#, &[Text]),
        (r#"{"a":1}"#, r#"{"b":1}"#, &[Text]),
        (r#"["1"]"#, "[1]", &[Text]),
        ("[1,2]", "[2,1]", &[ItemOrder]),
        ("[1,2]", "[2,3]", &[Scalar, Scalar]),
        ("[1e+16]", "[10000000000000000.0]", &[FloatSpelling]),
        ("[1.0]", "[1]", &[Scalar]),
        ("[1.0]", "[1.]", &[Scalar]),
        ("[0.0]", "[-0.0]", &[Scalar]),
        ("[true]", "[false]", &[Scalar]),
        ("[1,2]", "[1]", &[Structure]),
        (r#"{"a":1}"#, r#"{"a":1,"b":1}"#, &[Structure]),
        ("[[]]", "[{}]", &[Structure]),
        (r#"{"a":1}"#, "{a:1}", &[Structure]),
        (r#"{"a":1}"#, r#"{"a",1}"#, &[Structure]),
        ("[1,2]", "[1,,]", &[Structure]),
    ];
    for (expected, observed, found) in table {
        assert_eq!(differences(expected, observed), found, "{observed}");
    }
    for unread in ["", "[1", "[1}", "[1]]", "[\"1]"] {
        assert_eq!(differences("[1]", unread), [Structure], "{unread}");
    }
}

#[test]
fn an_answer_is_read_no_deeper_than_a_case_goes() {
    for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
        let nested = |levels| format!("{}0{}", open.repeat(levels), close.repeat(levels));
        assert_eq!(differences(&nested(DEEPEST), &nested(DEEPEST)), []);
        assert_eq!(differences(&nested(DEEPEST + 1), &nested(DEEPEST + 1)), [Structure]);
    }
}

#[test]
fn floats_are_spelled_as_python_s_repr() {
    for repr in [
        "0.0",
        "-0.0",
        "0.5",
        "0.0001",
        "1e-05",
        "-1.5e-07",
        "12.25",
        "1200.0",
        "1e+16",
        "9007199254740992.0",
        "1.25e+100",
        "5e-324",
    ] {
        assert_eq!(spelling::float(repr.parse().unwrap()).unwrap(), repr);
    }
    assert_eq!([f64::NAN, f64::INFINITY].map(spelling::float), [None, None]);
}

#[test]
fn an_instant_agrees_with_a_calendar_at_the_ends_of_every_month() {
    let days = [1971, 2023, 2024, 2098].into_iter().flat_map(|year| {
        (0..=13).flat_map(move |month| [0, 1, 28, 29, 30, 31, 32].map(|day| (year, month, day)))
    });
    for (year, month, day) in days {
        for time in ["00:00:07Z", "00:29:59+05:30", "23:59:00.250-00:01", "09:59:01.000100+14:00"] {
            let text = format!("{year}-{month:02}-{day:02}T{time}");
            let known = text.parse::<Timestamp>().ok();
            let known = known.map(|time| time.strftime("%F %T%.f").to_string());
            assert_eq!(instant(&text), known, "{text}");
        }
    }
}

#[test]
fn a_time_that_python_3_9_might_not_read_is_not_judged() {
    let times = [
        "24:00:00",
        "00:60:00",
        "00:00:60",
        "00:00",
        "00:00:00.5",
        "00:00:00+14:01",
        "00:00:00+01:60",
        "00:00:00+0100",
    ];
    let texts = times.map(|time| format!("2025-03-04 {time}"));
    for text in
        texts.iter().map(String::as_str).chain(["1970-12-31 00:00:00", "2099-01-01 00:00:00"])
    {
        assert_eq!(instant(text), None, "{text}");
    }
    assert_eq!(instant("2025-03-04 10:00:00.000").unwrap(), "2025-03-04 10:00:00");
}

fn row(id: &str, ingested_at: &str) -> String {
    format!(
        r#"{{"event_id": "{id}", "user_id": "a", "event_type": null, "event_ts": "2025-03-04 12:00:00", "ingested_at": "2025-03-04 {ingested_at}"}}"#
    )
}

#[test]
fn the_copy_that_stays_is_chosen_by_instant_and_in_a_tie_is_the_earlier() {
    let times =
        ["12:00:00", "13:00:00+02:00", "11:00:00", "12:30:00", "13:30:00+01:00", "12:00:00"];
    let rows: Vec<_> = (0..).zip(times).map(|(id, time)| row(&id.to_string(), time)).collect();
    let kept = model::KEEPS.map(|keep| {
        let mut table = Table::new();
        let rows = json(&format!("[{}]", rows.join(",")));
        assert_eq!([(); 2].map(|()| model::load(&mut table, &rows, keep)), [Some(1), Some(0)]);
        model::kept_ids(&table)
    });
    assert_eq!(kept, ["0", "5", "1", "3"].map(|id| Data::List(vec![Data::text(id)])));
}

#[test]
fn a_row_beyond_the_lesson_is_not_judged() {
    let plain = row("1", "12:00:00");
    assert!(model::key(&json(&plain)).is_some());
    for (old, new) in
        [("\"1\"", "1"), ("\"1\"", "null"), ("event_id", "other"), ("user_id", "payload")]
    {
        assert_eq!(model::key(&json(&plain.replace(old, new))), None, "{new}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_correct_steps_of_a_second_look_do_not_bring_the_checked_step_with_them() {
    use crate::engine::materials::Language::{Python, Rust};
    use crate::engine::source::functions::excerpt;

    for lab in crate::labs::LABS.iter().filter(|lab| !lab.materials().python_reference.is_empty()) {
        let (steps, materials) = (lab.functions(), lab.materials());
        let rust = materials.rust.map(|crates| (crates.reference, Rust, "fn"));
        for (reference, language, word) in
            rust.into_iter().chain([(materials.python_reference, Python, "def")])
        {
            for checked in 0..steps.len() {
                let given = excerpt(reference, &steps[..checked], language);
                let has = |step: &&&str| {
                    ['(', '<'].iter().any(|next| given.contains(&format!("{word} {step}{next}")))
                };
                assert_eq!(Vec::from_iter(steps.iter().filter(has).copied()), steps[..checked]);
            }
        }
    }
}
