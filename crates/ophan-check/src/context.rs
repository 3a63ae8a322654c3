//! The state of checking one module.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use ophan_syntax::ast::{self, Ast};
use ophan_syntax::{Diagnostic, MAX_DIAGNOSTICS, SourceMap, Span, spelling};
use ophan_types::{FuncId, ModuleId, Registry, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Observer;
use crate::body::{self, PendingBody, Shortlists, Workspace};
use crate::declare::{Class, FieldSyntax, Mixin, Unresolved};
use crate::members::Members;
use crate::symbols::Symbols;
use crate::{CheckedModule, Checker, Options};

pub(crate) struct Context<'a> {
    pub checker: &'a Checker,
    pub registry: &'a mut Registry,
    pub ast: &'a Ast,
    pub sources: &'a SourceMap,
    pub options: &'a Options,
    /// The host's names and the module's.
    pub symbols: Symbols,
    pub module: CheckedModule,

    /// The module's classes and interfaces.
    pub classes: Vec<Class<'a>>,
    pub class_indices: FxHashMap<TypeId, usize>,
    /// Each class's own fields, which come after the inherited ones.
    pub fields: FxHashMap<TypeId, Vec<FieldSyntax>>,
    /// The classes with a base that was not found. Whatever they seem to lack may be that base's.
    pub orphans: FxHashSet<TypeId>,
    pub mixins: Vec<Mixin<'a>>,
    pub member_tables: RefCell<FxHashMap<TypeId, Rc<Members>>>,
    pub shortlists: RefCell<Shortlists>,
    /// Where each of the module's functions is named, and its parameters.
    pub declared_functions: FxHashMap<FuncId, (Span, Box<[ast::Param]>)>,
    /// The parameters that it writes for the `shared` functions of earlier modules.
    pub redeclared_params: FxHashMap<FuncId, Box<[ast::Param]>>,
    /// Globals and enum values that no expression may use yet.
    pub unresolved: Unresolved,
    /// Instances of templates that wait for the module's classes to be complete, or `None` once they are.
    pub unvalidated_instances: Option<Vec<(TypeId, Span)>>,
    pub pending_bodies: VecDeque<PendingBody<'a>>,
    /// The function made for each lambda in the initialiser of a global, which may be checked more than once.
    pub global_lambdas: FxHashMap<(Span, TypeId), FuncId>,

    pub workspace: Workspace,

    /// How deep the native stack lets expressions nest.
    pub max_depth: usize,
    /// While a default argument is checked, the call that needs it. Everything in it is reported there.
    pub call_site: Option<Span>,
    pub diagnostics: Vec<Diagnostic>,
    /// Only an editor asks what each name means.
    pub observer: Option<Observer>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        checker: &'a Checker,
        registry: &'a mut Registry,
        ast: &'a Ast,
        sources: &'a SourceMap,
        id: ModuleId,
        options: &'a Options,
        max_depth: usize,
    ) -> Self {
        Self {
            checker,
            registry,
            ast,
            sources,
            options,
            symbols: Symbols::default(),
            module: CheckedModule::new(id),
            classes: Vec::new(),
            class_indices: FxHashMap::default(),
            fields: FxHashMap::default(),
            orphans: FxHashSet::default(),
            mixins: Vec::new(),
            member_tables: RefCell::default(),
            shortlists: RefCell::default(),
            declared_functions: FxHashMap::default(),
            redeclared_params: FxHashMap::default(),
            unresolved: Unresolved::default(),
            unvalidated_instances: None,
            pending_bodies: VecDeque::new(),
            global_lambdas: FxHashMap::default(),
            workspace: Workspace::default(),
            max_depth,
            call_site: None,
            diagnostics: Vec::new(),
            observer: None,
        }
    }

    /// Checks the bodies that wait, and those of the lambdas that it finds in them.
    pub(crate) fn check_pending(&mut self) {
        while let Some(pending) = self.pending_bodies.pop_front() {
            body::check(self, pending);
        }
    }

    pub(crate) fn report(&mut self, mut diagnostic: Diagnostic) {
        if let Some(call) = self.call_site {
            diagnostic.primary.span = call;
            diagnostic.notes.push("this is in a default argument that the call needs".into());
        }
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, message));
    }

    /// Points to a function's declaration as well, if that is in this module.
    pub(crate) fn with_declaration(&self, diagnostic: Diagnostic, function: FuncId, label: &str) -> Diagnostic {
        match self.declared_functions.get(&function) {
            Some(&(span, _)) => diagnostic.with_secondary(span, label),
            None => {
                diagnostic.with_note(format!("the host or an earlier module declares `{}`", self.declaration(function)))
            }
        }
    }

    /// Labels the diagnostic with the name that is nearest to `written`, if one is near enough.
    pub(crate) fn with_suggestion<'n>(
        &self,
        diagnostic: Diagnostic,
        written: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Diagnostic {
        if self.diagnostics.len() > MAX_DIAGNOSTICS {
            return diagnostic;
        }
        let others = names.filter(|name| *name != written && !name.starts_with('$'));
        match spelling::nearest(written, written.len() / 3, others) {
            Some(name) => diagnostic.with_label(format!("did you mean `{name}`?")),
            None => diagnostic,
        }
    }

    pub(crate) fn type_name(&self, ty: Type) -> String {
        self.registry.type_name(ty)
    }

    pub(crate) fn declaration(&self, function: FuncId) -> String {
        self.registry.declaration(function)
    }
}

/// Drops repeats, which come from checking a mixin for each class or a member's initialiser for each constructor.
pub(crate) fn distinct(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut counts = FxHashMap::default();
    let is_wanted = |diagnostic: &Diagnostic| {
        let count = counts.entry(diagnostic.severity).or_insert(0);
        let wanted = *count < MAX_DIAGNOSTICS && seen.insert((diagnostic.primary.span, diagnostic.message.clone()));
        *count += usize::from(wanted);
        wanted
    };
    diagnostics.into_iter().filter(is_wanted).collect()
}

/// The first character, such as a block's `{`.
pub(crate) fn start_of(span: Span) -> Span {
    Span { end: span.end.min(span.start + 1), ..span }
}
