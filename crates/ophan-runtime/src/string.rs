//! Strings: counted bytes, shared on copy, and changed in place only when unshared. Null is the empty string.

use std::cell::RefCell;
use std::ptr::NonNull;

use crate::heap::Heap;
use crate::layout::HEADER_SIZE;
use crate::{Exception, Fault, Header, Object, Runtime};

pub const LENGTH_OFFSET: u32 = HEADER_SIZE;
pub const BYTES_OFFSET: u32 = HEADER_SIZE + size_of::<Extent>() as u32;

/// How many bytes the library may copy, compare or search for one unit of fuel.
pub const BYTES_PER_FUEL: usize = 32;
/// Every string has this many initialised bytes, whatever its length, so that most comparisons take one step.
pub const WORD: usize = size_of::<u64>();

/// Positions in a string are `int`s.
const LONGEST: usize = i32::MAX as usize;

/// A string that grows is likely to grow again, so it gets as much room as it had, and at least this.
const LEAST_ROOM: usize = 16;
/// One that only gets the pieces of one expression may then be kept for long, so it gets no more than this.
const MOST_ROOM_FOR_PIECES: usize = 64;

#[repr(C)]
struct Extent {
    length: u32,
    capacity: u32,
}

/// The strings of one byte, each made once. The language has no other type for a letter.
pub(crate) struct Letters(RefCell<[ScriptString; 256]>);

impl Default for Letters {
    fn default() -> Self {
        Self(RefCell::new([const { ScriptString(None) }; 256]))
    }
}

impl Letters {
    #[inline]
    fn get(&self, runtime: &Runtime, byte: u8) -> Result<ScriptString, Exception> {
        let known = self.0.borrow()[usize::from(byte)].clone();
        if known.0.is_some() { Ok(known) } else { self.make(runtime, byte) }
    }

    #[cold]
    fn make(&self, runtime: &Runtime, byte: u8) -> Result<ScriptString, Exception> {
        let letter = runtime.heap.for_engine(|| ScriptString::new(runtime, &[byte]))?;
        self.0.borrow_mut()[usize::from(byte)] = letter.clone();
        Ok(letter)
    }

    pub fn clear(&self) {
        self.0.borrow_mut().fill(ScriptString::default());
    }
}

/// A script's `string`: bytes that are cheap to copy.
#[repr(transparent)]
#[derive(Clone, Default)]
pub struct ScriptString(Option<Object>);

#[deny(missing_docs)]
impl ScriptString {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(runtime: &Runtime, bytes: &[u8]) -> Result<Self, Exception> {
        Self::concat(runtime, &[bytes])
    }

    /// As `new`, for a running script. It may give a string that is shared.
    #[doc(hidden)]
    #[inline(always)]
    pub fn piece(runtime: &Runtime, bytes: &[u8]) -> Result<Self, Exception> {
        if let [byte] = *bytes { runtime.links.letters.get(runtime, byte) } else { Self::new(runtime, bytes) }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn concat(runtime: &Runtime, pieces: &[&[u8]]) -> Result<Self, Exception> {
        let length = pieces.iter().fold(0usize, |sum, piece| sum.saturating_add(piece.len()));
        let mut string = Self::with_capacity(runtime, length)?;
        for piece in pieces {
            // SAFETY: the string is new, with room for all the pieces.
            unsafe { string.append_unchecked(piece) };
        }
        Ok(string)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn with_capacity(runtime: &Runtime, capacity: usize) -> Result<Self, Exception> {
        if capacity == 0 {
            return Ok(Self(None));
        }
        if capacity > LONGEST {
            return Err(Fault::OutOfMemory.into());
        }
        let size = Heap::round_size(BYTES_OFFSET as usize + capacity);
        let header = runtime.heap.allocate_sized(&runtime.builtin().string, size)?;
        // SAFETY: the block is new, and has room for the extent and for a word.
        unsafe {
            header.add(1).cast().write(Extent { length: 0, capacity: size as u32 - BYTES_OFFSET });
            header.byte_add(BYTES_OFFSET as usize).cast::<u64>().write(0);
            Ok(Self(Some(Object::from_header(header))))
        }
    }

    /// Takes over the count that a slot holds.
    ///
    /// # Safety
    /// `bits` must be a string whose count the caller gives up.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Object::from_bits(bits) })
    }

    /// # Safety
    /// The slot must hold a string that stays alive while it is borrowed.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn in_slot(slot: &u64) -> &Self {
        // SAFETY: `Self` is a nullable pointer.
        unsafe { &*std::ptr::from_ref(slot).cast() }
    }

