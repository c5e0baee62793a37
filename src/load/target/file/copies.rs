//! Tells a fact's first copy from the rest, in fixed memory.
//!
//! A row that repeats a recent key is settled or set aside as it comes. When the table of recent keys is full
//! they go to be sorted on disk, where any copies that it missed come together.

use std::io;
use std::path::Path;

use anyhow::Result;

use super::lines::Lines;
use super::recent::{Recent, Standing};
use crate::facts::Keep;
use crate::load::keying::{Fact, Keyed};
use crate::load::layout::Layout;
use crate::load::row::Key;
use crate::load::settle::Differences;
use crate::load::spill::{Entry, Merge, Sorter};

pub struct Copies {
    recent: Recent,
    /// How many rows came before the first that `recent` holds. Its keys are sorted under this number, so
    /// that each comes before its later copies.
    recent_since: u64,
    sorter: Sorter,
    /// How many rows have come.
    pub count: u64,
    /// The differences among the copies that were settled as they came.
    pub differences: Differences,
}

/// One copy, as it is sorted: its offset, a space, and its line.
pub struct Copy<'a> {
    /// Where its line lies in the file. `None` if it was set aside instead of being written.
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
            differences: Differences::default(),
        }
    }

    /// Each key is of a stored line, at that offset, and comes only once.
    pub fn note_stored(&mut self, keys: &[(Key, u64)]) -> io::Result<()> {
        for some in keys.chunks(Recent::AHEAD) {
            self.recent.prefetch(some.iter().map(|(key, _)| key));
            for (key, offset) in some {
                self.make_room()?;
                self.recent.insert(key, *offset);
                self.count += 1;
            }
        }
        Ok(())
    }

    /// Writes each fact that is not known to be a copy. A copy is set aside unless it surely loses
    /// by the rule `keep`. There is no rule for a target's own rows, of which none may be a copy.
    pub fn sift(
        &mut self,
        keyed: &Keyed,
        layout: Layout,
        keep: Option<&Keep>,
        lines: &mut Lines,
    ) -> Result<()> {
        let mut facts = Vec::with_capacity(keyed.facts.len());
        for fact in &keyed.facts {
            // A repeated load brings the stored lines in order. Skip them, unless `last` could let them win.
            let is_stored = keep.is_some_and(|keep| *keep != Keep::Last)
                && lines.reader.skip_if_next(fact.row)?;
            facts.extend((!is_stored).then_some(fact));
        }
        let (mut read, mut rows) = (layout.reader(keyed.columns), [String::new(), String::new()]);
        for some in facts.chunks(Recent::AHEAD) {
            self.recent.prefetch(some.iter().map(|fact| fact.key));
            for Fact { key, row: line } in some {
                self.make_room()?;
                let number = self.count;
                self.count += 1;
                let Some((offset, standing)) = self.recent.insert(key, lines.end) else {
                    lines.push(line)?;
                    continue;
                };
                if *standing == Standing::Alone {
                    let first = lines.pick(offset)?;
                    // Once keys have been forgotten, this may not be the fact's very first copy.
                    match keep.filter(|_| self.recent_since == 0) {
                        Some(_) if first == *line => continue,
                        Some(Keep::First) => {
                            read(first, &mut rows[0]).and_then(|()| read(line, &mut rows[1]))?;
                            self.differences.count(
                                &rows[0],
                                &rows[1],
                                keyed.columns,
                                layout.as_stored(),
                            );
                            continue;
                        }
                        _ => sort(&mut self.sorter, key, self.recent_since, Some(offset), first)?,
                    }
                    *standing = Standing::Sorted;
                }
                sort(&mut self.sorter, key, number, None, line)?;
            }
        }
        Ok(())
    }

    fn make_room(&mut self) -> io::Result<()> {
        if self.recent.is_full() { self.forget() } else { Ok(()) }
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
    pub fn sorted(mut self) -> io::Result<Merge> {
        if self.recent_since > 0 {
            self.forget()?;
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
