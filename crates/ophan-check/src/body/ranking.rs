//! Finds out whether an operand converts to a type, how, and at what cost.
//!
//! Nothing here builds a node or reports an error, so overload resolution can try every candidate.

use ophan_types::{FuncId, Param, Passing, Primitive, Signature, Type, TypeId, TypeKind};
use smallvec::SmallVec;

use super::BodyChecker;
use super::operand::{Form, Operand};
use crate::members::is_same_signature;
use crate::symbols::Functions;

/// The manual's order of conversions. The costs of a call's arguments are added up.
pub(super) mod cost {
    pub const NONE: u32 = 0;
    pub const TO_CONST: u32 = 1;
    pub const ENUM_SAME_SIZE: u32 = 2;
    pub const ENUM_OTHER_SIZE: u32 = 3;
    pub const WIDEN: u32 = 4;
    pub const NARROW: u32 = 5;
    pub const TO_UNSIGNED: u32 = 6;
    pub const TO_SIGNED: u32 = 7;
    pub const TO_REAL: u32 = 8;
    pub const TO_INTEGER: u32 = 9;
    pub const REFERENCE_CAST: u32 = 10;
    pub const OBJECT_TO_NUMBER: u32 = 12;
    pub const TO_OBJECT: u32 = 14;
    pub const TO_ANY: u32 = 16;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Implicit,
    /// `Type(operand)`
    Conversion,
    /// `cast<Type>(operand)`
    Cast,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub ty: Type,
    pub passing: Passing,
    pub request: Request,
    /// Whether a new object may be made. The argument of a converting constructor is not itself constructed.
    pub may_construct: bool,
}

impl Target {
    pub(super) fn value(ty: Type) -> Self {
        Self::parameter(ty, Passing::Value)
    }

    pub(super) fn parameter(ty: Type, passing: Passing) -> Self {
        Self { ty, passing, request: Request::Implicit, may_construct: passing != Passing::InOut }
    }

    pub(super) fn explicit(ty: Type, request: Request) -> Self {
        Self { request, ..Self::value(ty) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub step: Step,
    pub cost: u32,
}

/// What gives the operand the target's type. A change between handle and object, or of `const`, follows any of them.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The operand is the same thing seen as another type, or gets its type from the target.
    Direct,
    Number,
    Downcast,
    Function(FuncId),
    Delegate(FuncId),
    /// `opCast` or `opImplCast`, which a null handle skips.
    Cast(FuncId),
    /// `opConv` or `opImplConv`.
    Conversion(FuncId),
    Constructor(FuncId),
}

const fn plan(step: Step, cost: u32) -> Plan {
    Plan { step, cost }
}

impl BodyChecker<'_, '_> {
    pub(super) fn plan(&self, from: &Operand, to: Target) -> Option<Plan> {
        let registry = &self.cx.registry;
        let direct = |is_possible: bool, cost| is_possible.then_some(plan(Step::Direct, cost));
        if from.is_error() || to.ty.id == TypeId::ERROR {
            return direct(true, cost::NONE);
        } else if to.ty.id == TypeId::ANY {
            let is_bound_method = matches!(from.form, Form::Method(..)) && self.cx.options.bound_method_delegates;
            return direct(
                !from.ty.is_void() || is_bound_method || matches!(from.form, Form::Functions(_) | Form::Lambda(..)),
                cost::TO_ANY,
            );
        }
        let funcdef = registry.funcdef(to.ty.id);
        match &from.form {
            Form::List(_) => direct(registry[to.ty.id].list.is_some(), cost::NONE),
            Form::Lambda(_, params) if let Some(funcdef) = funcdef => {
                direct(lambda_fits(params, funcdef), cost::TO_CONST)
            }
            Form::EnumValues(values) => direct(values.iter().any(|&(id, _)| id == to.ty.id), cost::NONE),
            Form::Method(object, methods) => {
                let is_allowed = to.request == Request::Conversion || self.cx.options.bound_method_delegates;
                let method = self.delegate_target(object, methods, funcdef.filter(|_| is_allowed)?)?;
                Some(plan(Step::Delegate(method), cost::TO_OBJECT))
            }
            Form::Functions(functions) if funcdef.is_some() => {
                let &function = functions
                    .iter()
                    .find(|&&id| funcdef.is_some_and(|to| is_same_signature(&registry[id].signature, to)))?;
                Some(plan(Step::Function(function), cost::REFERENCE_CAST))
            }
            _ if from.is_null() && to.ty.is_handle => direct(true, cost::REFERENCE_CAST),
            _ if from.is_null() => self.plan_constructor(from, to).filter(|_| self.cx.acts_as_handle(to.ty.id)),
            Form::Functions(_) | Form::Lambda(..) => self.plan_constructor(from, to),
            _ if from.ty.is_void() => None,
            _ if registry.primitive(to.ty.id).is_some() => self.plan_number(from, to),
            _ if registry.primitive(from.ty.id).is_some() => self.plan_constructor(from, to),
            _ => self.plan_object(from, to),
        }
    }

