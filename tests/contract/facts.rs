use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use samekey::facts::{Keep, Recipe};
use samekey::fingerprint;
use serde_json::{Value, json};

/// Asserts that `value` has the key of a row that holds `normal`, taken as it comes.
#[track_caller]
fn reads_as(recipe: &Recipe, value: impl Into<Value>, normal: impl Into<Value>) {
    let (value, normal) = (value.into(), normal.into());
    assert_eq!(
        recipe.key(&json!({"A": value})),
        Ok(fingerprint(&json!({"a": normal})).unwrap()),
        "{value} as {normal}"
    );
}

#[track_caller]
fn refuses(recipe: &Recipe, value: &str, cause: &str) {
    let error = recipe.key(&json!({"a": value})).expect_err(value).to_string();
    assert!(error.contains(cause) && error.contains(value), "{error}");
}

fn times() -> Recipe {
    Recipe::new(["a"]).time("A")
}

#[test]
fn the_lesson_s_key_is_for_ever() {
    let recipe = Recipe::new(["user_id", "event_type", "event_ts", "user_id"]).time("event_ts");
    let row = json!({"event_id": 48, "user_id": "3", "event_type": "app_open", "event_ts": "2025-03-04T10:51:00Z"});
    assert_eq!(
        recipe.key(&row).unwrap(),
        "3c313b3ad7f7ecd0d8cb691356f20fe4b448e21ea4a42e17fc80086058f7db9f"
    );
    assert!(
        recipe
            .key(&json!({"user_id": "3"}))
            .unwrap_err()
            .to_string()
            .contains("no field \"event_ts\"")
    );
    assert!(recipe.key(&[1]).is_err() && recipe.key(&f64::NAN).is_err());
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map_into(),
        any::<i64>().prop_map_into(),
        any::<f64>().prop_map_into(),
        text.prop_map_into()
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map_into(),
            (inner.clone(), inner).prop_map(|(b, a)| json!({"b": b, "a": a}))
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_fast_path_for_keys_is_the_fingerprint(row in prop::collection::btree_map(any::<char>().prop_map(String::from), any_json(), 0..4)) {
        prop_assert_eq!(Recipe::new(row.keys().rev()).key(&row).unwrap(), fingerprint(&row).unwrap());
    }
}

#[test]
fn a_number_is_its_exact_decimal_value() {
    let numbers = Recipe::new(["a"]).number("a");
    for three in [
        json!("3"),
        json!("03"),
        json!(" +3.0 "),
        json!("0.3e1"),
        json!("300E-2"),
        json!("3."),
        json!(3.0),
        json!(3),
    ] {
        reads_as(&numbers, three, 3);
    }
    reads_as(&numbers, "-0.0", 0);
    reads_as(&numbers, "-.50", -0.5);
    reads_as(&numbers, "-120", -120);
    reads_as(&numbers, "1e-7", 1e-7);
    reads_as(&numbers, "1e17", 100_000_000_000_000_000_i64);
    reads_as(&numbers, "0.10000000000000000001", "0.10000000000000000001");
    reads_as(&numbers, "1e-1000", format!("0.{}1", "0".repeat(999)));
    reads_as(&numbers, " ", " ");
    reads_as(&numbers, Value::Null, Value::Null);
    ["1,234", "1e1001", ".", "-", "1e", "1.2.3", "NaN", "--1", "0x1"]
        .iter()
        .for_each(|text| refuses(&numbers, text, "is no number"));
}

#[test]
fn every_spelling_of_an_instant_in_iso_8601_is_one() {
    for spelling in [
        "2025-03-04 10:51:00",
        " 2025-03-04T10:51:00Z",
        "2025-03-04t10:51z",
        "2025-03-04T11:51:00+01:00",
        "2025-03-04 05:21:00 -0530",
        "2025-03-04 11:51:00 +01",
        "20250304T105100Z",
        "2025-03-04 10:51:00.000",
        "2025-03-04 10:51:00 UTC",
        "2025-W10-2T10:51:00",
        "2025-063 10:51:00",
        "2025-03-04T11:51:00[Europe/Oslo]",
    ] {
        reads_as(&times(), spelling, "2025-03-04 10:51:00");
    }
    reads_as(&times(), "2025-03-04", "2025-03-04 00:00:00");
    reads_as(&times(), "0000-01-01T00:00:00Z", "0000-01-01 00:00:00");
    reads_as(
        &times(),
        "2025-03-04T10:51:00,12345678901230+00:00",
        "2025-03-04 10:51:00.1234567890123",
    );
}

