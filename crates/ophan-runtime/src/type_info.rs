//! The description through which bindings handle values of a type that they do not know.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::ptr::NonNull;

use ophan_types::numeric::{self, Comparison};
use ophan_types::{Behaviours, FuncId, Passing, Primitive, Signature, Type, TypeKind};
use smallvec::{SmallVec, smallvec};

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
    /// A callee that takes an object by value may change it.
    copies_argument: bool,
    /// Whether the result is counted, or is a reference, which starts with its owner.
    owns_result: bool,
    result_slots: usize,
}

impl Operator {
    /// # Safety
    /// Both objects must be of the types that it takes.
    #[inline(always)]
    unsafe fn call(&self, this: &Object, other: &Object) -> Result<u64, Exception> {
        let (mut few, mut many) = ([this.bits(), other.bits(), 0, 0], Vec::new());
        let mut slots = &mut few[..];
        if self.result_slots > 2 {
            many.extend(slots[..2].iter().copied().chain(std::iter::repeat_n(0, self.result_slots)));
            slots = &mut many;
        }
        // SAFETY: the caller's promise. What the result owns is ours to drop.
        unsafe {
            self.function.call(slots)?;
            if self.owns_result {
                drop(Object::from_bits(std::mem::take(&mut slots[2])));
            }
        }
        Ok(slots[2])
    }
}

#[derive(Clone, Copy)]
enum Role {
    Assign,
    Equals,
    Compare,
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
    /// One for each [`Role`], for objects of this very class.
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
    #[inline(always)]
    pub fn construct(&self) -> Result<Value, Exception> {
        let constructor = |id| self.default_constructor.get_or_init(|| Link::new(self.runtime().function(id)));
        match (self.family, self.behaviours.default_constructor) {
            (Family::Object, Some(id)) => self.construct_object(constructor(id), None),
            (Family::Plain, Some(id)) => self.construct_plain_value(constructor(id)),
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
            return self.construct_object(self.runtime().function(constructor), Some(original));
        }
        let copy = self.construct()?;
        self.assign(copy.view().object().ok_or(Fault::NullPointer)?, original)?;
        Ok(copy)
    }

    #[inline(always)]
    fn construct_object(&self, constructor: &Function, original: Option<&Object>) -> Result<Value, Exception> {
        let original = original.map_or(0, Object::bits);
        // SAFETY: `Behaviours` gives the signatures of both constructors, and `copy` checks the original.
        unsafe {
            let object = if constructor.is_host() {
                let mut slots = [original, 0];
                constructor.call(&mut slots)?;
                slots[usize::from(original != 0)]
            } else {
                let object = self.class().ok_or_else(|| self.lacks("a constructor"))?.instantiate()?;
                constructor.call(&mut [object.bits(), original])?;
                object.into_bits()
            };
            Ok(Value::from_slots(self, &[object]))
        }
    }

    fn construct_plain_value(&self, constructor: &Function) -> Result<Value, Exception> {
        let mut slots: SmallVec<[u64; 8]> = smallvec![0; self.slot_count()];
        // SAFETY: a default constructor takes nothing, and gives a value of this type.
        unsafe { constructor.call(&mut slots).map(|()| Value::from_slots(self, &slots)) }
    }

    /// Calls `target.opAssign(source)`.
    #[inline]
    pub fn assign(&self, target: &Object, source: &Object) -> Result<(), Exception> {
        self.call_on_objects(Role::Assign, target, source).map(drop)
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
            (_, Some(_)) => Ok(self.call_comparison(Role::Equals, a, b)? != 0),
        }
    }

    /// By value: through `opCmp`. Null comes first, and NaN is equal to everything.
    #[inline(always)]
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
            _ => Ok((self.call_comparison(Role::Compare, a, b)? as i32).cmp(&0)),
        }
    }

    #[inline(always)]
    fn call_comparison(&self, role: Role, a: ValueRef<'_>, b: ValueRef<'_>) -> Result<u64, Exception> {
        match (a.object(), b.object()) {
            (Some(a), Some(b)) => self.call_on_objects(role, a, b),
            _ => self.call_on_plain_values(self.method(role)?, a, b),
        }
    }

    fn call_on_plain_values(&self, method: FuncId, a: ValueRef<'_>, b: ValueRef<'_>) -> Result<u64, Exception> {
        let mut slots: SmallVec<[u64; 16]> = a.slots().iter().chain(b.slots()).copied().chain([0]).collect();
        // SAFETY: both are plain values of this type, and `Behaviours` gives the signature.
        unsafe { self.runtime().function(method).call(&mut slots) }?;
        Ok(slots[slots.len() - 1])
    }

    /// Calls a method that takes the type, and gives the first slot of the result if that is a number.
    #[inline(always)]
    fn call_on_objects(&self, role: Role, this: &Object, other: &Object) -> Result<u64, Exception> {
        match self.operators[role as usize].get() {
            Some(operator) if !operator.copies_argument && self.is_own(this) && self.is_own(other) => {
                // SAFETY: both objects are of the class whose operator it is.
                unsafe { operator.call(this, other) }
            }
            _ => self.find_and_call(role, this, other),
        }
    }

    #[inline(always)]
    fn is_own(&self, object: &Object) -> bool {
        self.class().is_some_and(|class| std::ptr::eq(class, object.class()))
    }

    #[inline(never)]
    fn find_and_call(&self, role: Role, this: &Object, other: &Object) -> Result<u64, Exception> {
        let method = self.method(role)?;
        if !self.is_type_of(this) || !self.is_type_of(other) {
            return Err(Exception::new("Mismatching types in value assignment"));
        }
        let operator = self.operator(method, this)?;
        if self.is_own(this) {
            self.operators[role as usize].get_or_init(|| operator.clone());
        }
        let copy = operator.copies_argument.then(|| {
            let param = operator.function.param_type(0);
            param.copy(Value::from_object(param, Some(other.clone()))?.view())
        });
        let copy = copy.transpose()?;
        // SAFETY: both objects are of the type, and the operator is that of the class of `this`.
        unsafe { operator.call(this, copy.as_ref().and_then(|copy| copy.view().object()).unwrap_or(other)) }
    }

    fn method(&self, role: Role) -> Result<FuncId, Exception> {
        let (method, name) = match role {
            Role::Assign => (self.behaviours.assign, "an opAssign method"),
            Role::Equals => (self.behaviours.equals, "a matching opEquals or opCmp method"),
            Role::Compare => (self.behaviours.compare, "a matching opEquals or opCmp method"),
        };
        method.ok_or_else(|| self.lacks(name))
    }

    fn operator(&self, method: FuncId, this: &Object) -> Result<Operator, Exception> {
        let function = self.runtime().dispatch(this, method);
        let (param, result) = (function.param_type(0), function.result_type());
        let signature = &self.runtime().registry()[method].signature;
        let passing = signature.params[0].passing;
        if passing == Passing::InOut && param.family == Family::Handle {
            return Err(self.lacks("an operator that takes its argument as an input"));
        }
        Ok(Operator {
            function: Link::new(function),
            copies_argument: passing == Passing::Value && param.family == Family::Object,
            owns_result: signature.returns_reference || result.is_counted(),
            result_slots: result.slot_count(),
        })
    }

    #[cold]
    fn lacks(&self, what: &str) -> Exception {
        Exception::new(format!("Type '{}' does not have {what}", self.runtime().registry()[self.ty.id].name))
    }
}
