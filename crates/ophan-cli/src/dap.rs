//! The `dap` command: runs a script or a game for an editor, which it talks to over standard input and output.

use std::io;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ophan::{Engine, Error};
use ophan_dap::Adapter;
use ophan_game::{Context, Entry, Level};
use serde::Deserialize;

use crate::args::Compilation;
use crate::messages::{plain_exception, plain_text};
use crate::output::complain;
use crate::{exit, play, script};

/// The arguments of `launch`. Editors add keys of their own, so unknown ones are let through.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Launch {
    /// A script, or a project's folder or manifest.
    program: PathBuf,
    cwd: Option<PathBuf>,
    args: Option<Vec<String>>,
    entry: Option<String>,
    include_paths: Option<Vec<PathBuf>>,
    defines: Option<Vec<String>>,
    frames: Option<u64>,
    input: Option<PathBuf>,
    context: Option<String>,
}

pub fn dap() -> u8 {
    let Ok(adapter) = Adapter::over(io::stdin(), io::stdout()).inspect_err(|it| complain(format_args!("error: {it}")))
    else {
        return exit::CANNOT_WRITE;
    };
    if let Some(launch) = adapter.wait_for_launch::<Launch>(|| std::process::exit(exit::SUCCESS.into())) {
        adapter.finish(run(&adapter, launch).unwrap_or_else(|(code, message)| {
            adapter.fail(&message);
            code.into()
        }));
    }
    exit::SUCCESS
}

/// The program's exit code, or the one for its failure with the message.
type Outcome = Result<i32, (u8, String)>;

fn run(adapter: &Adapter, launch: Launch) -> Outcome {
    if let Some(folder) = &launch.cwd {
        let refuse = |error| (exit::USAGE, format!("cannot go to the folder `{}`: {error}", folder.display()));
        std::env::set_current_dir(folder).map_err(refuse)?;
    }
    let project = launch.program.parent().filter(|_| launch.program.ends_with(play::MANIFEST));
    if let Some(project) = Some(Path::new(".").join(project.unwrap_or(&launch.program))).filter(|it| it.is_dir()) {
        return run_game(adapter, &project, &launch);
    }
    run_script(adapter, launch).map_err(|error| {
        (if matches!(error, Error::Exception(_)) { exit::EXCEPTION } else { exit::DID_NOT_LOAD }, plain_text(&error))
    })
}

fn run_script(adapter: &Adapter, launch: Launch) -> ophan::Result<i32> {
    let (search_path, defines) = (launch.include_paths.unwrap_or_default(), launch.defines.unwrap_or_default());
    let compilation = Compilation { search_path, defines, ..Compilation::default() };
    let builder = Engine::builder().debugger(adapter.clone()).output(adapter.clone()).explain_assertions(true);
    let engine = compilation.apply(builder.arguments(launch.args.unwrap_or_default())).build()?;
    let module = engine.load(script::source(&launch.program, &compilation)?)?;
    adapter.wait_until_ready();
    module.run(launch.entry.as_deref().unwrap_or("main"), |uncaught| adapter.report(&plain_exception(uncaught)))
}

/// Without a number of frames, it keeps to real time until it quits.
fn run_game(adapter: &Adapter, project: &Path, launch: &Launch) -> Outcome {
    let mut console = adapter.clone();
    let say = move |entry: &Entry| match entry.level() {
        Level::Notice => console.report(&entry.to_string()),
        _ => drop(console.write_all(format!("{entry}\n").as_bytes())),
    };
    let context =
        launch.context.as_deref().unwrap_or("shared").parse::<Context>().map_err(|it| (exit::USAGE, it.to_string()))?;
    let builder =
        crate::languages::builder().engine(|engine| engine.debugger(adapter.clone()).explain_assertions(true));
    let builder =
        launch.input.iter().fold(builder.watch(true).context(context).console(say), |it, file| it.input_file(file));
    adapter.set_root(project);
    let mut game = builder.load(project).map_err(|error| (exit::DID_NOT_LOAD, error.to_string()))?;
    adapter.wait_until_ready();
    let step = Duration::from_secs_f64(game.host().clock().fixed_delta_time());
    for _ in 0..launch.frames.unwrap_or(u64::MAX) {
        let start = Instant::now();
        adapter.poll();
        game.step();
        if game.wants_to_quit() {
            break;
        } else if launch.frames.is_none() {
            std::thread::sleep(step.saturating_sub(start.elapsed()));
        }
    }
    Ok(if game.finish().failures() == 0 { exit::SUCCESS } else { exit::EXCEPTION }.into())
}