#[test]
fn what_could_be_two_instants_or_none_is_refused() {
    for text in [
        "01/02/2025",
        "2025-02-30 10:51:00",
        "2025-03-04 25:00:00",
        "2025-03",
        "1740787200",
        "2025-03-04T10:51.5",
        "2025-03-04T10:51:00[Nowhere]",
    ] {
        refuses(&times(), text, "--time-format");
    }
    refuses(&times(), "2016-12-31 23:59:60", "leap seconds");
    refuses(&times(), "20161231T235960Z", "leap seconds");
    refuses(&times().time_format("%F %T"), "2016-12-31 23:59:60", "leap seconds");
    reads_as(&times(), "9999-12-31T23:59:59Z", "9999-12-31 23:59:59");
    reads_as(&times(), "2025-03-04T00:00:00.000060Z", "2025-03-04 00:00:00.00006");
    assert!(times().timezone("UTC+1").is_err());
    refuses(&times(), "0000-01-01T00:00:00+01:00", "before the year 0");
    let both = times().time_format("%d/%m/%Y").time_format("%m/%d/%Y");
    refuses(&both, "01/02/2025", "two of the time formats");
    reads_as(&both, "02/02/2025", "2025-02-02 00:00:00");
    reads_as(&both, "13/02/2025", "2025-02-13 00:00:00");
}

#[test]
fn the_fast_path_for_times_takes_just_the_days_and_hours_that_exist() {
    for (year, month, day, hour) in [
        (2000, 2, 29, 23),
        (1900, 2, 29, 0),
        (2024, 2, 29, 19),
        (2026, 2, 29, 0),
        (2016, 12, 31, 24),
        (9998, 13, 11, 11),
        (1925, 2, 29, 11),
        (2023, 2, 29, 11),
        (1212, 11, 31, 0),
    ] {
        for rest in ["00:00", "11:11", "59:59", "60:00", "61:00", "00:61"] {
            let key = |between| {
                times().key(&json!({"a": format!("{year}-{month:02}-{day:02}{between}{hour:02}:{rest}")})).ok()
            };
            assert_eq!(key(' '), key('T'), "{year} {rest}");
        }
    }
}

#[test]
fn formats_and_a_zone_cover_the_rest() {
    let formats =
        ["%m/%d/%Y %H:%M", "%m/%d/%y %H:%M", "%d.%m.%Y %H:%M:%S%.f %z", "%F in %Q", "@%s"];
    let local = formats
        .iter()
        .fold(times(), |recipe, format| recipe.time_format(format))
        .timezone("America/New_York")
        .unwrap();
    reads_as(&local, "1/23/20 17:00", "2020-01-23 22:00:00");
    reads_as(&local, "7/1/2020 11:53", "2020-07-01 15:53:00");
    reads_as(&local, "04.03.2025 10:51:00.050 +0100", "2025-03-04 09:51:00.05");
    reads_as(&local, "2025-03-04 in Asia/Tokyo", "2025-03-03 15:00:00");
    reads_as(&local, "@1740787200", "2025-03-01 00:00:00");
    reads_as(&local, "2025-03-04 10:51:00", "2025-03-04 15:51:00");
    reads_as(&local, "2025-03-04T10:51:00Z", "2025-03-04 10:51:00");
    refuses(&local, "2025-11-02 01:30:00", "change of the clocks");
    refuses(&local, "2025-03-04 in Nowhere", "--time-format");
    reads_as(&times().timezone("+05:30").unwrap(), "2025-03-04 10:51:00", "2025-03-04 05:21:00");
    assert!(
        times()
            .timezone("Oslo")
            .unwrap_err()
            .to_string()
            .contains("no time zone is named \"Oslo\"")
    );
}

