//! Finds, among a type's members, the ones that containers use.

use crate::{Behaviours, FuncId, Passing, Registry, TypeId, TypeKind};

impl Registry {
    /// Sets the `behaviours` of a type from its constructors and methods. The destructor stays as it is.
    pub fn fill_behaviours(&mut self, id: TypeId) {
        let def = &self[id];
        let constructors = || def.constructors.iter().copied();
        let copies = |&function: &FuncId| {
            matches!(&self[function].signature.params[..], [param]
                if param.ty.id == id && param.is_input() && (param.ty.is_handle || param.passing != Passing::Value))
        };
        self[id].behaviours = Behaviours {
            default_constructor: constructors().find(|&function| self[function].signature.params.is_empty()),
            copy_constructor: constructors().find(copies),
            destructor: def.behaviours.destructor,
            assign: self
                .operator(id, "opAssign", None)
                .or_else(|| self.operator(id, "opHndlAssign", None).filter(|_| def.flags.acts_as_handle)),
            equals: self.operator(id, "opEquals", Some(TypeId::BOOL)),
            compare: self.operator(id, "opCmp", Some(TypeId::INT)),
        };
    }

    /// The method that takes one of its own type, or failing that, one of a base.
    fn operator(&self, id: TypeId, name: &str, result: Option<TypeId>) -> Option<FuncId> {
        let def = &self[id];
        let methods = if matches!(def.kind, TypeKind::Class) { &def.vtable } else { &def.methods };
        let rank = |function: FuncId| {
            let method = &self[function];
            let signature = &method.signature;
            let [param] = &signature.params[..] else { return None };
            let fits = method.name == name
                && param.is_input()
                && result.is_none_or(|result| signature.result.id == result && !signature.returns_reference)
                && (param.ty.id == id || result.is_some() && self.is_subtype(id, param.ty.id));
            fits.then_some(((param.ty.id != id, param.ty.is_handle, !method.traits.is_const), function))
        };
        methods.iter().copied().filter_map(rank).min().map(|(_, function)| function)
    }
}
