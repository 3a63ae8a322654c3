//! The clock.

use std::rc::Rc;

use ophan::Binder;

use crate::state::State;

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let delta_time = state.delta_time;
    b.function("GetDeltaTime", move || delta_time as f32).doc("The length of this frame in seconds.");
    b.function("GetGameTime", with!(state, move || (state.frame.get() as f64 * delta_time) as f32))
        .doc("The seconds that have been played, with this frame.");
    b.function("Quit", with!(state, move || state.wants_to_quit.set(true))).doc("Ends the game after this frame.");
    b.function("GetEntity", with!(state, move || state.entity.get()))
        .doc("The entity of the running instance, or 0 for a global or scene script.");
}
