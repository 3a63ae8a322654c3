//! Rust values on the script heap, and the walk over the handles that any object holds.

use std::any::TypeId as RustType;
use std::cell::RefCell;
use std::ops::Range;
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
    handles: &'a mut dyn FnMut(&mut Option<Object>),
    /// A reload looks at a value whole, since it may have to change its type.
    pub(crate) values: Option<&'a mut dyn FnMut(&mut Value)>,
    /// The items of lists that it wants now. Single handles go with the first of them.
    wanted: Range<usize>,
    places: Places,
}

/// How many places for handles an object has.
#[derive(Clone, Copy, Default)]
pub(crate) struct Places {
    /// Those that can only be traced all together. They are counted only when they are.
    pub single: usize,
    pub listed: usize,
}

#[deny(missing_docs)]
impl<'a> Tracer<'a> {
    pub(crate) fn new(
        handles: &'a mut dyn FnMut(&mut Option<Object>),
        values: Option<&'a mut dyn FnMut(&mut Value)>,
    ) -> Self {
        Self { handles, values, wanted: 0..usize::MAX, places: Places::default() }
    }

    /// Reports one handle.
    pub fn visit(&mut self, handle: &mut Option<Object>) {
        if self.wanted.start == 0 {
            self.places.single += 1;
            (self.handles)(handle);
        }
    }

    /// Reports what each item holds. Unlike a loop, this lets the collector take a long list a slice at a time.
    pub fn visit_all(&mut self, items: &mut [impl Trace]) {
        let (wanted, Places { single, listed }) = (std::mem::replace(&mut self.wanted, 0..usize::MAX), self.places);
        let part = wanted.start.saturating_sub(listed)..wanted.end.saturating_sub(listed);
        within(items, part).iter_mut().for_each(|item| item.trace(self));
        (self.wanted, self.places) = (wanted, Places { single, listed: listed + items.len() });
    }
}

#[inline(always)]
fn visit_part(handles: &mut [Option<Object>], part: Range<usize>, visit: impl FnMut(&mut Option<Object>)) -> Places {
    within(handles, part).iter_mut().for_each(visit);
    Places { single: 0, listed: handles.len() }
}

#[inline]
fn within<T>(items: &mut [T], part: Range<usize>) -> &mut [T] {
    let end = part.end.min(items.len());
    &mut items[part.start.min(end)..end]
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
    pub(crate) fn trace(&self, visit: impl FnMut(&mut Option<Object>)) {
        self.trace_part(0..usize::MAX, visit);
    }

    /// As `trace`, for some of a container's elements. Other handles belong to the part that starts at zero.
    #[inline(always)]
    pub(crate) fn trace_part(&self, part: Range<usize>, mut visit: impl FnMut(&mut Option<Object>)) -> Places {
        // SAFETY: each arm takes the object for what its class says, and no script runs while a slot is borrowed.
        unsafe {
            match &self.class().shape {
                Shape::Fields { counted, .. } if part.start == 0 => {
                    counted.iter().for_each(|&offset| visit(&mut *self.at(offset as usize).cast()));
                    Places { single: counted.len(), listed: 0 }
                }
                Shape::Array { .. } => visit_part(array::own_handles(self), part, visit),
                Shape::Buffer { is_counted: true } if self.is_unique() => {
                    visit_part(array::buffer_handles(self), part, visit)
                }
                Shape::Delegate if part.start == 0 => {
                    visit(delegate::target_slot(self.pointer()).as_mut());
                    Places { single: 1, listed: 0 }
                }
                Shape::Host(_) => {
                    let mut tracer = Tracer { wanted: part, ..Tracer::new(&mut visit, None) };
                    self.trace_host(&mut tracer);
                    tracer.places
                }
                _ => Places::default(),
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
