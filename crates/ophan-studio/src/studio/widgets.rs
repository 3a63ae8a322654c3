//! The small controls that several panels share. Each editor says whether it changed its value.

use eframe::egui::emath::Numeric;
use eframe::egui::{
    Align, Align2, Color32, ComboBox, DragValue, Id, Key, Layout, Rect, Response, RichText, Sense, Shape, Stroke,
    TextEdit, TextStyle, Ui, WidgetInfo, WidgetType, vec2,
};

use crate::studio::theme::{self, ROW_HEIGHT};

const LABEL_WIDTH: f32 = 92.0;
const INDENT: f32 = 14.0;

/// A line of a tree.
pub struct TreeRow<'a> {
    pub id: Id,
    pub label: &'a str,
    pub depth: usize,
    /// Whether its children are shown, if it has any.
    pub is_open: Option<bool>,
    pub dot: Option<Color32>,
    pub is_selected: bool,
    pub is_dimmed: bool,
}

impl<'a> TreeRow<'a> {
    pub fn new(id: Id, label: &'a str) -> Self {
        Self { id, label, depth: 0, is_open: None, dot: None, is_selected: false, is_dimmed: false }
    }

    /// Also says whether the arrow was clicked.
    pub fn show(self, ui: &mut Ui, sense: Sense) -> (Response, bool) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, self.id, sense);
        response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, self.is_selected, self.label));
        if self.is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                3,
                if self.is_selected { ui.visuals().selection.bg_fill } else { theme::RAISED },
            );
        }
        let mut at = rect.left_center() + vec2(8.0 + INDENT * self.depth as f32, 0.0);
        let arrow = Rect::from_center_size(at, vec2(INDENT, ROW_HEIGHT));
        if let Some(is_open) = self.is_open {
            let corners = [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)];
            let corners = corners.map(|corner| at + if is_open { -corner.rot90() } else { corner });
            ui.painter().add(Shape::convex_polygon(corners.into(), theme::FAINT, Stroke::NONE));
        }
        if let Some(color) = self.dot {
            at.x += INDENT - 2.0;
            ui.painter().circle_filled(at, 3.5, color);
        }
        let (font, color) =
            (TextStyle::Body.resolve(ui.style()), if self.is_dimmed { theme::FAINT } else { theme::TEXT });
        ui.painter().text(at + vec2(10.0, 0.0), Align2::LEFT_CENTER, self.label, font, color);
        let is_on_arrow = response.interact_pointer_pos().is_some_and(|pointer| arrow.contains(pointer));
        let is_toggled = response.clicked() && is_on_arrow && self.is_open.is_some();
        (response, is_toggled)
    }
}

/// A line of a form.
pub fn labelled<R>(ui: &mut Ui, label: impl Into<RichText>, control: impl FnOnce(&mut Ui) -> R) -> R {
    let line = |ui: &mut Ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(eframe::egui::Label::new(label.into()).truncate());
        });
        control(ui)
    };
    ui.horizontal(line).inner
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(heading_text(text));
}

pub fn heading_text(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).small().color(theme::FAINT).extra_letter_spacing(0.8)
}

/// What a panel says while it has nothing to show.
pub fn placeholder(ui: &mut Ui, text: &str) {
    ui.add_space((ui.available_height() / 2.0 - ROW_HEIGHT).max(0.0));
    ui.vertical_centered(|ui| ui.weak(text));
}

/// A button that is a cross.
pub fn remove_button(ui: &mut Ui, name: &str) -> bool {
    let response = ui.add(eframe::egui::Button::new("×").frame_when_inactive(false)).on_hover_text(name);
    theme::name(ui, response.id, name);
    response.clicked()
}

pub fn flag(ui: &mut Ui, name: &str, value: &mut bool) -> bool {
    let response = ui.checkbox(value, "");
    theme::name(ui, response.id, name);
    response.changed()
}

pub fn number<N: Numeric>(ui: &mut Ui, name: &str, value: &mut N) -> bool {
    // A field that is entered and left is read back from its text, so there it has all of its digits.
    let is_entered = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
    let format = |number: f64, _| match number {
        _ if !is_entered => ((number * 1e3).round() / 1e3 + 0.0).to_string(),
        _ if f64::from(number as f32) == number && number.fract() != 0.0 => (number as f32).to_string(),
        _ => number.to_string(),
    };
    let response = ui.add(DragValue::new(value).speed(if N::INTEGRAL { 0.2 } else { 0.02 }).custom_formatter(format));
    theme::name(ui, response.id, name);
    response.changed() && value.to_f64().is_finite()
}

pub fn vector<N: Numeric>(ui: &mut Ui, name: &str, components: &mut [N]) -> bool {
    ui.spacing_mut().item_spacing.x = 3.0;
    let edit = |(component, axis)| number(ui, &format!("{name} {axis}"), component);
    components.iter_mut().zip(["x", "y", "z", "w"]).map(edit).fold(false, |a, b| a | b)
}

pub fn text(ui: &mut Ui, name: &str, value: &mut String, width: f32) -> bool {
    let response = ui.add_sized([width, ROW_HEIGHT], TextEdit::singleline(value));
    theme::name(ui, response.id, name);
    response.changed()
}

/// A text that means nothing while it is half typed. Returns the new one when the field is left, unless by Escape.
pub fn settled_text(ui: &mut Ui, id: Id, name: &str, value: &str, width: f32) -> Option<String> {
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.to_owned());
    let response = ui.add_sized([width, ROW_HEIGHT], TextEdit::singleline(&mut draft).id(id));
    theme::name(ui, id, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    (draft != value && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(draft)
}

/// A drop-down list. `options` is called only while it is open.
pub fn choice<T: AsRef<str>, I: IntoIterator<Item = T>>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    width: f32,
    options: impl FnOnce() -> I,
) -> Option<T> {
    let shown = |option: &str| if option.is_empty() { "None".to_owned() } else { option.to_owned() };
    let list = ComboBox::from_id_salt(name).selected_text(shown(current)).width(width).height(320.0).truncate();
    let outcome = ui.allocate_ui(vec2(width, ROW_HEIGHT), |ui| {
        list.show_ui(ui, |ui| {
            ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
            let is_clicked =
                |option: &T| ui.selectable_label(option.as_ref() == current, shown(option.as_ref())).clicked();
            options().into_iter().filter(is_clicked).last()
        })
    });
    theme::name(ui, outcome.inner.response.id, name);
    outcome.inner.inner.flatten().filter(|option| option.as_ref() != current)
}

/// A field that narrows a list.
pub fn search(ui: &mut Ui, hint: &str, query: &mut String, width: f32) -> Response {
    let response = ui.add_sized([width, ROW_HEIGHT], TextEdit::singleline(query).hint_text(hint));
    theme::name(ui, response.id, hint);
    response
}

/// Whether each word of a query is somewhere in `text`, in any letter case.
pub fn matches(query: &str, text: &str) -> bool {
    query.is_empty() || {
        let text = text.to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

/// The name that is wanted, or else that with the first number after it that makes it new.
pub fn unused_name(wanted: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let base = wanted.trim_end_matches(|character: char| character.is_ascii_digit());
    let base = base.strip_suffix(separator).unwrap_or(base);
    let numbered = (2..).map(|number: u64| format!("{base}{separator}{number}"));
    [wanted.into()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// How much closer the wheel or a pinch has asked to go in this frame.
pub fn zoom_factor(ui: &Ui) -> f32 {
    ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 300.0).exp())
}
