//! `dictionary` and `dictionaryValue`.
//!
//! Copying a value and releasing one run script code, which may use the same dictionary. So neither is done while
//! it is borrowed.

use std::ops::Range;

use ophan_runtime::{Family, Fault, InRuntime, Object, Trace, Tracer, Value};
use ophan_types::Intrinsic::{Contained, Entry, OnEntry};
use ophan_types::{Primitive, Type};

use super::Result;
use super::contents::{Contents, peek};
use super::stored::Stored;
use super::string::spend;
use super::table::{Bookmark, Table};
use crate::erased::{AnyIn, AnyOut, ArrayOf, Given, HandleTo, Host, HostRef, Made, Place};
use crate::glue::plain::Number;
use crate::{Binder, Call, Data, Exception, FunctionBinding, HostType, Itself, ListForm, ScriptString, TypeBinder};

pub struct Dictionary(Table<Slot>);

#[derive(Default)]
struct DictionaryValue(Stored);

struct Cursor(Bookmark);

impl HostType for Dictionary {}
impl HostType for DictionaryValue {}
impl HostType for Cursor {}

type This<'a> = HostRef<'a, Dictionary>;
type CursorHandle = HandleTo<Host<Cursor>>;

enum Slot {
    Inline(Stored),
    /// A `dictionaryValue`, made when a script first asks for a reference. It may outlive the entry.
    Boxed(Option<Object>),
}

impl Default for Slot {
    fn default() -> Self {
        Self::Inline(Stored::Nothing)
    }
}

#[inline(always)]
fn unbox(object: &Option<Object>) -> Result<HostRef<'_, DictionaryValue>> {
    Ok(HostRef::of(object.as_ref().ok_or(Fault::NullPointer)?).ok_or(Fault::NullPointer)?)
}

impl Slot {
    #[inline(always)]
    fn read<R>(&self, read: impl FnOnce(&Stored) -> R) -> Result<R> {
        match self {
            Self::Inline(stored) => Ok(read(stored)),
            Self::Boxed(object) => Ok(read(&unbox(object)?.borrow()?.0)),
        }
    }

    #[inline(always)]
    fn swap(&mut self, other: &mut Stored) -> Result {
        match self {
            Self::Inline(stored) => std::mem::swap(stored, other),
            Self::Boxed(object) => std::mem::swap(&mut unbox(object)?.borrow_mut()?.0, other),
        }
        Ok(())
    }
}

impl Dictionary {
    #[inline(always)]
    fn number<N: Number>(&self, key: &ScriptString) -> Result<Option<N>> {
        match self.0.get(key) {
            Some(slot) => slot.read(Stored::any_number),
            None => Ok(None),
        }
    }
}

impl Trace for Dictionary {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
    }
}

impl Trace for Slot {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        match self {
            Self::Inline(stored) => stored.trace(tracer),
            Self::Boxed(object) => tracer.visit(object),
        }
    }
}

impl Trace for DictionaryValue {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
    }
}

pub fn bind(b: &mut Binder) {
    bind_value(b);
    b.reference_type::<Cursor>("dictionaryIter").doc("The place of a `foreach` in a dictionary.");

    let mut t = b.reference_type::<Dictionary>("dictionary");
    t.traced().list(ListForm::Entries).doc(
        "Values of any types, by string keys. `{{\"a\", 1}, {\"b\", @door}}` makes one. `foreach` gives each value and \
         key in the order in which they were added, and ends if its body adds or removes a key.",
    );
    let new = |call: &Call| Dictionary(Table::new(call.runtime()));
    t.constructor(new);
    t.constructor(new).builds_lists();
    t.method("add", set_any).mutating().builds_lists();
    t.method("opAssign", assign).params(["other"]).mutating();
    t.method("opIndex", |call: &Call, this: This, key: &ScriptString| entry(call, this, key))
        .params(["key"])
        .mutating()
        .intrinsic(Entry);
    t.method("opIndex", existing_entry).params(["key"]).intrinsic(Entry);
    for name in ["opAssign", "opHndlAssign"] {
        t.method(name, set_any).mutating().intrinsic(OnEntry);
    }
    bind_entry_readers::<true>(&mut t);
    bind_entry_readers::<false>(&mut t);

    t.method("set", set_any)
        .params(["key", "value"])
        .mutating()
        .doc("Stores a value, a handle, or a copy of an object.");
    t.method("get", get).params(["key", "value"]).doc("Reads a value, if there is one that converts to the variable.");
    bind_number::<i64>(&mut t);
    bind_number::<f64>(&mut t);
    t.method("exists", |call: &Call, this: &Dictionary, key: &ScriptString| {
        spend(call, key.len()).map(|()| this.0.get(key).is_some())
    })
    .params(["key"])
    .intrinsic(Contained)
    .doc("Whether the key is there.");
    t.method("isEmpty", |this: &Dictionary| this.0.len() == 0).intrinsic(Contained).doc("Whether it has no keys.");
    t.method("getSize", |this: &Dictionary| this.0.len() as u32).intrinsic(Contained).doc("The number of keys.");
    t.method("delete", delete).params(["key"]).mutating().doc("Removes a key, and says whether it was there.");
    t.method("deleteAll", clear).mutating().doc("Removes all keys.");
    t.method("getKeys", keys).doc("All keys, in the order in which they were added.");

    t.method("opForBegin", |this: &Dictionary| Cursor(this.0.start()));
    t.method("opForEnd", |this: This, at: Option<&mut Cursor>| -> Result<bool> {
        Ok(this.borrow()?.0.seek(&mut at.ok_or(Fault::NullPointer)?.0).is_none())
    })
    .params(["at"]);
    t.method("opForNext", advance).params(["at"]);
    t.method("opForValue0", |call: &Call, this: This, at: Given<CursorHandle>| entry(call, this, &key_at(this, at)?))
        .params(["at"]);
    t.method("opForValue1", key_at).params(["at"]);
}

