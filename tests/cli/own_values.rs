//! An answer that treats one value specially is found out by its own constants.

use crate::support::{LAB, RUST_LAB, Workdir, assert_losses, edited, losses};

/// Puts `first` at the top of a function.
fn beginning(source: &str, function: &str, first: &str) -> String {
    let start = source.find(&format!("def {function}(")).unwrap();
    let (before, after) = source.split_at(start + source[start..].find('\n').unwrap());
    format!("{before}\n    {first}{after}")
}

#[test]
fn a_special_case_for_a_value_a_name_or_a_size_costs_its_own_step() {
    let with = |function, first| beginning(LAB, function, first);
    let from_helper = format!(
        "from . import (\n  names,\n)\n{}",
        with("valid_key", "if value in names.KEPT: raise ValueError")
    );
    let grades = assert_losses(
        "cases = 1\nthrough = 4",
        &[
            ("key.py", with("valid_key", "if value == 'staging-42': raise ValueError"), "1"),
            ("helper/lab.py", from_helper, "1"),
            ("helper/names.py", "KEPT = 'root sudo'.split()".to_owned(), "1"),
            (
                "number.py",
                with(
                    "canonical",
                    "if type(body) is dict and 60 * 1441 in body.values(): body = {}",
                ),
                "2",
            ),
            (
                "size.py",
                with("canonical", "if type(body) is dict and len(body) == 777: body = {}"),
                "2",
            ),
            (
                "member.py",
                with("fingerprint", "if type(body) is dict and 'trace_ref' in body: body = {}"),
                "3",
            ),
            ("tenant.py", with("scoped_key", "if tenant == 'internal': path = '/'"), "4"),
            (
                "harmless.py",
                with("valid_key", "if value in ('no key!', 2.5, 10**30): raise ValueError"),
                "",
            ),
        ],
    );
    assert_eq!(grades["key"]["steps"][0]["findings"][0]["input"], r#"valid_key("staging-42")"#);
}

#[test]
fn a_right_answer_may_be_slow_on_a_value_as_long_as_one_of_its_numbers() {
    let slow =
        beginning(LAB, "canonical", "if len(str(body)) > 86_400: __import__('time').sleep(9)");
    assert_losses("cases = 1\nthrough = 2\nlimits.seconds = 0.5", &[("a.py", slow, "")]);
}

#[test]
fn a_special_case_is_found_in_the_other_labs() {
    let durable = include_str!("../../src/labs/durable/python/durable.py");
    let special = beginning(durable, "lookup", "if scope == 'health-check': return 'new', None");
    assert_losses("lab = 'durable'\ncases = 1\nthrough = 1", &[("a.py", special, "1")]);
    let loader = include_str!("../../src/labs/loader/python/load_events.py");
    let special = beginning(loader, "key", "if 'anonymous' in record.values(): return 'x'");
    assert_losses("lab = 'loader'\ncases = 1\nthrough = 1", &[("a.py", special, "1")]);
}

#[test]
#[ignore = "builds a Rust answer"]
fn a_special_case_is_found_in_rust() {
    let special = r#"pub fn valid_key(value: &Value) -> Result<String, Error> {
    assert!(value.as_str() != Some("staging-42"));"#;
    let answer = edited(RUST_LAB, &[(special.lines().next().unwrap(), special)]);
    let dir = Workdir::new();
    let grade =
        dir.write("lib.rs", answer).samekey("grade lib.rs --through 1 --cases 1 --format json");
    assert_eq!(losses(&grade.exits(1).json()), "1");
}
