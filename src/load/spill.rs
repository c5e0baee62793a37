//! Rows on their way through a load. They lie in unnamed files, which no crash can leave behind.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use super::row::Key;

/// So many runs are merged into one, so that memory and open files stay bounded.
const MOST_RUNS: usize = if cfg!(test) { 3 } else { 200 };
const BUFFER_BYTES: usize = 64 << 10;

/// Ordered by key, and then by when it was read.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub key: Key,
    pub number: u64,
    pub row: String,
}

/// Entries in the order in which they were added.
struct Tape(BufWriter<File>);

struct Playback(BufReader<File>);

impl Tape {
    fn new(folder: &Path) -> io::Result<Tape> {
        Ok(Tape(BufWriter::with_capacity(4 * BUFFER_BYTES, tempfile::tempfile_in(folder)?)))
    }

    fn push(&mut self, key: &Key, number: u64, row: &str) -> io::Result<()> {
        self.0.write_all(key)?;
        self.0.write_all(&number.to_le_bytes())?;
        self.0.write_all(&(row.len() as u32).to_le_bytes())?;
        self.0.write_all(row.as_bytes())
    }

    fn rewound(self) -> io::Result<Playback> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        Ok(Playback(BufReader::with_capacity(BUFFER_BYTES, file)))
    }
}

impl Playback {
    /// Gives false at the end.
    fn next_into(&mut self, entry: &mut Entry) -> io::Result<bool> {
        if self.0.fill_buf()?.is_empty() {
            return Ok(false);
        }
        let (mut number, mut length) = ([0; 8], [0; 4]);
        self.0.read_exact(&mut entry.key)?;
        self.0.read_exact(&mut number)?;
        self.0.read_exact(&mut length)?;
        entry.number = u64::from_le_bytes(number);
        let mut row = std::mem::take(&mut entry.row).into_bytes();
        row.resize(u32::from_le_bytes(length) as usize, 0);
        self.0.read_exact(&mut row)?;
        entry.row = String::from_utf8(row).map_err(io::Error::other)?;
        Ok(true)
    }
}

/// Sorts any number of entries in a fixed amount of memory.
pub struct Sorter {
    folder: PathBuf,
    run_bytes: usize,
    filling: Run,
    spilling: Option<JoinHandle<io::Result<(Playback, Run)>>>,
    runs: Vec<Playback>,
}

#[derive(Default)]
struct Run {
    rows: String,
    /// Key, number, and where the row lies.
    index: Vec<(Key, u64, u32, u32)>,
}

impl Run {
    /// Gives itself back empty, to be filled again.
    fn spill(mut self, folder: &Path) -> io::Result<(Playback, Run)> {
        self.index.sort_unstable_by(|left, right| {
            start_of(&left.0).cmp(&start_of(&right.0)).then_with(|| left.cmp(right))
        });
        let mut tape = Tape::new(folder)?;
        for (key, number, start, end) in self.index.drain(..) {
            tape.push(&key, number, &self.rows[start as usize..end as usize])?;
        }
        self.rows.clear();
        Ok((tape.rewound()?, self))
    }
}

impl Sorter {
    /// It holds two runs in memory: one fills while the other is sorted.
    pub fn new(folder: &Path, run_bytes: usize) -> Sorter {
        Sorter {
            folder: folder.to_owned(),
            run_bytes: if cfg!(test) { 1 << 9 } else { run_bytes },
            filling: Run::default(),
            spilling: None,
            runs: Vec::new(),
        }
    }

    pub fn push(&mut self, key: &Key, number: u64, row: &str) -> io::Result<()> {
        let Run { rows, index } = &mut self.filling;
        if index.capacity() == 0 {
            // Room that is never used costs nothing, but each step of growing leaves a copy behind.
            rows.reserve(self.run_bytes);
            index.reserve(self.run_bytes / size_of::<Key>());
        }
        index.push((*key, number, rows.len() as u32, (rows.len() + row.len()) as u32));
        rows.push_str(row);
        if rows.len() + size_of_val(&index[..]) >= self.run_bytes {
            let spare = self.await_spill()?;
            let (full, folder) = (std::mem::replace(&mut self.filling, spare), self.folder.clone());
            self.spilling = Some(thread::spawn(move || full.spill(&folder)));
        }
        Ok(())
    }

    fn await_spill(&mut self) -> io::Result<Run> {
        let Some(spilling) = self.spilling.take() else { return Ok(Run::default()) };
        let (run, spare) = spilling.join().expect("sorting does not panic")?;
        self.runs.push(run);
        if self.runs.len() == MOST_RUNS {
            let (mut merge, mut tape, mut entry) = (
                Merge::of(std::mem::take(&mut self.runs))?,
                Tape::new(&self.folder)?,
                Entry::default(),
            );
            while merge.next_into(&mut entry)? {
                tape.push(&entry.key, entry.number, &entry.row)?;
            }
            self.runs.push(tape.rewound()?);
        }
        Ok(spare)
    }

    pub fn sorted(mut self) -> io::Result<Merge> {
        if !self.filling.index.is_empty() {
            self.runs.push(std::mem::take(&mut self.filling).spill(&self.folder)?.0);
        }
        self.await_spill()?;
        Merge::of(self.runs)
    }
}

/// Most keys differ in their first bytes, which compare as one number.
fn start_of(key: &Key) -> u64 {
    key.first_chunk().map_or(0, |start| u64::from_be_bytes(*start))
}

pub struct Merge {
    runs: Vec<Playback>,
    heads: BinaryHeap<Reverse<(u64, Box<Entry>, usize)>>,
}

impl Merge {
    fn of(mut runs: Vec<Playback>) -> io::Result<Merge> {
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            let mut head = Box::<Entry>::default();
            heads.extend(run.next_into(&mut head)?.then_some(Reverse((
                start_of(&head.key),
                head,
                index,
            ))));
        }
        Ok(Merge { runs, heads })
    }

    pub fn next_key(&self) -> Option<&Key> {
        self.heads.peek().map(|Reverse((_, head, _))| &head.key)
    }

    /// Gives false at the end.
    pub fn next_into(&mut self, entry: &mut Entry) -> io::Result<bool> {
        let Some(mut least) = self.heads.peek_mut() else { return Ok(false) };
        let Reverse((start, head, run)) = &mut *least;
        std::mem::swap(entry, head);
        if self.runs[*run].next_into(head)? {
            *start = start_of(&head.key);
        } else {
            PeekMut::pop(least);
        }
        Ok(true)
    }
}
