//! The storage of `array<T>`: unboxed elements in a counted buffer.
//!
//! A reference to an element holds a count of the buffer. So if the array outgrows that, the old buffer stays, and a
//! stale reference always points to some value of the right type. Nothing here constructs or copies an object; and
//! what is removed is released only once the array is whole again, since a destructor may use it.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::{self, NonNull};

use ophan_types::numeric::{self, Comparison};
use smallvec::SmallVec;

use crate::class::Shape;
use crate::heap::Heap;
use crate::layout::{HEADER_SIZE, Scalar};
use crate::{
    Class, Exception, Family, Fault, Header, Object, Reference, ScriptString, Trace, Tracer, TypeInfo, Value, ValueRef,
};

pub const DATA_OFFSET: u32 = HEADER_SIZE + std::mem::offset_of!(Fields, data) as u32;
pub const LENGTH_OFFSET: u32 = HEADER_SIZE + std::mem::offset_of!(Fields, length) as u32;
pub const CAPACITY_OFFSET: u32 = HEADER_SIZE + std::mem::offset_of!(Fields, capacity) as u32;
/// How far a buffer's first element is from its header. Between them is its size in bytes.
pub const BUFFER_PREFIX: u32 = HEADER_SIZE + 8;
pub(crate) const SIZE: usize = HEADER_SIZE as usize + size_of::<Fields>();

/// The most bytes that the elements of one array may take.
const LARGEST: usize = u32::MAX as usize - 64;

/// The buffer is zero from `length` to its end, but for what stale references write there. With no buffer, all three are zero.
#[repr(C)]
struct Fields {
    data: Cell<*mut u8>,
    length: Cell<u32>,
    capacity: Cell<u32>,
}

/// A script's `array<T>`.
#[repr(transparent)]
#[derive(Clone, Debug)]
pub struct Array(Object);

#[deny(missing_docs)]
impl Array {
    /// An empty array. Destructors of garbage may run first.
    ///
    /// # Panics
    /// If `class` is not an array's.
    #[doc(hidden)]
    pub fn new(class: &Class) -> Result<Self, Exception> {
        assert!(matches!(class.shape, Shape::Array { .. }), "not the class of an array");
        Ok(Self(class.runtime().allocate(class)?))
    }

    /// The object as an array, if it is one.
    #[inline]
    pub fn of(object: &Object) -> Option<&Self> {
        // SAFETY: `Self` is a transparent wrapper.
        matches!(object.class().shape, Shape::Array { .. }).then(|| unsafe { &*ptr::from_ref(object).cast() })
    }

    /// The array as an object.
    #[inline]
    pub fn object(&self) -> &Object {
        &self.0
    }

    /// The array as an object, with its count.
    #[inline]
    pub fn into_object(self) -> Object {
        self.0
    }

    /// The `T` of `array<T>`.
    #[inline]
    pub fn element_type(&self) -> &TypeInfo {
        let Shape::Array { element } = &self.0.class().shape else { unreachable!("checked when wrapped") };
        element
    }

    #[inline]
    fn fields(&self) -> &Fields {
        // SAFETY: the object is an array.
        unsafe { &*self.0.at(HEADER_SIZE as usize).cast() }
    }

    #[inline]
    fn stride(&self) -> usize {
        self.element_type().layout().size as usize
    }

    #[inline]
    fn address(&self, index: usize) -> *mut u8 {
        self.fields().data.get().wrapping_add(index * self.stride())
    }

