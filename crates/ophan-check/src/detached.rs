//! What checking bodies needs of the declarations, in forms that borrow nothing. So the syntax tree can change between
//! one body and the next.

use std::cell::RefCell;
use std::mem::swap;
use std::rc::Rc;

use ophan_syntax::{Span, ast};
use ophan_types::{FuncId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{self, PendingBody, Shortlists, Source, Workspace};
use crate::context::Context;
use crate::declare::FieldSyntax;
use crate::lookup::Scope;
use crate::members::Members;
use crate::symbols::{NamespaceId, Symbols};

#[derive(Default)]
pub(crate) struct Tables {
    pub symbols: Symbols,
    fields: FxHashMap<TypeId, Vec<FieldSyntax>>,
    orphans: FxHashSet<TypeId>,
    members: RefCell<FxHashMap<TypeId, Rc<Members>>>,
    shortlists: RefCell<Shortlists>,
    functions: FxHashMap<FuncId, (Span, Box<[ast::Param]>)>,
    redeclared_params: FxHashMap<FuncId, Box<[ast::Param]>>,
    workspace: Workspace,
}

impl Tables {
    /// Lends them to a context for the length of `work`.
    pub fn lend<'a, R>(&mut self, cx: &mut Context<'a>, work: impl FnOnce(&mut Context<'a>) -> R) -> R {
        self.swap(cx);
        let result = work(cx);
        self.swap(cx);
        result
    }

    fn swap(&mut self, cx: &mut Context) {
        swap(&mut self.symbols, &mut cx.symbols);
        swap(&mut self.fields, &mut cx.fields);
        swap(&mut self.orphans, &mut cx.orphans);
        swap(&mut self.members, &mut cx.member_tables);
        swap(&mut self.shortlists, &mut cx.shortlists);
        swap(&mut self.functions, &mut cx.declared_functions);
        swap(&mut self.redeclared_params, &mut cx.redeclared_params);
        swap(&mut self.workspace, &mut cx.workspace);
    }
}

/// Where in the module's declarations something stands.
#[derive(Clone, Copy)]
pub struct Place {
    pub(crate) namespace: NamespaceId,
    pub class: Option<TypeId>,
}

impl Place {
    pub(crate) fn scope<'a>(self, cx: &Context<'a>) -> Scope<'a> {
        Scope { class: self.class, ..Scope::new(cx.ast, self.namespace) }
    }
}

/// The [`PendingBody`] of a declared function. That of a lambda has more to its scope.
#[derive(Clone)]
pub(crate) struct Function {
    pub id: FuncId,
    place: Place,
    pub span: Span,
    source: Source,
}

impl From<PendingBody<'_>> for Function {
    fn from(PendingBody { function, scope, span, source }: PendingBody<'_>) -> Self {
        Self { id: function, place: Place { namespace: scope.namespace, class: scope.class }, span, source }
    }
}

impl Function {
    /// There is none if the compiler writes it.
    pub fn block(&mut self) -> Option<&mut ast::StmtId> {
        if let Source::Written { block, .. } = &mut self.source { Some(block) } else { None }
    }

    /// Checks it, and then the lambdas in it.
    pub fn check(self, cx: &mut Context) {
        let Self { id, place, span, source } = self;
        body::check(cx, PendingBody { function: id, scope: place.scope(cx), span, source });
        cx.check_pending();
    }
}
