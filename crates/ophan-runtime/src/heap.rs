//! Memory for objects: size-class pools, and the accounts that pay for them.
//!
//! Objects that can be part of a cycle have pools of their own, whose pages are the collector's list of them. So
//! being collectable costs an object nothing when it is made or freed.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use crate::object::FLAG_BITS;
use crate::{Class, Exception, Fault, Header, Object, Runtime};

const GRAIN: usize = 16;
/// Sizes up to this have a pool for each multiple of `GRAIN`. Above it, objects of a fixed size have a pool for
/// each power of two, and strings and buffers come from the system.
pub(crate) const SMALL: usize = 512;
const POOLS: usize = 64;
const PAGE: usize = 16 << 10;
const PAGES_BETWEEN_TRIMS: usize = (64 << 20) / PAGE;
const ACCOUNTS: usize = 1 << (u16::BITS - FLAG_BITS);
/// No account may hold more, which keeps an object's count far from overflowing.
const LARGEST_LIMIT: usize = (u32::MAX as usize).saturating_mul(4);

/// Who pays for an allocation: the game, or one mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccountId(u16);

impl AccountId {
    /// Literals and other constants of compiled code.
    const ENGINE: Self = Self(0);
    pub const MAIN: Self = Self(1);
}

#[derive(Clone, Default)]
struct Account {
    used: Cell<usize>,
    limit: Cell<usize>,
}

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

/// A header with a count of zero, and the next free block where the class was.
#[repr(C)]
struct FreeBlock {
    state: [u32; 2],
    next: Option<NonNull<FreeBlock>>,
}

/// A dying object has a count of zero too, but never has all its flags set.
const FREE: [u32; 2] = [0, u32::MAX];

#[derive(Clone, Copy)]
pub(crate) struct Page {
    start: NonNull<u8>,
    pool: Pool,
    pub blocks: usize,
}

impl Page {
    fn layout(self) -> Layout {
        Layout::from_size_align(self.pool.size() * self.blocks, GRAIN)
            .expect("a page is smaller than the address space")
    }

    /// Every block, free or not.
    pub fn blocks(self) -> impl DoubleEndedIterator<Item = NonNull<Header>> {
        // SAFETY: the page has that many blocks.
        (0..self.blocks).map(move |index| unsafe { self.start.add(index * self.pool.size()) }.cast())
    }
}

pub(crate) struct Heap {
    free: [Cell<Option<NonNull<FreeBlock>>>; 2 * POOLS],
    pub tracked_pages: RefCell<Vec<Page>>,
    pub other_pages: RefCell<Vec<Page>>,
    /// For the other pages and for the tracked ones: how many there are when empty ones are next looked for.
    trim_at: [Cell<usize>; 2],
    accounts: Box<[Account; ACCOUNTS]>,
    account_count: Cell<u16>,
    current: Cell<AccountId>,
    /// Bytes held by all accounts but the engine's. This drives the collector.
    pub used: Cell<usize>,
}

impl Heap {
    pub fn new() -> Self {
        let accounts = vec![Account::default(); ACCOUNTS].into_boxed_slice();
        let heap = Self {
            free: [const { Cell::new(None) }; 2 * POOLS],
            tracked_pages: RefCell::default(),
            other_pages: RefCell::default(),
            trim_at: [const { Cell::new(PAGES_BETWEEN_TRIMS) }; 2],
            accounts: accounts.try_into().ok().expect("the length is `ACCOUNTS`"),
            account_count: Cell::new(2),
            current: Cell::new(AccountId::MAIN),
            used: Cell::new(0),
        };
        heap.account(AccountId::ENGINE).limit.set(LARGEST_LIMIT);
        heap.account(AccountId::MAIN).limit.set(LARGEST_LIMIT);
        heap
    }

    #[inline]
    fn account(&self, id: AccountId) -> &Account {
        &self.accounts[usize::from(id.0) % ACCOUNTS]
    }

    #[inline]
    fn charge(&self, id: AccountId, bytes: usize) -> Result<(), Fault> {
        let account = self.account(id);
        let used = account.used.get().saturating_add(bytes);
        if used > account.limit.get() {
            return Err(Fault::OutOfMemory);
        }
        account.used.set(used);
        self.used.set(self.used.get().wrapping_add(bytes));
        Ok(())
    }

    #[inline]
    fn refund(&self, id: AccountId, bytes: usize) {
        let account = self.account(id);
        account.used.set(account.used.get() - bytes);
        self.used.set(self.used.get().wrapping_sub(bytes));
    }

