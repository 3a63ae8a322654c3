//! Finds, by name, the declaration of the new builds that stands for each one of the old.

use ophan_check::tree::{Body, ExprKind};
use ophan_check::{CheckedModule, Initializer};
use ophan_types::{Declarations, FuncId, Registry, Succession, TypeId};

use super::likeness::is_lambda;
use crate::Module;
use crate::engine::Core;

pub(super) struct Pairing {
    pub succession: Succession,
}

impl Pairing {
    /// With no `modules`, nothing has a successor.
    pub fn new(core: &Core, old: Declarations, modules: &[(Module, Module)]) -> Self {
        let mut this = Self { succession: Succession::new(old) };
        let builds: Vec<_> = modules.iter().map(|(old, new)| [&old.compiled.checked, &new.compiled.checked]).collect();
        let registry = &mut *core.runtime.registry_mut();
        for build in &builds {
            let [old, new] = build.map(|module| types_of(registry, module));
            this.succession.pair_types(registry, &old, &new);
        }
        this.succession.complete_types(registry);
        for build in &builds {
            let [old, new] = build.map(CheckedModule::callables);
            this.succession.pair_functions(registry, &old, &new);
            let [old, new] = build.map(initializers_of);
            this.succession.pair_functions(registry, &old, &new);
            this.succession.pair_globals(registry, build[0].global_ids(), build[1].global_ids());
        }
        let instances = registry.functions().filter(|(_, def)| !def.type_arguments.is_empty()).map(|(id, _)| id);
        let instances: Vec<_> = instances.collect();
        this.succession.pair_functions(registry, &instances, &instances);
        this.pair_all_lambdas(core, registry);
        this
    }

    fn pair_all_lambdas(&mut self, core: &Core, registry: &Registry) {
        let bodies = core.tiers.bodies();
        // An heir has no lambda in it, and need not be copied to show that.
        let body = |id: FuncId| if bodies.is_heir(id) { None } else { bodies.body(id) };
        if !self.succession.old.functions.iter().any(|&id| is_lambda(registry, id)) {
            return;
        }
        let mut pending: Vec<_> = self.succession.functions.iter().map(|(&old, &new)| [old, new]).collect();
        while let Some(enclosing) = pending.pop() {
            let [Some(old), Some(new)] = enclosing.map(body) else { continue };
            let old = lambdas_of(registry, old);
            if !old.is_empty() {
                let pairs = self.pair_lambdas(registry, old, lambdas_of(registry, new), body);
                pending.extend(
                    pairs.into_iter().filter(|&[old, new]| self.succession.functions.insert(old, new).is_none()),
                );
            }
        }
    }

    /// A lambda has no name. It stands for one of the same function that reads the same, or else, if as many are
    /// left on each side, for the one in its position.
    fn pair_lambdas<'b>(
        &self,
        registry: &Registry,
        mut old: Vec<FuncId>,
        mut new: Vec<FuncId>,
        body: impl Fn(FuncId) -> Option<&'b Body>,
    ) -> Vec<[FuncId; 2]> {
        let fits = |old: FuncId, new: FuncId| {
            self.succession.is_same_signature(&registry[old].signature, &registry[new].signature)
        };
        let is_same = |a, b| fits(a, b) && body(a).zip(body(b)).is_some_and(|(a, b)| self.is_unchanged(registry, a, b));
        let mut pairs = Vec::new();
        old.retain(|&lambda| {
            let found = new.iter().position(|&other| is_same(lambda, other));
            pairs.extend(found.map(|at| [lambda, new.remove(at)]));
            found.is_none()
        });
        if old.len() == new.len() {
            pairs.extend(old.into_iter().zip(new).filter(|&(old, new)| fits(old, new)).map(<[FuncId; 2]>::from));
        }
        pairs
    }
}

/// With the funcdefs that the checker made up, before those that the module names.
fn types_of(registry: &Registry, module: &CheckedModule) -> Vec<TypeId> {
    let own = registry.types().filter(|(_, def)| def.module == Some(module.id)).map(|(id, _)| id);
    own.chain(module.types.iter().copied()).collect()
}

fn initializers_of(module: &CheckedModule) -> Vec<FuncId> {
    let function =
        |&(_, initializer): &(_, _)| if let Initializer::Function(id) = initializer { Some(id) } else { None };
    module.globals.iter().filter_map(function).collect()
}

fn lambdas_of(registry: &Registry, body: &Body) -> Vec<FuncId> {
    let handled =
        body.exprs.iter().filter_map(|expr| if let ExprKind::Function(id) = expr.kind { Some(id) } else { None });
    handled.filter(|&id| is_lambda(registry, id)).collect()
}
