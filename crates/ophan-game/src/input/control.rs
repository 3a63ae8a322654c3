//! Everything that a player can press or move, by name.

use std::fmt;
use std::str::FromStr;

use ophan::{Enum, Plain, enum_type};

use super::Key;
use crate::names::{UnknownName, did_you_mean};

/// Pads are numbered from 0.
pub(crate) const PAD_COUNT: u8 = 8;
const MOUSE: &str = "Mouse";
const WHEEL: &str = "MouseWheel";
const GAMEPAD: &str = "Gamepad";

macro_rules! controls {
    ($($(#[$doc:meta])* $name:ident: $($variant:ident)+;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),+ }
        enum_type!($name { $($variant),+ });
    )+};
}

controls! {
    MouseButton: Left Right Middle Back Forward;
    /// The four on the right are named by where they are, since makers label them differently.
    GamepadButton: South East West North LeftBumper RightBumper Select Start Mode LeftStick RightStick
        DPadUp DPadDown DPadLeft DPadRight;
    /// Sticks go from -1 to 1, which is right or up, and triggers from 0 to 1.
    GamepadAxis: LeftX LeftY RightX RightY LeftTrigger RightTrigger;
}

/// A key, a button or an axis.
///
/// It is parsed from its name and displayed as that: `KeyW`, `MouseLeft`, `GamepadSouth`, `Gamepad1LeftX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Control(pub(crate) Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Key(Key),
    Mouse(MouseButton),
    /// Unlike an axis, it has a value only in the frame in which it turns.
    Wheel,
    Button(u8, GamepadButton),
    Axis(u8, GamepadAxis),
}

const FIRST_MOUSE_SLOT: usize = u8::MAX as usize + 1;
const WHEEL_SLOT: usize = FIRST_MOUSE_SLOT + MouseButton::VALUES.len();
const PAD_SLOTS: usize = GamepadButton::VALUES.len() + GamepadAxis::VALUES.len();

impl Control {
    pub(super) const SLOT_COUNT: usize = WHEEL_SLOT + 1 + PAD_COUNT as usize * PAD_SLOTS;

    /// Its place in a table of all controls.
    pub(super) fn slot(self) -> usize {
        let of_pad = |pad: u8, within: usize| WHEEL_SLOT + 1 + usize::from(pad) * PAD_SLOTS + within;
        match self.0 {
            Source::Key(Key(number)) => number.into(),
            Source::Mouse(button) => FIRST_MOUSE_SLOT + button as usize,
            Source::Wheel => WHEEL_SLOT,
            Source::Button(pad, button) => of_pad(pad, button as usize),
            Source::Axis(pad, axis) => of_pad(pad, GamepadButton::VALUES.len() + axis as usize),
        }
    }

    fn named(name: &str) -> Option<Self> {
        let source = if name.eq_ignore_ascii_case(WHEEL) {
            Source::Wheel
        } else if let Some(button) = after(MOUSE, name) {
            Source::Mouse(named(button)?)
        } else if let Some(rest) = after(GAMEPAD, name) {
            let (number, part) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let pad = if number.is_empty() { 0 } else { number.parse().ok().filter(|&pad| pad < PAD_COUNT)? };
            named(part).map(|it| Source::Button(pad, it)).or_else(|| named(part).map(|it| Source::Axis(pad, it)))?
        } else {
            Source::Key(Key::named(name)?)
        };
        Some(Self(source))
    }
}

impl FromStr for Control {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::named(name).ok_or_else(|| UnknownName(unknown(name)))
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (pad, part) = match self.0 {
            Source::Key(key) => return f.write_str(name_of(key)),
            Source::Mouse(button) => return write!(f, "{MOUSE}{}", name_of(button)),
            Source::Wheel => return f.write_str(WHEEL),
            Source::Button(pad, button) => (pad, name_of(button)),
            Source::Axis(pad, axis) => (pad, name_of(axis)),
        };
        if pad == 0 { write!(f, "{GAMEPAD}{part}") } else { write!(f, "{GAMEPAD}{pad}{part}") }
    }
}

/// The value with this name, in any letter case.
pub(super) fn named<T: Enum + Plain<Fields = i32>>(name: &str) -> Option<T> {
    T::from_fields(T::VALUES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1)
}

fn name_of<T: Enum + Plain<Fields = i32>>(value: T) -> &'static str {
    let number = value.to_fields();
    T::VALUES.iter().find(|&&(_, known)| known == number).map_or("Unidentified", |&(name, _)| name)
}

fn after<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    name.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

#[cold]
fn unknown(name: &str) -> String {
    let name = &name[..name.floor_char_boundary(60)];
    let all = |device: &str, values: &[&[(&str, i32)]]| -> Vec<_> {
        values.concat().iter().map(|(part, _)| format!("{device}{part}")).collect()
    };
    let (what, names) = if after(MOUSE, name).is_some() {
        ("mouse button", all(MOUSE, &[MouseButton::VALUES]))
    } else if after(GAMEPAD, name).is_some() {
        ("gamepad button or axis", all(GAMEPAD, &[GamepadButton::VALUES, GamepadAxis::VALUES]))
    } else {
        ("key", all("", &[Key::VALUES]))
    };
    let is_longer_form = |known: &&str| {
        known.strip_prefix("Arrow").or(known.strip_suffix("Left")).is_some_and(|rest| rest.eq_ignore_ascii_case(name))
    };
    let known = || names.iter().map(String::as_str);
    let advice = match did_you_mean(known().find(is_longer_form).unwrap_or(name), known()) {
        advice if advice.is_empty() && what != "key" => format!("; there are `{}`", names.join("`, `")),
        advice => advice,
    };
    format!("unknown {what} `{name}`{advice}")
}
