//! The command line. The comments here are its help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use ophan::{Dialect, EngineBuilder};
use ophan_game::Context;

use crate::profile::Profiling;

/// AngelScript for games: a memory-safe compiler, VM and JIT.
#[derive(Parser)]
#[command(name = "ophan", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Compile a script and call its `main`
    Run(Run),
    /// Report the mistakes in scripts or game projects without running them
    Check(Check),
    /// Show a script at one stage of compilation
    Dump(Dump),
    /// Create a small game project to start from
    New(New),
    /// Write the Script API's types into a project, for Lua and JavaScript editors
    Types(crate::types::Types),
    /// Run the functions that are marked `[Test]`
    Test(crate::test::Tests),
    /// Type declarations, statements and expressions, and see their values
    Repl(crate::repl::Prompt),
    /// Check and compile node graphs, and list their nodes
    #[command(subcommand)]
    Graph(crate::graph::GraphCommand),
    /// Debug for an editor, over standard input and output
    Dap,
    /// Play a game project
    Play(Play),
    /// Edit and play a game project in a window
    #[cfg(feature = "studio")]
    Studio(crate::studio::Editing),
    /// Serve an editor as a language server, over standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the script that lets a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    /// The script
    pub file: PathBuf,
    /// The function to call, which takes no parameters
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub entry: String,
    /// The cap on the script heap, in bytes or with K, M or G
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = size)]
    pub max_heap: usize,
    /// Collect at every new object, poison freed memory, and report a leak
    #[arg(long)]
    pub stress_heap: bool,
    /// Allocate each object by itself, so that a memory checker sees it, and report a leak
    #[arg(long)]
    pub no_pools: bool,
    #[command(flatten)]
    pub execution: Execution,
    #[command(flatten)]
    pub profiling: Profiling,
    #[command(flatten)]
    pub compilation: Compilation,
    /// What `getCommandLineArgs()` gives the script
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Args)]
pub struct Check {
    /// Each is a module of its own, or the folder of a game project
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Check only the syntax, which takes no knowledge of the host's types and functions
    #[arg(long)]
    pub syntax_only: bool,
    /// Check against the host that this `as.predefined` file declares
    #[arg(long, value_name = "FILE", conflicts_with = "syntax_only")]
    pub predefined: Option<PathBuf>,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
pub struct Dump {
    /// What to show
    pub stage: Stage,
    /// The script
    pub file: PathBuf,
    /// Skip the optimiser
    #[arg(long)]
    pub no_optimize: bool,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
pub struct New {
    /// The folder to create, whose name the game gets too
    pub name: PathBuf,
}

#[derive(Args)]
pub struct Play {
    /// The folder that holds `ophan.toml`
    pub project: PathBuf,
    /// Play without a window, as fast as possible
    #[arg(long)]
    pub headless: bool,
    /// Where no window can be opened, play headless from this recorded input
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    pub or_replay: Option<PathBuf>,
    /// Save the last frame as a PNG file, which needs no display
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Stop after this many frames, unless a script calls `Quit` first
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Reload scripts as they are saved, which a window does anyway
    #[arg(long)]
    pub watch: bool,
    /// Replay the input in this file
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Write the seed and the input to this file, for `--input`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Seed the random numbers, whatever the manifest and the input file say
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Keep saved values in this file; without it they start empty and are not written
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Let each frame take as long as it lasts in the game
    #[arg(long)]
    pub realtime: bool,
    /// Read commands and AngelScript expressions from standard input; try `help`
    #[arg(long)]
    pub console: bool,
    /// Print how long frames and their phases took, on standard error
    #[arg(long)]
    pub stats: bool,
    /// Skip the scripts that are tagged for the other side: server, client or shared
    #[arg(long, default_value = "shared")]
    pub context: Context,
    #[command(flatten)]
    pub execution: Execution,
    #[command(flatten)]
    pub profiling: Profiling,
}

#[derive(Args)]
pub struct Execution {
    /// How scripts run; all give the same results
    #[arg(long, default_value = "auto")]
    pub backend: Backend,
    /// Skip the optimiser
    #[arg(long)]
    pub no_optimize: bool,
}

impl Execution {
    pub fn apply(&self, builder: EngineBuilder) -> EngineBuilder {
        builder.backend(self.backend.into()).optimize(!self.no_optimize)
    }
}

#[derive(Args, Default)]
pub struct Compilation {
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub search_path: Vec<PathBuf>,
    /// Define a word for `#if`
    #[arg(short = 'D', value_name = "NAME", value_parser = word)]
    pub defines: Vec<String>,
    /// Change the language, as some hosts do
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option, long_help = options_help())]
    pub options: Vec<(String, String)>,
    /// Give scripts `file` and `filesystem`, which reach this folder and nothing outside it
    #[arg(long, value_name = "DIR")]
    pub allow_dir: Option<PathBuf>,
    /// How errors and warnings are written
    #[arg(long, default_value = "marked")]
    pub format: Format,
}

impl Compilation {
    pub fn apply(&self, builder: EngineBuilder) -> EngineBuilder {
        self.allow_dir.iter().fold(builder.dialect(self.dialect()), EngineBuilder::grant_folder)
    }

    pub fn dialect(&self) -> Dialect {
        let mut dialect = Dialect::default();
        for (name, value) in &self.options {
            dialect.set(name, value).expect("`option` has tried it");
        }
        for word in &self.defines {
            dialect.define(word);
        }
        dialect
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    /// Start in the VM, and compile what is hot
    Auto,
    /// Compile each function to machine code at its first call
    Jit,
    /// Never compile to machine code
    Vm,
}

impl From<Backend> for ophan::Backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Auto => Self::Auto,
            Backend::Jit => Self::Jit,
            Backend::Vm => Self::Vm,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    Tokens,
    Ast,
    Ir,
    Bytecode,
    Asm,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    /// With the source line, a marker and a hint
    #[default]
    Marked,
    /// FILE:LINE:COL: error: MESSAGE
    Short,
    /// One JSON object a line
    Json,
}

fn size(text: &str) -> Result<usize, &'static str> {
    ophan_game::internal::parse_size(text).ok_or("expected a size such as 500000, 64M or 2G")
}

fn word(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then(|| text.to_owned()).ok_or("expected a name alone: a word is either defined or not, and has no value")
}

/// `NAME=VALUE`, or `NAME` alone to turn a switch on.
fn option(text: &str) -> ophan::Result<(String, String)> {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    Dialect::default().set(name, value)?;
    Ok((name.into(), value.into()))
}

fn options_help() -> String {
    let lines = Dialect::OPTIONS.iter().map(|(name, values, meaning)| format!("\n{name}={values}\n    {meaning}"));
    format!("Change the language, as some hosts do:\n{}", lines.collect::<String>())
}
