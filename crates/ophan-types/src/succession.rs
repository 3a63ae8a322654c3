//! Says which declaration of a new build of some modules stands for each one of the old build.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use crate::numeric::{from_integer, to_integer};
use crate::{Declarations, FuncDef, FuncId, GlobalId, Primitive, Registry, Signature, Type, TypeId, TypeKind};

/// A declaration that is not among the `old` ones is its own successor.
#[derive(Debug, Default)]
pub struct Succession {
    pub old: Declarations,
    pub types: FxHashMap<TypeId, TypeId>,
    pub functions: FxHashMap<FuncId, FuncId>,
    pub globals: FxHashMap<GlobalId, GlobalId>,
}

impl Succession {
    /// Nothing of `old` has a successor yet.
    pub fn new(old: Declarations) -> Self {
        Self { old, ..Self::default() }
    }

    #[inline]
    pub fn id(&self, old: TypeId) -> Option<TypeId> {
        if !old.is_built_in() && self.old.types.contains(&old) { self.types.get(&old).copied() } else { Some(old) }
    }

    pub fn ty(&self, old: Type) -> Option<Type> {
        Some(Type { id: self.id(old.id)?, ..old })
    }

    pub fn function(&self, old: FuncId) -> Option<FuncId> {
        if self.old.functions.contains(&old) { self.functions.get(&old).copied() } else { Some(old) }
    }

    pub fn global(&self, old: GlobalId) -> Option<GlobalId> {
        self.globals.get(&old).copied().or_else(|| self.old.globals.binary_search(&old).is_err().then_some(old))
    }

    /// The way back, for types.
    pub fn reversed(&self) -> Self {
        let types: FxHashMap<_, _> = self.types.iter().map(|(&old, &new)| (new, old)).collect();
        let old = Declarations { types: types.keys().copied().collect(), ..Declarations::default() };
        Self { types, ..Self::new(old) }
    }

    /// Pairs the types that have one name and are of one kind. Of several new ones, the last counts.
    pub fn pair_types(&mut self, registry: &Registry, old: &[TypeId], new: &[TypeId]) {
        let key = |id: TypeId| {
            let def = &registry[id];
            let parent = def.parent.map(|parent| &registry[parent].name);
            (&def.namespace, parent, &def.name, std::mem::discriminant(&def.kind))
        };
        let by_name: FxHashMap<_, _> = new.iter().map(|&id| (key(id), id)).collect();
        for &id in old.iter().filter(|id| self.old.types.contains(id)) {
            self.types.extend(by_name.get(&key(id)).map(|&new| (id, new)));
        }
    }

    /// Follows `pair_types`: pairs the instances of templates, which it makes if need be, and the members of all types.
    pub fn complete_types(&mut self, registry: &mut Registry) {
        self.functions.reserve(self.old.functions.len());
        let mut old: Vec<_> = self.old.types.iter().copied().collect();
        old.sort_unstable();
        for &id in &old {
            let Some((template, arguments)) = registry[id].instance_of.clone() else { continue };
            let Some(arguments) = self.all(&arguments) else { continue };
            let new = registry.instantiate(template, &arguments);
            self.types.insert(id, new);
            self.types.extend(registry[id].children.iter().copied().zip(registry[new].children.iter().copied()));
        }
        let members = |id: TypeId| {
            let def = &registry[id];
            def.constructors.iter().chain(&def.methods).copied().chain(def.behaviours.destructor).collect::<Vec<_>>()
        };
        for &id in &old {
            let signatures = registry.funcdef(id).zip(self.id(id).and_then(|new| registry.funcdef(new)));
            if signatures.is_some_and(|(old, new)| !self.is_same_signature(old, new)) {
                self.types.remove(&id);
            }
        }
        for id in old {
            if let Some(new) = self.id(id) {
                self.pair_functions(registry, &members(id), &members(new));
            }
        }
    }

