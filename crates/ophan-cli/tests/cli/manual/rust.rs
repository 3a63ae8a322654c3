//! The manual's fragments of Rust, each with what it takes for granted. They are laid out as on their pages.

#![allow(dead_code, unused_variables, reason = "a fragment shows a call, and leaves its result to the reader")]

use std::error::Error;
use std::time::Duration;

use ophan::{Engine, Module, ScriptObject, Source};
use ophan_game::scheduler::{Callback, Failure, Host, Instance, Signal};
use ophan_game::{Game, RecompileResult, Value, Watcher};

type Outcome = Result<(), Box<dyn Error>>;

#[rustfmt::skip]
fn debugging() -> Outcome {
    let adapter = ophan_dap::Adapter::listen(4711)?;
    let engine = Engine::builder().debugger(adapter.clone()).build()?;   // or Game::builder().engine(|e| e.debugger(…))
    adapter.set_root("assets/scripts");   // what the names of your sources are relative to
    // Once a frame:
    adapter.poll();
    Ok(())
}

#[rustfmt::skip]
fn adding_languages() -> Outcome {
    let game = Game::builder()
        .language(ophan_lua::language())
        .language(ophan_js::language())
        .bind(|b, _| _ = b.function("RollDie", |sides: i32| sides / 2 + 1).params(["sides = 6"]))
        .load("arena")?;
    Ok(())
}

struct Fuse {
    host: Host,
}

#[rustfmt::skip]
impl Instance for Fuse {
    fn defines(&self, callback: Callback) -> bool {
        callback == Callback::Update
    }

    fn call(&self, signal: &Signal) -> Result<(), Failure> {
        self.host.emit("fizz", &[Value::Number(signal.delta_time)]).map_err(|it| Failure::new(it.to_string()))
    }
}

#[rustfmt::skip]
fn reloading(engine: &Engine, mut module: Module, changed: Module, hero: ScriptObject) -> Outcome {
    let reloaded = module.reload(Source::file("door.as")?)?;
    for loss in reloaded.losses() {
        eprintln!("{loss}");
    }

    let mut reload = engine.reload(&[changed], |module| Source::file(module.name()))?;
    reload.adopt(&hero, ["speed".to_owned()]);   // keeps its speed, and its OnReload is yours to call
    let reloaded = reload.apply()?;              // or drop it, and nothing has changed
    Ok(())
}

#[rustfmt::skip]
fn watching(mut module: Module) {
    let mut watcher = Watcher::new();
    watcher.add_directory("scripts", true).set_extensions(["as"]).set_debounce(Duration::from_millis(300));
    watcher.on_recompile(move |change| match Source::file(&change.path).and_then(|source| module.reload(source)) {
        Ok(_) => RecompileResult::success(&change.path),
        Err(error) => RecompileResult::failure(&change.path, error),
    });
    watcher.on_error(|result| eprintln!("line {:?}: {:?}", result.error_line(), result.error_message()));
    watcher.start();
    // In each frame:
    let reloaded = watcher.poll();
}

#[rustfmt::skip]
fn spawning(mut game: Game) -> Outcome {
    use ophan_game::{EntityBuilder, Shape, Value};

    let ball = EntityBuilder::new("Ball").shape(Shape::Sphere).position([0.0, 5.0, 0.0]);
    let ball = game.world_mut().spawn(ball.attribute("Bounce", Value::Number(0.8))?)?;
    game.step();
    println!("{:?}", game.world().position(ball));
    Ok(())
}
