//! Gamepads, which may come and go. Linux's are read directly, because `gilrs` needs a system library to build there.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod source;

use ophan_game::{Control, InputEvent};
use rustc_hash::FxHashMap;

const MAX_PADS: usize = 8;
/// A stick at rest is seldom quite in the middle.
const DEAD_ZONE: f32 = 0.12;

/// What a device reports. A control has its name without `Gamepad`.
enum Report {
    Button(&'static str, bool),
    Axis(&'static str, f32),
    Gone,
}

#[derive(Default)]
pub struct Gamepads {
    source: Option<source::Source>,
    pads: Pads,
}

#[derive(Default)]
struct Pads {
    /// The device that each pad is.
    devices: [Option<usize>; MAX_PADS],
    /// What is away from rest, and what puts it back.
    away: FxHashMap<(usize, &'static str), InputEvent>,
}

impl Gamepads {
    pub fn poll(&mut self) -> Vec<InputEvent> {
        let reports = self.source.get_or_insert_with(source::Source::open).poll();
        reports.into_iter().flat_map(|(device, report)| self.pads.translate(device, report)).collect()
    }
}

impl Pads {
    fn translate(&mut self, device: usize, report: Report) -> Vec<InputEvent> {
        let place_of = |wanted| self.devices.iter().position(|&known| known == wanted);
        let Some(pad) = place_of(Some(device)).or(place_of(None)) else { return Vec::new() };
        self.devices[pad] = Some(device);
        let control = |name| format!("Gamepad{pad}{name}").parse::<Control>().ok();
        let (name, event, rest) = match report {
            Report::Button(name, is_down) if let Some(control) = control(name) => {
                (name, is_down.then_some(InputEvent::Press(control)), InputEvent::Release(control))
            }
            Report::Axis(name, value) if let Some(control) = control(name) => {
                let beyond = ((value.abs() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).min(1.0);
                (
                    name,
                    (beyond > 0.0).then(|| InputEvent::Axis(control, beyond.copysign(value))),
                    InputEvent::Axis(control, 0.0),
                )
            }
            Report::Gone => {
                self.devices[pad] = None;
                return self.away.extract_if(|key, _| key.0 == pad).map(|(_, rest)| rest).collect();
            }
            _ => return Vec::new(),
        };
        Vec::from_iter(match event {
            Some(event) => (self.away.insert((pad, name), rest), Some(event)).1,
            None => self.away.remove(&(pad, name)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pads_are_numbered_as_they_come_and_rest_when_they_go() {
        let mut pads = Pads::default();
        let mut lines =
            |device, report| pads.translate(device, report).iter().map(ToString::to_string).collect::<Vec<_>>();
        assert_eq!(lines(7, Report::Button("South", true)), ["press GamepadSouth"]);
        assert_eq!(lines(3, Report::Axis("LeftX", 0.05)), [""; 0]);
        assert_eq!(lines(3, Report::Axis("LeftX", -1.0)), ["axis Gamepad1LeftX -1"]);
        assert_eq!(lines(7, Report::Gone), ["release GamepadSouth"]);
        assert_eq!(lines(9, Report::Button("Start", true)), ["press GamepadStart"]);
    }
}
