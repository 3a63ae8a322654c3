//! The Script API. Every language, the node palette and the reference are derived from these bindings, in which a
//! `uint` is always an entity.

/// Makes a closure that owns a clone of `state`, and is inlined into its shim. Only an argument can have that attribute.
macro_rules! with {
    ($state:ident, $closure:expr) => {{
        let $state = Clone::clone($state);
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    }};
}

mod animation;
mod attributes;
mod audio;
mod console;
mod drawing;
mod entity;
pub(crate) mod graphs;
mod input;
mod maths;
mod names;
mod navigation;
mod physics;
mod random;
mod rotations;
mod save;
mod spawning;
mod time;
mod transform;
mod values;
mod vectors;

use std::rc::Rc;

use ophan::Binder;

use crate::scheduler::Host;
use crate::state::State;

/// What a call costs if it writes to the console or searches, so that an endless loop of them ends soon too.
pub(crate) const HEAVY_CALL_FUEL: usize = 50;
/// How much text can be copied for one unit of fuel.
pub(crate) const TEXT_BYTES_PER_FUEL: usize = 8;

/// The part that needs no world.
pub(crate) fn bind_core(b: &mut Binder, host: &Host) {
    console::bind(b, host);
    time::bind(b, host);
    maths::bind(b);
    values::bind(b, host);
}

pub(crate) fn bind(b: &mut Binder, state: &Rc<State>) {
    random::bind(b, state);
    b.group("entity", |b| entity::bind(b, state));
    b.group("entity", |b| attributes::bind(b, state));
    b.group("entity", |b| spawning::bind(b, state));
    b.group("physics", |b| physics::bind(b, state));
    b.group("ai", |b| navigation::bind(b, state));
    b.group("scene", |b| spawning::bind_scenes(b, state));
    b.group("input", |b| input::bind(b, state));
    b.group("animation", |b| animation::bind(b, state));
    b.group("audio", |b| audio::bind(b, state));
    b.group("ui", |b| drawing::bind_ui(b, state));
    b.group("debug", |b| drawing::bind_debug(b, state));
    b.group("save", |b| save::bind(b, state));
}
