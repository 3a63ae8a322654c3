use ophan::{Engine, Handle, HostType};

struct Player {
    health: i32,
}
impl HostType for Player {}

fn main() -> ophan::Result<()> {
    let engine = Engine::new();
    engine.bind(|b| {
        b.function("roll", |sides: i32| sides / 2 + 1).params(["sides = 6"]);
        let mut player = b.reference_type::<Player>("Player");
        player.field("health", |player| &mut player.health);
        player.method("hurt", |player: &mut Player, damage: i32| player.health -= damage);
    })?;
    let module = engine.load("int attack(Player@ p, int bonus) { p.hurt(roll() + bonus); return p.health; }")?;
    let attack = module.function::<(&Handle<Player>, i32), i32>("attack")?;
    let player = engine.create(Player { health: 20 })?;
    assert_eq!(attack.call((&player, 3))?, 13);
    Ok(())
}