fn bind_number<N: Number + Data + Default + Into<Stored>>(t: &mut TypeBinder<Host<Dictionary>>) {
    let store = |call: &Call, this: This, key: &ScriptString, value: &N| set(call, this, key, (*value).into());
    let load = |call: &Call, this: &Dictionary, key: &ScriptString, value: &mut N| -> Result<bool> {
        spend(call, key.len())?;
        let number = this.number(key)?;
        *value = number.unwrap_or_default();
        Ok(number.is_some())
    };
    t.method("set", store).params(["key", "value"]).mutating();
    t.method("get", load).params(["key", "value"]).intrinsic(Contained);
    let assign = |call: &Call, this: This, key: &ScriptString, value: N| set(call, this, key, value.into());
    t.method("opAssign", assign).mutating().intrinsic(OnEntry);
}

/// The conversions of `dictionary[key]`, which adds a missing key unless the dictionary is `const`.
fn bind_entry_readers<const ADDS: bool>(t: &mut TypeBinder<Host<Dictionary>>) {
    fn add_or_raise<const ADDS: bool>(this: This, key: &ScriptString) -> Result {
        match ADDS {
            true => this.borrow_mut()?.0.get_or_add(key).map(drop),
            false => this.borrow()?.0.get(key).map(drop).ok_or_else(no_such_key),
        }
    }
    fn convert<const ADDS: bool>(call: &Call, this: This, key: &ScriptString, out: AnyOut) -> Result {
        if get(call, this, key, out)? { Ok(()) } else { add_or_raise::<ADDS>(this, key) }
    }
    fn number<N: Number + Default, const ADDS: bool>(call: &Call, this: This, key: &ScriptString) -> Result<N> {
        spend(call, key.len())?;
        let number = this.borrow()?.number(key)?;
        number.map_or_else(|| add_or_raise::<ADDS>(this, key).map(|()| N::default()), Ok)
    }
    let mark = |method: &mut FunctionBinding| {
        method.intrinsic(OnEntry);
        if ADDS {
            method.mutating();
        }
    };
    mark(t.method("opCast", convert::<ADDS>));
    mark(t.method("opConv", convert::<ADDS>));
    mark(t.method("opConv", number::<i64, ADDS>));
    mark(t.method("opConv", number::<f64, ADDS>));
}

