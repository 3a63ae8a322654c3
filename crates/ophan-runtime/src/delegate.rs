//! What a funcdef handle points to: a function and, for a method, its object.

use std::ptr::NonNull;

use crate::class::Shape;
use crate::layout::HEADER_SIZE;
use crate::{Class, Exception, Function, Header, Object};

pub const FUNCTION_OFFSET: u32 = HEADER_SIZE;
pub const TARGET_OFFSET: u32 = HEADER_SIZE + 8;
pub(crate) const SIZE: usize = HEADER_SIZE as usize + 16;

#[repr(transparent)]
#[derive(Clone, Debug)]
pub struct Delegate(Object);

impl Delegate {
    /// # Safety
    /// `target` must be of the class of `function` if that is a method, and `None` otherwise.
    pub(crate) unsafe fn create(
        class: &Class,
        function: &Function,
        target: Option<Object>,
    ) -> Result<Object, Exception> {
        // A function's one handle is made whenever code is compiled, which must not be when the collector runs.
        let object = match target {
            Some(_) => class.runtime().allocate(class)?,
            // SAFETY: the object is new, and both its fields are written below.
            None => unsafe { Object::from_header(class.runtime().heap.allocate(class, class.pool)?) },
        };
        // SAFETY: the class is a delegate's.
        unsafe {
            object.at(FUNCTION_OFFSET as usize).cast::<u64>().write(std::ptr::from_ref(function) as u64);
            target_slot(object.pointer()).write(target);
        }
        Ok(object)
    }

    #[inline]
    pub fn of(object: &Object) -> Option<&Self> {
        // SAFETY: `Self` is a transparent wrapper.
        matches!(object.class().shape, Shape::Delegate).then(|| unsafe { &*std::ptr::from_ref(object).cast() })
    }

    #[inline]
    pub fn object(&self) -> &Object {
        &self.0
    }

    #[inline]
    pub fn function(&self) -> &Function {
        // SAFETY: `create` stored one of the runtime's functions.
        unsafe { &**self.0.at(FUNCTION_OFFSET as usize).cast::<*const Function>() }
    }

    /// The `this` to pass, if the function is a method.
    #[inline]
    pub fn target(&self) -> Option<Object> {
        // SAFETY: the object is a delegate.
        unsafe { target_slot(self.0.pointer()).as_ref() }.clone()
    }
}

/// # Safety
/// `delegate` must be one.
#[inline]
pub(crate) unsafe fn target_slot(delegate: NonNull<Header>) -> NonNull<Option<Object>> {
    // SAFETY: the caller's promise.
    unsafe { delegate.byte_add(TARGET_OFFSET as usize) }.cast()
}
