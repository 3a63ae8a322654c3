//! The table of all types, functions and globals of one engine.

use std::ops::{Index, IndexMut};

use crate::table::Table;
use crate::template::Instances;
use crate::{
    Declarations, FuncDef, FuncId, FuncKind, GlobalDef, GlobalId, Primitive, Signature, Type, TypeDef, TypeId, TypeKind,
};

crate::index_type! {
    /// One build of a module.
    ModuleId
}

/// The name of whatever has been removed.
const REMOVED: &str = "<discarded>";

/// Ids are never reused. That of a removed declaration reads as an empty one.
#[derive(Clone, Debug)]
pub struct Registry {
    types: Table<TypeDef>,
    functions: Table<FuncDef>,
    globals: Table<GlobalDef>,
    pub(crate) instances: Instances,
}

/// How many ids a [`Registry`] had given out at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub types: usize,
    pub functions: usize,
    pub globals: usize,
}

impl Default for Registry {
    fn default() -> Self {
        let primitives = Primitive::ALL.map(|primitive| (primitive.name(), TypeKind::Primitive(primitive)));
        let others = [
            ("void", TypeKind::Void),
            ("null", TypeKind::Null),
            ("?", TypeKind::Any),
            ("<error>", TypeKind::Error),
            ("string", TypeKind::String),
        ];
        let mut types = Table::new(TypeDef::new(REMOVED, TypeKind::Error));
        primitives.into_iter().chain(others).for_each(|(name, kind)| _ = types.push(TypeDef::new(name, kind)));
        let functions = Table::new(FuncDef::new(REMOVED, FuncKind::Script, Signature::new(Type::VOID, Vec::new())));
        let globals = Table::new(GlobalDef {
            name: REMOVED.into(),
            namespace: String::new(),
            module: None,
            ty: Type::ERROR,
            constant: None,
            metadata: Vec::new(),
            doc: String::new(),
        });
        Self { types, functions, globals, instances: Instances::default() }
    }
}

macro_rules! table {
    ($field:ident, $from:ident, $visibility:vis $add:ident, $id:ident, $def:ident) => {
        impl Registry {
            $visibility fn $add(&mut self, def: $def) -> $id {
                $id::new(self.$field.push(def))
            }

            pub fn $field(&self) -> impl DoubleEndedIterator<Item = ($id, &$def)> {
                self.$from(0)
            }

            /// Those that were added since a [`Mark`] said `first`.
            pub fn $from(&self, first: usize) -> impl DoubleEndedIterator<Item = ($id, &$def)> {
                self.$field.iter_from(first).map(|(index, def)| ($id::new(index), def))
            }
        }

        impl Index<$id> for Registry {
            type Output = $def;

            #[inline]
            fn index(&self, id: $id) -> &$def {
                self.$field.get_or_tombstone(id.index())
            }
        }

        impl IndexMut<$id> for Registry {
            fn index_mut(&mut self, id: $id) -> &mut $def {
                self.$field.get_mut(id.index()).expect("a removed declaration is never changed")
            }
        }
    };
}

table!(types, types_from, push_type, TypeId, TypeDef);
table!(functions, functions_from, pub add_function, FuncId, FuncDef);
table!(globals, globals_from, pub add_global, GlobalId, GlobalDef);

impl Registry {
    /// Adds a type, and lists it among the `children` of its parent.
    pub fn add_type(&mut self, def: TypeDef) -> TypeId {
        let parent = def.parent;
        let id = self.push_type(def);
        if let Some(parent) = parent {
            self[parent].children.push(id);
        }
        id
    }

    pub fn mark(&self) -> Mark {
        Mark { types: self.types.end(), functions: self.functions.end(), globals: self.globals.end() }
    }

    /// Forgets all that was added since `mark`.
    pub fn roll_back(&mut self, mark: Mark) {
        self.types.truncate(mark.types);
        self.functions.truncate(mark.functions);
        self.globals.truncate(mark.globals);
        for def in self.types.values_mut() {
            def.derived.retain(|id| id.index() < mark.types);
            def.children.retain(|id| id.index() < mark.types);
            def.methods.retain(|id| id.index() < mark.functions);
            def.constructors.retain(|id| id.index() < mark.functions);
        }
        self.instances.roll_back(mark);
    }

    /// Frees declarations that nothing mentions any more.
    pub fn remove(&mut self, gone: &Declarations) {
        gone.types.iter().for_each(|id| self.types.remove(id.index()));
        gone.functions.iter().for_each(|id| self.functions.remove(id.index()));
        gone.globals.iter().for_each(|id| self.globals.remove(id.index()));
        self.types.values_mut().for_each(|def| def.derived.retain(|id| !gone.types.contains(id)));
        self.instances.remove(gone);
    }

    pub fn has_type(&self, id: TypeId) -> bool {
        self.types.get(id.index()).is_some()
    }

    pub fn has_function(&self, id: FuncId) -> bool {
        self.functions.get(id.index()).is_some()
    }

    /// The signature of a funcdef.
    #[inline]
    pub fn funcdef(&self, id: TypeId) -> Option<&Signature> {
        match &self[id].kind {
            TypeKind::Funcdef(signature) => Some(signature),
            _ => None,
        }
    }

    /// The number that a primitive type or an enum is stored as.
    #[inline]
    pub fn primitive(&self, id: TypeId) -> Option<Primitive> {
        id.primitive().or_else(|| match self[id].kind {
            TypeKind::Enum { underlying, .. } => Some(underlying),
            _ => None,
        })
    }

    /// Whether `ty` is an object rather than a value; see [`TypeKind`].
    #[inline]
    pub fn is_object(&self, ty: Type) -> bool {
        !ty.is_handle
            && !ty.id.is_built_in()
            && matches!(self[ty.id].kind, TypeKind::Class | TypeKind::Interface | TypeKind::Host | TypeKind::Funcdef(_))
    }

    /// Whether `id` is `ancestor`, derives from it or implements it.
    pub fn is_subtype(&self, id: TypeId, ancestor: TypeId) -> bool {
        self.lineage(id).any(|each| each == ancestor) || self[id].interfaces.iter().any(|i| i.interface == ancestor)
    }

    /// A class, then its base, and so on.
    pub fn lineage(&self, id: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(id), |&id| self[id].base)
    }
}
