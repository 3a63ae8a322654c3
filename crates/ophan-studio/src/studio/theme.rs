//! The studio's colours and spacing.

use eframe::egui::{
    Color32, Context, CornerRadius, FontId, Id, Stroke, SurrenderFocusOn, TextStyle, Theme, Ui, Visuals, vec2,
};
use ophan_game::Level;

use crate::studio::files::Kind;

pub const PANEL: Color32 = Color32::from_rgb(33, 36, 43);
/// Behind text and canvases.
pub const WELL: Color32 = Color32::from_rgb(23, 25, 30);
/// Behind tabs and bars.
pub const CHROME: Color32 = Color32::from_rgb(18, 19, 23);
pub const RAISED: Color32 = Color32::from_rgb(50, 55, 65);
pub const TEXT: Color32 = Color32::from_rgb(218, 222, 230);
pub const FAINT: Color32 = Color32::from_rgb(128, 136, 150);
pub const ACCENT: Color32 = Color32::from_rgb(96, 165, 250);
pub const RUNNING: Color32 = Color32::from_rgb(110, 220, 140);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub const ERROR: Color32 = Color32::from_rgb(248, 113, 113);

/// The height of a line in a list.
pub const ROW_HEIGHT: f32 = 20.0;

pub fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    // A field then hands over its text before the click that leaves it can take it off the screen.
    context.options_mut(|options| options.input_options.surrender_focus_on = SurrenderFocusOn::Presses);
    context.style_mut_of(Theme::Dark, |style| {
        for text_style in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text_style, FontId::proportional(13.5));
        }
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.5));
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.visuals = visuals();
    });
}

fn visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
    (visuals.warn_fg_color, visuals.error_fg_color, visuals.weak_text_color) = (WARNING, ERROR, Some(FAINT));
    visuals.selection.bg_fill = Color32::from_rgb(44, 84, 140);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.disabled_alpha = 0.6;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = RAISED;
    widgets.inactive.fg_stroke.color = TEXT;
    let lit = Color32::from_rgb(66, 73, 87);
    for (state, fill) in [(&mut widgets.inactive, RAISED), (&mut widgets.hovered, lit), (&mut widgets.active, lit)] {
        (state.bg_fill, state.weak_bg_fill, state.corner_radius) = (fill, fill, CornerRadius::same(4));
    }
    visuals
}

pub fn level_color(level: Level) -> Color32 {
    match level {
        Level::Info => TEXT,
        Level::Warning => WARNING,
        Level::Error => ERROR,
        _ => FAINT,
    }
}

pub fn kind_color(kind: Kind) -> Color32 {
    match kind {
        Kind::AngelScript | Kind::Lua | Kind::JavaScript => ACCENT,
        Kind::Graph => Color32::from_rgb(198, 146, 234),
        Kind::Scene => RUNNING,
        Kind::Model | Kind::Sound => WARNING,
        Kind::Settings | Kind::Notes | Kind::Other => FAINT,
    }
}

/// The colour of sRGB components from 0 to 1.
pub fn srgb(color: [f32; 3]) -> Color32 {
    let [red, green, blue] = color.map(|component| (component * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

/// Names a widget that shows no label of its own, for assistive tools.
pub fn name(ui: &Ui, id: Id, name: &str) {
    ui.ctx().accesskit_node_builder(id, |node| node.set_label(name));
}
