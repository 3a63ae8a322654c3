//! Twins for the cells in which a debugged function keeps its variables, so that its task can go on like any other.

use std::ptr;

use ophan_types::Type;

use super::Migration;
use super::carry::as_number;
use crate::object::Flag;
use crate::{Exception, Family, Object, Value, ValueCell};

/// Only a debugger has weak references to cells.
pub(super) fn is_variable(object: &Object) -> bool {
    object.header().has(Flag::HasWeak) && object.class().type_id().is_none() && crate::Delegate::of(object).is_none()
}

impl Migration<'_> {
    /// What the cells hold must have its twins already.
    pub(super) fn add_variable_twins(&mut self, cells: Vec<Object>) -> Result<(), Exception> {
        let types = self.runtime.cell_types();
        for cell in cells {
            let twin = self.twin_variable(&cell, types[&ptr::from_ref(cell.class())])?;
            self.moves.add(cell, twin);
        }
        Ok(())
    }

    /// An enum keeps its number: a task goes on only if that means the same.
    fn twin_variable(&self, cell: &Object, ty: Type) -> Result<Option<Object>, Exception> {
        let Some(to) = self.succession.ty(ty).map(|ty| self.runtime.type_info(ty)) else { return Ok(None) };
        let old = ValueCell::wrap(self.runtime.type_info(ty), cell.clone()).get()?;
        let new = match old.view().object() {
            Some(object) => self.moves.follow(object, to),
            None if matches!(to.family(), Family::Number(_)) => as_number(old.view(), to),
            None => Some(Value::zero(to)),
        };
        let Some(new) = new else { return Ok(None) };
        let twin = self.runtime.at_expense_of(cell, || ValueCell::new(to))?;
        twin.set(new.view())?;
        Ok(twin.object.clone())
    }
}