#[test]
fn the_copy_that_the_rule_names_stays() {
    let replaces = |keep: &str, kept: &Value, newer: &Value| {
        keep.parse::<Keep>()
            .unwrap()
            .replaces(&Recipe::new(["k"]), &json!({"v": kept}), &json!({"V": newer}))
            .unwrap()
    };
    let ascending = json!([
        "-10",
        -9.5,
        "-0.25",
        "0",
        "0.25",
        "0.3",
        9,
        "10",
        "2025-03-04T11:00:00+02:00",
        "2025-03-04 10:00:00",
        "2025-03-04 10:00:00.5",
        "B",
        "a"
    ]);
    for (low, lower) in ascending.as_array().unwrap().iter().enumerate() {
        for (high, higher) in ascending.as_array().unwrap().iter().enumerate() {
            let verdicts =
                ["first", "last", "min:v", "max:v"].map(|keep| replaces(keep, lower, higher));
            assert_eq!(verdicts, [false, true, high < low, high > low], "{lower} then {higher}");
        }
        for (keep, blank) in [("min:v", json!("")), ("max:v", Value::Null)] {
            assert!(
                replaces(keep, &blank, lower)
                    && !replaces(keep, lower, &blank)
                    && !replaces(keep, &blank, &blank)
            );
        }
    }
    let (days, latest) = (times().time_format("%d/%m/%Y"), Keep::Max("a".to_owned()));
    assert_eq!(
        latest.replaces(&days, &json!({"a": "31/01/2025"}), &json!({"a": "01/02/2025"})),
        Ok(true)
    );
    assert!(
        ["", "min", "min:", "least:v", "First"].iter().all(|text| text.parse::<Keep>().is_err())
    );
}

#[test]
fn only_seconds_of_60_are_a_leap_second() {
    reads_as(&times(), "2025-03-04T00:00:59.000060Z", "2025-03-04 00:00:59.00006");
    reads_as(&times(), "1960-03-04T19:06:59", "1960-03-04 19:06:59");
    refuses(&times(), "1960-12-31T23:59:60Z", "leap seconds");
    refuses(&times().time_format("%d/%m/%Y %I:%M:%S %p"), "31/12/2016 11:59:60 PM", "leap seconds");
}

#[test]
fn an_offset_is_read_as_python_reads_it() {
    let recipe = times().time_format("%d/%m/%Y %H:%M%z").timezone("+05:00").unwrap();
    for text in ["04/03/2025 10:51+0100", "04/03/2025 10:51+01:00", "04/03/2025 09:51Z"] {
        reads_as(&recipe, text, "2025-03-04 09:51:00");
    }
    refuses(&times().time_format("%d/%m/%Y %%z"), "04/03/2025 %Z", "fits no --time-format");
}

#[test]
fn unix_times_are_exact_in_each_unit_and_one_in_a_larger_unit_is_refused() {
    let all = ["unix", "unix-ms", "unix-us"];
    for (format, count, normal) in [
        ("unix", json!("1741085460.25"), "2025-03-04 10:51:00.25"),
        ("unix", json!(-1), "1969-12-31 23:59:59"),
        ("unix", json!(1_741_085_459), "2025-03-04 10:50:59"),
        ("unix", json!(20_250_304), "2025-03-03 19:00:00"),
        ("unix", json!(20_251_399), "1970-08-23 09:23:19"),
        ("unix-ms", json!(1_741_085_460_250_u64), "2025-03-04 10:51:00.25"),
        ("unix-ms", json!(-100_000_000), "1969-12-30 20:13:20"),
        ("unix-ms", json!(1_000), "1970-01-01 00:00:01"),
        ("unix-us", json!("1741085460000001"), "2025-03-04 10:51:00.000001"),
    ] {
        reads_as(&times().time_format(format).timezone("+05:00").unwrap(), count, normal);
    }
    for (own, count) in all.into_iter().zip(["1741085460", "1741085460000", "1741085460000000"]) {
        for other in all.into_iter().filter(|other| *other != own) {
            refuses(&times().time_format(other), count, &format!("pass --time-format '{own}'"));
        }
    }
}

#[test]
fn a_hint_fits_its_value() {
    refuses(&times(), "13/04/2025 10:00:00", "pass --time-format '%d/%m/%Y %H:%M:%S'");
    refuses(&times(), "03/04/25", "is meant: '%d/%m/%y' or '%m/%d/%y'");
    refuses(&times(), "2025-02-30", "if it is a real time");
    refuses(&times(), "N/A", "leave the cell blank");
    refuses(&Recipe::new(["a"]).number("a"), "N/A", "leave the cell blank");
}

#[test]
fn trimming_takes_white_space_off_text_only_when_asked() {
    reads_as(&Recipe::new(["a"]).trim(), "\u{a0} x y\t", "x y");
    reads_as(&Recipe::new(["a"]), " x", " x");
}

#[test]
fn an_option_s_own_spelling_goes_before_another_case() {
    reads_as(&Recipe::new(["a"]).time("A").number("a"), "3.0", 3);
}
