//! A game that is played with a screen, a keyboard, gamepads and a speaker: in a window, or in a panel of the studio.

mod console;
mod controls;
mod gamepads;
mod hud;
mod screenshot;
mod session;
mod speaker;

use eframe::egui::{CentralPanel, Context, Ui, ViewportBuilder, ViewportCommand};

pub use self::screenshot::screenshot;
pub use self::session::Session;
use crate::window;

/// Plays in a window until that is closed, a script quits, or `after_frame` returns false.
pub fn run(session: &mut Session, after_frame: impl FnMut(&mut Session) -> bool) -> Result<(), String> {
    let title = Some(session.game().name()).filter(|name| !name.is_empty()).unwrap_or("Ophan").to_owned();
    session.take_all_input();
    let viewport = ViewportBuilder::default().with_inner_size([1280.0, 720.0]).with_min_inner_size([320.0, 180.0]);
    window::open(&title, viewport, Window { session, after_frame, is_over: false })
}

struct Window<'a, F> {
    session: &'a mut Session,
    after_frame: F,
    is_over: bool,
}

impl<F: FnMut(&mut Session) -> bool> eframe::App for Window<'_, F> {
    /// A window that is hidden plays no frames, but can be told to end.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().visible()) == Some(false) {
            self.close_if_over(context);
            context.request_repaint_after(window::PATIENCE);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        CentralPanel::no_frame().show(ui, |ui| {
            self.session.listen(ui);
            self.play(ui.ctx());
            self.session.draw(ui);
        });
    }
}

impl<F: FnMut(&mut Session) -> bool> Window<'_, F> {
    fn play(&mut self, context: &Context) {
        if !self.is_over {
            self.session.frame(context);
        }
        self.close_if_over(context);
    }

    fn close_if_over(&mut self, context: &Context) {
        self.is_over = self.is_over || !(self.after_frame)(self.session) || self.session.is_at_end();
        if self.is_over {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
