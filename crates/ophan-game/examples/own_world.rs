//! An engine with a world of its own uses only the scheduler: it compiles, attaches, calls, detaches, and reads errors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::rc::Rc;

use ophan_game::scheduler::{Callback, Scheduler};
use ophan_game::{AngelScript, Id, Script, Value};

const SNAIL: &str = r#"
    class Snail {
        float speed = 1;
        void Start() { print("snail", GetEntity(), "sets off"); }
        void Update(float dt) { Crawl(GetEntity(), speed * dt); }
        void OnCollision(uint other) { print("snail", GetEntity(), "meets", other); }
        void OnDestroy() { print("snail", GetEntity(), "goes home"); }
    }"#;

pub fn main() -> Result<(), Box<dyn Error>> {
    // The whole world: how far each snail has got.
    let track = Rc::new(RefCell::new(BTreeMap::<Id, f32>::new()));

    let mut scheduler = Scheduler::builder().fixed_rate(4).console(|entry| println!("{entry}")).build()?;
    AngelScript::install(&scheduler)?;
    let world = track.clone();
    scheduler.engine().bind(|b| {
        b.function("Crawl", move |snail: Id, distance: f32| *world.borrow_mut().entry(snail).or_default() += distance)
            .params(["entity", "distance"]);
    })?;

    // `Scheduler::builder().files(Snapshot::read(folder)?)` would give it files from disk.
    scheduler.add_file("snail.as", SNAIL.as_bytes());
    scheduler.add_file("typo.as", b"class Slug { void Start() { Crwal(1, 2); } }");
    scheduler.compile(&Script::new("snail.as"))?;
    let mistake = scheduler.compile(&Script::new("typo.as")).expect_err("it has a typo");
    println!("{mistake}");

    let first = scheduler.host().attach(1, Script::new("snail.as"))?.expect("no context skips it");
    scheduler.host().attach(2, Script::new("snail.as").property("speed", Value::Number(3.0)))?;
    for frame in 1..=4 {
        let fixed_steps = scheduler.begin_frame(None);
        scheduler.start_new_instances();
        (0..fixed_steps).for_each(|_| scheduler.fixed_update());
        if frame == 2 {
            scheduler.collide([(Callback::OnCollisionEnter, 1, 2)]);
            scheduler.host().detach(first);
        }
        scheduler.update();
        scheduler.retire([]);
    }
    scheduler.finish();

    assert_eq!(*track.borrow(), BTreeMap::from([(1, 0.5), (2, 3.0)]));
    assert_eq!(scheduler.last_error(), None);
    Ok(())
}
