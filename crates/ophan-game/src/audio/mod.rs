//! Sound: finding and decoding the files, and mixing those that play.

mod decode;
mod library;
mod mixer;

pub(crate) use library::{Sounds, is_sound};
pub(crate) use mixer::{Cue, Mixer, SAMPLE_RATE};

use crate::state::State;
use crate::world::Transform;

impl State {
    /// Mixes the next `seconds` of sound as the camera hears it, or the origin where there is no camera.
    pub(crate) fn mix_audio(&self, seconds: f64) {
        let listener = || self.world.borrow().camera().map_or(Transform::IDENTITY, |camera| camera.transform);
        self.mixer.borrow_mut().mix(seconds, listener);
    }
}
