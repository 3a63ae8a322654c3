//! Memory for objects: it comes from [`pools`] or, in a checking mode, from [`checked`], and [`accounts`] pay for it.

mod accounts;
mod checked;
mod pools;

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use self::accounts::Accounts;
pub use self::accounts::{AccountId, Charge};
use self::checked::Checked;
pub use self::checked::HeapChecks;
pub(crate) use self::pools::{Block, Pool, Walk};
use self::pools::{GRAIN, Pools, SMALL};
use crate::{Class, Fault, Header, Object, Runtime};

pub(crate) struct Heap {
    /// In a checking mode they stay empty, which sends every allocation the slow way.
    pools: Pools,
    checked: Option<Box<Checked>>,
    accounts: Accounts,
}

impl Heap {
    pub fn new(checks: HeapChecks) -> Self {
        let checked = (checks != HeapChecks::default()).then(|| Box::new(Checked::new(checks)));
        Self { pools: Pools::new(), checked, accounts: Accounts::new() }
    }

    /// Bytes held by all accounts but the engine's. This drives the collector.
    #[inline]
    pub fn used(&self) -> usize {
        self.accounts.used.get()
    }

    /// As `used`, with the engine's.
    pub fn total(&self) -> usize {
        self.accounts.total()
    }

    /// How much more the current account may take.
    pub fn headroom(&self) -> usize {
        self.accounts.headroom()
    }

    /// Allocates for compiled code. When that happens depends on the back end, so it must not move the collector.
    pub fn for_engine<R>(&self, allocate: impl FnOnce() -> R) -> R {
        self.accounts.for_engine(allocate)
    }

    /// The pools that list the objects.
    #[inline]
    pub fn pools(&self) -> &Pools {
        self.checked.as_ref().map_or(&self.pools, |checked| &checked.stand_ins)
    }

    /// Where a collectable object of this heap is listed.
    #[inline]
    pub fn block_of(&self, object: &Object) -> Block {
        debug_assert!(object.class().pool.is_tracked());
        match &self.checked {
            // SAFETY: only strings and buffers can lie outside the pages, and they are not collectable.
            None => unsafe { Block::of(object.pointer()) },
            Some(checked) => checked.block_of(object.pointer()),
        }
    }

    /// Gives an object whose bytes after the header are not initialised.
    #[inline]
    pub fn allocate(&self, class: &Class, pool: Pool) -> Result<NonNull<Header>, Fault> {
        self.accounts.charge(self.accounts.current.get(), pool.size())?;
        let memory = match self.pools.take(pool) {
            Some(block) => block.memory(),
            None => self.find_memory(pool, class.runtime())?,
        };
        // SAFETY: the memory is unused, and of the pool's size.
        Ok(unsafe { self.start_object(memory, class) })
    }

    /// As `allocate`, for a string or a buffer. `size` comes from `round_size`.
    #[inline]
    pub fn allocate_sized(&self, class: &Class, size: usize) -> Result<NonNull<Header>, Fault> {
        if size <= SMALL { self.allocate(class, Pool::new(size, false)) } else { self.allocate_large(class, size) }
    }

    #[inline]
    pub fn round_size(size: usize) -> usize {
        size.next_multiple_of(GRAIN)
    }

    fn allocate_large(&self, class: &Class, size: usize) -> Result<NonNull<Header>, Fault> {
        let layout = Layout::from_size_align(size, GRAIN).map_err(|_| Fault::OutOfMemory)?;
        self.accounts.charge(self.accounts.current.get(), size)?;
        // SAFETY: the size is more than a header's, and the memory is new.
        unsafe {
            let memory = match &self.checked {
                None => NonNull::new(alloc::alloc(layout).cast()),
                Some(checked) => checked.allocate(layout),
            };
            Ok(self.start_object(memory.ok_or_else(|| self.refuse(size))?, class))
        }
    }

