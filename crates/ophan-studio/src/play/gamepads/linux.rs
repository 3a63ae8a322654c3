//! Reads the devices that follow the kernel's layout for gamepads.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::Duration;

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode};

use super::Report;

const SCAN_PERIOD: Duration = Duration::from_secs(2);
const QUEUED_REPORTS: usize = 4096;

const BUTTONS: [(KeyCode, &str); 15] = [
    (KeyCode::BTN_SOUTH, "South"),
    (KeyCode::BTN_EAST, "East"),
    (KeyCode::BTN_WEST, "West"),
    (KeyCode::BTN_NORTH, "North"),
    (KeyCode::BTN_TL, "LeftBumper"),
    (KeyCode::BTN_TR, "RightBumper"),
    (KeyCode::BTN_SELECT, "Select"),
    (KeyCode::BTN_START, "Start"),
    (KeyCode::BTN_MODE, "Mode"),
    (KeyCode::BTN_THUMBL, "LeftStick"),
    (KeyCode::BTN_THUMBR, "RightStick"),
    (KeyCode::BTN_DPAD_UP, "DPadUp"),
    (KeyCode::BTN_DPAD_DOWN, "DPadDown"),
    (KeyCode::BTN_DPAD_LEFT, "DPadLeft"),
    (KeyCode::BTN_DPAD_RIGHT, "DPadRight"),
];

type Opened = Mutex<BTreeSet<PathBuf>>;

/// Looking for devices is slow and reading one blocks, so each has a thread, which ends after this is dropped.
pub struct Source {
    reports: Receiver<(usize, Report)>,
    _opened: Arc<Opened>,
}

impl Source {
    pub fn open() -> Self {
        let ((sender, reports), opened) = (sync_channel(QUEUED_REPORTS), Arc::default());
        let known = Arc::downgrade(&opened);
        thread::spawn(move || scan(&known, &sender));
        Self { reports, _opened: opened }
    }

    pub(super) fn poll(&mut self) -> Vec<(usize, Report)> {
        self.reports.try_iter().take(QUEUED_REPORTS).collect()
    }
}

fn scan(known: &Weak<Opened>, sender: &SyncSender<(usize, Report)>) {
    let mut numbers = 0..;
    while let Some(opened) = known.upgrade() {
        let is_pad = |device: &Device| device.supported_keys().is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH));
        let is_new = |path: &PathBuf| opened.lock().is_ok_and(|mut opened| opened.insert(path.clone()));
        for ((path, device), number) in
            evdev::enumerate().filter(|(path, it)| is_pad(it) && is_new(path)).zip(&mut numbers)
        {
            let (known, sender) = (known.clone(), sender.clone());
            thread::spawn(move || {
                follow(device, |report| sender.send((number, report)).is_ok());
                drop(sender.send((number, Report::Gone)));
                known.upgrade().inspect(|opened| drop(opened.lock().map(|mut opened| opened.remove(&path))));
            });
        }
        drop(opened);
        thread::sleep(SCAN_PERIOD);
    }
}

/// Passes on a device's reports until it is unplugged or `send` refuses one.
fn follow(mut device: Device, mut send: impl FnMut(Report) -> bool) {
    let ranges: Vec<_> = device.get_absinfo().into_iter().flatten().collect();
    while let Ok(events) = device.fetch_events() {
        let mut reports = events.flat_map(|event| match event.destructure() {
            EventSummary::Key(_, code, state) => {
                Vec::from_iter(BUTTONS.iter().find(|it| it.0 == code).map(|it| Report::Button(it.1, state != 0)))
            }
            EventSummary::AbsoluteAxis(_, axis, value)
                if let Some((_, range)) = ranges.iter().find(|it| it.0 == axis) =>
            {
                let (least, most) = (range.minimum() as f32, range.maximum() as f32);
                axis_reports(axis, (value as f32 - least) / (most - least).max(1.0))
            }
            _ => Vec::new(),
        });
        if !reports.all(&mut send) {
            return;
        }
    }
}

/// `share` is from 0 to 1, and grows to the right and downwards.
fn axis_reports(axis: Axis, share: f32) -> Vec<Report> {
    let stick = share * 2.0 - 1.0;
    let hat = |low, high| vec![Report::Button(low, stick < -0.5), Report::Button(high, stick > 0.5)];
    vec![match axis {
        Axis::ABS_X => Report::Axis("LeftX", stick),
        Axis::ABS_Y => Report::Axis("LeftY", -stick),
        Axis::ABS_RX => Report::Axis("RightX", stick),
        Axis::ABS_RY => Report::Axis("RightY", -stick),
        Axis::ABS_Z => Report::Axis("LeftTrigger", share),
        Axis::ABS_RZ => Report::Axis("RightTrigger", share),
        Axis::ABS_HAT0X => return hat("DPadLeft", "DPadRight"),
        Axis::ABS_HAT0Y => return hat("DPadUp", "DPadDown"),
        _ => return Vec::new(),
    }]
}
