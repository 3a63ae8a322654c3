//! The one way to bind. A [`Binder`] only collects declarations; `declare` then resolves them all together.

pub mod batch;
mod declare;
mod dynamic;
mod function;
mod named;
mod resolve;
pub mod spec;
mod types;

use std::panic::Location;

use ophan_runtime::{Array, HostClass};
use ophan_types::{FuncRole, TypeDef, TypeFlags, TypeKind, numeric};

pub use self::dynamic::Dynamic;
pub use self::function::FunctionBinding;
pub use self::named::parse_type;
pub use self::resolve::type_name;
use self::spec::{ResultSpec, ScriptType, SignatureSpec, Spec};
pub use self::types::{ListForm, TypeArgument, TypeBinder};
use self::types::{PendingType, Storage};
use crate::erased::{ArrayOf, Host, Parameter};
use crate::glue::plain::{Fields, Number};
use crate::glue::shim::Shim;
use crate::value::Erase;
use crate::{Args, Callback, Data, Enum, HostFunction, Plain};

/// A Rust type whose values live on the script heap: `impl HostType for Player {}`.
///
/// Bound functions borrow it as `&T` or `&mut T`. A borrow that Rust forbids, as in `a.merge(a)`, raises a script
/// exception. A borrow ends with the call:
///
/// ```compile_fail,E0521
/// # use std::cell::Cell;
/// struct Player;
/// impl ophan::HostType for Player {}
///
/// let kept: Cell<Option<&'static mut Player>> = Cell::new(None);
/// ophan::Engine::new().bind(|b| {
///     b.function("keep", move |player: &mut Player| kept.set(Some(player)));
/// });
/// ```
///
/// And a function cannot ask for a longer one:
///
/// ```compile_fail
/// # struct Player;
/// # impl ophan::HostType for Player {}
/// fn keep(_player: &'static Player) {}
///
/// ophan::Engine::new().bind(|b| {
///     b.function("keep", keep);
/// });
/// ```
pub trait HostType: Sized + 'static {}

/// Collects bindings for [`Engine::bind`](crate::Engine::bind). Their order does not matter: a function may name a
/// type that is bound after it.
#[derive(Default)]
pub struct Binder {
    scope: Scope,
    types: Vec<PendingType>,
    #[allow(clippy::vec_box, reason = "they are large and many, and copying them as this grows slows each start")]
    functions: Vec<Box<FunctionBinding>>,
    globals: Vec<GlobalBinding>,
    deferred: Vec<(Order, Scope, Box<Step>)>,
}

type Step = dyn FnOnce(&mut Binder);

/// When a step of binding runs, the lowest first. See [`Binder::at`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Order(pub i32);

impl Order {
    /// Usually for types.
    pub const EARLY: Self = Self(-100);
    /// The default.
    pub const NORMAL: Self = Self(0);
    /// Usually for members and functions.
    pub const LATE: Self = Self(100);
}

#[derive(Clone, Default)]
struct Scope {
    namespace: String,
    group: String,
}

impl Binder {
    /// Binds a global function. Binding a name again adds an overload.
    #[track_caller]
    pub fn function<F: HostFunction<M>, M>(&mut self, name: &str, function: F) -> &mut FunctionBinding {
        self.add_function(name, FuncRole::Free, None, F::signature(), Shim::new::<F, M, false>(function))
    }

