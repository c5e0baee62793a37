//! A lab's broken fragments, each above an empty test.

use crate::engine::materials::Language;

/// Gives the file's name and text. `option` selects the lab, and each fragment is its id, its step's
/// number and function, and its lines of Python.
pub fn file(
    language: Language,
    imports: &str,
    option: &str,
    fragments: impl Iterator<Item = (&'static str, u8, &'static str, String)>,
) -> (String, String) {
    let task = [
        "Each test is under one broken fragment of a Python answer. Predict the input that reveals it.",
        &format!(
            "Write that as the test, and keep its name. `samekey grade-tests .{option}` says which predictions held."
        ),
    ];
    let entry = |(id, step, function, broken): (&str, u8, &str, String)| {
        let (name, broken) = (id.replace('-', "_"), textwrap::dedent(&broken));
        let comment =
            format!("Step {step}, {function}:\n{}", textwrap::indent(broken.trim_end(), "    "));
        match language {
            Language::Python => format!(
                "\n{}\n    def test_{name}(self):\n        pass\n",
                textwrap::indent(&comment, "    # ")
            ),
            _ => format!("\n{}\n#[test]\nfn {name}() {{}}\n", textwrap::indent(&comment, "// ")),
        }
    };
    let entries: String = fragments.map(entry).collect();
    match language {
        Language::Python => (
            "test_worksheet.py".to_owned(),
            format!(
                "\"\"\"{}\n\"\"\"\n\nimport unittest\n\n{imports}\n\n\nclass TestWorksheet(unittest.TestCase):{entries}",
                task.join("\n")
            ),
        ),
        _ => (
            "tests/worksheet.rs".to_owned(),
            format!(
                "//! {}\n\n#[allow(unused_imports)]\nuse labkit::*;\n{entries}",
                task.join("\n//! ")
            ),
        ),
    }
}
