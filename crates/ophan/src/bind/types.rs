//! Binds the members of one type.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use ophan_runtime::{Exception, HostClass, Trace};
use ophan_types::{ArgumentCheck, FuncRole, Registry, Type, TypeDef, TypeId, TypeKind};

use super::spec::{ScriptType, SignatureSpec, Spec};
use super::{Binder, FunctionBinding, HostType};
use crate::borrow::Upcast;
use crate::erased::{Host, HostRef};
use crate::glue::shim::Shim;
use crate::{Args, Data, HostFunction};

pub(super) enum Storage {
    Host(HostClass),
    Array,
    Fields(&'static [&'static str], Vec<Spec>),
    Inline,
    Funcdef(SignatureSpec),
    /// The type is only being extended.
    Existing,
}

pub(super) struct PendingType {
    pub key: Spec,
    pub def: TypeDef,
    pub storage: Storage,
    /// An index into the binder's types.
    pub parent: Option<usize>,
    pub parameters: Vec<String>,
    pub check: Option<Arc<ArgumentCheck>>,
    pub list: Option<ListForm>,
    /// The base type, and the `Upcast` to it.
    pub base: Option<(Spec, Rc<dyn Any>)>,
    pub user_data: Vec<Rc<dyn Any>>,
    pub location: &'static Location<'static>,
}

impl PendingType {
    #[track_caller]
    pub fn new(key: Spec, def: TypeDef, storage: Storage) -> Self {
        let location = Location::caller();
        Self {
            key,
            def,
            storage,
            parent: None,
            parameters: Vec::new(),
            check: None,
            list: None,
            base: None,
            user_data: Vec::new(),
            location,
        }
    }
}

/// How an initialiser list becomes calls of the functions marked with [`FunctionBinding::builds_lists`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ListForm {
    /// `{a, b}` is `constructor(2)`, then for each item an assignment to `item(i)`, which returns a reference. An
    /// object is given to `adopt(i, object)` instead, which keeps that very one.
    Sequence,
    /// `{{a, b}, {c, d}}` is `constructor(width, height)`, then likewise `item(x, y)` or `adopt(x, y, object)`.
    Grid,
    /// `{{key, value}}` is `constructor()`, then `method(key, value)` for each entry.
    Entries,
    /// `{a, b}` is `constructor(a, b)`.
    Arguments,
}

/// Adds members to the script type that `D` names.
pub struct TypeBinder<'b, D> {
    pub(super) binder: &'b mut Binder,
    pub(super) index: usize,
    named: PhantomData<D>,
}

impl<'b, D> TypeBinder<'b, D> {
    pub(super) fn last_of(binder: &'b mut Binder) -> Self {
        Self { index: binder.types.len() - 1, binder, named: PhantomData }
    }

    fn pending(&mut self) -> &mut PendingType {
        &mut self.binder.types[self.index]
    }

    /// Describes the type in the generated reference.
    pub fn doc(&mut self, text: &str) -> &mut Self {
        self.pending().def.doc = text.into();
        self
    }

    /// Attaches a `T` to the type, which [`TypeUsage::user_data`](crate::TypeUsage::user_data) finds again.
    pub fn user_data<T: 'static>(&mut self, data: T) -> &mut Self {
        self.pending().user_data.push(Rc::new(data));
        self
    }

    /// Binds a function that returns the type as one of its constructors.
    #[track_caller]
    pub fn constructor<F: HostFunction<M>, M>(&mut self, function: F) -> &mut FunctionBinding {
        let shim = Shim::new::<F, M, false>(function);
        self.binder.add_function("", FuncRole::Constructor, Some(self.index), F::signature(), shim)
    }

    /// Binds a function whose first parameter is the type as a method. It is `const` unless that is `&mut`.
    /// Operators and casts are methods with the language's names for them, such as `opAdd` and `opImplConv`.
    #[track_caller]
    pub fn method<F: HostFunction<M>, M>(&mut self, name: &str, function: F) -> &mut FunctionBinding {
        let shim = Shim::new::<F, M, true>(function);
        self.binder.add_function(name, FuncRole::Method, Some(self.index), F::signature(), shim)
    }

    /// Binds a method that reads the property `name`.
    #[track_caller]
    pub fn getter<F: HostFunction<M>, M>(&mut self, name: &str, function: F) -> &mut FunctionBinding {
        self.method(&format!("get_{name}"), function).property()
    }

    /// Binds a method that writes the property `name`.
    #[track_caller]
    pub fn setter<F: HostFunction<M>, M>(&mut self, name: &str, function: F) -> &mut FunctionBinding {
        self.method(&format!("set_{name}"), function).property()
    }

    /// Binds the funcdef that a [`Callback<A, R>`](crate::Callback) stands for inside this type, as
    /// `array<T>::less` is.
    #[track_caller]
    pub fn funcdef<A: Args + 'static, R: Data + 'static>(&mut self, name: &str) -> &mut Self {
        let parent = Some(self.index);
        self.binder.funcdef::<A, R>(name).pending().parent = parent;
        self
    }

    /// Lets an initialiser list build one.
    pub fn list(&mut self, form: ListForm) -> &mut Self {
        self.pending().list = Some(form);
        self
    }

    /// Makes the type a template with these parameters. `check` says why it cannot take some arguments.
    pub fn template<'a>(
        &mut self,
        parameters: impl IntoIterator<Item = &'a str>,
        check: impl Fn(&[TypeArgument<'_>]) -> Result<(), String> + Send + Sync + 'static,
    ) -> &mut Self {
        let pending = self.pending();
        pending.parameters = parameters.into_iter().map(String::from).collect();
        pending.check = Some(Arc::new(move |registry, types| {
            // Unwinding through the compiler would leave half a module in the registry.
            let arguments: Vec<_> = types.iter().map(|&ty| TypeArgument { registry, ty }).collect();
            catch_unwind(AssertUnwindSafe(|| check(&arguments)))
                .unwrap_or_else(|_| Err("the host's check panicked".into()))
        }));
        self
    }
}

