//! Plays models' clips on entities.
//!
//! A clip has three effects. What it does to the model as a whole moves the entity, so physics sees it. What is left
//! is the entity's pose, which a renderer draws. And a child entity that is named after a node goes where that node is.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::assets::{Clip, Model, Placement, Pose};
use crate::names::did_you_mean;
use crate::state::State;
use crate::world::{Geometry, Id, Transform, World};

/// Frames that add up to a clip's length may miss it by a rounding error.
const TIME_TOLERANCE: f64 = 1e-6;

/// The entities that have been animated, in order.
#[derive(Default)]
pub(crate) struct Animations(BTreeMap<Id, Player>);

pub(crate) struct Player {
    path: Arc<str>,
    model: Rc<Model>,
    /// The clip that is playing.
    clip: Option<usize>,
    is_looped: bool,
    /// In the clip. None until its first frame, when the speed says at which end it starts.
    time: Option<f64>,
    pub speed: f32,
    pose: Pose,
    root_motion: RootMotion,
}

/// Moves an entity by where a clip has its model, on top of whatever else moves it.
#[derive(Clone, Copy)]
struct RootMotion {
    /// The entity's local transform without the clip, and with it as it was last set.
    base: Transform,
    moved: Transform,
    motion: Transform,
}

impl Player {
    fn new(path: Arc<str>, model: Rc<Model>) -> Self {
        let (pose, still) = (model.rest_pose().clone(), Transform::IDENTITY);
        let root_motion = RootMotion { base: still, moved: still, motion: still };
        Self { path, model, clip: None, is_looped: false, time: None, speed: 1.0, pose, root_motion }
    }

    pub fn model(&self) -> &Rc<Model> {
        &self.model
    }

    /// Starts a clip, unless it is playing already.
    pub fn play(&mut self, name: &str, is_looped: bool) -> Result<(), String> {
        let names = || self.model.clip_names();
        let clip = names().position(|known| known == name).ok_or_else(|| {
            let advice = match did_you_mean(name, names()) {
                _ if names().next().is_none() => "; it has no clips".into(),
                advice if advice.is_empty() => format!("; it has `{}`", Vec::from_iter(names().take(20)).join("`, `")),
                advice => advice,
            };
            format!("{} has no clip `{name:.60}`{advice}", self.path)
        })?;
        if self.clip.replace(clip) != Some(clip) {
            self.time = None;
        }
        self.is_looped = is_looped;
        Ok(())
    }

    /// Leaves the pose as it is.
    pub fn stop(&mut self) {
        self.clip = None;
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.clip.map(|clip| &self.model.clips()[clip])
    }

    pub fn time(&self) -> f32 {
        self.time.unwrap_or_default() as f32
    }

    /// Where the node with this name is in the entity's space, given the entity's size.
    pub fn node(&self, name: &str, size: Vec3) -> Result<Transform, String> {
        let node = self.model.node_named(name).ok_or_else(|| {
            let advice = did_you_mean(name, self.model.nodes().iter().map(|node| node.name.as_str()));
            format!("{} has no node `{name:.60}`{advice}", self.path)
        })?;
        Ok(rigid(self.pose.0[node], size))
    }

    fn advance(&mut self, seconds: f64, entity: Id, size: Vec3, world: &mut World, placements: &mut Vec<Placement>) {
        let model = self.model.clone();
        let Some(clip) = self.clip.map(|clip| &model.clips()[clip]) else { return };
        let time = self.advance_time(seconds, clip.duration.into());

        placements.clear();
        placements.extend(model.nodes().iter().map(|node| node.rest));
        clip.apply(time as f32, placements);
        self.pose.arrange(model.nodes(), placements.iter().copied());

        let Transform { position, rotation } = self.take_motion();
        self.root_motion.apply(Transform::new(position * size, rotation), entity, world);
        self.lead_children(entity, size, world);
    }

    fn advance_time(&mut self, seconds: f64, duration: f64) -> f64 {
        let is_backwards = self.speed < 0.0;
        let start = if is_backwards { duration } else { 0.0 };
        let mut time = self.time.unwrap_or(start) + seconds * f64::from(self.speed);
        let overshoot = if is_backwards { -time } else { time - duration };
        if !self.is_looped && overshoot > -TIME_TOLERANCE {
            self.clip = None;
        } else if overshoot > TIME_TOLERANCE && duration > 0.0 {
            time = time.rem_euclid(duration);
        }
        *self.time.insert(time.clamp(0.0, duration))
    }

