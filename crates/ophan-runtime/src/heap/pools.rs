//! Size-class pools: pages of equal blocks, their free lists, and the return of empty pages.
//!
//! Objects that can be part of a cycle have pools of their own, whose pages are the collector's list of them. So
//! being collectable costs an object nothing when it is made or freed.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use crate::{Header, Object};

pub(super) const GRAIN: usize = 16;
/// Sizes up to this have a pool for each multiple of `GRAIN`. Above it, objects of a fixed size have a pool for
/// each power of two, and strings and buffers come from the system.
pub(super) const SMALL: usize = 512;
const POOLS: usize = 64;
const PAGE: usize = 16 << 10;
const PAGES_BETWEEN_TRIMS: usize = (64 << 20) / PAGE;
const PAGES_TRIMMED_AT_ONCE: usize = 16;

/// A size class, for collectable objects or for the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pool {
    index: u8,
    size: u32,
}

impl Pool {
    #[inline]
    pub fn new(size: usize, is_tracked: bool) -> Self {
        let (index, size) = if size <= SMALL {
            (size.div_ceil(GRAIN), size.next_multiple_of(GRAIN))
        } else {
            (SMALL / GRAIN + (size.next_power_of_two() / SMALL).ilog2() as usize, size.next_power_of_two())
        };
        Self { index: (index + if is_tracked { POOLS } else { 0 }) as u8, size: size as u32 }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.size as usize
    }

    #[inline]
    pub fn is_tracked(self) -> bool {
        usize::from(self.index) >= POOLS
    }
}

/// What a block starts with while no object is in it.
#[repr(C)]
struct Vacancy {
    stamp: Stamp,
    /// The next free block, or the object that this one stands in for.
    link: Option<NonNull<Vacancy>>,
}

/// The start of a header with a count of zero. A dying object has that too, but never has all its flags set.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
struct Stamp([u32; 2]);

impl Stamp {
    /// Each trim changes from one to the other, which tells the blocks on a list from those that it has yet to sweep.
    const FREE: [Self; 2] = [Self([0, u32::MAX]), Self([0, u32::MAX ^ 0x0100_0000])];
    const STAND_IN: Self = Self([0, u32::MAX ^ 0x0200_0000]);
}

/// A place in a page. It may be kept for as long as the page is, whatever comes and goes there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Block(NonNull<Vacancy>);

impl Block {
    /// # Safety
    /// The object must lie in a page.
    #[inline]
    pub(super) unsafe fn of(object: NonNull<Header>) -> Self {
        Self(object.cast())
    }

    #[inline]
    pub(super) fn memory(self) -> NonNull<Header> {
        self.0.cast()
    }

    #[inline]
    fn stamp(self) -> Stamp {
        // SAFETY: blocks are kept only during a walk or a collection, when none of their pages is freed, and each
        // starts with a header or a `Vacancy`.
        unsafe { self.0.cast().read() }
    }

    /// # Safety
    /// The block must be taken and unused, and be given back before `object` is freed.
    pub(super) unsafe fn stand_in_for(self, object: NonNull<Header>) {
        // SAFETY: the caller's promise.
        unsafe { self.0.write(Vacancy { stamp: Stamp::STAND_IN, link: Some(object.cast()) }) };
    }

    /// The live object that is here now.
    #[inline]
    pub fn occupant(self) -> Option<Object> {
        let mut place = self;
        if self.stamp() == Stamp::STAND_IN {
            // SAFETY: so it holds a `Vacancy`, which points to a header.
            place = Self(unsafe { self.0.as_ref() }.link?);
        }
        // SAFETY: only a live object has a count.
        if place.stamp().0[0] == 0 { None } else { unsafe { Object::retain_bits(place.0.as_ptr() as u64) } }
    }
}

#[derive(Clone, Copy)]
struct Page {
    start: NonNull<u8>,
    pool: Pool,
}

impl Page {
    fn len(self) -> usize {
        (PAGE / self.pool.size()).max(1)
    }

    fn layout(self) -> Layout {
        Layout::from_size_align(self.pool.size() * self.len(), GRAIN).expect("a page is smaller than the address space")
    }

    fn blocks(self) -> Blocks {
        Blocks { next: self.start.as_ptr(), size: self.pool.size(), left: self.len() }
    }
}

/// The rest of a page.
#[derive(Default)]
struct Blocks {
    next: *mut u8,
    size: usize,
    left: usize,
}

impl Iterator for Blocks {
    type Item = Block;

    #[inline]
    fn next(&mut self) -> Option<Block> {
        self.left = self.left.checked_sub(1)?;
        let block = NonNull::new(self.next.cast()).map(Block);
        self.next = self.next.wrapping_add(self.size);
        block
    }
}

impl DoubleEndedIterator for Blocks {
    #[inline]
    fn next_back(&mut self) -> Option<Block> {
        self.left = self.left.checked_sub(1)?;
        NonNull::new(self.next.wrapping_add(self.left * self.size).cast()).map(Block)
    }
}

/// Goes through every block, free or not, of the pages that there were when it began.
#[derive(Default)]
pub(crate) struct Walk {
    rest: Blocks,
    pages: std::ops::Range<usize>,
    is_tracked: bool,
}

impl Walk {
    #[inline]
    pub fn next(&mut self, pools: &Pools) -> Option<Block> {
        if self.rest.left == 0 {
            self.rest = pools.pages(self.is_tracked).all.borrow()[self.pages.next()?].blocks();
        }
        self.rest.next()
    }
}

