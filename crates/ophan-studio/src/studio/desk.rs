//! All that the panels show and remember, and how each is drawn in its place in the dock.

use eframe::egui::{Color32, Frame, Panel, RichText, Stroke, Style, Ui, UiBuilder, Visuals, WidgetText};
use egui_tiles::{Behavior, SimplificationOptions, TabState, TileId, Tiles, UiResponse};
use ophan_game::{Entry, Id, Level, NO_ENTITY};

use crate::studio::dock::Pane;
use crate::studio::editor::Model;
use crate::studio::files::{Kind, file_name};
use crate::studio::graph::Trace;
use crate::studio::panels::{Console, Costs, Explorer};
use crate::studio::place::Place;
use crate::studio::playing::Run;
use crate::studio::project::Project;
use crate::studio::request::Request;
use crate::studio::scene::{Inspector, SceneViewport, Subject, Tree, live};
use crate::studio::{theme, widgets};

pub struct Desk {
    pub project: Project,
    /// The path of the scene that the tree, the viewport and the inspector show.
    pub scene: Option<String>,
    pub selected: Id,
    pub run: Option<Run>,
    /// The panel that was clicked last, which gets the keys.
    pub active: Pane,
    /// The file that undo and redo apply to.
    pub in_hand: Option<String>,
    pub requests: Vec<Request>,
    pub explorer: Explorer,
    pub tree: Tree,
    pub viewport: SceneViewport,
    pub inspector: Inspector,
    pub console: Console,
    pub costs: Costs,
}

impl Desk {
    pub fn new(project: Project, viewport: SceneViewport) -> Self {
        let (explorer, tree, inspector, console, costs) = Default::default();
        let (scene, run, in_hand, requests) = Default::default();
        let (selected, active) = (NO_ENTITY, Pane::Viewport);
        Self {
            project,
            scene,
            selected,
            run,
            active,
            in_hand,
            requests,
            explorer,
            tree,
            viewport,
            inspector,
            console,
            costs,
        }
    }

    pub fn activate(&mut self, pane: &Pane) {
        match pane {
            Pane::Document(path) => self.in_hand = Some(path.clone()),
            Pane::Scene | Pane::Viewport | Pane::Inspector => self.in_hand = self.scene.clone(),
            Pane::Project | Pane::Game | Pane::Console | Pane::Costs => {}
        }
        self.active = pane.clone();
    }

    fn show(&mut self, ui: &mut Ui, pane: &Pane) {
        let has_keys = self.active == *pane && ui.is_enabled() && !self.run.as_ref().is_some_and(Run::has_input);
        match pane {
            Pane::Project => self.explorer.show(ui, &self.project, has_keys, &mut self.requests),
            Pane::Scene | Pane::Viewport | Pane::Inspector => self.show_scene(ui, pane, has_keys),
            Pane::Game => match &mut self.run {
                Some(run) if run.has_window() => widgets::placeholder(ui, "The game is playing in its own window."),
                Some(run) => run.show(ui),
                None => widgets::placeholder(ui, "Press Play to run the game here."),
            },
            Pane::Console => self.console.show(ui, self.run.is_some(), &mut self.requests),
            Pane::Costs => self.costs.show(ui, &mut self.requests),
            Pane::Document(path) => self.show_document(ui, path, has_keys),
        }
    }

    /// Shows the running game's entities, or else the scene's.
    fn show_scene(&mut self, ui: &mut Ui, pane: &Pane, has_keys: bool) {
        let Project { editors, bench, listing, .. } = &mut self.project;
        let model = self.scene.as_ref().and_then(|path| editors.get_mut(path)).map(|editor| &mut editor.model);
        let (game, draft) = match (&self.run, model.as_deref()) {
            (Some(run), _) => (run.game(), None),
            (None, Some(Model::Scene(draft))) => (draft.game(), Some(draft)),
            (None, Some(Model::Broken(reason))) if *pane == Pane::Viewport => {
                widgets::placeholder(ui, "This scene cannot be read. It stays as it is until you mend it.");
                ui.vertical_centered(|ui| {
                    ui.colored_label(theme::ERROR, reason);
                    let place = Place::of(reason).or(self.scene.as_deref().map(Place::file));
                    self.requests
                        .extend(place.filter(|_| ui.button("Open as text").clicked()).map(Request::OpenAsText));
                });
                return;
            }
            _ => return widgets::placeholder(ui, "No scene is open."),
        };
        if !game.world().contains(self.selected) {
            self.selected = NO_ENTITY;
        }
        let path = self.scene.as_deref().filter(|_| draft.is_some());
        let mut subject = Subject { game, path, selected: &mut self.selected, changes: Vec::new() };
        match pane {
            Pane::Scene => self.tree.show(ui, &mut subject),
            Pane::Viewport => self.viewport.show(ui, &mut subject, has_keys),
            _ => {
                let id = *subject.selected;
                let mut scripts = draft.map_or_else(|| live::attachments(game, id), |draft| draft.attachments(id));
                for script in &mut scripts {
                    if let Some(declared) = script.settings.as_ref().map(|it| bench.properties(&script.file, &it.class))
                    {
                        script.complete(declared);
                    }
                }
                let opened = self.inspector.show(ui, &mut subject, &scripts, listing);
                self.requests.extend(opened.map(|path| Request::Open(Place::file(&path))));
            }
        }
        if has_keys && *pane != Pane::Inspector {
            subject.take_keys(ui);
        }
        self.requests.extend(subject.changes.into_iter().map(|(id, change)| Request::Change(id, change)));
    }

