//! Writing to the console.

use ophan::erased::{self, AnyIn, Variadic};
use ophan::{Binder, Call, Exception};
use ophan_syntax::source::to_text;

use super::{HEAVY_CALL_FUEL, TEXT_BYTES_PER_FUEL};
use crate::angelscript::read_value;
use crate::scheduler::Host;
use crate::{Entry, Level, maths};

pub(super) fn bind_logs(b: &mut Binder, host: &Host) {
    let functions = [
        ("Log", Level::Info, "Writes to the console."),
        ("LogWarning", Level::Warning, "Writes a warning to the console."),
        ("LogError", Level::Error, "Writes an error to the console. The script goes on."),
    ];
    for (name, level, doc) in functions {
        b.function(name, with!(host, move |call: &Call, text: &[u8]| log(&host, call, level, text)))
            .params(["text"])
            .doc(doc);
    }
}

pub(super) fn bind(b: &mut Binder, host: &Host) {
    bind_logs(b, host);
    let print = with!(host, move |call: &Call, values: Variadic<AnyIn>| {
        let texts = values.0.into_iter().map(printable).collect::<Result<Vec<_>, _>>()?;
        log(&host, call, Level::Info, &texts.join(&b' '))
    });
    b.function("print", print).params(["values"]).doc("Writes strings, numbers and vectors, with spaces between them.");
}

fn log(host: &Host, call: &Call, level: Level, text: &[u8]) -> Result<(), Exception> {
    call.spend(HEAVY_CALL_FUEL + text.len() / TEXT_BYTES_PER_FUEL)?;
    host.say(&Entry::new(level, to_text(text)));
    Ok(())
}

fn printable(AnyIn(value): AnyIn) -> Result<Vec<u8>, Exception> {
    let other = || maths::text(value).or_else(|| Some(read_value(value).ok()?.to_string())).map(String::into_bytes);
    let refusal = || Exception::new(format!("Cannot print a '{}'", value.type_info().name()));
    erased::text(value).or_else(other).ok_or_else(refusal)
}
