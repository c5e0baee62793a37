//! Draws text. An example is varied a word or a sign at a time, so that text with a grammar stays mostly valid.

use super::Draw;

const ALPHABETS: [&str; 8] =
    ["ab", "abc", "aAbB", "ab ", "abexyzAEZ", "01", "0123456789", "aeZz09 _-.,!'/:"];
/// Each of these trips some way of checking or splitting text.
const ODD: &str = "    \n\n\t..,,--__!?'\"/\\:;=+*#%&@()[]{}<>|^~`$";
const UNICODE: &str = "éééÉßİ٣²日😀\u{301}\u{a0}\u{2028}\u{7f}";
const WORDS: [&str; 10] = ["a", "b", "c", "ab", "the", "The", "cat", "Bob", "zoo", "I"];
const LONGEST: usize = 400;

impl Draw<'_> {
    fn example_texts(&self) -> Vec<String> {
        self.examples.iter().filter_map(|value| value.as_str()).map(String::from).collect()
    }

    pub(super) fn text(&mut self) -> String {
        const KINDS: usize = 12;
        let (constants, examples) = (self.sources.constants, self.example_texts());
        match if self.chance(70) { self.habit("texts", KINDS) } else { self.below(KINDS) } {
            _ if let Some(size) = self.style.world.filter(|_| self.habit("names", 4) > 0) => {
                char::from(b'a' + self.below(size) as u8).into()
            }
            0 | 1 if let Some(text) = self.pick(&constants.fitting) => {
                if self.chance(30) {
                    self.nudged_text(&text)
                } else {
                    text
                }
            }
            2 if let Some(text) = self.pick(&constants.texts) => {
                if self.chance(25) {
                    self.nudged_text(&text)
                } else {
                    text
                }
            }
            3..6 if let Some(text) = self.pick(&examples) => {
                (0..=self.below(3)).fold(text, |text, _| self.nudged_text(&text))
            }
            6 if let Some(text) = self.pick(&examples).filter(|text| !text.is_empty()) => {
                self.of_alphabet(&text)
            }
            7 if !constants.texts.is_empty() => {
                (0..self.length()).filter_map(|_| self.pick(&constants.texts)).collect()
            }
            8 if self.depth == 0 => {
                let gap = self.one_of([" ", " ", " ", "  ", ", ", ",", "\n", "-"]);
                Vec::from_iter((0..self.length().min(12)).map(|_| self.word())).join(gap)
            }
            9 => self.word(),
            10 if self.depth > 0 => self.one_of(["a", "b", "c", "d"]).to_owned(),
            _ => self.of_alphabet(ALPHABETS[self.habit("alphabet", ALPHABETS.len())]),
        }
    }

    fn of_alphabet(&mut self, alphabet: &str) -> String {
        let letters = Vec::from_iter(alphabet.chars());
        let mut text = Vec::from_iter((0..self.length()).filter_map(|_| self.pick(&letters)));
        if self.chance(8) {
            let middle = self.below(2);
            text.extend(text.clone().into_iter().rev().skip(middle));
        }
        if self.chance(8) {
            let (at, odd) = (self.below(text.len() + 1), self.odd_character());
            text.insert(at, odd);
        }
        String::from_iter(text)
    }

    fn odd_character(&mut self) -> char {
        let table =
            if self.sources.constants.has_unicode && self.chance(50) { UNICODE } else { ODD };
        self.pick(&Vec::from_iter(table.chars())).unwrap_or(' ')
    }

    /// The words, numbers and signs of the examples, the source and the script.
    fn vocabulary(&self) -> Vec<String> {
        let own = self.seen.iter().filter_map(|value| value.as_str()).take(10).map(String::from);
        let texts = self
            .example_texts()
            .into_iter()
            .chain(self.sources.constants.texts.iter().cloned())
            .chain(own);
        texts.flat_map(|text| tokens(&text)).take(300).collect()
    }

    fn word(&mut self) -> String {
        let known = Vec::from_iter(
            self.vocabulary().into_iter().filter(|token| class_of(token) == Class::Word),
        );
        self.pick(&known)
            .filter(|_| self.chance(50))
            .unwrap_or_else(|| self.one_of(WORDS).to_owned())
    }

    pub(super) fn nudged_text(&mut self, text: &str) -> String {
        let (mut parts, mut letters) = (tokens(text), Vec::from_iter(text.chars()));
        let (start, vocabulary) = (self.below(parts.len()), self.vocabulary());
        let end = parts.len().min(start + 1 + self.below(4));
        match self.below(24) {
            0..7 if !parts.is_empty() => parts[start] = self.token_like(&parts[start], &vocabulary),
            7..10 => self.rearrange(&mut parts, &mut |draw, old| match old {
                Some(old) => draw.token_like(old, &vocabulary),
                None => draw.pick(&vocabulary).unwrap_or_else(|| draw.word()),
            }),
            10 | 11 => drop(parts.splice(end..end, parts[start..end].to_vec())),
            12 => drop(parts.drain(start..end)),
            // A piece of an example goes where a token was, as one expression does within another.
            13 | 14
                if let Some(other) = self.pick(&self.example_texts()).map(|text| tokens(&text)) =>
            {
                let from = if self.chance(50) { 0 } else { self.below(other.len()) };
                let to = if self.chance(50) {
                    other.len()
                } else {
                    from + self.below(other.len() - from + 1)
                };
                let replaced =
                    if self.chance(50) { start..parts.len().min(start + 1) } else { end..end };
                parts.splice(replaced, other[from..to].iter().cloned());
            }
            15 => {
                let gap = vocabulary.iter().filter(|token| class_of(token) == Class::Sign).cloned();
                parts.extend(self.pick(&Vec::from_iter(gap)).filter(|_| self.chance(80)));
                parts.push(self.pick(&self.example_texts()).unwrap_or_else(|| text.to_owned()));
            }
            16 => return if self.chance(50) { text.to_uppercase() } else { text.to_lowercase() },
            17 | 18 => {
                let extra = if self.chance(50) {
                    self.one_of([' ', ' ', '\n'])
                } else {
                    self.odd_character()
                };
                let at = self.one_of([0, parts.len(), parts.len(), start]);
                parts.insert(at, extra.to_string());
            }
            19 if let Some(length) = self.notable_length() => {
                letters.resize(length, letters.last().copied().unwrap_or('a'));
                return String::from_iter(letters);
            }
            _ => {
                let known = Vec::from_iter(vocabulary.concat().chars().chain("azAZ09".chars()));
                self.rearrange(&mut letters, &mut |draw, old| match (draw.below(10), old) {
                    (0 | 1, Some(old)) if old.is_ascii_alphabetic() => char::from(*old as u8 ^ 32),
                    (2..5, _) => draw.odd_character(),
                    _ => draw.pick(&known).unwrap_or('a'),
                });
                return String::from_iter(letters);
            }
        }
        parts.concat().chars().take(LONGEST).collect()
    }

    /// Another token of the same class.
    fn token_like(&mut self, token: &str, vocabulary: &[String]) -> String {
        let class = class_of(token);
        let alike = Vec::from_iter(
            vocabulary.iter().filter(|other| class_of(other) == class && *other != token),
        );
        match (class, self.below(10)) {
            (Class::Number, 0..3) if let Ok(own) = token.parse::<i64>() => {
                format!("{:01$}", own.saturating_add(self.one_of([-1, 1])).abs(), token.len())
            }
            (Class::Number, 3..5) => (0..token.len())
                .map(|_| self.one_of(['0', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '9']))
                .collect(),
            (Class::Number, 5..7) => format!("{:01$}", self.integer().unsigned_abs(), token.len()),
            (Class::Number, _) => self.integer().unsigned_abs().to_string(),
            (Class::Word, 0) => token.to_uppercase(),
            (Class::Word, 1) => token.to_lowercase(),
            (_, 0..9) if let Some(other) = self.pick(&alike) => other.clone(),
            (Class::Word, _) => self.word(),
            (Class::Sign, _) => self.odd_character().to_string(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Number,
    Word,
    Sign,
}

fn class_of(token: &str) -> Class {
    token.chars().next().map_or(Class::Sign, class_of_character)
}

fn class_of_character(next: char) -> Class {
    match next {
        '0'..='9' => Class::Number,
        _ if next.is_alphabetic() => Class::Word,
        _ => Class::Sign,
    }
}

/// Runs of digits, runs of letters, and each other character by itself.
fn tokens(text: &str) -> Vec<String> {
    let joins = |left: &char, right: &char| {
        class_of_character(*left) != Class::Sign
            && class_of_character(*left) == class_of_character(*right)
    };
    Vec::from_iter(text.chars()).chunk_by(joins).map(String::from_iter).collect()
}