    /// Takes out of the pose how far the model as a whole has moved from where it rests.
    fn take_motion(&mut self) -> Transform {
        let rest = &self.model.rest_pose().0;
        let Some(carrier) = self.model.carrier().filter(|&node| self.pose.0[node] != rest[node]) else {
            return Transform::IDENTITY;
        };
        let motion = rigid(self.pose.0[carrier], Vec3::ONE) * inverse(rigid(rest[carrier], Vec3::ONE));
        let Transform { position, rotation } = inverse(motion);
        let undo = Affine3A::from_rotation_translation(rotation, position);
        self.pose.0.iter_mut().for_each(|node| *node = undo * *node);
        motion
    }

    /// Places each child that is named after a node, and each such child of those.
    fn lead_children(&self, entity: Id, size: Vec3, world: &mut World) {
        let mut next = Some((entity, Transform::IDENTITY));
        let mut waiting = Vec::new();
        while let Some((parent, to_parent)) = next {
            for child in world.children(parent) {
                let Some(node) = world.name(child).and_then(|name| self.model.node_named(name)) else { continue };
                let transform = rigid(self.pose.0[node], size);
                place(world, child, to_parent * transform);
                waiting.push((child, inverse(transform)));
            }
            next = waiting.pop();
        }
    }
}

impl RootMotion {
    fn apply(&mut self, motion: Transform, entity: Id, world: &mut World) {
        let Some(local) = world.local_transform(entity).filter(|_| motion != self.motion) else { return };
        // Working from the base, rather than adding up each frame's change, keeps a long loop from drifting.
        let base = if local == self.moved { self.base } else { local * inverse(self.motion) };
        if let Some(moved) = place(world, entity, base * motion) {
            *self = Self { base, moved, motion };
        }
    }
}

/// Sets a local transform, and gives it as the world has kept it. A clip whose numbers overflow moves nothing.
fn place(world: &mut World, entity: Id, local: Transform) -> Option<Transform> {
    if world.local_transform(entity)? != local {
        world.set_local_transform(entity, local).ok()?;
    }
    world.local_transform(entity)
}

/// A node's transform without its scale, in a model of this size.
fn rigid(transform: Affine3A, size: Vec3) -> Transform {
    let Placement { translation, rotation, .. } = Placement::of(transform);
    Transform::new(translation * size, rotation)
}

fn inverse(transform: Transform) -> Transform {
    Transform::new(transform.to_inner(Vec3::ZERO), transform.rotation.conjugate())
}

/// The path of the entity's model, and its size.
fn model_of(world: &World, entity: Id) -> Option<(Arc<str>, Vec3)> {
    let part = world.part(entity)?;
    if let Geometry::Model(path) = part.geometry? { Some((path, part.size)) } else { None }
}

impl Animations {
    /// The entity's pose, if it has been animated.
    pub fn pose(&self, entity: Id, model: &Rc<Model>) -> Option<&Pose> {
        self.0.get(&entity).filter(|player| Rc::ptr_eq(&player.model, model)).map(|player| &player.pose)
    }
}

impl State {
    /// Gives `act` the player of an entity that has a model, and the entity's size.
    pub(crate) fn with_player<T>(
        &self,
        entity: Id,
        act: impl FnOnce(&mut Player, Vec3) -> Result<T, String>,
    ) -> Result<T, String> {
        let world = self.world.borrow();
        world.require(entity).map_err(|error| error.to_string())?;
        let (path, size) = model_of(&world, entity).ok_or_else(|| format!("Entity {entity} has no model"))?;
        let model = self.model(&path)?;

        let mut animations = self.animations.borrow_mut();
        let player = animations.0.entry(entity).or_insert_with(|| Player::new(path.clone(), model.clone()));
        if !Rc::ptr_eq(&player.model, &model) {
            *player = Player { speed: player.speed, root_motion: player.root_motion, ..Player::new(path, model) };
        }
        act(player, size)
    }

    /// Advances the clips of the enabled entities.
    pub(crate) fn animate(&self, seconds: f64) {
        let (world, mut placements) = (&mut *self.world.borrow_mut(), Vec::new());
        self.animations.borrow_mut().0.retain(|&entity, player| {
            let Some((_, size)) = model_of(world, entity).filter(|(path, _)| *path == player.path) else {
                return false;
            };
            if player.clip.is_some() && world.is_enabled(entity) {
                player.advance(seconds, entity, size, world, &mut placements);
            }
            true
        });
    }
}
