//! Paths over the navigation mesh, and agents that walk them.

use std::rc::Rc;

use ophan::{Binder, Call, Exception, Vector3};

use super::HEAVY_CALL_FUEL;
use super::physics::finite;
use crate::maths::vector3;
use crate::navigation::Navigation;
use crate::physics::Physics;
use crate::state::State;
use crate::world::Id;

impl State {
    /// Uses the mesh as the world is now, and charges for the work.
    fn navigate<T>(
        &self,
        call: &Call,
        action: impl FnOnce(&mut Navigation, &mut Physics) -> T,
    ) -> Result<T, Exception> {
        let navigation = &mut *self.navigation.borrow_mut();
        let result = self.use_physics(call, |physics| {
            navigation.refresh(physics, self);
            action(navigation, physics)
        })?;
        call.spend(HEAVY_CALL_FUEL + navigation.take_work()).map(|()| result)
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let find_path = with!(state, move |call: &Call, start: Vector3, end: Vector3, path: &mut Vec<Vector3>| {
        let (start, end) = (finite(start, "start")?, finite(end, "end")?);
        let found = state.navigate(call, |navigation, physics| navigation.path(start, end, physics))?;
        *path = found.iter().flatten().copied().map(vector3).collect();
        Ok::<_, Exception>(found.is_some())
    });
    b.function("FindPath", find_path).params(["start", "end", "path"]).doc(
        "Whether there is a way between the points of the navigation mesh that are nearest to these, and if so the \
         corners of the shortest, with both ends.",
    );

    let random_point = with!(state, move |call: &Call| {
        let random = &mut *state.random();
        let point = state.navigate(call, |navigation, physics| navigation.random_point(random, physics))?;
        Ok::<_, Exception>(vector3(point.unwrap_or_default()))
    });
    b.function("GetRandomNavPoint", random_point)
        .doc("A random point of the navigation mesh, each as likely as another. Without a mesh, the origin.");

    let set_target = with!(state, move |call: &Call, entity: Id, point: Vector3, speed: f32| {
        let point = finite(point, "point")?;
        if !(speed.is_finite() && speed >= 0.0) {
            return Err(Exception::new("The speed must be finite, and at least 0"));
        }
        state.world.borrow().require(entity)?;
        if !state.physics.borrow().is_walker(entity) {
            let parts = state.act(call, |world| Ok(world.subtree(entity)))?;
            state.use_physics(call, |physics| parts.into_iter().for_each(|part| physics.add_walker(part)))?;
        }
        state.navigation.borrow_mut().set_target(entity, point, speed);
        call.spend(HEAVY_CALL_FUEL)
    });
    b.function("SetNavTarget", set_target)
        .params(["entity", "point", "speed"])
        .doc("Has the entity walk to a point over the navigation mesh, at so many metres a second.");

    let clear_target = with!(state, move |entity: Id| {
        state.navigation.borrow_mut().clear_target(entity);
        state.world.borrow().require(entity)
    });
    b.function("ClearNavTarget", clear_target).params(["entity"]).doc("Stops the entity where it is.");
    let has_target = with!(state, move |entity: Id| {
        state.world.borrow().require(entity).map(|()| state.navigation.borrow().has_target(entity))
    });
    b.function("HasNavTarget", has_target)
        .params(["entity"])
        .doc("Whether the entity has a target that it has not reached yet.");
}
