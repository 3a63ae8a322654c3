//! The header of every heap object, and the counted pointer to one.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::rc::Rc;

use crate::{Class, Runtime, destroy};

#[repr(C)]
pub struct Header {
    /// Zero only while the object is being destroyed, and in a free block. The top bit is [`WATCHED`].
    pub(crate) count: Cell<u32>,
    /// [`Flag`]s in the low bits, and above them the account that pays for the object.
    pub(crate) tags: Cell<u16>,
    /// How many handles the collector has seen to this object.
    pub(crate) seen: Cell<u16>,
    pub(crate) class: NonNull<Class>,
}

#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Destructed = 1,
    HasWeak = 2,
    Marked = 4,
    OnTrial = 8,
}

pub(crate) const FLAG_BITS: u32 = 4;

/// Makes the count of an object on trial negative, so that every release of it goes to `destroy`.
const WATCHED: u32 = 1 << 31;
/// With the most that a script can add, that is still less than `WATCHED`.
pub(crate) const MOST_HANDLES_ON_TRIAL: u32 = 1 << 26;

impl Header {
    pub const COUNT_OFFSET: u32 = std::mem::offset_of!(Self, count) as u32;
    pub const CLASS_OFFSET: u32 = std::mem::offset_of!(Self, class) as u32;

    #[inline]
    pub fn class(&self) -> &Class {
        // SAFETY: a runtime keeps its classes for as long as any of its objects exists; see `Owner`.
        unsafe { self.class.as_ref() }
    }

    #[inline]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.tags.get() & flag as u16 != 0
    }

    #[inline]
    pub(crate) fn set(&self, flag: Flag, on: bool) {
        self.tags.set(if on { self.tags.get() | flag as u16 } else { self.tags.get() & !(flag as u16) });
    }

    #[inline]
    pub(crate) fn handles(&self) -> u32 {
        if self.has(Flag::OnTrial) { self.count.get() & !WATCHED } else { self.count.get() }
    }

    /// Does nothing unless the object is on trial.
    #[inline]
    pub(crate) fn set_watched(&self, on: bool) {
        self.count.set(self.handles() | if on && self.has(Flag::OnTrial) { WATCHED } else { 0 });
    }

    /// Scripts cannot get near these limits, as their handles take memory; a host that forgets clones could.
    #[cold]
    fn check_count(&self) {
        let most = if self.has(Flag::OnTrial) { MOST_HANDLES_ON_TRIAL } else { WATCHED };
        assert!(self.handles() < most, "too many handles to one object");
    }
}

/// One count of a heap object. In a slot, an `Option<Object>` is a string, a handle or an object.
#[repr(transparent)]
#[derive(Debug, PartialEq, Eq)]
pub struct Object(NonNull<Header>);

