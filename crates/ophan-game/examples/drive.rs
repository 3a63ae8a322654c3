//! Drives a game from Rust: spawns an entity, gives it a `Script`, and adds a function to the Script API.

use std::error::Error;
use std::fs;

use ophan_game::{EntityBuilder, Game, Script, Shape, Value};

const BALLOON: &str = r#"
    class Balloon {
        float lift = 0;
        void FixedUpdate() { ApplyForce(GetEntity(), Vector3(GetWind(), lift, 0)); }
    }"#;

pub fn main() -> Result<(), Box<dyn Error>> {
    let project = tempfile::tempdir()?;
    fs::create_dir(project.path().join("scenes"))?;
    fs::write(project.path().join("ophan.toml"), "version = 1\nstart_scene = 'sky'")?;
    fs::write(project.path().join("scenes/sky.toml"), "version = 1")?;
    fs::write(project.path().join("balloon.as"), BALLOON)?;

    // Lua, JavaScript and graphs get the function too.
    let builder = Game::builder().bind(|b, host| {
        let host = host.clone();
        b.function("GetWind", move || 1.0 + host.clock().time() as f32).doc("The wind's force, which grows.");
    });
    let mut game = builder.load(project.path())?;

    let balloon = game.world_mut().spawn(EntityBuilder::new("Balloon").shape(Shape::Sphere))?;
    game.attach(balloon, Script::new("balloon.as").property("lift", Value::Number(12.0)))?;
    (0..60).for_each(|_| game.step());

    let position = game.world().position(balloon).expect("nothing destroys it");
    println!("after a second the balloon is at {position:.2}");
    assert!(position.x > 0.0 && position.y > 0.0);
    assert_eq!(game.finish().failures(), 0);
    Ok(())
}
