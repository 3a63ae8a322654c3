//! Finds what belongs to an entity id in two loads, without hashing.
//!
//! Ids are never reused, so a long game leaves most of the range empty: a page is freed with its last entry.

use rustc_hash::FxHashMap;

use super::Id;

const PAGE_LENGTH: usize = 256;
/// How many slots the pages may span for each id that was ever inserted.
const SPARSENESS: usize = 16;

struct Page<T> {
    slots: [Option<T>; PAGE_LENGTH],
    occupied: usize,
}

pub(crate) struct IdTable<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    /// A scene may give its entities ids that lie far apart, and each of those would take a page to itself.
    outliers: FxHashMap<Id, T>,
    inserted: usize,
}

impl<T> Default for IdTable<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), outliers: FxHashMap::default(), inserted: 0 }
    }
}

#[inline(always)]
fn place(id: Id) -> (usize, usize) {
    (id as usize / PAGE_LENGTH, id as usize % PAGE_LENGTH)
}

impl<T> IdTable<T> {
    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.get_paged(id).or_else(|| self.get_outlier(id))
    }

    #[cold]
    fn get_outlier(&self, id: Id) -> Option<&T> {
        self.outliers.get(&id)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        if self.get_paged(id).is_some() { self.get_paged_mut(id) } else { self.outliers.get_mut(&id) }
    }

    /// The fast part of [`Self::get`], which misses an outlier.
    #[inline(always)]
    pub fn get_paged(&self, id: Id) -> Option<&T> {
        let (page, slot) = place(id);
        self.pages.get(page)?.as_ref()?.slots[slot].as_ref()
    }

    /// The fast part of [`Self::get_mut`], which misses an outlier.
    #[inline(always)]
    pub fn get_paged_mut(&mut self, id: Id) -> Option<&mut T> {
        let (page, slot) = place(id);
        self.pages.get_mut(page)?.as_mut()?.slots[slot].as_mut()
    }

    /// Adds an id that is not in the table.
    pub fn insert(&mut self, id: Id, value: T) {
        self.inserted += 1;
        if id as usize > SPARSENESS * (self.inserted + PAGE_LENGTH) {
            self.outliers.insert(id, value);
            return;
        }
        let (page, slot) = place(id);
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new(Page { slots: [const { None }; _], occupied: 0 }));
        page.slots[slot] = Some(value);
        page.occupied += 1;
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        if let Some(value) = self.outliers.remove(&id) {
            return Some(value);
        }
        let (page, slot) = place(id);
        let entry = self.pages.get_mut(page)?;
        let page = entry.as_mut()?;
        let value = page.slots[slot].take()?;
        page.occupied -= 1;
        if page.occupied == 0 {
            *entry = None;
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pages_in_use_take_memory() {
        let mut table = IdTable::default();
        let ids = || (1..600).chain([4_000_000_000]);
        ids().for_each(|id| table.insert(id, id));
        assert_eq!(table.pages.len(), 3);
        assert!(ids().all(|id| table.get(id) == Some(&id)));

        assert!((256..512).all(|id| table.remove(id) == Some(id)));
        assert!(table.pages[1].is_none());
        assert_eq!(
            (table.get(300).copied(), table.remove(4_000_000_000), table.remove(0)),
            (None, Some(4_000_000_000), None)
        );
    }
}
