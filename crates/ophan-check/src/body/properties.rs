//! Properties, which become calls of `get_` and `set_` functions once their use is known, and indexing.

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncId, Type};

use super::BodyChecker;
use super::arguments::Arg;
use super::calls::Receiver;
use super::operand::{Bindings, Form, Operand};
use crate::declare::accessors_agree;
use crate::symbols::Functions;

#[derive(Debug)]
pub(super) struct Property {
    object: Option<Operand>,
    getter: Option<FuncId>,
    setter: Option<FuncId>,
    index: Index,
}

#[derive(Debug)]
enum Index {
    None,
    /// The brackets that follow the name will give it.
    Awaited,
    Given(Operand),
}

impl Property {
    pub(super) fn setter(&self) -> Option<FuncId> {
        self.setter
    }
}

impl BodyChecker<'_, '_> {
    fn takes_index(&self, accessor: FuncId) -> bool {
        let def = &self.cx.registry[accessor];
        def.signature.params.len() > usize::from(def.name.starts_with("set_"))
    }

    /// Before brackets, accessors without an index will do: the brackets then apply to what they give.
    pub(super) fn has_accessors_for(&self, accessors: &[FuncId], is_indexed: bool) -> bool {
        accessors.iter().any(|&accessor| is_indexed || !self.takes_index(accessor))
    }

    pub(super) fn property(
        &mut self,
        object: Option<Operand>,
        accessors: &[FuncId],
        is_indexed: bool,
        span: Span,
    ) -> Operand {
        let name = &self.cx.registry[accessors[0]].name[4..];
        if !self.has_accessors_for(accessors, is_indexed) {
            return self.fail(span, format!("the property `{name}` needs an index"));
        }
        let is_indexed = is_indexed && accessors.iter().any(|&accessor| self.takes_index(accessor));
        let is_const = object.as_ref().is_some_and(|object| object.ty.is_const);
        let [getters, setters] = ["get_", "set_"].map(|prefix| {
            let fits =
                |&id: &FuncId| self.cx.registry[id].name.starts_with(prefix) && self.takes_index(id) == is_indexed;
            self.prefer_constness(accessors.iter().copied().filter(fits).collect(), is_const)
        });
        if getters.len() > 1 || setters.len() > 1 {
            let (kind, several) = if getters.len() > 1 { ("get", &getters) } else { ("set", &setters) };
            let diagnostic =
                Diagnostic::error(span, format!("the property `{name}` has more than one `{kind}` accessor"));
            return self.reject(self.with_candidates(diagnostic, several));
        }
        let (getter, setter) = (getters.first().copied(), setters.first().copied());
        let registry = &self.cx.registry;
        let ty = match (getter, setter) {
            (Some(getter), Some(setter)) if !accessors_agree(&registry[getter], &registry[setter]) => {
                let diagnostic = Diagnostic::error(span, format!("the accessors of `{name}` disagree on its type"));
                return self.reject(self.with_candidates(diagnostic, &[getter, setter]));
            }
            (Some(getter), _) => registry[getter].signature.result,
            (None, _) => setter.map_or(Type::ERROR, |setter| self.setter_type(setter)),
        };
        let index = if is_indexed { Index::Awaited } else { Index::None };
        Operand::new(Form::Property(Box::new(Property { object, getter, setter, index })), ty, span)
    }

    pub(super) fn setter_type(&self, setter: FuncId) -> Type {
        self.cx.registry[setter].signature.params.last().map_or(Type::ERROR, |param| param.ty)
    }

    /// Calls the getter if the operand is a property, and leaves any other alone.
    #[inline(always)]
    pub(super) fn get_property(&mut self, operand: Operand) -> Operand {
        if matches!(operand.form, Form::Property(_)) { self.call_getter(operand) } else { operand }
    }

    fn call_getter(&mut self, operand: Operand) -> Operand {
        let Operand { form: Form::Property(property), span, is_explicit_handle, .. } = operand else { return operand };
        let value = self.read_property(*property, span);
        if is_explicit_handle && !value.is_error() { self.handle_of(value, span) } else { value }
    }

    fn read_property(&mut self, property: Property, span: Span) -> Operand {
        match property.getter {
            Some(getter) => self.call_accessor(getter, property, None, span),
            None => self.missing_accessor(&property, "get", "read", span),
        }
    }

    pub(super) fn set_property(&mut self, property: Property, value: Operand, span: Span) -> Operand {
        match property.setter {
            Some(setter) => self.call_accessor(setter, property, Some(value), span),
            None => self.missing_accessor(&property, "set", "assigned", span),
        }
    }

