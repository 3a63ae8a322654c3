//! Playing in a window.

use std::path::Path;

use ophan_game::Game;
use ophan_studio::play::{self, Session};

use super::{Run, write};

/// Gives the exit code, or why there can be no window.
pub(super) fn play(run: &mut Run) -> Result<u8, String> {
    ophan_studio::window::obstacle().map_or(Ok(()), Err)?;
    let args = run.args;
    let is_repeatable = args.input.is_some() || args.record.is_some();
    // What a recording replays must not depend on what an earlier run has saved.
    let builder = run.builder(args.input.as_deref());
    let builder = if args.save.is_none() && !is_repeatable { builder.save_for_user() } else { builder };
    let mut session = match Session::load(builder, &args.project) {
        Ok(session) => session,
        Err(error) => return Ok(run.did_not_load(&error)),
    };
    if is_repeatable {
        session.keep_repeatable(args.input.is_some());
    }
    session.stop_after(args.frames.unwrap_or(u64::MAX));
    run.begin(session.game_mut());
    play::run(&mut session, |session| {
        session.take_entries().iter().for_each(|entry| write(&run.output, entry));
        run.after_frame(session.game_mut())
    })?;
    let last = run.last_look(session.game());
    let (last_words, ending) = session.finish();
    last_words.iter().for_each(|entry| write(&run.output, entry));
    Ok(run.end(last, ending))
}

pub(super) fn save_screenshot(game: &Game, file: &Path) -> Result<(), String> {
    play::screenshot(game)?.save(file).map_err(|error| error.to_string())
}
