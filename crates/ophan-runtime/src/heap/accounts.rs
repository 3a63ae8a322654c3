//! Who pays for memory. Every allocation is charged to an account with a limit, and refunded to the same one.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::object::FLAG_BITS;
use crate::{Exception, Fault, Header, Object, Runtime};

const ACCOUNTS: usize = 1 << (u16::BITS - FLAG_BITS);
/// No account may hold more. Even if all of it is handles to one object, they leave the top bit of its count free.
const LARGEST_LIMIT: usize = 15usize.saturating_mul(1 << 30);

/// How many times its limit an account may hold in a reload: for its objects, and for copies that may be larger.
const ROOM_FOR_COPIES: usize = 4;

/// Who pays for an allocation: the game, or one mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AccountId(u16);

impl AccountId {
    /// Literals and other constants of compiled code.
    const ENGINE: Self = Self(0);
    pub const MAIN: Self = Self(1);

    #[inline]
    pub(crate) fn of(header: &Header) -> Self {
        Self(header.tags.get() >> FLAG_BITS)
    }

    pub(crate) fn bits(self) -> u64 {
        self.0.into()
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits as u16)
    }

    /// The tags that a new object of this account starts with.
    #[inline]
    pub(super) fn tags(self) -> u16 {
        self.0 << FLAG_BITS
    }
}

#[derive(Clone, Default)]
struct Account {
    used: Cell<usize>,
    limit: Cell<usize>,
}

pub(super) struct Accounts {
    all: Box<[Account; ACCOUNTS]>,
    count: Cell<u16>,
    pub current: Cell<AccountId>,
    /// Bytes held by all accounts but the engine's.
    pub used: Cell<usize>,
}

impl Accounts {
    pub fn new() -> Self {
        let all = vec![Account::default(); ACCOUNTS].into_boxed_slice();
        let accounts = Self {
            all: all.try_into().ok().expect("the length is `ACCOUNTS`"),
            count: Cell::new(2),
            current: Cell::new(AccountId::MAIN),
            used: Cell::new(0),
        };
        accounts.account(AccountId::ENGINE).limit.set(LARGEST_LIMIT);
        accounts.account(AccountId::MAIN).limit.set(LARGEST_LIMIT);
        accounts
    }

    #[inline]
    fn account(&self, id: AccountId) -> &Account {
        &self.all[usize::from(id.0) % ACCOUNTS]
    }

    #[inline]
    pub fn charge(&self, id: AccountId, bytes: usize) -> Result<(), Fault> {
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
    pub fn refund(&self, id: AccountId, bytes: usize) {
        let account = self.account(id);
        account.used.set(account.used.get() - bytes);
        self.used.set(self.used.get().wrapping_sub(bytes));
    }

    /// How much more the current account may take.
    pub fn headroom(&self) -> usize {
        let account = self.account(self.current.get());
        account.limit.get().saturating_sub(account.used.get())
    }

    /// The bytes that all accounts hold, the engine's too.
    pub fn total(&self) -> usize {
        self.all[..usize::from(self.count.get())].iter().map(|account| account.used.get()).sum()
    }

    pub fn for_engine<R>(&self, allocate: impl FnOnce() -> R) -> R {
        let (account, used) = (self.current.replace(AccountId::ENGINE), self.used.get());
        let result = allocate();
        self.current.set(account);
        self.used.set(used);
        result
    }
}

impl Runtime {
    /// Opens another account, unless there are 4,095 already.
    pub fn new_account(&self, limit: usize) -> Option<AccountId> {
        let id = AccountId(self.heap.accounts.count.get());
        (usize::from(id.0) < ACCOUNTS).then(|| {
            self.heap.accounts.count.set(id.0 + 1);
            self.set_memory_limit(id, limit);
            id
        })
    }

    /// A limit above 15 GiB counts as that.
    pub fn set_memory_limit(&self, account: AccountId, bytes: usize) {
        self.heap.accounts.account(account).limit.set(bytes.min(LARGEST_LIMIT));
    }

    pub fn memory_used(&self, account: AccountId) -> usize {
        self.heap.accounts.account(account).used.get()
    }

    pub(crate) fn paying_account(&self) -> AccountId {
        self.heap.accounts.current.get()
    }

    /// Charges what is allocated from now on to `account`, and gives the account that paid so far.
    pub fn switch_account(&self, account: AccountId) -> AccountId {
        self.heap.accounts.current.replace(account)
    }

    /// Runs `work` at the expense of the account that pays for `object`.
    pub fn at_expense_of<R>(&self, object: &Object, work: impl FnOnce() -> R) -> R {
        let outer = self.switch_account(AccountId::of(object.header()));
        let result = work();
        self.switch_account(outer);
        result
    }

    /// Runs a reload's `work`, which must not fail because some other party than the main one is near its limit.
    pub fn with_room_for_copies<R>(&self, work: impl FnOnce() -> R) -> R {
        let accounts = &self.heap.accounts;
        let others = &accounts.all[usize::from(AccountId::MAIN.0) + 1..usize::from(accounts.count.get())];
        let raise = |it: &Account| it.limit.replace(it.limit.get().saturating_mul(ROOM_FOR_COPIES).min(LARGEST_LIMIT));
        let limits: Vec<_> = others.iter().map(raise).collect();
        let result = work();
        others.iter().zip(limits).for_each(|(account, limit)| account.limit.set(limit));
        result
    }

    /// Refuses if the current account could not pay for `bytes`. For work that needs memory only for a moment.
    pub fn check_memory(&self, bytes: usize) -> Result<(), Exception> {
        if bytes > self.heap.headroom() { Err(Fault::OutOfMemory.into()) } else { Ok(()) }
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
        Self { runtime: runtime.into(), account: runtime.heap.accounts.current.get(), bytes: 0 }
    }

    fn runtime(&self) -> &Runtime {
        // SAFETY: our pin keeps the runtime allocated.
        unsafe { self.runtime.as_ref() }
    }

    /// Changes the amount. Where that is refused, it stays as it was.
    pub fn set(&mut self, bytes: usize) -> Result<(), Exception> {
        match bytes.checked_sub(self.bytes) {
            Some(0) => {}
            Some(more) => self.runtime().heap.accounts.charge(self.account, more)?,
            None => self.runtime().heap.accounts.refund(self.account, self.bytes - bytes),
        }
        self.bytes = bytes;
        Ok(())
    }

    /// As `set`, for memory that is allocated anew: the account that pays now takes all of it over.
    #[doc(hidden)]
    pub fn renew(&mut self, bytes: usize) -> Result<(), Exception> {
        if self.account == self.runtime().heap.accounts.current.get() {
            return self.set(bytes);
        }
        let mut new = Self::new(self.runtime());
        new.set(bytes)?;
        *self = new;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.runtime().heap.accounts.refund(self.account, self.bytes);
        self.runtime().unpin();
    }
}
