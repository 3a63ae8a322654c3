//! A table whose ids are never reused, and whose memory is given back all the same.

const PAGE: usize = 64;

type Page<T> = Box<[Option<T>; PAGE]>;

#[derive(Clone, Debug)]
pub(crate) struct Table<T> {
    /// A page goes with its last entry.
    pages: Vec<Option<Page<T>>>,
    next: usize,
    /// What a removed entry reads as, so that an id which outlives its entry does no harm.
    tombstone: T,
}

impl<T> Table<T> {
    pub fn new(tombstone: T) -> Self {
        Self { pages: Vec::new(), next: 0, tombstone }
    }

    /// The index that the next entry will have.
    pub fn end(&self) -> usize {
        self.next
    }

    pub fn push(&mut self, entry: T) -> usize {
        let index = self.next;
        self.pages.resize_with(index / PAGE + 1, || None);
        self.pages[index / PAGE].get_or_insert_with(|| Box::new([const { None }; PAGE]))[index % PAGE] = Some(entry);
        self.next += 1;
        index
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?.as_ref()?[index % PAGE].as_ref()
    }

    #[inline]
    pub fn get_or_tombstone(&self, index: usize) -> &T {
        self.get(index).unwrap_or(&self.tombstone)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.pages.get_mut(index / PAGE)?.as_mut()?[index % PAGE].as_mut()
    }

    pub fn remove(&mut self, index: usize) {
        self.pages[index / PAGE].take_if(|page| {
            page[index % PAGE] = None;
            page.iter().all(Option::is_none)
        });
    }

    pub fn truncate(&mut self, end: usize) {
        (end..self.next).for_each(|index| self.remove(index));
        self.next = self.next.min(end);
        self.pages.truncate(self.next.div_ceil(PAGE));
    }

    pub fn iter_from(&self, first: usize) -> impl DoubleEndedIterator<Item = (usize, &T)> {
        let pages = (first / PAGE..self.pages.len()).filter(|&page| self.pages[page].is_some());
        let indices = pages.flat_map(move |page| first.max(page * PAGE)..(page + 1) * PAGE);
        indices.filter_map(|index| Some((index, self.get(index)?)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten().flat_map(|page| page.iter_mut().flatten())
    }
}
