//! Entities that walk to a target.

use glam::{Vec3, Vec3Swizzles};

use super::Navigation;
use crate::physics::Physics;
use crate::state::State;
use crate::world::{Id, StateHasher, World};

pub(super) struct Agent {
    target: Vec3,
    speed: f32,
    route: Option<Route>,
}

struct Route {
    /// The corners that are still ahead, with the next one last. `None` while there is no way.
    ahead: Option<Vec<Vec3>>,
    /// Where the agent was left, at the height of the ground there.
    foot: Vec3,
    /// Which build of the mesh it was found on.
    build: u64,
}

impl State {
    /// Moves every enabled agent along its way.
    pub(crate) fn run_ai(&self, dt: f32) {
        let navigation = &mut *self.navigation.borrow_mut();
        navigation.agents.retain(|&id, _| self.world.borrow().contains(id));
        if !navigation.agents.is_empty() && dt > 0.0 {
            let physics = &mut *self.physics();
            navigation.refresh(physics, self);
            let world = &mut *self.world.borrow_mut();
            let mut agents = std::mem::take(&mut navigation.agents);
            agents.retain(|&id, agent| !world.is_enabled(id) || agent.walk(id, dt, navigation, physics, world));
            navigation.agents = agents;
        }
        self.physics.borrow_mut().end_frame();
        (navigation.work, navigation.is_fresh) = (0, false);
    }
}

impl Navigation {
    pub fn set_target(&mut self, id: Id, target: Vec3, speed: f32) {
        let route = self.agents.remove(&id).filter(|agent| agent.target == target).and_then(|agent| agent.route);
        self.agents.insert(id, Agent { target, speed, route });
    }

    pub fn clear_target(&mut self, id: Id) {
        self.agents.remove(&id);
    }

    pub fn has_target(&self, id: Id) -> bool {
        self.agents.contains_key(&id)
    }

    pub fn hash(&self, hasher: &mut StateHasher) {
        for (&id, agent) in &self.agents {
            hasher.integer(id);
            hasher.floats(agent.target.extend(agent.speed).to_array());
        }
    }
}

impl Agent {
    /// Returns whether it has further to go.
    fn walk(&mut self, id: Id, dt: f32, navigation: &mut Navigation, physics: &mut Physics, world: &mut World) -> bool {
        let Some(position) = world.position(id) else { return false };
        // It may have been pushed, or put somewhere else.
        let is_good = |route: &Route| {
            route.build == navigation.builds
                && route.foot.xz().distance(position.xz()) <= navigation.walker.radius / 2.0
        };
        let route = self.route.take().filter(is_good);
        let route = self.route.insert(route.unwrap_or_else(|| {
            let ahead =
                navigation.path(position, self.target, physics).map(|path| Vec::from_iter(path.into_iter().rev()));
            let foot = ahead.as_ref().and_then(|ahead| ahead.last()).map_or(position, |start| position.with_y(start.y));
            Route { ahead, foot, build: navigation.builds }
        }));
        let Some(ahead) = &mut route.ahead else { return true };

        // A nudge does not hold it back, so a loose body is pressed against a step until physics lifts it.
        let (mut foot, mut stride) = (route.foot, self.speed * dt);
        while let Some(&corner) = ahead.last() {
            let distance = foot.distance(corner);
            if distance > stride {
                foot += (corner - foot) * (stride / distance);
                break;
            }
            (foot, stride) = (corner, stride - distance);
            ahead.pop();
        }
        // It keeps its height above the ground, so that its centre need not be at its feet.
        let moved = foot.with_y(position.y + (foot.y - route.foot.y));
        route.foot = foot;
        world.set_position(id, moved).is_ok() && !ahead.is_empty()
    }
}
