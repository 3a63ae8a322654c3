//! The functions that a game gives its scripts, and the state that they share with the loop.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use glam::Vec3;
use ophan::erased::{self, AnyIn, Variadic};
use ophan::{Binder, Call, Enum, Exception, Vector3};
use ophan_syntax::source::to_text;

use crate::input::{Key, Keyboard};
use crate::world::{Id, NO_ENTITY, Refusal, Spawn, World};
use crate::{Entry, Level};

/// What a call costs if it writes to the console or searches, so that an endless loop of them ends soon too.
const HEAVY_CALL_FUEL: usize = 50;
const TEXT_BYTES_PER_FUEL: usize = 8;
/// Entities are not on the script heap, so its cap does not hold them back.
const MAX_ENTITIES: usize = 4_000_000;

type Console = Box<dyn FnMut(&Entry)>;

pub(crate) struct State {
    pub world: RefCell<World>,
    pub keyboard: RefCell<Keyboard>,
    /// The entity of the instance that is running.
    pub entity: Cell<Id>,
    /// The frame that is being played, counted from 1.
    pub frame: Cell<u64>,
    /// The length of a frame in seconds.
    pub delta_time: f64,
    /// The entities that are destroyed at the end of this frame.
    pub doomed: RefCell<BTreeSet<Id>>,
    pub wants_to_quit: Cell<bool>,
    console: RefCell<Console>,
}

impl State {
    pub fn new(console: Console, fixed_rate: u32) -> Self {
        Self {
            world: RefCell::default(),
            keyboard: RefCell::default(),
            entity: Cell::new(NO_ENTITY),
            frame: Cell::new(0),
            delta_time: 1.0 / f64::from(fixed_rate),
            doomed: RefCell::default(),
            wants_to_quit: Cell::new(false),
            console: RefCell::new(console),
        }
    }

    pub fn say(&self, entry: &Entry) {
        self.console.borrow_mut()(entry);
    }

    fn log(&self, call: &Call, level: Level, text: &[u8]) -> Result<(), Exception> {
        call.spend(HEAVY_CALL_FUEL + text.len() / TEXT_BYTES_PER_FUEL)?;
        self.say(&Entry::new(level, to_text(text)));
        Ok(())
    }

    #[inline(always)]
    fn position(&self, entity: Id) -> Result<Vector3, Exception> {
        match self.world.borrow().position(entity) {
            Some(Vec3 { x, y, z }) => Ok(Vector3 { x, y, z }),
            None => Err(missing(entity)),
        }
    }

    #[inline(always)]
    fn set_position(&self, entity: Id, Vector3 { x, y, z }: Vector3) -> Result<(), Exception> {
        self.world.borrow_mut().set_position(entity, Vec3 { x, y, z }).map_err(|refusal| refused(entity, refusal))
    }

    fn create_entity(&self, call: &Call) -> Result<Id, Exception> {
        call.spend(HEAVY_CALL_FUEL)?;
        let mut world = self.world.borrow_mut();
        let id = (world.len() < MAX_ENTITIES).then(|| world.fresh_id()).flatten();
        let id = id.ok_or_else(|| Exception::new("There are too many entities"))?;
        world.spawn(
            id,
            Spawn { name: "", parent: NO_ENTITY, position: Vec3::ZERO, rotation: Vec3::ZERO, enabled: true },
        );
        Ok(id)
    }
}

/// Makes a closure that owns a clone of `state`, and is inlined into its shim. Only an argument can have that attribute.
macro_rules! with {
    ($state:ident, $closure:expr) => {{
        let $state = Rc::clone($state);
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    }};
}

pub(crate) fn bind(b: &mut Binder, state: &Rc<State>) {
    bind_console(b, state);
    bind_time(b, state);
    b.group("entity", |b| bind_entities(b, state));
    b.group("input", |b| bind_keys(b, state));
}

fn bind_console(b: &mut Binder, state: &Rc<State>) {
    let functions = [
        ("Log", Level::Info, "Writes to the console."),
        ("LogWarning", Level::Warning, "Writes a warning to the console."),
        ("LogError", Level::Error, "Writes an error to the console. The script goes on."),
    ];
    for (name, level, doc) in functions {
        b.function(name, with!(state, move |call: &Call, text: &[u8]| state.log(call, level, text)))
            .params(["text"])
            .doc(doc);
    }
    let print = with!(state, move |call: &Call, values: Variadic<AnyIn>| {
        let texts = values.0.into_iter().map(printable).collect::<Result<Vec<_>, _>>()?;
        state.log(call, Level::Info, &texts.join(&b' '))
    });
    b.function("print", print).params(["values"]).doc("Writes strings, numbers and vectors, with spaces between them.");
}

