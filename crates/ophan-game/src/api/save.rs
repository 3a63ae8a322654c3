//! The namespace `Save`.

use std::rc::Rc;

use ophan::erased::AnyIn;
use ophan::{Binder, Call, Data, Exception, Vector3};

use super::values::take_value;
use super::{HEAVY_CALL_FUEL, TEXT_BYTES_PER_FUEL};
use crate::save::{GAME, Save};
use crate::state::State;
use crate::{Id, Value, ValueKind, Vector2};

impl State {
    /// Gives `act` the save and the owner of the running script's keys.
    fn with_save<T>(&self, call: &Call, key: &str, act: impl FnOnce(&mut Save, &str) -> T) -> Result<T, Exception> {
        call.spend(HEAVY_CALL_FUEL + key.len() / TEXT_BYTES_PER_FUEL)?;
        Ok(act(&mut self.save.borrow_mut(), self.host.running_owner().mod_id().unwrap_or(GAME)))
    }

    /// The value under `key`, if there is one of this kind.
    fn saved(&self, call: &Call, key: &str, kind: ValueKind) -> Result<Option<Value>, Exception> {
        let value = self.with_save(call, key, |save, owner| save.get(owner, key)?.to_kind(kind))?;
        if let Some(Value::String(text)) = &value {
            call.spend(text.len() / TEXT_BYTES_PER_FUEL)?;
        }
        Ok(value)
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    b.namespace("Save", |b| {
        bind_getters(b, state);
        let set = with!(state, move |call: &Call, key: &str, value: AnyIn| {
            let value = take_value(call, value)?;
            state.with_save(call, key, |save, owner| save.set(owner, key, value))?.map_err(Exception::new)
        });
        b.function("Set", set)
            .params(["key", "value"])
            .doc("Saves a value for later runs. The game and each mod have keys of their own.");

        let has = with!(state, move |call: &Call, key: &str| {
            state.with_save(call, key, |save, owner| save.get(owner, key).is_some())
        });
        b.function("Has", has).params(["key"]).doc("Whether a value is saved under `key`.");

        let remove = with!(state, move |call: &Call, key: &str| {
            state.with_save(call, key, |save, owner| save.remove(owner, key))
        });
        b.function("Remove", remove).params(["key"]).doc("Forgets the value under `key`, if there is one.");
    });
}

/// `Get` has an overload for each type, so that its result has the type of its default.
fn bind_getters(b: &mut Binder, state: &Rc<State>) {
    macro_rules! getters {
        ($($ty:ty: $kind:ident($part:pat) => $result:expr;)+) => {$(
            bind_getter::<$ty>(b, state, ValueKind::$kind, |value| match value {
                Value::$kind($part) => $result,
                _ => None,
            });
        )+};
    }
    getters! {
        bool: Boolean(value) => Some(value);
        i64: Integer(integer) => Some(integer);
        f64: Number(number) => Some(number);
        i32: Integer(integer) => integer.try_into().ok();
        f32: Number(number) => Some(number as f32).filter(|narrow| narrow.is_finite());
        String: String(text) => Some(text.to_string());
        Vector2: Vec2(parts) => Some(parts.into());
        Vector3: Vec3(parts) => Some(parts.into());
        Id: Entity(id) => Some(id.unwrap_or_default());
    }
}

fn bind_getter<T: Data + 'static>(b: &mut Binder, state: &Rc<State>, kind: ValueKind, narrow: fn(Value) -> Option<T>) {
    let get = with!(state, move |call: &Call, key: &str, default: T| {
        let Some(value) = state.saved(call, key, kind)? else { return Ok(default) };
        let too_large = || format!("The saved value {value} of `{key:.60}` does not fit the default's type");
        narrow(value.clone()).ok_or_else(|| Exception::new(too_large()))
    });
    b.function("Get", get)
        .params(["key", "default"])
        .doc("The value that is saved under `key`, or `default` if there is none of its type.");
}
