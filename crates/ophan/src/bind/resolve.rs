//! Turns the descriptions that Rust types give into the registry's types and signatures.

use ophan_types::{Param, Passing, Registry, Signature, Type, TypeId, TypeKind};

use super::named::parse_type;
use super::spec::{Base, BoundTypes, Indirection, ParamSpec, ResultSpec, Spec};

/// The script's name for what a Rust type stands for.
pub fn type_name(registry: &mut Registry, bound: &BoundTypes, spec: &Spec) -> Result<String, String> {
    let ty = Resolver::new(registry, bound, None).resolve(spec)?;
    Ok(registry.type_name(ty))
}

pub(super) struct Resolver<'a> {
    pub registry: &'a mut Registry,
    pub bound: &'a BoundTypes,
    pub receiver: Option<TypeId>,
    /// The type parameters in scope: those of the type, then those of the function.
    pub parameters: Vec<TypeId>,
}

impl<'a> Resolver<'a> {
    /// Resolves names as they are inside `owner`.
    pub fn new(registry: &'a mut Registry, bound: &'a BoundTypes, owner: Option<TypeId>) -> Self {
        let template = owner.and_then(|owner| registry[owner].template.as_ref());
        let parameters = template.map(|template| template.parameters.clone()).unwrap_or_default();
        Self { registry, bound, receiver: owner, parameters }
    }

    pub fn resolve(&mut self, spec: &Spec) -> Result<Type, String> {
        if let Base::Named(text) = &spec.base {
            return self.named(text);
        }
        let id = self.base(&spec.base)?;
        let def = &self.registry[id];
        let has_handles = self.registry.is_object(Type::of(id)) || matches!(def.kind, TypeKind::Parameter(_));
        let is_handle = match spec.indirection {
            Indirection::Direct => matches!(def.kind, TypeKind::Funcdef(_)),
            Indirection::HandleUnlessValue => has_handles && !def.flags.is_value,
            Indirection::Handle if has_handles && !def.flags.is_value => true,
            Indirection::Handle => return Err(format!("`{}` is a value type, so it has no handles", def.name)),
        };
        Ok(Type { id, is_handle, is_const: spec.is_const, is_const_handle: false })
    }

    fn named(&mut self, text: &str) -> Result<Type, String> {
        parse_type(self.registry, text, &|id| self.bound.declared.contains(&id))
    }

    fn base(&mut self, base: &Base) -> Result<TypeId, String> {
        match base {
            Base::Builtin(id) => Ok(*id),
            Base::Rust(key, name) => {
                let id = *self.bound.ids.get(key).ok_or_else(|| format!("the Rust type `{name}` is not bound"))?;
                let Some(template) = &self.registry[id].template else { return Ok(id) };
                // A template takes the type parameters that are in scope.
                let arguments = self.parameters.get(..template.parameters.len());
                let arguments = arguments.ok_or_else(|| format!("`{name}` is a template, so only one can name it"))?;
                Ok(self.registry.instantiate(id, &arguments.iter().copied().map(Type::of).collect::<Vec<_>>()))
            }
            Base::Parameter(index) => {
                self.parameters.get(*index).copied().ok_or_else(|| format!("there is no type parameter {index}"))
            }
            Base::Array(element) => {
                let element = self.resolve(element)?;
                if element.is_void() {
                    return Err("there are no arrays of `void`".into());
                }
                Ok(self.registry.instantiate(self.bound.array().ok_or("`array` is not bound")?, &[element]))
            }
            Base::Owner | Base::Receiver => self.receiver.ok_or_else(|| "only a method can return `Itself`".into()),
            Base::Named(text) => Ok(self.named(text)?.id),
            Base::Declared(name) => {
                self.bound.declared_class(self.registry, name).ok_or_else(|| format!("no class `{name}` is declared"))
            }
            Base::AnyObject => {
                Err("a `ScriptObject` has no one script type; use an `Instance`, `erased::AnyIn` or a template".into())
            }
        }
    }

    pub fn signature(&mut self, params: &[ParamSpec], result: &ResultSpec) -> Result<Signature, String> {
        let is_variadic = params.last().is_some_and(|param| param.is_variadic);
        if params.iter().filter(|param| param.is_variadic).count() > usize::from(is_variadic) {
            return Err("only the last parameter can be variadic".into());
        }
        Ok(Signature {
            params: params.iter().map(|param| self.param(param)).collect::<Result<_, _>>()?,
            result: self.resolve(&result.ty)?,
            returns_reference: result.is_reference,
            is_variadic,
        })
    }

    fn param(&mut self, spec: &ParamSpec) -> Result<Param, String> {
        let ty = self.resolve(&spec.ty)?;
        if ty.is_void() {
            return Err("a parameter cannot be `()`".into());
        }
        if spec.passing == Passing::InOut && !self.registry.is_object(ty) {
            return Err("only an object can be passed as `&inout`".into());
        }
        // Objects are passed as themselves in either case.
        let is_output = spec.passing == Passing::InOut && self.registry[ty.id].flags.is_value;
        let passing = if is_output { Passing::Out } else { spec.passing };
        Ok(Param { const_if_handle: spec.ty.const_if_handle, ..Param::new(ty, passing) })
    }
}
