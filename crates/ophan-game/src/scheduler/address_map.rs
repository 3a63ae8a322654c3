//! A map by the address of an object. Objects that are made together lie side by side, and so do their entries, so a
//! frame that spawns a thousand seldom misses the cache.

use rustc_hash::FxHashMap;

/// No two objects are closer than their header is long.
const SPACING: usize = 16;
const RUN_LENGTH: usize = 32;

pub(super) struct AddressMap<V>(FxHashMap<usize, Box<Run<V>>>);

struct Run<V> {
    entries: [Option<V>; RUN_LENGTH],
    used: u32,
}

impl<V> Default for AddressMap<V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

fn place(address: usize) -> (usize, usize) {
    (address / SPACING / RUN_LENGTH, address / SPACING % RUN_LENGTH)
}

impl<V: Copy> AddressMap<V> {
    pub fn get(&self, address: usize) -> Option<V> {
        let (run, index) = place(address);
        self.0.get(&run)?.entries[index]
    }

    pub fn insert(&mut self, address: usize, value: V) {
        let (run, index) = place(address);
        let run = self.0.entry(run).or_insert_with(|| Box::new(Run { entries: [None; _], used: 0 }));
        run.used += u32::from(run.entries[index].replace(value).is_none());
    }

    pub fn remove_if(&mut self, address: usize, is_meant: impl FnOnce(&mut V) -> bool) -> Option<V> {
        let (number, index) = place(address);
        let run = self.0.get_mut(&number)?;
        let value = run.entries[index].take_if(is_meant)?;
        run.used -= 1;
        if run.used == 0 {
            self.0.remove(&number);
        }
        Some(value)
    }
}
