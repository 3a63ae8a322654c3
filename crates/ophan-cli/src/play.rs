//! The `play` command.

use ophan_game::{Entry, Game, Level};

use crate::args::Play;
use crate::exit;
use crate::output::{Output, complain};

/// The file that makes a folder a project.
pub const MANIFEST: &str = "ophan.toml";

pub fn play(args: &Play) -> u8 {
    let output = Output::new();
    let console = output.clone();
    let mut builder = Game::builder()
        .engine(|engine| args.execution.apply(engine).profile(args.profiling.is_on()))
        .context(args.context)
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
            let code = play_frames(game, args.frames.unwrap_or(u64::MAX), &output);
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

fn play_frames(mut game: Game, frames: u64, output: &Output) -> u8 {
    for _ in 0..frames {
        // Whoever watches the console sees each frame's entries before the next frame starts.
        output.send();
        game.step();
        if game.wants_to_quit() {
            break;
        }
    }
    if game.finish() == 0 { exit::SUCCESS } else { exit::EXCEPTION }
}

fn write(output: &Output, entry: &Entry) {
    if entry.level() == Level::Notice {
        complain(entry);
    } else {
        output.put(format!("{entry}\n").as_bytes());
    }
}
