//! The commands that an editor or a shell runs: `lsp` and `completions`.

use std::io;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use ophan_game::scheduler::Callback;
use ophan_ide::GameApi;

use crate::args::Cli;
use crate::output::{Output, complain};
use crate::{exit, languages};

/// The protocol asks for 1 where the editor leaves without a shutdown.
pub fn lsp() -> u8 {
    let outcome = ophan_ide::serve(&game_api).inspect_err(|error| complain(format_args!("error: {error}")));
    if matches!(outcome, Ok(true)) { exit::SUCCESS } else { exit::FOUND_ERRORS }
}

/// Every project has the same API, so a project that does not load still gets it.
fn game_api(_project: &Path) -> Result<GameApi, String> {
    let builder = crate::test::declare_in_game(languages::builder());
    let game = builder.engine(|engine| engine.output(io::sink())).empty().map_err(|error| error.to_string())?;
    Ok(GameApi::new(game.engine(), Callback::ALL.iter().map(|callback| callback.declaration()).collect()))
}

pub fn completions(shell: Shell) -> u8 {
    let (mut script, output) = (Vec::new(), Output::new());
    clap_complete::generate(shell, &mut Cli::command(), "ophan", &mut script);
    output.put(&script);
    output.send();
    exit::SUCCESS
}
