//! Rust values on the script heap, and the walk over the handles that any object holds.

use std::any::TypeId as RustType;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use crate::class::Shape;
use crate::layout::HEADER_SIZE;
use crate::{Class, Exception, Header, Object, Value, array, delegate};

/// Reports the handles that a bound type holds, so that cycles through it are collected. A wrong report can leak
/// an object or null a handle, but never free what is in use.
pub trait Trace {
    /// Shows `tracer` each of them, once.
    fn trace(&mut self, tracer: &mut Tracer<'_>);
}

/// Looks at each handle, and may set it to null. In a reload, it points the handle to the object's successor.
pub struct Tracer<'a> {
    pub(crate) handles: &'a mut dyn FnMut(&mut Option<Object>),
    /// A reload looks at a value whole, since it may have to change its type.
    pub(crate) values: Option<&'a mut dyn FnMut(&mut Value)>,
}

#[deny(missing_docs)]
impl Tracer<'_> {
    /// Reports one handle.
    pub fn visit(&mut self, handle: &mut Option<Object>) {
        (self.handles)(handle);
    }
}

/// How the runtime keeps a Rust type: as a `RefCell<T>` after the header.
#[derive(Clone, Copy)]
pub struct HostClass {
    rust_type: RustType,
    pub(crate) size: usize,
    drop: unsafe fn(*mut u8),
    trace: Option<unsafe fn(*const u8, &mut Tracer<'_>)>,
}

impl HostClass {
    pub fn new<T: 'static>() -> Self {
        const { assert!(align_of::<T>() <= HEADER_SIZE as usize, "box a type that needs more than 16-byte alignment") };
        Self {
            rust_type: RustType::of::<T>(),
            size: HEADER_SIZE as usize + size_of::<RefCell<T>>(),
            // SAFETY: called once, on the value that `Class::wrap` wrote.
            drop: |value| unsafe { value.cast::<RefCell<T>>().drop_in_place() },
            trace: None,
        }
    }

    pub fn traced<T: Trace + 'static>() -> Self {
        // A value that is in use reports nothing, so what it holds counts as alive.
        let trace: unsafe fn(*const u8, &mut Tracer<'_>) = |value, tracer| {
            // SAFETY: called on the value that `Class::wrap` wrote.
            if let Ok(mut value) = unsafe { &*value.cast::<RefCell<T>>() }.try_borrow_mut() {
                value.trace(tracer);
            }
        };
        Self { trace: Some(trace), ..Self::new::<T>() }
    }

    pub(crate) fn holds_same_as(&self, other: &Self) -> bool {
        self.rust_type == other.rust_type
    }

    /// # Safety
    /// `object` must be of this class, and dead.
    pub(crate) unsafe fn drop_value(&self, object: NonNull<Header>) {
        // SAFETY: the caller's promise. A panic must not unwind through compiled code.
        drop(catch_unwind(AssertUnwindSafe(|| unsafe { (self.drop)(object.add(1).as_ptr().cast()) })));
    }
}

impl Class {
    pub fn holds<T: 'static>(&self) -> bool {
        matches!(&self.shape, Shape::Host(host) if host.rust_type == RustType::of::<T>())
    }

    /// Moves `value` to a new object. Destructors of garbage may run first.
    ///
    /// # Panics
    /// If this is not the class of a `T`.
    pub fn wrap<T: 'static>(&self, value: T) -> Result<Object, Exception> {
        assert!(self.holds::<T>(), "this class does not hold a `{}`", std::any::type_name::<T>());
        let object = self.runtime().allocate(self)?;
        // SAFETY: `HostClass::new::<T>` gave the size and checked the alignment.
        unsafe { object.at(HEADER_SIZE as usize).cast::<RefCell<T>>().write(RefCell::new(value)) };
        Ok(object)
    }
}

#[deny(missing_docs)]
impl Object {
    /// The Rust value, if this object holds a `T`.
    #[doc(hidden)]
    #[inline]
    pub fn host<T: 'static>(&self) -> Option<&RefCell<T>> {
        // SAFETY: `Class::wrap` is the only way to make an object of such a class.
        self.class().holds::<T>().then(|| unsafe { &*self.at(HEADER_SIZE as usize).cast::<RefCell<T>>() })
    }

    /// Shows `visit` each handle that this object holds. It must not run script code, so it may take a handle but
    /// not release it.
    #[inline]
    pub(crate) fn trace(&self, mut visit: impl FnMut(&mut Option<Object>)) {
        // SAFETY: each arm takes the object for what its class says, and no script runs while a slot is borrowed.
        unsafe {
            match &self.class().shape {
                Shape::Fields { counted, .. } => {
                    counted.iter().for_each(|&offset| visit(&mut *self.at(offset as usize).cast()));
                }
                Shape::Array { .. } => array::own_handles(self).iter_mut().for_each(visit),
                Shape::Delegate => visit(delegate::target_slot(self.pointer()).as_mut()),
                Shape::Host(_) => self.trace_host(&mut Tracer { handles: &mut visit, values: None }),
                Shape::String | Shape::Buffer { .. } => {}
            }
        }
    }

    /// Lets the Rust value in this object, if it is traced, report what it holds.
    pub(crate) fn trace_host(&self, tracer: &mut Tracer<'_>) {
        if let Shape::Host(HostClass { trace: Some(trace), .. }) = self.class().shape {
            // SAFETY: the object holds a value of that class.
            drop(catch_unwind(AssertUnwindSafe(|| unsafe { trace(self.at(HEADER_SIZE as usize), tracer) })));
        }
    }
}
