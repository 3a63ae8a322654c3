//! The entry point, and what the checker remembers from one module to the next.

use ophan_syntax::{Diagnostic, Parsed, SourceMap, Unreadable, fits_stack, with_stack};
use ophan_types::{Declarations, FuncId, FuncRole, Mark, ModuleId, Registry, TypeId, TypeKind};

use crate::defaults::Defaults;
use crate::steps::Steps;
use crate::symbols::Symbols;
use crate::{CheckedModule, Earlier, MAX_DEFAULT_ARGUMENT_DEPTH, Options};

/// Checks the modules of one engine.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    pub(crate) host: Symbols,
    /// The `shared` types and functions of earlier modules.
    pub(crate) shared: Symbols,
    pub(crate) defaults: Defaults,
    /// How much of the registry the tables above cover.
    pub(crate) indexed: Mark,
}

impl Checker {
    /// Checks one module against the host's declarations, which may grow between calls.
    ///
    /// The diagnostics include the parser's. If one is an error there is no module, and `registry` is as it was.
    pub fn check(
        &mut self,
        registry: &mut Registry,
        parsed: &mut Parsed,
        sources: &SourceMap,
        id: ModuleId,
        options: &Options,
    ) -> (Option<CheckedModule>, Vec<Diagnostic>) {
        self.check_after(None, registry, parsed, sources, id, options)
    }

    /// As `check`, with the same result, but sooner where little has changed since an `earlier` build.
    pub fn check_after(
        &mut self,
        earlier: Option<Earlier<'_>>,
        registry: &mut Registry,
        parsed: &mut Parsed,
        sources: &SourceMap,
        id: ModuleId,
        options: &Options,
    ) -> (Option<CheckedModule>, Vec<Diagnostic>) {
        self.index(registry, options);
        let (module, mut diagnostics) = loop {
            // Default arguments add to the depth of the tree that uses them.
            let max_depth = parsed.ast.depth + ophan_syntax::MAX_NESTING;
            // Fields' initialisers can stand inside a constructor's statement.
            let deepest_default = parsed.ast.default_depth.max(self.defaults.ast().depth);
            let reached = 2 * parsed.ast.depth + MAX_DEFAULT_ARGUMENT_DEPTH * (deepest_default + 1);
            let mut run = || {
                let (module, (tables, diagnostics)) = (CheckedModule::new(id), Default::default());
                Steps { checker: self, registry, parsed, sources, options, max_depth, module, tables, diagnostics }
                    .run(earlier)
            };
            match if fits_stack(reached.min(max_depth), options.stack_left) {
                run()
            } else {
                with_stack(max_depth, run)
            } {
                Ok(outcome) => break outcome,
                Err(Unreadable) => {
                    registry.roll_back(self.indexed);
                    parsed.read_again(sources, &options.syntax);
                }
            }
        };
        options.warnings.apply(&mut diagnostics);
        if options.only_diagnose || diagnostics.iter().any(Diagnostic::is_error) {
            registry.roll_back(self.indexed);
            return (None, diagnostics);
        }
        (Some(module), diagnostics)
    }

    /// Lets later modules declare anew the `shared` entities that `module` declared first.
    pub fn forget_shared(&mut self, registry: &Registry, module: ModuleId) {
        self.index_names(registry);
        self.shared.forget(|id| registry[id].module == Some(module), |id| registry[id].module == Some(module));
    }

    /// As `forget_shared`, for a reload. Gives those that were forgotten, for `share_again`.
    pub fn withdraw(&mut self, registry: &Registry, gone: &Declarations) -> Declarations {
        self.index_names(registry);
        self.shared.forget(|id| gone.types.contains(&id), |id| gone.functions.contains(&id))
    }

    pub fn share_again(&mut self, registry: &Registry, withdrawn: &Declarations) {
        withdrawn.types.iter().for_each(|&id| self.shared.add_type(registry, id));
        withdrawn.functions.iter().for_each(|&id| self.shared.add_function(registry, id));
    }

    /// Lets every later module use these `shared` entities without declaring them, as it uses the host's.
    pub fn publish(&mut self, registry: &Registry, types: &[TypeId], functions: &[FuncId]) {
        self.index_names(registry);
        types.iter().filter(|&&id| registry[id].parent.is_none()).for_each(|&id| self.host.add_type(registry, id));
        functions.iter().for_each(|&id| self.host.add_function(registry, id));
    }

    pub(crate) fn index(&mut self, registry: &Registry, options: &Options) {
        self.index_names(registry);
        let new_functions = registry.functions_from(self.defaults.functions_seen);
        for (_, def) in new_functions.filter(|(_, def)| def.module.is_none() || def.traits.is_shared) {
            for text in def.signature.params.iter().filter_map(|param| param.default.as_ref()) {
                self.defaults.add(text, &options.syntax);
            }
        }
        self.defaults.functions_seen = registry.mark().functions;
    }

    fn index_names(&mut self, registry: &Registry) {
        for (id, def) in registry.types_from(self.indexed.types) {
            let is_built_in = matches!(
                def.kind,
                TypeKind::Primitive(_) | TypeKind::Void | TypeKind::Null | TypeKind::Any | TypeKind::Error
            );
            let has_own_name = def.parent.is_none() && def.instance_of.is_none();
            if is_built_in || !has_own_name || matches!(def.kind, TypeKind::Parameter(_)) {
                continue;
            } else if def.module.is_none() {
                self.host.add_type(registry, id);
            } else if def.flags.is_shared {
                self.shared.add_type(registry, id);
            }
        }
        for (id, def) in registry.functions_from(self.indexed.functions) {
            if def.role != FuncRole::Free || !def.type_arguments.is_empty() {
                continue;
            } else if def.module.is_none() {
                self.host.add_function(registry, id);
            } else if def.traits.is_shared && !def.traits.is_generated {
                self.shared.add_function(registry, id);
            }
        }
        for (id, def) in registry.globals_from(self.indexed.globals).filter(|(_, def)| def.module.is_none()) {
            let namespace = self.host.add_namespace_path(&def.namespace);
            self.host.entry_mut(namespace, &def.name).global = Some(id);
        }
        self.indexed = registry.mark();
    }
}
