//! The description through which bindings handle values of a type that they do not know.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::ptr::NonNull;

use ophan_types::numeric::{self, Comparison};
use ophan_types::{Behaviours, FuncId, Passing, Primitive, Signature, Type, TypeKind};
use smallvec::SmallVec;

use crate::layout::{Layout, Part};
use crate::link::Link;
use crate::{Class, Delegate, Exception, Fault, Function, Object, Runtime, ScriptString, Value, ValueRef};

/// How the values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[deny(missing_docs)]
pub enum Family {
    /// `void`, and the parameters of templates.
    Nothing,
    /// A primitive type or an enum.
    Number(#[doc(hidden)] Primitive),
    /// A bound type that is only numbers.
    Plain,
    /// `string`
    String,
    /// Also the type of `null`.
    Handle,
    /// A script class or a bound type, without `@`.
    Object,
}

/// What is needed to call a method that takes its own type.
#[derive(Clone)]
struct Operator {
    function: Link<Function>,
    passing: Passing,
    returns_reference: bool,
}

/// A type, with its `const` and its `@`, and what can be done with values of it.
pub struct TypeInfo {
    runtime: NonNull<Runtime>,
    ty: Type,
    family: Family,
    layout: Layout,
    behaviours: Behaviours,
    signature: Option<Signature>,
    class: OnceCell<Option<Link<Class>>>,
    arguments: OnceCell<Box<[Link<TypeInfo>]>>,
    default_constructor: OnceCell<Link<Function>>,
    /// `opAssign`, `opEquals` and `opCmp`, for objects of this very class.
    operators: [OnceCell<Operator>; 3],
    /// How many [`Value`]s have this type. They keep it, and its runtime, allocated.
    pub(crate) pins: Cell<usize>,
}

#[deny(missing_docs)]
impl TypeInfo {
    pub(crate) fn new(runtime: &Runtime, ty: Type) -> Self {
        let registry = runtime.registry();
        let def = &registry[ty.id];
        let family = match def.kind {
            _ if ty.is_handle => Family::Handle,
            TypeKind::Null | TypeKind::Funcdef(_) => Family::Handle,
            TypeKind::Primitive(number) | TypeKind::Enum { underlying: number, .. } => Family::Number(number),
            TypeKind::Plain => Family::Plain,
            TypeKind::String => Family::String,
            TypeKind::Host | TypeKind::Class | TypeKind::Interface => Family::Object,
            TypeKind::Void | TypeKind::Any | TypeKind::Error | TypeKind::Parameter(_) => Family::Nothing,
        };
        Self {
            runtime: runtime.into(),
            ty,
            family,
            layout: Layout::of(&registry, ty),
            behaviours: def.behaviours,
            signature: if let TypeKind::Funcdef(signature) = &def.kind { Some(signature.clone()) } else { None },
            class: OnceCell::new(),
            arguments: OnceCell::new(),
            default_constructor: OnceCell::new(),
            operators: Default::default(),
            pins: Cell::new(0),
        }
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.pins.get() > 0
    }

    #[inline]
    pub(crate) fn runtime(&self) -> &Runtime {
        // SAFETY: the runtime owns its descriptions.
        unsafe { self.runtime.as_ref() }
    }

    #[doc(hidden)]
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// As a script writes it.
    pub fn name(&self) -> String {
        self.runtime().registry().type_name(self.ty)
    }

    /// How its values are held.
    #[inline]
    pub fn family(&self) -> Family {
        self.family
    }

    #[doc(hidden)]
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    #[doc(hidden)]
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.layout.parts.len()
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_counted(&self) -> bool {
        matches!(self.family, Family::String | Family::Handle | Family::Object)
    }

    #[doc(hidden)]
    pub fn behaviours(&self) -> &Behaviours {
        &self.behaviours
    }

    /// A funcdef's.
    #[doc(hidden)]
    pub fn signature(&self) -> Option<&Signature> {
        self.signature.as_ref()
    }

    /// The class of this type's own objects, if it is a script class or a host type.
    #[doc(hidden)]
    #[inline]
    pub fn class(&self) -> Option<&Class> {
        self.class.get_or_init(|| self.runtime().class(self.ty.id).map(Link::new)).as_deref()
    }

    /// An argument of this instance of a template.
    ///
    /// # Panics
    /// If it has no such argument.
    #[inline]
    pub fn argument(&self, index: usize) -> &TypeInfo {
        let link_all = || {
            let runtime = self.runtime();
            let instance_of = &runtime.registry()[self.ty.id].instance_of;
            instance_of.iter().flat_map(|(_, all)| all).map(|&ty| Link::new(runtime.type_info(ty))).collect()
        };
        &self.arguments.get_or_init(link_all)[index]
    }

    /// Whether a handle of this type may point to `object`.
    #[inline]
    pub fn is_type_of(&self, object: &Object) -> bool {
        std::ptr::eq(object.runtime(), self.runtime())
            && match &self.signature {
                None => object.class().is_subtype_of(self.ty.id),
                Some(signature) => self.is_delegate_with(object, signature),
            }
    }

