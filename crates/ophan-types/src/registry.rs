//! The table of all types, functions and globals of one engine.

use std::ops::{Index, IndexMut};

use crate::{FuncDef, FuncId, GlobalDef, GlobalId, Primitive, Type, TypeDef, TypeId, TypeKind};

crate::index_type! {
    /// One build of a module.
    ModuleId
}

#[derive(Debug)]
pub struct Registry {
    types: Vec<TypeDef>,
    functions: Vec<FuncDef>,
    globals: Vec<GlobalDef>,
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
        Self { types, functions: Vec::new(), globals: Vec::new() }
    }
}

macro_rules! table {
    ($field:ident, $add:ident, $id:ident, $def:ident) => {
        impl Registry {
            pub fn $add(&mut self, def: $def) -> $id {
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

table!(types, add_type, TypeId, TypeDef);
table!(functions, add_function, FuncId, FuncDef);
table!(globals, add_global, GlobalId, GlobalDef);

impl Registry {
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

    /// The name as a script writes it, such as `World::Door` or `array<Door@>`.
    pub fn type_name(&self, ty: Type) -> String {
        let def = &self[ty.id];
        let mut text = String::from(if ty.is_const { "const " } else { "" });
        let scope = def.parent.map_or_else(|| def.namespace.clone(), |parent| self.type_name(Type::of(parent)));
        if !scope.is_empty() {
            text += &scope;
            text += "::";
        }
        text += &def.name;
        let arguments: Vec<_> = match (&def.instance_of, &def.template) {
            (Some((_, arguments)), _) => arguments.iter().map(|&ty| self.type_name(ty)).collect(),
            (_, Some(template)) => template.parameters.iter().map(|&id| self[id].name.clone()).collect(),
            _ => Vec::new(),
        };
        if !arguments.is_empty() {
            text += &format!("<{}>", arguments.join(", "));
        }
        if ty.is_handle && ty.id != TypeId::NULL {
            text += if ty.is_const_handle { "@ const" } else { "@" };
        }
        text
    }

    /// The name with its class or namespace, such as `Door::open`.
    pub fn function_name(&self, id: FuncId) -> String {
        let def = &self[id];
        let scope = def.owner.map_or_else(|| def.namespace.clone(), |owner| self.type_name(Type::of(owner)));
        if scope.is_empty() { def.name.clone() } else { format!("{scope}::{}", def.name) }
    }
}
