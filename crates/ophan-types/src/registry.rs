//! The table of all types, functions and globals of one engine.

use std::ops::{Index, IndexMut};

use crate::template::Instances;
use crate::{FuncDef, FuncId, GlobalDef, GlobalId, Primitive, Signature, Type, TypeDef, TypeId, TypeKind};

crate::index_type! {
    /// One build of a module.
    ModuleId
}

#[derive(Clone, Debug)]
pub struct Registry {
    types: Vec<TypeDef>,
    functions: Vec<FuncDef>,
    globals: Vec<GlobalDef>,
    pub(crate) instances: Instances,
}

/// The size of a [`Registry`] at some moment.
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
        let types = primitives.into_iter().chain(others).map(|(name, kind)| TypeDef::new(name, kind)).collect();
        Self { types, functions: Vec::new(), globals: Vec::new(), instances: Instances::default() }
    }
}

macro_rules! table {
    ($field:ident, $visibility:vis $add:ident, $id:ident, $def:ident) => {
        impl Registry {
            $visibility fn $add(&mut self, def: $def) -> $id {
                self.$field.push(def);
                $id::new(self.$field.len() - 1)
            }

            pub fn $field(&self) -> impl ExactSizeIterator<Item = ($id, &$def)> + DoubleEndedIterator {
                self.$field.iter().enumerate().map(|(index, def)| ($id::new(index), def))
            }
        }

        impl Index<$id> for Registry {
            type Output = $def;

            fn index(&self, id: $id) -> &$def {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Registry {
            fn index_mut(&mut self, id: $id) -> &mut $def {
                &mut self.$field[id.index()]
            }
        }
    };
}

table!(types, push_type, TypeId, TypeDef);
table!(functions, pub add_function, FuncId, FuncDef);
table!(globals, pub add_global, GlobalId, GlobalDef);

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
        Mark { types: self.types.len(), functions: self.functions.len(), globals: self.globals.len() }
    }

    /// Forgets all that was added since `mark`.
    pub fn roll_back(&mut self, mark: Mark) {
        self.types.truncate(mark.types);
        self.functions.truncate(mark.functions);
        self.globals.truncate(mark.globals);
        for def in &mut self.types {
            def.derived.retain(|id| id.index() < mark.types);
            def.children.retain(|id| id.index() < mark.types);
            def.methods.retain(|id| id.index() < mark.functions);
            def.constructors.retain(|id| id.index() < mark.functions);
        }
        self.instances.roll_back(mark);
    }

    /// The signature of a funcdef.
    pub fn funcdef(&self, id: TypeId) -> Option<&Signature> {
        match &self[id].kind {
            TypeKind::Funcdef(signature) => Some(signature),
            _ => None,
        }
    }

    /// The number that a primitive type or an enum is stored as.
    pub fn primitive(&self, id: TypeId) -> Option<Primitive> {
        match self[id].kind {
            TypeKind::Primitive(primitive) | TypeKind::Enum { underlying: primitive, .. } => Some(primitive),
            _ => None,
        }
    }

    /// Whether `ty` is an object rather than a value; see [`TypeKind`].
    pub fn is_object(&self, ty: Type) -> bool {
        !ty.is_handle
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
