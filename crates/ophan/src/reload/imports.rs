//! Binds the imports of new builds, and moves other modules' imports over to them.

use std::collections::BTreeSet;

use ophan_types::{FuncId, FuncKind};
use rustc_hash::FxHashMap;

use crate::engine::Core;
use crate::{Error, Module, Result};

/// Binds each import that the host has not to the module that the old build imported from under that name.
pub(super) fn bind_as_before(core: &std::rc::Rc<Core>, modules: &[(Module, Module)]) -> Result<()> {
    let from = |id: FuncId| {
        if let FuncKind::Import { from } = &core.runtime.registry()[id].kind { from.clone() } else { String::new() }
    };
    for (old, new) in modules {
        for &import in
            new.compiled.checked.imports.iter().filter(|&&id| core.runtime.function(id).import.get().is_null())
        {
            let Some(&exporter) = old.compiled.exporters.borrow().get(&from(import)) else { continue };
            let replaced = modules.iter().find(|(old, _)| old.id() == exporter).map(|(_, new)| new.clone());
            let exporter =
                replaced.unwrap_or_else(|| Module::new(core, core.modules.borrow()[exporter.index()].clone()));
            if !exporter.compiled.is_discarded.get() {
                exporter.bind_import(core, import, exporter.export_for(core, import)?);
            }
        }
    }
    Ok(())
}

/// Each after those that its new build imports from, unless they import from it too. That is the order in which their
/// globals can be given values.
pub(super) fn exporters_first(modules: &[(Module, Module)]) -> Vec<&(Module, Module)> {
    let mut unseen: FxHashMap<_, _> = modules.iter().map(|builds| (builds.1.id(), builds)).collect();
    let exporters =
        |(_, new): &(Module, Module)| BTreeSet::from_iter(new.compiled.exporters.borrow().values().copied());
    let (mut ordered, mut path) = (Vec::new(), Vec::new());
    for (_, new) in modules {
        path.extend(unseen.remove(&new.id()).map(|builds| (builds, exporters(builds))));
        while let Some((_, rest)) = path.last_mut() {
            match rest.pop_first() {
                Some(id) => path.extend(unseen.remove(&id).map(|builds| (builds, exporters(builds)))),
                None => ordered.extend(path.pop().map(|(builds, _)| builds)),
            }
        }
    }
    ordered
}

/// An import of a module that stays, with its function in an old build and in the new one.
pub(super) struct Rebinding {
    import: FuncId,
    targets: [(Module, FuncId); 2],
}

impl Rebinding {
    /// Fails if a new build lacks what one of them imports.
    pub fn all(core: &Core, modules: &[(Module, Module)]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (old, new) in modules {
            for (import, target) in old.importers(core) {
                let Some(importer) = core.runtime.registry()[import].module else { continue };
                let compiled = core.modules.borrow()[importer.index()].clone();
                if compiled.is_discarded.get() || modules.iter().any(|(old, _)| old.id() == importer) {
                    continue;
                }
                let missing = |error| Error::lookup(format!("{error}, which `{}` imports", compiled.name));
                let successor = new.export_for(core, import).map_err(missing)?;
                all.push(Self { import, targets: [(old.clone(), target), (new.clone(), successor)] });
            }
        }
        Ok(all)
    }

    pub fn bind(&self, core: &Core, to_new: bool) {
        let (module, target) = &self.targets[usize::from(to_new)];
        module.bind_import(core, self.import, *target);
    }
}
