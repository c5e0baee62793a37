use samekey::lab::{Lab, Reference, Value};
use samekey::{Error, MAX_DEPTH};
use serde_json::json;

use crate::value::{WRAPPERS, nested, parse};

#[test]
fn text_is_read_as_python_reads_it() {
    let text = r#" { "z" : [ -0, -0.0, 1E2, 18446744073709551617, 0.9999999999999999 ] ,
        "a": 1, "s": "\ud83d\ude00\/", "a": [true, false, null, {}, []] } "#;
    assert_eq!(
        Reference.canonical(&parse(text)).unwrap(),
        r#"{"a":[true,false,null,{},[]],"s":"😀/","z":[0,-0.0,100.0,18446744073709551617,0.9999999999999999]}"#
    );
}

#[test]
fn malformed_text_is_refused_with_its_line_and_column() {
    let refusals = [
        ("", "line 1, column 1: expected a value, found the end of the text"),
        ("{\"é\":1,\n \"é\" 2}", "line 2, column 6: expected `:`, found '2'"),
        ("{\"a\":1,}", "line 1, column 8: expected a name in double quotes, found '}'"),
        ("[1 2]", "line 1, column 4: expected `,` or `]`, found '2'"),
        ("[1,]", "line 1, column 4: expected a value, found ']'"),
        ("{} x", "line 1, column 4: expected the end of the text, found 'x'"),
        ("[NaN]", "line 1, column 2: \"NaN\" is not a value that JSON can hold"),
        ("1e999", "line 1, column 1: \"1e999\" is not a value that JSON can hold"),
        (".5", "line 1, column 1: \".5\" is not a value that JSON can hold"),
        (" \"\\x\"", "line 1, column 2: in the string that starts here: invalid escape"),
    ];
    for (text, message) in refusals {
        assert_eq!(text.parse::<Value>().unwrap_err().to_string(), message);
    }
}

#[test]
fn text_is_refused_just_past_the_limit_of_nesting() {
    for ((open, close), wrap) in [("[", "]"), ("{\"a\":", "}")].into_iter().zip(WRAPPERS) {
        let text = |levels| format!("{}null{}", open.repeat(levels), close.repeat(levels));
        assert!(parse(&text(MAX_DEPTH)) == nested(MAX_DEPTH, wrap));
        let error = text(MAX_DEPTH + 1).parse::<Value>().unwrap_err();
        assert_eq!(error.column, MAX_DEPTH * open.len() + 1);
        assert_eq!(error.problem, "nested more than 256 levels deep");
    }
}

#[test]
fn a_value_reaches_serde_json_exactly_or_not_at_all() {
    let value = parse(r#"{"a":[null,true,-1,18446744073709551615,1.0,"x"]}"#);
    assert_eq!(value.to_json(), Ok(json!({"a": [null, true, -1, u64::MAX, 1.0, "x"]})));
    for lossy in [parse("18446744073709551616"), f64::NAN.into(), Value::Other("set".into())] {
        assert!(matches!(lossy.to_json(), Err(Error::NotJson(_))), "{lossy:?}");
    }
}
