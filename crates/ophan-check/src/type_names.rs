//! Turns types as they are written into types of the registry, and says what each kind of type allows.

use ophan_syntax::ast::{self, Path, RefKind};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{Param, Passing, Primitive, Type, TypeId, TypeKind};

use crate::context::Context;
use crate::lookup::{LookupError, Scope, Wanted};
use crate::symbols::{NamespaceId, TypeName};

/// What `auto` says about the type that it stands for.
#[derive(Clone, Copy)]
pub(crate) struct Auto {
    pub is_const: bool,
    pub is_handle: bool,
}

/// The declared type of a variable.
#[derive(Clone, Copy)]
pub(crate) enum Declared {
    Auto(Auto),
    Type(Type),
}

impl<'a> Context<'a> {
    /// Like [`Self::resolve_type`], where `auto` is allowed.
    pub(crate) fn resolve_declared(&mut self, scope: &Scope<'a>, id: ast::TypeId) -> Declared {
        let node = &scope.ast[id];
        match node.kind {
            ast::TypeKind::Auto => Declared::Auto(Auto { is_const: node.is_const, is_handle: false }),
            ast::TypeKind::Handle { target, .. } if matches!(scope.ast[target].kind, ast::TypeKind::Auto) => {
                Declared::Auto(Auto { is_const: node.is_const, is_handle: true })
            }
            _ => {
                let ty = self.resolve_type(scope, id);
                Declared::Type(self.require_storable(ty, node.span))
            }
        }
    }

    /// Gives [`Type::ERROR`] after reporting a mistake.
    pub(crate) fn resolve_type(&mut self, scope: &Scope<'a>, id: ast::TypeId) -> Type {
        let node = &scope.ast[id];
        let ty = match &node.kind {
            ast::TypeKind::Primitive(primitive) => Type::of(primitive_id(*primitive)),
            ast::TypeKind::Named(path) => {
                let id = self.resolve_named(scope, path);
                if self.is_implicit_handle(id) { Type::handle(id) } else { Type::of(id) }
            }
            ast::TypeKind::Array(element) => {
                let element = self.resolve_type(scope, *element);
                Type::of(self.array_of(element, node.span))
            }
            ast::TypeKind::Handle { target, read_only } => {
                let is_doubled = matches!(scope.ast[*target].kind, ast::TypeKind::Handle { .. });
                let target = self.resolve_type(scope, *target);
                let is_parameter = matches!(self.registry[target.id].kind, TypeKind::Parameter(_));
                if target.id == TypeId::ERROR || self.acts_as_handle(target.id) {
                    target
                } else if (self.supports_handles(target.id) || is_parameter) && !is_doubled {
                    Type { is_handle: true, is_const_handle: *read_only, ..target }
                } else {
                    self.error(node.span, format!("there are no handles to `{}`", self.type_name(target)));
                    Type::ERROR
                }
            }
            ast::TypeKind::Auto => {
                self.error(node.span, "`auto` is only for variables that have an initial value");
                Type::ERROR
            }
            ast::TypeKind::Any => Type::of(TypeId::ANY),
            ast::TypeKind::Error => Type::ERROR,
        };
        ty.with_const(node.is_const)
    }

    fn resolve_named(&mut self, scope: &Scope<'a>, path: &Path) -> TypeId {
        match self.find_type(scope, path, Wanted::Type) {
            Ok(TypeName::Type(id)) => return self.apply_template(scope, id, &path.template_args, path.name.span),
            Ok(TypeName::Mixin(_)) => {
                let message = format!("`{}` is a mixin class, which is not a type", scope.path_text(path));
                self.error(path.name.span, message);
            }
            Err(LookupError::Unknown) => self.report_unknown_type(scope, path),
            Err(LookupError::Reported) => {}
        }
        TypeId::ERROR
    }

    pub(crate) fn report_unknown_type(&mut self, scope: &Scope<'a>, path: &Path) {
        let primitives = Primitive::ALL.into_iter().map(Primitive::name);
        self.report_unknown(scope, path, "type", |entry| entry.ty.is_some(), primitives);
    }

    /// The type `id` with these template arguments, of which an ordinary type takes none.
    pub(crate) fn apply_template(&mut self, scope: &Scope<'a>, id: TypeId, args: &[ast::TypeId], span: Span) -> TypeId {
        let expected = self.registry[id].template.as_ref().map_or(0, |template| template.parameters.len());
        if args.is_empty() && scope.class == Some(id) {
            // Inside a predefined template, its name alone means itself.
            return id;
        } else if args.len() != expected {
            let name = self.type_name(Type::of(id));
            let message = match expected {
                0 => format!("`{name}` is not a template"),
                _ => format!("`{name}` takes {} between `<` and `>`", count(expected, "type")),
            };
            self.error(span, message);
            return TypeId::ERROR;
        } else if expected == 0 {
            return id;
        }
        let arguments: Vec<_> = args.iter().map(|&arg| self.resolve_type(scope, arg)).collect();
        self.instantiate(id, &arguments, span)
    }

    fn array_of(&mut self, element: Type, span: Span) -> TypeId {
        match self.checker.host.entry(NamespaceId::GLOBAL, "array").and_then(|entry| entry.ty) {
            Some(TypeName::Type(array)) if self.registry[array].template.is_some() => {
                let element = self.require_storable(element, span);
                self.instantiate(array, &[element], span)
            }
            _ => {
                self.error(span, "the host provides no array type");
                TypeId::ERROR
            }
        }
    }