    /// How much more the current account may take.
    pub fn headroom(&self) -> usize {
        let account = self.account(self.current.get());
        account.limit.get().saturating_sub(account.used.get())
    }

    pub fn is_empty(&self) -> bool {
        self.accounts[..usize::from(self.account_count.get())].iter().all(|account| account.used.get() == 0)
    }

    /// Allocates for compiled code. When that happens depends on the back end, so it must not move the collector.
    pub fn for_engine<R>(&self, allocate: impl FnOnce() -> R) -> R {
        let (account, used) = (self.current.replace(AccountId::ENGINE), self.used.get());
        let result = allocate();
        self.current.set(account);
        self.used.set(used);
        result
    }

    /// Gives an object whose bytes after the header are not initialised.
    #[inline]
    pub fn allocate(&self, class: &Class, pool: Pool) -> Result<NonNull<Header>, Fault> {
        let list = &self.free[usize::from(pool.index) % (2 * POOLS)];
        let block = match list.get() {
            Some(block) => block,
            None => self.add_page(pool, class.runtime())?,
        };
        self.charge(self.current.get(), pool.size())?;
        // SAFETY: blocks on a free list are ours, and start with a `FreeBlock`.
        unsafe {
            list.set(block.as_ref().next);
            Ok(self.start_object(block.cast(), class))
        }
    }

    /// As `allocate`, for a string or a buffer. `size` comes from `round_size`.
    #[inline]
    pub fn allocate_sized(&self, class: &Class, size: usize) -> Result<NonNull<Header>, Fault> {
        if size <= SMALL {
            return self.allocate(class, Pool::new(size, false));
        }
        let layout = Layout::from_size_align(size, GRAIN).map_err(|_| Fault::OutOfMemory)?;
        self.charge(self.current.get(), size)?;
        // SAFETY: the size is not zero.
        let Some(block) = NonNull::new(unsafe { alloc::alloc(layout) }) else {
            self.refund(self.current.get(), size);
            return Err(Fault::OutOfMemory);
        };
        // SAFETY: the block is new, and larger than a header.
        Ok(unsafe { self.start_object(block.cast(), class) })
    }

    #[inline]
    pub fn round_size(size: usize) -> usize {
        size.next_multiple_of(GRAIN)
    }

    /// # Safety
    /// `block` must be unused memory with room for a header.
    #[inline]
    unsafe fn start_object(&self, block: NonNull<Header>, class: &Class) -> NonNull<Header> {
        let tags = Cell::new(self.current.get().0 << FLAG_BITS);
        // SAFETY: the caller's promise.
        unsafe { block.write(Header { count: Cell::new(1), tags, seen: Cell::new(0), class: class.into() }) };
        block
    }

    /// # Safety
    /// `header` must come from `allocate` with this pool, and is not used again.
    #[inline]
    pub unsafe fn free(&self, header: NonNull<Header>, pool: Pool) {
        // SAFETY: the caller gives the block up.
        unsafe {
            self.refund(AccountId(header.as_ref().tags.get() >> FLAG_BITS), pool.size());
            self.add_to_free_list(header, pool);
        }
    }

    /// # Safety
    /// `header` must come from `allocate_sized` with this size, and is not used again.
    #[inline]
    pub unsafe fn free_sized(&self, header: NonNull<Header>, size: usize) {
        // SAFETY: the same choice, and the same layout, as in `allocate_sized`.
        unsafe {
            if size <= SMALL {
                return self.free(header, Pool::new(size, false));
            }
            self.refund(AccountId(header.as_ref().tags.get() >> FLAG_BITS), size);
            alloc::dealloc(header.as_ptr().cast(), Layout::from_size_align_unchecked(size, GRAIN));
        }
    }

    #[cold]
    fn add_page(&self, pool: Pool, runtime: &Runtime) -> Result<NonNull<FreeBlock>, Fault> {
        let mut pages = if pool.is_tracked() { &self.tracked_pages } else { &self.other_pages }.borrow_mut();
        let trim_at = &self.trim_at[usize::from(pool.is_tracked())];
        if pages.len() >= trim_at.get() && (!pool.is_tracked() || runtime.is_collector_idle()) {
            self.trim(&mut pages);
            trim_at.set(pages.len() + PAGES_BETWEEN_TRIMS.max(pages.len() / 4));
        }
        let mut page = Page { start: NonNull::dangling(), pool, blocks: (PAGE / pool.size()).max(1) };
        // SAFETY: the size is not zero.
        page.start = NonNull::new(unsafe { alloc::alloc(page.layout()) }).ok_or(Fault::OutOfMemory)?;
        // SAFETY: the page is new.
        page.blocks().rev().for_each(|block| unsafe { self.add_to_free_list(block, pool) });
        pages.push(page);
        Ok(page.start.cast())
    }

