//! The storage of `dictionary`: a hash table that keeps its keys in the order in which they were added.

use std::hash::Hasher;

use hashbrown::HashTable;
use ophan_runtime::{Charge, Runtime, Trace, Tracer};
use rustc_hash::FxHasher;

use super::Result;
use crate::ScriptString;

/// What the index takes for each entry that there is room for, at most.
const INDEX_BYTES: usize = 12;
/// Up to so many entries are searched one by one, with no index, and are not worth compacting.
const FEW: usize = 8;

struct Entry<V> {
    /// `None` once it is removed.
    pair: Option<(ScriptString, V)>,
}

pub struct Table<V> {
    entries: Vec<Entry<V>>,
    /// The positions of the entries that are not removed, if there are more than a few.
    index: HashTable<u32>,
    length: usize,
    /// No entry before this one is left, so taking the first key again and again does not walk over them.
    first: usize,
    /// Changes whenever a key is added or removed.
    version: u64,
    charge: Charge,
}

/// A place in the order. Once a key is added or removed, it is past the end.
#[derive(Clone, Copy)]
pub struct Bookmark {
    version: u64,
    position: usize,
}

impl Bookmark {
    pub fn next(self) -> Self {
        Self { position: self.position + 1, ..self }
    }
}

#[inline]
fn hash(key: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(key);
    hasher.finish()
}

impl<V> Entry<V> {
    #[inline(always)]
    fn has_key(&self, key: &ScriptString) -> bool {
        matches!(&self.pair, Some((own, _)) if own == key)
    }
}

impl<V: Trace> Trace for Entry<V> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.pair.iter_mut().for_each(|(_, value)| value.trace(tracer));
    }
}

impl<V: Trace> Trace for Table<V> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit_all(&mut self.entries);
    }
}

impl<V> Table<V> {
    pub fn new(runtime: &Runtime) -> Self {
        Self {
            entries: Vec::new(),
            index: HashTable::new(),
            length: 0,
            first: 0,
            version: 0,
            charge: Charge::new(runtime),
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// A key is mostly where it was last time, in this table or in one that was filled in the same order.
    #[inline(always)]
    fn position(&self, key: &ScriptString) -> Option<usize> {
        let hint = key.hint();
        if self.entries.get(hint).is_some_and(|entry| entry.has_key(key)) { Some(hint) } else { self.search(key) }
    }

    #[inline(never)]
    fn search(&self, key: &ScriptString) -> Option<usize> {
        let position = if self.entries.len() <= FEW {
            self.entries.iter().position(|entry| entry.has_key(key))?
        } else {
            *self.index.find(
                hash(key),
                #[inline(always)]
                |&at| self.entries[at as usize].has_key(key),
            )? as usize
        };
        key.set_hint(position);
        Some(position)
    }

    #[inline(always)]
    pub fn get(&self, key: &ScriptString) -> Option<&V> {
        self.entries[self.position(key)?].pair.as_ref().map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn get_or_add(&mut self, key: &ScriptString) -> Result<&mut V>
    where
        V: Default,
    {
        let position = match self.position(key) {
            Some(position) => position,
            None => self.add(key)?,
        };
        Ok(&mut self.entries[position].pair.as_mut().expect("it was found or added").1)
    }

    fn add(&mut self, key: &ScriptString) -> Result<usize>
    where
        V: Default,
    {
        if self.entries.len() == FEW && self.length < FEW {
            self.compact();
        } else if self.entries.len() == self.entries.capacity() {
            self.make_room()?;
        }
        let position = self.entries.len();
        self.entries.push(Entry { pair: Some((key.clone(), V::default())) });
        self.length += 1;
        self.version += 1;
        self.add_to_index(if position == FEW { 0 } else { position });
        key.set_hint(position);
        Ok(position)
    }

    /// Adds the entries from this one on, none of which is removed.
    fn add_to_index(&mut self, start: usize) {
        let hash_at = |&at: &u32| self.entries[at as usize].pair.as_ref().map_or(0, |(key, _)| hash(key));
        if self.entries.len() > FEW {
            self.index.reserve(self.entries.len() - start, hash_at);
            for position in start as u32..self.entries.len() as u32 {
                self.index.insert_unique(hash_at(&position), position, hash_at);
            }
        }
    }

    #[cold]
    fn make_room(&mut self) -> Result {
        let capacity = (2 * self.entries.len()).max(4);
        self.charge.renew(capacity * (size_of::<Entry<V>>() + INDEX_BYTES))?;
        self.entries.reserve_exact(capacity - self.entries.len());
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, key: &ScriptString) -> Option<V> {
        let position = self.position(key)?;
        if self.entries.len() > FEW {
            self.index.find_entry(hash(key), |&at| at as usize == position).ok()?.remove();
        }
        let (_, value) = self.entries[position].pair.take()?;
        self.length -= 1;
        self.version += 1;
        self.first += self.entries[self.first..].iter().take_while(|entry| entry.pair.is_none()).count();
        if self.entries.len() > (2 * self.len()).max(FEW) {
            self.compact();
        }
        Some(value)
    }

    #[cold]
    fn compact(&mut self) {
        self.entries.retain(|entry| entry.pair.is_some());
        self.first = 0;
        self.index = HashTable::new();
        self.add_to_index(0);
    }

    /// Empties the table, and gives what it held, for the caller to drop when it has let go of the table.
    pub fn take(&mut self, runtime: &Runtime) -> Self {
        std::mem::replace(self, Self { version: self.version + 1, ..Self::new(runtime) })
    }

    pub fn iter(&self) -> impl Iterator<Item = &(ScriptString, V)> {
        self.entries.iter().filter_map(|entry| entry.pair.as_ref())
    }

    pub fn start(&self) -> Bookmark {
        Bookmark { version: self.version, position: self.first }
    }

    /// The key of the first entry at the bookmark or after it, to which the bookmark moves.
    pub fn seek(&self, bookmark: &mut Bookmark) -> Option<&ScriptString> {
        let rest = self.entries.get(bookmark.position..).filter(|_| bookmark.version == self.version)?;
        let (skipped, (key, _)) = rest.iter().enumerate().find_map(|(at, entry)| Some((at, entry.pair.as_ref()?)))?;
        bookmark.position += skipped;
        Some(key)
    }
}
