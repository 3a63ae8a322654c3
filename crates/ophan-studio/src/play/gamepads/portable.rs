//! Reads gamepads through `gilrs`.

use gilrs::{Axis, Button, EventType, Gilrs};

use super::Report;

pub struct Source(Option<Gilrs>);

impl Source {
    pub fn open() -> Self {
        Self(Gilrs::new().ok())
    }

    pub(super) fn poll(&mut self) -> Vec<(usize, Report)> {
        let events = std::iter::from_fn(|| self.0.as_mut()?.next_event());
        events.filter_map(|event| Some((event.id.into(), report(event.event)?))).collect()
    }
}

fn report(event: EventType) -> Option<Report> {
    Some(match event {
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => Report::Axis("LeftTrigger", value),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => Report::Axis("RightTrigger", value),
        EventType::ButtonPressed(button, _) => Report::Button(button_name(button)?, true),
        EventType::ButtonReleased(button, _) => Report::Button(button_name(button)?, false),
        EventType::AxisChanged(Axis::LeftStickX, value, _) => Report::Axis("LeftX", value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => Report::Axis("LeftY", value),
        EventType::AxisChanged(Axis::RightStickX, value, _) => Report::Axis("RightX", value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => Report::Axis("RightY", value),
        EventType::Disconnected => Report::Gone,
        _ => return None,
    })
}

fn button_name(button: Button) -> Option<&'static str> {
    Some(match button {
        Button::South => "South",
        Button::East => "East",
        Button::West => "West",
        Button::North => "North",
        Button::LeftTrigger => "LeftBumper",
        Button::RightTrigger => "RightBumper",
        Button::Select => "Select",
        Button::Start => "Start",
        Button::Mode => "Mode",
        Button::LeftThumb => "LeftStick",
        Button::RightThumb => "RightStick",
        Button::DPadUp => "DPadUp",
        Button::DPadDown => "DPadDown",
        Button::DPadLeft => "DPadLeft",
        Button::DPadRight => "DPadRight",
        _ => return None,
    })
}
