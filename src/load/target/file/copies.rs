//! Tells a fact's first copy from the rest, in fixed memory.
//!
//! Recent keys are held in a table, and a row that repeats one is set aside as it comes. When the
//! table is full its keys go to be sorted on disk, where any copies that it missed come together.

use std::hash::BuildHasher;
use std::io;
use std::path::Path;

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{self, HashTable};

use crate::load::row::Key;
use crate::load::spill::{Entry, Merge, Sorter};

const RECENT_KEYS: usize = if cfg!(test) { 4 } else { (96 << 20) / size_of::<(Key, u64)>() };

/// Where a copy is.
pub enum Whereabouts<'a> {
    /// In the file, at this offset.
    Written(u64),
    /// Set aside, as this line.
    Aside(&'a str),
}

pub struct Copies {
    hasher: DefaultHashBuilder,
    /// Indexes into `recent`.
    table: HashTable<u32>,
    /// Each key with the offset of its line.
    recent: Vec<(Key, u64)>,
    is_repeated: Vec<bool>,
    /// How many rows came before the first that `recent` holds.
    recent_since: u64,
    sorter: Sorter,
    /// How many rows have come.
    pub count: u64,
}

impl Copies {
    pub fn new(spill: &Path) -> Copies {
        Copies {
            hasher: DefaultHashBuilder::default(),
            table: HashTable::with_capacity(RECENT_KEYS),
            recent: Vec::with_capacity(RECENT_KEYS),
            is_repeated: vec![false; RECENT_KEYS],
            recent_since: 0,
            sorter: Sorter::new(spill),
            count: 0,
        }
    }

    /// Whether the line is to be written at `offset`. If not, it has been set aside.
    pub fn admits(&mut self, key: &Key, offset: u64, line: &str) -> io::Result<bool> {
        if self.recent.len() == RECENT_KEYS {
            self.sort_recent(true)?;
        }
        let Copies { hasher, table, recent, .. } = self;
        let key_at = |index: &u32| &recent[*index as usize].0;
        let found = table.entry(
            hasher.hash_one(key),
            |index| key_at(index) == key,
            |index| hasher.hash_one(key_at(index)),
        );
        self.count += 1;
        match found {
            hash_table::Entry::Vacant(vacant) => {
                vacant.insert(recent.len() as u32);
                recent.push((*key, offset));
                Ok(true)
            }
            hash_table::Entry::Occupied(first) => {
                self.is_repeated[*first.get() as usize] = true;
                self.sorter.push(key, self.count - 1, line).map(|()| false)
            }
        }
    }

    /// All of them get one number, which is below that of any copy that they have had.
    fn sort_recent(&mut self, takes_all: bool) -> io::Result<()> {
        for ((key, offset), is_repeated) in self.recent.drain(..).zip(&mut self.is_repeated) {
            if std::mem::take(is_repeated) || takes_all {
                self.sorter.push(&key, self.recent_since, &offset.to_string())?;
            }
        }
        self.table.clear();
        self.recent_since = self.count;
        Ok(())
    }

    /// Every copy of each fact that has several, and maybe other facts.
    pub fn sorted(mut self) -> io::Result<Merge> {
        self.sort_recent(self.recent_since > 0)?;
        self.sorter.sorted()
    }
}

impl Whereabouts<'_> {
    /// A line ends with a newline, and so is never taken for an offset.
    pub fn of(entry: &Entry) -> Whereabouts<'_> {
        entry.row.parse().map_or(Whereabouts::Aside(&entry.row), Whereabouts::Written)
    }
}
