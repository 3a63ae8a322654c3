//! Public values as scripts handle them: the type `PublicValue`, properties, and emitting events.

use ophan::erased::{AnyIn, This, Variadic};
use ophan::{Binder, Call, Exception, Itself, ScriptString, Vector3};

use super::HEAVY_CALL_FUEL;
use crate::angelscript::{PublicValue, read_value};
use crate::scheduler::Host;
use crate::world::Id;
use crate::{Color, Value, ValueKind, Vector2};

pub(super) fn bind(b: &mut Binder, host: &Host) {
    bind_type(b);
    bind_text(b);
    bind_properties(b, host);
    let emit = with!(host, move |name: &str, arguments: Variadic<AnyIn>| {
        host.emit(name, &arguments.0.into_iter().map(|it| read_value(it.0)).collect::<Result<Vec<_>, _>>()?)
    });
    b.namespace("Events", |b| {
        b.function("Emit", emit)
            .params(["name", "arguments"])
            .group("events")
            .doc("Queues an event for those that listen to it.");
    });
}

/// Reads an argument, and charges for its text.
pub(super) fn take_value(call: &Call, value: AnyIn) -> Result<Value, Exception> {
    call.spend(HEAVY_CALL_FUEL + value.0.string().map_or(0, |text| text.len() / 8))?;
    read_value(value.0)
}

/// Without these, a string would not know which of a value's conversions to take.
fn bind_text(b: &mut Binder) {
    let mut t = b.extend::<ScriptString>();
    t.method("opAdd", |text: &str, it: &PublicValue| format!("{text}{}", it.0)).params(["value"]);
    t.method("opAdd_r", |text: &str, it: &PublicValue| format!("{}{text}", it.0)).params(["value"]);
    t.method("opAssign", assign_string).params(["value"]);
    let append = |call: &Call, text: &mut ScriptString, it: &PublicValue| -> Result<Itself, Exception> {
        call.spend(text.len() / 8)?;
        *text = call.string(&[&text[..], it.0.to_string().as_bytes()].concat())?;
        Ok(Itself)
    };
    t.method("opAddAssign", append).params(["value"]);
}

fn assign_string(call: &Call, text: &mut ScriptString, it: &PublicValue) -> Result<Itself, Exception> {
    let Value::String(value) = &it.0 else { return Err(misfit(&it.0)) };
    call.spend(value.len() / 8)?;
    *text = call.string(value.as_bytes())?;
    Ok(Itself)
}

fn misfit(value: &Value) -> Exception {
    Exception::new(format!("The {} {:.60} does not fit this type", value.kind(), value.to_string()))
}

fn bind_type(b: &mut Binder) {
    let mut t = b.value_type::<PublicValue>("PublicValue");
    t.copyable()
        .doc("An attribute's or a property's value. It converts to the type that it is, and raises for another.");
    t.constructor(|| PublicValue(Value::Entity(None)));
    t.getter("type", |it: &PublicValue| it.0.kind().name())
        .doc("`Boolean`, `Integer`, `Number`, `String`, `Vec2`, `Vec3` or `Entity`.");

    macro_rules! converts {
        ($($ty:ty: $kind:ident, $pattern:pat => $result:expr;)*) => {$(
            t.method("opImplConv", |it: &PublicValue| -> Result<$ty, Exception> {
                let converted = match it.0.to_kind(ValueKind::$kind).or(Some(it.0.clone())) {
                    Some($pattern) => $result,
                    _ => None,
                };
                converted.ok_or_else(|| misfit(&it.0))
            });
        )*};
    }
    converts! {
        bool: Boolean, Value::Boolean(value) => Some(value);
        i32: Integer, Value::Integer(integer) => integer.try_into().ok();
        i64: Integer, Value::Integer(integer) => Some(integer);
        Id: Entity, Value::Entity(id) => Some(id.unwrap_or_default());
        f32: Number, Value::Number(number) => Some(number as f32);
        f64: Number, Value::Number(number) => Some(number);
        String: String, Value::String(text) => Some(text.to_string());
        Vector2: Vec2, Value::Vec2([x, y]) => Some(Vector2 { x, y });
        Color: Vec3, Value::Vec3([r, g, b]) => Some(Color { r, g, b, a: 1.0 });
        Vector3: Vec3, Value::Vec3([x, y, z]) => Some(Vector3 { x, y, z });
    }
}

fn bind_properties(b: &mut Binder, host: &Host) {
    let get_own = with!(host, move |call: &Call, name: &str| {
        call.spend(HEAVY_CALL_FUEL)?;
        host.property(host.caller()?, name).map(PublicValue)
    });
    b.function("GetProperty", get_own).params(["name"]).doc("A property of the running instance.");
    let get_own = with!(host, move |call: &Call, this: This, name: &str| {
        call.spend(HEAVY_CALL_FUEL)?;
        host.property(host.instance_of(this)?, name).map(PublicValue)
    });
    b.function("GetProperty", get_own);
    let set_own = with!(host, move |call: &Call, name: &str, value: AnyIn| {
        host.set_property(host.caller()?, name, &take_value(call, value)?)
    });
    b.function("SetProperty", set_own)
        .params(["name", "value"])
        .doc("Changes a property of the running instance to another value of its type.");
    let set_own = with!(host, move |call: &Call, this: This, name: &str, value: AnyIn| {
        host.set_property(host.instance_of(this)?, name, &take_value(call, value)?)
    });
    b.function("SetProperty", set_own);

    let get = with!(host, move |call: &Call, name: &str, entity: Id| {
        call.spend(HEAVY_CALL_FUEL)?;
        host.property(host.holder_of(entity, name)?, name).map(PublicValue)
    });
    b.function("GetProperty", get)
        .params(["name", "entity"])
        .group("entity")
        .doc("A property of the entity's first script that has it. Entity 0 has the global and scene scripts.");
    let set = with!(host, move |call: &Call, name: &str, value: AnyIn, entity: Id| {
        host.set_property(host.holder_of(entity, name)?, name, &take_value(call, value)?)
    });
    b.function("SetProperty", set)
        .params(["name", "value", "entity"])
        .group("entity")
        .doc("Changes a property of the entity's first script that has it.");
}
