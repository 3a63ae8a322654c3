//! The studio's window.

use eframe::egui::{Context, Ui, ViewportBuilder};

use super::Studio;
use crate::window;

impl Studio {
    /// Shows it in a window until that is closed or it `must_leave`, or says why none opens. It must be called on the
    /// main thread.
    pub fn run(self, must_leave: impl Fn() -> bool) -> Result<(), String> {
        window::obstacle().map_or(Ok(()), Err)?;
        let folder = self.desk.project.folder.root().canonicalize().unwrap_or_default();
        let title = format!("{} - Ophan Studio", folder.file_name().unwrap_or_default().display());
        let size = ViewportBuilder::default().with_inner_size([1440.0, 900.0]).with_min_inner_size([800.0, 500.0]);
        window::open(&title, size, Window { studio: self, must_leave: Some(must_leave) })
    }
}

struct Window<F> {
    studio: Studio,
    /// Until it has said yes.
    must_leave: Option<F>,
}

impl<F: Fn() -> bool> eframe::App for Window<F> {
    /// A window that is minimised draws nothing, but can be closed.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if self.must_leave.take_if(|must_leave| must_leave()).is_some() {
            self.studio.leave(context);
        }
        self.studio.guard_closing(context);
        context.request_repaint_after(window::PATIENCE);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.studio.show(ui);
    }
}