    fn plan_number(&self, from: &Operand, to: Target) -> Option<Plan> {
        if self.cx.registry.primitive(from.ty.id).is_some() {
            return Some(plan(Step::Number, self.number_cost(from.ty.id, to.ty.id, to.request)?));
        } else if from.is_explicit_handle || !self.cx.members(from.ty.id).converts {
            return None;
        }
        // Between two that give the same number, the one that is declared first wins.
        let mut methods = self.conversion_methods(from, "opConv", "opImplConv", to.request == Request::Conversion);
        methods.sort_unstable();
        let returning = |id: TypeId| self.best_conversion(&methods, from, |signature| gives(signature, id));
        let nearest = match self.cx.registry[to.ty.id].kind {
            TypeKind::Primitive(primitive) => nearest_numbers(primitive).find_map(|near| returning(near.id())),
            _ => returning(to.ty.id),
        };
        let rest =
            nearest.and_then(|id| self.number_cost(self.cx.registry[id].signature.result.id, to.ty.id, to.request));
        let method = nearest.or_else(|| self.best_conversion(&methods, from, gives_anything))?;
        Some(plan(Step::Conversion(method), cost::OBJECT_TO_NUMBER + rest.unwrap_or(cost::NONE)))
    }

    pub(super) fn number_cost(&self, from_id: TypeId, to_id: TypeId, request: Request) -> Option<u32> {
        let (from, to) = (self.cx.registry.primitive(from_id)?, self.cx.registry.primitive(to_id)?);
        let (is_from_enum, is_to_enum) = (from.id() != from_id, to.id() != to_id);
        Some(match (from.is_float(), to.is_float()) {
            _ if from_id == to_id => cost::NONE,
            _ if from == Primitive::Bool || to == Primitive::Bool => return None,
            _ if is_to_enum && request != Request::Conversion => return None,
            (true, false) => cost::TO_INTEGER,
            (false, true) => cost::TO_REAL,
            _ if from.is_signed() && to.is_unsigned() => cost::TO_UNSIGNED,
            _ if from.is_unsigned() && to.is_signed() => cost::TO_SIGNED,
            _ if is_from_enum && from == to => cost::ENUM_SAME_SIZE,
            _ if is_from_enum => cost::ENUM_OTHER_SIZE,
            _ if to.size() > from.size() => cost::WIDEN,
            _ => cost::NARROW,
        })
    }

    fn plan_object(&self, from: &Operand, to: Target) -> Option<Plan> {
        let registry = &self.cx.registry;
        let finish =
            |step, cost, ty: Type, is_explicit| Some(plan(step, cost + self.qualifier_cost(ty, is_explicit, to)?));
        let through = |step, cost, method: FuncId| {
            let signature = &registry[method].signature;
            finish(step, cost, if gives_anything(signature) { to.ty } else { signature.result }, false)
        };
        let is_same_funcdef = || {
            registry.funcdef(from.ty.id).zip(registry.funcdef(to.ty.id)).is_some_and(|(a, b)| is_same_signature(a, b))
        };
        if from.ty.id == to.ty.id {
            return finish(Step::Direct, cost::NONE, from.ty, from.is_explicit_handle);
        } else if is_same_funcdef()
            || registry.is_subtype(from.ty.id, to.ty.id)
            || self.cx.orphans.contains(&from.ty.id)
        {
            return finish(Step::Direct, cost::REFERENCE_CAST, from.ty, from.is_explicit_handle);
        }

        let casts = self.conversion_methods(from, "opCast", "opImplCast", to.request == Request::Cast);
        let cast = self.best_conversion(&casts, from, |signature| gives(signature, to.ty.id));
        if let Some(method) =
            cast.or_else(|| self.best_conversion(&casts, from, gives_anything).filter(|_| to.ty.is_handle))
        {
            return through(Step::Cast(method), cost::REFERENCE_CAST, method);
        } else if to.request == Request::Cast
            && (registry[from.ty.id].module.is_some() || registry.is_subtype(to.ty.id, from.ty.id))
            && self.cx.has_members(from.ty.id)
        {
            return finish(Step::Downcast, cost::REFERENCE_CAST, from.ty, from.is_explicit_handle);
        } else if !to.may_construct {
            return None;
        } else if self.cx.acts_as_handle(to.ty.id)
            && let Some(plan) = self.plan_constructor(from, to)
        {
            return Some(plan);
        }

        let conversions = self.conversion_methods(from, "opConv", "opImplConv", to.request == Request::Conversion);
        let conversion = self.best_conversion(&conversions, from, |signature| gives(signature, to.ty.id));
        match conversion.or_else(|| self.best_conversion(&conversions, from, gives_anything)) {
            Some(method) => through(Step::Conversion(method), cost::TO_OBJECT, method),
            None if self.cx.has_members(from.ty.id) => self.plan_constructor(from, to),
            None => None,
        }
    }