    /// # Safety
    /// The slot must hold a string and own its count, as the `this` of a method that is not `const` does.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn in_slot_mut(slot: &mut u64) -> &mut Self {
        // SAFETY: `Self` is a nullable pointer.
        unsafe { &mut *std::ptr::from_mut(slot).cast() }
    }

    /// The pointer, with its count.
    #[doc(hidden)]
    #[inline]
    pub fn into_bits(self) -> u64 {
        self.0.map_or(0, Object::into_bits)
    }

    /// The pointer, without a count.
    #[doc(hidden)]
    #[inline]
    pub fn bits(&self) -> u64 {
        self.0.as_ref().map_or(0, Object::bits)
    }

    /// Its bytes, which need not be UTF-8.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        let Some(object) = &self.0 else { return &[] };
        // SAFETY: the first `length` bytes are initialised, and change only through `&mut` to the only count.
        unsafe { std::slice::from_raw_parts(object.at(BYTES_OFFSET as usize), (*extent(object)).length as usize) }
    }

    /// A script's `==`. It takes fuel only if it has to look beyond the first word, and leaves it to the next charge
    /// to notice that there is none left.
    #[doc(hidden)]
    #[inline(always)]
    pub fn equals_for_fuel(&self, other: &Self) -> bool {
        self.equals_with(other, |string| {
            string.runtime().fuel.update(|fuel| fuel - (self.len() / BYTES_PER_FUEL) as i64)
        })
    }

    #[inline(always)]
    fn equals_with(&self, other: &Self, on_long: impl FnOnce(&Object)) -> bool {
        let (Some(a), Some(b)) = (&self.0, &other.0) else { return self.len() == other.len() };
        if a == b || self.len() != other.len() {
            return a == b;
        }
        // SAFETY: see `WORD`.
        let first_word = |string: &Object| unsafe { string.at(BYTES_OFFSET as usize).cast::<u64>().read() };
        let difference = first_word(a) ^ first_word(b);
        if difference != 0 || self.len() <= WORD {
            return difference.trailing_zeros() as usize / 8 >= self.len();
        }
        on_long(a);
        self.as_bytes() == other.as_bytes()
    }

    /// Where a table last found this string: a guess that often saves hashing it. The collector has no use for that
    /// part of a string's header.
    #[doc(hidden)]
    #[inline]
    pub fn hint(&self) -> usize {
        self.0.as_ref().map_or(0, |string| string.header().seen.get().into())
    }

    #[doc(hidden)]
    #[inline]
    pub fn set_hint(&self, position: usize) {
        self.0.iter().for_each(|string| string.header().seen.set(position as u16));
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn append(&mut self, runtime: &Runtime, bytes: &[u8]) -> Result<(), Exception> {
        self.append_with_room(runtime, bytes, usize::MAX)
    }

    /// As `append`, for a string that will soon stop growing.
    #[doc(hidden)]
    #[inline(always)]
    pub fn append_piece(&mut self, runtime: &Runtime, bytes: &[u8]) -> Result<(), Exception> {
        self.append_with_room(runtime, bytes, MOST_ROOM_FOR_PIECES)
    }

    #[inline(always)]
    fn append_with_room(&mut self, runtime: &Runtime, bytes: &[u8], most_room: usize) -> Result<(), Exception> {
        if self.0.is_none() || !bytes.is_empty() {
            self.reserve(runtime, self.len().saturating_add(bytes.len()), most_room)?;
            // SAFETY: `reserve` made it unshared, with room.
            unsafe { self.append_unchecked(bytes) };
        }
        Ok(())
    }

    /// Cuts the string, or pads it with zeros.
    #[doc(hidden)]
    pub fn resize(&mut self, runtime: &Runtime, length: usize) -> Result<(), Exception> {
        let old = self.len();
        if length < old && !self.0.as_ref().is_some_and(Object::is_unique) {
            *self = Self::new(runtime, &self[..length])?;
            return Ok(());
        }
        self.reserve(runtime, length, usize::MAX)?;
        if let Some(object) = &self.0 {
            // SAFETY: it is unshared, with room for `length` bytes.
            unsafe {
                object.at(BYTES_OFFSET as usize + old).write_bytes(0, length.saturating_sub(old));
                (*extent(object)).length = length as u32;
            }
        }
        Ok(())
    }

    /// The bytes, copied first if they are shared.
    #[doc(hidden)]
    pub fn make_mut(&mut self, runtime: &Runtime) -> Result<&mut [u8], Exception> {
        let length = self.len();
        self.reserve(runtime, length, usize::MAX)?;
        let Some(object) = &self.0 else { return Ok(&mut []) };
        // SAFETY: ours is the only count, and we are borrowed mutably.
        Ok(unsafe { std::slice::from_raw_parts_mut(object.at(BYTES_OFFSET as usize), length) })
    }

    /// Makes the string unshared, with room for at least `capacity` bytes.
    #[inline]
    fn reserve(&mut self, runtime: &Runtime, capacity: usize, most_room: usize) -> Result<(), Exception> {
        // SAFETY: every string has an extent.
        let fits = |object: &Object| object.is_unique() && unsafe { (*extent(object)).capacity } as usize >= capacity;
        if self.0.as_ref().is_some_and(fits) { Ok(()) } else { self.reallocate(runtime, capacity, most_room) }
    }

    fn reallocate(&mut self, runtime: &Runtime, capacity: usize, most_room: usize) -> Result<(), Exception> {
        let least = capacity.max(self.len());
        // Growing by less than a fraction would make each append near the memory limit copy everything.
        let with_room = |more: usize| if capacity > self.len() { least.max(self.len() + more) } else { least };
        let mut copy = Self::with_capacity(runtime, with_room(self.len().clamp(LEAST_ROOM, most_room)))
            .or_else(|_| Self::with_capacity(runtime, with_room(most_room.min(self.len() / 8))))?;
        // SAFETY: the copy is new, and at least as large.
        unsafe { copy.append_unchecked(self) };
        *self = copy;
        Ok(())
    }

    /// # Safety
    /// The string must be unshared, with room for `bytes`.
    #[inline(always)]
    unsafe fn append_unchecked(&mut self, bytes: &[u8]) {
        let Some(object) = &self.0 else { return };
        // SAFETY: the caller's promise. Being unshared, it is not where `bytes` come from.
        unsafe {
            let length = &mut (*extent(object)).length;
            copy_bytes(bytes, object.at((BYTES_OFFSET + *length) as usize));
            *length += bytes.len() as u32;
        }
    }
}

