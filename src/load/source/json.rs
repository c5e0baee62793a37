//! JSON objects: one on each line, or any number in an array.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, bail, ensure};

use super::{NOT_UTF8, Purpose, Record, Source, stored_key};
use crate::load::columns::{Columns, KEY_COLUMN};
use crate::load::doubts::envelope;
use crate::load::error::RowProblem;
use crate::load::row::{member_cell, push_cell};
use crate::value::json::Parser;

pub struct Json<'a, R> {
    input: BufReader<R>,
    next_line: u64,
    purpose: Purpose<'a>,
    /// Not set for JSON Lines.
    place: Option<Place>,
    /// The row that is being read may be the whole file.
    may_be_alone: bool,
}

/// Where the reading stands in a file whose objects may span lines.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Outside,
    AfterBracket,
    AfterComma,
    AfterItem,
}

impl<'a, R: Read> Json<'a, R> {
    pub fn new(
        input: R,
        first_line: u64,
        purpose: Purpose<'a>,
        is_by_line: bool,
        may_be_alone: bool,
    ) -> Self {
        let (input, place) =
            (BufReader::with_capacity(1 << 18, input), (!is_by_line).then_some(Place::Outside));
        Json { input, next_line: first_line, purpose, place, may_be_alone }
    }

    fn pack(
        &self,
        Record { raw, row, key, .. }: &mut Record,
        columns: &mut Columns,
    ) -> Result<(), RowProblem> {
        let problem =
            |column: &dyn ToString, cause: String| RowProblem::new(column.to_string(), cause);
        let text = str::from_utf8(raw)
            .map_err(|error| problem(&(error.valid_up_to() + 1), format!("the text {NOT_UTF8}")))?;
        let members = Parser::new(text).spelled_members().map_err(|error| {
            let rule = match self.place {
                None => "JSON Lines has one whole object on each line",
                Some(_) => "each row is one object",
            };
            problem(&error.column, format!("{}; {rule}", error.problem))
        })?;
        let mut seen = Vec::with_capacity(members.len());
        for (name, value, spelled) in &members {
            if self.purpose.is_target && name == KEY_COLUMN {
                *key = Some(
                    stored_key(value.as_str().unwrap_or_default())
                        .map_err(|cause| problem(name, cause))?,
                );
                continue;
            }
            let names = members.iter().map(|(name, ..)| &**name);
            let doubt = envelope::of(name, value, names, self.purpose.recipe, self.may_be_alone);
            if let Some(doubt) = doubt.filter(|_| !self.purpose.is_exact) {
                return Err(RowProblem { can_set_aside: false, ..RowProblem::new(name, doubt) });
            }
            let is_beside = |other: &str| {
                self.purpose.is_target || members.iter().any(|(own, ..)| own == other)
            };
            let column = columns
                .add_among(name, is_beside, &seen, self.purpose.recipe, true)
                .map_err(|error| problem(name, error.to_string()))?;
            if seen.contains(&column) {
                return Err(problem(name, "two members have this name".to_owned()));
            }
            seen.push(column);
            push_cell(row, column, &member_cell(value, spelled));
        }
        Ok(())
    }

    fn read_line(&mut self, record: &mut Record) -> Result<bool> {
        let most = self.purpose.largest_record();
        while record.raw.trim_ascii().is_empty() {
            record.raw.clear();
            record.line = self.next_line;
            self.next_line += 1;
            match self.input.by_ref().take(most as u64 + 1).read_until(b'\n', &mut record.raw)? {
                0 => return Ok(false),
                length if length > most => return Err(self.purpose.too_large(record.line)),
                _ => record.raw.truncate(record.raw.trim_ascii_end().len()),
            }
        }
        Ok(true)
    }

    /// Passes the brackets and commas before the next item, and reads that.
    fn read_item(&mut self, mut place: Place, record: &mut Record) -> Result<bool> {
        loop {
            let (next, line) = (self.input.fill_buf()?.first().copied(), self.next_line);
            place = match (place, next) {
                (Place::Outside, None) => return Ok(false),
                (_, None) => {
                    bail!("line {line}: the file ends before its array does; is it cut short?")
                }
                (_, Some(space)) if space.is_ascii_whitespace() => place,
                (Place::Outside, Some(b'[')) => Place::AfterBracket,
                (Place::AfterBracket | Place::AfterItem, Some(b']')) => Place::Outside,
                (Place::AfterItem, Some(b',')) => Place::AfterComma,
                (Place::Outside, Some(b'{')) => break,
                (Place::AfterBracket | Place::AfterComma, Some(first))
                    if !b",]}".contains(&first) =>
                {
                    break;
                }
                (_, Some(other)) => bail!(
                    "line {line}: this is not JSON, which can have no {:?} here",
                    char::from(other)
                ),
            };
            self.next_line += u64::from(next == Some(b'\n'));
            self.input.consume(1);
        }
        self.place = Some(if place == Place::Outside { place } else { Place::AfterItem });
        record.line = self.next_line;
        let mut item = Item::default();
        while !item.is_whole {
            let input = self.input.fill_buf()?;
            ensure!(
                !input.is_empty(),
                "line {}: the file ends inside this row; is it cut short?",
                record.line
            );
            let taken = input.iter().take_while(|byte| item.take(**byte, &mut record.raw)).count();
            self.next_line += memchr::memchr_iter(b'\n', &input[..taken]).count() as u64;
            self.input.consume(taken);
            if record.raw.len() > self.purpose.largest_record() {
                return Err(self.purpose.too_large(record.line));
            }
        }
        Ok(true)
    }
}

/// Finds where a value ends. The parser judges the rest.
#[derive(Default)]
struct Item {
    depth: usize,
    is_in_text: bool,
    is_escaped: bool,
    is_after_space: bool,
    is_whole: bool,
}

impl Item {
    /// Gives whether the byte is part of it. Layout is left out, since a target has a row on one line.
    fn take(&mut self, byte: u8, out: &mut Vec<u8>) -> bool {
        let is_mark = |byte: &u8| b"{}[],:".contains(byte);
        self.is_whole |= !self.is_in_text && self.depth == 0 && b",]}".contains(&byte);
        match byte {
            _ if self.is_whole => return false,
            _ if self.is_in_text => {
                self.is_in_text = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
            }
            _ if byte.is_ascii_whitespace() => {
                self.is_after_space = true;
                return true;
            }
            b'"' => self.is_in_text = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => (self.depth, self.is_whole) = (self.depth - 1, self.depth == 1),
            _ => {}
        }
        // `1 2` must not become `12`.
        if std::mem::take(&mut self.is_after_space)
            && !is_mark(&byte)
            && !out.last().is_some_and(is_mark)
        {
            out.push(b' ');
        }
        out.push(byte);
        true
    }
}

impl<R: Read + Send> Source for Json<'_, R> {
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool> {
        record.raw.clear();
        let has_more = match self.place {
            None => self.read_line(record)?,
            Some(place) => self.read_item(place, record)?,
        };
        record.row.clear();
        record.key = None;
        self.may_be_alone = self.may_be_alone && self.input.fill_buf()?.trim_ascii().is_empty();
        record.problem = has_more.then(|| self.pack(record, columns).err()).flatten();
        self.may_be_alone = false;
        Ok(has_more)
    }
}