    #[inline]
    fn checked_address(&self, index: usize) -> Result<*mut u8, Exception> {
        if index < self.len() { Ok(self.address(index)) } else { Err(Fault::IndexOutOfBounds.into()) }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.fields().length.get() as usize
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element. If it is an object, this is that very object, or null where it is not built yet.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<Value, Exception> {
        // SAFETY: an element is there.
        Ok(unsafe { self.element_type().load(self.checked_address(index)?) })
    }

    /// Shows `look` an element, which stays alive whatever becomes of the array. Cheaper than `get`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with<R>(
        &self,
        index: usize,
        look: impl FnOnce(ValueRef<'_>) -> Result<R, Exception>,
    ) -> Result<R, Exception> {
        let (ty, at) = (self.element_type(), self.checked_address(index)?);
        // SAFETY: an element is there, and `_kept` keeps it alive.
        unsafe {
            let _kept = if ty.is_counted() { Object::retain_bits(at.cast::<u64>().read()) } else { None };
            ty.peek(at, look)
        }
    }

    /// Overwrites all elements with copies of the first, and says whether they are numbers, for which it can.
    #[doc(hidden)]
    pub fn repeat_first(&self) -> bool {
        let mut done = 1;
        while !self.element_type().is_counted() && done < self.len() {
            let count = done.min(self.len() - done);
            // SAFETY: both ranges are of elements, and the first ends where the second starts, or before.
            unsafe { self.address(done).copy_from_nonoverlapping(self.address(0), count * self.stride()) };
            done += count;
        }
        !self.element_type().is_counted()
    }

    /// Copies the elements of an array of the same type and length, and says whether they are numbers, for which it can.
    #[doc(hidden)]
    pub fn copy_numbers(&self, from: &Self) -> bool {
        let can =
            ptr::eq(self.0.class(), from.0.class()) && self.len() == from.len() && !self.element_type().is_counted();
        if can && !self.is_empty() {
            // SAFETY: both have that many bytes of elements.
            unsafe { self.address(0).copy_from(from.address(0), self.len() * self.stride()) };
        }
        can
    }

    /// Gives a new array the strings or handles of another of its type, and says whether it is such a one.
    #[doc(hidden)]
    #[inline]
    pub fn share_elements(&self, from: &Self) -> Result<bool, Exception> {
        let can = ptr::eq(self.0.class(), from.0.class())
            && self.fields().capacity.get() == 0
            && matches!(self.element_type().family(), Family::String | Family::Handle);
        if can {
            self.reserve(from.len())?;
            let [to, source] = [self, from].map(|array| array.fields().data.get().cast::<Option<Object>>());
            // SAFETY: the new buffer has room and owns nothing, and each element of the other is null or a count.
            (0..from.len()).for_each(|index| unsafe { to.add(index).write((*source.add(index)).clone()) });
            self.fields().length.set(from.len() as u32);
        }
        Ok(can)
    }

    /// Some elements as they are now.
    #[doc(hidden)]
    pub fn snapshot(&self, range: Range<usize>) -> Result<Snapshot<'_>, Exception> {
        let ty = self.element_type();
        ty.runtime().check_memory(range.len() * ty.slot_count() * size_of::<u64>())?;
        let mut snapshot = Snapshot { ty, slots: SmallVec::with_capacity(range.len() * ty.slot_count()) };
        for index in range {
            let at = self.checked_address(index)?;
            // SAFETY: an element is there. The snapshot gets a count of its own.
            unsafe {
                if ty.is_counted() {
                    snapshot.slots.push(Object::retain_bits(at.cast::<u64>().read()).map_or(0, Object::into_bits));
                } else {
                    ty.peek(at, |value| value.slots().iter().for_each(|&slot| snapshot.slots.push(slot)));
                }
            }
        }
        Ok(snapshot)
    }

    /// Stores a value, or that very object.
    #[inline(always)]
    pub fn set(&self, index: usize, value: ValueRef<'_>) -> Result<(), Exception> {
        self.element_type().check_accepts(value)?;
        // SAFETY: an element is there, and the value has its type.
        unsafe { self.element_type().store(self.checked_address(index)?, value) };
        Ok(())
    }

    #[doc(hidden)]
    pub fn reference(&self, index: usize) -> Result<Reference, Exception> {
        let address = self.checked_address(index)?;
        // SAFETY: there is an element, so there is a buffer, and the address is inside it.
        Ok(unsafe { Reference::new(Object::retain_bits(buffer_bits(self.fields())), address) })
    }