    #[inline(never)]
    fn is_delegate_with(&self, object: &Object, signature: &Signature) -> bool {
        Delegate::of(object)
            .is_some_and(|delegate| self.runtime().registry()[delegate.function().id()].signature.matches(signature))
    }

    /// Refuses a value that a place of this type cannot hold. Whether it is `const` is the caller's concern.
    #[inline(always)]
    pub fn check_accepts(&self, value: ValueRef<'_>) -> Result<(), Exception> {
        let given = value.type_info();
        if given.ty.id == self.ty.id && given.runtime == self.runtime { Ok(()) } else { self.check_pointer(value) }
    }

    fn check_pointer(&self, value: ValueRef<'_>) -> Result<(), Exception> {
        let (given, is_pointer) = (value.type_info(), |family| matches!(family, Family::Handle | Family::Object));
        let fits =
            is_pointer(self.family) && is_pointer(given.family) && value.object().is_none_or(|o| self.is_type_of(o));
        if fits { Ok(()) } else { Err(self.mismatch(given)) }
    }

    #[cold]
    fn mismatch(&self, given: &Self) -> Exception {
        Exception::new(format!("Expected a value of type '{}', not '{}'", self.name(), given.name()))
    }

    /// # Safety
    /// `at` must point to a value of this type.
    #[inline(always)]
    pub(crate) unsafe fn load(&self, at: *const u8) -> Value {
        // SAFETY: the caller's promise, and no script runs.
        unsafe { self.peek(at, |value| value.to_value()) }
    }

