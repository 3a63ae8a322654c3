//! Sends a game's mixed sound to the default device. Without one, the game goes on in silence.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use maudio::audio::sample_rate::SampleRate;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use ophan_game::Game;

const CHANNELS: u32 = 2;
const SAMPLES_IN_A_MS: usize = (Game::SAMPLE_RATE * CHANNELS / 1000) as usize;
/// The silence before a sound, which covers a frame that comes late.
const LEAD: usize = 40 * SAMPLES_IN_A_MS;
/// The device's clock is not the game's, so sound that has fallen this far behind is dropped.
const MAX_QUEUED: usize = 250 * SAMPLES_IN_A_MS;

type Queue = Arc<Mutex<VecDeque<f32>>>;

#[derive(Default)]
pub struct Speaker {
    queue: Queue,
    /// It is opened for the first sound.
    device: Option<Option<Device<f32>>>,
}

impl Speaker {
    pub fn play(&mut self, samples: &[f32]) {
        if samples.is_empty() || self.device.get_or_insert_with(|| open(self.queue.clone()).ok()).is_none() {
            return;
        }
        if let Ok(mut queue) = self.queue.lock() {
            if queue.is_empty() || queue.len() > MAX_QUEUED {
                queue.resize(LEAD, 0.0);
            }
            queue.extend(samples);
        }
    }
}

fn open(queue: Queue) -> maudio::MaResult<Device<f32>> {
    const { assert!(Game::SAMPLE_RATE == 48_000) };
    let mut device =
        DeviceBuilder::playback().f32().playback_channels(CHANNELS).sample_rate(SampleRate::Sr48000).with_callback(
            move |_, out| {
                let mut queue = queue.lock().ok();
                out.fill_with(|| queue.as_mut().and_then(|queue| queue.pop_front()).unwrap_or_default());
            },
        )?;
    device.device_start().map(|()| device)
}
