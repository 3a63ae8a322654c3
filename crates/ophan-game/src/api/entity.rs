//! Finding, making, arranging and destroying entities.

use std::rc::Rc;

use ophan::{Binder, Call, Exception};
use ophan_syntax::source::to_text;

use super::HEAVY_CALL_FUEL;
use crate::Value;
use crate::state::State;
use crate::world::{EntityBuilder, Id, NO_ENTITY, World, WorldError};

impl State {
    /// Asks something about an entity, which has no answer if it is stale.
    pub(super) fn ask<T>(
        &self,
        call: &Call,
        entity: Id,
        question: impl FnOnce(&World, Id) -> Option<T>,
    ) -> Result<T, Exception> {
        self.act(call, |world| question(world, entity).ok_or_else(|| WorldError::missing(entity)))
    }

    /// Does something to the world, and charges for the entities that it had to visit.
    pub(crate) fn act<T>(
        &self,
        call: &Call,
        action: impl FnOnce(&mut World) -> Result<T, WorldError>,
    ) -> Result<T, Exception> {
        let world = &mut *self.world.borrow_mut();
        // What the frame itself has asked of the world is not the script's to pay for.
        world.take_work();
        let result = action(world);
        call.spend(1 + world.take_work())?;
        Ok(result?)
    }

    /// The same for what searches or allocates.
    fn act_heavily<T>(
        &self,
        call: &Call,
        bytes: usize,
        action: impl FnOnce(&mut World) -> Result<T, WorldError>,
    ) -> Result<T, Exception> {
        call.spend(HEAVY_CALL_FUEL + bytes)?;
        self.act(call, action)
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    bind_lives(b, state);
    bind_names(b, state);
    bind_hierarchy(b, state);
    super::transform::bind(b, state);
}

fn bind_lives(b: &mut Binder, state: &Rc<State>) {
    let create = with!(state, move |call: &Call| {
        state.charge_for_entities(state.act_heavily(call, 0, |world| world.spawn(EntityBuilder::new("")))?, 1)
    });
    b.function("CreateEntity", create).doc("Makes an entity without a name or a shape at the origin.");
    let destroy = with!(state, move |entity: Id| {
        if state.world.borrow().contains(entity) {
            state.doomed.borrow_mut().insert(entity);
        }
    });
    b.function("DestroyEntity", destroy)
        .params(["entity"])
        .doc("Destroys the entity and its children at the end of this frame. Doing so again does nothing.");
    b.function("IsAlive", with!(state, move |entity: Id| state.world.borrow().contains(entity)))
        .params(["entity"])
        .doc("Whether the entity exists.");

    b.function("GetHealth", with!(state, move |call: &Call, entity: Id| state.ask(call, entity, World::health)))
        .params(["entity"])
        .doc("The entity's health, which starts at 100.");
    let set_health = with!(state, move |call: &Call, entity: Id, health: f32| {
        state.act(call, |world| world.set_health(entity, health))
    });
    b.function("SetHealth", set_health)
        .params(["entity", "health"])
        .doc("Sets the entity's health. It is only a number: nothing happens at zero.");
}

fn bind_names(b: &mut Binder, state: &Rc<State>) {
    let find = with!(state, move |call: &Call, path: &[u8]| {
        state.act_heavily(call, path.len(), |world| Ok(world.find(&to_text(path)).unwrap_or(NO_ENTITY)))
    });
    b.function("FindEntity", find).params(["path"]).doc("The entity at a path such as `Room/Table`, or 0.");
    let find_child = with!(state, move |call: &Call, entity: Id, path: &[u8]| {
        state.act_heavily(call, path.len(), |world| Ok(world.find_under(entity, &to_text(path)).unwrap_or(NO_ENTITY)))
    });
    b.function("FindChild", find_child)
        .params(["entity", "path"])
        .doc("The entity at a path that starts among this one's children, or 0.");

    type Text = fn(&World, Id) -> Option<String>;
    let texts: [(_, Text, _); 2] = [
        ("GetName", |world, id| world.name(id).map(String::from), "The entity's name."),
        ("GetPath", World::path, "The entity's path, such as `Room/Table`."),
    ];
    for (name, text, doc) in texts {
        let get = with!(state, move |call: &Call, entity: Id| {
            let text = state.ask(call, entity, text)?;
            call.spend(HEAVY_CALL_FUEL + text.len()).map(|()| text)
        });
        b.function(name, get).params(["entity"]).doc(doc);
    }
    let rename = with!(state, move |call: &Call, entity: Id, name: &[u8]| {
        state.act_heavily(call, name.len(), |world| {
            world.set_attribute(entity, "Name", Value::String(to_text(name).into()))
        })
    });
    b.function("SetName", rename).params(["entity", "name"]).doc("Renames the entity.");
}

fn bind_hierarchy(b: &mut Binder, state: &Rc<State>) {
    b.function("GetParent", with!(state, move |call: &Call, entity: Id| state.ask(call, entity, World::parent)))
        .params(["entity"])
        .doc("The entity's parent, or 0 at the top of the scene.");
    let set_parent = with!(state, move |call: &Call, entity: Id, parent: Id, stays_put: bool| {
        state.act_heavily(call, 0, |world| {
            let place = if stays_put { world.transform(entity) } else { None };
            world.set_parent(entity, parent)?;
            place.map_or(Ok(()), |place| world.set_transform(entity, place))
        })
    });
    b.function("SetParent", set_parent).params(["entity", "parent", "stayInPlace = false"]).doc(
        "Puts the entity under another, or at the top for 0. It keeps its local position and rotation, or with \
         `stayInPlace` those in world space.",
    );
    let children = with!(state, move |call: &Call, entity: Id| {
        state.act_heavily(call, 0, |world| world.require_parent(entity).map(|()| world.children(entity)))
    });
    b.function("GetChildren", children)
        .params(["entity"])
        .doc("The entity's children in the order of their ids. Those of 0 are the top of the scene.");

    let camera = with!(state, move |call: &Call| {
        state.act_heavily(call, 0, |world| Ok(world.camera().map_or(NO_ENTITY, |camera| camera.id)))
    });
    b.function("GetCamera", camera).doc("The camera that the world is seen from, or 0.");
}
