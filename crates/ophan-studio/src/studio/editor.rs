//! An open file with whatever edits it: its text, and for a graph or a scene the model that is read from that.

use ophan_graph::Graph;

use crate::studio::files::{Document, Kind};
use crate::studio::graph::{self, GraphEditor};
use crate::studio::place::Place;
use crate::studio::scene;
use crate::studio::text::TextEditor;
use crate::studio::workbench::Workbench;

pub struct Editor {
    pub document: Document,
    pub text: TextEditor,
    pub model: Model,
    /// Whether a graph is shown as its text.
    pub shows_text: bool,
    /// The revision of the document that the model agrees with.
    modelled: Option<u64>,
}

pub enum Model {
    None,
    Graph(Box<GraphEditor>),
    Scene(Box<scene::Draft>),
    /// Why the text is no graph or scene. It can be mended as text, and nothing else writes to it.
    Broken(String),
}

impl Editor {
    pub fn new(document: Document) -> Self {
        Self { document, text: TextEditor::default(), model: Model::None, shows_text: false, modelled: None }
    }

    pub fn is_unsaved(&self) -> bool {
        self.has_uncommitted_edits() || self.document.is_unsaved()
    }

    pub fn has_uncommitted_edits(&self) -> bool {
        match &self.model {
            Model::Graph(editor) => editor.draft.is_edited(),
            Model::Scene(draft) => draft.is_edited(),
            Model::None | Model::Broken(_) => false,
        }
    }

    /// Writes the model's edits to the document, as one step to undo.
    pub fn commit(&mut self) {
        let text = match &mut self.model {
            Model::Graph(editor) => editor.draft.take_text(),
            Model::Scene(draft) => draft.take_text(),
            Model::None | Model::Broken(_) => None,
        };
        if let Some(text) = text {
            self.document.edit(text, false);
            self.modelled = Some(self.document.revision());
        }
    }

    /// Has the model read again, although its own text is as it was.
    pub fn outdate(&mut self) {
        self.commit();
        self.modelled = None;
    }

    /// Brings the model up to date with the text.
    pub fn refresh(&mut self, bench: &mut Workbench) {
        if self.modelled.replace(self.document.revision()) == Some(self.document.revision()) {
            return;
        }
        let (path, text) = (self.document.path(), self.document.text());
        let model = match (self.document.kind(), std::mem::replace(&mut self.model, Model::None)) {
            (Kind::Graph, earlier) => read_graph(path, text, earlier, bench),
            (Kind::Scene, _) => (bench.game().map_err(|error| error.to_string()))
                .and_then(|game| scene::Draft::new(game, path, text))
                .map(|draft| Model::Scene(draft.into())),
            _ => Ok(Model::None),
        };
        self.shows_text |= model.is_err();
        self.model = model.unwrap_or_else(Model::Broken);
    }

    pub fn go_to(&mut self, place: &Place) {
        match &mut self.model {
            _ if place.line == 0 => {}
            Model::Graph(editor) if !self.shows_text => editor.go_to(self.document.text(), place.line, place.column),
            _ => self.text.go_to(self.document.text(), place),
        }
    }
}

fn read_graph(path: &str, text: &str, earlier: Model, bench: &mut Workbench) -> Result<Model, String> {
    let graph = Graph::from_json(text).map_err(|it| format!("{path}:{}:{}: {}", it.line, it.column, it.message))?;
    if let Model::Graph(mut editor) = earlier {
        editor.draft.replace(graph);
        return Ok(Model::Graph(editor));
    }
    let library = bench.library().map_err(|error| error.to_string())?;
    Ok(Model::Graph(GraphEditor::new(graph::Draft::new(graph, library)).into()))
}
