//! Input. Events come from the host or from a file, and take effect only at the start of a frame, so a list of frames
//! and events is all that it takes to play a game again.

mod actions;
mod control;
mod devices;
mod event;
mod file;
mod keys;

use std::path::PathBuf;

pub(crate) use actions::Actions;
pub use control::Control;
pub(crate) use control::{GamepadAxis, GamepadButton, MouseButton, PAD_COUNT, Source};
pub(crate) use devices::{Devices, InputState, KeyChange};
pub use event::InputEvent;
use file::{Recorder, Replay};
pub(crate) use keys::Key;

use crate::maths::Sequences;
use crate::state::State;
use crate::{Entry, Level, LoadError};

/// What a host has chosen.
#[derive(Default)]
pub(crate) struct InputSettings {
    pub replayed: Option<PathBuf>,
    pub recorded: Option<PathBuf>,
    pub seed: Option<u64>,
}

pub(crate) struct Input {
    pub devices: Devices,
    /// What the host has fed since the last frame began.
    pending: Vec<InputEvent>,
    replay: Replay,
    recorder: Option<Recorder>,
    /// With the seed that was used.
    settings: InputSettings,
}

impl Default for Input {
    fn default() -> Self {
        let devices = Devices::new(Actions::default());
        Self {
            devices,
            pending: Vec::new(),
            replay: Replay::default(),
            recorder: None,
            settings: InputSettings::default(),
        }
    }
}

impl Input {
    pub fn feed(&mut self, event: InputEvent) {
        self.pending.extend(event.check().ok().map(|()| event));
    }

    /// Whether the recording, if one was asked for, has every frame.
    pub fn is_recorded(&self) -> bool {
        self.recorder.is_some() || self.settings.recorded.is_none()
    }
}

impl State {
    /// Reads the input file, and seeds the random numbers: from the host, or else that file, or else the manifest.
    pub(crate) fn open_input(&self, settings: InputSettings, actions: Actions, seed: u64) -> Result<(), LoadError> {
        let replay = settings.replayed.as_deref().map(Replay::open).transpose()?.unwrap_or_default();
        let seed = settings.seed.or(replay.seed).unwrap_or(seed);
        self.random.replace(Sequences::new(seed));
        let settings = InputSettings { seed: Some(seed), ..settings };
        self.input.replace(Input { devices: Devices::new(actions), replay, settings, ..Input::default() });
        Ok(())
    }

    /// Comes last in loading, so that a project that does not load leaves an earlier recording as it was.
    pub(crate) fn start_recording(&self) -> Result<(), LoadError> {
        let Input { settings, recorder, .. } = &mut *self.input.borrow_mut();
        let create = |path| Recorder::create(path, settings.seed.unwrap_or_default(), settings.replayed.as_deref());
        *recorder = settings.recorded.as_deref().map(create).transpose().map_err(LoadError::new)?;
        Ok(())
    }

    /// Brings the devices to the start of `frame`.
    pub(crate) fn take_input(&self, frame: u64) {
        let mut input = self.input.borrow_mut();
        let Input { devices, pending, replay, recorder, .. } = &mut *input;
        pending.splice(..0, replay.take(frame));
        devices.begin_frame(pending);
        let recorded = recorder.as_mut().map_or(Ok(()), |recorder| recorder.write(frame, pending));
        pending.clear();
        if let Err(message) = recorded {
            *recorder = None;
            self.say(&Entry::new(Level::Error, message));
        }
    }

    /// Runs the callbacks of a fixed step, which see what has happened since the last one.
    pub(crate) fn with_step_input(&self, run: impl FnOnce()) {
        self.input.borrow_mut().devices.begin_step();
        run();
        self.input.borrow_mut().devices.end_step();
    }
}