    /// Appends a value, or that very object.
    #[inline(always)]
    pub fn push(&self, value: ValueRef<'_>) -> Result<(), Exception> {
        self.element_type().check_accepts(value)?;
        let length = self.len();
        self.reserve(length + 1)?;
        self.fields().length.set(length as u32 + 1);
        // SAFETY: there is room, and the value has the elements' type.
        unsafe { self.element_type().store(self.address(length), value) };
        Ok(())
    }

    /// Appends to an array of strings.
    #[doc(hidden)]
    #[inline(always)]
    pub fn push_string(&self, string: ScriptString) -> Result<(), Exception> {
        assert!(self.element_type().family() == Family::String, "not an array of strings");
        let length = self.len();
        self.reserve(length + 1)?;
        self.fields().length.set(length as u32 + 1);
        // SAFETY: there is room, and each word of the buffer is null or a count.
        drop(unsafe { self.address(length).cast::<ScriptString>().replace(string) });
        Ok(())
    }

    /// The first element from `start` on that is an equal number or string, or that very object. No script runs.
    #[doc(hidden)]
    #[inline]
    pub fn position(&self, start: usize, wanted: ValueRef<'_>) -> Result<Option<usize>, Exception> {
        let (ty, mut indices) = (self.element_type(), start..self.len());
        ty.check_accepts(wanted)?;
        let (data, bits) = (self.fields().data.get(), wanted.slots().first().unwrap_or(&0));
        // SAFETY: there is an element at each index, and `wanted` has their type.
        Ok(unsafe {
            match ty.family() {
                Family::Number(number) if number.size() == 4 && !number.is_float() => {
                    indices.find(|&index| *data.cast::<u32>().add(index) == *bits as u32)
                }
                Family::Number(number) => indices.find(|&index| {
                    numeric::compare(Comparison::Eq, number, Scalar::Number(number).read(self.address(index)), *bits)
                }),
                Family::String => indices.find(|&index| {
                    (*data.cast::<ScriptString>().add(index)).equals_for_fuel(ScriptString::in_slot(bits))
                }),
                Family::Handle | Family::Object => indices.find(|&index| *data.cast::<u64>().add(index) == *bits),
                Family::Plain | Family::Nothing => None,
            }
        })
    }

    /// Inserts `count` zeroed elements before `index`, which may be the length.
    #[inline]
    pub fn insert_zeroed(&self, index: usize, count: usize) -> Result<(), Exception> {
        let length = self.len();
        if index > length {
            return Err(Fault::IndexOutOfBounds.into());
        }
        if count > 0 {
            self.reserve(length.saturating_add(count))?;
            // SAFETY: the buffer has room.
            unsafe {
                self.address(index).copy_to(self.address(index + count), (length - index) * self.stride());
                clear(self.address(index), count.min(length - index) * self.stride());
            }
            self.fields().length.set((length + count) as u32);
        }
        Ok(())
    }

    /// Removes these elements, and then releases them.
    pub fn remove(&self, range: Range<usize>) -> Result<(), Exception> {
        let length = self.len();
        if range.start > range.end || range.end > length {
            return Err(Fault::IndexOutOfBounds.into());
        }
        if range.is_empty() {
            return Ok(());
        }
        // SAFETY: the range is inside the buffer, and each count in it is taken before the gap closes.
        unsafe {
            let take = |index: usize| self.address(index).cast::<Option<Object>>().read();
            if !self.element_type().is_counted() {
                self.close_gap(range);
            } else if range.len() == 1 {
                let _removed = take(range.start);
                self.close_gap(range);
            } else {
                let mut removed = SmallVec::<[_; 16]>::with_capacity(range.len());
                range.clone().for_each(|index| removed.push(take(index)));
                self.close_gap(range);
            }
        }
        Ok(())
    }

