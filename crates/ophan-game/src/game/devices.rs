//! What a host with a window exchanges with a game: input goes in, and sound and things to draw come out.

use std::cell::Ref;
use std::rc::Rc;

use super::Game;
use crate::{Drawing, Geometry, Id, InputEvent, LoadError, Model, Pose, audio};

impl Game {
    /// The samples in a second of each channel of [`Self::audio_samples`].
    pub const SAMPLE_RATE: u32 = audio::SAMPLE_RATE;

    /// Queues an event for the start of the next frame. One that no device could send, such as an axis beyond 1, is
    /// dropped.
    pub fn feed(&mut self, event: InputEvent) {
        self.state.input.borrow_mut().feed(event);
    }

    /// Whether scripts want the cursor hidden and kept in the window.
    pub fn is_cursor_locked(&self) -> bool {
        self.state.canvas.borrow().is_cursor_locked
    }

    /// What scripts drew in the last frame, from the bottom to the top.
    pub fn drawings(&self) -> Ref<'_, [Drawing]> {
        Ref::map(self.state.canvas.borrow(), |canvas| canvas.drawings())
    }

    /// The sound of the last frame: left and right in turn, from -1 to 1. It is empty if nothing played.
    pub fn audio_samples(&self) -> Ref<'_, [f32]> {
        Ref::map(self.state.mixer.borrow(), |mixer| mixer.samples())
    }

    /// The model at a project path. It is read once, and is the same `Rc` until the project is reloaded.
    pub fn model(&self, path: &str) -> Result<Rc<Model>, LoadError> {
        self.state.model(path).map_err(LoadError::new)
    }

    /// The entity's model, if it has one, and the pose in which it is to be drawn.
    pub fn posed_model(&self, entity: Id) -> Option<(Rc<Model>, Pose)> {
        let Geometry::Model(path) = self.world().geometry(entity)? else { return None };
        let model = self.state.model(&path).ok()?;
        let pose = self.state.animations.borrow().pose(entity, &model).unwrap_or(model.rest_pose()).clone();
        Some((model, pose))
    }
}
