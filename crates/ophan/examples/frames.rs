//! A game loop: it lends its world to scripts, limits their fuel, and runs a cutscene as a task across frames.

use ophan::{Call, Engine, State, Vector3, enum_type};

#[derive(Default)]
struct World {
    hero: Vector3,
    said: Vec<(Mood, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry,
}
enum_type!(Mood { Calm, Angry });

const SCRIPT: &str = r#"
    class Walker {
        float speed = 1;
        void update(float dt) { walk(Vector3(speed * dt, 0, 0)); }
    }

    void cutscene() {
        say("Wait for me!", Angry);
        while (position().x < 3) nextFrame();
        say("There you are.");
    }
"#;

pub fn main() -> ophan::Result<()> {
    let engine = Engine::new();
    engine.bind(|b| {
        b.function("position", |world: State<World>| world.hero);
        b.function("walk", |mut world: State<World>, step: Vector3| world.hero = world.hero + step);
        b.function("say", |mut world: State<World>, line: String, mood: Mood| world.said.push((mood, line)))
            .params(["line", "mood = Calm"]);
        b.function("nextFrame", Call::suspend).suspends();
        b.enumeration::<Mood>("Mood");
    })?;
    let module = engine.load(SCRIPT)?;
    let class = module.class("Walker")?;
    let (walker, update) = (class.create()?, class.method::<(f32,), ()>("update")?);
    walker.set("speed", 2.0f32)?;
    let mut cutscene = module.function::<(), ()>("cutscene")?.start(())?;

    let mut world = World::default();
    let mut frame = || {
        engine.set_budget(10_000);
        update.call(&walker, (0.5,))?;
        cutscene.resume()
    };
    while engine.lend(&mut world, &mut frame)?.is_pending() {}

    assert_eq!(world.hero.x, 3.0);
    assert_eq!(world.said, [(Mood::Angry, "Wait for me!".into()), (Mood::Calm, "There you are.".into())]);
    Ok(())
}