    #[cold]
    fn find_memory(&self, pool: Pool, runtime: &Runtime) -> Result<NonNull<Header>, Fault> {
        let pools = self.pools();
        let block = pools.take(pool).or_else(|| {
            if pool.is_tracked() {
                runtime.trim_tracked_pages();
            } else if pools.needs_trim(false, self.used()) {
                // SAFETY: only the collector keeps blocks while objects are made, and none of these pages.
                unsafe { pools.trim(false) };
            }
            pools.take(pool).or_else(|| pools.take_from_new_page(pool))
        });
        let block = block.ok_or_else(|| self.refuse(pool.size()))?;
        let Some(checked) = &self.checked else { return Ok(block.memory()) };
        // SAFETY: a pool's size is not zero, the block is newly taken, and `free_checked` unlists the object.
        unsafe {
            let Some(memory) = checked.allocate(layout(pool.size())) else {
                pools.give_back(block, pool);
                return Err(self.refuse(pool.size()));
            };
            checked.list(memory, block);
            Ok(memory)
        }
    }

    /// For when the system has no memory for what was already charged.
    fn refuse(&self, size: usize) -> Fault {
        self.accounts.refund(self.accounts.current.get(), size);
        Fault::OutOfMemory
    }

    /// # Safety
    /// `memory` must be unused, with room for a header.
    #[inline]
    unsafe fn start_object(&self, memory: NonNull<Header>, class: &Class) -> NonNull<Header> {
        let tags = Cell::new(self.accounts.current.get().tags());
        // SAFETY: the caller's promise.
        unsafe { memory.write(Header { count: Cell::new(1), tags, seen: Cell::new(0), class: class.into() }) };
        memory
    }

    /// # Safety
    /// `header` must come from `allocate` with this pool, and is not used again.
    #[inline(always)]
    pub unsafe fn free(&self, header: NonNull<Header>, pool: Pool) {
        // SAFETY: the caller gives the object up, and outside the checking modes it lies in a page.
        unsafe {
            self.accounts.refund(AccountId::of(header.as_ref()), pool.size());
            match &self.checked {
                None => self.pools.give_back(Block::of(header), pool),
                Some(checked) => free_checked(checked, header, pool),
            }
        }
    }

    /// # Safety
    /// `header` must come from `allocate_sized` with this size, and is not used again.
    #[inline]
    pub unsafe fn free_sized(&self, header: NonNull<Header>, size: usize) {
        // SAFETY: the same choice as in `allocate_sized`.
        unsafe { if size <= SMALL { self.free(header, Pool::new(size, false)) } else { self.free_large(header, size) } }
    }

    /// # Safety
    /// `header` must come from `allocate_large` with this size, and is not used again.
    #[inline(never)]
    unsafe fn free_large(&self, header: NonNull<Header>, size: usize) {
        // SAFETY: the same allocator, and the same layout, as in `allocate_large`.
        unsafe {
            self.accounts.refund(AccountId::of(header.as_ref()), size);
            match &self.checked {
                None => alloc::dealloc(header.as_ptr().cast(), layout(size)),
                Some(checked) => checked.free(header, layout(size)),
            }
        }
    }
}

/// # Safety
/// As for [`Heap::free`].
#[cold]
unsafe fn free_checked(checked: &Checked, header: NonNull<Header>, pool: Pool) {
    // SAFETY: `find_memory` allocated and listed it so.
    unsafe {
        checked.unlist(header, pool);
        checked.free(header, layout(pool.size()));
    }
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, GRAIN).expect("an object is smaller than the address space")
}

impl Runtime {
    /// Allocates a zeroed object of a fixed size. The collector takes its steps here, so destructors may run.
    #[inline]
    pub(crate) fn allocate(&self, class: &Class) -> Result<Object, Fault> {
        self.collect_if_due();
        let header = self.heap.allocate(class, class.pool).or_else(|_| self.allocate_after_collecting(class))?;
        let words = header.cast::<[u64; 2]>();
        for index in 1..class.pool.size() / GRAIN {
            // SAFETY: the block has that size. Being volatile keeps a few stores from becoming a call to `memset`.
            unsafe { words.add(index).cast::<u128>().write_volatile(0) };
        }
        // SAFETY: the object is new, with a count of one.
        Ok(unsafe { Object::from_header(header) })
    }

    #[cold]
    fn allocate_after_collecting(&self, class: &Class) -> Result<NonNull<Header>, Fault> {
        self.collect_for_room();
        self.heap.allocate(class, class.pool)
    }
}