    fn show_document(&mut self, ui: &mut Ui, path: &str, has_keys: bool) {
        let Project { editors, bench, .. } = &mut self.project;
        let Some(editor) = editors.get_mut(path) else { return };
        let fault;
        let problems = match &mut editor.model {
            Model::Graph(graph) if !editor.shows_text => {
                bench.library().into_iter().for_each(|library| graph.draft.use_library(library));
                return match &self.run {
                    Some(run) => graph.show(ui, run.traces().of(path), has_keys),
                    None => graph.show(ui, Trace::default(), has_keys),
                };
            }
            Model::Graph(_) => {
                let bar = Panel::top(ui.id().with("back"));
                editor.shows_text = !bar.show(ui, |ui| ui.button("Show as a graph").clicked()).inner;
                &[][..]
            }
            Model::Broken(reason) => {
                fault = [Entry::new(Level::Error, &*reason)];
                &fault
            }
            Model::None if Kind::of(path).is_source() => bench.problems(path),
            Model::None | Model::Scene(_) => &[],
        };
        self.requests.extend(editor.text.show(ui, &mut editor.document, problems).map(Request::Open));
    }
}

impl Behavior<Pane> for Desk {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let rect = ui.max_rect();
        // Graphs are drawn in layers of their own, above which lie only menus and dialogs.
        let pressed_at = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        let is_covered = |at| ui.ctx().layer_id_at(at).is_some_and(|layer| layer.order > ui.layer_id().order);
        if pressed_at.is_some_and(|at| rect.contains(at) && !is_covered(at)) {
            self.activate(pane);
        }
        ui.painter().rect_filled(rect, 0, theme::PANEL);
        let margin = if matches!(pane, Pane::Viewport | Pane::Game | Pane::Document(_)) { 0 } else { 6 };
        // A panel keeps what its widgets remember when it is moved.
        let content = UiBuilder::new().id(eframe::egui::Id::new(format!("{pane:?}")));
        ui.scope_builder(content, |ui| Frame::new().inner_margin(margin).show(ui, |ui| self.show(ui, pane)));
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let (title, path) = match pane {
            Pane::Document(path) => (file_name(path).into(), Some(path)),
            Pane::Scene => ("Scene".into(), self.scene.as_ref()),
            _ => (format!("{pane:?}"), None),
        };
        let is_unsaved = path.and_then(|path| self.project.editors.get(path)).is_some_and(|it| it.is_unsaved());
        RichText::new(if is_unsaved { title + " *" } else { title }).into()
    }

    fn on_tab_button(
        &mut self,
        tiles: &mut Tiles<Pane>,
        tab: TileId,
        button: eframe::egui::Response,
    ) -> eframe::egui::Response {
        if let Some(pane) = tiles.get_pane(&tab) {
            let name = format!("{} tab", self.tab_title_for_pane(pane).text());
            button.ctx.accesskit_node_builder(button.id, |node| node.set_label(name));
            if button.clicked() {
                self.activate(pane);
            }
        }
        button
    }

    fn is_tab_closable(&self, tiles: &Tiles<Pane>, tab: TileId) -> bool {
        matches!(tiles.get_pane(&tab), Some(Pane::Document(_)))
    }

    fn on_tab_close(&mut self, tiles: &mut Tiles<Pane>, tab: TileId) -> bool {
        if let Some(Pane::Document(path)) = tiles.get_pane(&tab) {
            self.requests.push(Request::AskToClose(Some(path.clone())));
        }
        false
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..SimplificationOptions::default() }
    }

    fn gap_width(&self, _: &Style) -> f32 {
        3.0
    }

    fn tab_bar_height(&self, _: &Style) -> f32 {
        26.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        12.0
    }

    fn tab_bar_color(&self, _: &Visuals) -> Color32 {
        theme::CHROME
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { theme::TEXT } else { theme::FAINT }
    }
}
