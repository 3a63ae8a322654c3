//! Animation clips, and where they put nodes between their keys.

use glam::Vec4;

use super::Placement;
use crate::maths::unit;

#[derive(Debug)]
pub(crate) struct Clip {
    pub name: String,
    /// The time of its last key, in seconds.
    pub duration: f32,
    pub(super) channels: Vec<Channel>,
}

/// The keys of one property of one node.
#[derive(Debug)]
pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// In order, and at least one.
    pub times: Vec<f32>,
    /// One for each time; for a spline, each is between its two tangents.
    pub values: Vec<Vec4>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    Spline,
}

impl Clip {
    /// Changes what the clip animates in `placements`, which has one for each node of its model.
    pub fn apply(&self, time: f32, placements: &mut [Placement]) {
        for channel in &self.channels {
            let (value, placement) = (channel.sample(time), &mut placements[channel.node]);
            match channel.property {
                Property::Translation => placement.translation = value.truncate(),
                Property::Rotation => placement.rotation = unit(value),
                Property::Scale => placement.scale = value.truncate(),
            }
        }
    }
}

impl Channel {
    fn key(&self, index: usize) -> Vec4 {
        self.values[if self.interpolation == Interpolation::Spline { 3 * index + 1 } else { index }]
    }

    fn sample(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.key(last);
        }
        let (from, to) = (self.key(last), self.key(next));
        let span = self.times[next] - self.times[last];
        let t = (time - self.times[last]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => unit(from).slerp(unit(to), t).into(),
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::Spline => {
                let (leaving, arriving) = (self.values[3 * last + 2] * span, self.values[3 * next] * span);
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
            }
        }
    }
}
