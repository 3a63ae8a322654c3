//! Values with a description of their type: the one erased form, for templates, `?&` and variadic functions.

use ophan_types::{Primitive, numeric};
use smallvec::{SmallVec, smallvec};

use crate::layout::HEADER_SIZE;
use crate::link::Link;
use crate::{Exception, Family, Object, Runtime, ScriptString, Trace, Tracer, TypeInfo};

/// A borrowed value.
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    ty: &'a TypeInfo,
    slots: &'a [u64],
}

#[deny(missing_docs)]
impl<'a> ValueRef<'a> {
    /// # Safety
    /// `slots` must be exactly a value of that type, which stays alive for `'a`.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn new(ty: &'a TypeInfo, slots: &'a [u64]) -> Self {
        Self { ty, slots }
    }

    /// Its type.
    #[inline]
    pub fn type_info(self) -> &'a TypeInfo {
        self.ty
    }

    #[doc(hidden)]
    #[inline]
    pub fn slots(self) -> &'a [u64] {
        self.slots
    }

    /// A number or an enum value, converted as by a cast.
    #[doc(hidden)]
    #[inline]
    pub fn number(self, to: Primitive) -> Option<u64> {
        let Family::Number(from) = self.ty.family() else { return None };
        Some(numeric::convert(from, to, self.slots[0]))
    }

    /// The string, if it is one.
    #[inline]
    pub fn string(self) -> Option<&'a ScriptString> {
        // SAFETY: the slot holds a string that lives for `'a`.
        (self.ty.family() == Family::String).then(|| unsafe { ScriptString::in_slot(&self.slots[0]) })
    }

    /// The object, or the one behind a handle.
    #[inline]
    pub fn object(self) -> Option<&'a Object> {
        match self.ty.family() {
            // SAFETY: the slot holds null or an object that lives for `'a`.
            Family::Handle | Family::Object => unsafe { Object::in_slot(&self.slots[0]) },
            _ => None,
        }
    }

    /// A field of a plain value, by its index in the registry.
    #[doc(hidden)]
    pub fn plain_field(self, index: usize) -> Option<Value> {
        let (runtime, mut start) = (self.ty.runtime(), 0);
        let fields = &runtime.registry()[self.ty.ty().id].fields;
        let ty = runtime.type_info(fields.get(index).filter(|_| self.ty.family() == Family::Plain)?.ty);
        fields[..index].iter().for_each(|field| start += runtime.type_info(field.ty).slot_count());
        // SAFETY: the slots of a plain value are those of its fields, in order, and none is counted.
        Some(unsafe { Value::from_slots(ty, &self.slots[start..][..ty.slot_count()]) })
    }

    /// Keeps the value. An object stays the very same one; see [`TypeInfo::copy`].
    #[inline]
    pub fn to_value(self) -> Value {
        // SAFETY: a counted value gets the count that `from_slots` takes over.
        unsafe {
            if self.ty.is_counted() {
                std::mem::forget(Object::retain_bits(self.slots[0]));
            }
            Value::from_slots(self.ty, self.slots)
        }
    }
}

/// An owned value.
pub struct Value {
    ty: Link<TypeInfo>,
    slots: SmallVec<[u64; 3]>,
}

#[deny(missing_docs)]
impl Value {
    /// # Safety
    /// `slots` must be exactly a value of that type, whose count the caller gives up.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_slots(ty: &TypeInfo, slots: &[u64]) -> Self {
        ty.pins.update(|pins| pins + 1);
        let slots =
            if let [only] = *slots { SmallVec::from_buf_and_len([only, 0, 0], 1) } else { SmallVec::from_slice(slots) };
        Self { ty: Link::new(ty), slots }
    }

    /// Zeros, the empty string or null.
    pub fn zero(ty: &TypeInfo) -> Self {
        let zeros: SmallVec<[u64; 4]> = smallvec![0; ty.slot_count()];
        // SAFETY: that is a value of any type.
        unsafe { Self::from_slots(ty, &zeros) }
    }

    /// A number of type `from`, converted as by a cast. `None` if `ty` is not a number or an enum.
    #[doc(hidden)]
    #[inline]
    pub fn from_number(ty: &TypeInfo, from: Primitive, bits: u64) -> Option<Self> {
        let Family::Number(to) = ty.family() else { return None };
        // SAFETY: a number has one slot.
        Some(unsafe { Self::from_slots(ty, &[numeric::convert(from, to, bits)]) })
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_string(runtime: &Runtime, string: ScriptString) -> Self {
        // SAFETY: a string has one slot.
        unsafe { Self::from_slots(runtime.string_type(), &[string.into_bits()]) }
    }

    /// Refuses an object that is not a `ty`.
    #[inline(always)]
    pub fn from_object(ty: &TypeInfo, object: Option<Object>) -> Result<Self, Exception> {
        if !matches!(ty.family(), Family::Handle | Family::Object) || object.as_ref().is_some_and(|o| !ty.is_type_of(o))
        {
            return Err(not_of_type(ty));
        }
        // SAFETY: checked above.
        Ok(unsafe { Self::from_slots(ty, &[object.map_or(0, Object::into_bits)]) })
    }

    /// Borrows it.
    #[inline]
    pub fn view(&self) -> ValueRef<'_> {
        ValueRef { ty: &self.ty, slots: &self.slots }
    }

    /// Its type.
    #[inline]
    pub fn type_info(&self) -> &TypeInfo {
        &self.ty
    }

    /// The one slot of a string, a handle or an object, with its count.
    #[doc(hidden)]
    #[inline(always)]
    pub fn into_bits(mut self) -> u64 {
        debug_assert!(self.ty.is_counted());
        std::mem::take(&mut self.slots[0])
    }
}

