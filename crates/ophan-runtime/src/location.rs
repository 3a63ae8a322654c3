//! Variables that a debugger reads, and hands to the snippets that it runs.

use std::ptr;

use ophan_types::{Passing, Type};

use crate::layout::HEADER_SIZE;
use crate::link::Link;
use crate::{Exception, Family, Fault, Function, Object, TypeInfo, Value, ValueCell, WeakObject};

/// A place that holds a value of a known type, and is kept allocated.
#[derive(Clone)]
pub struct Location {
    ty: Link<TypeInfo>,
    owner: Object,
    address: *mut u8,
}

impl Location {
    pub fn of(cell: &ValueCell) -> Result<Self, Exception> {
        Ok(Self::in_cell(cell.ty.clone(), cell.object.clone().ok_or(Fault::NullPointer)?))
    }

    /// A new place that holds this value, or that very object.
    pub fn holding(value: &Value) -> Result<Self, Exception> {
        let cell = ValueCell::new(value.type_info())?;
        cell.set(value.view())?;
        Self::of(&cell)
    }

    fn in_cell(ty: Link<TypeInfo>, cell: Object) -> Self {
        Self { ty, address: cell.at(HEADER_SIZE as usize), owner: cell }
    }

    pub fn ty(&self) -> Type {
        self.ty.ty()
    }

    pub fn get(&self) -> Value {
        // SAFETY: the owner keeps a value of this type at the address.
        unsafe { self.ty.load(self.address) }
    }
}

/// A variable of a running function. It does not keep the variable alive, so destructors run when they always do.
pub struct Local(Storage);

enum Storage {
    Cell(Link<TypeInfo>, WeakObject),
    /// The caller holds the owner for longer than this does.
    Reference(Location),
}

impl Local {
    /// # Safety
    /// `cell` must be a cell that holds a `ty`.
    pub(crate) unsafe fn in_cell(ty: &TypeInfo, cell: &Object) -> Self {
        Self(Storage::Cell(Link::new(ty), cell.downgrade()))
    }

    /// # Safety
    /// `owner` must keep a value of type `ty` at `address`.
    pub(crate) unsafe fn at(ty: &TypeInfo, owner: &Object, address: *mut u8) -> Self {
        Self(Storage::Reference(Location { ty: Link::new(ty), owner: owner.clone(), address }))
    }

    /// `None` once its scope has ended.
    pub fn location(&self) -> Option<Location> {
        match &self.0 {
            Storage::Cell(declared, cell) => {
                let (cell, runtime) = (cell.upgrade()?, declared.runtime());
                // A reload may have put a cell of the type's successor in its place.
                let is_as_declared = ptr::eq(cell.class(), runtime.cell_class(declared.ty(), true));
                let ty = if is_as_declared {
                    declared.ty()
                } else {
                    *runtime.cell_types().get(&ptr::from_ref(cell.class()))?
                };
                Some(Location::in_cell(Link::new(runtime.type_info(ty)), cell))
            }
            Storage::Reference(location) => Some(location.clone()),
        }
    }
}

impl Function {
    /// Calls a script function that takes just these variables: `this` if it is a method, then each one `&inout`.
    pub fn call_on(&self, variables: &[Location]) -> Result<Value, Exception> {
        if !self.takes(variables) {
            return Err(Exception::new("The variables do not fit the function"));
        }
        // The callee only borrows an object, and may let go of the variable that holds it.
        let values: Vec<_> = variables.iter().map(Location::get).collect();
        let mut slots = Vec::new();
        for (variable, value) in variables.iter().zip(&values) {
            match variable.ty.family() {
                Family::Object => slots.push(value.view().object().ok_or(Fault::NullPointer)?.bits()),
                _ => slots.extend([variable.owner.bits(), variable.address as u64]),
            }
        }
        let (result, start) = (self.result_type(), slots.len());
        slots.resize(start + result.slot_count(), 0);
        // SAFETY: the signature was checked, the slots follow the convention for it, and the result is owned.
        unsafe { self.call(&mut slots).map(|()| Value::from_slots(result, &slots[start..])) }
    }

    fn takes(&self, variables: &[Location]) -> bool {
        let def = &self.runtime().registry()[self.id()];
        let this = def.receiver().map(|class| (Type::of(class).with_const(def.traits.is_const), Passing::InOut));
        let params = this.into_iter().chain(def.signature.params.iter().map(|param| (param.ty, param.passing)));
        !self.is_host()
            && !def.signature.returns_reference
            && variables.iter().all(|variable| ptr::eq(variable.ty.runtime(), self.runtime()))
            && params.eq(variables.iter().map(|variable| (variable.ty(), Passing::InOut)))
    }
}
