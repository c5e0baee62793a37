//! The answers to the lab's two written questions, which a person marks.

use serde::{Deserialize, Serialize};

use super::Submission;
use super::definitions::cells;
use super::tree::{base_name, has_extension};

const MOST_CHARACTERS: usize = 20_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct WrittenAnswer {
    pub question: String,
    pub answer: String,
}

impl Submission {
    /// What stands under each heading of `ANSWERS.md`, and of the Markdown cells of a notebook.
    pub fn written_answers(&self) -> Vec<WrittenAnswer> {
        let is_sheet = |file: &&String| {
            let name = base_name(file).to_lowercase();
            name.contains("answers") && (name.ends_with(".md") || name.ends_with(".txt"))
        };
        let sheet = self.files.keys().find(is_sheet).map(|file| self.text(file));
        let notebooks = self.files.keys().filter(|file| has_extension(file, "ipynb"));
        let markdown = notebooks.flat_map(|file| cells(&self.text(file), "markdown"));
        let markdown = Vec::from_iter(markdown.map(|(_, text)| text)).join("\n\n");
        let mut answers =
            under_headings(&sheet.unwrap_or_default(), |line| line.strip_prefix("## "));
        // A notebook's headings are of any level, and most have only code below them.
        let in_notebook = under_headings(&markdown, |line| {
            line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')
        });
        answers.extend(in_notebook.into_iter().filter(|written| !written.answer.is_empty()));
        answers
    }
}

fn under_headings(text: &str, heading: fn(&str) -> Option<&str>) -> Vec<WrittenAnswer> {
    let mut answers = vec![WrittenAnswer { question: String::new(), answer: String::new() }];
    for line in text.chars().take(MOST_CHARACTERS).collect::<String>().lines() {
        match (heading(line), answers.last_mut()) {
            (Some(question), _) => answers.push(WrittenAnswer {
                question: question.trim().to_owned(),
                answer: String::new(),
            }),
            (None, Some(last)) if !(line.starts_with("# ") && last.question.is_empty()) => {
                last.answer += &format!("{line}\n")
            }
            _ => {}
        }
    }
    answers.iter_mut().for_each(|written| written.answer = written.answer.trim().to_owned());
    answers.retain(|written| !(written.question.is_empty() && written.answer.is_empty()));
    answers
}

#[cfg(test)]
mod tests {
    use super::Submission;

    #[test]
    fn only_a_text_that_is_named_for_its_answers_is_passed_on() {
        let is_taken = |file: &str| {
            let mut submission = Submission::default();
            submission.files.insert(file.to_owned(), b"## Why?\nBecause.".to_vec());
            submission.written_answers().iter().any(|written| written.answer == "Because.")
        };
        let files = ["lab/ANSWERS.md", "my answers.txt", "README.md", "answers.py"];
        assert_eq!(files.map(is_taken), [true, true, false, false]);
    }
}
