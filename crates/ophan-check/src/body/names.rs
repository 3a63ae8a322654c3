//! What a name, or `object.name`, means in an expression.

use ophan_syntax::ast::{Ident, Path};
use ophan_syntax::{Diagnostic, Span, Symbol as Word};
use ophan_types::{Access, GlobalId, Primitive, Type, TypeId, numeric};
use smallvec::{SmallVec, smallvec};

use super::BodyChecker;
use super::operand::{Form, Operand, Storage};
use crate::analysis::Target;
use crate::declare::Dependency;
use crate::lookup::{LookupError, Symbol};
use crate::symbols::{EnumValue, Functions, TypeName};
use crate::tree::ExprKind;

pub(super) enum Meaning {
    Operand(Operand),
    Type(TypeId),
    /// The methods that `Base::name` means, which are called without virtual dispatch.
    BaseMethods(Functions),
}

impl BodyChecker<'_, '_> {
    pub(super) fn name(&mut self, path: &Path, span: Span, is_indexed: bool) -> Operand {
        if let Some(local) = self.local(path, span) {
            return local;
        }
        match self.outer_meaning(path, span, is_indexed) {
            Meaning::Operand(operand) => self.without_template_arguments(operand, path),
            Meaning::Type(TypeId::ERROR) => Operand::error(span),
            Meaning::Type(_) => self.fail(span, format!("`{}` is a type, not a value", self.scope.path_text(path))),
            Meaning::BaseMethods(_) => self.needs_object(path, span),
        }
    }

    fn without_template_arguments(&mut self, mut operand: Operand, path: &Path) -> Operand {
        if let Form::Functions(functions) = &mut operand.form
            && !self.instantiate_functions(functions, &path.template_args, path.name.span)
        {
            return Operand::error(operand.span);
        }
        operand
    }

    /// Locals come first, then the members of `this`, then the namespaces. A default argument sees only the last.
    pub(super) fn meaning(&mut self, path: &Path, span: Span, is_indexed: bool) -> Meaning {
        self.local(path, span).map_or_else(|| self.outer_meaning(path, span, is_indexed), Meaning::Operand)
    }

    fn sees_own_names(&self, path: &Path) -> bool {
        !path.global && path.scope.is_empty() && self.open_defaults.is_empty()
    }

    #[inline(always)]
    fn local(&mut self, path: &Path, span: Span) -> Option<Operand> {
        if !self.sees_own_names(path) {
            return None;
        }
        self.offer_own_names(path.name.span);
        let variable = self.locals.find(path.name.symbol)?;
        self.observe_local(path.name.span, variable.local);
        Some(match variable.constant {
            Some(bits) => Operand::constant(self.body[variable.local].ty.id, bits, span),
            None => self.variable(variable.local, span),
        })
    }

    /// The meaning of a name that is not a local's.
    fn outer_meaning(&mut self, path: &Path, span: Span, is_indexed: bool) -> Meaning {
        if self.sees_own_names(path) {
            if let Some(member) = self.own_member(path.name, is_indexed) {
                return Meaning::Operand(member);
            } else if let Some(child) =
                self.scope.class.and_then(|class| self.cx.child_type(class, self.text(path.name)))
            {
                self.cx.observe(path.name.span, |_| Target::Type(child));
                return Meaning::Type(child);
            }
        }
        Meaning::Operand(match self.cx.find_symbol(&self.scope, path, self.function) {
            Ok(Symbol::Global(id)) => self.global(id, span),
            Ok(Symbol::Functions(functions)) => Operand::untyped(Form::Functions(functions), span),
            Ok(Symbol::Accessors(accessors)) => self.property(None, &accessors, is_indexed, span),
            Ok(Symbol::EnumValues(values)) => self.enum_values(&values, span),
            Ok(Symbol::Type(TypeName::Type(id))) => {
                return Meaning::Type(self.cx.apply_template(&self.scope, id, &path.template_args, span));
            }
            Ok(Symbol::Member(owner)) => {
                let methods = self.cx.methods_named(owner, self.text(path.name));
                if !methods.is_empty()
                    && self.scope.class.is_some_and(|class| self.cx.registry.lineage(class).any(|id| id == owner))
                {
                    return Meaning::BaseMethods(methods);
                }
                self.needs_object(path, span)
            }
            Ok(Symbol::Type(TypeName::Mixin(_))) | Err(LookupError::Unknown) => self.unknown_name(path, span),
            Err(LookupError::Reported) => Operand::error(span),
        })
    }

