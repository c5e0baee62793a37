//! From JSON text to a value, as Python's `json.loads` reads it.
//!
//! `serde_json` reads the strings. It cannot read the rest: it rounds big integers to floats, reads
//! `-0` as a float, and by default reads some floats one unit off.

use std::fmt;
use std::str::FromStr;

use crate::value::{Dict, Error, Integer, List, MAX_DEPTH, Value};

/// Where and why a text is not JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// The character in that line, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}: {}", self.line, self.column, self.problem)
    }
}

impl std::error::Error for ParseError {}

impl FromStr for Value {
    type Err = ParseError;

    /// Reads one JSON value. Of two members with one name the last wins, as in Python.
    fn from_str(text: &str) -> Result<Value, ParseError> {
        let mut parser = Parser::new(text);
        let value = parser.value()?;
        if parser.at_end() { Ok(value) } else { Err(parser.expected("the end of the text")) }
    }
}

/// Reads the values in a text one after another.
#[derive(Clone)]
pub struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Parser { text, rest: text }
    }

    /// Skips white space, and says whether that was all that was left.
    pub fn at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
        self.rest.is_empty()
    }

    pub fn value(&mut self) -> Result<Value, ParseError> {
        self.nested(0)
    }

    /// The members of the one object that is the rest of the text, each with its own spelling.
    #[cfg(feature = "load")]
    pub fn spelled_members(&mut self) -> Result<Vec<(String, Value, &'a str)>, ParseError> {
        if !self.eat('{') {
            return Err(self.expected("an object"));
        }
        let mut members = Vec::new();
        self.until('}', |parser| {
            let (name, start) = (parser.name()?, parser.rest);
            let value = parser.nested(1)?;
            members.push((name, value, start[..start.len() - parser.rest.len()].trim_start()));
            Ok(())
        })?;
        if self.at_end() { Ok(members) } else { Err(self.expected("the end of the line")) }
    }

    /// An error at the place that the parser has reached.
    pub fn error(&self, problem: impl fmt::Display) -> ParseError {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let last_line = read.rsplit('\n').next().unwrap_or_default();
        ParseError {
            line: read.split('\n').count(),
            column: last_line.chars().count() + 1,
            problem: problem.to_string(),
        }
    }

    fn nested(&mut self, depth: usize) -> Result<Value, ParseError> {
        self.at_end();
        if depth == MAX_DEPTH && self.rest.starts_with(['[', '{']) {
            return Err(self.error(Error::TooDeep));
        }
        let inner = depth + 1;
        if self.eat('[') {
            let list = List::default();
            self.until(']', |parser| parser.nested(inner).map(|item| list.push(item)))?;
            Ok(Value::List(list))
        } else if self.eat('{') {
            let dict = Dict::default();
            self.until('}', |parser| {
                let name = parser.name()?;
                parser.nested(inner).map(|value| dict.insert(name, value))
            })?;
            Ok(Value::Dict(dict))
        } else if self.rest.starts_with('"') {
            self.string().map(Value::from)
        } else {
            self.word()
        }
    }

    fn until(
        &mut self,
        close: char,
        mut part: impl FnMut(&mut Self) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut closed = self.eat(close);
        while !closed {
            part(self)?;
            closed = self.eat(close);
            if !closed && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    fn name(&mut self) -> Result<String, ParseError> {
        self.at_end();
        if !self.rest.starts_with('"') {
            return Err(self.expected("a name in double quotes"));
        }
        let name = self.string()?;
        if self.eat(':') { Ok(name) } else { Err(self.expected("`:`")) }
    }

    fn string(&mut self) -> Result<String, ParseError> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let string = strings.next().expect("the text starts with a quote").map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            self.error(format!("in the string that starts here: {cause}"))
        })?;
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(string)
    }

    fn word(&mut self) -> Result<Value, ParseError> {
        let in_word = |next: char| next.is_ascii_alphanumeric() || "+-.".contains(next);
        let after = self.rest.trim_start_matches(in_word);
        let word = &self.rest[..self.rest.len() - after.len()];
        let value = match word {
            "" => return Err(self.expected("a value")),
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            _ => number(word).ok_or_else(|| {
                self.error(format!(
                    "{} is not a value that JSON can hold",
                    Value::from(word).brief()
                ))
            })?,
        };
        self.rest = after;
        Ok(value)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.at_end();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, wanted: &str) -> ParseError {
        match self.rest.chars().next() {
            Some(found) => self.error(format!("expected {wanted}, found {found:?}")),
            None => self.error(format!("expected {wanted}, found the end of the text")),
        }
    }
}

fn number(word: &str) -> Option<Value> {
    if let Some(integer) = Integer::parse(word) {
        return Some(Value::Int(integer));
    }
    // Rust alone would take `+1`, `.5` and `inf`.
    serde_json::from_str::<serde::de::IgnoredAny>(word).ok()?;
    word.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float)
}
