//! The storage of `dictionary`: a hash table that keeps its keys in the order in which they were added.

use std::hash::Hasher;

use hashbrown::HashTable;
use ophan_runtime::{Charge, Runtime, Trace, Tracer};
use rustc_hash::FxHasher;

use super::Result;
use crate::ScriptString;

/// What the index takes for each entry that there is room for, at most.
const INDEX_BYTES: usize = 12;

struct Entry<V> {
    hash: u64,
    /// `None` once it is removed.
    pair: Option<(ScriptString, V)>,
}

pub struct Table<V> {
    entries: Vec<Entry<V>>,
    /// The positions of the entries that are not removed.
    index: HashTable<u32>,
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
    #[inline]
    fn has_key(&self, key: &[u8]) -> bool {
        self.pair.as_ref().is_some_and(|(own, _)| std::ptr::eq(own.as_bytes(), key) || own.as_bytes() == key)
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
        Self { entries: Vec::new(), index: HashTable::new(), first: 0, version: 0, charge: Charge::new(runtime) }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    #[inline]
    fn position(&self, hash: u64, key: &[u8]) -> Option<usize> {
        self.index.find(hash, |&at| self.entries[at as usize].has_key(key)).map(|&at| at as usize)
    }

    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<&V> {
        self.entries[self.position(hash(key), key)?].pair.as_ref().map(|(_, value)| value)
    }

    #[inline]
    pub fn get_or_add(&mut self, key: &ScriptString) -> Result<&mut V>
    where
        V: Default,
    {
        let hash = hash(key);
        let position = match self.position(hash, key) {
            Some(position) => position,
            None => self.add(hash)?,
        };
        Ok(&mut self.entries[position].pair.get_or_insert_with(|| (key.clone(), V::default())).1)
    }

    fn add(&mut self, hash: u64) -> Result<usize> {
        if self.entries.len() == self.entries.capacity() {
            self.make_room()?;
        }
        let position = self.entries.len();
        self.entries.push(Entry { hash, pair: None });
        self.version += 1;
        self.index.insert_unique(hash, position as u32, |&at| self.entries[at as usize].hash);
        Ok(position)
    }

    #[cold]
    fn make_room(&mut self) -> Result {
        let capacity = (2 * self.entries.len()).max(4);
        self.charge.set(capacity * (size_of::<Entry<V>>() + INDEX_BYTES))?;
        self.entries.reserve_exact(capacity - self.entries.len());
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, key: &[u8]) -> Option<V> {
        let entries = &self.entries;
        let (position, _) = self.index.find_entry(hash(key), |&at| entries[at as usize].has_key(key)).ok()?.remove();
        let (_, value) = self.entries[position as usize].pair.take()?;
        self.version += 1;
        self.first += self.entries[self.first..].iter().take_while(|entry| entry.pair.is_none()).count();
        if self.entries.len() > 2 * self.len() {
            self.compact();
        }
        Some(value)
    }

    #[cold]
    fn compact(&mut self) {
        self.entries.retain(|entry| entry.pair.is_some());
        self.first = 0;
        self.index = HashTable::with_capacity(self.entries.len());
        for (entry, position) in self.entries.iter().zip(0..) {
            self.index.insert_unique(entry.hash, position, |&at| self.entries[at as usize].hash);
        }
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
