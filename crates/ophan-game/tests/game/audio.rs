//! Sounds, judged by the samples that are mixed.

use ophan_game::{Control, InputEvent};

use crate::harness::{Played, Project};

const FRAME_SAMPLES: usize = 800;

/// A 16-bit WAV file that holds one level in each channel.
fn wav(rate: u32, levels: &[f32], frames: usize) -> Vec<u8> {
    let frame: Vec<u8> = levels.iter().flat_map(|level| ((level * 32768.0) as i16).to_le_bytes()).collect();
    let (data, width) = (frame.repeat(frames), frame.len() as u32);
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let format = words(&[16, 1 | (levels.len() as u32) << 16, rate, rate.wrapping_mul(width), width | 16 << 16]);
    let length = data.len() as u32;
    [b"RIFF", &*words(&[36 + length]), b"WAVEfmt ", &format, b"data", &words(&[length]), &data].concat()
}

/// A project that runs `start`, and `later` when Space is pressed. Its sound `hum` lasts a tenth of a second.
fn project(start: &str, later: &str, entities: &str) -> Project {
    let script = format!(
        "class Main {{ void Start() {{ {start} }} void Update() {{ if (getKeyDown('Space')) {{ {later} }} }} }}"
    );
    Project::with_script(&script, entities).file("sounds/hum.wav", wav(24_000, &[0.25], 2400))
}

fn press_space(played: &mut Played) -> Vec<String> {
    let space: Control = "Space".parse().unwrap();
    played.game.feed(InputEvent::Press(space));
    played.game.feed(InputEvent::Release(space));
    played.step(1)
}

/// The last sample of the frame in each ear, in thousandths.
#[track_caller]
fn levels(played: &Played) -> [i32; 2] {
    played.game.audio_samples().last_chunk().expect("a sound plays").map(|sample| (sample * 1000.0).round() as i32)
}

#[track_caller]
fn first_levels(project: &Project) -> [i32; 2] {
    let mut played = project.load();
    assert_eq!(played.step(1), [""; 0]);
    levels(&played)
}

#[test]
fn a_sound_plays_to_its_end() {
    let mut played = project("PlaySound('hum');", "print(IsSoundPlaying('hum'));", "").load();
    assert_eq!(press_space(&mut played), ["true"]);
    assert_eq!((played.game.audio_samples().len(), levels(&played)), (2 * FRAME_SAMPLES, [250, 250]));
    played.step(4);
    assert_eq!(levels(&played), [250, 250]);
    played.step(2);
    assert_eq!(press_space(&mut played), ["false"]);
    assert!(played.game.audio_samples().is_empty());
}

#[test]
fn sounds_add_up_at_their_volumes() {
    assert_eq!(first_levels(&project("PlaySound('hum'); PlaySound('sounds\\\\HUM.wav', 0.5f);", "", "")), [375, 375]);
    assert_eq!(first_levels(&project("SetVolume(7); PlaySound('hum');", "", "")), [250, 250]);
    assert_eq!(first_levels(&project("for (int i = 0; i < 999; i++) PlaySound('hum', 0.01f);", "", "")), [320, 320]);

    let mut played = project("SetVolume(0); PlaySound('hum');", "SetVolume(0.2f); print(GetVolume());", "").load();
    played.step(1);
    assert_eq!(*played.game.audio_samples(), [0.0; 2 * FRAME_SAMPLES]);
    assert_eq!((press_space(&mut played), levels(&played)), (vec!["0.2".into()], [50, 50]));
}

#[test]
fn a_loop_plays_until_it_is_stopped() {
    let start = "PlaySound('hum', 1, true); PlaySound('hum', 1, true); PlaySound('buzz', 1, true);";
    for (stop, left) in [("StopSound('hum');", [125, -125]), ("StopAllSounds();", [0, 0])] {
        let mut played = project(start, stop, "").file("buzz.wav", wav(48_000, &[0.125, -0.125], 99)).load();
        played.step(10);
        assert_eq!(levels(&played), [625, 375]);
        press_space(&mut played);
        assert_eq!(levels(&played), left);
    }
}

