use crate::jobs::edit::Edit;

/// Each character is a line.
fn edit(original: &str, mutated: &str) -> (usize, String) {
    let [original, mutated] = [original, mutated]
        .map(|text| text.chars().flat_map(|line| [line, '\n']).collect::<String>());
    let edit = Edit::between("file", &original, &mutated);
    (edit.line, edit.diff().replace([' ', '\n'], ""))
}

#[test]
fn an_edit_has_a_line_on_each_side_and_leaves_out_what_distant_changes_enclose() {
    let table = [
        ("abc", "aXc", 1, "-b+X"),
        ("abc", "Xbc", 0, "-a+X"),
        ("abc", "abX", 2, "-c+X"),
        ("abc", "aXbc", 1, "-b+X+b"),
        ("abc", "ac", 1, "-b-c+c"),
        ("ab", "abc", 1, "-b+b+c"),
        ("abcdef", "XbcdeY", 0, "-a-b-c-d-e-f+X+b+c+d+e+Y"),
        ("abcdefg", "XbcdefY", 0, "-a-g+X+Y"),
    ];
    for (original, mutated, line, diff) in table {
        assert_eq!(edit(original, mutated), (line, diff.to_owned()), "{mutated}");
    }
}
