//! Lays out a function's instructions and resolves its jumps.

use std::ops::Range;
use std::rc::Rc;

use ophan_ir::cfg::Cfg;
use ophan_ir::{self as ir, BlockId, End, Op, Value};
use ophan_runtime::{Exception, Runtime};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Handler;
use crate::instructions::{Instruction, Opcode};
use crate::registers::Registers;
use crate::select::{NONE, Operand, Selection, Step, Trailer};
use crate::{Code, LoopEntry, Vm, runs};

impl Code {
    pub fn compile(function: &ir::Function, runtime: &Runtime, vm: &Rc<Vm>) -> Result<Self, Exception> {
        let cfg = Cfg::new(function);
        let selection = Selection::new(function, &cfg, runtime)?;
        let registers = Registers::allocate(&selection, &cfg);
        // One more register is for breaking cycles of moves.
        let frame_size = registers.count + 1;
        let slot_count = |inst: &ir::Inst| match &inst.op {
            Op::Call(call) => inst.args.len().next_multiple_of(4) + call.result_slots.len(),
            _ => 0,
        };
        let stack_size = frame_size + function.insts().map(slot_count).max().unwrap_or(0);
        if stack_size + function.results.len() > usize::from(u16::MAX) {
            return Err(Exception::new("The function needs more than 65,535 values at once"));
        }

        let cold = cfg.cold_blocks(function);
        let (warm, cold): (Vec<_>, Vec<_>) = cfg.order.iter().partition(|id| !cold[id.index()]);
        let order = [warm, cold].concat();
        let assemble = |far_branches| Assembler::new(&selection, &registers, far_branches).assemble(&order);
        let assembled = assemble(false).or_else(|| assemble(true)).expect("a far jump reaches anywhere");

        let to_slots = function.results.iter().flat_map(|&(slot, _)| [slot as u16; 2]);
        Ok(Self {
            words: assembled.words.into(),
            frame_size,
            stack_size,
            param_count: function.params().len(),
            result_count: function.results.len(),
            exit: pack(to_slots).into_iter().chain([word(Opcode::Exit, [0; 3])]).collect(),
            handlers: assembled.handlers.into(),
            loop_entries: assembled.loop_entries.into(),
            function: runtime.function(function.id).into(),
            vm: vm.clone(),
        })
    }
}

fn word(opcode: Opcode, [a, b, c]: [u16; 3]) -> u64 {
    Instruction { opcode, a, b, c }.to_word()
}

fn pack(numbers: impl Iterator<Item = u16>) -> Vec<u64> {
    let numbers: Vec<_> = numbers.collect();
    numbers.chunks(4).map(|chunk| chunk.iter().rev().fold(0, |word, &number| word << 16 | u64::from(number))).collect()
}

struct Assembler<'a> {
    selection: &'a Selection<'a>,
    registers: &'a Registers,
    /// A conditional jump reaches 32,767 words. Where that is too little, each goes over an unconditional one.
    far_branches: bool,
    words: Vec<u64>,
    /// The steps so far, and the words of each.
    steps: Vec<(Instruction, Range<usize>)>,
    /// The instructions whose offsets are still to be filled in, and whether each is conditional.
    jumps: Vec<(usize, BlockId, bool)>,
    handlers: Vec<Handler>,
    loop_entries: Vec<LoopEntry>,
}

impl<'a> Assembler<'a> {
    fn new(selection: &'a Selection<'a>, registers: &'a Registers, far_branches: bool) -> Self {
        Self {
            selection,
            registers,
            far_branches,
            words: vec![],
            steps: vec![],
            jumps: vec![],
            handlers: vec![],
            loop_entries: vec![],
        }
    }

    /// `None` if a conditional jump does not reach.
    fn assemble(mut self, order: &[BlockId]) -> Option<Self> {
        let function = self.selection.function;
        // A block that has nothing to do but jump is left out, unless it leads to another such block.
        let idle_target = |id: BlockId| match &function[id].end {
            End::Jump(next, args)
                if id != ir::Function::ENTRY && self.selection.blocks[id.index()].steps.is_empty() =>
            {
                self.moves(args, *next).is_empty().then_some(*next)
            }
            _ => None,
        };
        let skip = |id| idle_target(id).filter(|&next| idle_target(next).is_none()).unwrap_or(id);
        let destinations: Vec<_> = (0..function.blocks.len()).map(BlockId::new).map(skip).collect();
        let order: Vec<_> = order.iter().copied().filter(|&id| destinations[id.index()] == id).collect();
        let constants: FxHashSet<_> = function
            .insts()
            .filter(|inst| matches!(inst.op, Op::Const(_) | Op::Symbol(_)))
            .map(|inst| inst.results[0])
            .collect();

        let mut starts = vec![0; function.blocks.len()];
        for (index, &id) in order.iter().enumerate() {
            starts[id.index()] = self.words.len();
            let mut end = function[id].end.clone();
            let moves = if let End::Jump(next, args) = &end { self.moves(args, *next) } else { Vec::new() };
            self.steps(id, &constants);
            self.emit_moves(moves);
            end.map_successors(|next| destinations[next.index()]);
            self.end(id, end, order.get(index + 1).copied());
        }
        for handler in &mut self.handlers {
            handler.target = starts[destinations[handler.target].index()];
        }
        self.fuse_runs();
        for &(position, target, is_conditional) in &self.jumps {
            let offset = starts[target.index()] as i64 - position as i64 - 1;
            self.words[position] |= match is_conditional {
                true => u64::from(i16::try_from(offset).ok()? as u16) << 48,
                false => u64::from(offset as u32) << 32,
            };
        }
        Some(self)
    }