#[test]
fn a_placed_sound_is_heard_from_the_camera() {
    let camera = "[[entity]]\nname = 'Eye'\ncamera = true\nposition = [100, 0, 0]";
    let at = |position: &str| first_levels(&project(&format!("PlaySoundAt('hum', Vector3({position}));"), "", camera));
    assert_eq!([at("100, 0, 0"), at("100, 0, -5"), at("100, 0, -10")], [[250, 250], [250, 250], [125, 125]]);
    assert_eq!([at("103, 0, 0"), at("97, 0, 0"), at("3e38f, 3e38f, 0")], [[112, 335], [335, 112], [0, 0]]);

    let turn = "SetRotation(FindEntity('Eye'), Quaternion::FromEuler(0, 180, 0));";
    let mut played = project("PlaySoundAt('hum', Vector3(103, 0, 0));", turn, camera).load();
    played.step(1);
    press_space(&mut played);
    assert_eq!(levels(&played), [335, 112]);
}

#[test]
fn ogg_mp3_and_surround_files_play() {
    for (path, bytes) in
        [("tone.ogg", &include_bytes!("data/tone.ogg")[..]), ("tone.mp3", include_bytes!("data/tone.mp3"))]
    {
        let mut played = project("PlaySound('tone');", "", "").file(path, bytes).load();
        assert_eq!(played.step(8), [""; 0]);
        // The files hold a sine of 440 Hz at half of full scale.
        let left: Vec<f32> = played.game.audio_samples().iter().step_by(2).copied().collect();
        let crossings = left.windows(2).filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0)).count();
        let peak = left.iter().copied().fold(0.0, f32::max);
        assert!((14..=15).contains(&crossings) && (peak - 0.5).abs() < 0.06, "{path}: {crossings} {peak}");
    }
    let surround = project("PlaySound('wide');", "", "").file("wide.wav", wav(48_000, &[0.25, 0.0, 0.125, 0.125], 999));
    assert_eq!(first_levels(&surround), [375, 125]);
}

#[test]
fn a_sound_that_cannot_be_played_says_why() {
    for (call, cause) in [
        ("PlaySound('hun')", "There is no WAV, Ogg or MP3 sound `hun`; did you mean `hum`?"),
        ("PlaySound('hum.wav')", "there is no such file; did you mean `sounds/hum.wav`?"),
        ("PlaySound('../hum.wav')", "it is outside the project"),
        ("StopSound('twin')", "may be `a/twin.wav` or `b/twin.ogg`"),
        ("PlaySound('b/twin.ogg')", "b/twin.ogg: it is not a WAV, Ogg Vorbis or MP3 sound"),
        ("PlaySound('a/twin.wav')", "a/twin.wav: its sample rate is not from 1 to 768000 Hz"),
        ("SetVolume(sqrt(-1))", "The volume is not a number"),
        ("PlaySoundAt('hum', Vector3(sqrt(-1), 0, 0))", "The position is not finite"),
    ] {
        let files = project(&format!("{call};"), "", "").file("a/twin.wav", wav(1 << 30, &[0.5], 9));
        let console = files.file("b/twin.ogg", "text").play(1);
        assert!(console[0].starts_with("[error] main.as:1:") && console[0].contains(cause), "{console:?}");
    }
}

#[test]
fn an_empty_sound_can_loop() {
    let project = project("PlaySound('none', 1, true);", "print(IsSoundPlaying('none'));", "");
    let mut played = project.file("none.wav", wav(8000, &[0.5], 0)).load();
    played.step(1);
    assert_eq!(press_space(&mut played), ["false"]);
}

#[test]
fn a_frame_is_mixed_after_its_updates() {
    let mut played = project("", "PlaySound('hum');", "").load();
    press_space(&mut played);
    assert_eq!(levels(&played), first_levels(&project("PlaySound('hum');", "", "")));
}
