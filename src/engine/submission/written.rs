//! The answers to the lab's two written questions, which a person marks.

use serde::{Deserialize, Serialize};

use super::Submission;
use super::tree::base_name;

const MOST_CHARACTERS: usize = 20_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct WrittenAnswer {
    pub question: String,
    pub answer: String,
}

impl Submission {
    /// What stands under each heading of `ANSWERS.md`.
    pub fn written_answers(&self) -> Vec<WrittenAnswer> {
        let is_sheet = |file: &&String| {
            let name = base_name(file).to_lowercase();
            name.contains("answers") && (name.ends_with(".md") || name.ends_with(".txt"))
        };
        let text = self.files.keys().find(is_sheet).map(|file| self.text(file)).unwrap_or_default();
        let mut answers = vec![WrittenAnswer { question: String::new(), answer: String::new() }];
        for line in text.chars().take(MOST_CHARACTERS).collect::<String>().lines() {
            match (line.strip_prefix("## "), answers.last_mut()) {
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
}
