//! Writing to the console.

use std::rc::Rc;

use ophan::erased::{self, AnyIn, Variadic};
use ophan::{Binder, Call, Exception, Vector3};
use ophan_syntax::source::to_text;

use super::HEAVY_CALL_FUEL;
use crate::state::State;
use crate::{Entry, Level};

const TEXT_BYTES_PER_FUEL: usize = 8;

impl State {
    fn log(&self, call: &Call, level: Level, text: &[u8]) -> Result<(), Exception> {
        call.spend(HEAVY_CALL_FUEL + text.len() / TEXT_BYTES_PER_FUEL)?;
        self.say(&Entry::new(level, to_text(text)));
        Ok(())
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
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
