//! `any`, which holds a value of any type, and `ref`, which is a handle to any object.

use ophan_runtime::{Family, InRuntime, Object, Trace, Tracer};

use super::Result;
use super::contents::{Contents, peek};
use super::stored::Stored;
use crate::erased::{AnyIn, AnyOut, Host, HostRef, cast};
use crate::glue::plain::Number;
use crate::show::as_value;
use crate::{Binder, Data, HostType, Itself, TypeBinder};

#[derive(Default)]
struct Any(Stored);

#[derive(Clone, Default)]
struct Ref(Option<Object>);

impl HostType for Any {}
impl HostType for Ref {}

impl Trace for Any {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
    }
}

impl Trace for Ref {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit(&mut self.0);
    }
}

pub fn bind(b: &mut Binder) {
    let mut t = b.reference_type::<Any>("any");
    t.traced().doc("Holds one value of any type.");
    t.constructor(Any::default);
    t.constructor(|value: AnyIn| Stored::new(value.0).map(Any)).params(["value"]).explicit();
    t.method("opAssign", assign).params(["other"]).mutating();
    t.method("store", |this: HostRef<Any>, value: AnyIn| this.replace(Any(Stored::new(value.0)?)))
        .params(["value"])
        .mutating()
        .doc("Stores a value, a handle, or a copy of an object.");
    t.method("retrieve", retrieve).params(["value"]).doc("Reads the value, if it is of the variable's type.");
    bind_number::<i64>(&mut t);
    bind_number::<f64>(&mut t);

    let mut t = b.value_type::<Ref>("ref");
    t.traced().acts_as_handle().doc("A handle to an object or a function of any type. `cast` gets it back.");
    t.constructor(Ref::default);
    t.constructor(Ref::clone).params(["other"]);
    t.constructor(Ref::to).params(["object"]);
    t.method("opHndlAssign", HostRef::<Ref>::assign).params(["other"]).mutating();
    t.method("opHndlAssign", |this: HostRef<Ref>, object: AnyIn| this.replace(Ref::to(object)?).map(|()| Itself))
        .params(["object"])
        .mutating();
    t.method("opEquals", |this: &Ref, other: &Ref| this.0 == other.0).params(["other"]);
    t.method("opEquals", |this: &Ref, object: AnyIn| Ref::to(object).map(|other| this.0 == other.0)).params(["object"]);
    t.method("opCast", cast_ref).params(["handle"]);
}

fn bind_number<N: Number + Data + Default + Into<Stored>>(t: &mut TypeBinder<Host<Any>>) {
    t.constructor(|value: &N| Any((*value).into())).params(["value"]).explicit();
    t.method("store", |this: HostRef<Any>, value: &N| this.replace(Any((*value).into()))).params(["value"]).mutating();
    t.method("retrieve", |this: &Any, value: &mut N| this.0.number().map(|number| *value = number).is_some())
        .params(["value"]);
}

fn assign(this: HostRef<Any>, other: HostRef<Any>) -> Result<Itself> {
    let stored = other.borrow()?.0.clone();
    this.replace(Any(stored.copy()?)).map(|()| Itself)
}

fn retrieve(this: HostRef<Any>, mut out: AnyOut) -> Result<bool> {
    let stored = this.borrow()?.0.clone();
    match (out.type_info().family(), &stored) {
        (Family::Handle, _) => {
            let handle = stored.handle(out.type_info())?.filter(|handle| handle.view().object().is_some());
            handle.map_or(Ok(false), |handle| out.set(handle.view()).map(|()| true))
        }
        (_, Stored::Other(value)) if value.type_info().family() == Family::Handle => Ok(false),
        _ => stored.give_same(&mut out),
    }
}

impl Ref {
    fn to(object: AnyIn) -> Result<Self> {
        match object.0.object().and_then(HostRef::<Self>::of) {
            Some(other) => Ok(other.borrow()?.clone()),
            None => Ok(Self(object.0.object().cloned())),
        }
    }
}

fn cast_ref(this: HostRef<Ref>, mut out: AnyOut) -> Result {
    let object = this.borrow()?.0.clone();
    if out.type_info().family() == Family::Handle {
        out.set(cast(object.as_ref(), out.type_info())?.view())?;
    }
    Ok(())
}

pub fn contents(object: &Object) -> Option<Contents> {
    let in_any = peek(object, |any: &Any| any.0.value(object.runtime()));
    in_any.or_else(|| peek(object, |handle: &Ref| handle.0.as_ref().and_then(as_value))).map(Contents::One)
}