#[cold]
fn not_of_type(ty: &TypeInfo) -> Exception {
    Exception::new(format!("The object is not of type '{}'", ty.name()))
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        self.view().to_value()
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.ty.is_counted() {
            // SAFETY: we own the count.
            drop(unsafe { Object::from_bits(self.slots[0]) });
        }
        self.ty.pins.update(|pins| pins - 1);
    }
}

impl Trace for Value {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        if let Some(replace) = &mut tracer.values {
            replace(self);
        } else if matches!(self.ty.family(), Family::Handle | Family::Object) {
            // SAFETY: the slot is a nullable counted pointer, and only the runtime makes tracers.
            tracer.visit(unsafe { &mut *self.slots.as_mut_ptr().cast() });
        }
    }
}

/// A place that holds a value, and a count of whatever keeps that place allocated.
pub struct Reference {
    owner: Option<Object>,
    address: *mut u8,
}

impl Reference {
    /// # Safety
    /// `owner` must keep `address` valid.
    pub(crate) unsafe fn new(owner: Option<Object>, address: *mut u8) -> Self {
        Self { owner, address }
    }

    /// The two slots of a returned reference. The caller must know that it is to the type declared.
    pub fn into_slots(self) -> [u64; 2] {
        [self.owner.map_or(0, Object::into_bits), self.address as u64]
    }
}

/// One value on the heap, which scripts can have a reference to: a global, or an entry of a container.
#[derive(Clone)]
pub struct ValueCell {
    pub(crate) ty: Link<TypeInfo>,
    /// `None` once the collector has broken a cycle here.
    pub(crate) object: Option<Object>,
    _pin: Value,
}

impl ValueCell {
    /// A zeroed cell. Destructors of garbage may run first.
    pub fn new(ty: &TypeInfo) -> Result<Self, Exception> {
        Ok(Self::wrap(ty, ty.runtime().cell_class(ty.ty(), true).instantiate()?))
    }

    pub(crate) fn wrap(ty: &TypeInfo, object: Object) -> Self {
        Self { ty: Link::new(ty), object: Some(object), _pin: Value::zero(ty) }
    }

    fn address(&self) -> Result<*mut u8, Exception> {
        Ok(self.object.as_ref().ok_or(crate::Fault::NullPointer)?.at(HEADER_SIZE as usize))
    }

    pub fn type_info(&self) -> &TypeInfo {
        &self.ty
    }

    pub fn get(&self) -> Result<Value, Exception> {
        // SAFETY: the cell holds a value of its type.
        Ok(unsafe { self.ty.load(self.address()?) })
    }

    /// Stores a value, or that very object.
    pub fn set(&self, value: ValueRef<'_>) -> Result<(), Exception> {
        self.ty.check_accepts(value)?;
        // SAFETY: the cell holds a value of its type, which accepts this one.
        unsafe { self.ty.store(self.address()?, value) };
        Ok(())
    }

    pub fn reference(&self) -> Result<Reference, Exception> {
        // SAFETY: the value is inside the cell.
        Ok(unsafe { Reference::new(self.object.clone(), self.address()?) })
    }
}

impl Trace for ValueCell {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit(&mut self.object);
    }
}

#[deny(missing_docs)]
impl Object {
    /// A script object's field, by its index in the registry. `None` if there is no such field.
    #[doc(hidden)]
    pub fn field(&self, index: usize) -> Option<Value> {
        let (ty, address) = self.field_place(index)?;
        // SAFETY: the field is there.
        Some(unsafe { ty.load(address) })
    }

    /// Stores a value, or that very object, in a script object's field.
    #[doc(hidden)]
    pub fn set_field(&self, index: usize, value: ValueRef<'_>) -> Result<(), Exception> {
        let (ty, address) = self.field_place(index).ok_or_else(|| Exception::new("The object has no such field"))?;
        ty.check_accepts(value)?;
        // SAFETY: the field is there, and accepts the value.
        unsafe { ty.store(address, value) };
        Ok(())
    }

    /// Gives a field the value that it has in `other`. Returns whether both are of one class, which has that field.
    #[doc(hidden)]
    pub fn copy_field(&self, index: usize, other: &Self) -> bool {
        let field = self.field_offset(index).filter(|_| std::ptr::eq(self.class(), other.class()));
        // SAFETY: both objects have the field there.
        field.inspect(|&(ty, offset)| unsafe { ty.store(self.at(offset), ty.load(other.at(offset)).view()) }).is_some()
    }

    /// Starts to load the object into the cache, for a loop that will get to it a few turns from now.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing, and every x86-64 processor has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.at(0).cast());
        }
    }

    fn field_place(&self, index: usize) -> Option<(&TypeInfo, *mut u8)> {
        self.field_offset(index).map(|(ty, offset)| (ty, self.at(offset)))
    }

    pub(crate) fn field_offset(&self, index: usize) -> Option<(&TypeInfo, usize)> {
        let crate::class::Shape::Fields { offsets, .. } = &self.class().shape else { return None };
        let offset = *offsets.get(index)?;
        let ty = self.runtime().registry()[self.class().type_id()?].fields[index].ty;
        Some((self.runtime().type_info(ty), offset as usize))
    }
}
