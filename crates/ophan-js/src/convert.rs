//! Copies between JavaScript's values and the bridge's.

use std::fmt::Display;

use ophan_game::bridge::{Budget, Data};
use rquickjs::{Array, BigInt, Coerced, Ctx, Error, Exception, IntoJs, Object, Result, Type, Value};

/// Beyond this, whole numbers are `BigInt`s.
const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

#[cold]
pub fn throw(ctx: &Ctx, message: impl Display) -> Error {
    Exception::throw_message(ctx, &message.to_string())
}

pub fn to_data(budget: &Budget, value: &Value, depth: usize) -> Result<Data> {
    let is_shallow = depth < Data::MAX_DEPTH;
    let data = match value.type_of() {
        Type::Uninitialized | Type::Undefined | Type::Null => Data::Nil,
        Type::Bool => Data::Bool(value.get()?),
        Type::Int | Type::Float => {
            let number: f64 = value.get()?;
            let is_whole =
                (number as i64 as f64).to_bits() == number.to_bits() && number.abs() <= MAX_SAFE_INTEGER as f64;
            if is_whole { Data::Integer(number as i64) } else { Data::Number(number) }
        }
        Type::BigInt => {
            value.get::<Coerced<String>>()?.parse().map_or(Data::Other("BigInt beyond 64 bits"), Data::Integer)
        }
        Type::String => match value.get::<String>() {
            Err(Error::Utf8(_)) => Data::Other("string with half a surrogate pair"),
            text => Data::String(text?.into()),
        },
        Type::Array if is_shallow => {
            // `Array::len` panics at a length of 2^31.
            let (array, mut items): (Object, _) = (value.get()?, Vec::new());
            for index in 0..array.get::<_, f64>("length")? as u32 {
                items.push(to_data(budget, &array.get(index)?, depth + 1)?);
            }
            Data::List(items)
        }
        Type::Object | Type::Proxy if is_shallow => {
            let field = |entry: Result<(String, Value)>| {
                entry.and_then(|(name, value)| Ok((name.into(), to_data(budget, &value, depth + 1)?)))
            };
            Data::Record(value.get::<Object>()?.props().map(field).collect::<Result<_>>()?)
        }
        other => Data::Other(other.as_str()),
    };
    data.charged(budget, depth).map_err(|halt| throw(value.ctx(), halt))
}

pub fn to_value<'js>(ctx: &Ctx<'js>, data: &Data) -> Result<Value<'js>> {
    match data {
        Data::Nil | Data::Other(_) => Ok(Value::new_undefined(ctx.clone())),
        Data::Bool(value) => value.into_js(ctx),
        &Data::Integer(number) if (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(&number) => {
            Ok(Value::new_number(ctx.clone(), number as f64))
        }
        &Data::Integer(number) => BigInt::from_i64(ctx.clone(), number).into_js(ctx),
        &Data::Number(number) => Ok(Value::new_float(ctx.clone(), number)),
        Data::String(text) => (&**text).into_js(ctx),
        Data::List(items) | Data::Several(items) => {
            let array = Array::new(ctx.clone())?;
            items.iter().enumerate().try_for_each(|(index, item)| array.set(index, to_value(ctx, item)?))?;
            Ok(array.into_value())
        }
        Data::Record(fields) => {
            let object = Object::new(ctx.clone())?;
            fields.iter().try_for_each(|(name, value)| object.set(&**name, to_value(ctx, value)?))?;
            Ok(object.into_value())
        }
    }
}
