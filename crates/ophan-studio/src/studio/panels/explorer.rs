//! The Project panel: the files as a tree, and the way to make, open and rename them.

use std::collections::BTreeSet;

use eframe::egui::{Button, Key, ScrollArea, Sense, Ui};

use crate::studio::files::{Kind, METADATA, file_name};
use crate::studio::place::Place;
use crate::studio::project::Project;
use crate::studio::request::Request;
use crate::studio::templates::TEMPLATES;
use crate::studio::theme::{self, ROW_HEIGHT};
use crate::studio::widgets::{self, TreeRow};

#[derive(Default)]
pub struct Explorer {
    pub selected: String,
    query: String,
    closed: BTreeSet<String>,
}

struct Row<'a> {
    path: &'a str,
    is_folder: bool,
}

impl Explorer {
    pub fn show(&mut self, ui: &mut Ui, project: &Project, has_keys: bool, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| {
            ui.menu_button("New", |ui| {
                let clicked = TEMPLATES.iter().filter(|template| ui.button(template.title).clicked());
                requests.extend(clicked.map(Request::AskToCreate));
            });
            widgets::search(ui, "Search files", &mut self.query, ui.available_width());
        });
        if has_keys && ui.input(|input| input.key_pressed(Key::F2)) && project.listing.contains_key(&self.selected) {
            requests.push(Request::AskToRename(self.selected.clone()));
        }
        let rows = self.rows(project);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
            rows[visible].iter().for_each(|row| self.show_row(ui, row, project, requests));
        });
    }

    /// The files at the top of the project come after its folders.
    fn rows<'a>(&self, project: &'a Project) -> Vec<Row<'a>> {
        let shown = project.listing.keys().filter(|it| !it.ends_with(METADATA) && widgets::matches(&self.query, it));
        let (nested, top): (Vec<_>, Vec<_>) = shown.partition(|path| path.contains('/'));
        let (mut rows, mut previous) = (Vec::new(), "");
        'files: for path in nested.into_iter().chain(top) {
            let previous = std::mem::replace(&mut previous, path);
            for (end, _) in path.match_indices('/') {
                rows.extend(
                    (!previous.starts_with(&path[..=end])).then_some(Row { path: &path[..end], is_folder: true }),
                );
                if self.query.is_empty() && self.closed.contains(&path[..end]) {
                    continue 'files;
                }
            }
            rows.push(Row { path, is_folder: false });
        }
        rows
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        &Row { path, is_folder }: &Row,
        project: &Project,
        requests: &mut Vec<Request>,
    ) {
        let is_unsaved = project.editors.get(path).is_some_and(|editor| editor.is_unsaved());
        let label = format!("{}{}", file_name(path), if is_unsaved { " *" } else { "" });
        let row = TreeRow {
            depth: path.matches('/').count(),
            is_open: is_folder.then(|| !self.closed.contains(path)),
            dot: (!is_folder).then(|| theme::kind_color(Kind::of(path))),
            is_selected: self.selected == path,
            ..TreeRow::new(ui.id().with(path), &label)
        };
        let (response, _) = row.show(ui, Sense::CLICK);
        if is_folder {
            _ = response.clicked() && (self.closed.remove(path) || self.closed.insert(path.into()));
            return;
        }
        if response.clicked() || response.secondary_clicked() {
            self.selected = path.into();
        }
        let (kind, open) = (Kind::of(path), || Request::Open(Place::file(path)));
        requests.extend((response.double_clicked() && kind.is_text()).then(open));
        response.context_menu(|ui| {
            requests.extend(ui.add_enabled(kind.is_text(), Button::new("Open")).clicked().then(open));
            if matches!(kind, Kind::Graph | Kind::Scene) && ui.button("Open as text").clicked() {
                requests.push(Request::OpenAsText(Place::file(path)));
            }
            let rename = Button::new("Rename").shortcut_text("F2");
            if ui.add_enabled(kind != Kind::Settings, rename).clicked() {
                requests.push(Request::AskToRename(path.into()));
            }
        });
    }
}