fn bind_value(b: &mut Binder) {
    type This<'a> = HostRef<'a, DictionaryValue>;
    #[inline(always)]
    fn replace(this: This, stored: Stored) -> Result<Itself> {
        this.replace(DictionaryValue(stored)).map(|()| Itself)
    }
    fn assign_any(this: This, value: AnyIn) -> Result<Itself> {
        if is_copied_late(value) {
            replace(this, Stored::Nothing)?;
        }
        replace(this, Stored::new(value.0)?)
    }
    fn convert(this: This, mut out: AnyOut) -> Result {
        if !give_directly(&this.borrow()?.0, &mut out)? {
            let stored = this.borrow()?.0.clone();
            give(&stored, out)?;
        }
        Ok(())
    }
    let held = |this: This| this.borrow().map(|value| value.0.clone());

    let mut t = b.value_type::<DictionaryValue>("dictionaryValue");
    t.traced()
        .acts_as_handle()
        .doc("A value in a dictionary. Assign anything to it, and read it with a conversion or a cast.");
    t.constructor(DictionaryValue::default);
    for name in ["opAssign", "opHndlAssign"] {
        t.method(name, move |this: This, other: This| replace(this, held(other)?.copy()?)).params(["other"]).mutating();
        t.method(name, assign_any).params(["value"]).mutating();
    }
    t.method("opAssign", |this: This, value: f64| replace(this, value.into())).params(["value"]).mutating();
    t.method("opAssign", |this: This, value: i64| replace(this, value.into())).params(["value"]).mutating();
    for name in ["opCast", "opConv"] {
        t.method(name, convert).params(["value"]);
    }
    t.method("opConv", |this: &DictionaryValue| this.0.any_number::<i64>().unwrap_or(0)).intrinsic(Contained);
    t.method("opConv", |this: &DictionaryValue| this.0.any_number::<f64>().unwrap_or(0.0)).intrinsic(Contained);
}

/// An object is copied only after the value that it replaces is released, unless it may be that value's holder.
fn is_copied_late(value: AnyIn) -> bool {
    value.0.type_info().family() == Family::Object
        && value.0.object().and_then(HostRef::<DictionaryValue>::of).is_none()
}

fn set_any(call: &Call, this: This, key: &ScriptString, value: AnyIn) -> Result {
    if is_copied_late(value) && this.borrow()?.0.get(key).is_some() {
        set(call, this, key, Stored::Nothing)?;
    }
    set(call, this, key, Stored::new(value.0)?)
}

/// The usual cases of `give`, in which no script runs. Says whether this was one.
#[inline(always)]
fn give_directly(stored: &Stored, out: &mut AnyOut) -> Result<bool> {
    let ty = out.type_info();
    let converted = match stored {
        Stored::Other(value) => {
            let held = value.type_info();
            let is_same = held.ty().id == ty.ty().id
                && match (held.family(), ty.family()) {
                    (Family::Handle | Family::Object, Family::Handle) => !held.ty().is_const,
                    (_, wanted) => wanted != Family::Object,
                };
            return if is_same { out.set(value.view()).map(|()| true) } else { Ok(false) };
        }
        _ if ty.family() == Family::Number(Primitive::Bool) => None,
        &Stored::Integer(integer) => Value::from_number(ty, Primitive::Int64, integer.to_slot()),
        &Stored::Real(real) => Value::from_number(ty, Primitive::Double, real.to_slot()),
        Stored::Nothing => None,
    };
    let Some(value) = converted else { return Ok(false) };
    out.set(value.view()).map(|()| true)
}

/// Converts a value for a variable, and says whether that can be done.
fn give(stored: &Stored, mut out: AnyOut) -> Result<bool> {
    let ty = out.type_info();
    let value = match ty.family() {
        Family::Handle => stored.handle(ty)?,
        Family::Number(Primitive::Bool) => {
            let is_set = match stored {
                Stored::Nothing => false,
                Stored::Other(value) if value.type_info().family() == Family::Handle => value.view().object().is_some(),
                _ => stored.any_number::<f64>() != Some(0.0),
            };
            Value::from_number(ty, Primitive::Bool, is_set.into())
        }
        Family::Number(to) => {
            stored.value(ty.runtime()).and_then(|value| Value::from_number(ty, to, value.view().number(to)?))
        }
        _ => return stored.give_same(&mut out),
    };
    value.map_or(Ok(false), |value| out.set(value.view()).map(|()| true))
}

#[inline(always)]
fn set(call: &Call, this: This, key: &ScriptString, mut stored: Stored) -> Result {
    spend(call, key.len())?;
    let mut dictionary = this.borrow_mut()?;
    dictionary.0.get_or_add(key)?.swap(&mut stored)
}

#[inline(always)]
fn get(call: &Call, this: This, key: &ScriptString, mut out: AnyOut) -> Result<bool> {
    spend(call, key.len())?;
    let dictionary = this.borrow()?;
    let Some(slot) = dictionary.0.get(key) else { return Ok(false) };
    if slot.read(
        #[inline(always)]
        |stored| give_directly(stored, &mut out),
    )?? {
        return Ok(true);
    }
    let stored = slot.read(Stored::clone)?;
    drop(dictionary);
    give(&stored, out)
}

