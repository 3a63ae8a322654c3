//! `ophan studio`

use std::path::PathBuf;

use clap::Args;
use ophan_studio::studio::Studio;

use crate::exit;
use crate::interrupt::Interruption;
use crate::output::complain;

#[derive(Args)]
pub struct Editing {
    /// The folder that has the project's `ophan.toml`
    #[arg(default_value = ".")]
    pub folder: PathBuf,
    /// A script, graph or scene to open, by its path in the project
    #[arg(long, value_name = "FILE")]
    pub open: Vec<String>,
}

pub fn studio(editing: &Editing) -> u8 {
    let interruption = Interruption::by_any_request();
    let opened = Studio::open(&editing.folder)
        .and_then(|mut studio| editing.open.iter().try_for_each(|path| studio.open_path(path)).map(|()| studio));
    let (reason, code) = match opened.map(|studio| studio.run(|| interruption.exit_code().is_some())) {
        Ok(Ok(())) => return interruption.exit_code().unwrap_or(exit::SUCCESS),
        Ok(Err(reason)) => (format!("the studio cannot open: {reason}"), exit::UNAVAILABLE),
        Err(error) => (error.to_string(), exit::DID_NOT_LOAD),
    };
    complain(format_args!("error: {reason}"));
    code
}
