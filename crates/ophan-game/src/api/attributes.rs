//! An entity's attributes by name, and switching it on and off.

use std::rc::Rc;

use ophan::erased::{AnyIn, This};
use ophan::{Binder, Call, Exception};

use super::HEAVY_CALL_FUEL;
use super::values::take_value;
use crate::angelscript::PublicValue;
use crate::state::State;
use crate::world::{Id, NO_ENTITY};

impl State {
    fn own_entity(&self, this: Option<This>) -> Result<Id, Exception> {
        let entity = this.map_or_else(|| self.host.running_entity(), |this| self.host.entity_of(this));
        let entity = Some(entity).filter(|&entity| entity != NO_ENTITY);
        entity.ok_or_else(|| Exception::new("A global or scene script has no entity of its own, so it must name one"))
    }

    fn get_attribute(&self, call: &Call, name: &str, entity: Id) -> Result<PublicValue, Exception> {
        call.spend(HEAVY_CALL_FUEL)?;
        self.act(call, |world| world.attribute(entity, name)).map(PublicValue)
    }

    fn edit_attribute(&self, call: &Call, name: &str, value: AnyIn, entity: Id) -> Result<(), Exception> {
        let kind = self.get_attribute(call, name, entity)?.0.kind();
        let value = take_value(call, value)?;
        self.set_attribute(entity, name, value.to_kind(kind).unwrap_or(value))?;
        call.spend(self.tell_scripts_of_toggles())
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let get_own = with!(state, move |call: &Call, name: &str| state.get_attribute(call, name, state.own_entity(None)?));
    b.function("GetAttribute", get_own).params(["name"]).doc("An attribute of the running instance's entity.");
    let get_own = with!(state, move |call: &Call, this: This, name: &str| state.get_attribute(
        call,
        name,
        state.own_entity(Some(this))?
    ));
    b.function("GetAttribute", get_own);
    b.function(
        "GetAttribute",
        with!(state, move |call: &Call, name: &str, entity: Id| state.get_attribute(call, name, entity)),
    )
    .params(["name", "entity"])
    .doc("An attribute of an entity, such as `Name`, `Position`, `Size`, `Color`, `Anchored` or `Parent`.");

    let edit_own = with!(state, move |call: &Call, name: &str, value: AnyIn| {
        state.edit_attribute(call, name, value, state.own_entity(None)?)
    });
    b.function("EditAttribute", edit_own)
        .params(["name", "value"])
        .doc("Changes an attribute of the running instance's entity.");
    let edit_own = with!(state, move |call: &Call, this: This, name: &str, value: AnyIn| {
        state.edit_attribute(call, name, value, state.own_entity(Some(this))?)
    });
    b.function("EditAttribute", edit_own);
    let edit = with!(state, move |call: &Call, name: &str, value: AnyIn, entity: Id| state
        .edit_attribute(call, name, value, entity));
    b.function("EditAttribute", edit)
        .params(["name", "value", "entity"])
        .doc("Changes an attribute of an entity to another value of its type.");

    let switch = with!(state, move |call: &Call, is_on: bool, entity: Id| {
        state.act(call, |world| world.set_enabled(entity, is_on))?;
        call.spend(state.tell_scripts_of_toggles())
    });
    b.function("SetEnabled", switch).params(["on", "entity"]).doc(
        "Switches an entity and its children on or off. Off, they are not drawn, and have no bodies or callbacks.",
    );
    let is_enabled = with!(state, move |call: &Call, entity: Id| {
        state.act(call, |world| world.require(entity).map(|()| world.is_enabled(entity)))
    });
    b.function("IsEnabled", is_enabled).params(["entity"]).doc("Whether the entity and all above it are switched on.");
}
