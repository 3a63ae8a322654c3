//! The state of the keyboard, the mouse, the gamepads and the actions, as scripts see it.
//!
//! What is held is the same for every callback. What has *happened* is kept twice: since the last frame began, and
//! since the last fixed step ended. `FixedUpdate` sees the second, so a press shows in exactly one step however many
//! a frame has.

use glam::Vec2;
use ophan::plain_type;

use super::control::{Control, Source};
use super::{Actions, InputEvent};
use crate::canvas;

/// How far an axis must go, either way, to count as held.
const HELD_THRESHOLD: f32 = 0.5;
/// While the time scale is 0 no fixed step comes to take them.
const MAX_KEY_EVENTS: usize = 4096;
const WHEEL: Control = Control(Source::Wheel);

/// A control or an action.
#[derive(Clone, Copy, Default)]
pub(crate) struct InputState {
    pub pressed: bool,
    pub released: bool,
    pub held: bool,
    pub axis: f32,
}

plain_type!(InputState { pressed: bool, released: bool, held: bool, axis: f32 });

#[derive(Clone, Copy)]
pub(crate) struct KeyChange {
    pub key: Control,
    pub is_press: bool,
    pub is_repeat: bool,
}

#[derive(Clone, Copy, Default)]
struct Edges {
    pressed: bool,
    released: bool,
}

/// What has happened in some span of time.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// For each control's slot, and then each action.
    edges: Vec<Edges>,
    pub keys: Vec<KeyChange>,
    pub is_any_key_pressed: bool,
    pub mouse_delta: Vec2,
    wheel: f32,
}

pub(crate) struct Devices {
    /// By slot.
    values: [f32; Control::SLOT_COUNT],
    actions: Actions,
    pub mouse_position: Vec2,
    pub canvas_width: f32,
    in_frame: Changes,
    since_step: Changes,
    is_in_step: bool,
}

impl Changes {
    fn clear(&mut self) {
        self.edges.fill(Edges::default());
        self.keys.clear();
        (self.is_any_key_pressed, self.mouse_delta, self.wheel) = (false, Vec2::ZERO, 0.0);
    }
}

impl Devices {
    pub fn new(actions: Actions) -> Self {
        let edges = vec![Edges::default(); Control::SLOT_COUNT + actions.count()];
        let changes = Changes { edges, ..Changes::default() };
        Self {
            values: [0.0; _],
            actions,
            mouse_position: Vec2::ZERO,
            canvas_width: canvas::DEFAULT_WIDTH,
            in_frame: changes.clone(),
            since_step: changes,
            is_in_step: false,
        }
    }

    pub(super) fn begin_frame(&mut self, events: &[InputEvent]) {
        self.in_frame.clear();
        events.iter().for_each(|&event| self.apply(event));
    }

    pub(super) fn begin_step(&mut self) {
        self.is_in_step = true;
    }

    pub(super) fn end_step(&mut self) {
        self.is_in_step = false;
        self.since_step.clear();
    }

    /// What is new to the callback that is running.
    pub fn changes(&self) -> &Changes {
        if self.is_in_step { &self.since_step } else { &self.in_frame }
    }

    pub fn control(&self, control: Control) -> InputState {
        let Edges { pressed, released } = self.changes().edges[control.slot()];
        let axis = if control == WHEEL { self.changes().wheel } else { self.values[control.slot()] };
        InputState { pressed, released, held: self.is_held(control), axis }
    }

    pub fn action(&self, name: &str) -> Result<InputState, String> {
        let action = self.actions.find(name)?;
        let Edges { pressed, released } = self.changes().edges[Control::SLOT_COUNT + action];
        let bindings = self.actions.bindings_of(action).iter();
        let sum = bindings.fold(0.0, |sum, binding| sum + self.control(binding.control).axis * binding.sign);
        Ok(InputState { pressed, released, held: self.is_action_held(action), axis: sum.clamp(-1.0, 1.0) })
    }

    fn is_held(&self, control: Control) -> bool {
        self.values[control.slot()].abs() >= HELD_THRESHOLD
    }

    fn is_action_held(&self, action: usize) -> bool {
        self.actions.bindings_of(action).iter().any(|binding| self.is_held(binding.control))
    }

    fn note(&mut self, change: impl Fn(&mut Changes)) {
        change(&mut self.in_frame);
        change(&mut self.since_step);
    }

    fn apply(&mut self, event: InputEvent) {
        match event {
            InputEvent::Press(control) => self.set_button(control, true),
            InputEvent::Release(control) => self.set_button(control, false),
            InputEvent::Axis(WHEEL, notches) => {
                self.note(|changes| changes.wheel += notches);
                // A turn is a press and a release at once.
                self.set(WHEEL, if notches == 0.0 { 0.0 } else { 1.0 });
                self.set(WHEEL, 0.0);
            }
            InputEvent::Axis(control, value) => self.set(control, value),
            InputEvent::Mouse { position, delta } => {
                self.mouse_position = position.into();
                self.note(|changes| changes.mouse_delta += Vec2::from(delta));
            }
            InputEvent::Resize(width) => self.canvas_width = width,
        }
    }

    fn set_button(&mut self, control: Control, is_press: bool) {
        let was_held = self.is_held(control);
        if matches!(control.0, Source::Key(_)) && (is_press || was_held) {
            self.note(|changes| {
                changes.is_any_key_pressed |= !was_held;
                if changes.keys.len() < MAX_KEY_EVENTS {
                    changes.keys.push(KeyChange { key: control, is_press, is_repeat: is_press && was_held });
                }
            });
        }
        self.set(control, if is_press { 1.0 } else { 0.0 });
    }

    fn set(&mut self, control: Control, value: f32) {
        let is_held = value.abs() >= HELD_THRESHOLD;
        if is_held != self.is_held(control) {
            // An action changes with this control unless another of its controls holds it.
            self.values[control.slot()] = 0.0;
            let follows = |action: &usize| {
                self.actions.bindings_of(*action).iter().any(|it| it.control == control)
                    && !self.is_action_held(*action)
            };
            let actions = (0..self.actions.count()).filter(follows).map(|action| Control::SLOT_COUNT + action);
            for slot in Vec::from_iter(actions.chain([control.slot()])) {
                self.note(|changes| {
                    changes.edges[slot].pressed |= is_held;
                    changes.edges[slot].released |= !is_held;
                });
            }
        }
        self.values[control.slot()] = value;
    }
}