    /// The cost of going between handle and object, and of adding `const` or copying to lose it.
    fn qualifier_cost(&self, from: Type, is_explicit_handle: bool, to: Target) -> Option<u32> {
        match (from.is_const, to.ty.is_const) {
            _ if is_explicit_handle && from.is_handle && !to.ty.is_handle => None,
            (true, false) if to.ty.is_handle || to.passing == Passing::InOut => None,
            (true, false) => self.can_copy(to.ty.id).then_some(cost::TO_OBJECT),
            (false, true) if to.ty.is_handle || to.passing != Passing::Value => Some(cost::TO_CONST),
            _ => Some(cost::NONE),
        }
    }

    /// A number is only converted by a constructor that takes a number.
    fn plan_constructor(&self, from: &Operand, to: Target) -> Option<Plan> {
        let registry = &self.cx.registry;
        let is_number = |id| registry.primitive(id).is_some();
        let rank = |&constructor: &FuncId| {
            let def = &registry[constructor];
            let [param] = &def.signature.params[..] else { return None };
            let is_allowed = (to.request == Request::Conversion || !def.traits.is_explicit)
                && param.passing != Passing::Out
                && (is_number(param.ty.id) || !is_number(from.ty.id));
            let inner = Target { may_construct: false, ..Target::parameter(param.ty, param.passing) };
            Some((is_allowed.then(|| self.plan(from, inner))??.cost, constructor))
        };
        let constructors = registry[to.ty.id].constructors.iter().filter(|_| to.may_construct);
        let mut ranked: SmallVec<[_; 4]> = constructors.filter_map(rank).collect();
        ranked.sort_unstable();
        match ranked[..] {
            [(best, _), (next, _), ..] if best == next => None,
            [(best, constructor), ..] => Some(plan(Step::Constructor(constructor), cost::TO_OBJECT + best)),
            [] => None,
        }
    }

    /// The implicit methods come last, so that an explicit one wins over them.
    pub(super) fn conversion_methods(
        &self,
        from: &Operand,
        explicit: &str,
        implicit: &str,
        is_explicit: bool,
    ) -> Functions {
        let members = self.cx.members(from.ty.id);
        if !members.converts {
            return Functions::new();
        }
        let names = is_explicit.then_some(explicit).into_iter().chain([implicit]);
        names.filter_map(|name| members.get(name)).flat_map(|member| &member.methods).copied().collect()
    }

    /// Only a cast respects `const` strictly: reading a const `dictionaryValue` depends on that.
    fn best_conversion(&self, methods: &[FuncId], from: &Operand, fits: impl Fn(&Signature) -> bool) -> Option<FuncId> {
        if methods.is_empty() {
            return None;
        }
        let is_usable = |&id: &FuncId| {
            let def = &self.cx.registry[id];
            let is_cast = def.name.ends_with("Cast") && def.signature.params.is_empty();
            fits(&def.signature) && (!is_cast || self.is_callable_on(id, from))
        };
        self.prefer_constness(methods.iter().copied().filter(is_usable).collect(), from.ty.is_const).first().copied()
    }

    pub(super) fn can_copy(&self, id: TypeId) -> bool {
        let behaviours = self.cx.registry[id].behaviours;
        !self.cx.registry.is_object(Type::of(id))
            || behaviours.copy_constructor.is_some()
            || behaviours.default_constructor.is_some() && behaviours.assign.is_some()
    }
}

/// Whether a conversion method has the form `T name()`.
fn gives(signature: &Signature, id: TypeId) -> bool {
    signature.params.is_empty() && signature.result.id == id
}

/// Whether it has the form `void name(?&out)`.
pub(super) fn gives_anything(signature: &Signature) -> bool {
    matches!(&signature.params[..], [param] if param.ty.id == TypeId::ANY && param.passing == Passing::Out)
}

fn lambda_fits(params: &[Option<(Type, Passing)>], funcdef: &Signature) -> bool {
    let fits = |(written, param): (&Option<(Type, Passing)>, &Param)| {
        written.is_none_or(|(ty, passing)| ty.id == TypeId::ERROR || (ty, passing) == (param.ty, param.passing))
    };
    params.len() == funcdef.params.len() && params.iter().zip(&funcdef.params).all(fits)
}

/// The types that an object's conversion method may return for it to give `wanted`, best first.
pub(super) fn nearest_numbers(wanted: Primitive) -> impl Iterator<Item = Primitive> {
    let distance = |other: Primitive| {
        // Among integers, the narrowest that loses nothing; otherwise the widest.
        let is_lossless = wanted.is_integer() && other.is_integer() && other.size() >= wanted.size();
        let by_size = if is_lossless { other.size() } else { 32 - other.size() };
        (other != wanted, other.is_float() != wanted.is_float(), by_size, other.is_unsigned() != wanted.is_unsigned())
    };
    let mut all = Primitive::ALL;
    all.sort_by_key(|&other| distance(other));
    all.into_iter().filter(move |&other| (other == Primitive::Bool) == (wanted == Primitive::Bool))
}