    /// Binds a global `const` variable. A number is known when scripts compile.
    #[track_caller]
    pub fn constant<T: Data + 'static>(&mut self, name: &str, value: T) -> &mut GlobalBinding {
        let global = self.variable(name, value);
        global.is_const = true;
        global
    }

    /// Binds a global variable that all modules share.
    #[track_caller]
    pub fn variable<T: Data + 'static>(&mut self, name: &str, value: T) -> &mut GlobalBinding {
        self.globals.push_mut(GlobalBinding {
            name: name.into(),
            namespace: self.scope.namespace.clone(),
            value: Erase::new(value),
            is_const: false,
            doc: String::new(),
            location: Location::caller(),
        })
    }

    /// Puts what `bind` binds in a namespace, inside the current one.
    pub fn namespace(&mut self, name: &str, bind: impl FnOnce(&mut Self)) {
        let outer = &self.scope.namespace;
        let namespace = if outer.is_empty() { name.into() } else { format!("{outer}::{name}") };
        self.scoped(Scope { namespace, ..self.scope.clone() }, bind);
    }

    /// Puts the functions that `bind` binds in an API group; see [`Source::groups`](crate::Source::groups).
    pub fn group(&mut self, name: &str, bind: impl FnOnce(&mut Self)) {
        self.scoped(Scope { group: name.into(), ..self.scope.clone() }, bind);
    }

    /// Runs `bind` later, in its order among such steps. Types are found in any order, so this is for steps that
    /// depend on each other's effects in the host, and for the order of the generated reference.
    pub fn at(&mut self, order: Order, bind: impl FnOnce(&mut Self) + 'static) {
        self.deferred.push((order, self.scope.clone(), Box::new(bind)));
    }

    fn run_deferred(&mut self) {
        while let Some(first) = (0..self.deferred.len()).min_by_key(|&index| self.deferred[index].0) {
            let (_, scope, bind) = self.deferred.remove(first);
            self.scoped(scope, bind);
        }
    }

    fn scoped(&mut self, scope: Scope, bind: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, scope);
        bind(self);
        self.scope = outer;
    }

    /// Binds a type whose objects scripts share through handles.
    #[track_caller]
    pub fn reference_type<T: HostType>(&mut self, name: &str) -> TypeBinder<'_, Host<T>> {
        self.host_type(name, TypeFlags::default())
    }

    /// Binds a type that scripts hold by value, with no handles. One made only of numbers is faster as
    /// [`plain`](Self::plain).
    #[track_caller]
    pub fn value_type<T: HostType>(&mut self, name: &str) -> TypeBinder<'_, Host<T>> {
        self.host_type(name, TypeFlags { is_value: true, ..TypeFlags::default() })
    }

    #[track_caller]
    fn host_type<T: HostType>(&mut self, name: &str, flags: TypeFlags) -> TypeBinder<'_, Host<T>> {
        let def = TypeDef { flags, ..TypeDef::new(name, TypeKind::Host) };
        self.add_type(Host::<T>::spec(), def, Storage::Host(HostClass::new::<T>()))
    }

    /// Binds a plain type with its fields. Scripts can copy and assign it, and it starts as zeros.
    #[track_caller]
    pub fn plain<T: Plain>(&mut self, name: &str) -> TypeBinder<'_, T> {
        let mut specs = Vec::new();
        T::Fields::list(&mut specs);
        self.add_type(T::spec(), TypeDef::new(name, TypeKind::Plain), Storage::Fields(T::FIELD_NAMES, specs))
    }

    /// Binds an enum with its values.
    #[track_caller]
    pub fn enumeration<T: Enum>(&mut self, name: &str) -> TypeBinder<'_, T> {
        let underlying = T::Fields::PRIMITIVE;
        let values = T::VALUES.iter().map(|&(name, n)| (name.into(), numeric::to_integer(underlying, n.to_slot())));
        let def = TypeDef::new(name, TypeKind::Enum { underlying, values: values.collect() });
        self.add_type(T::spec(), def, Storage::Inline)
    }

    /// Binds the funcdef that a [`Callback<A, R>`] stands for. Several may have the same types: a `Callback` accepts
    /// them all, and declarations name the first.
    #[track_caller]
    pub fn funcdef<A: Args + 'static, R: Data + 'static>(&mut self, name: &str) -> TypeBinder<'_, Callback<A, R>> {
        let signature = SignatureSpec { params: A::declare(), result: ResultSpec::value(R::spec()) };
        self.add_type(Callback::<A, R>::spec(), TypeDef::new(name, TypeKind::Void), Storage::Funcdef(signature))
    }

    /// Adds members to a type that is bound elsewhere: a plain type, `String`, or a [`Host<T>`].
    #[track_caller]
    pub fn extend<D: ScriptType>(&mut self) -> TypeBinder<'_, D> {
        self.add_type(D::spec(), TypeDef::new("", TypeKind::Void), Storage::Existing)
    }

    /// Binds `array<T>`, whose layout the compiler knows.
    #[track_caller]
    pub(crate) fn array(&mut self) -> TypeBinder<'_, ArrayOf<Parameter<0>>> {
        let flags = TypeFlags { holds_handles: true, ..TypeFlags::default() };
        let def = TypeDef { flags, ..TypeDef::new("array", TypeKind::Host) };
        self.add_type(Spec::rust::<Array, Array>(), def, Storage::Array)
    }

    #[track_caller]
    fn add_type<D>(&mut self, key: Spec, mut def: TypeDef, storage: Storage) -> TypeBinder<'_, D> {
        def.namespace.clone_from(&self.scope.namespace);
        self.types.push(PendingType::new(key, def, storage));
        TypeBinder::last_of(self)
    }

    #[track_caller]
    fn add_function(
        &mut self,
        name: &str,
        role: FuncRole,
        owner: Option<usize>,
        signature: SignatureSpec,
        shim: Shim,
    ) -> &mut FunctionBinding {
        self.functions.push_mut(Box::new(FunctionBinding::new(name, &self.scope, role, owner, signature, shim)))
    }
}

/// A global variable that is being bound.
pub struct GlobalBinding {
    name: String,
    namespace: String,
    value: Erase,
    is_const: bool,
    doc: String,
    location: &'static Location<'static>,
}

impl GlobalBinding {
    /// Describes it in the generated reference.
    pub fn doc(&mut self, text: &str) -> &mut Self {
        self.doc = text.into();
        self
    }
}
