//! Reaches the fields and the methods of an erased script object by their names.

#![allow(unsafe_code)]

use ophan_runtime::{Exception, InRuntime, Object, TypeInfo, Value, ValueRef};
use ophan_types::{Access, FuncId, TypeKind};

/// The index of a script object's field, whatever its access, for [`Object::field`] and [`Object::set_field`].
#[doc(hidden)]
pub fn field_index(object: &Object, name: &str) -> Option<usize> {
    let registry = object.runtime().registry();
    registry[object.class().type_id()?].fields.iter().rposition(|field| field.name == name)
}

/// Calls the first public method of this name that all the arguments suit, and prefers one that takes them as they are.
///
/// `convert` makes an argument a value of its parameter's type. Methods with `&out` or `&inout` parameters, and those
/// that return a reference, are passed over.
#[doc(hidden)]
pub fn call_method(
    object: &Object,
    name: &str,
    arguments: &[ValueRef<'_>],
    convert: impl Fn(ValueRef<'_>, &TypeInfo) -> Result<Value, Exception>,
) -> Result<Value, Exception> {
    let runtime = object.runtime();
    let mut refusal = None;
    for method in overloads(object, name, arguments) {
        let function = runtime.dispatch(object, method);
        // A copy has the parameter's own type, and keeps the callee from changing the caller's object.
        let pass = |(index, &argument)| {
            let ty = function.param_type(index);
            ty.copy(convert(argument, ty)?.view())
        };
        let values = match arguments.iter().enumerate().map(pass).collect::<Result<Vec<_>, _>>() {
            Ok(values) => values,
            Err(exception) => {
                refusal.get_or_insert(exception);
                continue;
            }
        };
        let mut slots = vec![object.bits()];
        slots.extend(values.iter().flat_map(|value| value.view().slots()));
        let (start, result) = (slots.len(), function.result_type());
        slots.resize(start + result.slot_count(), 0);
        // SAFETY: it is a method of this object, each parameter is an input with a live value of its type, and the
        // result, which is no reference, is owned.
        return unsafe { function.call(&mut slots).map(|()| Value::from_slots(result, &slots[start..])) };
    }
    Err(refusal.unwrap_or_else(|| {
        let class = object.class().type_id().map(|id| runtime.registry()[id].name.clone()).unwrap_or_default();
        Exception::new(format!("'{class}' has no public method '{name}' with {} parameters", arguments.len()))
    }))
}

fn overloads(object: &Object, name: &str, arguments: &[ValueRef<'_>]) -> Vec<FuncId> {
    let registry = object.runtime().registry();
    let class = object.class().type_id().map(|id| &registry[id]).filter(|it| matches!(it.kind, TypeKind::Class));
    let mut methods: Vec<_> = class.iter().flat_map(|class| &class.vtable).copied().collect();
    methods.retain(|&method| {
        let (def, signature) = (&registry[method], &registry[method].signature);
        let takes_them = signature.params.len() == arguments.len() && signature.params.iter().all(|it| it.is_input());
        def.name == name && def.access == Access::Public && takes_them && !signature.returns_reference
    });
    methods.sort_by_key(|&method| {
        let pairs = registry[method].signature.params.iter().zip(arguments);
        pairs.filter(|(param, argument)| param.ty.id != argument.type_info().ty().id).count()
    });
    methods
}
