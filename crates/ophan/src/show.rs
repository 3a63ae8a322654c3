//! Values as people read them, in a debugger, at a prompt or in a failed test. It runs no script code.

use std::fmt::{self, Write};
use std::ops::Range;

use ophan_runtime::{Array, Delegate, Family, InRuntime, Object, ScriptString, Value, ValueRef};
use ophan_types::{Primitive, Type, TypeId, TypeKind, numeric};

use crate::library::{Contents, contents};

/// Past this many bytes, no further part is shown.
const LONGEST: usize = 400;
/// How many bytes of a string are shown: of one on its own, and of one that is a part.
const LONGEST_STRINGS: [usize; 2] = [4000, 100];
/// Parts that are nested deeper than this are not shown, which also ends cycles.
const DEEPEST: usize = 3;

/// A value on one line, much as a script writes it: `2.5`, `"text"`, `{1, 2}`, `Door {open = true}`. What is long
/// or deep is cut short with `…`.
pub fn describe(value: ValueRef<'_>) -> String {
    let mut text = String::new();
    write_value(&mut text, value, 0).expect("a string takes any text");
    text
}

fn write_value(out: &mut String, value: ValueRef<'_>, depth: usize) -> fmt::Result {
    let ty = value.type_info();
    match (ty.family(), value.object()) {
        (Family::Nothing, _) => Ok(()),
        (Family::Number(primitive), _) => write_number(out, value, primitive),
        (Family::String, _) => {
            let (bytes, longest) = (value.string().map_or(&[][..], |it| it), LONGEST_STRINGS[depth.min(1)]);
            let rest = if bytes.len() > longest { "…" } else { "" };
            write!(out, "{}{rest}", Quoted(&bytes[..bytes.len().min(longest)]))
        }
        (Family::Handle | Family::Object, None) => out.write_str("null"),
        (_, Some(object)) if let Some(delegate) = Delegate::of(object) => {
            write!(out, "@{}", ty.runtime().registry().function_name(delegate.function().id()))
        }
        (_, Some(object)) if let Some(Contents::One(held)) = contents(object) => match held {
            Some(held) if depth < DEEPEST => write_value(out, held.view(), depth + 1),
            Some(_) => out.write_str("…"),
            None => out.write_str("null"),
        },
        _ => write_whole(out, value, depth),
    }
}

fn write_number(out: &mut String, value: ValueRef<'_>, primitive: Primitive) -> fmt::Result {
    let (ty, bits) = (value.type_info(), value.slots()[0]);
    if let TypeKind::Enum { values, .. } = &ty.runtime().registry()[ty.ty().id].kind
        && let Some((name, _)) = values.iter().find(|(_, number)| numeric::from_integer(primitive, *number) == bits)
    {
        return out.write_str(name);
    }
    match primitive {
        Primitive::Bool => write!(out, "{}", bits != 0),
        Primitive::Float => write!(out, "{:?}", f32::from_bits(bits as u32)),
        Primitive::Double => write!(out, "{:?}", f64::from_bits(bits)),
        _ if primitive.is_signed() => write!(out, "{}", numeric::to_integer(primitive, bits)),
        _ => write!(out, "{bits}"),
    }
}

fn write_whole(out: &mut String, value: ValueRef<'_>, depth: usize) -> fmt::Result {
    let name = value.type_info().runtime().registry().type_name(Type::of(own_id(value)));
    let Some(parts) = Parts::of(value) else { return out.write_str(&name) };
    let is_plain = matches!(parts, Parts::Plain(_));
    match parts {
        Parts::Plain(_) => write!(out, "{name}(")?,
        Parts::Fields(_) => write!(out, "{name} {{")?,
        _ => out.write_str("{")?,
    }
    for index in 0..parts.len() {
        out.write_str(if index > 0 { ", " } else { "" })?;
        let is_shown = out.len() < LONGEST && (depth < DEEPEST || is_plain);
        let Some((step, part)) = parts.get(index..index + 1).pop().filter(|_| is_shown) else {
            out.write_str("…")?;
            break;
        };
        match step {
            Step::Field(name) if !is_plain => write!(out, "{name} = ")?,
            Step::Key(key) => write!(out, "{}: ", Quoted(&key[..key.len().min(LONGEST_STRINGS[1])]))?,
            Step::Cell(..) => write!(out, "{step} = ")?,
            _ => {}
        }
        write_value(out, part.view(), depth + 1)?;
    }
    out.write_str(if is_plain { ")" } else { "}" })
}