    /// Gives empty pages back, so that what one size class no longer needs can serve another.
    fn trim(&self, pages: &mut Vec<Page>) {
        if self.used.get() > pages.len() * PAGE / 4 * 3 {
            return;
        }
        // SAFETY: each block starts with a header or a `FreeBlock`.
        let is_free = |block: &NonNull<Header>| unsafe { block.cast::<[u32; 2]>().read() } == FREE;
        pages.iter().for_each(|page| self.free[usize::from(page.pool.index)].set(None));
        pages.retain(|page| {
            let is_used = !page.blocks().all(|block| is_free(&block));
            // SAFETY: only free blocks are touched, and no list leads to them any more.
            unsafe {
                if is_used {
                    page.blocks().filter(is_free).for_each(|block| self.add_to_free_list(block, page.pool));
                } else {
                    alloc::dealloc(page.start.as_ptr(), page.layout());
                }
            }
            is_used
        });
    }

    /// # Safety
    /// The block must be of that pool, and unused.
    #[inline]
    unsafe fn add_to_free_list(&self, block: NonNull<Header>, pool: Pool) {
        let list = &self.free[usize::from(pool.index) % (2 * POOLS)];
        // SAFETY: the caller's promise.
        unsafe { block.cast().write(FreeBlock { state: FREE, next: list.get() }) };
        list.set(Some(block.cast()));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for page in self.tracked_pages.get_mut().iter().chain(self.other_pages.get_mut().iter()) {
            // SAFETY: `add_page` allocated it so, and `Owner` drops a runtime only once its heap is empty.
            unsafe { alloc::dealloc(page.start.as_ptr(), page.layout()) };
        }
    }
}

impl Runtime {
    /// Opens another account, unless there are 4,095 already.
    pub fn new_account(&self, limit: usize) -> Option<AccountId> {
        let id = AccountId(self.heap.account_count.get());
        (usize::from(id.0) < ACCOUNTS).then(|| {
            self.heap.account_count.set(id.0 + 1);
            self.set_memory_limit(id, limit);
            id
        })
    }

    /// A limit above 16 GiB counts as that.
    pub fn set_memory_limit(&self, account: AccountId, bytes: usize) {
        self.heap.account(account).limit.set(bytes.min(LARGEST_LIMIT));
    }

    pub fn memory_used(&self, account: AccountId) -> usize {
        self.heap.account(account).used.get()
    }

    /// Charges what is allocated from now on to `account`, and gives the account that paid so far.
    pub fn switch_account(&self, account: AccountId) -> AccountId {
        self.heap.current.replace(account)
    }

    /// Runs `work` at the expense of the account that pays for `object`.
    pub fn at_expense_of<R>(&self, object: &Object, work: impl FnOnce() -> R) -> R {
        let outer = self.switch_account(AccountId(object.header().tags.get() >> FLAG_BITS));
        let result = work();
        self.switch_account(outer);
        result
    }

    /// Refuses if the current account could not pay for `bytes`. For work that needs memory only for a moment.
    pub fn check_memory(&self, bytes: usize) -> Result<(), Exception> {
        if bytes > self.heap.headroom() { Err(Fault::OutOfMemory.into()) } else { Ok(()) }
    }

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

/// Memory that a bound type holds outside the script heap, charged to an account until this is dropped.
pub struct Charge {
    runtime: NonNull<Runtime>,
    account: AccountId,
    bytes: usize,
}

#[deny(missing_docs)]
impl Charge {
    #[doc(hidden)]
    pub fn new(runtime: &Runtime) -> Self {
        runtime.pin();
        Self { runtime: runtime.into(), account: runtime.heap.current.get(), bytes: 0 }
    }

    fn runtime(&self) -> &Runtime {
        // SAFETY: our pin keeps the runtime allocated.
        unsafe { self.runtime.as_ref() }
    }

    /// Changes the amount. Where that is refused, it stays as it was.
    pub fn set(&mut self, bytes: usize) -> Result<(), Exception> {
        match bytes.checked_sub(self.bytes) {
            Some(0) => {}
            Some(more) => self.runtime().heap.charge(self.account, more)?,
            None => self.runtime().heap.refund(self.account, self.bytes - bytes),
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.runtime().heap.refund(self.account, self.bytes);
        self.runtime().unpin();
    }
}
