//! Node graphs as a [`Language`]: each `.graph` file is compiled to the text of an AngelScript module.

mod behaviour;
mod commands;
mod hooks;
mod palette;
mod program;
mod updater;

use std::cell::RefCell;
use std::rc::Rc;

use ophan_graph::{Library, NodeType, TraceEvent};

use self::behaviour::GraphBehaviour;
pub(crate) use self::commands::add_commands;
pub use self::hooks::EndAction;
use self::hooks::Hooks;
use self::palette::{Palette, Palettes};
use self::program::Program;
pub(crate) use self::updater::Updaters;
use crate::angelscript::{AngelScript, ClassBehaviour, diagnostic, source};
use crate::project::Document;
use crate::scheduler::{Behaviour, Failure, Host, Language, Owner, Request, Scheduler};
use crate::state::State;
use crate::{Entry, Game, Level, LoadError};

pub(crate) const EXTENSION: &str = "graph";

/// Takes the project path of a node's graph, and what the node has done.
type Tracer = Box<dyn FnMut(&str, &TraceEvent)>;

/// What a host has asked for.
#[derive(Default)]
pub(crate) struct Settings {
    pub tracer: Option<Tracer>,
    pub nodes: Vec<NodeType>,
}

pub(crate) struct Graphs {
    angelscript: Rc<AngelScript>,
    palettes: Palettes,
    is_traced: bool,
}

impl Graphs {
    /// Adds the language to a scheduler whose engine has the Script API.
    pub fn install(
        scheduler: &Scheduler,
        state: &Rc<State>,
        angelscript: &Rc<AngelScript>,
        Settings { tracer, nodes }: Settings,
    ) -> ophan::Result<Rc<Self>> {
        let graphs = Rc::new(Self {
            angelscript: angelscript.clone(),
            palettes: Palettes::new(nodes),
            is_traced: tracer.is_some(),
        });
        let hooks = Hooks { state: state.clone(), angelscript: angelscript.clone(), tracer: tracer.map(RefCell::new) };
        ophan_graph::install(scheduler.engine(), hooks)?;
        crate::api::graphs::install(scheduler.engine(), scheduler.host())?;
        scheduler.add_language(graphs.clone());
        Ok(graphs)
    }

    fn palette(&self, host: &Host, owner: &Rc<Owner>) -> Result<Rc<Palette>, LoadError> {
        self.palettes.get(host, &self.angelscript.modules, owner)
    }
}

impl Language for Graphs {
    fn extensions(&self) -> &[&str] {
        &[EXTENSION]
    }

    fn load(&self, request: &Request) -> Result<Rc<dyn Behaviour>, LoadError> {
        let Request { host, owner, path, .. } = *request;
        let document = request
            .files
            .document_at(path)
            .map_err(|reason| request.error(format_args!("cannot read `{path}`: {reason}")))?;
        let program =
            Program::new(&*self.palette(host, owner)?, path, document.text(), self.is_traced, &mut Vec::new())?;
        if let Some(class) =
            request.class.filter(|&class| class != program.name && class != program.compiled.class_name())
        {
            return Err(request.error(format_args!("`{path}` is the graph `{}`, not `{class}`", program.name)));
        }
        let module = self.angelscript.modules.load_generated(host, path, program.compiled.text());
        let class = module.map_err(|error| program.explain_all(error.entries()))?.class(program.compiled.class_name());

        let class = ClassBehaviour::new(host, class?)?;
        Ok(Rc::new(GraphBehaviour::new(class, program)))
    }

    fn explain(&self, host: &Host, failure: &Failure) -> Option<String> {
        let text = failure.to_string();
        let places = text.lines().skip(1).filter_map(|line| program::split_place(line.split_once(" at ")?.1));
        let graph = places.map(|(file, ..)| file).find_map(|file| GraphBehaviour::at(host, file))?;
        Some(graph.program().explain(&text))
    }

    fn unload(&self, owner: &Rc<Owner>) {
        self.palettes.forget(owner);
    }
}

impl Game {
    /// The nodes that the game's graphs can use: the built-in ones, the Script API, and the project's own nodes, events
    /// and graphs. Those of a broken file are left out.
    pub fn graph_library(&self) -> Rc<Library> {
        let palette = self.graphs.palette(self.host(), &self.host().0.game).expect("the game has its engine");
        palette.library.clone()
    }

    /// The AngelScript that a graph's file would compile to at this project path. The warnings of its validation,
    /// which playing it does not give, are added to `warnings` even if there are errors.
    #[doc(hidden)]
    pub fn compile_graph(&self, path: &str, content: &[u8], warnings: &mut Vec<Entry>) -> Result<String, LoadError> {
        let (host, document) = (self.host(), Document::new(path, content.into()));
        let palette = self.graphs.palette(host, &host.owner_of(path))?;
        let program = Program::new(&palette, path, document.text(), false, warnings)?;
        let reports = self.engine().check(source(host, path, Some(program.compiled.text()))?);
        let errors: Vec<_> = reports.iter().map(diagnostic).filter(|entry| entry.level() == Level::Error).collect();
        if errors.is_empty() { Ok(program.compiled.text().into()) } else { Err(program.explain_all(&errors)) }
    }
}