impl<T: HostType> TypeBinder<'_, Host<T>> {
    /// Binds a field as a property that scripts read and write: `field("health", |player| &mut player.health)`.
    #[track_caller]
    pub fn field<V: Data + Clone + 'static>(&mut self, name: &str, place: fn(&mut T) -> &mut V) -> &mut Self {
        let get = move |this: HostRef<T>| Ok::<V, Exception>(place(&mut *this.borrow_mut()?).clone());
        let set = move |this: HostRef<T>, value: V| -> Result<(), Exception> {
            let _old = std::mem::replace(place(&mut *this.borrow_mut()?), value);
            Ok(())
        };
        self.getter::<_, (_, Result<crate::glue::param::AsValue, ()>, _, _)>(name, get);
        self.setter::<_, (_, _, _, _, _, crate::glue::param::AsValue)>(name, set).mutating().def.traits.is_field = true;
        self
    }

    /// Derives this reference type from another, which it contains. It gets that one's methods and properties, its
    /// handles convert to those of the base, and `cast` converts them back.
    pub fn base<B: HostType>(&mut self) -> &mut Self
    where
        T: AsRef<B> + AsMut<B>,
    {
        self.pending().base = Some((Host::<B>::spec(), Upcast::<B>::from::<T>()));
        self
    }

    /// Binds a copy constructor and `opAssign`, both by `Clone`.
    #[track_caller]
    pub fn copyable(&mut self) -> &mut Self
    where
        T: Clone,
    {
        self.constructor(|other: &T| other.clone()).params(["other"]);
        self.method("opAssign", HostRef::<T>::assign).params(["other"]).mutating();
        self
    }

    /// Lets the collector see the script values that the type holds, so that cycles through it are freed.
    pub fn traced(&mut self) -> &mut Self
    where
        T: Trace,
    {
        let pending = self.pending();
        if let Storage::Host(class) = &mut pending.storage {
            *class = HostClass::traced::<T>();
        }
        pending.def.flags.holds_handles = true;
        self
    }

    /// Makes this value type stand for a handle, as `ref` does: `@a = b`, `is` and `cast` use its `opHndlAssign`,
    /// `opEquals` and `opCast`.
    pub fn acts_as_handle(&mut self) -> &mut Self {
        self.pending().def.flags.acts_as_handle = true;
        self
    }

    /// Makes the type a handle even without `@`, where the option `implicit_handles` is on.
    pub fn implicit_handle(&mut self) -> &mut Self {
        self.pending().def.flags.is_implicit_handle = true;
        self
    }
}

/// A type that a script gives to a template.
pub struct TypeArgument<'a> {
    registry: &'a Registry,
    ty: Type,
}

impl TypeArgument<'_> {
    /// As the script writes it.
    pub fn name(&self) -> String {
        self.registry.type_name(self.ty)
    }

    /// Whether it is written with `@`.
    pub fn is_handle(&self) -> bool {
        self.ty.is_handle
    }

    /// Whether there can be handles to the type.
    pub fn is_reference_type(&self) -> bool {
        self.registry.is_object(Type::of(self.ty.id)) && !self.registry[self.ty.id].flags.is_value
    }

    /// Whether [`TypeInfo::construct`](crate::erased::TypeInfo::construct) can make one.
    pub fn has_default(&self) -> bool {
        let def = &self.registry[self.ty.id];
        match def.kind {
            _ if self.ty.id == TypeId::VOID => false,
            _ if self.ty.is_handle => true,
            TypeKind::Class | TypeKind::Host => def.behaviours.default_constructor.is_some() && !def.flags.is_abstract,
            _ => !self.registry.is_object(self.ty),
        }
    }
}