    /// # Safety
    /// The range must be of elements, which own nothing any more.
    #[inline(always)]
    unsafe fn close_gap(&self, range: Range<usize>) {
        let (length, stride) = (self.len(), self.stride());
        // SAFETY: the caller's promise.
        unsafe {
            self.address(range.end).copy_to(self.address(range.start), (length - range.end) * stride);
            clear(self.address(length - range.len()), range.len() * stride);
        }
        self.fields().length.set((length - range.len()) as u32);
    }

    /// Exchanges two elements.
    #[inline]
    pub fn swap(&self, a: usize, b: usize) -> Result<(), Exception> {
        let (a, b) = (self.checked_address(a)?, self.checked_address(b)?);
        if a != b {
            // SAFETY: they are two elements.
            unsafe { ptr::swap_nonoverlapping(a, b, self.stride()) };
        }
        Ok(())
    }

    /// Makes room for at least `capacity` elements.
    #[inline]
    pub fn reserve(&self, capacity: usize) -> Result<(), Exception> {
        if capacity <= self.fields().capacity.get() as usize {
            return Ok(());
        }
        self.reallocate(capacity)
    }

    #[inline]
    fn is_shared(&self) -> bool {
        let slot = buffer_bits(self.fields());
        // SAFETY: the array holds a count of its buffer.
        unsafe { Object::in_slot(&slot) }.is_some_and(|buffer| !buffer.is_unique())
    }

    fn reallocate(&self, capacity: usize) -> Result<(), Exception> {
        let (runtime, fields, stride) = (self.0.runtime(), self.fields(), self.stride().max(1));
        let (length, is_counted) = (self.len(), self.element_type().is_counted());
        let least = capacity.max(length);
        if least > LARGEST / stride {
            return Err(Fault::ArrayTooLarge.into());
        }
        let class = &runtime.builtin().buffers[usize::from(is_counted)];
        let allocate = |count: usize| {
            let size = Heap::round_size(BUFFER_PREFIX as usize + count * stride);
            runtime.heap.allocate_sized(class, size).map(|header| (header, size - BUFFER_PREFIX as usize))
        };
        // Growing by less than a fraction would make each push near the memory limit copy everything.
        let with_room = |more: usize| least.max(length + more).max(4).min(LARGEST / stride);
        let (header, bytes) = allocate(with_room(length)).or_else(|_| allocate(with_room(length / 8)))?;
        let used = length * self.stride();
        // SAFETY: the new buffer has `bytes` after its prefix, at least `used`. Its elements get counts of their
        // own if the old buffer lives on, and otherwise take over the old ones.
        unsafe {
            header.add(1).cast::<u64>().write(bytes as u64);
            let data = header.cast::<u8>().add(BUFFER_PREFIX as usize).as_ptr();
            data.add(used).write_bytes(0, bytes - used);
            let old = Object::from_bits(buffer_bits(fields));
            if let Some(old) = &old {
                data.copy_from_nonoverlapping(fields.data.get(), used);
                if is_counted && old.is_unique() {
                    fields.data.get().write_bytes(0, used);
                } else if is_counted {
                    (0..length).for_each(|i| std::mem::forget(Object::retain_bits(data.cast::<u64>().add(i).read())));
                }
            }
            fields.data.set(data);
            fields.capacity.set((bytes / stride) as u32);
        }
        Ok(())
    }
}

/// Elements that stay alive whatever becomes of their array.
pub struct Snapshot<'a> {
    ty: &'a TypeInfo,
    slots: SmallVec<[u64; 32]>,
}

impl Snapshot<'_> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> ValueRef<'_> {
        let width = self.ty.slot_count();
        // SAFETY: these are the slots of one element, of which the snapshot has a count.
        unsafe { ValueRef::new(self.ty, &self.slots[index * width..][..width]) }
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        if self.ty.is_counted() {
            // SAFETY: each slot is null or a count.
            self.slots.iter().for_each(|&bits| drop(unsafe { Object::from_bits(bits) }));
        }
    }
}