/// Most pieces of text are so short that calling `memcpy` takes longer than copying them.
///
/// # Safety
/// There must be room for the bytes at `to`, apart from them.
#[inline(always)]
unsafe fn copy_bytes(bytes: &[u8], to: *mut u8) {
    let length = bytes.len();
    // SAFETY: the caller's promise, and each part lies within the first `length` bytes.
    let copy =
        |start: usize, count| unsafe { to.add(start).copy_from_nonoverlapping(bytes.as_ptr().add(start), count) };
    match length {
        0 => {}
        1..4 => [0, length / 2, length - 1].into_iter().for_each(|start| copy(start, 1)),
        4..=16 => {
            let inner = length / 8 * 4;
            [0, inner, length - 4 - inner, length - 4].into_iter().for_each(|start| copy(start, 4));
        }
        _ => copy(0, length),
    }
}

#[inline]
fn extent(string: &Object) -> *mut Extent {
    string.at(LENGTH_OFFSET as usize).cast()
}

/// # Safety
/// `header` must be a string's.
#[inline]
pub(crate) unsafe fn allocated_size(header: NonNull<Header>) -> usize {
    // SAFETY: the caller's promise.
    BYTES_OFFSET as usize + unsafe { header.add(1).cast::<Extent>().as_ref() }.capacity as usize
}

impl std::ops::Deref for ScriptString {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl std::borrow::Borrow<[u8]> for ScriptString {
    #[inline]
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl PartialEq for ScriptString {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.equals_with(other, |_| ())
    }
}

impl Eq for ScriptString {}

impl std::hash::Hash for ScriptString {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

impl std::fmt::Debug for ScriptString {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}
