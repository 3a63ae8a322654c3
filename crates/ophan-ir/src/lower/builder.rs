//! Builds SSA from structured code, and keeps track of the counts that the function holds.
//!
//! Variables are turned into SSA values on the way: every assignment is logged, so a jump knows what has changed
//! since its label was made, and the label gets a parameter for each variable on which its jumps disagree.

use ophan_runtime::Frame;
use ophan_types::FuncId;

use crate::ir::Values;
use crate::{BlockId, End, Function, Inst, Op, Site, SiteId, Ty, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Var(pub u32);

#[derive(Clone, Copy)]
pub(super) struct Label(usize);

struct Jumps {
    /// The length of the log, and the number of variables, when the label was made.
    log_start: usize,
    var_count: u32,
    /// The variables that have changed since, sorted, as far as the log had got by `read_until`.
    changed: Vec<Var>,
    read_until: usize,
    /// Each jump's block, and the variables that it has changed, sorted.
    from: Vec<(BlockId, Vec<(Var, Value)>)>,
}

/// A count that the function must release or hand on. It is the current value of a variable.
#[derive(Clone, Copy)]
struct Count {
    var: Var,
    is_string: bool,
}

/// A `try` block: where its exceptions go, and how many counts were held outside it.
struct Handler {
    label: Label,
    outer_counts: usize,
}

pub(super) struct Builder {
    pub function: Function,
    /// Where the instructions that are emitted now come from.
    pub frame: Option<Frame>,
    current: BlockId,
    vars: Vec<Value>,
    /// Each assignment, with the old value and a serial number.
    log: Vec<(Var, Value, usize)>,
    assignments: usize,
    labels: Vec<Jumps>,
    counts: Vec<Count>,
    handlers: Vec<Handler>,
    /// Clean-up code, shared by all that raise while it is still right: `pads[0]` leaves for the innermost handler,
    /// and each later one releases one more of the counts inside that handler, then goes on to the one before.
    pads: Vec<BlockId>,
}

impl Builder {
    pub fn new(id: FuncId) -> Self {
        Self {
            function: Function::new(id),
            frame: None,
            current: Function::ENTRY,
            vars: Vec::new(),
            log: Vec::new(),
            assignments: 0,
            labels: Vec::new(),
            counts: Vec::new(),
            handlers: Vec::new(),
            pads: Vec::new(),
        }
    }

    pub fn param(&mut self, ty: Ty) -> Value {
        let value = self.function.add_value(ty);
        self.function[Function::ENTRY].params.push(value);
        value
    }

    /// Emits an instruction. If it can raise, what follows is on the path where it did not.
    pub fn emit(&mut self, op: Op, args: &[Value], results: &[Ty]) -> Values {
        self.emit_and_repair(op, args, results, None::<fn(&mut Self, &[Value])>)
    }

    /// As `emit`; but if the instruction raises, the code of `repair` runs before the clean-up.
    pub fn emit_and_repair(
        &mut self,
        op: Op,
        args: &[Value],
        results: &[Ty],
        repair: Option<impl FnOnce(&mut Self, &[Value])>,
    ) -> Values {
        let can_raise = op.can_raise();
        let site = self.frame.filter(|_| can_raise).map(|frame| {
            self.function.sites.push(Site { frame, caller: None });
            SiteId::new(self.function.sites.len() - 1)
        });
        let results: Values = results.iter().map(|&ty| self.function.add_value(ty)).collect();
        let block = self.current;
        self.function[block].insts.push(Inst { op, args: args.into(), results: results.clone(), site });
        if can_raise {
            let failed = match repair {
                None => self.pad(),
                Some(repair) => {
                    let (failed, log_start) = (self.function.add_block(), self.log.len());
                    self.current = failed;
                    repair(self, &results);
                    let pad = self.pad();
                    self.function[self.current].end = End::Jump(pad, Values::new());
                    self.undo(log_start);
                    failed
                }
            };
            self.current = self.function.add_block();
            self.function[block].end = End::Try { ok: self.current, failed };
        }
        results
    }

    pub fn value(&mut self, op: Op, args: &[Value], ty: Ty) -> Value {
        self.emit(op, args, &[ty])[0]
    }

    pub fn constant(&mut self, bits: u64, ty: Ty) -> Value {
        self.value(Op::Const(bits), &[], ty)
    }

    /// Ends the current block. What is emitted next cannot be reached, until a label is placed.
    pub fn end(&mut self, end: End) {
        self.function[self.current].end = end;
        self.current = self.function.add_block();
    }

    /// Declares consecutive variables, and gives the first.
    pub fn declare(&mut self, values: &[Value]) -> Var {
        self.vars.extend(values);
        Var((self.vars.len() - values.len()) as u32)
    }

    pub fn get(&self, var: Var) -> Value {
        self.vars[var.0 as usize]
    }

    pub fn set(&mut self, var: Var, value: Value) {
        let old = self.overwrite(var, value);
        self.assignments += 1;
        self.log.push((var, old, self.assignments));
    }

    fn overwrite(&mut self, var: Var, value: Value) -> Value {
        if self.handlers.last().is_some_and(|handler| var.0 < self.labels[handler.label.0].var_count) {
            self.pads.clear();
        } else if self.function.ty(value) == Ty::Object
            && let Some(index) = self.counts.iter().rposition(|count| count.var == var)
        {
            self.forget_pads_from(index);
        }
        std::mem::replace(&mut self.vars[var.0 as usize], value)
    }

    fn undo(&mut self, log_start: usize) {
        for (var, old, _) in self.log.split_off(log_start).into_iter().rev() {
            self.overwrite(var, old);
        }
    }

    /// A label must be placed before any older one is, unless no variable was set between their making.
    pub fn label(&mut self) -> Label {
        let (log_start, var_count) = (self.log.len(), self.vars.len() as u32);
        self.labels.push(Jumps { log_start, var_count, changed: vec![], read_until: self.assignments, from: vec![] });
        Label(self.labels.len() - 1)
    }

    pub fn jump(&mut self, label: Label) {
        self.note_jump(self.current, label);
        self.current = self.function.add_block();
    }

    pub fn branch(&mut self, condition: Value, then: Label, otherwise: Label) {
        let (then, otherwise) = (self.edge(then), self.edge(otherwise));
        self.end(End::Branch { condition, then, otherwise });
    }

    /// A block that only jumps to `label`, with the variables as they are now.
    pub fn edge(&mut self, label: Label) -> BlockId {
        let block = self.function.add_block();
        self.note_jump(block, label);
        block
    }

    fn note_jump(&mut self, block: BlockId, label: Label) {
        let jumps = &mut self.labels[label.0];
        let unread = self.log[jumps.log_start..].iter().rev().take_while(|entry| entry.2 > jumps.read_until);
        jumps.changed.extend(unread.map(|entry| entry.0).filter(|var| var.0 < jumps.var_count));
        jumps.changed.sort_unstable();
        jumps.changed.dedup();
        jumps.read_until = self.assignments;
        jumps.from.push((block, jumps.changed.iter().map(|&var| (var, self.vars[var.0 as usize])).collect()));
    }

    /// Goes on at `label`. Code does not fall into a label: it must have jumped or ended.
    pub fn place(&mut self, label: Label) {
        self.undo(self.labels[label.0].log_start);
        let from = std::mem::take(&mut self.labels[label.0].from);
        let changed = std::mem::take(&mut self.labels[label.0].changed);
        let target = self.function.add_block();
        let mut args = vec![Values::new(); from.len()];
        for var in changed {
            let at_jump = |changes: &[(Var, Value)]| {
                changes.binary_search_by_key(&var, |change| change.0).map_or(self.get(var), |index| changes[index].1)
            };
            let values: Vec<_> = from.iter().map(|(_, changes)| at_jump(changes)).collect();
            let mut merged = values[0];
            if values.iter().any(|&value| value != merged) {
                merged = self.add_param(target, merged);
                args.iter_mut().zip(values).for_each(|(args, value)| args.push(value));
            }
            self.set(var, merged);
        }
        for ((block, _), args) in from.into_iter().zip(args) {
            self.function[block].end = End::Jump(target, args);
        }
        self.current = target;
    }

    fn add_param(&mut self, block: BlockId, like: Value) -> Value {
        let param = self.function.add_value(self.function.ty(like));
        self.function[block].params.push(param);
        param
    }

    /// Starts a loop in which `vars` may change, and gives the block for `repeat`.
    pub fn start_loop(&mut self, vars: &[Var]) -> BlockId {
        let header = self.function.add_block();
        self.repeat(header, vars);
        for &var in vars {
            let param = self.add_param(header, self.get(var));
            self.set(var, param);
        }
        self.current = header;
        header
    }

    pub fn repeat(&mut self, header: BlockId, vars: &[Var]) {
        self.end(End::Jump(header, vars.iter().map(|&var| self.get(var)).collect()));
    }

    /// How many counts are held. Those taken later are released with `release_to`.
    pub fn mark(&self) -> usize {
        self.counts.len()
    }

    /// Takes charge of a count, and gives the variable that holds it.
    pub fn hold(&mut self, value: Value, is_string: bool) -> Var {
        let var = self.declare(&[value]);
        self.counts.push(Count { var, is_string });
        var
    }

    /// Gives up the charge of `value`, if it was taken since `mark`, and says whether it was.
    pub fn take_over(&mut self, mark: usize, value: Value) -> bool {
        let found = self.counts[mark..].iter().rposition(|count| self.get(count.var) == value);
        found.inspect(|index| self.drop_count(mark + index)).is_some()
    }

    fn drop_count(&mut self, index: usize) {
        self.counts.remove(index);
        self.forget_pads_from(index);
    }

    pub fn release_to(&mut self, mark: usize) {
        self.release_for_jump(mark, &[]);
        self.counts.truncate(mark);
        self.forget_pads_from(mark);
    }

    /// Releases the counts since `mark`, but for those of `kept`, on a path that leaves their scope early.
    pub fn release_for_jump(&mut self, mark: usize, kept: &[Var]) {
        for index in (mark..self.counts.len()).rev() {
            let Count { var, is_string } = self.counts[index];
            if !kept.contains(&var) {
                self.emit(Op::Release { is_string }, &[self.get(var)], &[]);
            }
        }
    }

    /// A variable, other than those `taken`, that holds a count of `value`.
    pub fn holder_of(&self, value: Value, taken: &[Var]) -> Option<Var> {
        self.counts.iter().rev().map(|count| count.var).find(|var| self.get(*var) == value && !taken.contains(var))
    }

    /// Sends exceptions to `label` until `leave_try`.
    pub fn enter_try(&mut self, label: Label) {
        self.handlers.push(Handler { label, outer_counts: self.counts.len() });
        self.pads.clear();
    }

    pub fn leave_try(&mut self) {
        self.handlers.pop();
        self.pads.clear();
    }

    pub fn is_inside_try(&self) -> bool {
        !self.handlers.is_empty()
    }

    fn outer_counts(&self) -> usize {
        self.handlers.last().map_or(0, |handler| handler.outer_counts)
    }

    fn forget_pads_from(&mut self, count_index: usize) {
        self.pads.truncate((count_index + 1).saturating_sub(self.outer_counts()));
    }

    /// The block that cleans up after an exception that is raised here.
    fn pad(&mut self) -> BlockId {
        if self.pads.is_empty() {
            let exit = match self.handlers.last() {
                Some(handler) => self.edge(handler.label),
                None => self.function.add_block(),
            };
            self.pads.push(exit);
        }
        for index in self.outer_counts() + self.pads.len() - 1..self.counts.len() {
            let (pad, Count { var, is_string }) = (self.function.add_block(), self.counts[index]);
            let args = [self.get(var)][..].into();
            self.function[pad].insts.push(Inst {
                op: Op::Release { is_string },
                args,
                results: Values::new(),
                site: None,
            });
            self.function[pad].end = End::Jump(self.pads[self.pads.len() - 1], Values::new());
            self.pads.push(pad);
        }
        self.pads[self.pads.len() - 1]
    }
}
