//! The studio's window.

use eframe::egui::{Context, Ui, ViewportBuilder};

use super::Studio;
use crate::window;

impl Studio {
    /// Shows it in a window until that is closed, or says why none opens. It must be called on the main thread.
    pub fn run(self) -> Result<(), String> {
        window::obstacle().map_or(Ok(()), Err)?;
        let folder = self.desk.project.folder.root().canonicalize().unwrap_or_default();
        let title = format!("{} - Ophan Studio", folder.file_name().unwrap_or_default().display());
        let size = ViewportBuilder::default().with_inner_size([1440.0, 900.0]).with_min_inner_size([800.0, 500.0]);
        window::open(&title, size, self)
    }
}

impl eframe::App for Studio {
    /// A window that is minimised draws nothing, but can be closed.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.guard_closing(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
