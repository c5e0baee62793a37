//! JSON Lines: an object on each line.

use std::io::{BufRead, BufReader, Read};

use anyhow::Result;

use super::{NOT_UTF8, Purpose, Record, RowProblem, Source, stored_key};
use crate::load::row::{Columns, KEY_COLUMN, member_cell, push_cell};
use crate::value::json::Parser;

pub struct JsonLines<'a, R> {
    input: BufReader<R>,
    next_line: u64,
    purpose: Purpose<'a>,
}

impl<'a, R: Read> JsonLines<'a, R> {
    pub fn new(input: R, first_line: u64, purpose: Purpose<'a>) -> Self {
        JsonLines {
            input: BufReader::with_capacity(1 << 18, input),
            next_line: first_line,
            purpose,
        }
    }

    fn pack(
        &self,
        Record { raw, row, key, .. }: &mut Record,
        columns: &mut Columns,
    ) -> Result<(), RowProblem> {
        let problem =
            |column: &dyn ToString, cause: String| RowProblem { column: column.to_string(), cause };
        let text = str::from_utf8(raw)
            .map_err(|error| problem(&(error.valid_up_to() + 1), format!("the text {NOT_UTF8}")))?;
        let members = Parser::new(text).spelled_members();
        let members = members.map_err(|error| {
            problem(
                &error.column,
                format!("{}; JSON Lines has one whole object on each line", error.problem),
            )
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
            let column = columns
                .add(name, self.purpose.recipe, true)
                .map_err(|error| problem(name, error.to_string()))?;
            if seen.contains(&column) {
                return Err(problem(name, "two members have this name".to_owned()));
            }
            seen.push(column);
            push_cell(row, column, &member_cell(value, spelled));
        }
        Ok(())
    }
}

impl<R: Read + Send> Source for JsonLines<'_, R> {
    fn next_into(&mut self, record: &mut Record, columns: &mut Columns) -> Result<bool> {
        let most = self.purpose.largest_record();
        record.raw.clear();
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
        record.row.clear();
        record.key = None;
        record.problem = self.pack(record, columns).err();
        Ok(true)
    }
}
