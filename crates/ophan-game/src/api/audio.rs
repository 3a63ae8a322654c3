//! Playing sounds.

use std::rc::Rc;

use glam::Vec3;
use ophan::{Binder, Call, Exception, Vector3};

use super::HEAVY_CALL_FUEL;
use super::names::look_up;
use crate::Snapshot;
use crate::audio::Cue;
use crate::maths::vec3;
use crate::state::State;

/// Finding a sound's file takes several searches.
const SOUND_FUEL: usize = 4 * HEAVY_CALL_FUEL;

impl State {
    /// The files as the running script sees them. A mod's own come first.
    fn own_files(&self) -> Snapshot {
        self.host.files(&self.host.running_owner())
    }

    fn sound_path(&self, call: &Call, name: &[u8]) -> Result<String, Exception> {
        call.spend(SOUND_FUEL)?;
        look_up(call, name, |name| self.sounds.borrow_mut().find(&self.own_files(), name))
    }

    fn play_sound(
        &self,
        call: &Call,
        name: &[u8],
        position: Option<Vec3>,
        volume: f32,
        is_looped: bool,
    ) -> Result<(), Exception> {
        if position.is_some_and(|position| !position.is_finite()) {
            return Err(Exception::new("The position is not finite"));
        }
        let path = self.sound_path(call, name)?;
        let sound = self.sounds.borrow_mut().load(&self.own_files(), &path).map_err(Exception::new)?;
        self.mixer.borrow_mut().play(Cue { path, sound, position, volume: fraction(volume)?, is_looped });
        Ok(())
    }
}

fn fraction(volume: f32) -> Result<f32, Exception> {
    if volume.is_nan() { Err(Exception::new("The volume is not a number")) } else { Ok(volume.clamp(0.0, 1.0)) }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let play = with!(state, move |call: &Call, name: &[u8], volume: f32, is_looped: bool| {
        state.play_sound(call, name, None, volume, is_looped)
    });
    b.function("PlaySound", play)
        .params(["name", "volume = 1", "loop = false"])
        .doc("Plays a WAV, Ogg or MP3 file. Its name is its path, or its file stem where that is unique.");

    let play_at = with!(state, move |call: &Call, name: &[u8], position: Vector3, volume: f32, is_looped: bool| {
        state.play_sound(call, name, Some(vec3(position)), volume, is_looped)
    });
    b.function("PlaySoundAt", play_at)
        .params(["name", "position", "volume = 1", "loop = false"])
        .doc("Plays a sound at a point in the world, as the camera hears it.");

    let stop = with!(state, move |call: &Call, name: &[u8]| {
        state.sound_path(call, name).map(|path| state.mixer.borrow_mut().stop(|cue| cue.path == path))
    });
    b.function("StopSound", stop).params(["name"]).doc("Stops a sound, as many times as it is playing.");
    b.function("StopAllSounds", with!(state, move || state.mixer.borrow_mut().stop(|_| true)))
        .doc("Stops every sound.");

    let is_playing = with!(state, move |call: &Call, name: &[u8]| {
        state.sound_path(call, name).map(|path| state.mixer.borrow().is_playing(&path))
    });
    b.function("IsSoundPlaying", is_playing).params(["name"]).doc("Whether a sound has begun, and has not ended.");

    let set_volume = with!(state, move |volume: f32| fraction(volume).map(|it| state.mixer.borrow_mut().volume = it));
    b.function("SetVolume", set_volume).params(["volume"]).doc("Sets the master volume, from 0 to 1.");
    b.function("GetVolume", with!(state, move || state.mixer.borrow().volume)).doc("The master volume.");
}
