//! The script functions that deal in AngelScript's own objects and functions, or that depend on which object calls.

use std::rc::Rc;

use ophan::erased::{self, AnyCallback, AnyIn, HandleTo, Made, Parameter, This, TypeInfo, ValueRef, Variadic};
use ophan::{Binder, Call, Exception};

use super::behaviour::{ClassInstance, Suspended, bare, run_or_keep};
use super::types::{PublicType, make_value};
use crate::api::HEAVY_CALL_FUEL;
use crate::scheduler::{Failure, Host, InstanceId, Listener, list_kinds};
use crate::world::Id;
use crate::{Value, ValueKind};

impl Host {
    /// A function, and the instance that it belongs to.
    fn callback(&self, function: AnyIn) -> Result<(AnyCallback, InstanceId), Exception> {
        let callback = AnyCallback::new(function.0)?;
        let address = callback.object().and_then(|object| Some(object.erased().ok()?.address()));
        self.instance_at(address.unwrap_or_default()).map(|instance| (callback, instance))
    }

    fn find_script(&self, call: &Call, entity: Id) -> Result<erased::Value, Exception> {
        let (ids, ty) = (self.instances(entity), call.result_type());
        call.spend(10 + ids.len())?;
        let objects = ids.into_iter().filter_map(|id| {
            let instance: Rc<dyn std::any::Any> = self.instance(id)?;
            instance.downcast_ref::<ClassInstance>()?.object.erased().ok()
        });
        let found = objects.into_iter().find(|object| ty.is_type_of(object));
        erased::Value::from_object(ty, found)
    }

    fn listen(&self, name: &str, function: AnyIn, is_for_once: bool) -> Result<(), Exception> {
        let ((callback, instance), kinds) = (self.callback(function)?, self.event_kinds(name)?);
        let params = callback.params()?;
        let fitting = params.iter().zip(&*kinds).map(|(param, &kind)| {
            let ty = PublicType::named(bare(param), kind == ValueKind::Entity)?;
            (ty.kind() == kind || (kind, ty.kind()) == (ValueKind::Integer, ValueKind::Number)).then_some(ty)
        });
        let Some(types) = fitting.collect::<Option<_>>().filter(|_| params.len() == kinds.len()) else {
            let (wanted, given) = (list_kinds(&kinds), params.iter().map(bare).collect::<Vec<_>>().join(", "));
            return Err(Exception::new(format!("The event `{name}` gives {wanted}, but the callback takes ({given})")));
        };
        let listener = FunctionListener { host: self.clone(), instance, event: name.into(), callback, types };
        self.subscribe(instance, name, listener, is_for_once)
    }

    fn start_coroutine(&self, call: &Call, function: AnyIn, arguments: &[AnyIn]) -> Result<i64, Exception> {
        call.spend(HEAVY_CALL_FUEL)?;
        let (callback, instance) = self.callback(function)?;
        let wanted = callback.params()?.len();
        if wanted != arguments.len() {
            return Err(Exception::new(format!("The coroutine takes {wanted} arguments, not {}", arguments.len())));
        }
        let mut task = callback.start(|index, ty| convert(arguments[index].0, ty))?;
        if task.resume()?.is_ready() { Ok(0) } else { self.keep_coroutine(instance, Suspended(task)) }
    }
}

/// An argument as a call would pass it: a number is converted, and an object that is taken by value is copied.
fn convert(value: ValueRef, ty: &TypeInfo) -> Result<erased::Value, Exception> {
    match (value.type_info().family(), ty.family()) {
        (erased::Family::Number(from), erased::Family::Number(_)) => {
            Ok(erased::Value::from_number(ty, from, value.slots()[0]).unwrap_or_else(|| value.to_value()))
        }
        (_, erased::Family::Object) => ty.copy(value),
        _ => Ok(value.to_value()),
    }
}

struct FunctionListener {
    host: Host,
    instance: InstanceId,
    event: Box<str>,
    callback: AnyCallback,
    types: Box<[PublicType]>,
}

impl Listener for FunctionListener {
    fn hear(&self, arguments: &[Value]) -> Result<(), Failure> {
        let task = self.callback.start(|index, ty| {
            let (value, event) = (&arguments[index], &self.event);
            let misfit = |what| {
                let place = self.callback.position().map(|place| format!("{place}: ")).unwrap_or_default();
                Exception::new(place + &format!("The event `{event}` gives {value}, but its callback takes {what}"))
            };
            make_value(&self.types[index].fit(value).map_err(misfit)?, ty)
        });
        match task {
            // A reload has removed the function.
            Err(ophan::Error::ModuleGone) => Ok(()),
            task => run_or_keep(&self.host, self.instance, task?),
        }
    }
}

pub(super) fn bind(b: &mut Binder, host: &Host) {
    bind_own_instance(b, host);
    b.group("events", |b| b.namespace("Events", |b| bind_events(b, host)));

    let get = with!(host, move |call: &Call, entity: Id| {
        host.find_script(call, entity).map(Made::<HandleTo<Parameter<0>>>::new)
    });
    b.function("GetScript", get)
        .template(["T"])
        .params(["entity"])
        .group("entity")
        .doc("The entity's first instance that is a `T`, or null. Entity 0 searches the global and scene scripts.");

    let doc = "Calls a function that may wait, until its first wait. Gives a number for `StopCoroutine`.";
    let start = with!(host, move |call: &Call, function: AnyIn, arguments: Variadic<AnyIn>| {
        host.start_coroutine(call, function, &arguments.0)
    });
    b.function("StartCoroutine", start).params(["function", "arguments"]).doc(doc);
}

/// Each of these means the object whose method calls it, and elsewhere the instance whose callback is running.
fn bind_own_instance(b: &mut Binder, host: &Host) {
    b.function("GetEntity", with!(host, move || host.running_entity()))
        .doc("The entity of the running instance, or 0 for a global or scene script.");
    b.function("GetEntity", with!(host, move |this: This| host.entity_of(this)))
        .shortcut(host.0.directory.latest.shortcut());

    b.function("SetEnabled", with!(host, move |is_on: bool| host.caller().map(|id| host.set_enabled(id, is_on))))
        .params(["on"])
        .doc("Switches the running instance on or off. While it is off it gets no callbacks.");
    let switch =
        with!(host, move |this: This, is_on: bool| host.instance_of(this).map(|id| host.set_enabled(id, is_on)));
    b.function("SetEnabled", switch);
}

fn bind_events(b: &mut Binder, host: &Host) {
    let ways = [
        (
            "On",
            false,
            "Calls a function whose parameters fit the event each time it happens, while the instance lasts.",
        ),
        ("Once", true, "Calls a function whose parameters fit the event the next time it happens."),
    ];
    for (name, is_for_once, doc) in ways {
        b.function(name, with!(host, move |name: &str, callback: AnyIn| host.listen(name, callback, is_for_once)))
            .params(["name", "callback"])
            .doc(doc);
    }
    let off = with!(host, move |name: &str, callback: AnyIn| {
        let (callback, instance) = host.callback(callback)?;
        let is_meant =
            |it: &dyn std::any::Any| it.downcast_ref().is_some_and(|it: &FunctionListener| it.callback == callback);
        host.unsubscribe(instance, name, is_meant)
    });
    b.function("Off", off).params(["name", "callback"]).doc("Ceases to call a function for an event.");
}