    /// `property op= value` evaluates the object once, and before the value.
    pub(super) fn modify_property(
        &mut self,
        property: Property,
        op: ast::BinaryOp,
        value: Operand,
        span: Span,
    ) -> Operand {
        let is_on_value = property.object.as_ref().is_some_and(|object| !self.cx.supports_handles(object.ty.id));
        let problem = match property {
            Property { index: Index::Given(_), .. } => "an indexed property",
            Property { getter: None, .. } | Property { setter: None, .. } => "a property that lacks `get` or `set`",
            _ if is_on_value && !self.is_field(&property) => "a property of a value type",
            _ => {
                let mut bindings = Bindings::new();
                let [read, written] = self.twice(property, &mut bindings, span);
                let current = self.read_property(read, span);
                let result = self.binary(op, current, value, span);
                let assignment = self.set_property(written, result, span);
                return self.within(bindings, assignment);
            }
        };
        let diagnostic = Diagnostic::error(span, format!("`{}=` cannot be used on {problem}", op.as_str()));
        self.reject(diagnostic.with_hint(format!("write it out: `x = x {} y`", op.as_str())))
    }

    /// Whether the property is a field of a host's object.
    pub(super) fn is_field(&self, property: &Property) -> bool {
        property.setter.is_some_and(|setter| self.cx.registry[setter].traits.is_field)
    }

    /// Replaces the value of such a field by what `compute` makes of it, and gives the old value or the new.
    pub(super) fn update_field(
        &mut self,
        property: Property,
        gives_old_value: bool,
        span: Span,
        compute: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let mut bindings = Bindings::new();
        let [read, written] = self.twice(property, &mut bindings, span);
        let old = self.read_property(read, span);
        let old = self.bind(old, &mut bindings);
        let current = self.variable(old, span);
        let new = compute(self, current);
        let new = self.bind(new, &mut bindings);
        let value = self.variable(new, span);
        let assignment = self.set_property(written, value, span);
        let effects = vec![self.node(assignment)];
        let result = self.sequence(effects, if gives_old_value { old } else { new }, span);
        self.within(bindings, result)
    }

    /// Two uses of a property without an index, whose object is evaluated once.
    fn twice(&mut self, property: Property, bindings: &mut Bindings, span: Span) -> [Property; 2] {
        let Property { object, getter, setter, .. } = property;
        let object = object.map(|object| self.bind(object, bindings));
        [(); 2].map(|()| Property {
            object: object.map(|local| self.variable(local, span)),
            getter,
            setter,
            index: Index::None,
        })
    }

    fn missing_accessor(&mut self, property: &Property, kind: &str, action: &str, span: Span) -> Operand {
        let Some(other) = property.getter.or(property.setter) else { return Operand::error(span) };
        let name = &self.cx.registry[other].name[4..];
        let diagnostic = Diagnostic::error(
            span,
            format!("the property `{name}` has no `{kind}` accessor, so it cannot be {action}"),
        );
        self.reject(self.cx.with_declaration(diagnostic, other, "its only accessor"))
    }

    fn call_accessor(&mut self, accessor: FuncId, property: Property, value: Option<Operand>, span: Span) -> Operand {
        let index = if let Index::Given(index) = property.index { Some(index) } else { None };
        let args = index.into_iter().chain(value).map(Arg::positional).collect();
        self.call_overloaded(&[accessor], property.object.map_or(Receiver::None, Receiver::Last), args, span)
    }

    /// `object[args]`
    pub(super) fn index(&mut self, object: ast::ExprId, args: &[ast::Argument], span: Span) -> Operand {
        let object = self.expr_before(object, true);
        let span = Span { start: object.span.end.min(span.end), ..span };
        let mut args = self.arguments(args);
        if let Some(named) = args.iter().find(|arg| arg.name.is_some()) {
            return self.fail(named.value.span, "an index cannot be named");
        }
        let mut property = match &object.form {
            Form::Property(property) if matches!(property.index, Index::Awaited) => object,
            _ => {
                let object = self.read(object);
                let (methods, accessors) = self.index_operators(&object);
                if object.is_error() || self.cx.orphans.contains(&object.ty.id) {
                    return Operand::error(span);
                } else if accessors.is_empty() && methods.is_empty() {
                    return self.fail(span, format!("{} cannot be indexed", self.describe(&object)));
                } else if accessors.is_empty() || methods.iter().any(|&method| self.is_callable_on(method, &object)) {
                    return self.call_overloaded(&methods, Receiver::Last(object), args, span);
                }
                self.property(Some(object), &accessors, true, span)
            }
        };
        match (&mut property.form, args.pop()) {
            (Form::Property(inner), Some(index)) if args.is_empty() => inner.index = Index::Given(index.value),
            (Form::Property(_), _) => return self.fail(span, "an indexed property takes exactly one index"),
            _ => {}
        }
        property
    }

    fn index_operators(&self, object: &Operand) -> (Functions, Functions) {
        let members = self.cx.members(object.ty.id);
        let Some(member) = members.get("opIndex") else { return Default::default() };
        let mut accessors = self.cx.usable_accessors(&member.accessors, None);
        accessors.retain(|accessor| self.takes_index(*accessor));
        (Functions::from_slice(&member.methods), accessors)
    }
}
