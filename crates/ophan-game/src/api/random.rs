//! The namespace `Random`.

use std::rc::Rc;

use ophan::{Binder, Exception};

use crate::maths::{Random, vector3};
use crate::state::State;

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    b.namespace("Random", |b| {
        b.function("Value", with!(state, move || state.random().fraction()))
            .doc("A number that is at least 0 and less than 1.");
        b.function("Range", with!(state, move |min: f32, max: f32| min + (max - min) * state.random().fraction()))
            .params(["min", "max"])
            .doc("A number from `min` to `max`.");
        b.function("Int", with!(state, move |min: i32, max: i32| integer(&mut state.random(), min, max)))
            .params(["min", "max"])
            .doc("A whole number from `min` to `max`, both included.");
        b.function("Chance", with!(state, move |probability: f32| state.random().fraction() < probability))
            .params(["probability"])
            .doc("True with this probability, from 0 for never to 1 for always.");
        b.function("InsideSphere", with!(state, move || vector3(state.random().inside_sphere())))
            .doc("A point within 1 of the origin.");
        b.function("Direction", with!(state, move || vector3(state.random().inside_sphere().normalize())))
            .doc("A vector with a length of 1.");
        let seed = with!(state, move |seed: i64| {
            state.random.borrow_mut().seed(state.host.running_owner().mod_id(), seed.cast_unsigned());
        });
        b.function("Seed", seed).params(["seed"]).doc(
            "Starts the random numbers afresh, as if the game had begun with this seed. A mod starts only its own.",
        );
    });
}

fn integer(random: &mut Random, min: i32, max: i32) -> Result<i32, Exception> {
    if min > max {
        return Err(Exception::new(format!("There is no whole number from {min} up to {max}")));
    }
    Ok(min.wrapping_add_unsigned(random.below(u64::from(max.abs_diff(min)) + 1) as u32))
}
