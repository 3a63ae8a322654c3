//! Which declarations stand or fall with which modules.

use rustc_hash::FxHashSet;

use crate::{FuncId, GlobalId, ModuleId, Registry, TypeDef, TypeId, TypeKind};

/// What some modules declare, and every instance of a template that is made from that.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub types: FxHashSet<TypeId>,
    pub functions: FxHashSet<FuncId>,
    /// In order.
    pub globals: Vec<GlobalId>,
}

impl TypeDef {
    /// The module whose end is this type's. A shared funcdef is only a signature, so it outlives its declarer.
    pub fn home(&self) -> Option<ModuleId> {
        let is_lasting = self.flags.is_shared && self.parent.is_none() && matches!(self.kind, TypeKind::Funcdef(_));
        self.module.filter(|_| !is_lasting)
    }

    /// The types that this one is made from.
    pub(crate) fn ingredients(&self) -> impl Iterator<Item = TypeId> {
        let signature = if let TypeKind::Funcdef(signature) = &self.kind { Some(signature) } else { None };
        let mentioned = signature.into_iter().flat_map(|it| it.params.iter().map(|param| param.ty).chain([it.result]));
        let arguments = self.instance_of.iter().flat_map(|(_, arguments)| arguments).copied();
        mentioned.chain(arguments).map(|ty| ty.id).chain(self.parent)
    }
}

impl Registry {
    pub fn declarations_of(&self, modules: &FxHashSet<ModuleId>) -> Declarations {
        let is_listed = |module: Option<ModuleId>| module.is_some_and(|module| modules.contains(&module));
        let mut types = FxHashSet::default();
        // An ingredient nearly always has the lower id, so the second pass finds nothing.
        loop {
            let known = types.len();
            for (id, def) in self.types() {
                if is_listed(def.home()) || def.ingredients().any(|part| types.contains(&part)) {
                    types.insert(id);
                }
            }
            if types.len() == known {
                break;
            }
        }
        let functions = self.functions().filter(|(_, def)| {
            let mut parts = def.type_arguments.iter().map(|ty| ty.id).chain(def.owner);
            is_listed(def.module) || parts.any(|part| types.contains(&part))
        });
        let functions: Vec<_> = functions.map(|(id, _)| id).collect();
        Declarations {
            functions: functions.into_iter().collect(),
            globals: self.globals().filter(|(_, def)| is_listed(def.module)).map(|(id, _)| id).collect(),
            types,
        }
    }

    /// The modules among whose [`Declarations`] these types and functions are.
    pub fn modules_behind(
        &self,
        types: impl IntoIterator<Item = TypeId>,
        functions: impl IntoIterator<Item = FuncId>,
    ) -> FxHashSet<ModuleId> {
        let (mut modules, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut pending: Vec<_> = types.into_iter().collect();
        for def in functions.into_iter().map(|id| &self[id]) {
            modules.extend(def.module);
            pending.extend(def.type_arguments.iter().map(|ty| ty.id).chain(def.owner));
        }
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                modules.extend(self[id].home());
                pending.extend(self[id].ingredients());
            }
        }
        modules
    }
}
