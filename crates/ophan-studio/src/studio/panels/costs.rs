//! The Costs panel: how long each script takes in a frame.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{Grid, ProgressBar, RichText, ScrollArea, Ui};

use crate::studio::files::Kind;
use crate::studio::place::Place;
use crate::studio::request::Request;
use crate::studio::{theme, widgets};

/// The mean is over about this many frames.
const SPAN: u32 = 60;

#[derive(Default)]
pub struct Costs {
    /// By path.
    scripts: BTreeMap<Arc<str>, Cost>,
    frames: u32,
}

/// In milliseconds.
#[derive(Default)]
struct Cost {
    mean: f64,
    worst: f64,
}

impl Costs {
    pub fn add_frame(&mut self, times: Vec<(Arc<str>, Duration)>) {
        self.frames = (self.frames + 1).min(SPAN);
        let weight = 1.0 / f64::from(self.frames);
        self.scripts.values_mut().for_each(|cost| cost.mean *= 1.0 - weight);
        for (path, time) in times.into_iter().filter(|(path, _)| Kind::of(path).is_script()) {
            let (cost, milliseconds) = (self.scripts.entry(path).or_default(), time.as_secs_f64() * 1e3);
            cost.mean += milliseconds * weight;
            cost.worst = cost.worst.max(milliseconds);
        }
    }

    pub fn show(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        if self.scripts.is_empty() {
            return widgets::placeholder(ui, "Press Play to see what each script costs a frame.");
        }
        let mut scripts = Vec::from_iter(&self.scripts);
        scripts.sort_by(|(_, a), (_, b)| b.mean.total_cmp(&a.mean));
        let total: f64 = scripts.iter().map(|(_, cost)| cost.mean).sum();
        let table = Grid::new("costs").striped(true).min_col_width(90.0).spacing([18.0, 2.0]);
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            table.show(ui, |ui| {
                for title in ["Script", "A frame", "Worst frame", "Share"] {
                    ui.label(widgets::heading_text(title));
                }
                ui.end_row();
                for (path, cost) in scripts {
                    if ui.link(RichText::new(&**path).color(theme::kind_color(Kind::of(path)))).clicked() {
                        requests.push(Request::Open(Place::file(path)));
                    }
                    ui.monospace(format!("{:.3} ms", cost.mean));
                    ui.monospace(format!("{:.3} ms", cost.worst));
                    let share = ProgressBar::new((cost.mean / total.max(f64::MIN_POSITIVE)) as f32);
                    ui.add(share.desired_width(160.0).desired_height(8.0).corner_radius(2).fill(theme::ACCENT));
                    ui.end_row();
                }
            })
        });
    }
}