struct FreeList {
    first: Cell<Option<NonNull<Vacancy>>>,
    stamp: Cell<Stamp>,
}

/// The pages of the collectable objects, or those of the others.
#[derive(Default)]
struct Pages {
    all: RefCell<Vec<Page>>,
    blocks: Cell<usize>,
    /// How many there were after the last trim.
    trimmed_at: Cell<usize>,
    /// How many of the first a trim has yet to sweep. Their free blocks are on no list.
    unswept: Cell<usize>,
}

pub(crate) struct Pools {
    free: [FreeList; 2 * POOLS],
    pages: [Pages; 2],
}

impl Pools {
    pub(super) fn new() -> Self {
        let free = [const { FreeList { first: Cell::new(None), stamp: Cell::new(Stamp::FREE[0]) } }; 2 * POOLS];
        Self { free, pages: Default::default() }
    }

    #[inline]
    fn list(&self, pool: Pool) -> &FreeList {
        &self.free[usize::from(pool.index) % (2 * POOLS)]
    }

    #[inline]
    fn pages(&self, is_tracked: bool) -> &Pages {
        &self.pages[usize::from(is_tracked)]
    }

    pub fn tracked_blocks(&self) -> usize {
        self.pages(true).blocks.get()
    }

    pub fn tracked_bytes(&self) -> usize {
        self.pages(true).all.borrow().len() * PAGE
    }

    pub fn walk(&self, is_tracked: bool) -> Walk {
        Walk { rest: Blocks::default(), pages: 0..self.pages(is_tracked).all.borrow().len(), is_tracked }
    }

    /// To add or free a page while this is in use panics.
    pub fn blocks(&self, is_tracked: bool) -> impl Iterator<Item = Block> {
        let pages = self.pages(is_tracked).all.borrow();
        (0..pages.len()).flat_map(move |index| pages[index].blocks())
    }

    /// A free block, unless that takes another page.
    #[inline]
    pub(super) fn take(&self, pool: Pool) -> Option<Block> {
        let first = &self.list(pool).first;
        let block = first.get()?;
        // SAFETY: blocks on a free list are ours, and start with a `Vacancy`.
        first.set(unsafe { block.as_ref() }.link);
        Some(Block(block))
    }

    /// # Safety
    /// The block must be of that pool, unused, and on no list.
    #[inline]
    pub(super) unsafe fn give_back(&self, block: Block, pool: Pool) {
        let list = self.list(pool);
        // SAFETY: the caller's promise.
        unsafe { block.0.write(Vacancy { stamp: list.stamp.get(), link: list.first.replace(Some(block.0)) }) };
    }

    pub(super) fn take_from_new_page(&self, pool: Pool) -> Option<Block> {
        let mut page = Page { start: NonNull::dangling(), pool };
        // SAFETY: the size is not zero.
        page.start = NonNull::new(unsafe { alloc::alloc(page.layout()) })?;
        // SAFETY: the page is new.
        page.blocks().rev().for_each(|block| unsafe { self.give_back(block, pool) });
        let pages = self.pages(pool.is_tracked());
        pages.all.borrow_mut().push(page);
        pages.blocks.update(|blocks| blocks + page.len());
        self.take(pool)
    }

    /// Whether a trim is under way, or the pages have grown by much and the heap, at `used` bytes, has not.
    pub fn needs_trim(&self, is_tracked: bool, used: usize) -> bool {
        let pages = self.pages(is_tracked);
        let (count, before) = (pages.all.borrow().len(), pages.trimmed_at.get());
        pages.unswept.get() > 0 || count >= before + PAGES_BETWEEN_TRIMS.max(before / 4) && used <= count * PAGE / 4 * 3
    }

    /// Sweeps a few pages and gives the empty ones back, so that what one size class no longer needs can serve another.
    ///
    /// # Safety
    /// No [`Block`] or [`Walk`] of these pages may be used again.
    pub unsafe fn trim(&self, is_tracked: bool) {
        let (pages, lists) = (self.pages(is_tracked), &self.free[usize::from(is_tracked) * POOLS..][..POOLS]);
        let other = |stamp| Stamp::FREE[usize::from(stamp == Stamp::FREE[0])];
        let mut all = pages.all.borrow_mut();
        if pages.unswept.get() == 0 {
            pages.unswept.set(all.len());
            for list in lists {
                list.first.set(None);
                list.stamp.update(other);
            }
        }
        let (end, unlisted) = (pages.unswept.get(), other(lists[0].stamp.get()));
        pages.unswept.set(end.saturating_sub(PAGES_TRIMMED_AT_ONCE));
        for index in (pages.unswept.get()..end).rev() {
            let page = all[index];
            let free = page.blocks().rev().filter(|block| block.stamp() == unlisted);
            if page.blocks().all(|block| block.stamp() == unlisted) {
                pages.blocks.update(|blocks| blocks - page.len());
                // SAFETY: it was allocated so, and neither an object nor a list is in it.
                unsafe { alloc::dealloc(all.swap_remove(index).start.as_ptr(), page.layout()) };
            } else {
                // SAFETY: their stamp says that they are free and on no list.
                free.for_each(|block| unsafe { self.give_back(block, page.pool) });
            }
        }
        pages.trimmed_at.set(all.len());
    }
}

impl Drop for Pools {
    fn drop(&mut self) {
        for page in self.pages.iter_mut().flat_map(|pages| pages.all.get_mut().iter()) {
            // SAFETY: it was allocated so, and `Owner` drops a runtime only once its heap is empty.
            unsafe { alloc::dealloc(page.start.as_ptr(), page.layout()) };
        }
    }
}
