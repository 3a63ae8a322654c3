//! Reading the input devices.

use std::cell::Ref;
use std::rc::Rc;

use ophan::erased::{self, ArrayOf, Host};
use ophan::{Binder, Call, Exception, HostType, Plain};

use super::HEAVY_CALL_FUEL;
use super::names::look_up;
use crate::Vector2;
use crate::input::{
    Control, Devices, GamepadAxis, GamepadButton, InputState, Key, KeyChange, MouseButton, PAD_COUNT, Source,
};
use crate::state::State;

#[derive(Clone, Default)]
struct KeyEvent {
    key: String,
    state: String,
    repeat: bool,
}

impl HostType for KeyEvent {}

type Query = fn(InputState) -> bool;

/// The end of a function's name, the part of the state that it gives, and what that means.
const QUERIES: [(&str, Query, &str); 3] = [
    ("Down", |state| state.held, "is held"),
    ("Pressed", |state| state.pressed, "went down in this frame"),
    ("Released", |state| state.released, "came up in this frame"),
];

impl State {
    fn devices(&self) -> Ref<'_, Devices> {
        Ref::map(self.input.borrow(), |input| &input.devices)
    }

    /// A number that stands for no control is one that is never touched.
    fn numbered(&self, source: Option<Source>) -> InputState {
        source.map(|source| self.devices().control(Control(source))).unwrap_or_default()
    }

    fn control_named(&self, call: &Call, name: &[u8]) -> Result<InputState, Exception> {
        look_up(call, name, |name| {
            name.parse::<Control>().map(|control| self.devices().control(control)).map_err(|it| it.0)
        })
    }

    fn key_events(&self, call: &Call) -> Result<ArrayOf<Host<KeyEvent>>, Exception> {
        let changes = self.devices().changes().keys.clone();
        call.spend(HEAVY_CALL_FUEL * (1 + changes.len()))?;
        let events = ArrayOf::new(call.result_type())?;
        for KeyChange { key, is_press, is_repeat } in changes {
            let state = if is_press { "pressed" } else { "released" }.into();
            let event = KeyEvent { key: key.to_string(), state, repeat: is_repeat };
            events.push(erased::wrap(events.element_type(), event)?.view())?;
        }
        Ok(events)
    }
}

fn pad(number: i32) -> Option<u8> {
    number.try_into().ok().filter(|&pad| pad < PAD_COUNT)
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    bind_numbered(b, state);
    bind_named(b, state);
    bind_key_events(b, state);
    bind_mouse(b, state);
}

fn bind_numbered(b: &mut Binder, state: &Rc<State>) {
    b.enumeration::<Key>("Key").doc("A key, by its place. Letters and digits are their upper-case ASCII codes.");
    b.enumeration::<MouseButton>("MouseButton").doc("A button of the mouse.");
    b.enumeration::<GamepadButton>("GamepadButton").doc("A button of a gamepad. `South` is A or the cross.");
    b.enumeration::<GamepadAxis>("GamepadAxis").doc("A stick's axis, or a trigger.");
    for (suffix, query, meaning) in QUERIES {
        let key = with!(state, move |key: i32| query(state.numbered(Key::from_fields(key).map(Source::Key))));
        b.function(&format!("IsKey{suffix}"), key).params(["key"]).doc(&format!("Whether a `Key` {meaning}."));

        let mouse = with!(state, move |it: i32| query(state.numbered(MouseButton::from_fields(it).map(Source::Mouse))));
        b.function(&format!("IsMouseButton{suffix}"), mouse)
            .params(["button"])
            .doc(&format!("Whether a `MouseButton` {meaning}."));

        let gamepad = with!(state, move |number: i32, button: i32| {
            let button = pad(number).zip(GamepadButton::from_fields(button));
            query(state.numbered(button.map(|(pad, button)| Source::Button(pad, button))))
        });
        b.function(&format!("IsGamepadButton{suffix}"), gamepad)
            .params(["pad", "button"])
            .doc(&format!("Whether a `GamepadButton` {meaning}. Pads count from 0."));
    }
    let axis = with!(state, move |number: i32, axis: i32| {
        state.numbered(pad(number).zip(GamepadAxis::from_fields(axis)).map(|(pad, axis)| Source::Axis(pad, axis))).axis
    });
    b.function("GetGamepadAxis", axis)
        .params(["pad", "axis"])
        .doc("A `GamepadAxis`: from -1 to 1 for a stick, where 1 is right or up, and from 0 to 1 for a trigger.");
}

fn bind_named(b: &mut Binder, state: &Rc<State>) {
    for (function, (_, query, meaning)) in ["getKey", "getKeyDown", "getKeyUp"].into_iter().zip(QUERIES) {
        b.function(function, with!(state, move |call: &Call, name: &[u8]| state.control_named(call, name).map(query)))
            .params(["name"])
            .doc(&format!("Whether the key or button with a name such as `KeyW`, `W` or `MouseLeft` {meaning}."));
    }
    b.plain::<InputState>("InputState").doc("What a key, a button, an axis or an action is doing.");
    b.function("GetKeyState", with!(state, move |call: &Call, name: &[u8]| state.control_named(call, name)))
        .params(["name"])
        .doc("The state of the key, button or axis with this name. A held key's `axis` is 1.");
    let action = with!(state, move |call: &Call, name: &[u8]| look_up(call, name, |name| state.devices().action(name)));
    b.function("GetInput", action)
        .params(["action"])
        .doc("The state of an action from `[input]` in the manifest. It is held while any of its controls is.");
}

fn bind_key_events(b: &mut Binder, state: &Rc<State>) {
    let mut t = b.value_type::<KeyEvent>("KeyEvent");
    t.doc("A key's name, its `state` (`pressed` or `released`), and whether the press is a repeat of a held key.");
    t.copyable().constructor(KeyEvent::default);
    t.field("key", |event| &mut event.key);
    t.field("state", |event| &mut event.state);
    t.field("repeat", |event| &mut event.repeat);
    b.function("GetKeyEvents", with!(state, move |call: &Call| state.key_events(call)))
        .doc("What the keyboard did in this frame, in order.");
    b.function("AnyKeyPressed", with!(state, move || state.devices().changes().is_any_key_pressed))
        .doc("Whether a key of the keyboard went down in this frame.");
}

fn bind_mouse(b: &mut Binder, state: &Rc<State>) {
    b.function("GetMousePosition", with!(state, move || Vector2::from(state.devices().mouse_position)))
        .doc("Where the mouse is on the canvas, from the top left.");
    b.function("GetMouseDelta", with!(state, move || Vector2::from(state.devices().changes().mouse_delta)))
        .doc("How far the mouse moved in this frame.");
    b.function("GetMouseWheel", with!(state, move || state.numbered(Some(Source::Wheel)).axis))
        .doc("The notches that the wheel turned in this frame. Away from the player is positive.");
    b.function(
        "SetCursorLocked",
        with!(state, move |locked: bool| state.canvas.borrow_mut().is_cursor_locked = locked),
    )
    .params(["locked"])
    .doc("Hides the cursor and keeps it in the window, or frees it. `GetMouseDelta` goes on working.");
    b.function("IsCursorLocked", with!(state, move || state.canvas.borrow().is_cursor_locked))
        .doc("Whether `SetCursorLocked` has locked the cursor.");
}
