//! What happens at the input devices, and its form as a line of an input file.

use std::fmt;

use super::control::{Control, Source};
use crate::Vector2;

/// Something that the player has done. A host gives these to [`Game::feed`](crate::Game::feed).
///
/// `Display` gives its line in an input file, without the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A key or a button has gone down. For a key that is down already, it is a repeat.
    Press(Control),
    /// A key or a button has come up.
    Release(Control),
    /// A stick or a trigger has moved to this value, from -1 to 1, or `MouseWheel` has turned by so many notches.
    Axis(Control, f32),
    /// The mouse has moved.
    Mouse {
        /// Where it is on the canvas.
        position: Vector2,
        /// How far it has moved, which it does while the cursor is locked too.
        delta: Vector2,
    },
    /// The window has changed its shape, so that the canvas is now this wide.
    Resize(f32),
}

impl InputEvent {
    /// Reads the words of a line after its frame. `None` if they have none of the forms.
    pub(super) fn parse(action: &str, operands: &[&str]) -> Result<Option<Self>, String> {
        let control = |name: &str| name.parse::<Control>().map_err(|unknown| unknown.0);
        let event = match (&*action.to_ascii_lowercase(), operands) {
            ("press", [name]) => Self::Press(control(name)?),
            ("release", [name]) => Self::Release(control(name)?),
            ("axis", [name, value]) => Self::Axis(control(name)?, number(value)?),
            ("mouse", [x, y, dx, dy]) => Self::Mouse {
                position: Vector2::new(number(x)?, number(y)?),
                delta: Vector2::new(number(dx)?, number(dy)?),
            },
            ("resize", [width]) => Self::Resize(number(width)?),
            _ => return Ok(None),
        };
        event.check().map(|()| Some(event))
    }

    /// Refuses what no device can do.
    #[doc(hidden)]
    pub fn check(self) -> Result<(), String> {
        match self {
            Self::Press(Control(Source::Wheel)) | Self::Release(Control(Source::Wheel)) => {
                Err("`MouseWheel` is an axis; write `axis MouseWheel 1`".into())
            }
            Self::Press(_) | Self::Release(_) => Ok(()),
            Self::Axis(Control(Source::Wheel), notches) if notches.is_finite() => Ok(()),
            Self::Axis(Control(Source::Axis(..)), value) if value.abs() <= 1.0 => Ok(()),
            Self::Axis(Control(Source::Wheel | Source::Axis(..)), value) => {
                Err(format!("an axis goes from -1 to 1, not to {value}"))
            }
            Self::Axis(control, _) => Err(format!("`{control}` is not an axis; use `press` and `release`")),
            Self::Mouse { position, delta } if (position.x + position.y + delta.x + delta.y).is_finite() => Ok(()),
            Self::Mouse { .. } => Err("the mouse is too far away".into()),
            Self::Resize(width) if width.is_finite() && width > 0.0 => Ok(()),
            Self::Resize(width) => Err(format!("the canvas cannot be {width} wide")),
        }
    }
}

fn number(word: &str) -> Result<f32, String> {
    let advice = if word.contains(',') { "; write `0.5`, with spaces between numbers" } else { "" };
    let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
    parsed.ok_or_else(|| format!("`{word:.40}` is not a finite number{advice}"))
}

impl fmt::Display for InputEvent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Press(control) => write!(f, "press {control}"),
            Self::Release(control) => write!(f, "release {control}"),
            Self::Axis(control, value) => write!(f, "axis {control} {value}"),
            Self::Mouse { position, delta } => write!(f, "mouse {} {} {} {}", position.x, position.y, delta.x, delta.y),
            Self::Resize(width) => write!(f, "resize {width}"),
        }
    }
}
