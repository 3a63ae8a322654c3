//! The `play` command.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use ophan_game::{Entry, Game, Level};

use crate::args::Play;
use crate::console_input::ConsoleInput;
use crate::exit;
use crate::output::{Output, complain};

/// The file that makes a folder a project.
pub const MANIFEST: &str = "ophan.toml";

/// The project that a file or a folder is in.
pub fn project_of(path: &Path) -> Option<std::path::PathBuf> {
    path.canonicalize().ok()?.ancestors().find(|folder| folder.join(MANIFEST).is_file()).map(Path::to_owned)
}

pub fn play(args: &Play) -> u8 {
    let output = Output::new();
    let console = output.clone();
    let mut builder = crate::languages::builder()
        .engine(|engine| args.execution.apply(engine).profile(args.profiling.is_on()))
        .context(args.context)
        .watch(args.watch)
        .console(move |entry| write(&console, entry));
    if let Some(file) = &args.input {
        builder = builder.input_file(file);
    }
    if let Some(file) = &args.record {
        builder = builder.record_file(file);
    }
    if let Some(seed) = args.seed {
        builder = builder.seed(seed);
    }
    if let Some(file) = &args.save {
        builder = builder.save_file(file);
    }
    let code = match builder.load(&args.project) {
        Ok(game) => {
            let (profiler, host) = (game.engine().profiler(), game.host().clone());
            let code = play_frames(game, args, &output);
            output.send();
            args.profiling.report(profiler, Some(host.clock().frame()), code)
        }
        Err(error) => {
            error.entries().iter().for_each(|entry| write(&output, entry));
            exit::DID_NOT_LOAD
        }
    };
    output.send();
    code
}

fn play_frames(mut game: Game, args: &Play, output: &Output) -> u8 {
    let mut typed = args.console.then(ConsoleInput::start);
    let (frame_time, mut due) = (Duration::from_secs_f64(game.host().clock().fixed_delta_time()), Instant::now());
    if args.stats {
        game.start_timing();
    }
    for _ in 0..args.frames.unwrap_or(u64::MAX) {
        game.step();
        // Whoever watches the console sees each frame's entries before the next frame starts.
        output.send();
        for line in typed.iter_mut().flat_map(ConsoleInput::take) {
            game.run_command(&line);
            output.send();
        }
        if game.wants_to_quit() {
            break;
        } else if args.realtime {
            // A frame that was late is not made up for by hurrying the next ones.
            due = Instant::now().max(due + frame_time);
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
    game.timings().into_iter().for_each(complain);
    if game.finish() == 0 { exit::SUCCESS } else { exit::EXCEPTION }
}

/// Checks the project in `folder`, and returns whether it has errors.
pub fn check(folder: &Path) -> bool {
    let outcome =
        crate::test::declare_in_game(crate::languages::builder()).console(|entry| complain(entry)).check(folder);
    outcome.inspect_err(|error| error.entries().iter().for_each(complain)).is_err()
}

fn write(output: &Output, entry: &Entry) {
    if entry.level() == Level::Notice {
        complain(entry);
    } else {
        output.put(format!("{entry}\n").as_bytes());
    }
}