fn printable(value: AnyIn) -> Result<Vec<u8>, Exception> {
    let vector = || erased::read(value.0).ok().map(|Vector3 { x, y, z }| format!("({x}, {y}, {z})").into_bytes());
    let refusal = || Exception::new(format!("Cannot print a '{}'", value.0.type_info().name()));
    erased::text(value.0).or_else(vector).ok_or_else(refusal)
}

fn bind_time(b: &mut Binder, state: &Rc<State>) {
    let delta_time = state.delta_time;
    b.function("GetDeltaTime", move || delta_time as f32).doc("The length of this frame in seconds.");
    b.function("GetGameTime", with!(state, move || (state.frame.get() as f64 * delta_time) as f32))
        .doc("The seconds that have been played, with this frame.");
    b.function("Quit", with!(state, move || state.wants_to_quit.set(true))).doc("Ends the game after this frame.");
}

fn bind_entities(b: &mut Binder, state: &Rc<State>) {
    b.function("GetEntity", with!(state, move || state.entity.get()))
        .doc("The entity of the running instance, or 0 for a global or scene script.");
    b.function("IsAlive", with!(state, move |entity: Id| state.world.borrow().contains(entity)))
        .params(["entity"])
        .doc("Whether the entity exists.");

    let find = with!(state, move |call: &Call, path: &[u8]| {
        call.spend(HEAVY_CALL_FUEL + path.len())
            .map(|()| state.world.borrow().find(&to_text(path)).unwrap_or(NO_ENTITY))
    });
    b.function("FindEntity", find).params(["path"]).doc("The entity at a path such as `Room/Table`, or 0.");

    let name = with!(state, move |call: &Call, entity: Id| {
        call.spend(HEAVY_CALL_FUEL)?;
        state.world.borrow().name(entity).ok_or_else(|| missing(entity))
    });
    b.function("GetName", name).params(["entity"]).doc("The entity's name.");

    b.function("GetPosition", with!(state, move |entity: Id| state.position(entity)))
        .params(["entity"])
        .doc("The entity's position in world space.");
    b.function("SetPosition", with!(state, move |entity: Id, to: Vector3| state.set_position(entity, to)))
        .params(["entity", "position"])
        .doc("Moves the entity, and its children with it, to a position in world space.");

    b.function("CreateEntity", with!(state, move |call: &Call| state.create_entity(call)))
        .doc("Makes an entity without a name at the origin.");
    let destroy = with!(state, move |entity: Id| {
        if state.world.borrow().contains(entity) {
            state.doomed.borrow_mut().insert(entity);
        }
    });
    b.function("DestroyEntity", destroy)
        .params(["entity"])
        .doc("Destroys the entity and its children at the end of this frame. Doing so again does nothing.");
}

#[cold]
fn missing(entity: Id) -> Exception {
    Exception::new(format!("There is no entity {entity}"))
}

#[cold]
fn refused(entity: Id, refusal: Refusal) -> Exception {
    match refusal {
        Refusal::NoSuchEntity => missing(entity),
        Refusal::NotFinite => Exception::new("The position is not finite"),
    }
}

fn bind_keys(b: &mut Binder, state: &Rc<State>) {
    b.enumeration::<Key>("Key");
    type Query = fn(&Keyboard, Key) -> bool;
    let queries: [(_, _, Query, _); 2] = [
        ("IsKeyDown", "getKey", Keyboard::is_held, "Whether the key is held."),
        ("IsKeyPressed", "getKeyDown", Keyboard::was_pressed, "Whether the key went down in this frame."),
    ];
    for (by_number, by_name, query, doc) in queries {
        let numbered =
            with!(state, move |key: i32| u8::try_from(key).is_ok_and(|key| query(&state.keyboard.borrow(), Key(key))));
        b.function(by_number, numbered).params(["key"]).doc(doc);
        let named = with!(state, move |call: &Call, name: &[u8]| {
            key_named(call, name).map(|key| query(&state.keyboard.borrow(), key))
        });
        b.function(by_name, named).params(["name"]).doc(doc);
    }
}

fn key_named(call: &Call, name: &[u8]) -> Result<Key, Exception> {
    call.spend(HEAVY_CALL_FUEL + name.len())?;
    Key::named(&to_text(name)).or_else(|message| {
        // The message has compared the name with every key's.
        call.spend(HEAVY_CALL_FUEL * Key::VALUES.len())?;
        Err(Exception::new(message))
    })
}
