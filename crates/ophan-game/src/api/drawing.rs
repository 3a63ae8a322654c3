//! Drawing on the canvas, and in the world for debugging.

use std::rc::Rc;

use ophan::{Binder, Call, Exception, Vector3};
use ophan_syntax::source::to_text;

use super::{HEAVY_CALL_FUEL, TEXT_BYTES_PER_FUEL};
use crate::state::State;
use crate::{Color, Drawing, Vector2, canvas};

const DRAWING_FUEL: usize = 5;
const WHITE_BY_DEFAULT: &str = "color = Color(1, 1, 1)";

impl State {
    fn draw(&self, call: &Call, drawing: Drawing) -> Result<(), Exception> {
        call.spend(DRAWING_FUEL)?;
        let drawn = self.canvas.borrow_mut().draw(drawing, &self.host.running_owner());
        drawn.or_else(|message| call.spend(HEAVY_CALL_FUEL).and(Err(Exception::new(message))))
    }
}

pub(super) fn bind_ui(b: &mut Binder, state: &Rc<State>) {
    let size = with!(state, move || Vector2::new(state.input.borrow().devices.canvas_width, canvas::HEIGHT));
    b.function("GetScreenSize", size).doc("The size of the canvas. It is 720 high, and 1280 wide without a window.");

    let text = with!(state, move |call: &Call, text: &[u8], x: f32, y: f32, size: f32, color: Color| {
        call.spend(text.len() / TEXT_BYTES_PER_FUEL)?;
        state.draw(call, Drawing::Text { text: to_text(text), position: Vector2 { x, y }, size, color })
    });
    b.function("DrawText", text)
        .params(["text", "x", "y", "size", WHITE_BY_DEFAULT])
        .doc("Draws text for this frame, with its top left at a point of the canvas and lines that are `size` high.");

    let bar = with!(state, move |call: &Call, x: f32, y: f32, width: f32, height: f32, value: f32, color: Color| {
        let value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        let (position, size) = (Vector2 { x, y }, Vector2::new(width, height));
        state.draw(call, Drawing::ProgressBar { position, size, value, color })
    });
    b.function("DrawProgressBar", bar)
        .params(["x", "y", "w", "h", "value", WHITE_BY_DEFAULT])
        .doc("Draws a bar for this frame, filled as far as `value`, from 0 to 1.");

    let rectangle = with!(state, move |call: &Call, x: f32, y: f32, width: f32, height: f32, color: Color| {
        state.draw(call, Drawing::Rectangle { position: Vector2 { x, y }, size: Vector2::new(width, height), color })
    });
    b.function("DrawRectangle", rectangle)
        .params(["x", "y", "w", "h", WHITE_BY_DEFAULT])
        .doc("Draws a filled rectangle for this frame.");
}

pub(super) fn bind_debug(b: &mut Binder, state: &Rc<State>) {
    let line = with!(state, move |call: &Call, start: Vector3, end: Vector3, color: Color| {
        state.draw(call, Drawing::Line { start, end, color })
    });
    b.function("DebugDrawLine", line)
        .params(["start", "end", WHITE_BY_DEFAULT])
        .doc("Draws a line in the world for this frame.");

    let sphere = with!(state, move |call: &Call, center: Vector3, radius: f32, color: Color| {
        state.draw(call, Drawing::Sphere { center, radius, color })
    });
    b.function("DebugDrawSphere", sphere)
        .params(["center", "radius", WHITE_BY_DEFAULT])
        .doc("Draws the outline of a sphere in the world for this frame.");
}