/// Bytes as a string literal that gives just them.
struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for run in self.0.utf8_chunks() {
            for letter in run.valid().chars() {
                match letter {
                    '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", letter.escape_default())?,
                    _ if letter.is_control() => write!(f, "\\u{:04x}", u32::from(letter))?,
                    _ => f.write_char(letter)?,
                }
            }
            run.invalid().iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))?;
        }
        f.write_char('"')
    }
}

fn own_id(value: ValueRef<'_>) -> TypeId {
    value.object().and_then(|object| object.class().type_id()).unwrap_or(value.type_info().ty().id)
}

/// The object, or the one behind a handle, under its own type.
pub(crate) fn own_type(value: ValueRef<'_>) -> Option<Value> {
    as_value(value.object()?)
}

/// An object under its own type. A delegate has none.
pub(crate) fn as_value(object: &Object) -> Option<Value> {
    let ty = object.runtime().type_info(Type::of(object.class().type_id()?));
    Value::from_object(ty, Some(object.clone())).ok()
}

/// The way from a value to one of its parts.
pub(crate) enum Step {
    Field(String),
    Index(usize),
    Cell(usize, usize),
    Key(ScriptString),
    /// To what an `any` or a `ref` holds.
    Held,
}

impl Step {
    /// What a script writes after the whole.
    pub fn accessor(&self) -> String {
        match self {
            Self::Field(name) => format!(".{name}"),
            Self::Held => String::new(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => f.write_str(name),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Cell(x, y) => write!(f, "[{x}, {y}]"),
            Self::Key(key) => write!(f, "[{}]", Quoted(key)),
            Self::Held => f.write_str("value"),
        }
    }
}

/// What a value is made of.
pub(crate) enum Parts<'a> {
    Plain(ValueRef<'a>),
    Fields(&'a Object),
    Elements(&'a Array),
    Library(&'a Object, Contents),
}

impl<'a> Parts<'a> {
    /// `None` for what has no parts, or keeps them to itself as a host's type does.
    pub fn of(value: ValueRef<'a>) -> Option<Self> {
        if value.type_info().family() == Family::Plain {
            return Some(Self::Plain(value));
        }
        let object = value.object()?;
        if matches!(object.runtime().registry()[object.class().type_id()?].kind, TypeKind::Class) {
            return Some(Self::Fields(object));
        }
        Array::of(object).map(Self::Elements).or_else(|| Some(Self::Library(object, contents(object)?)))
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Elements(_) | Self::Library(_, Contents::Entries(_) | Contents::Cells(..)))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Plain(value) => value.type_info().runtime().registry()[own_id(*value)].fields.len(),
            Self::Fields(object) => {
                object.class().type_id().map_or(0, |id| object.runtime().registry()[id].fields.len())
            }
            Self::Elements(array) => array.len(),
            Self::Library(_, Contents::One(held)) => held.iter().len(),
            Self::Library(_, Contents::Entries(count)) => *count,
            Self::Library(_, Contents::Cells(_, cells)) => cells.len(),
        }
    }

    pub fn get(&self, range: Range<usize>) -> Vec<(Step, Value)> {
        let range = range.start..range.end.min(self.len());
        let part = |index: usize| match self {
            Self::Plain(value) => {
                let name = value.type_info().runtime().registry()[own_id(*value)].fields[index].name.clone();
                Some((Step::Field(name), value.plain_field(index)?))
            }
            Self::Fields(object) => {
                let name = object.runtime().registry()[object.class().type_id()?].fields[index].name.clone();
                Some((Step::Field(name), object.field(index)?))
            }
            Self::Elements(array) => Some((Step::Index(index), array.get(index).ok()?)),
            Self::Library(_, Contents::Cells(width, cells)) => {
                Some((Step::Cell(index % width, index / width), cells.get(index).ok()?))
            }
            Self::Library(_, Contents::One(held)) => Some((Step::Held, held.clone()?)),
            Self::Library(_, Contents::Entries(_)) => None,
        };
        if let Self::Library(object, Contents::Entries(_)) = self {
            return Contents::entries(object, range).into_iter().map(|(key, value)| (Step::Key(key), value)).collect();
        }
        range.filter_map(part).collect()
    }
}
