//! A table whose ids are never reused, and whose memory is given back all the same.

const PAGE: usize = 64;

#[derive(Clone, Debug)]
struct Page<T> {
    entries: Box<[Option<T>; PAGE]>,
    used: usize,
}

impl<T> Page<T> {
    /// It is made on the heap: a page is too large to pass through the stack.
    fn new() -> Self {
        let entries: Box<[_]> = std::iter::repeat_with(|| None).take(PAGE).collect();
        Self { entries: entries.try_into().unwrap_or_else(|_| unreachable!("it has a page's length")), used: 0 }
    }
}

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
        let page = self.pages[index / PAGE].get_or_insert_with(Page::new);
        page.entries[index % PAGE] = Some(entry);
        page.used += 1;
        self.next += 1;
        index
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?.as_ref()?.entries[index % PAGE].as_ref()
    }

    #[inline]
    pub fn get_or_tombstone(&self, index: usize) -> &T {
        self.get(index).unwrap_or(&self.tombstone)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.pages.get_mut(index / PAGE)?.as_mut()?.entries[index % PAGE].as_mut()
    }

    pub fn remove(&mut self, index: usize) {
        self.pages[index / PAGE].take_if(|page| {
            let entry = &mut page.entries[index % PAGE];
            page.used -= usize::from(entry.is_some());
            *entry = None;
            page.used == 0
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
        self.pages.iter_mut().flatten().flat_map(|page| page.entries.iter_mut().flatten())
    }
}
