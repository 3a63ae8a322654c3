//! Finding, making, moving and destroying entities.

use std::rc::Rc;

use glam::Vec3;
use ophan::{Binder, Call, Exception, Vector3};
use ophan_syntax::source::to_text;

use super::HEAVY_CALL_FUEL;
use crate::state::State;
use crate::world::{Id, NO_ENTITY, Refusal, Spawn};

/// Entities are not on the script heap, so its cap does not hold them back.
const MAX_ENTITIES: usize = 4_000_000;

impl State {
    #[inline(always)]
    fn position(&self, entity: Id) -> Result<Vector3, Exception> {
        match self.world.borrow().position(entity) {
            Some(Vec3 { x, y, z }) => Ok(Vector3 { x, y, z }),
            None => Err(missing(entity)),
        }
    }

    #[inline(always)]
    fn set_position(&self, entity: Id, Vector3 { x, y, z }: Vector3) -> Result<(), Exception> {
        self.world.borrow_mut().set_position(entity, Vec3 { x, y, z }).map_err(|refusal| refused(entity, refusal))
    }

    fn create_entity(&self, call: &Call) -> Result<Id, Exception> {
        call.spend(HEAVY_CALL_FUEL)?;
        let mut world = self.world.borrow_mut();
        let id = (world.len() < MAX_ENTITIES).then(|| world.fresh_id()).flatten();
        let id = id.ok_or_else(|| Exception::new("There are too many entities"))?;
        world.spawn(
            id,
            Spawn { name: "", parent: NO_ENTITY, position: Vec3::ZERO, rotation: Vec3::ZERO, enabled: true },
        );
        Ok(id)
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    b.function("IsAlive", with!(state, move |entity: Id| state.world.borrow().contains(entity)))
        .params(["entity"])
        .doc("Whether the entity exists.");

    let find = with!(state, move |call: &Call, path: &[u8]| {
        call.spend(HEAVY_CALL_FUEL + path.len())
            .map(|()| state.world.borrow().find(&to_text(path)).unwrap_or(NO_ENTITY))
    });
    b.function("FindEntity", find).params(["path"]).doc("The entity at a path such as `Room/Table`, or 0.");

    let name = with!(state, move |call: &Call, entity: Id| {
        call.spend(HEAVY_CALL_FUEL)?;
        state.world.borrow().name(entity).ok_or_else(|| missing(entity))
    });
    b.function("GetName", name).params(["entity"]).doc("The entity's name.");

    b.function("GetPosition", with!(state, move |entity: Id| state.position(entity)))
        .params(["entity"])
        .doc("The entity's position in world space.");
    b.function("SetPosition", with!(state, move |entity: Id, to: Vector3| state.set_position(entity, to)))
        .params(["entity", "position"])
        .doc("Moves the entity, and its children with it, to a position in world space.");

    b.function("CreateEntity", with!(state, move |call: &Call| state.create_entity(call)))
        .doc("Makes an entity without a name at the origin.");
    let destroy = with!(state, move |entity: Id| {
        if state.world.borrow().contains(entity) {
            state.doomed.borrow_mut().insert(entity);
        }
    });
    b.function("DestroyEntity", destroy)
        .params(["entity"])
        .doc("Destroys the entity and its children at the end of this frame. Doing so again does nothing.");
}

#[cold]
fn missing(entity: Id) -> Exception {
    Exception::new(format!("There is no entity {entity}"))
}

#[cold]
fn refused(entity: Id, refusal: Refusal) -> Exception {
    match refusal {
        Refusal::NoSuchEntity => missing(entity),
        Refusal::NotFinite => Exception::new("The position is not finite"),
    }
}
