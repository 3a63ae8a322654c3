//! Finds what belongs to an id in two loads, without hashing.
//!
//! A game never reuses an id, so a long one leaves most of the range empty: a page is freed with its last entry.

use rustc_hash::FxHashMap;

pub const PAGE_BITS: u32 = 8;
const PAGE_LENGTH: usize = 1 << PAGE_BITS;
/// How many slots the pages may span for each id that was ever inserted.
const SPARSENESS: usize = 16;

/// An `Option` with a layout that machine code can rely on: a byte that is zero if it is vacant, and then the value.
#[derive(Default)]
#[repr(C, u8)]
pub(crate) enum Slot<T> {
    #[default]
    Vacant,
    Used(T),
}

#[repr(C)]
struct Page<T> {
    slots: [Slot<T>; PAGE_LENGTH],
    occupied: usize,
}

pub struct IdTable<T> {
    pages: Vec<Option<Box<Page<T>>>>,
    /// Ids may lie far apart, and each of those would take a page to itself.
    outliers: FxHashMap<u32, T>,
    inserted: usize,
}

impl<T> Default for IdTable<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), outliers: FxHashMap::default(), inserted: 0 }
    }
}

#[inline(always)]
fn place(id: u32) -> (usize, usize) {
    (id as usize / PAGE_LENGTH, id as usize % PAGE_LENGTH)
}

impl<T> IdTable<T> {
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&T> {
        self.get_paged(id).or_else(|| self.get_outlier(id))
    }

    #[cold]
    fn get_outlier(&self, id: u32) -> Option<&T> {
        self.outliers.get(&id)
    }

    /// The fast part of [`Self::get`], which misses an outlier.
    #[inline(always)]
    pub(crate) fn get_paged(&self, id: u32) -> Option<&T> {
        let (page, slot) = place(id);
        let Slot::Used(value) = &self.pages.get(page)?.as_ref()?.slots[slot] else { return None };
        Some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        let (page, slot) = place(id);
        match self.pages.get_mut(page).and_then(|page| page.as_mut().map(|page| &mut page.slots[slot])) {
            Some(Slot::Used(value)) => Some(value),
            _ => self.outliers.get_mut(&id),
        }
    }

    /// Adds an id that is not in the table.
    pub fn insert(&mut self, id: u32, value: T) {
        self.inserted += 1;
        if id as usize > SPARSENESS * (self.inserted + PAGE_LENGTH) {
            self.outliers.insert(id, value);
            return;
        }
        let (page, slot) = place(id);
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        let empty = || Box::new(Page { slots: [const { Slot::Vacant }; _], occupied: 0 });
        let page = self.pages[page].get_or_insert_with(empty);
        page.slots[slot] = Slot::Used(value);
        page.occupied += 1;
    }

    pub fn remove(&mut self, id: u32) -> Option<T> {
        self.remove_paged(id).or_else(|| self.outliers.remove(&id))
    }

    fn remove_paged(&mut self, id: u32) -> Option<T> {
        let (page, slot) = place(id);
        let entry = self.pages.get_mut(page)?;
        let page = entry.as_mut()?;
        let Slot::Used(value) = std::mem::take(&mut page.slots[slot]) else { return None };
        page.occupied -= 1;
        if page.occupied == 0 {
            *entry = None;
        }
        Some(value)
    }

    /// The start and the length of the list of pages. Each is null, or points to its slots.
    pub(crate) fn pages(&self) -> (*const (), usize) {
        (self.pages.as_ptr().cast(), self.pages.len())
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
