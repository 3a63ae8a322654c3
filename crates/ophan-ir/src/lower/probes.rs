//! The probes that a debugger or a profiler listens to; see [`ophan_runtime::probe`].

use ophan_check::Span;
use ophan_check::tree::{Body, LocalId, Stmt, StmtKind};
use ophan_runtime::Symbol;
use ophan_runtime::helpers::Helper;
use ophan_runtime::probe::Probe;
use ophan_types::{FuncDef, Registry};

use super::Lowering;
use super::call::call_op;
use super::usage::Usage;
use crate::ir::Values;
use crate::{End, Function, Inst, Target, Ty, Value};

/// What a function tells its runtime's observer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Probes {
    #[default]
    None,
    /// When it starts and ends.
    Calls,
    /// Also each statement and each variable. Variables then live in cells, where they can be read and changed.
    Statements,
}

/// Where a debugger can stop in a function.
pub fn stopping_places<'a>(def: &FuncDef, body: &'a Body) -> impl Iterator<Item = Span> + 'a {
    let stmts = if has_written_statements(def) { &body.stmts[..] } else { &[] };
    stmts.iter().flat_map(|stmt| [start(stmt), turn(body, stmt)]).flatten()
}

/// A lambda and the initialiser of a global are generated too, but from what the author wrote.
fn has_written_statements(def: &FuncDef) -> bool {
    !def.traits.is_generated || def.owner.is_none()
}

/// Where a statement is reported, unless all that it does is done by the statements inside it.
fn start(stmt: &Stmt) -> Option<Span> {
    match stmt.kind {
        StmtKind::Block(_) | StmtKind::Try { .. } | StmtKind::Raise(_) => None,
        StmtKind::Loop { tests_first: false, .. } => None,
        _ => Some(stmt.span),
    }
}

/// Where a loop is reported when it comes round.
fn turn(body: &Body, stmt: &Stmt) -> Option<Span> {
    match stmt.kind {
        StmtKind::Loop { tests_first: false, condition: Some(condition), .. } => Some(body[condition].span),
        StmtKind::Loop { .. } => Some(stmt.span),
        _ => None,
    }
}

/// Puts a probe before each return, and at the end of the clean-up after an exception.
pub(super) fn probe_exits(registry: &Registry, function: &mut Function) {
    for block in function.blocks.iter_mut().filter(|block| matches!(block.end, End::Return(_) | End::Unwind)) {
        let (op, _) = call_op(registry, Target::Helper(Helper::Probe(Probe::Leave)), &[], false);
        block.insts.push(Inst { op, args: Values::new(), results: Values::new(), site: None });
    }
}

impl Lowering<'_> {
    pub(super) fn probe_entry(&mut self) {
        if self.builder.function.probes == Probes::None {
            return;
        }
        let span = self.body.span;
        self.probe_with(Probe::Enter, &[self.builder.function.id.0, span.file.index() as u32, span.start]);
        for index in 0..self.usage.len() {
            if self.is_inspected(LocalId::new(index)) {
                self.usage[index] = Usage::Referenced;
            }
        }
    }

    pub(super) fn probe_statement(&mut self, stmt: &Stmt) {
        self.probe_place(start(stmt), false);
    }

    pub(super) fn probe_turn(&mut self, stmt: &Stmt) {
        self.probe_place(turn(self.body, stmt), true);
    }

    /// `storage` is what the probe takes after the name and the type.
    pub(super) fn probe_local(&mut self, probe: Probe, local: LocalId, storage: &[Value]) {
        if self.is_inspected(local) {
            let local = &self.body[local];
            let head = [Symbol::String(local.name.as_bytes().into()), Symbol::Type(local.ty)].map(|it| self.symbol(it));
            self.call_helper(Helper::Probe(probe), &[&head, storage].concat(), &[]);
        }
    }

    fn is_inspected(&self, local: LocalId) -> bool {
        self.builder.function.probes == Probes::Statements && !self.body[local].name.is_empty()
    }

    fn probe_place(&mut self, span: Option<Span>, is_turn: bool) {
        let Function { id, probes, .. } = self.builder.function;
        if let Some(span) = span.filter(|_| probes == Probes::Statements && has_written_statements(&self.registry[id]))
        {
            let is_guarded = self.builder.is_inside_try();
            self.probe_with(
                Probe::Statement,
                &[id.0, span.file.index() as u32, span.start, is_turn.into(), is_guarded.into()],
            );
        }
    }

    fn probe_with(&mut self, probe: Probe, numbers: &[u32]) {
        let args: Values = numbers.iter().map(|&number| self.builder.constant(number.into(), Ty::I32)).collect();
        self.call_helper(Helper::Probe(probe), &args, &[]);
    }
}
