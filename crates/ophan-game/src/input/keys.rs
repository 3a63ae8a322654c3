//! The keys of a keyboard, by their W3C codes and by the numbers of the script enum `Key`.

use ophan::{Enum, Plain};

use super::control::named;

macro_rules! runs {
    ($($first:literal: $($name:ident)+;)+) => { &[$(($first, &[$(stringify!($name)),+])),+] };
}

/// Names with consecutive numbers, and the first of those. Scripts may hold the numbers, so new keys go at the end.
const RUNS: &[(i32, &[&str])] = runs! {
    32: Space;
    48: Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9;
    65: KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM
        KeyN KeyO KeyP KeyQ KeyR KeyS KeyT KeyU KeyV KeyW KeyX KeyY KeyZ;
    65: A B C D E F G H I J K L M N O P Q R S T U V W X Y Z;
    128: Escape Enter Tab Backspace Insert Delete ArrowRight ArrowLeft ArrowDown ArrowUp PageUp
        PageDown Home End CapsLock ScrollLock NumLock PrintScreen Pause ShiftLeft ShiftRight ControlLeft ControlRight
        AltLeft AltRight MetaLeft MetaRight ContextMenu Backquote Backslash BracketLeft BracketRight Comma Equal Minus
        Period Quote Semicolon Slash IntlBackslash IntlRo IntlYen
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24
        Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
        NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter NumpadEqual NumpadComma
        Convert NonConvert KanaMode Lang1 Lang2 Help Fn
        AudioVolumeDown AudioVolumeUp AudioVolumeMute MediaPlayPause MediaStop MediaTrackNext MediaTrackPrevious
        BrowserBack BrowserForward BrowserHome BrowserRefresh BrowserSearch BrowserStop BrowserFavorites;
};

const NAME_COUNT: usize = {
    let (mut count, mut run) = (0, 0);
    while run < RUNS.len() {
        count += RUNS[run].1.len();
        run += 1;
    }
    count
};

/// A key by its place on the keyboard. Letters, digits and the space bar have their upper-case ASCII codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub u8);

impl Plain for Key {
    type Fields = i32;
    const FIELD_NAMES: &[&str] = &["value"];

    fn to_fields(self) -> i32 {
        self.0.into()
    }

    fn from_fields(number: i32) -> Option<Self> {
        number.try_into().ok().map(Key)
    }
}

impl Enum for Key {
    const VALUES: &[(&str, i32)] = &{
        let mut values = [("", 0); NAME_COUNT];
        let (mut filled, mut run, mut within) = (0, 0, 0);
        while filled < NAME_COUNT {
            let (first, names) = RUNS[run];
            values[filled] = (names[within], first + within as i32);
            (run, within) = if within + 1 == names.len() { (run + 1, 0) } else { (run, within + 1) };
            filled += 1;
        }
        values
    };
}

impl Key {
    /// The key with this W3C code, in any letter case. A letter or a digit alone is short for its key.
    pub fn named(name: &str) -> Option<Key> {
        match name.as_bytes() {
            [single] if single.is_ascii_alphanumeric() => Some(Key(single.to_ascii_uppercase())),
            _ => named(name),
        }
    }
}
