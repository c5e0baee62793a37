use super::constants::values;
use super::functions::{excerpt, is_copy};
use super::tokens::{Token, tokens};
use crate::engine::materials::Language::{self, Other, Python, Rust};
use crate::value::data::Data;

fn texts(code: &str, language: Language) -> Vec<String> {
    let text = |token| if let Token::Text(text) = token { Some(text) } else { None };
    tokens(code, language).into_iter().filter_map(text).collect()
}

#[test]
fn comments_spacing_and_quotes_make_no_difference() {
    let plain = tokens("def f(a, b):\n    return a // 2 + len('#')\n", Python);
    let same = "\"\"\"It's mine.\"\"\"\r\ndef f(\r\n\ta,\r\n\tb,\r\n):  # don't\r\n\t'Adds.'\r\n\treturn a//2 \\\r\n + len(\r\n\"#\")";
    assert_eq!(tokens(same, Python), plain);
    assert_ne!(tokens("def f(a, b):\n    return a // 3 + len('#')\n", Python), plain);
    assert_eq!(
        tokens("/// It's mine.\nfn f<'a>(a: &'a str) { /* \"\n */ g(\"//\") }", Rust),
        tokens("fn f<'a>(a:&'a str){g(r#\"//\"#)}", Rust)
    );
}

#[test]
fn a_string_is_read_as_its_language_reads_it() {
    let python = r#"f(r"\n", '\'\x41\u00e9\d', """a"b""", b"", "\ud800", "open"#;
    assert_eq!(texts(python, Python), ["\\n", "'Aé\\d", "a\"b", "", "", "open"]);
    assert_eq!(texts(r#"f::<'a>('"', '\n', "\u{e9}\t", b'_')"#, Rust), ["\"", "\n", "é\t", "_"]);
    assert_eq!(texts("f('a', `b\nc`) // 'd'", Other), ["a", "b\nc"]);
}

#[test]
fn an_answer_names_its_strings_the_words_in_them_and_what_its_numbers_come_to() {
    let code = r#"x = ["two words", r"(?!root)\w", "DELETE FROM t WHERE a != 'kept' AND b < 77"]
y = [60 * 60 * 24, 2**53, 1 << 20, -7, 0xFF, 1_000, 2.5, 1e999]  # 4242"#;
    let found = values(&tokens(code, Python));
    let named = (["two words", "words", "root", "kept"].map(Data::text).into_iter())
        .chain([77, 86_399, 86_400, 86_401, 1_i64 << 53, 1 << 20, -7, 255, 1_000].map(Data::int))
        .chain([Data::float(2.5), Data::text("a".repeat(78)), Data::text("a".repeat(86_401))]);
    assert_eq!(Vec::from_iter(named.filter(|value| !found.contains(value))), []);
    assert!(found.iter().any(|value| value.get("root") == Some(&Data::int(255))));
    assert!(found.iter().any(|value| matches!(value, Data::List(items) if items.len() == 1_001)));
    for absent in [Data::text("DELETE"), Data::int(4_242), Data::float(f64::INFINITY)] {
        assert!(!found.contains(&absent), "{absent:?}");
    }
}

#[test]
fn a_table_of_constants_gives_a_bounded_number_of_values() {
    let code = String::from_iter(
        (0..5_000).map(|at| format!("f('k{at} w{at}', {at}, {at}.5, {at}000)\n")),
    );
    let found = values(&tokens(&(code + "if a == 'last': pass"), Python));
    assert!(found.contains(&Data::text("last")));
    assert!(found.len() < 2_500 && format!("{found:?}").len() < 3 << 20);
}

const REFERENCE: &str = "import a\n\n\n@a.wraps\ndef helper():\n    pass\n\n\ndef first(db):\n    db.last()\n\n    helper()\n\n\ndef second():\n    first(1)\n\n\ndef last():\n    second()\n";

#[test]
fn an_excerpt_has_what_is_called_and_no_later_step() {
    assert_eq!(excerpt(REFERENCE, &[], Python), "import a\n\n\n");
    let without_last = REFERENCE.split_once("def last").unwrap().0;
    assert_eq!(excerpt(REFERENCE, &["second"], Python), without_last);
    let rust = "use a;\n/// One.\npub fn one() {\n    if b {\n    }\n}\n\nfn two() {\n}\n";
    assert_eq!(excerpt(rust, &["two"], Rust), "use a;\n\nfn two() {\n}\n");
}

#[test]
fn a_copy_has_every_step_whatever_else_it_has() {
    let copies = |code: &str| is_copy(&tokens(code, Python), REFERENCE, &["first", "last"], Python);
    let moved = "def last( ): second()  # mine\nx = 1\ndef first(db):\n  db.last()\n  helper()";
    assert_eq!([moved, &moved.replace("db.last", "db.end")].map(copies), [true, false]);
}