    /// Shows `look` a value without taking a count of it.
    ///
    /// # Safety
    /// `at` must point to a value of this type, and what that refers to must stay alive.
    #[inline(always)]
    pub(crate) unsafe fn peek<R>(&self, at: *const u8, look: impl FnOnce(ValueRef<'_>) -> R) -> R {
        let (one, many): ([u64; 1], SmallVec<[u64; 4]>);
        // SAFETY: the layout says where its parts are.
        unsafe {
            let read = |part: &Part| part.scalar.read(at.add(part.offset as usize));
            let slots: &[u64] = if let [only] = &self.layout.parts[..] {
                one = [if self.is_counted() { at.cast::<u64>().read() } else { read(only) }];
                &one
            } else {
                many = self.layout.parts.iter().map(read).collect();
                &many
            };
            look(ValueRef::new(self, slots))
        }
    }

    /// Overwrites a value, and then releases the old one.
    ///
    /// # Safety
    /// `at` must point to a value of this type, which must accept `value`.
    #[inline(always)]
    pub(crate) unsafe fn store(&self, at: *mut u8, value: ValueRef<'_>) {
        // SAFETY: the layout says where its parts are.
        unsafe {
            if self.is_counted() {
                return drop(at.cast::<Option<Object>>().replace(Object::retain_bits(value.slots()[0])));
            }
            for (part, &bits) in self.layout.parts.iter().zip(value.slots()) {
                part.scalar.write(at.add(part.offset as usize), bits);
            }
        }
    }

    /// What a variable of this type starts as: zero, or what its default constructor makes.
    #[inline]
    pub fn construct(&self) -> Result<Value, Exception> {
        match (self.family, self.behaviours.default_constructor) {
            (Family::Object | Family::Plain, Some(id)) => self
                .construct_with(self.default_constructor.get_or_init(|| Link::new(self.runtime().function(id))), None),
            (Family::Object, None) => Err(self.lacks("a default constructor")),
            _ => Ok(Value::zero(self)),
        }
    }

    /// A value that is independent of `source`: for an object, a new one.
    #[inline]
    pub fn copy(&self, source: ValueRef<'_>) -> Result<Value, Exception> {
        self.check_accepts(source)?;
        if self.family != Family::Object {
            // SAFETY: this type accepts the value.
            return Ok(unsafe { ValueRef::new(self, source.slots()) }.to_value());
        }
        let original = source.object().ok_or(Fault::NullPointer)?;
        if let Some(constructor) = self.behaviours.copy_constructor {
            return self.construct_with(self.runtime().function(constructor), Some(original));
        }
        let copy = self.construct()?;
        self.assign(copy.view().object().ok_or(Fault::NullPointer)?, original)?;
        Ok(copy)
    }

    #[inline(always)]
    fn construct_with(&self, constructor: &Function, original: Option<&Object>) -> Result<Value, Exception> {
        // SAFETY: `Behaviours` gives the signatures of both constructors, and `copy` checks the original.
        unsafe {
            if constructor.is_host() {
                let mut slots: SmallVec<[u64; 8]> = original.map(Object::bits).into_iter().collect();
                let start = slots.len();
                slots.resize(start + self.slot_count(), 0);
                constructor.call(&mut slots)?;
                return Ok(Value::from_slots(self, &slots[start..]));
            }
            let object = self.class().ok_or_else(|| self.lacks("a constructor"))?.instantiate()?;
            constructor.call(&mut [object.bits(), original.map_or(0, Object::bits)])?;
            Ok(Value::from_slots(self, &[object.into_bits()]))
        }
    }

    /// Calls `target.opAssign(source)`.
    pub fn assign(&self, target: &Object, source: &Object) -> Result<(), Exception> {
        let method = self.behaviours.assign.ok_or_else(|| self.lacks("an opAssign method"))?;
        self.call_on_objects(method, target, source).map(drop)
    }

    /// By value: through `opEquals`, or else `opCmp`. Null equals only null.
    pub fn equals(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> Result<bool, Exception> {
        self.check_accepts(a)?;
        self.check_accepts(b)?;
        match (self.family, self.behaviours.equals) {
            (Family::Number(ty), _) => Ok(numeric::compare(Comparison::Eq, ty, a.slots()[0], b.slots()[0])),
            (Family::Handle, _) if a.slots() == b.slots() => Ok(true),
            (Family::Handle | Family::Object, _) if a.object().is_none() || b.object().is_none() => Ok(false),
            (Family::String, _) => Ok(a.string() == b.string()),
            (_, None) => Ok(self.compare(a, b)?.is_eq()),
            (_, Some(method)) => Ok(self.call_comparison(method, a, b)? != 0),
        }
    }

    /// By value: through `opCmp`. Null comes first, and NaN is equal to everything.
    pub fn compare(&self, a: ValueRef<'_>, b: ValueRef<'_>) -> Result<Ordering, Exception> {
        self.check_accepts(a)?;
        self.check_accepts(b)?;
        match self.family {
            Family::Number(ty) => {
                let holds = |comparison| numeric::compare(comparison, ty, a.slots()[0], b.slots()[0]);
                Ok(holds(Comparison::Gt).cmp(&holds(Comparison::Lt)))
            }
            Family::String => Ok(a.string().map(ScriptString::as_bytes).cmp(&b.string().map(ScriptString::as_bytes))),
            Family::Handle | Family::Object if a.object().is_none() || b.object().is_none() => {
                Ok(a.object().is_some().cmp(&b.object().is_some()))
            }
            _ => {
                let method =
                    self.behaviours.compare.ok_or_else(|| self.lacks("a matching opEquals or opCmp method"))?;
                Ok((self.call_comparison(method, a, b)? as i32).cmp(&0))
            }
        }
    }

    fn call_comparison(&self, method: FuncId, a: ValueRef<'_>, b: ValueRef<'_>) -> Result<u64, Exception> {
        if let (Some(a), Some(b)) = (a.object(), b.object()) {
            return self.call_on_objects(method, a, b);
        }
        let mut slots: SmallVec<[u64; 16]> = a.slots().iter().chain(b.slots()).copied().chain([0]).collect();
        // SAFETY: both are plain values of this type, and `Behaviours` gives the signature.
        unsafe { self.runtime().function(method).call(&mut slots) }?;
        Ok(slots[slots.len() - 1])
    }

    /// Calls a method that takes the type, and gives the first slot of the result if that is a number.
    fn call_on_objects(&self, method: FuncId, this: &Object, other: &Object) -> Result<u64, Exception> {
        if !self.is_type_of(this) || !self.is_type_of(other) {
            return Err(Exception::new("Mismatching types in value assignment"));
        }
        let Operator { function, passing, returns_reference } = self.operator(method, this);
        let (param, result) = (function.param_type(0), function.result_type());
        // A callee that takes an object by value may change it.
        let copy = (passing == Passing::Value && param.family == Family::Object)
            .then(|| param.copy(Value::from_object(param, Some(other.clone()))?.view()))
            .transpose()?;
        let other = copy.as_ref().map_or(other.bits(), |copy| copy.view().slots()[0]);
        if passing == Passing::InOut && param.family == Family::Handle {
            return Err(self.lacks("an operator that takes its argument as an input"));
        }
        let start = 2;
        let mut slots: SmallVec<[u64; 4]> = SmallVec::from_buf([this.bits(), other, 0, 0]);
        if result.slot_count() > 2 {
            slots.resize(start + result.slot_count(), 0);
        }
        // SAFETY: both objects are of the type. A counted result, or the owner of a reference, is ours to drop.
        unsafe {
            function.call(&mut slots)?;
            if returns_reference || result.is_counted() {
                drop(Object::from_bits(slots[start]));
                return Ok(0);
            }
        }
        Ok(slots[start])
    }

    #[inline]
    fn operator(&self, method: FuncId, this: &Object) -> Operator {
        let look_up = || {
            let function = Link::new(self.runtime().dispatch(this, method));
            let signature = &self.runtime().registry()[method].signature;
            Operator { function, passing: signature.params[0].passing, returns_reference: signature.returns_reference }
        };
        let Behaviours { assign, equals, compare, .. } = self.behaviours;
        match [assign, equals, compare].iter().position(|&each| each == Some(method)) {
            Some(index) if this.class().type_id() == Some(self.ty.id) => {
                self.operators[index].get_or_init(look_up).clone()
            }
            _ => look_up(),
        }
    }

    #[cold]
    fn lacks(&self, what: &str) -> Exception {
        Exception::new(format!("Type '{}' does not have {what}", self.runtime().registry()[self.ty.id].name))
    }
}
