//! Namespaces, and what each name means in them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use ophan_syntax::Span;
use ophan_types::{Declarations, FuncId, GlobalId, Registry, TypeId, TypeKind, index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

index_type!(NamespaceId);

impl NamespaceId {
    pub(crate) const GLOBAL: Self = Self(0);
}

/// An overload set.
pub(crate) type Functions = SmallVec<[FuncId; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeName {
    /// A type, or the one that a typedef stands for.
    Type(TypeId),
    /// An index into the module's mixin classes.
    Mixin(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumValue {
    pub ty: TypeId,
    pub index: u32,
}

/// All that one name stands for in one namespace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub ty: Option<TypeName>,
    /// The host's type, where `ty` is a script's that has taken its name.
    pub hidden_type: Option<TypeName>,
    pub global: Option<GlobalId>,
    pub functions: Functions,
    /// The functions called `get_` or `set_` and this name.
    pub accessors: Functions,
    pub enum_values: SmallVec<[EnumValue; 2]>,
    /// Where the module first declares a type, variable or function with the name.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Namespace {
    /// Such as `World::Doors`.
    pub path: String,
    pub parent: Option<NamespaceId>,
    pub children: FxHashMap<Arc<str>, NamespaceId>,
    pub entries: FxHashMap<Arc<str>, Entry>,
    /// What `using namespace` makes visible here.
    pub usings: Vec<NamespaceId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Symbols {
    namespaces: Vec<Namespace>,
    /// Funcdefs with a name of their own, oldest first.
    pub funcdefs: Vec<TypeId>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self { namespaces: vec![Namespace::default()], funcdefs: Vec::new() }
    }
}

impl Symbols {
    pub(crate) fn add_namespace(&mut self, parent: NamespaceId, name: &str) -> NamespaceId {
        if let Some(child) = self.child(parent, name) {
            return child;
        }
        let id = NamespaceId::new(self.namespaces.len());
        let path = if parent == NamespaceId::GLOBAL { name.into() } else { format!("{}::{name}", self[parent].path) };
        self.namespaces.push(Namespace { path, parent: Some(parent), ..Namespace::default() });
        self[parent].children.insert(name.into(), id);
        id
    }

    pub(crate) fn add_namespace_path(&mut self, path: &str) -> NamespaceId {
        segments(path).fold(NamespaceId::GLOBAL, |parent, name| self.add_namespace(parent, name))
    }

    pub(crate) fn child(&self, parent: NamespaceId, name: &str) -> Option<NamespaceId> {
        self[parent].children.get(name).copied()
    }

    pub(crate) fn namespace_at(&self, path: &str) -> Option<NamespaceId> {
        segments(path).try_fold(NamespaceId::GLOBAL, |parent, name| self.child(parent, name))
    }

    pub(crate) fn entry(&self, namespace: NamespaceId, name: &str) -> Option<&Entry> {
        self[namespace].entries.get(name)
    }

    pub(crate) fn entry_at(&self, path: &str, name: &str) -> Option<&Entry> {
        self.entry(self.namespace_at(path)?, name)
    }

    pub(crate) fn entry_mut(&mut self, namespace: NamespaceId, name: &str) -> &mut Entry {
        self[namespace].entries.entry(name.into()).or_default()
    }

    /// Enters a type, and an enum's values beside it.
    pub(crate) fn add_type(&mut self, registry: &Registry, id: TypeId) {
        let def = &registry[id];
        let namespace = self.add_namespace_path(&def.namespace);
        self.entry_mut(namespace, &def.name).ty = Some(TypeName::Type(id));
        match &def.kind {
            TypeKind::Enum { values, .. } => {
                for (index, (name, _)) in (0..).zip(values) {
                    self.entry_mut(namespace, name).enum_values.push(EnumValue { ty: id, index });
                }
            }
            TypeKind::Funcdef(_) => self.funcdefs.push(id),
            _ => {}
        }
    }

    pub(crate) fn add_function(&mut self, registry: &Registry, id: FuncId) {
        let def = &registry[id];
        let namespace = self.add_namespace_path(&def.namespace);
        self.entry_mut(namespace, &def.name).functions.push(id);
        if let Some(property) = property_name(&def.name) {
            self.entry_mut(namespace, property).accessors.push(id);
        }
    }

    /// For names that outlive the sources that declared them.
    pub(crate) fn forget_spans(&mut self) {
        self.namespaces.iter_mut().flat_map(|namespace| namespace.entries.values_mut()).for_each(|it| it.span = None);
    }

    /// Removes these types and functions, and gives those that were here.
    pub(crate) fn forget(&mut self, ty: impl Fn(TypeId) -> bool, function: impl Fn(FuncId) -> bool) -> Declarations {
        let mut forgotten = Declarations::default();
        self.funcdefs.retain(|&id| !ty(id));
        for namespace in &mut self.namespaces {
            namespace.entries.retain(|_, entry| {
                if let Some(TypeName::Type(id)) = entry.ty.take_if(|it| matches!(*it, TypeName::Type(id) if ty(id))) {
                    forgotten.types.insert(id);
                }
                forgotten.functions.extend(entry.functions.iter().filter(|&&id| function(id)));
                entry.functions.retain(|id| !function(*id));
                entry.accessors.retain(|id| !function(*id));
                entry.enum_values.retain(|value| !ty(value.ty));
                let has_functions = !entry.functions.is_empty() || !entry.accessors.is_empty();
                entry.ty.is_some() || entry.global.is_some() || has_functions || !entry.enum_values.is_empty()
            });
        }
        forgotten
    }
}

impl Index<NamespaceId> for Symbols {
    type Output = Namespace;

    fn index(&self, id: NamespaceId) -> &Namespace {
        &self.namespaces[id.index()]
    }
}

impl IndexMut<NamespaceId> for Symbols {
    fn index_mut(&mut self, id: NamespaceId) -> &mut Namespace {
        &mut self.namespaces[id.index()]
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    // Most paths are empty, and even preparing a search costs more than the lookup that follows.
    (!path.is_empty()).then(|| path.split(':')).into_iter().flatten().filter(|name| !name.is_empty())
}

/// The `x` of `get_x` or `set_x`.
pub(crate) fn property_name(function: &str) -> Option<&str> {
    function.strip_prefix("get_").or_else(|| function.strip_prefix("set_"))
}
