//! What every object of one type shares: its size, its shape, and its methods.

use std::ptr::{self, NonNull};

use ophan_types::TypeId;

use crate::heap::Pool;
use crate::link::Link;
use crate::{Exception, Function, HostClass, Object, Runtime, TypeInfo};

/// A table of functions, by slot.
pub(crate) type Methods = Box<[Link<Function>]>;

#[repr(C)]
pub struct Class {
    /// The start of `tables[0]`, for compiled code.
    vtable: *const Link<Function>,
    /// For each interface, by its engine-wide number, the start of its table; null where it is not implemented.
    interfaces: *const *const Link<Function>,
    runtime: NonNull<Runtime>,
    pub(crate) pool: Pool,
    pub(crate) shape: Shape,
    /// The collector asks this of objects of all shapes in turn, where a match would be mispredicted.
    pub(crate) has_destructors: bool,
    /// The type, then its bases and interfaces. Empty for what scripts cannot name.
    pub(crate) supertypes: Box<[TypeId]>,
    tables: Vec<Methods>,
    interface_tables: Box<[*const Link<Function>]>,
}

pub(crate) enum Shape {
    /// A script object or a cell.
    Fields {
        offsets: Box<[u32]>,
        /// The offsets of the counted fields alone.
        counted: Box<[u32]>,
        /// The most derived first.
        destructors: Methods,
    },
    Host(HostClass),
    Array {
        element: Link<TypeInfo>,
    },
    Delegate,
    String,
    Buffer {
        is_counted: bool,
    },
}

impl Class {
    pub const VTABLE_OFFSET: u32 = std::mem::offset_of!(Self, vtable) as u32;
    pub const INTERFACES_OFFSET: u32 = std::mem::offset_of!(Self, interfaces) as u32;

    pub(crate) fn new(runtime: &Runtime, shape: Shape, pool: Pool) -> Self {
        Self {
            vtable: ptr::null(),
            interfaces: ptr::null(),
            runtime: runtime.into(),
            pool,
            has_destructors: matches!(&shape, Shape::Fields { destructors, .. } if !destructors.is_empty()),
            shape,
            supertypes: Box::default(),
            tables: Vec::new(),
            interface_tables: Box::default(),
        }
    }

    pub(crate) fn set_methods(&mut self, vtable: Methods, interfaces: Vec<(u32, Methods)>) {
        let count = interfaces.iter().map(|(number, _)| *number as usize + 1).max().unwrap_or(0);
        self.interface_tables = vec![ptr::null(); count].into();
        self.tables.push(vtable);
        self.vtable = self.tables[0].as_ptr();
        for (number, methods) in interfaces {
            self.tables.push(methods);
            self.interface_tables[number as usize] = self.tables[self.tables.len() - 1].as_ptr();
        }
        self.interfaces = self.interface_tables.as_ptr();
    }

    #[inline]
    pub(crate) fn runtime(&self) -> &Runtime {
        // SAFETY: the runtime owns its classes.
        unsafe { self.runtime.as_ref() }
    }

    /// `None` for a delegate, which fits any funcdef of its signature, and for internal objects.
    #[inline]
    pub fn type_id(&self) -> Option<TypeId> {
        self.supertypes.first().copied()
    }

    #[inline]
    pub fn is_subtype_of(&self, id: TypeId) -> bool {
        // `contains` is built for long slices.
        self.supertypes.iter().position(|&each| each == id).is_some()
    }

    /// # Safety
    /// This must be a script class with that slot.
    #[inline]
    pub unsafe fn virtual_method(&self, slot: u32) -> &Function {
        // SAFETY: the caller's promise.
        unsafe { &*self.vtable.add(slot as usize) }
    }

    /// # Safety
    /// This class must implement the interface with that number, which must have that slot.
    #[inline]
    pub unsafe fn interface_method(&self, interface: u32, slot: u32) -> &Function {
        // SAFETY: the caller's promise.
        unsafe { &*(*self.interfaces.add(interface as usize)).add(slot as usize) }
    }

    /// A zeroed script object, on which no constructor has run, or a cell.
    #[inline(always)]
    pub fn instantiate(&self) -> Result<Object, Exception> {
        assert!(matches!(self.shape, Shape::Fields { .. }), "only a script object is valid when zeroed");
        Ok(self.runtime().allocate(self)?)
    }
}
