//! Reading the input devices.

use std::rc::Rc;

use ophan::{Binder, Call, Enum, Exception};
use ophan_syntax::source::to_text;

use super::HEAVY_CALL_FUEL;
use crate::input::{Key, Keyboard};
use crate::state::State;

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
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
