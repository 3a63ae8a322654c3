//! `weakref<T>` and `const_weakref<T>`, which find an object without keeping it alive.

use std::rc::Rc;

use ophan_runtime::{Charge, Object, Value, WeakObject};

use super::Result;
use super::contents::{Contents, peek};
use crate::erased::{Const, Given, HandleTo, Host, HostRef, Made, Parameter};
use crate::show::as_value;
use crate::{Binder, Call, HostType, Itself, ScriptType, TypeArgument, TypeBinder};

/// What a link takes outside the script heap, with its entry in the runtime's table.
const LINK_BYTES: usize = 128;

/// Copies of a weak reference share it.
struct Link {
    target: WeakObject,
    _charge: Charge,
}

#[derive(Clone, Default)]
struct Weak<const IS_CONST: bool>(Option<Rc<Link>>);

impl<const IS_CONST: bool> HostType for Weak<IS_CONST> {}

type ConstHandle = HandleTo<Const<Parameter<0>>>;

impl<const IS_CONST: bool> Weak<IS_CONST> {
    fn to<D>(call: &Call, handle: Given<D>) -> Result<Self> {
        let Some(object) = handle.0.object() else { return Ok(Self(None)) };
        let mut charge = call.charge();
        charge.set(LINK_BYTES)?;
        Ok(Self(Some(Rc::new(Link { target: object.downgrade(), _charge: charge }))))
    }

    fn is_to(&self, handle: Given<ConstHandle>) -> bool {
        match (&self.0, handle.0.object()) {
            (Some(link), Some(object)) => link.target.upgrade().as_ref() == Some(object),
            (link, object) => link.is_none() && object.is_none(),
        }
    }

    fn is<const OTHER: bool>(&self, other: &Weak<OTHER>) -> bool {
        match (&self.0, &other.0) {
            (Some(own), Some(other)) => own.target.is_same(&other.target),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    #[inline(always)]
    fn get<D>(&self, call: &Call) -> Result<Made<D>> {
        Value::from_object(call.result_type(), self.0.as_ref().and_then(|link| link.target.upgrade())).map(Made::new)
    }
}

pub fn bind(b: &mut Binder) {
    bind_kind::<false, HandleTo<Parameter<0>>>(b, "weakref")
        .doc("Finds an object for as long as something else keeps it alive.");
    let mut t = bind_kind::<true, ConstHandle>(b, "const_weakref");
    t.doc("As `weakref`, for an object that may not be changed through it.");
    t.method("opEquals", Weak::<true>::is::<false>).params(["other"]);
    let assign = |this: &mut Weak<true>, other: &Weak<false>| {
        this.0.clone_from(&other.0);
        Itself
    };
    t.method("opHndlAssign", assign).params(["other"]);
}

fn bind_kind<'b, const IS_CONST: bool, Handle: ScriptType + 'static>(
    b: &'b mut Binder,
    name: &str,
) -> TypeBinder<'b, Host<Weak<IS_CONST>>> {
    let mut t = b.value_type::<Weak<IS_CONST>>(name);
    t.template(["T"], is_reference_type).acts_as_handle();
    t.constructor(Weak::<IS_CONST>::default);
    t.constructor(Weak::<IS_CONST>::to::<Handle>).params(["object"]).explicit();
    t.method("get", Weak::<IS_CONST>::get::<Handle>).doc("A handle to the object, or null if it is gone.");
    t.method("opImplCast", Weak::<IS_CONST>::get::<Handle>);
    t.method("opAssign", HostRef::<Weak<IS_CONST>>::assign).params(["other"]).mutating();
    t.method("opHndlAssign", HostRef::<Weak<IS_CONST>>::assign).params(["other"]).mutating();
    let point = |call: &Call, this: HostRef<Weak<IS_CONST>>, object: Given<Handle>| {
        this.replace(Weak::to(call, object)?).map(|()| Itself)
    };
    t.method("opHndlAssign", point).params(["object"]).mutating();
    t.method("opEquals", Weak::<IS_CONST>::is::<IS_CONST>).params(["other"]);
    t.method("opEquals", Weak::<IS_CONST>::is_to).params(["object"]);
    t
}

fn is_reference_type(arguments: &[TypeArgument]) -> std::result::Result<(), String> {
    match arguments.iter().find(|argument| argument.is_handle() || !argument.is_reference_type()) {
        Some(argument) => Err(format!("it takes a reference type without `@`, not `{}`", argument.name())),
        None => Ok(()),
    }
}

pub fn contents(object: &Object) -> Option<Contents> {
    let link = peek(object, |weak: &Weak<false>| weak.0.clone())
        .or_else(|| peek(object, |weak: &Weak<true>| weak.0.clone()))?;
    Some(Contents::One(link.and_then(|link| as_value(&link.target.upgrade()?))))
}