    fn needs_object(&mut self, path: &Path, span: Span) -> Operand {
        self.fail(
            span,
            format!(
                "`{}` is a member, so it needs an object: write `object.{}`",
                self.scope.path_text(path),
                self.text(path.name)
            ),
        )
    }

    fn unknown_name(&mut self, path: &Path, span: Span) -> Operand {
        if self.scope.class.is_some_and(|class| self.cx.orphans.contains(&class)) {
            return Operand::error(span);
        }
        let is_bare = path.scope.is_empty() && self.cx.diagnostics.len() <= ophan_syntax::MAX_DIAGNOSTICS;
        let members = self.scope.class.filter(|_| is_bare).map(|class| self.cx.members(class));
        let ast = self.scope.ast;
        // A default argument cannot use the caller's locals, and may stand in another tree than their names.
        let sees_locals = is_bare && self.sees_own_names(path);
        let locals = sees_locals.then(|| self.locals.names().map(|name| &ast[name])).into_iter().flatten();
        let members = members.iter().flat_map(|members| members.keys()).map(String::as_str);
        let nearby: Vec<&str> = members.chain(locals).collect();
        self.cx.report_unknown(&self.scope, path, "variable, function or type", |_| true, nearby.into_iter());
        Operand::error(span)
    }

    fn global(&mut self, id: GlobalId, span: Span) -> Operand {
        if self.cx.unresolved.blocks(Dependency::Global(id), span) {
            return Operand::error(span);
        }
        let def = &self.cx.registry[id];
        match def.constant {
            Some(bits) => Operand::constant(def.ty.id, bits, span),
            None if self.is_shared && def.module.is_some() => {
                self.fail(span, format!("shared code cannot use the global variable `{}`", def.name))
            }
            None => self.make(ExprKind::Global(id), def.ty, Storage::Lasting, span),
        }
    }

    /// In an enum's own initialisers, its values come before those of others.
    fn enum_values(&mut self, values: &[EnumValue], span: Span) -> Operand {
        let own = values.iter().filter(|value| Some(value.ty) == self.enclosing_enum);
        let resolved = values.iter().filter(|&&value| !self.cx.unresolved.contains(Dependency::EnumValue(value)));
        let mut chosen: SmallVec<[_; 2]> = resolved.collect();
        if let Some(own) = own.clone().find(|own| chosen.contains(own)) {
            chosen = smallvec![own];
        }
        let bits = |value: &EnumValue| {
            let underlying = self.cx.registry.primitive(value.ty).unwrap_or(Primitive::Int);
            (value.ty, numeric::from_integer(underlying, self.cx.enum_number(*value)))
        };
        match chosen[..] {
            [] => {
                self.cx.unresolved.blocks(Dependency::EnumValue(values[0]), span);
                Operand::error(span)
            }
            [value] => Operand::constant(value.ty, bits(value).1, span),
            _ => Operand::untyped(Form::EnumValues(chosen.into_iter().map(bits).collect()), span),
        }
    }

