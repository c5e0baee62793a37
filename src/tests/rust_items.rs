use crate::engine::rust_answer::items::{item_at, items};

const SOURCE: &str =
    "use a::b;\n\npub fn one(x: u8) // why\n-> u8 {\n    (x\n}\n\n#[test]\nfn two() {}\n";

#[test]
fn items_are_found_by_their_lines_even_where_a_bracket_is_open() {
    let found =
        items(SOURCE).into_iter().map(|item| (item.line, item.is_balanced(SOURCE), item.name));
    let named = |name: &str| Some(name.to_owned());
    assert_eq!(
        Vec::from_iter(found),
        [(1, true, None), (3, false, named("one")), (8, true, None), (9, true, named("two"))]
    );
}

#[test]
fn a_function_is_first_made_to_panic_and_then_removed_and_lines_keep_their_numbers() {
    let mut source = SOURCE.to_owned();
    let mut disable = |line| {
        item_at(&source, line).unwrap().disable(&mut source, "\"no\"");
        source.clone()
    };
    let stub = r#"pub fn one(x: u8)  -> u8  { /* disabled */ panic!("{}", "\"no\"") }"#;
    assert_eq!(disable(5), format!("use a::b;\n\n{stub}\n\n\n\n\n#[test]\nfn two() {{}}\n"));
    assert_eq!(disable(3), "use a::b;\n\n\n\n\n\n\n#[test]\nfn two() {}\n");
}
