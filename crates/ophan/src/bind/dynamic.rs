//! Binding from data, for a host that knows its types only at run time. Types are named as a script writes them.

use ophan_runtime::HostClass;
use ophan_types::{FuncRole, Passing, Primitive, TypeDef, TypeKind};

use super::spec::{Base, ParamSpec, ResultSpec, SignatureSpec, Spec};
use super::types::Storage;
use super::{Binder, FunctionBinding, HostType, TypeBinder};
use crate::erased::DynamicFunction;
use crate::glue::shim::Shim;

/// Names a type that is bound from data.
pub struct Dynamic;

impl Binder {
    /// Binds a global function from the names of its types: `("open", "bool", ["Door@", "float &out"], body)`.
    #[track_caller]
    pub fn dynamic_function<'a>(
        &mut self,
        name: &str,
        result: &str,
        params: impl IntoIterator<Item = &'a str>,
        body: impl DynamicFunction,
    ) -> &mut FunctionBinding {
        self.add_dynamic(name, (FuncRole::Free, None), Spec::named(result), params, body)
    }

    /// Binds a reference type whose objects hold a `T`. Any number of them can share one Rust type, so only dynamic
    /// functions can name them: [`wrap`](crate::erased::wrap) makes an object, and
    /// [`HostRef::of`](crate::erased::HostRef::of) reads it.
    #[track_caller]
    pub fn dynamic_type<T: HostType>(&mut self, name: &str) -> TypeBinder<'_, Dynamic> {
        self.add_type(Spec::named(name), TypeDef::new(name, TypeKind::Host), Storage::Host(HostClass::new::<T>()))
    }

    /// Binds an enum with these values.
    #[track_caller]
    pub fn dynamic_enum<'a>(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = (&'a str, i32)>,
    ) -> TypeBinder<'_, Dynamic> {
        let values = values.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let def = TypeDef::new(name, TypeKind::Enum { underlying: Primitive::Int, values });
        self.add_type(Spec::named(name), def, Storage::Inline)
    }

    #[track_caller]
    fn add_dynamic<'a>(
        &mut self,
        name: &str,
        (role, owner): (FuncRole, Option<usize>),
        result: Spec,
        params: impl IntoIterator<Item = &'a str>,
        body: impl DynamicFunction,
    ) -> &mut FunctionBinding {
        let is_method = role == FuncRole::Method;
        let this = is_method.then(|| ParamSpec::input(Spec::of(Base::Owner)));
        let params: Vec<_> = this.into_iter().chain(params.into_iter().map(param)).collect();
        let shim = Shim::dynamic(body, params.iter().map(|param| param.passing).collect(), is_method);
        self.add_function(name, role, owner, SignatureSpec { params, result: ResultSpec::value(result) }, shim)
    }
}

impl<D> TypeBinder<'_, D> {
    /// Binds a method from the names of its types. It is `const` unless it is marked as
    /// [`mutating`](FunctionBinding::mutating).
    #[track_caller]
    pub fn dynamic_method<'a>(
        &mut self,
        name: &str,
        result: &str,
        params: impl IntoIterator<Item = &'a str>,
        body: impl DynamicFunction,
    ) -> &mut FunctionBinding {
        self.binder.add_dynamic(name, (FuncRole::Method, Some(self.index)), Spec::named(result), params, body)
    }

    /// Binds a constructor from the names of its parameters' types.
    #[track_caller]
    pub fn dynamic_constructor<'a>(
        &mut self,
        params: impl IntoIterator<Item = &'a str>,
        body: impl DynamicFunction,
    ) -> &mut FunctionBinding {
        let result = Spec::of(Base::Owner).handle_unless_value();
        self.binder.add_dynamic("", (FuncRole::Constructor, Some(self.index)), result, params, body)
    }
}

fn param(text: &str) -> ParamSpec {
    let (ty, passing) = match text.split_once('&').map(|(ty, mode)| (ty, mode.trim())) {
        Some((ty, "in")) => (ty, Passing::In),
        Some((ty, "out")) => (ty, Passing::Out),
        Some((ty, "inout" | "")) => (ty, Passing::InOut),
        _ => (text, Passing::Value),
    };
    ParamSpec::new(Spec::named(ty), passing)
}