/// Lets a bound type that keeps its elements in an array report it. Once nulled, the array is gone.
impl Trace for Option<Array> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        let mut handle = self.take().map(Array::into_object);
        tracer.visit(&mut handle);
        *self = handle.map(Array);
    }
}

/// Spares the usual case, one handle, a call of `memset`.
///
/// # Safety
/// The bytes must be writable.
#[inline(always)]
unsafe fn clear(start: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if bytes == size_of::<u64>() { start.cast::<u64>().write_unaligned(0) } else { start.write_bytes(0, bytes) }
    }
}

#[inline]
fn buffer_bits(fields: &Fields) -> u64 {
    (fields.data.get() as u64).saturating_sub(u64::from(BUFFER_PREFIX))
}

/// The handles that only this array leads to. Those in a shared buffer count as held from outside.
///
/// # Safety
/// `array` must be one, and nothing else may use it while the slice lives.
#[allow(clippy::mut_from_ref, reason = "the caller promises exclusive use")]
pub(crate) unsafe fn own_handles(array: &Object) -> &mut [Option<Object>] {
    match Array::of(array) {
        Some(array) if array.element_type().is_counted() && !array.is_empty() && !array.is_shared() => {
            // SAFETY: the buffer has that many counted elements.
            unsafe { std::slice::from_raw_parts_mut(array.address(0).cast(), array.len()) }
        }
        _ => &mut [],
    }
}

/// # Safety
/// `array` must be a dead array.
pub(crate) unsafe fn drop_buffer(array: NonNull<Header>) {
    // SAFETY: the array held a count of its buffer.
    drop(unsafe { Object::from_bits(buffer_bits(array.add(1).cast().as_ref())) });
}

/// Releases a buffer's elements, and gives the size that it was allocated with.
///
/// # Safety
/// `buffer` must be a dead buffer.
pub(crate) unsafe fn empty_buffer(buffer: NonNull<Header>, is_counted: bool) -> usize {
    // SAFETY: its size follows the header, and each word of a counted buffer is null or a count.
    unsafe {
        let words = buffer.add(1).cast::<u64>();
        let bytes = words.read() as usize;
        if is_counted {
            (1..=bytes / 8).for_each(|index| drop(Object::from_bits(words.add(index).read())));
        }
        BUFFER_PREFIX as usize + bytes
    }
}

/// Leaves an array of garbage empty, if it has room for more than `length` handles, and gives their buffer.
#[inline]
pub(crate) fn take_long_buffer(array: &Object, length: usize) -> Option<Object> {
    let array = Array::of(array).filter(|it| it.fields().capacity.get() as usize > length)?;
    let (fields, bits) = (array.fields(), buffer_bits(array.fields()));
    if !array.element_type().is_counted() {
        return None;
    }
    fields.data.set(ptr::null_mut());
    fields.length.set(0);
    fields.capacity.set(0);
    // SAFETY: the array held a count of its buffer.
    unsafe { Object::from_bits(bits) }
}

/// # Safety
/// `buffer` must be one of counted elements, and nothing else may use it while the slice lives.
#[allow(clippy::mut_from_ref, reason = "the caller promises exclusive use")]
pub(crate) unsafe fn buffer_handles(buffer: &Object) -> &mut [Option<Object>] {
    // SAFETY: its size follows the header, and each word after that is null or a count.
    unsafe {
        let bytes = buffer.at(HEADER_SIZE as usize).cast::<u64>().read() as usize;
        std::slice::from_raw_parts_mut(buffer.at(BUFFER_PREFIX as usize).cast(), bytes / 8)
    }
}

/// Spares a buffer whose handles have all been taken the search for them at its end. Any other object stays as it is.
pub(crate) fn note_emptied(buffer: &Object) {
    if matches!(buffer.class().shape, Shape::Buffer { .. }) {
        let plain = NonNull::from(&buffer.runtime().builtin().buffers[0]);
        // SAFETY: both classes of buffers have one layout, and no reference to the header is live.
        unsafe { (*buffer.pointer().as_ptr()).class = plain };
    }
}
