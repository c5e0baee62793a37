//! The keys that came last, each with the offset of its line.
//!
//! The table is too large for any cache, so waiting for memory is most of what a lookup costs. A
//! general hash table waits twice for each key. This one lets a batch of keys wait together.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;

use crate::load::row::Key;

const SLOT_BITS: u32 = if cfg!(test) { 3 } else { 22 };
const SLOTS: usize = 1 << SLOT_BITS;
/// With any more, searches grow long.
const MOST_KEYS: usize = SLOTS * 3 / 5;

pub struct Recent {
    /// Random, so that no file can be made whose keys all want one slot.
    multipliers: [u64; 4],
    /// Zero, or some bits of a key's hash above its place in `keys`, which counts from 1.
    slots: Vec<u32>,
    keys: Vec<(Key, u64)>,
    standings: Vec<Standing>,
}

/// What has come of a key's first copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Alone,
    /// It was repeated, and has gone to be sorted with its line.
    Sorted,
}

impl Recent {
    pub const AHEAD: usize = 64;

    pub fn new() -> Recent {
        Recent {
            multipliers: [0, 1, 2, 3].map(|word| RandomState::new().hash_one(word) | 1),
            slots: vec![0; SLOTS],
            keys: Vec::with_capacity(MOST_KEYS),
            standings: Vec::with_capacity(MOST_KEYS),
        }
    }

    pub fn is_full(&self) -> bool {
        self.keys.len() == MOST_KEYS
    }

    /// The first slot to try, and the tag that the key's slot has.
    fn hash(&self, key: &Key) -> (usize, usize) {
        let words = key.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
        let hash = words.zip(self.multipliers).fold(0, |sum: u64, (word, multiplier)| {
            sum.wrapping_add(word.wrapping_mul(multiplier))
        });
        ((hash >> (64 - SLOT_BITS)) as usize, (hash >> 32) as usize % (1 << (32 - SLOT_BITS)))
    }

    /// Brings the slots of the first [`Self::AHEAD`] keys into the cache.
    pub fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a Key>) {
        let mut homes = [0; Self::AHEAD];
        homes.iter_mut().zip(keys).for_each(|(home, key)| *home = self.hash(key).0);
        black_box(homes.into_iter().fold(0, |any, home| any | self.slots[home]));
    }

    /// Adds a new key, or gives the offset and standing of a known one. The table must not be full.
    pub fn insert(&mut self, key: &Key, offset: u64) -> Option<(u64, &mut Standing)> {
        let (mut slot, tag) = self.hash(key);
        while let taken @ 1.. = self.slots[slot] as usize {
            let place = taken % SLOTS - 1;
            if taken / SLOTS == tag && self.keys[place].0 == *key {
                return Some((self.keys[place].1, &mut self.standings[place]));
            }
            slot = (slot + 1) % SLOTS;
        }
        self.keys.push((*key, offset));
        self.slots[slot] = (tag * SLOTS + self.keys.len()) as u32;
        self.standings.push(Standing::Alone);
        None
    }

    /// Each key in the order in which it came, its offset, and its standing.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, u64, Standing)> {
        let both = self.keys.iter().zip(&self.standings);
        both.map(|((key, offset), standing)| (key, *offset, *standing))
    }

    pub fn clear(&mut self) {
        self.slots.fill(0);
        self.keys.clear();
        self.standings.clear();
    }
}
