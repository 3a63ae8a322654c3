//! The `play` command.

#[cfg_attr(not(feature = "studio"), path = "play/no_window.rs")]
mod window;

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use ophan::Profiler;
use ophan_game::{Ending, Entry, Game, GameBuilder, Level, LoadError};

use crate::args::Play;
use crate::console_input::ConsoleInput;
use crate::exit;
use crate::interrupt::Interruption;
use crate::output::{Output, complain};

/// The file that makes a folder a project.
pub const MANIFEST: &str = "ophan.toml";

/// The project that a file or a folder is in.
pub fn project_of(path: &Path) -> Option<std::path::PathBuf> {
    path.canonicalize().ok()?.ancestors().find(|folder| folder.join(MANIFEST).is_file()).map(Path::to_owned)
}

/// What playing with a window and without have in common.
struct Run<'a> {
    args: &'a Play,
    output: Output,
    typed: Option<ConsoleInput>,
    interruption: Interruption,
}

pub fn play(args: &Play) -> u8 {
    let (interruption, typed) = (Interruption::by_any_request(), args.console.then(ConsoleInput::start));
    let mut run = Run { args, output: Output::watched(), typed, interruption };
    let code = match if args.headless { Ok(run.headless(args.input.as_deref())) } else { window::play(&mut run) } {
        Ok(code) => code,
        Err(cause) if args.or_replay.is_some() || (args.screenshot.is_some() && args.frames.is_some()) => {
            complain(Entry::new(Level::Notice, format!("{cause}, so the game plays headless")));
            run.headless(args.input.as_deref().or(args.or_replay.as_deref()))
        }
        Err(cause) => {
            complain(format_args!("error: {cause}; add `--headless` to play without a window"));
            exit::UNAVAILABLE
        }
    };
    run.output.send();
    code
}

impl Run<'_> {
    fn builder(&self, input: Option<&Path>) -> GameBuilder {
        let args = self.args;
        let mut builder = crate::languages::builder()
            .engine(|engine| args.execution.apply(engine).profile(args.profiling.is_on()))
            .context(args.context);
        if let Some(file) = input {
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
        builder
    }

    fn headless(&mut self, input: Option<&Path>) -> u8 {
        let (args, console) = (self.args, self.output.clone());
        let builder = self.builder(input).watch(args.watch).console(move |entry| write(&console, entry));
        let mut game = match builder.load(&args.project) {
            Ok(game) => game,
            Err(error) => return self.did_not_load(&error),
        };
        self.begin(&mut game);
        let (frame_time, mut due) = (Duration::from_secs_f64(game.host().clock().fixed_delta_time()), Instant::now());
        for _ in 0..args.frames.unwrap_or(u64::MAX) {
            game.step();
            if !self.after_frame(&mut game) {
                break;
            } else if args.realtime {
                // A frame that was late is not made up for by hurrying the next ones.
                due = Instant::now().max(due + frame_time);
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        }
        let last = self.last_look(&game);
        self.end(last, game.finish())
    }

    fn did_not_load(&self, error: &LoadError) -> u8 {
        error.entries().iter().for_each(|entry| write(&self.output, entry));
        exit::DID_NOT_LOAD
    }

    fn begin(&self, game: &mut Game) {
        if self.args.stats {
            game.start_timing();
        }
    }

    /// Returns whether the game goes on.
    fn after_frame(&mut self, game: &mut Game) -> bool {
        // Whoever watches the console sees each frame's entries before the next frame starts.
        self.output.send();
        for line in self.typed.iter_mut().flat_map(ConsoleInput::take) {
            game.run_command(&line);
            self.output.send();
        }
        !game.wants_to_quit() && self.interruption.exit_code().is_none() && self.output.failure().is_none()
    }

    /// Does what was asked for with the last frame.
    fn last_look(&self, game: &Game) -> LastFrame {
        game.timings().into_iter().for_each(complain);
        let saved = self.args.screenshot.as_ref().map_or(Ok(()), |file| {
            let cannot =
                |cause| complain(format_args!("error: cannot save the screenshot `{}`: {cause}", file.display()));
            window::save_screenshot(game, file).map_err(cannot)
        });
        LastFrame { profiler: game.engine().profiler(), frames: game.host().clock().frame(), has_saved: saved.is_ok() }
    }

    fn end(&self, last: LastFrame, ending: Ending) -> u8 {
        self.output.send();
        let is_written = last.has_saved && ending.is_written() && self.output.failure() != Some(exit::CANNOT_WRITE);
        let code = match ending.failures() {
            _ if !is_written => exit::CANNOT_WRITE,
            0 => self.interruption.exit_code().unwrap_or(exit::SUCCESS),
            _ => exit::EXCEPTION,
        };
        self.args.profiling.report(last.profiler, Some(last.frames), code)
    }
}

struct LastFrame {
    profiler: Option<Profiler>,
    frames: u64,
    has_saved: bool,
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
