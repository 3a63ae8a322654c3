//! Turns the keyboard and the mouse, as `egui` reports them, into a game's input.

use eframe::egui::{
    CursorGrab, CursorIcon, Event, EventFilter, Key, MouseWheelUnit, PointerButton, Pos2, Rect, Sense, Ui, Vec2,
    ViewportCommand,
};
use ophan_game::{Control, InputEvent, Vector2};

use super::hud::CANVAS_HEIGHT;

const POINTS_IN_A_NOTCH: f32 = 40.0;

#[derive(Default)]
pub struct Controls {
    /// Nothing else is in the window, so the game need not be hovered.
    pub is_alone: bool,
    pub has_input: bool,
    held: Vec<Control>,
    pointer: Option<Pos2>,
    canvas_width: f32,
    is_cursor_locked: bool,
}

impl Controls {
    /// The events of this frame, for a game that fills `ui`. The key left of 1 opens and closes the console.
    pub fn read(&mut self, ui: &mut Ui, is_console_open: &mut bool, locks_cursor: bool) -> Vec<InputEvent> {
        let area = ui.max_rect();
        let response = ui.interact(area, ui.id().with("game"), Sense::click_and_drag());
        if response.is_pointer_button_down_on() && !*is_console_open {
            response.request_focus();
        }
        let keys =
            EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: !self.is_cursor_locked };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keys));
        let is_active = ui.input(|input| input.focused);
        // What is typed into a field elsewhere stays there, wherever the pointer rests.
        let is_hovered = response.contains_pointer() && (*is_console_open || !ui.ctx().text_edit_focused());
        self.has_input = is_active && (self.is_alone || response.has_focus() || is_hovered);
        if self.has_input && take_console_key(ui, *is_console_open) {
            *is_console_open = !*is_console_open;
            response.surrender_focus();
        }

        let mut events = Vec::new();
        let width = (area.width() / area.height() * CANVAS_HEIGHT).round();
        if std::mem::replace(&mut self.canvas_width, width) != width {
            events.push(InputEvent::Resize(width));
        }
        let is_playing = self.has_input && !*is_console_open;
        self.lock_cursor(ui, locks_cursor && is_playing && (self.is_alone || response.has_focus()));
        if is_playing {
            ui.input(|input| events.extend(input.events.iter().filter_map(|event| self.translate(event, area))));
            ui.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_))));
        } else {
            events.extend(self.held.drain(..).map(InputEvent::Release));
        }
        events
    }

    fn lock_cursor(&mut self, ui: &Ui, is_locked: bool) {
        if std::mem::replace(&mut self.is_cursor_locked, is_locked) != is_locked {
            let grab = if cfg!(target_os = "macos") { CursorGrab::Locked } else { CursorGrab::Confined };
            ui.ctx().send_viewport_cmd(ViewportCommand::CursorGrab(if is_locked { grab } else { CursorGrab::None }));
        }
        if is_locked {
            ui.ctx().set_cursor_icon(CursorIcon::None);
        }
    }

    fn translate(&mut self, event: &Event, area: Rect) -> Option<InputEvent> {
        let scale = CANVAS_HEIGHT / area.height();
        let on_canvas = |offset: Vec2| Vector2::new(offset.x * scale, offset.y * scale);
        let mouse = |at: Pos2, by| InputEvent::Mouse { position: on_canvas(at - area.min), delta: on_canvas(by) };
        match *event {
            Event::Key { key, physical_key, pressed, .. } => {
                self.button(&key_name(physical_key.unwrap_or(key)), pressed)
            }
            // With Ctrl held, these are all that is heard of their keys going down.
            Event::Copy => self.button("C", true),
            Event::Cut => self.button("X", true),
            Event::Paste(_) => self.button("V", true),
            Event::PointerButton { pos, button, pressed, .. }
                if !pressed || area.contains(pos) || self.is_cursor_locked =>
            {
                self.button(button_name(button), pressed)
            }
            Event::PointerMoved(to) if !self.is_cursor_locked => {
                Some(mouse(to, to - self.pointer.replace(to).unwrap_or(to)))
            }
            Event::MouseMoved(by) if self.is_cursor_locked => Some(mouse(self.pointer.unwrap_or(area.center()), by)),
            Event::MouseWheel { unit, delta, .. } => {
                let notches = if unit == MouseWheelUnit::Point { delta.y / POINTS_IN_A_NOTCH } else { delta.y };
                Some(InputEvent::Axis("MouseWheel".parse().ok()?, notches))
            }
            _ => None,
        }
    }

    fn button(&mut self, name: &str, is_down: bool) -> Option<InputEvent> {
        let control = name.parse().ok()?;
        let was_down = self.held.contains(&control);
        self.held.retain(|&held| held != control);
        self.held.extend(is_down.then_some(control));
        if is_down { Some(InputEvent::Press(control)) } else { was_down.then_some(InputEvent::Release(control)) }
    }
}

/// Whether the console's key has gone down. If so, nothing else hears of this frame's keys.
fn take_console_key(ui: &Ui, is_open: bool) -> bool {
    let is_it = |event: &Event| match *event {
        Event::Key { key, physical_key, pressed: true, .. } => {
            physical_key.unwrap_or(key) == Key::Backtick || (is_open && key == Key::Escape)
        }
        _ => false,
    };
    ui.input_mut(|input| {
        let is_pressed = input.events.iter().any(is_it);
        input.events.retain(|event| !is_pressed || !matches!(event, Event::Key { pressed: true, .. } | Event::Text(_)));
        is_pressed
    })
}

/// Its W3C code, or the letter or digit that is short for that.
fn key_name(key: Key) -> String {
    let renamed = match key {
        Key::OpenBracket => "BracketLeft",
        Key::CloseBracket => "BracketRight",
        Key::Equals => "Equal",
        Key::Plus => "NumpadAdd",
        Key::SuperLeft => "MetaLeft",
        Key::SuperRight => "MetaRight",
        _ => return format!("{key:?}").replace("Num", "Digit"),
    };
    renamed.into()
}

fn button_name(button: PointerButton) -> &'static str {
    match button {
        PointerButton::Primary => "MouseLeft",
        PointerButton::Secondary => "MouseRight",
        PointerButton::Middle => "MouseMiddle",
        PointerButton::Extra1 => "MouseBack",
        PointerButton::Extra2 => "MouseForward",
    }
}
