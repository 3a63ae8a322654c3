//! The panel beside the canvas: the graph's inputs, outputs and variables, the selected node, and the problems.

use eframe::egui::{Align, Button, Frame, Label, Layout, RichText, Sense, Ui};
use ophan_graph::{NodeId, PinType, Role, Value, Variable};

use super::draft::Draft;
use super::values;
use crate::studio::{theme, widgets};

const TYPES: [&str; 13] = [
    "bool",
    "int",
    "float",
    "string",
    "Vector2",
    "Vector3",
    "entity",
    "Color",
    "double",
    "int64",
    "array<int>",
    "array<float>",
    "array<string>",
];
const SECTIONS: [(&str, &str, &[Role]); 3] = [
    ("Inputs", "input", &[Role::Input]),
    ("Outputs", "output", &[Role::Output]),
    ("Variables", "variable", &[Role::Private, Role::Public]),
];
const MAX_LISTED_PROBLEMS: usize = 30;

/// Returns the node whose problem was clicked, or why an edit was refused.
pub fn show(ui: &mut Ui, draft: &mut Draft) -> Result<Option<NodeId>, String> {
    let mut outcome = Ok(());
    for (title, noun, roles) in SECTIONS {
        ui.horizontal(|ui| {
            ui.label(widgets::heading_text(title));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let add = ui.add(Button::new("+").frame_when_inactive(false)).on_hover_text(format!("Add {noun}"));
                theme::name(ui, add.id, &format!("Add {noun}"));
                if add.clicked() {
                    let name = widgets::unused_name(noun, "", |name| draft.graph().variable(name).is_some());
                    draft.edit(|graph| graph.add_variable(Variable::new(&name, PinType::Float, roles[0])));
                }
            });
        });
        let variables = draft.graph().variables.iter().enumerate().filter(|(_, it)| roles.contains(&it.role));
        for (index, variable) in Vec::from_iter(variables.map(|(index, variable)| (index, variable.clone()))) {
            let frame = Frame::new().fill(theme::CHROME.gamma_multiply(0.4)).inner_margin(4).corner_radius(4);
            let shown = ui.push_id(index, |ui| frame.show(ui, |ui| show_variable(ui, draft, variable)).inner);
            outcome = outcome.and(shown.inner);
        }
    }
    show_selected(ui, draft);
    let clicked = list_problems(ui, draft);
    outcome.map(|()| clicked)
}

fn show_variable(ui: &mut Ui, draft: &mut Draft, original: Variable) -> Result<(), String> {
    let (mut variable, name) = (original.clone(), &original.name);
    let (mut new_name, mut is_removed) = (None, false);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let width = (ui.available_width() - 106.0).max(40.0);
        new_name = widgets::settled_text(ui, ui.id().with("name"), &format!("{name} name"), name, width);
        ui.visuals_mut().override_text_color = Some(theme::srgb(variable.ty.color()));
        let chosen = widgets::choice(ui, &format!("{name} type"), &variable.ty.to_string(), 74.0, || TYPES);
        ui.visuals_mut().override_text_color = None;
        if let Some(ty) = chosen.and_then(|ty| ty.parse().ok()) {
            (variable.ty, variable.value) = (ty, Value::Null);
        }
        is_removed = widgets::remove_button(ui, &format!("Remove {name}"));
    });
    ui.horizontal_wrapped(|ui| {
        if let Some(value) = values::field(ui, &format!("{name} value"), &variable.ty, &variable.value) {
            variable.value = value;
        }
        if matches!(variable.role, Role::Private | Role::Public) {
            let mut is_public = variable.role == Role::Public;
            ui.checkbox(&mut is_public, "Public").on_hover_text("Each entity can have its own value, in the Inspector");
            variable.role = if is_public { Role::Public } else { Role::Private };
        }
    });

    if is_removed {
        draft.edit(|graph| graph.remove_variable(name));
    } else if variable != original {
        draft.edit(|graph| graph.variables.iter_mut().find(|it| it.name == *name).map(|it| *it = variable));
    }
    match new_name.as_deref().map(str::trim).filter(|new| new != name && !is_removed) {
        Some("") => Err("A variable needs a name".into()),
        Some(new) if !draft.edit(|graph| graph.rename_variable(name, new)) => {
            Err(format!("There is a variable `{new}` already"))
        }
        _ => Ok(()),
    }
}

fn show_selected(ui: &mut Ui, draft: &mut Draft) {
    let Some(card) = draft.selected().next().filter(|_| draft.selection.len() == 1) else { return };
    let Some(node) = draft.graph().node(card.id) else { return };
    ui.separator();
    ui.label(RichText::new(&node.path).strong());
    if !card.description.is_empty() {
        ui.weak(&card.description);
    }
    let (id, mut note) = (card.id, node.comment.clone());
    if widgets::search(ui, "Note", &mut note, ui.available_width()).changed() {
        draft.edit_node(id, |node| node.comment = note);
    }
}

fn list_problems(ui: &mut Ui, draft: &Draft) -> Option<NodeId> {
    let (problems, mut clicked) = (&draft.deck.problems, None);
    ui.separator();
    widgets::heading(ui, "Problems");
    if problems.is_empty() {
        ui.weak("None");
    }
    for problem in problems.iter().take(MAX_LISTED_PROBLEMS) {
        let title = problem.node().and_then(|id| draft.deck.get(id)).map(|card| card.title.as_str());
        let place = Vec::from_iter(title.into_iter().chain(problem.pin())).join(" ");
        let text = if place.is_empty() { problem.message().into() } else { format!("{place}: {}", problem.message()) };
        let text = RichText::new(text).size(12.0).color(if problem.is_error() { theme::ERROR } else { theme::WARNING });
        if ui.add(Label::new(text).wrap().sense(Sense::CLICK)).clicked() {
            clicked = problem.node();
        }
    }
    if problems.len() > MAX_LISTED_PROBLEMS {
        ui.weak(format!("and {} more", problems.len() - MAX_LISTED_PROBLEMS));
    }
    clicked
}
