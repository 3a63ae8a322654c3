//! Base types in Rust, and the interfaces and base classes that a host offers to scripts.

use std::cell::RefCell;
use std::rc::Rc;

use ophan::{Engine, Handle, HostType, Instance, Result, ScriptClass};

use crate::{assert_fails, exception, on_each_backend, run};

#[derive(Default)]
struct Entity {
    id: i32,
}

#[derive(Default)]
struct Actor(u8, Entity);

#[derive(Default)]
struct Hero(String, Actor);

impl HostType for Entity {}
impl HostType for Actor {}
impl HostType for Hero {}

macro_rules! contains {
    ($($outer:ty: $inner:ty),*) => {$(
        impl AsRef<$inner> for $outer {
            fn as_ref(&self) -> &$inner {
                &self.1
            }
        }

        impl AsMut<$inner> for $outer {
            fn as_mut(&mut self) -> &mut $inner {
                &mut self.1
            }
        }
    )*};
}

contains!(Actor: Entity, Hero: Actor);

#[test]
fn a_bound_type_inherits_from_its_bases() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| {
            let mut hero = b.reference_type::<Hero>("Hero");
            hero.base::<Actor>().constructor(Hero::default);
            hero.field("name", |hero| &mut hero.0).method("kind", |_: &Hero| "hero");
            b.reference_type::<Actor>("Actor").base::<Entity>().field("team", |actor| &mut actor.0);
            let mut entity = b.reference_type::<Entity>("Entity");
            entity.field("id", |entity| &mut entity.id).constructor(Entity::default);
            entity.method("kind", |_: &Entity| "entity");
            b.function("swap", |a: &mut Entity, b: &mut Actor| std::mem::swap(a, &mut b.1));
        })?;
        let script = "Hero hero; hero.id = 4; hero.team = 2; Entity@ entity = hero; entity.id += 1;
            cast<Hero>(entity).name = 'Ida'; s = hero.name + hero.id + hero.team + hero.kind() + entity.kind();
            s += cast<Actor>(Entity()) is null";
        assert_eq!(run(&engine, script)?, "Ida52heroentitytrue");
        assert_eq!(exception(run(&engine, "Hero hero; swap(hero, hero)")), "The 'Hero' is already in use");

        let module = engine.load("Entity@ rename(Entity@ entity) { entity.id = 9; return entity; }")?;
        let rename = module.function::<(&Handle<Hero>,), Handle<Entity>>("rename")?;
        assert_eq!(rename.call((&engine.create(Hero::default())?,))?.with(|entity| entity.id)?, 9);
        assert!(!engine.check("class Sidekick : Hero {}").is_empty());
        Ok(())
    });
}

#[test]
fn only_reference_types_have_bases() {
    let outcome = Engine::new().bind(|b| {
        b.value_type::<Entity>("Entity");
        b.reference_type::<Actor>("Actor").base::<Entity>();
    });
    assert_fails(outcome, "which must be one too");
}

struct Behaviour;

impl ScriptClass for Behaviour {
    const NAME: &str = "Game::Behaviour";
}

#[test]
fn every_module_extends_what_the_host_declares() {
    on_each_backend(|builder| {
        let engine = builder.build()?;
        engine.bind(|b| _ = b.function("gravity", || 10i32))?;
        let api = engine.declare(
            "namespace Game {
                shared interface Named { string name() const; }
                shared abstract class Behaviour { int ticks; int fall() { return gravity(); } int tick() { return ++ticks + fall(); } }
            }",
        )?;
        let attached = Rc::new(RefCell::new(Vec::new()));
        let list = attached.clone();
        engine.bind(|b| _ = b.function("attach", move |it: Instance<Behaviour>| list.borrow_mut().push(it)))?;
        for script in [
            "class Rock : Game::Behaviour, Game::Named { string name() const { return 'rock'; } } void main() { attach(Rock()); }",
            "class Bird : Game::Behaviour { int fall() override { return -Game::Behaviour::fall(); } } void main() { attach(Bird()); }",
        ] {
            engine.load(script)?.run("main", |_| {})?;
        }
        let tick = api.class("Game::Behaviour")?.method::<(), i32>("tick")?;
        let ticks = attached.borrow().iter().map(|object| tick.call(object, ())).collect::<Result<Vec<_>>>()?;
        assert_eq!(ticks, [11, -9]);
        assert_eq!(api.class("Game::Named")?.method::<(), String>("name")?.call(&attached.borrow()[0], ())?, "rock");
        assert!(!engine.check("class Other {} void main() { attach(Other()); }").is_empty());
        Ok(())
    });
}
