//! Turns WAV, Ogg Vorbis and MP3 files into samples.
//!
//! `kira` has a loader on the same library, but it takes only mono and stereo, and a small file can make it fill the
//! memory.

use std::io::{Cursor, ErrorKind};
use std::panic;

use kira::Frame;
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use symphonia::core::codecs::CodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

/// Over half an hour at 48 kHz.
const MAX_FRAMES: usize = 100_000_000;
/// Playing takes time in proportion to it.
const MAX_SAMPLE_RATE: u32 = 768_000;
const NOT_A_SOUND: &str = "it is not a WAV, Ogg Vorbis or MP3 sound";

pub(super) fn decode(bytes: &[u8]) -> Result<StaticSoundData, String> {
    // The decoders assert things that a damaged file can make untrue.
    panic::catch_unwind(|| read(bytes)).unwrap_or_else(|_| Err("it is damaged".into()))
}

fn read(bytes: &[u8]) -> Result<StaticSoundData, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut reader = probed.map_err(explain)?;
    let track = reader.default_track(TrackType::Audio).ok_or(NOT_A_SOUND)?;
    let (id, Some(CodecParameters::Audio(parameters))) = (track.id, &track.codec_params) else {
        return Err(NOT_A_SOUND.into());
    };
    let sample_rate = parameters.sample_rate.filter(|rate| (1..=MAX_SAMPLE_RATE).contains(rate));
    let sample_rate = sample_rate.ok_or_else(|| format!("its sample rate is not from 1 to {MAX_SAMPLE_RATE} Hz"))?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default());
    let mut decoder = decoder.map_err(explain)?;

    let (mut frames, mut samples) = (Vec::new(), Vec::new());
    loop {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A program that writes to a pipe cannot go back to fill in the length.
            Err(error) if is_end(&error) && !frames.is_empty() => break,
            Err(error) => return Err(explain(error)),
        };
        let buffer = decoder.decode(&packet).map_err(explain)?;
        if frames.len() + buffer.frames() > MAX_FRAMES {
            return Err(format!("it is longer than {} minutes", MAX_FRAMES / sample_rate as usize / 60));
        }
        buffer.copy_to_vec_interleaved::<f32>(&mut samples);
        frames.extend(samples.chunks(buffer.num_planes().max(1)).map(stereo));
    }
    Ok(StaticSoundData { sample_rate, frames: frames.into(), settings: StaticSoundSettings::default(), slice: None })
}

/// The first two channels are the left and the right. Both get a share of any others.
fn stereo(channels: &[f32]) -> Frame {
    let frame = match *channels {
        [left, right, ref others @ ..] => Frame::new(left, right) + Frame::from_mono(others.iter().sum::<f32>() / 2.0),
        _ => Frame::from_mono(channels.iter().sum()),
    };
    if (frame.left + frame.right).is_finite() { frame } else { Frame::ZERO }
}

fn is_end(error: &Error) -> bool {
    matches!(error, Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof)
}

fn explain(error: Error) -> String {
    match error {
        Error::Unsupported(what) => format!("{NOT_A_SOUND} that can be played ({what})"),
        error if is_end(&error) => format!("{NOT_A_SOUND}, or it is cut short"),
        error => format!("it is damaged ({error})"),
    }
}
