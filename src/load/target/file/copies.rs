//! Tells a fact's first copy from the rest, in fixed memory.
//!
//! A row that repeats a recent key is set aside as it comes. When the table of recent keys is full
//! they go to be sorted on disk, where any copies that it missed come together.

use std::io;
use std::path::Path;

use super::lines::Lines;
use super::recent::{Recent, Standing};
use crate::load::keying::Fact;
use crate::load::row::Key;
use crate::load::spill::{Entry, Merge, Sorter};

pub struct Copies {
    recent: Recent,
    /// How many rows came before the first that `recent` holds. Each of its keys is sorted under
    /// this number, which is below that of any copy that it has had.
    recent_since: u64,
    sorter: Sorter,
    /// How many rows have come.
    pub count: u64,
}

/// One copy, as it is sorted: its offset, a space, and its line.
pub struct Copy<'a> {
    /// Not set if it was set aside.
    pub offset: Option<u64>,
    /// Not set if it has yet to be read from its offset.
    pub line: Option<&'a str>,
}

impl Copy<'_> {
    pub fn of(entry: &Entry) -> Copy<'_> {
        let (offset, line) = entry.row.split_once(' ').unwrap_or_default();
        Copy { offset: offset.parse().ok(), line: Some(line).filter(|line| !line.is_empty()) }
    }
}

impl Copies {
    pub fn new(spill: &Path) -> Copies {
        Copies {
            recent: Recent::new(),
            recent_since: 0,
            sorter: Sorter::new(spill, super::SORTED_BYTES),
            count: 0,
        }
    }

    /// Writes each fact that is not known to be a copy, and sets the others aside.
    pub fn sift(&mut self, facts: &[Fact], lines: &mut Lines) -> io::Result<()> {
        for (index, Fact { key, row: line }) in facts.iter().enumerate() {
            if index.is_multiple_of(Recent::AHEAD) {
                self.recent.expect(facts[index..].iter().map(|fact| fact.key));
            }
            if self.recent.is_full() {
                self.forget()?;
            }
            self.take(key, line, lines)?;
            self.count += 1;
        }
        Ok(())
    }

    fn take(&mut self, key: &Key, line: &str, lines: &mut Lines) -> io::Result<()> {
        let Some((offset, first)) = self.recent.insert(key, lines.end) else {
            return lines.push(line);
        };
        if *first == Standing::Alone {
            *first = Standing::Repeated;
            // A retry tends to come soon, when the first copy has yet to leave memory.
            if let Some(line) = lines.unflushed(offset)? {
                *first = Standing::Sorted;
                sort(&mut self.sorter, key, self.recent_since, Some(offset), &line)?;
            }
        }
        sort(&mut self.sorter, key, self.count, None, line)
    }

    fn forget(&mut self) -> io::Result<()> {
        for (key, offset, standing) in self.recent.iter() {
            if standing != Standing::Sorted {
                sort(&mut self.sorter, key, self.recent_since, Some(offset), "")?;
            }
        }
        self.recent.clear();
        self.recent_since = self.count;
        Ok(())
    }

    /// Every copy of each fact that has several, and maybe other facts.
    pub fn sorted(mut self, lines: &mut Lines) -> io::Result<Merge> {
        // Those that will surely be needed are read now, while they are in the file's order.
        let mut picker = lines.picker(true)?;
        for (key, offset, standing) in self.recent.iter() {
            let line = match standing {
                Standing::Repeated => picker.pick(offset)?,
                Standing::Alone if self.recent_since > 0 => "",
                Standing::Alone | Standing::Sorted => continue,
            };
            sort(&mut self.sorter, key, self.recent_since, Some(offset), line)?;
        }
        drop(self.recent);
        self.sorter.sorted()
    }
}

fn sort(
    sorter: &mut Sorter,
    key: &Key,
    number: u64,
    offset: Option<u64>,
    line: &str,
) -> io::Result<()> {
    let offset = offset.map(|offset| offset.to_string()).unwrap_or_default();
    sorter.push(key, number, &[&offset, " ", line].concat())
}
