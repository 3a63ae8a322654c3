//! The value of a handle pin.

use ophan::erased::{self, AnyIn, AnyOut, HostRef, Object, Trace, Tracer, Value, Variadic};
use ophan::{Binder, Call, Exception, HostType, ScriptObject};

use super::values::{convert, give};

/// What calling a method by its name costs.
const CALL_FUEL: usize = 10;

/// `Graphs::Handle`: a handle to an object of any class, or null.
///
/// A host that offers `Entity/GetComponent` binds `Graphs::GetComponent(uint entity, const string &in className)`,
/// which returns one.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct ScriptHandle(pub(super) Option<Object>);

impl ScriptHandle {
    /// A handle to this object.
    pub fn new(object: &ScriptObject) -> ophan::Result<Self> {
        object.erased().map(Some).map(Self)
    }
}

impl HostType for ScriptHandle {}

impl Trace for ScriptHandle {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit(&mut self.0);
    }
}

pub(super) fn bind(b: &mut Binder) {
    type This<'a> = HostRef<'a, ScriptHandle>;
    let mut t = b.value_type::<ScriptHandle>("Handle");
    t.traced().copyable().doc("A graph's handle to an object of any class.");
    t.constructor(ScriptHandle::default);
    t.constructor(|object: AnyIn| ScriptHandle(object.0.object().cloned())).params(["object"]).explicit();
    t.method("isNull", |this: &ScriptHandle| this.0.is_none()).doc("Whether it has no object.");
    t.method("opCast", |this: This, mut out: AnyOut| {
        let object = this.borrow()?.0.clone();
        out.set(erased::cast(object.as_ref(), out.type_info())?.view())
    })
    .params(["handle"]);

    t.method("call", |this: This, call: &Call, method: &str| invoke(&this, call, method, &[]).map(drop))
        .params(["method"])
        .doc("Calls the object's public method of this name.");
    t.method("call", |this: This, call: &Call, method: &str, arguments: Variadic<AnyIn>| {
        invoke(&this, call, method, &arguments.0).map(drop)
    })
    .params(["method", "arguments"]);
    t.method("ask", |this: This, call: &Call, out: AnyOut, method: &str| {
        give(invoke(&this, call, method, &[])?.view(), out)
    })
    .params(["result", "method"])
    .doc("The same, for what it returns.");
    t.method("ask", |this: This, call: &Call, out: AnyOut, method: &str, arguments: Variadic<AnyIn>| {
        give(invoke(&this, call, method, &arguments.0)?.view(), out)
    })
    .params(["result", "method", "arguments"]);
}

fn invoke(this: &HostRef<ScriptHandle>, call: &Call, method: &str, arguments: &[AnyIn]) -> Result<Value, Exception> {
    call.spend(CALL_FUEL)?;
    let object = this.borrow()?.0.clone();
    let object = object.ok_or_else(|| Exception::new(format!("There is no script to call '{method}' on")))?;
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
    erased::call_method(&object, method, &arguments, convert)
}
