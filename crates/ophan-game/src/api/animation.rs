//! Playing clips, and asking where they have put things.

use std::rc::Rc;

use glam::Vec3;
use ophan::{Binder, Call, Exception};

use super::HEAVY_CALL_FUEL;
use super::names::look_up;
use crate::Quaternion;
use crate::animation::Player;
use crate::maths::vector3;
use crate::state::State;
use crate::world::{Id, Transform, WorldError};

impl State {
    /// Does something with an entity's player and a name, and charges for the size of the model.
    fn with_name<T>(
        &self,
        call: &Call,
        entity: Id,
        name: &[u8],
        act: impl FnOnce(&mut Player, &str, Vec3) -> Result<T, String>,
    ) -> Result<T, Exception> {
        let mut work = 0;
        let result = look_up(call, name, |name| {
            self.with_player(entity, |player, size| {
                work = player.model().nodes().len() + player.model().clips().len();
                act(player, name, size)
            })
        });
        call.spend(if result.is_ok() { work } else { work * HEAVY_CALL_FUEL }).and(result)
    }

    fn player<T>(&self, call: &Call, entity: Id, act: impl FnOnce(&mut Player) -> T) -> Result<T, Exception> {
        self.with_name(call, entity, b"", |player, _, _| Ok(act(player)))
    }

    fn node_transform(&self, call: &Call, entity: Id, node: &[u8]) -> Result<Transform, Exception> {
        let node = self.with_name(call, entity, node, |player, name, size| player.node(name, size))?;
        self.act(call, |world| Ok(world.transform(entity).ok_or_else(|| WorldError::missing(entity))? * node))
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    bind_playing(b, state);
    bind_queries(b, state);
}

fn bind_playing(b: &mut Binder, state: &Rc<State>) {
    let play = with!(state, move |call: &Call, entity: Id, clip: &[u8], is_looped: bool| {
        state.with_name(call, entity, clip, |player, name, _| player.play(name, is_looped))
    });
    b.function("PlayAnimation", play)
        .params(["entity", "clip", "loop = true"])
        .doc("Plays a clip of the entity's model from its start. One that is playing already goes on.");

    b.function("StopAnimation", with!(state, move |call: &Call, entity: Id| state.player(call, entity, Player::stop)))
        .params(["entity"])
        .doc("Stops the entity's clip, and leaves it in the pose that it has.");

    let set_speed = with!(state, move |call: &Call, entity: Id, speed: f32| {
        if !speed.is_finite() {
            return Err(WorldError::not_finite("speed").into());
        }
        state.player(call, entity, |player| player.speed = speed)
    });
    b.function("SetAnimationSpeed", set_speed)
        .params(["entity", "speed"])
        .doc("Sets how fast the entity's clips play: 1 as they were made, 0 to pause, and less to go backwards.");
}

fn bind_queries(b: &mut Binder, state: &Rc<State>) {
    let playing = with!(state, move |call: &Call, entity: Id| {
        state.player(call, entity, |player| player.clip().map(|clip| clip.name.clone()).unwrap_or_default())
    });
    b.function("GetAnimation", playing)
        .params(["entity"])
        .doc("The name of the clip that the entity is playing. It is empty once the clip has ended or been stopped.");

    let time = with!(state, move |call: &Call, entity: Id| state.player(call, entity, |player| player.time()));
    b.function("GetAnimationTime", time).params(["entity"]).doc("How many seconds into its last clip the entity is.");

    let clips = with!(state, move |call: &Call, entity: Id| {
        state.player(call, entity, |player| Vec::from_iter(player.model().clip_names().map(String::from)))
    });
    b.function("GetAnimationClips", clips).params(["entity"]).doc("The names of the clips of the entity's model.");

    let position = with!(state, move |call: &Call, entity: Id, node: &[u8]| {
        state.node_transform(call, entity, node).map(|transform| vector3(transform.position))
    });
    b.function("GetNodePosition", position)
        .params(["entity", "node"])
        .doc("Where a node or a bone of the entity's model is, in world space.");

    let rotation = with!(state, move |call: &Call, entity: Id, node: &[u8]| {
        state.node_transform(call, entity, node).map(|transform| Quaternion::from(transform.rotation))
    });
    b.function("GetNodeRotation", rotation)
        .params(["entity", "node"])
        .doc("How a node or a bone of the entity's model is turned, in world space.");
}