/// The `dictionaryValue` of a key, which is added if it is not there.
#[inline(always)]
fn entry(call: &Call, this: This, key: &ScriptString) -> Result<Place<Host<DictionaryValue>>> {
    spend(call, key.len())?;
    if let Some(Slot::Boxed(Some(object))) = this.borrow()?.0.get(key) {
        return Ok(Place::object(object.clone()));
    }
    new_entry(call, this, key)
}

fn new_entry(call: &Call, this: This, key: &ScriptString) -> Result<Place<Host<DictionaryValue>>> {
    let fresh = Some(call.result_type().class().ok_or(Fault::NullPointer)?.wrap(DictionaryValue::default())?);
    let mut dictionary = this.borrow_mut()?;
    let slot = dictionary.0.get_or_add(key)?;
    if let Slot::Inline(stored) = slot {
        std::mem::swap(stored, &mut unbox(&fresh)?.borrow_mut()?.0);
        *slot = Slot::Boxed(fresh);
    }
    let Slot::Boxed(Some(object)) = slot else { return Err(Fault::NullPointer.into()) };
    Ok(Place::object(object.clone()))
}

fn existing_entry(call: &Call, this: This, key: &ScriptString) -> Result<Place<Host<DictionaryValue>>> {
    if this.borrow()?.0.get(key).is_none() {
        return Err(no_such_key());
    }
    entry(call, this, key)
}

fn no_such_key() -> Exception {
    Exception::new("Invalid access to non-existing value")
}

fn delete(call: &Call, this: This, key: &ScriptString) -> Result<bool> {
    spend(call, key.len())?;
    let removed = this.borrow_mut()?.0.remove(key);
    Ok(removed.is_some())
}

fn clear(call: &Call, this: This) -> Result {
    let _removed = this.borrow_mut()?.0.take(call.runtime());
    Ok(())
}

fn assign(call: &Call, this: This, other: This) -> Result<Itself> {
    if *this != *other {
        let source = other.borrow()?;
        call.spend(source.0.len())?;
        call.check_memory(source.0.len() * size_of::<(ScriptString, Stored)>())?;
        let pairs = source.0.iter().map(|(key, slot)| Ok((key.clone(), slot.read(Stored::clone)?)));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        drop(source);
        clear(call, this)?;
        pairs.iter().try_for_each(|(key, stored)| set(call, this, key, stored.copy()?))?;
    }
    Ok(Itself)
}

fn keys(call: &Call, this: This) -> Result<ArrayOf<ScriptString>> {
    let keys = ArrayOf::new(call.result_type())?;
    let dictionary = this.borrow()?;
    call.spend(dictionary.0.len())?;
    keys.reserve(dictionary.0.len())?;
    dictionary.0.iter().try_for_each(|(key, _)| keys.push_string(key.clone()))?;
    Ok(keys)
}

fn cursor<'a>(at: &Given<'a, CursorHandle>) -> Result<std::cell::RefMut<'a, Cursor>> {
    at.0.object().and_then(HostRef::of).ok_or(Fault::NullPointer)?.borrow_mut()
}

fn advance(_: This, at: Given<CursorHandle>) -> Result<Made<CursorHandle>> {
    let mut cursor = cursor(&at)?;
    cursor.0 = cursor.0.next();
    Ok(Made::new(at.0.to_value()))
}

fn key_at(this: This, at: Given<CursorHandle>) -> Result<ScriptString> {
    Ok(this.borrow()?.0.seek(&mut cursor(&at)?.0).ok_or(Fault::IndexOutOfBounds)?.clone())
}

pub fn contents(object: &Object) -> Option<Contents> {
    let whole = peek(object, |dictionary: &Dictionary| Contents::Entries(dictionary.0.len()));
    whole.or_else(|| peek(object, |value: &DictionaryValue| Contents::One(value.0.value(object.runtime()))))
}

/// An entry that holds nothing is given as `null`.
pub fn entries(object: &Object, range: Range<usize>) -> Option<Vec<(ScriptString, Value)>> {
    let runtime = object.runtime();
    let entry = |(key, slot): &(ScriptString, Slot)| {
        let value = slot.read(|stored| stored.value(runtime)).ok().flatten();
        (key.clone(), value.unwrap_or_else(|| Value::zero(runtime.type_info(Type::NULL))))
    };
    peek(object, |dictionary: &Dictionary| dictionary.0.iter().take(range.end).skip(range.start).map(entry).collect())
}