    /// `this`, or a member of it that is named alone.
    fn own_member(&mut self, name: Ident, is_indexed: bool) -> Option<Operand> {
        let (class, span) = (self.scope.class?, name.span);
        if name.symbol == Word::THIS {
            self.cx.observe(span, |_| Target::This(class));
            return self.this(span);
        }
        let members = self.cx.members(class);
        let member = members.get(self.text(name))?;
        self.cx.observe_member(span, class, member, self.function);
        let accessors = self.cx.usable_accessors(&member.accessors, self.function);
        if !accessors.is_empty() {
            let this = self.this(span);
            Some(self.property(this, &accessors, is_indexed, span))
        } else if let Some(index) = member.index {
            let field = &self.cx.registry[class].fields[index as usize];
            if field.access == Access::Private && field.owner != class && !self.cx.options.is_privileged() {
                return Some(self.hidden_field(class, index, span));
            }
            self.note_field_use(index, span);
            let this = self.this(span)?;
            Some(self.field(this, index, span))
        } else if !member.methods.is_empty() {
            Some(Operand::untyped(
                Form::Method(Box::new(self.this(span)?), Functions::from_slice(&member.methods)),
                span,
            ))
        } else {
            None
        }
    }

    pub(super) fn member(&mut self, object: Operand, name: Ident, is_indexed: bool) -> Operand {
        let (id, text, span) = (object.ty.id, self.text(name), name.span);
        if object.is_error() {
            return object;
        }
        let members = self.cx.members(id);
        self.offer_members(span, id);
        if let Some(member) = members.get(text).filter(|_| self.cx.has_members(id)) {
            self.cx.observe_member(span, id, member, None);
            let accessors = self.cx.usable_accessors(&member.accessors, None);
            if self.has_accessors_for(&accessors, is_indexed) {
                return self.property(Some(object), &accessors, is_indexed, span);
            } else if let Some(index) = member.index {
                let is_public = self.cx.registry[id].fields[index as usize].access == Access::Public;
                let is_visible = is_public || self.scope.class == Some(id) || self.cx.options.is_privileged();
                return if is_visible { self.field(object, index, span) } else { self.hidden_field(id, index, span) };
            } else if !member.methods.is_empty() {
                return Operand::untyped(Form::Method(Box::new(object), Functions::from_slice(&member.methods)), span);
            } else if !accessors.is_empty() {
                return self.property(Some(object), &accessors, is_indexed, span);
            }
        }
        if self.cx.orphans.contains(&id) {
            return Operand::error(span);
        }
        let diagnostic =
            Diagnostic::error(span, format!("`{}` has no member named `{text}`", self.cx.type_name(Type::of(id))));
        let diagnostic = match members.get(text).and_then(|member| member.accessors.first()) {
            Some(&accessor) => self.cx.with_declaration(diagnostic, accessor, "this is not marked `property`"),
            None => self.cx.with_suggestion(diagnostic, text, members.keys().map(String::as_str)),
        };
        self.reject(diagnostic)
    }

    fn hidden_field(&mut self, id: TypeId, index: u32, span: Span) -> Operand {
        let field = &self.cx.registry[id].fields[index as usize];
        let access = if field.access == Access::Private { "private" } else { "protected" };
        let owner = self.cx.type_name(Type::of(field.owner));
        let mut diagnostic = Diagnostic::error(span, format!("`{}` is a {access} field of `{owner}`", field.name));
        if let Some(declared) = self.cx.field_span(field.owner, index as usize) {
            diagnostic = diagnostic.with_secondary(declared, "declared here");
        }
        self.reject(diagnostic)
    }

    /// A const object's handles cannot be changed, but their objects can.
    pub(super) fn field(&mut self, object: Operand, index: u32, span: Span) -> Operand {
        let mut ty = self.cx.registry[object.ty.id].fields[index as usize].ty;
        *(if ty.is_handle { &mut ty.is_const_handle } else { &mut ty.is_const }) |= object.ty.is_const;
        let storage = self.storage_within(&object);
        let object = self.node(object);
        self.make(ExprKind::Field { object, index }, ty, storage, span)
    }

    /// The storage of a field or element of `whole`.
    pub(super) fn storage_within(&self, whole: &Operand) -> Storage {
        if self.cx.registry.is_object(Type::of(whole.ty.id)) { Storage::Lasting } else { whole.storage().part() }
    }
}