    /// Pairs the functions that have one name and one signature.
    pub fn pair_functions(&mut self, registry: &Registry, old: &[FuncId], new: &[FuncId]) {
        let key = |id: FuncId| (&registry[id].namespace, &registry[id].name);
        let by_name = LazyCell::new(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            new.iter().for_each(|&id| by_name.entry(key(id)).or_default().push(id));
            by_name
        });
        for (position, &id) in old.iter().enumerate().filter(|(_, id)| self.old.functions.contains(id)) {
            let is_same = |&&new: &&FuncId| self.is_same_function(&registry[id], &registry[new]);
            // An edit leaves nearly all of them in their places.
            let in_place = new.get(position).filter(|&&new| key(new) == key(id)).filter(is_same);
            let found = in_place.or_else(|| by_name.get(&key(id))?.iter().find(is_same));
            self.functions.extend(found.map(|&new| (id, new)));
        }
    }

    /// Pairs the globals that have one name.
    pub fn pair_globals(
        &mut self,
        registry: &Registry,
        old: impl Iterator<Item = GlobalId>,
        new: impl Iterator<Item = GlobalId>,
    ) {
        let key = |id: GlobalId| (&registry[id].namespace, &registry[id].name);
        let by_name: FxHashMap<_, _> = new.map(|id| (key(id), id)).collect();
        self.globals.extend(old.filter_map(|id| Some((id, *by_name.get(&key(id))?))));
    }

    /// The method of `class` that stands for `old`, wherever among its bases that is declared now.
    pub fn method(&self, registry: &Registry, class: TypeId, old: FuncId) -> Option<FuncId> {
        let (def, old) = (&registry[class], &registry[old]);
        let is_same = |&id: &FuncId| registry[id].name == old.name && self.is_same_function(old, &registry[id]);
        def.vtable.iter().chain(&def.methods).copied().find(is_same)
    }

    pub fn is_same_signature(&self, old: &Signature, new: &Signature) -> bool {
        self.ty(old.result) == Some(new.result)
            && (old.returns_reference, old.is_variadic) == (new.returns_reference, new.is_variadic)
            && (old.params.iter().map(|param| (self.ty(param.ty), param.passing)))
                .eq(new.params.iter().map(|param| (Some(param.ty), param.passing)))
    }

    fn is_same_function(&self, old: &FuncDef, new: &FuncDef) -> bool {
        (old.role, old.traits.is_const) == (new.role, new.traits.is_const)
            && self.is_same_signature(&old.signature, &new.signature)
            && self.all(&old.type_arguments).as_ref() == Some(&new.type_arguments)
    }

    fn all(&self, old: &[Type]) -> Option<Vec<Type>> {
        old.iter().map(|&ty| self.ty(ty)).collect()
    }
}

/// Takes the values of an enum to those of the same names in another.
#[derive(Debug)]
pub struct Renumbering {
    underlying: [Primitive; 2],
    /// Each old value, and its new one unless its name has gone.
    values: Vec<(i64, Option<i64>)>,
}

impl Renumbering {
    /// `None` unless both are enums.
    pub fn new(registry: &Registry, old: TypeId, new: TypeId) -> Option<Self> {
        let [TypeKind::Enum { underlying: from, values: old }, TypeKind::Enum { underlying: to, values: new }] =
            [old, new].map(|id| &registry[id].kind)
        else {
            return None;
        };
        let by_name = LazyCell::new(|| new.iter().map(|(name, value)| (name, *value)).collect::<FxHashMap<_, _>>());
        let successor = |position: usize, name: &String| {
            let in_place = new.get(position).filter(|(other, _)| other == name);
            in_place.map(|&(_, value)| value).or_else(|| by_name.get(name).copied())
        };
        let mut values: Vec<_> =
            old.iter().enumerate().map(|(at, (name, value))| (*value, successor(at, name))).collect();
        // Of two names for one value, one that is still there counts.
        values.sort_by_key(|&(old, new)| (old, new.is_none()));
        values.dedup_by_key(|&mut (old, _)| old);
        Some(Self { underlying: [*from, *to], values })
    }

    pub fn changes_nothing(&self) -> bool {
        self.underlying[0] == self.underlying[1] && self.values.iter().all(|&(old, new)| new == Some(old))
    }

    /// A value without a name is taken for a set of flags, and keeps the bits that have no name either.
    pub fn apply(&self, bits: u64) -> Option<u64> {
        let value = to_integer(self.underlying[0], bits);
        let new = match self.values.binary_search_by_key(&value, |&(old, _)| old) {
            Ok(at) => self.values[at].1?,
            Err(_) => {
                let flags = || self.values.iter().filter(|(old, _)| old.count_ones() == 1 && value & old != 0);
                let unnamed = flags().fold(value, |rest, (old, _)| rest & !old);
                flags().try_fold(unnamed, |all, (_, new)| Some(all | (*new)?))?
            }
        };
        Some(from_integer(self.underlying[1], new))
    }
}