    fn instantiate(&mut self, template: TypeId, arguments: &[Type], span: Span) -> TypeId {
        if arguments.iter().any(|ty| ty.id == TypeId::ERROR) {
            return TypeId::ERROR;
        } else if arguments.iter().any(|ty| ty.is_void()) {
            self.error(span, "a template cannot be applied to `void`");
            return TypeId::ERROR;
        }
        let instance = self.registry.instantiate(template, arguments);
        if let Some(waiting) = &mut self.unvalidated_instances {
            waiting.push((instance, span));
        } else if !self.validate_instance(instance, span) {
            return TypeId::ERROR;
        }
        instance
    }

    /// Asks the template whether it accepts its arguments.
    pub(crate) fn validate_instance(&mut self, instance: TypeId, span: Span) -> bool {
        let Some((template, arguments)) = &self.registry[instance].instance_of else { return true };
        let check = self.registry[*template].template.as_ref().and_then(|template| template.check.as_ref());
        let Some(Err(reason)) = check.map(|check| check(self.registry, arguments)) else { return true };
        self.error(span, format!("there can be no `{}`: {reason}", self.type_name(Type::of(instance))));
        false
    }

    /// A parameter without its name and default.
    pub(crate) fn resolve_param(
        &mut self,
        scope: &Scope<'a>,
        ty: ast::TypeId,
        reference: Option<RefKind>,
        span: Span,
    ) -> Param {
        let ty = self.resolve_type(scope, ty);
        let passing = match reference {
            None => Passing::Value,
            Some(RefKind::In) => Passing::In,
            Some(RefKind::Out) => Passing::Out,
            Some(RefKind::InOut) => Passing::InOut,
        };
        let is_safe_reference = !ty.is_handle && self.supports_handles(ty.id) && self.registry.funcdef(ty.id).is_none();
        if ty.is_void() {
            self.error(span, "a parameter cannot be `void`");
            return Param::new(Type::ERROR, passing);
        } else if passing == Passing::InOut
            && !(is_safe_reference || self.options.unsafe_references || ty.id == TypeId::ERROR)
        {
            let message = format!("`&inout` is only for objects that can have handles, not `{}`", self.type_name(ty));
            self.report(Diagnostic::error(span, message).with_hint("write `&in` or `&out`"));
        }
        Param::new(ty, passing)
    }

    /// Gives `ty` if a variable can have it, or else reports why not and gives [`Type::ERROR`].
    pub(crate) fn require_storable(&mut self, ty: Type, span: Span) -> Type {
        if ty.is_handle || ty.id.primitive().is_some() {
            return ty;
        }
        let def = &self.registry[ty.id];
        let what = match def.kind {
            TypeKind::Void => {
                self.error(span, "nothing can be of type `void`");
                return Type::ERROR;
            }
            TypeKind::Interface => "an interface",
            TypeKind::Funcdef(_) => "a funcdef",
            TypeKind::Class if def.flags.is_abstract => "an abstract class",
            TypeKind::Class if self.unvalidated_instances.is_none() && def.constructors.is_empty() => {
                "without constructors"
            }
            TypeKind::Host if def.constructors.is_empty() && !def.flags.is_value => "only made by the host",
            _ => return ty,
        };
        let name = self.type_name(Type::of(ty.id));
        let diagnostic = Diagnostic::error(span, format!("`{name}` is {what}, so it cannot be instantiated"));
        self.report(diagnostic.with_hint(format!("use a handle: `{name}@`")));
        Type::ERROR
    }

    /// Reports a type that shared code may not use.
    pub(crate) fn require_shared(&mut self, id: TypeId, span: Span) {
        if !self.is_shared(id) {
            self.error(span, format!("shared code cannot use `{}`, which is not shared", self.type_name(Type::of(id))));
        }
    }

    pub(crate) fn is_shared(&self, id: TypeId) -> bool {
        let def = &self.registry[id];
        def.module.is_none() || def.flags.is_shared || matches!(def.kind, TypeKind::Funcdef(_))
    }

    /// Whether `T@` is a handle.
    pub(crate) fn supports_handles(&self, id: TypeId) -> bool {
        self.registry.is_object(Type::of(id)) && !self.registry[id].flags.is_value
    }

    pub(crate) fn acts_as_handle(&self, id: TypeId) -> bool {
        self.registry[id].flags.acts_as_handle
    }

    pub(crate) fn is_implicit_handle(&self, id: TypeId) -> bool {
        self.options.syntax.implicit_handles && self.registry[id].flags.is_implicit_handle
    }

    /// Whether the type can have fields and methods.
    #[inline]
    pub(crate) fn has_members(&self, id: TypeId) -> bool {
        use TypeKind::{Class, Host, Interface, Plain, String};
        id.primitive().is_none() && matches!(self.registry[id].kind, String | Plain | Host | Class | Interface)
    }
}

pub(crate) fn primitive_id(primitive: ast::Primitive) -> TypeId {
    match primitive {
        ast::Primitive::Void => TypeId::VOID,
        ast::Primitive::Bool => TypeId::BOOL,
        ast::Primitive::Int8 => TypeId::INT8,
        ast::Primitive::Int16 => TypeId::INT16,
        ast::Primitive::Int32 => TypeId::INT,
        ast::Primitive::Int64 => TypeId::INT64,
        ast::Primitive::Uint8 => TypeId::UINT8,
        ast::Primitive::Uint16 => TypeId::UINT16,
        ast::Primitive::Uint32 => TypeId::UINT,
        ast::Primitive::Uint64 => TypeId::UINT64,
        ast::Primitive::Float => TypeId::FLOAT,
        ast::Primitive::Double => TypeId::DOUBLE,
    }
}

/// Such as "1 type" or "2 types".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
