//! Runs a test of a game project: as a coroutine, in a game of its own.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::task::Poll;

use ophan::{Binder, Call, Module, Task};
use ophan_game::scheduler::{self, Coroutine};
use ophan_game::{Entry, Game, InputEvent, Level, LoadError, UnknownName, Vector2};

use super::discovery::{Suite, Test, tests_in};
use super::{Capture, Failure, Tests, assertions};

/// What a test pays for an input event, so that its budget bounds how many wait for the next frame.
const EVENT_FUEL: usize = 100;

/// What the test and the game have done since the last frame.
#[derive(Default)]
pub struct Progress {
    input: Vec<InputEvent>,
    verdict: Option<ophan::Result<()>>,
    last_error: Option<Entry>,
}

type Shared = Rc<RefCell<Progress>>;

struct Running(Task, Shared);

impl Coroutine for Running {
    fn resume(&mut self) -> Result<Poll<()>, scheduler::Failure> {
        let verdict = match self.0.resume() {
            Ok(Poll::Pending) => return Ok(Poll::Pending),
            ended => ended.map(drop),
        };
        self.1.borrow_mut().verdict = Some(verdict);
        Ok(Poll::Ready(()))
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::new(error.to_string())
    }
}

pub fn tests(project: &Path, suite: &Suite, args: &Tests) -> Result<Vec<Test>, Failure> {
    let (_game, module) = load(project, suite, args, &Capture::default(), &Shared::default())?;
    Ok(tests_in(&module)?)
}

/// The test also fails if any of the game's scripts does meanwhile.
pub fn run(project: &Path, suite: &Suite, test: &Test, args: &Tests, capture: &Capture) -> Result<(), Failure> {
    let progress = Shared::default();
    let (mut game, module) = load(project, suite, args, capture, &progress)?;
    game.start_coroutine(Running(module.function::<(), ()>(&test.name)?.start(())?, progress.clone()))?;
    let verdict = (0..args.frames).find_map(|_| {
        game.step();
        let Progress { input, verdict, .. } = &mut *progress.borrow_mut();
        input.drain(..).for_each(|event| game.feed(event));
        verdict.take()
    });
    let failures = game.finish().failures();
    let unfinished = || Failure::new(format!("the test has not ended after {} frames; see `--frames`", args.frames));
    verdict.ok_or_else(unfinished)??;
    match progress.take().last_error.filter(|_| failures > 0) {
        Some(error) => Err(Failure::new(format!("a script of the game has failed: {}", error.text()))),
        None => Ok(()),
    }
}

fn load(
    project: &Path,
    suite: &Suite,
    args: &Tests,
    capture: &Capture,
    progress: &Shared,
) -> Result<(Game, Module), Failure> {
    let (capture, for_console, for_input) = (capture.clone(), progress.clone(), progress.clone());
    let console = move |entry: &Entry| {
        capture.put(format!("{entry}\n").as_bytes());
        if entry.level() == Level::Error {
            for_console.borrow_mut().last_error = Some(entry.clone());
        }
    };
    let builder = crate::languages::builder().engine(|engine| args.execution.apply(engine).explain_assertions(true));
    let mut game = builder.console(console).bind(move |b, _| bind(b, &for_input)).load(project)?;
    let module = game.load_module(&suite.path_in(project))?;
    Ok((game, module))
}

pub fn bind(b: &mut Binder, progress: &Shared) {
    assertions::bind(b);
    let progress = progress.clone();
    let feed = move |call: &Call, event: Result<InputEvent, UnknownName>| {
        call.spend(EVENT_FUEL)?;
        let event = event.map_err(|unknown| ophan::Exception::new(unknown.to_string()))?;
        event.check().map_err(ophan::Exception::new)?;
        progress.borrow_mut().input.push(event);
        Ok::<(), ophan::Exception>(())
    };
    b.namespace("Test", |b| {
        let [press, release, axis, mouse] = [(); 4].map(|()| feed.clone());
        b.function("Press", move |call: &Call, name: &str| press(call, name.parse().map(InputEvent::Press)))
            .params(["name"])
            .doc("Holds a key or a button down, from the next frame on.");
        b.function("Release", move |call: &Call, name: &str| release(call, name.parse().map(InputEvent::Release)))
            .params(["name"])
            .doc("Lets go of a key or a button in the next frame.");
        let tilt = move |call: &Call, name: &str, to: f32| axis(call, name.parse().map(|it| InputEvent::Axis(it, to)));
        b.function("SetAxis", tilt).params(["name", "value"]).doc("Moves a stick or a trigger in the next frame.");
        let point = move |call: &Call, x: f32, y: f32, dx: f32, dy: f32| {
            mouse(call, Ok(InputEvent::Mouse { position: Vector2::new(x, y), delta: Vector2::new(dx, dy) }))
        };
        b.function("MoveMouse", point)
            .params(["x", "y", "dx = 0", "dy = 0"])
            .doc("Puts the mouse at a place on the canvas in the next frame, having moved by so much.");
    });
}