    fn fuse_runs(&mut self) {
        for adjacent in self.steps.chunk_by(|(_, before), (_, after)| before.end == after.start) {
            let mut instructions: Vec<_> = adjacent.iter().map(|step| step.0).collect();
            runs::fuse(&mut instructions);
            for ((_, words), instruction) in adjacent.iter().zip(instructions) {
                self.words[words.start] = instruction.to_word();
            }
        }
    }

    fn steps(&mut self, id: BlockId, constants: &FxHashSet<Value>) {
        let (function, block) = (self.selection.function, &self.selection.blocks[id.index()]);
        let mut last_position = 0;
        for step in &block.steps {
            last_position = self.words.len();
            self.step(step);
        }
        let End::Try { ok, failed } = function[id].end else { return };
        // Until the blocks have their positions, a handler's target is a block's index.
        self.handlers.push(Handler {
            position: last_position,
            target: failed.index(),
            block: id,
            frames: function.frames(block.site),
        });
        if block.steps.last().is_some_and(|step| step.opcode == Opcode::Charge) && self.registers.is_liveness_complete {
            let live = self.registers.live_in[ok.index()].iter().copied();
            let values: Box<[_]> = live.filter(|value| !constants.contains(value)).collect();
            let registers = values.iter().map(|&value| self.registers.of(value)).collect();
            self.loop_entries.push(LoopEntry { position: self.words.len(), block: ok, values, registers });
        }
    }

    fn step(&mut self, step: &Step) {
        let (registers, position) = (self.registers, self.words.len());
        let [a, b, c] = step.operands.map(|operand| match operand {
            Operand::Number(number) => number,
            Operand::Use(value) | Operand::Result(value) => registers.of(value),
        });
        let instruction = Instruction { opcode: step.opcode, a, b, c };
        self.words.push(instruction.to_word());
        match &step.trailer {
            Trailer::None => {}
            Trailer::Word(word) => self.words.push(*word),
            Trailer::Call { target, args, results } => {
                self.words.push(target.unwrap_or_else(|value| registers.of(value).into()));
                self.words.extend(pack(args.iter().map(|&arg| registers.of(arg))));
                self.words.extend(pack(results.iter().flat_map(|&(slot, value)| [slot as u16, registers.of(value)])));
            }
        }
        self.steps.push((instruction, position..self.words.len()));
    }

    fn end(&mut self, id: BlockId, end: End, next: Option<BlockId>) {
        let last = match end {
            End::Jump(target, _) | End::Try { ok: target, .. } => target,
            End::Branch { then, otherwise, .. } => {
                let [if_true, if_false] = self.selection.blocks[id.index()].branch.as_ref().expect("it was selected");
                let (taken, not_taken, target, last) = if next == Some(then) {
                    (if_false, if_true, otherwise, then)
                } else {
                    (if_true, if_false, then, otherwise)
                };
                if self.far_branches {
                    self.step(&Step {
                        operands: [not_taken.operands[0], not_taken.operands[1], Operand::Number(1)],
                        ..not_taken.clone()
                    });
                    self.jump(target);
                } else {
                    self.jumps.push((self.words.len(), target, true));
                    self.step(taken);
                }
                last
            }
            End::Switch { value, mut cases, default } => {
                cases.sort_unstable();
                let count = cases.len() as u32;
                self.words.push(word(Opcode::Switch, [self.registers.of(value), count as u16, (count >> 16) as u16]));
                self.words.extend(cases.iter().map(|case| case.0));
                cases.iter().for_each(|case| self.jump(case.1));
                default
            }
            End::Return(values) => {
                if let [only] = values[..] {
                    return self.step(&Step::new(Opcode::ReturnOne, [Operand::Use(only), NONE, NONE]));
                }
                self.words.push(word(Opcode::Return, [values.len() as u16, 0, 0]));
                return self.words.extend(pack(values.iter().map(|&value| self.registers.of(value))));
            }
            End::Unwind => return self.words.push(word(Opcode::Unwind, [0; 3])),
        };
        if next != Some(last) {
            self.jump(last);
        }
    }

    fn jump(&mut self, target: BlockId) {
        self.jumps.push((self.words.len(), target, false));
        self.step(&Step::new(Opcode::Jump, [NONE; 3]));
    }

    /// Each is a register to write and the one to read.
    fn moves(&self, args: &[Value], target: BlockId) -> Vec<(u16, u16)> {
        let pairs = self.selection.function[target].params.iter().zip(args);
        pairs
            .map(|(&param, &arg)| (self.registers.of(param), self.registers.of(arg)))
            .filter(|(to, from)| to != from)
            .collect()
    }

    /// Orders moves that are meant to happen at once.
    fn emit_moves(&mut self, moves: Vec<(u16, u16)>) {
        let spare = self.registers.count as u16;
        let mut readers = FxHashMap::<u16, usize>::default();
        moves.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
        let mut sources: FxHashMap<_, _> = moves.iter().copied().collect();
        let mut emit = |to, from| self.step(&Step::new(Opcode::Move, [to, from, 0].map(Operand::Number)));
        // Writing a register that nothing still reads may free its source for writing in turn.
        for &(mut to, _) in &moves {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some(from) = sources.remove(&to)
            {
                emit(to, from);
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        // Only cycles are left.
        for &(start, _) in &moves {
            if sources.contains_key(&start) {
                emit(spare, start);
            }
            let mut to = start;
            while let Some(from) = sources.remove(&to) {
                emit(to, if from == start { spare } else { from });
                to = from;
            }
        }
    }
}
