//! The nodes that the graphs of the game, or of one mod, can use.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use ophan::Module;
use ophan_graph::{Library, NodeType, PinType};

use super::program::{File, read_graph};
use crate::angelscript::Modules;
use crate::assets::snapshot::{MODS, extension};
use crate::scheduler::{Host, Owner};
use crate::{Entry, Level, LoadError, Snapshot, ValueKind};

pub(super) struct Palette {
    pub library: Rc<Library>,
    /// The files that have the graphs of each name. Only a name that one file has can be used as a node.
    pub graphs: BTreeMap<String, Vec<Rc<File>>>,
    /// What is wrong with the scripts that declare nodes. No graph can be trusted meanwhile, as one of those nodes
    /// may have been meant to replace a built-in one.
    pub errors: Vec<Entry>,
    /// What is wrong with the graphs that could not be read.
    pub unread: Vec<Entry>,
}

/// Whose palette it is, and the files that it was made from.
type Known = (Rc<Owner>, Snapshot, Rc<Palette>);

/// Each is made when it is first needed, and lasts until the project's files change.
pub(super) struct Palettes {
    of_host: Vec<NodeType>,
    api: OnceCell<Library>,
    known: RefCell<Vec<Known>>,
}

impl Palettes {
    pub fn new(of_host: Vec<NodeType>) -> Self {
        Self { of_host, api: OnceCell::new(), known: RefCell::default() }
    }

    pub fn get(&self, host: &Host, modules: &Modules, owner: &Rc<Owner>) -> Result<Rc<Palette>, LoadError> {
        let files = host.files(owner);
        self.known.borrow_mut().retain(|(_, made_from, _)| made_from.has_files_of(&files));
        if let Some((.., palette)) = self.known.borrow().iter().find(|(known, ..)| Rc::ptr_eq(known, owner)) {
            return Ok(palette.clone());
        }
        let engine = host.engine().map_err(|gone| LoadError::new(gone.to_string()))?;
        let mut library = self.api.get_or_init(|| Library::new(&engine)).clone();
        self.of_host.iter().for_each(|node| library.register(node.clone()));
        for (name, kinds) in host.events() {
            library.add_event(&name, kinds.iter().map(pin_type).collect());
        }
        let (mut graphs, mut errors, mut unread) = (BTreeMap::new(), Vec::new(), Vec::new());
        // A mod has the game's nodes and those of the mods that it needs, and its own win.
        let others = owner.of_mod.iter().flat_map(|rights| [&host.0.game].into_iter().chain(&rights.needs));
        for author in others.chain([owner]) {
            let files = host.files(author);
            let is_own = |path: &&str| author.of_mod.is_some() || !path.starts_with(MODS);
            let paths: Vec<_> = files.paths_under(author.folder()).filter(is_own).collect();
            errors.extend(add_script_nodes(&mut library, host, modules, author, &paths));
            let mut own = BTreeMap::<_, Vec<_>>::new();
            for path in paths.iter().filter(|path| extension(path) == super::EXTENSION) {
                let document = files.document_at(path).map_err(|reason| LoadError::new(format!("{path}: {reason}")));
                match document.and_then(|document| read_graph(path, document.text())) {
                    Ok((graph, file)) => {
                        own.entry(graph.name.clone()).or_default().push(file);
                        library.add_graph(graph);
                    }
                    Err(error) => unread.extend_from_slice(error.entries()),
                }
            }
            graphs.extend(own);
        }
        let palette = Rc::new(Palette { library: Rc::new(library), graphs, errors, unread });
        self.known.borrow_mut().push((owner.clone(), files, palette.clone()));
        Ok(palette)
    }

    pub fn forget(&self, owner: &Rc<Owner>) {
        self.known.borrow_mut().retain(|(known, ..)| !Rc::ptr_eq(known, owner));
    }
}

fn pin_type(kind: &ValueKind) -> PinType {
    match kind {
        ValueKind::Boolean => PinType::Bool,
        ValueKind::Integer => PinType::Int64,
        ValueKind::Number => PinType::Double,
        ValueKind::String => PinType::String,
        ValueKind::Vec2 => PinType::Vector2,
        ValueKind::Vec3 => PinType::Vector3,
        ValueKind::Entity => PinType::Entity,
    }
}

/// Returns the errors.
fn add_script_nodes(
    library: &mut Library,
    host: &Host,
    modules: &Modules,
    author: &Rc<Owner>,
    paths: &[&str],
) -> Vec<Entry> {
    let (files, mut declaring, mut errors) = (host.files(author), Vec::new(), Vec::new());
    let declares = |path: &&&str| {
        matches!(&*extension(path), "as" | "angelscript")
            && files.document_at(path).is_ok_and(|document| Library::may_declare_nodes(document.text()))
    };
    for path in paths.iter().filter(declares) {
        match modules.load(host, path).and_then(|module| prepare(host, author, module)) {
            Ok(module) => declaring.push(module),
            Err(error) => errors.extend_from_slice(error.entries()),
        }
    }
    // Each flow node is made once to learn its outputs, which is no part of the game.
    let console = host.0.console.replace(Box::new(|_| {}));
    let mistakes = host.run_as(author, None, || Ok(library.add_script_nodes(&declaring)));
    drop(host.0.console.replace(console));
    let mistakes = mistakes.unwrap_or_else(|failure| vec![failure.to_string()]);
    errors.into_iter().chain(mistakes.into_iter().map(|text| Entry::new(Level::Error, text))).collect()
}

/// Gives their values to the globals that a flow node's constructor may name its outputs with. Other modules wait
/// until the world is there.
fn prepare(host: &Host, author: &Rc<Owner>, module: Module) -> Result<Module, LoadError> {
    if module.classes()?.iter().flat_map(|class| class.supertypes()).any(|base| base.ends_with("::FlowNode")) {
        host.run_as(author, None, || Ok(module.initialize()?))?;
    }
    Ok(module)
}
