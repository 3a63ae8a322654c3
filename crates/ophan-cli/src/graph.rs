//! `ophan graph`: checks node graphs, shows the code that they compile to, and lists the nodes that they can use.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use ophan_game::{Entry, Game, LoadError, Snapshot};

use crate::output::{Output, complain};
use crate::play::project_of;
use crate::{exit, languages};

#[derive(Subcommand)]
pub enum GraphCommand {
    /// Report the errors and the warnings of graphs
    Check {
        /// Each is a `.graph` file, or a folder of them
        #[arg(default_value = ".")]
        paths: Vec<PathBuf>,
    },
    /// Print the AngelScript that a graph compiles to
    Compile {
        /// The `.graph` file
        file: PathBuf,
    },
    /// List the types of node, with their settings, inputs and outputs
    Nodes {
        /// A project, whose own nodes are listed too
        #[arg(default_value = ".")]
        project: PathBuf,
        /// List only those with this text in their path
        #[arg(long, value_name = "TEXT")]
        find: Option<String>,
    },
}

pub fn graph(command: &GraphCommand) -> u8 {
    let (output, mut said) = (Output::new(), HashSet::new());
    // All the graphs of a project fail alike if a script that declares nodes does.
    let mut say = |entry: &Entry| {
        if said.insert(entry.clone()) {
            complain(entry);
        }
    };
    let outcomes = match command {
        GraphCommand::Check { paths } => paths.iter().map(|path| check(path, &mut say)).collect(),
        GraphCommand::Compile { file } => {
            let code = Place::of(file).and_then(|place| place.compile(file, &mut Vec::new()));
            vec![code.map(|code| output.put(code.as_bytes())).map_err(|error| vec![error])]
        }
        GraphCommand::Nodes { project, find } => {
            vec![list_nodes(project, find.as_deref().unwrap_or_default(), &output).map_err(|error| vec![error])]
        }
    };
    output.send();
    let errors: Vec<LoadError> = outcomes.into_iter().filter_map(Result::err).flatten().collect();
    errors.iter().flat_map(LoadError::entries).for_each(say);
    if errors.is_empty() { exit::SUCCESS } else { exit::FOUND_ERRORS }
}

/// The project that a path is in, or else an empty one.
struct Place {
    game: Game,
    root: Option<PathBuf>,
}

fn unreadable(path: &Path, error: &std::io::Error) -> LoadError {
    LoadError::new(format!("{}: cannot read it: {error}", path.display()))
}

impl Place {
    fn of(path: &Path) -> Result<Self, LoadError> {
        fs::metadata(path).map_err(|error| unreadable(path, &error))?;
        let (builder, root) = (languages::builder().console(|entry| complain(entry)), project_of(path));
        let game = if let Some(root) = &root { builder.prepare(root) } else { builder.empty() }?;
        Ok(Self { game, root })
    }

    fn compile(&self, file: &Path, warnings: &mut Vec<Entry>) -> Result<String, LoadError> {
        let content = fs::read(file).map_err(|error| unreadable(file, &error))?;
        let in_project = || Some(file.canonicalize().ok()?.strip_prefix(self.root.as_ref()?).ok()?.to_owned());
        let path = in_project().unwrap_or_else(|| file.into());
        self.game.compile_graph(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), &content, warnings)
    }
}

fn check(path: &Path, say: &mut impl FnMut(&Entry)) -> Result<(), Vec<LoadError>> {
    let place = Place::of(path).map_err(|error| vec![error])?;
    let files = if path.is_dir() { graphs_in(path).map_err(|error| vec![error])? } else { vec![path.into()] };
    let mut warnings = Vec::new();
    let errors: Vec<_> = files.iter().filter_map(|file| place.compile(file, &mut warnings).err()).collect();
    warnings.iter().for_each(say);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn graphs_in(folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let files = Snapshot::read(folder)?;
    let is_graph = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("graph"));
    let graphs: Vec<_> = files.paths().map(|path| folder.join(path)).filter(is_graph).collect();
    if graphs.is_empty() {
        Err(LoadError::new(format!("{}: it has no `.graph` file", folder.display())))
    } else {
        Ok(graphs)
    }
}

fn list_nodes(project: &Path, text: &str, output: &Output) -> Result<(), LoadError> {
    let (library, text) = (Place::of(project)?.game.graph_library(), text.to_lowercase());
    for ty in library.types().filter(|ty| ty.path().to_lowercase().contains(&text)) {
        let doc: String = ty.description().lines().map(|line| format!("    {line}\n")).collect();
        output.put(format!("{ty}\n{doc}").as_bytes());
    }
    Ok(())
}
