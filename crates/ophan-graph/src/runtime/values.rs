//! Moves values between a graph and objects whose classes it cannot name.

use ophan::Exception;
use ophan::erased::{self, AnyOut, Family, HostRef, Object, TypeInfo, Value, ValueRef};

use super::ScriptHandle;

/// A field of a node or of a graph.
pub(super) struct Field {
    object: Object,
    index: usize,
    current: Value,
}

impl Field {
    /// `what` is the word for it in an error.
    pub fn find(owner: ValueRef<'_>, name: &str, what: &str) -> Result<Self, Exception> {
        let found = owner.object().and_then(|object| {
            let index = erased::field_index(object, name)?;
            Some(Self { object: object.clone(), index, current: object.field(index)? })
        });
        found.ok_or_else(|| Exception::new(format!("There is no {what} '{name}'")))
    }

    pub fn get(&self, out: AnyOut<'_>) -> Result<(), Exception> {
        give(self.current.view(), out)
    }

    pub fn set(&self, value: ValueRef<'_>) -> Result<(), Exception> {
        let ty = self.current.type_info();
        if ty.ty().is_const && !ty.ty().is_handle {
            return Err(Exception::new(format!("A '{}' cannot be changed", ty.name())));
        }
        let value = convert(value, ty)?;
        match (ty.family(), self.current.view().object(), value.view().object()) {
            (Family::Object, Some(target), Some(source)) => ty.assign(target, source),
            _ => self.object.set_field(self.index, value.view()),
        }
    }
}

pub(super) fn give(value: ValueRef<'_>, mut out: AnyOut<'_>) -> Result<(), Exception> {
    out.set(convert(value, out.type_info())?.view())
}

/// The value as a `ty`. Numbers convert, and a handle goes into a [`ScriptHandle`] or comes out of one.
pub(super) fn convert(value: ValueRef<'_>, ty: &TypeInfo) -> Result<Value, Exception> {
    let is_bool = |ty: &TypeInfo| ty.name().ends_with("bool");
    match (value.type_info().family(), ty.family()) {
        _ if value.type_info().ty().id == ty.ty().id => Ok(value.to_value()),
        (Family::Number(from), Family::Number(_)) if !is_bool(value.type_info()) && !is_bool(ty) => {
            Ok(Value::from_number(ty, from, value.slots()[0]).expect("it is a number"))
        }
        (Family::Handle, Family::Object) if ty.class().is_some_and(|class| class.holds::<ScriptHandle>()) => {
            erased::wrap(ty, ScriptHandle(value.object().cloned()))
        }
        _ => match value.object().and_then(HostRef::<ScriptHandle>::of) {
            Some(handle) if ty.family() == Family::Handle => {
                let object = handle.borrow()?.0.clone();
                Value::from_object(ty, object)
            }
            _ => ty.check_accepts(value).map(|()| value.to_value()),
        },
    }
}
