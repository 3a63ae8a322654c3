//! What scripts draw over the world. The list starts empty in each frame, and the host presents it.

use ophan::Vector3;

use crate::scheduler::Owner;
use crate::{Color, Vector2};

pub(crate) const HEIGHT: f32 = 720.0;
pub(crate) const DEFAULT_WIDTH: f32 = 1280.0;
/// For the game, and for each mod. The list is not on the script heap, so that one's cap does not hold it back.
const MAX_BYTES: usize = 64 << 20;

/// One thing to draw. All its numbers are finite.
///
/// A `Vector2` is on the canvas, which is 720 high and starts at the top left. A `Vector3` is in world space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Drawing {
    /// Text with its top left at `position`, whose lines are `size` high.
    #[non_exhaustive]
    Text { text: String, position: Vector2, size: f32, color: Color },
    /// A bar with its top left at `position`, filled from the left as far as `value`, which is from 0 to 1.
    #[non_exhaustive]
    ProgressBar { position: Vector2, size: Vector2, value: f32, color: Color },
    /// A filled rectangle with its top left at `position`.
    #[non_exhaustive]
    Rectangle { position: Vector2, size: Vector2, color: Color },
    /// A line in the world, for debugging.
    #[non_exhaustive]
    Line { start: Vector3, end: Vector3, color: Color },
    /// The outline of a sphere in the world, for debugging.
    #[non_exhaustive]
    Sphere { center: Vector3, radius: f32, color: Color },
}

#[derive(Default)]
pub(crate) struct Canvas {
    drawings: Vec<Drawing>,
    /// What each owner has drawn, by rank, so that a mod cannot use up the game's share.
    bytes: Vec<usize>,
    pub is_cursor_locked: bool,
}

impl Drawing {
    fn is_finite(&self) -> bool {
        let (flat, solid) = (|it: &Vector2| it.x + it.y, |it: &Vector3| it.x + it.y + it.z);
        let (sum, Color { r, g, b, a }) = match self {
            Self::Text { position, size, color, .. } => (flat(position) + size, color),
            Self::ProgressBar { position, size, color, .. } | Self::Rectangle { position, size, color } => {
                (flat(position) + flat(size), color)
            }
            Self::Line { start, end, color } => (solid(start) + solid(end), color),
            Self::Sphere { center, radius, color } => (solid(center) + radius, color),
        };
        // A sum is finite only if all its terms are.
        (sum + r + g + b + a).is_finite()
    }
}

impl Canvas {
    /// Adds a drawing over those so far. One that is nowhere is left out.
    pub fn draw(&mut self, drawing: Drawing, owner: &Owner) -> Result<(), String> {
        let rank = owner.rank() as usize;
        self.bytes.resize(self.bytes.len().max(rank + 1), 0);
        let text_bytes = if let Drawing::Text { text, .. } = &drawing { text.len() } else { 0 };
        let bytes = self.bytes[rank] + size_of::<Drawing>() + text_bytes;
        if bytes > MAX_BYTES {
            return Err(format!("This frame's drawings take more than {} MiB", MAX_BYTES >> 20));
        }
        if drawing.is_finite() {
            self.bytes[rank] = bytes;
            self.drawings.push(drawing);
        }
        Ok(())
    }

    pub fn drawings(&self) -> &[Drawing] {
        &self.drawings
    }

    pub fn clear(&mut self) {
        self.drawings.clear();
        self.bytes.clear();
    }
}
