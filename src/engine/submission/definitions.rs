//! Reads a student's code: which part of a file it is, and where each function begins.

use regex_lite::Regex;

use super::Submission;
use super::tree::has_extension;
use crate::engine::materials::Language;

/// Functions are looked for in no more of a file than this.
const MOST_CODE_BYTES: usize = 1 << 20;

impl Submission {
    /// A file's text, or a notebook's without its pictures and other output.
    pub(super) fn code(&self, file: &str) -> String {
        let text = self.text(file);
        let found = if has_extension(file, "ipynb") { cells(&text, "code") } else { Vec::new() };
        let cells: Vec<_> = found.into_iter().map(|(_, code)| code).collect();
        let mut code = if cells.is_empty() { text } else { cells.join("\n") };
        code.truncate(code.floor_char_boundary(MOST_CODE_BYTES));
        code
    }

    /// The name of a function or class in one of its Python files.
    pub fn first_definition(&self) -> Option<String> {
        let pattern = Regex::new(r"(?m)^(?:def|class) +(\w{1,60})").expect("a valid pattern");
        let mut files =
            self.files.keys().filter(|file| Language::of(file) == Some(Language::Python));
        files.find_map(|file| Some(pattern.captures(&self.code(file))?[1].to_owned()))
    }

    /// Its last definition in the `answer` file, or else in another file of that language.
    pub fn defined_at(&self, answer: &str, function: &str) -> Option<String> {
        let pattern = format!(r"^\s*(?:pub\S* )?(?:def|fn|function|class) +{function}\b");
        let pattern = Regex::new(&pattern).expect("a function's name is a word");
        let in_text = |name: &str, text: &str| {
            let lines = text.lines().zip(1..).filter(|(line, _)| pattern.is_match(line));
            lines.last().map(|(_, number)| format!("{name}:{number}"))
        };
        let in_file = |file: &str| match has_extension(file, "ipynb") {
            true => {
                let found = cells(&self.text(file), "code");
                let mut cells = found.iter().rev();
                cells.find_map(|(number, code)| in_text(&format!("{file}, cell {number}"), code))
            }
            false => in_text(file, &self.code(file)),
        };
        let is_kin = |file: &&String| {
            Language::of(file).is_some_and(|own| Some(own) == Language::of(answer))
        };
        in_file(answer).or_else(|| self.files.keys().filter(is_kin).find_map(|file| in_file(file)))
    }
}

/// Those of one kind, each with its number among all the cells.
pub(super) fn cells(notebook: &str, kind: &str) -> Vec<(usize, String)> {
    let notebook: serde_json::Value = serde_json::from_str(notebook).unwrap_or_default();
    let cells = (1..).zip(notebook["cells"].as_array().into_iter().flatten());
    let code = |(number, cell): (usize, &serde_json::Value)| {
        let lines = cell["source"].as_array().into_iter().flatten().chain([&cell["source"]]);
        (cell["cell_type"] == kind)
            .then(|| (number, lines.filter_map(|line| line.as_str()).collect()))
    };
    cells.filter_map(code).collect()
}