#[deny(missing_docs)]
impl Object {
    /// Takes over the count that a slot holds.
    ///
    /// # Safety
    /// `bits` must be zero, or a live object with a count that the caller gives up.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_bits(bits: u64) -> Option<Self> {
        NonNull::new(bits as *mut Header).map(Self)
    }

    /// Adds a count to what a slot holds.
    ///
    /// # Safety
    /// `bits` must be zero or a live object.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn retain_bits(bits: u64) -> Option<Self> {
        // SAFETY: the count is only looked at, never given up.
        let borrowed = ManuallyDrop::new(unsafe { Self::from_bits(bits) });
        (*borrowed).clone()
    }

    /// Views a slot, without touching the count.
    ///
    /// # Safety
    /// The slot must hold zero or an object that stays alive while it is borrowed.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn in_slot(slot: &u64) -> Option<&Self> {
        // SAFETY: `Option<Object>` is a nullable pointer, which fits a slot on the little-endian targets we support.
        unsafe { &*std::ptr::from_ref(slot).cast::<Option<Self>>() }.as_ref()
    }

    /// # Safety
    /// As for `from_bits`.
    #[inline]
    pub(crate) unsafe fn from_header(header: NonNull<Header>) -> Self {
        Self(header)
    }

    /// The pointer, with its count.
    #[doc(hidden)]
    #[inline]
    pub fn into_bits(self) -> u64 {
        ManuallyDrop::new(self).bits()
    }

    /// How many hold it, this included.
    pub fn count(&self) -> u32 {
        self.header().handles()
    }

    /// A number that no other live object has. A reload may change it.
    #[inline]
    pub fn address(&self) -> usize {
        self.0.addr().get()
    }

    /// The pointer, without a count.
    #[doc(hidden)]
    #[inline]
    pub fn bits(&self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline]
    pub(crate) fn pointer(&self) -> NonNull<Header> {
        self.0
    }

    /// The address `offset` bytes into the object.
    #[inline]
    pub(crate) fn at(&self, offset: usize) -> *mut u8 {
        self.0.as_ptr().cast::<u8>().wrapping_add(offset)
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: our count keeps the object alive.
        unsafe { self.0.as_ref() }
    }

    #[doc(hidden)]
    #[inline]
    pub fn class(&self) -> &Class {
        self.header().class()
    }

    #[inline]
    pub(crate) fn runtime(&self) -> &Runtime {
        self.class().runtime()
    }

    #[inline]
    pub(crate) fn is_unique(&self) -> bool {
        self.header().count.get() == 1
    }

    /// A way to find it again that does not keep it alive.
    pub fn downgrade(&self) -> WeakObject {
        self.header().set(Flag::HasWeak, true);
        let mut table = self.runtime().weak.borrow_mut();
        table.entry(self.0).or_insert_with(|| WeakObject(Rc::new(Cell::new(Some(self.0))))).clone()
    }
}

impl Clone for Object {
    #[inline]
    fn clone(&self) -> Self {
        let count = &self.header().count;
        if count.get() >= MOST_HANDLES_ON_TRIAL {
            self.header().check_count();
        }
        count.set(count.get() + 1);
        Self(self.0)
    }
}

impl Drop for Object {
    #[inline]
    fn drop(&mut self) {
        let count = &self.header().count;
        count.set(count.get() - 1);
        if count.get().cast_signed() <= 0 {
            // SAFETY: a count was just given up.
            unsafe { destroy::destroy(self.0) }
        }
    }
}

/// Finds an object for as long as something else keeps it alive.
#[derive(Clone, Debug)]
pub struct WeakObject(Rc<Cell<Option<NonNull<Header>>>>);

#[deny(missing_docs)]
impl WeakObject {
    /// The object, unless it has died.
    #[inline]
    pub fn upgrade(&self) -> Option<Object> {
        // SAFETY: `expire` empties the cell the moment the object's count reaches zero.
        let object = unsafe { Object::retain_bits(self.0.get()?.as_ptr() as u64) }?;
        (!object.header().has(Flag::OnTrial) || object.runtime().collector.watch.lets_revive(&object)).then_some(object)
    }

    /// Whether both were made from the same object, even if that is gone.
    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Makes the weak references to one object find another, unless that has some of its own.
    pub(crate) fn redirect(from: &Object, to: &Object) {
        if !from.header().has(Flag::HasWeak) || to.header().has(Flag::HasWeak) {
            return;
        }
        let mut table = from.runtime().weak.borrow_mut();
        if let Some(weak) = table.remove(&from.0) {
            weak.0.set(Some(to.0));
            table.insert(to.0, weak);
            from.header().set(Flag::HasWeak, false);
            to.header().set(Flag::HasWeak, true);
        }
    }

    #[inline]
    pub(crate) fn expire(header: &Header) {
        if header.has(Flag::HasWeak) {
            Self::remove(header);
        }
    }

    fn remove(header: &Header) {
        header.set(Flag::HasWeak, false);
        if let Some(weak) = header.class().runtime().weak.borrow_mut().remove(&NonNull::from(header)) {
            weak.0.set(None);
        }
    }
}
