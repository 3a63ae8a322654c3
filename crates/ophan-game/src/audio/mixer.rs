//! Mixes the sounds that are playing into a buffer, with `kira`. No device is involved, so a game sounds the same on
//! every run, and plays the same whether or not anyone listens.

use std::convert::Infallible;
use std::time::Duration;

use glam::Vec3;
use kira::backend::{Backend, Renderer};
use kira::sound::PlaybackState;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Decibels, Easing, Panning, StartTime, Tween};

use crate::world::Transform;

pub(crate) const SAMPLE_RATE: u32 = 48_000;
const CHANNELS: u16 = 2;
const MAX_VOICES: usize = 128;
/// A sound is at its full volume within this many metres, and at half of that twice as far away.
const FULL_VOLUME_DISTANCE: f32 = 5.0;
/// Short of 1, since both ears hear what is at one side.
const WIDEST_PANNING: f32 = 0.8;
/// Long enough that a change does not click.
const FADE: Tween =
    Tween { start_time: StartTime::Immediate, duration: Duration::from_millis(5), easing: Easing::Linear };
/// After a long frame, what the player has missed is not worth mixing all at once.
const MAX_SECONDS: f64 = 1.0;

/// A sound that a script has asked for.
pub(crate) struct Cue {
    pub path: String,
    pub sound: StaticSoundData,
    /// In world space. Without one, it is heard as it was recorded.
    pub position: Option<Vec3>,
    pub volume: f32,
    pub is_looped: bool,
}

struct Voice {
    cue: Cue,
    /// None until it is first mixed, when the camera is where the frame has put it.
    handle: Option<StaticSoundHandle>,
}

pub(crate) struct Mixer {
    pub volume: f32,
    /// The oldest is first.
    voices: Vec<Voice>,
    /// Those that have been stopped, and are not silent yet.
    fading: Vec<StaticSoundHandle>,
    /// Made for the first sound.
    manager: Option<AudioManager<Buffer>>,
    samples: Vec<f32>,
    /// The part of a sample by which the mix is behind the game.
    lag: f64,
}

/// A back end that renders when it is asked to.
struct Buffer(Option<Renderer>);

impl Backend for Buffer {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

impl Default for Mixer {
    fn default() -> Self {
        Self { volume: 1.0, voices: Vec::new(), fading: Vec::new(), manager: None, samples: Vec::new(), lag: 0.0 }
    }
}

impl Mixer {
    /// Where all voices are in use, the oldest sound gives way, but one that loops only to others that do.
    pub fn play(&mut self, cue: Cue) {
        if self.voices.len() == MAX_VOICES {
            let oldest = self.voices.iter().position(|voice| !voice.cue.is_looped);
            let Some(oldest) = oldest.or(cue.is_looped.then_some(0)) else { return };
            self.fading.extend(self.voices.remove(oldest).fade_out());
        }
        self.voices.push(Voice { cue, handle: None });
    }

    pub fn stop(&mut self, mut is_chosen: impl FnMut(&Cue) -> bool) {
        self.fading.extend(self.voices.extract_if(.., |voice| is_chosen(&voice.cue)).filter_map(Voice::fade_out));
    }

    pub fn is_playing(&self, path: &str) -> bool {
        self.voices.iter().any(|voice| voice.cue.path == path)
    }

    /// What the last call of [`Self::mix`] made: left and right in turn, or nothing if no sound played.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    pub fn mix(&mut self, seconds: f64, listener: impl FnOnce() -> Transform) {
        self.samples.clear();
        if self.voices.is_empty() && self.fading.is_empty() {
            return;
        }
        let manager = self.manager.get_or_insert_with(|| {
            // A voice has its place until the mix after the one in which it ends.
            let main_track_builder = MainTrackBuilder::new().sound_capacity(4 * MAX_VOICES);
            let Ok(manager) = AudioManager::new(AudioManagerSettings { main_track_builder, ..Default::default() });
            manager
        });
        let is_any_placed = self.voices.iter().any(|voice| voice.cue.position.is_some());
        let listener = if is_any_placed { listener() } else { Transform::IDENTITY };
        self.voices.iter_mut().for_each(|voice| voice.follow(listener, self.volume, manager));

        let due = self.lag + seconds.min(MAX_SECONDS) * f64::from(SAMPLE_RATE);
        self.lag = due - due.round();
        self.samples.resize(due.round() as usize * usize::from(CHANNELS), 0.0);
        if let Buffer(Some(renderer)) = manager.backend_mut() {
            renderer.on_start_processing();
            renderer.process(&mut self.samples, CHANNELS);
        }
        let is_audible = |handle: &StaticSoundHandle| handle.state() != PlaybackState::Stopped;
        self.voices.retain(|voice| voice.handle.as_ref().is_some_and(is_audible));
        self.fading.retain(is_audible);
    }
}

impl Voice {
    /// Starts it, or keeps it up with the listener and the master volume.
    fn follow(&mut self, listener: Transform, master_volume: f32, manager: &mut AudioManager<Buffer>) {
        let Cue { sound, position, volume, is_looped, .. } = &self.cue;
        let offset = position.map_or(Vec3::ZERO, |position| listener.to_inner(position));
        let nearness = FULL_VOLUME_DISTANCE / offset.length().max(FULL_VOLUME_DISTANCE);
        let level = Decibels((20.0 * (master_volume * volume * nearness).log10()).max(Decibels::SILENCE.0));
        // What is almost at the listener is on no side.
        let side = offset.x / offset.length().max(1.0);
        let panning = Panning(if side.is_finite() { side * WIDEST_PANNING } else { 0.0 });
        match &mut self.handle {
            Some(handle) => {
                handle.set_volume(level, FADE);
                handle.set_panning(panning, FADE);
            }
            None => {
                let sound = sound.volume(level).panning(panning);
                let can_loop = *is_looped && sound.num_frames() > 0;
                self.handle = manager.play(if can_loop { sound.loop_region(..) } else { sound }).ok();
            }
        }
    }

    fn fade_out(self) -> Option<StaticSoundHandle> {
        let mut handle = self.handle?;
        handle.stop(FADE);
        Some(handle)
    }
}
