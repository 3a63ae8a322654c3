//! Chooses the instructions for a function. Their operands are still values.
//!
//! The cost of an instruction is mostly its dispatch, so small constants become operands, and a comparison, a null
//! check or a bounds check is fused with the instruction that it is for.

use ophan_ir::cfg::Cfg;
use ophan_ir::{self as ir, BlockId, End, Inst, Op, SiteId, Target, Value};
use ophan_runtime::{Exception, Fault, Runtime};
use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp, Comparison};

use crate::instructions::Opcode;
use crate::{opcodes, shortcuts};

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Number(u16),
    Use(Value),
    Result(Value),
}

pub(crate) const NONE: Operand = Operand::Number(0);

#[derive(Clone)]
pub(crate) enum Trailer {
    None,
    Word(u64),
    /// The target is `Err` for a value that holds it.
    Call {
        target: Result<u64, Value>,
        args: Vec<Value>,
        results: Vec<(u32, Value)>,
    },
}

#[derive(Clone)]
pub(crate) struct Step {
    pub opcode: Opcode,
    pub operands: [Operand; 3],
    pub trailer: Trailer,
}

impl Step {
    pub fn new(opcode: Opcode, operands: [Operand; 3]) -> Self {
        Self { opcode, operands, trailer: Trailer::None }
    }

    pub fn with_word(self, word: u64) -> Self {
        Self { trailer: Trailer::Word(word), ..self }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let (target, args) = match &self.trailer {
            Trailer::Call { target, args, .. } => (target.err(), &args[..]),
            _ => (None, &[][..]),
        };
        let operands =
            self.operands.iter().filter_map(|o| if let Operand::Use(value) = o { Some(*value) } else { None });
        operands.chain(target).chain(args.iter().copied())
    }

    pub fn results(&self) -> impl Iterator<Item = Value> {
        let listed = if let Trailer::Call { results, .. } = &self.trailer { &results[..] } else { &[] };
        let first = if let Operand::Result(value) = self.operands[0] { Some(value) } else { None };
        first.into_iter().chain(listed.iter().map(|result| result.1))
    }
}

#[derive(Default)]
pub(crate) struct Block {
    pub steps: Vec<Step>,
    /// For a block that ends in a branch: the jump that is taken if its condition holds, and the one if it does not.
    pub branch: Option<[Step; 2]>,
    /// For one that ends in `Try`.
    pub site: Option<SiteId>,
}

pub(crate) struct Selection<'a> {
    pub function: &'a ir::Function,
    pub blocks: Vec<Block>,
    pub value_count: usize,
    runtime: &'a Runtime,
    constants: Vec<Option<u64>>,
    use_counts: Vec<u32>,
}

impl<'a> Selection<'a> {
    pub fn new(function: &'a ir::Function, cfg: &Cfg, runtime: &'a Runtime) -> Result<Self, Exception> {
        let value_count = function.value_count();
        let (constants, use_counts) = (vec![None; value_count], vec![0; value_count]);
        let mut this = Self { function, blocks: Vec::new(), value_count, runtime, constants, use_counts };
        function.blocks.iter().flat_map(ir::Block::operands).for_each(|value| this.use_counts[value.index()] += 1);
        for inst in function.insts() {
            if let Op::Const(bits) = inst.op {
                this.constants[inst.results[0].index()] = Some(bits);
            }
        }
        this.blocks.resize_with(function.blocks.len(), Block::default);
        let mut starts_fused = vec![false; function.blocks.len()];
        for &id in &cfg.order {
            this.blocks[id.index()] = this.block(id, cfg, &mut starts_fused)?;
        }
        this.remove_unused_constants();
        Ok(this)
    }

    /// The values that the end of a block uses.
    pub fn end_uses(&self, id: BlockId) -> Vec<Value> {
        match &self.blocks[id.index()].branch {
            Some([taken, _]) => taken.uses().collect(),
            None => self.function[id].end.operands().to_vec(),
        }
    }

    fn block(&mut self, id: BlockId, cfg: &Cfg, starts_fused: &mut [bool]) -> Result<Block, Exception> {
        let function = self.function;
        let mut insts = &function[id].insts[usize::from(starts_fused[id.index()])..];
        let mut block = Block::default();
        let mut fused_last = None;
        match (&function[id].end, insts) {
            (&End::Branch { condition, .. }, _) => {
                let test = insts.last().filter(|last| last.results[..] == [condition] && self.is_used_once(condition));
                let fused = test.and_then(|test| self.branch_on(test));
                insts = &insts[..insts.len() - usize::from(fused.is_some())];
                let on_value = |opcode| Step::new(opcode, [Operand::Use(condition), NONE, NONE]);
                block.branch = Some(fused.unwrap_or([Opcode::IfNotZero, Opcode::IfZero].map(on_value)));
            }
            (&End::Try { ok, .. }, [rest @ .., check]) => {
                block.site = check.site;
                let access = function[ok].insts.first().filter(|_| cfg.predecessors(ok).len() == 1);
                fused_last = access.and_then(|access| self.checked_access(check, access));
                if fused_last.is_some() {
                    (insts, starts_fused[ok.index()]) = (rest, true);
                }
            }
            _ => {}
        }
        for inst in insts {
            let step = self.step(inst, &mut block.steps)?;
            block.steps.push(step);
        }
        block.steps.extend(fused_last);
        Ok(block)
    }

    fn is_used_once(&self, value: Value) -> bool {
        self.use_counts[value.index()] == 1
    }

    /// A constant of type `ty` that fits a signed operand.
    fn small(&self, value: Value, ty: Primitive) -> Option<i16> {
        let signed = if ty.size() == 8 { Primitive::Int64 } else { Primitive::Int };
        numeric::to_integer(signed, self.constants[value.index()].filter(|_| !ty.is_float())?).try_into().ok()
    }

    fn remove_unused_constants(&mut self) {
        let mut is_used = vec![false; self.value_count];
        for (id, block) in self.blocks.iter().enumerate() {
            let uses = block.steps.iter().flat_map(Step::uses).chain(self.end_uses(BlockId::new(id)));
            uses.for_each(|value| is_used[value.index()] = true);
        }
        let is_constant = |step: &Step| matches!(step.opcode, Opcode::Small | Opcode::Wide);
        for block in &mut self.blocks {
            block.steps.retain(|step| !is_constant(step) || step.results().any(|value| is_used[value.index()]));
        }
    }

    /// The step for `inst`. Any that must come before it are added to `steps`.
    fn step(&mut self, inst: &Inst, steps: &mut Vec<Step>) -> Result<Step, Exception> {
        use Opcode as O;
        let arg = |index: usize| inst.args.get(index).copied().map_or(NONE, Operand::Use);
        let result = inst.results.first().copied().map_or(NONE, Operand::Result);
        let plain = |opcode| Step::new(opcode, [result, arg(0), arg(1)]);
        let with_number = |opcode, number: u16| Step::new(opcode, [result, arg(0), Operand::Number(number)]);
        let on_first = |opcode| Step::new(opcode, [arg(0), NONE, NONE]);
        Ok(match inst.op {
            Op::Const(bits) => constant(result, bits),
            Op::Symbol(ref symbol) => plain(O::Wide).with_word(self.runtime.resolve(symbol)?),
            Op::Unary(op, ty) => with_number(opcodes::unary(op, ty), ty as u16),
            Op::Binary(op, ty) | Op::Divide(op, ty) => {
                let small = self.small(inst.args[1], ty);
                let by_size = |narrow, wide| if ty.size() == 8 { wide } else { narrow };
                match (op, small, small.and_then(i16::checked_neg)) {
                    (BinaryOp::Add, Some(term), _) | (BinaryOp::Sub, _, Some(term)) => {
                        with_number(by_size(O::Add32Small, O::Add64Small), term as u16)
                    }
                    (BinaryOp::Mul, Some(factor), _) => {
                        with_number(by_size(O::Mul32Small, O::Mul64Small), factor as u16)
                    }
                    _ => plain(opcodes::binary(op, ty, inst.op.can_raise())),
                }
            }
            Op::Compare(comparison, ty) => {
                let (comparison, left, right) = without_greater(comparison, inst);
                let step = |opcode| Step::new(opcode, [result, left, right]);
                match comparison {
                    Comparison::Eq if !ty.is_float() => step(O::Equal),
                    Comparison::Ne if !ty.is_float() => step(O::NotEqual),
                    Comparison::Lt if ty == Primitive::Int => step(O::LessInt),
                    Comparison::Le if ty == Primitive::Int => step(O::AtMostInt),
                    Comparison::Lt if ty.is_unsigned() => step(O::LessUnsigned),
                    Comparison::Le if ty.is_unsigned() => step(O::AtMostUnsigned),
                    Comparison::Lt if ty == Primitive::Float => step(O::LessFloat),
                    Comparison::Le if ty == Primitive::Float => step(O::AtMostFloat),
                    Comparison::Eq => step(O::EqualAs).with_word(ty as u64),
                    Comparison::Ne => step(O::NotEqualAs).with_word(ty as u64),
                    Comparison::Lt => step(O::LessAs).with_word(ty as u64),
                    _ => step(O::AtMostAs).with_word(ty as u64),
                }
            }
            Op::Convert(from, to) => with_number(opcodes::convert(from, to), (from as u16) << 8 | to as u16),
            Op::Load(scalar, offset) => self.access(opcodes::load(scalar), result, inst.args[0], offset, steps),
            Op::Store(scalar, offset) => {
                let opcode = [O::Store8, O::Store16, O::Store32, O::Store64][scalar.size().ilog2() as usize];
                self.access(opcode, arg(1), inst.args[0], offset, steps)
            }
            Op::Offset(bytes) => plain(O::Offset).with_word(i64::from(bytes) as u64),
            Op::Element { stride, .. } => plain(O::Element).with_word(stride.into()),
            Op::Append { stride } => plain(O::Append).with_word(stride.into()),
            Op::Bound => Step::new(O::Bound, [arg(0), arg(1), NONE]),
            Op::StringEquals => plain(O::StringEquals),
            Op::StringLength => plain(O::StringLength),
            Op::StringByte => plain(O::StringByte),
            Op::Require(fault) => on_first(if fault == Fault::UnboundFunction { O::RequireBound } else { O::Require }),
            Op::Retain => plain(O::Retain),
            Op::Release { .. } => on_first(O::Release),
            Op::New => plain(O::New),
            Op::Downcast => plain(O::Downcast),
            Op::ExactCast => plain(O::ExactCast),
            Op::Method { interface: None, slot } => plain(O::Method).with_word(slot.into()),
            Op::Method { interface: Some(id), slot } => plain(O::InterfaceMethod)
                .with_word(u64::from(self.runtime.interface_number(id)) << 32 | u64::from(slot)),
            Op::Call(ref call) => {
                let step = self.call(call, inst);
                steps.extend(self.shortcut(call, inst).filter(|_| step.opcode == O::CallHost));
                step
            }
            Op::Enter { depth } => Step::new(O::Enter, [Operand::Number(depth as u16), NONE, NONE]),
            Op::Charge => plain(O::Charge),
        })
    }

    fn access(&mut self, opcode: Opcode, value: Operand, mut base: Value, offset: u32, steps: &mut Vec<Step>) -> Step {
        let offset = u16::try_from(offset).unwrap_or_else(|_| {
            let moved = Value::new(self.value_count);
            self.value_count += 1;
            steps.push(
                Step::new(Opcode::Offset, [Operand::Result(moved), Operand::Use(base), NONE]).with_word(offset.into()),
            );
            base = moved;
            0
        });
        Step::new(opcode, [value, Operand::Use(base), Operand::Number(offset)])
    }

    fn call(&self, call: &ir::Call, inst: &Inst) -> Step {
        let mut args = inst.args.to_vec();
        let (opcode, target) = match call.target {
            Target::Script(id) | Target::Host(id) => {
                let function = self.runtime.function(id);
                let is_plain_host = function.is_host() && !function.suspends();
                (if is_plain_host { Opcode::CallHost } else { Opcode::Call }, Ok(std::ptr::from_ref(function) as u64))
            }
            Target::Indirect => (Opcode::CallIndirect, Err(args.pop().expect("the target is the last argument"))),
            Target::Helper(helper) => (Opcode::CallHelper, Ok(helper.entry() as usize as u64)),
        };
        let results: Vec<_> = call.result_slots.iter().copied().zip(inst.results.iter().copied()).collect();
        let operands = [args.len(), results.len(), call.depth as usize].map(|number| Operand::Number(number as u16));
        Step { opcode, operands, trailer: Trailer::Call { target, args, results } }
    }

    fn shortcut(&self, call: &ir::Call, inst: &Inst) -> Option<Step> {
        let Target::Host(id) = call.target else { return None };
        let (route, _) = self.runtime.shortcut(id)?;
        shortcuts::step_for(route).filter(|_| self.function.fits_shortcut(inst, route))
    }

    /// One step for a check and the load or store that it guards.
    fn checked_access(&self, check: &Inst, access: &Inst) -> Option<Step> {
        use Opcode as O;
        let (Op::Load(scalar, offset) | Op::Store(scalar, offset)) = access.op else { return None };
        let is_load = matches!(access.op, Op::Load(..));
        let value = if is_load { Operand::Result(access.results[0]) } else { Operand::Use(access.args[1]) };
        match check.op {
            Op::Require(Fault::NullPointer) if is_load && access.args[0] == check.args[0] && scalar.size() >= 4 => {
                let opcode = if scalar.size() == 4 { O::RequireAndLoad32 } else { O::RequireAndLoad64 };
                Some(Step::new(opcode, [value, Operand::Use(check.args[0]), Operand::Number(offset.try_into().ok()?)]))
            }
            Op::Element { stride, .. }
                if access.args[0] == check.results[0]
                    && self.is_used_once(check.results[0])
                    && stride == scalar.size() =>
            {
                let opcodes = match opcodes::load(scalar) {
                    O::LoadUint8 => [O::SetElement8, O::GetElement8],
                    O::Load32 => [O::SetElement32, O::GetElement32],
                    O::Load64 => [O::SetElement64, O::GetElement64],
                    _ => return None,
                };
                Some(Step::new(
                    opcodes[usize::from(is_load)],
                    [value, Operand::Use(check.args[0]), Operand::Use(check.args[1])],
                ))
            }
            _ => None,
        }
    }

    /// The jumps for when a comparison holds, and for when it does not.
    fn branch_on(&self, test: &Inst) -> Option<[Step; 2]> {
        use Comparison as C;
        use Opcode as O;
        let Op::Compare(comparison, ty) = test.op else { return None };
        let is_equality = matches!(comparison, C::Eq | C::Ne);
        if ty.is_float() {
            let (comparison, left, right) = without_greater(comparison, test);
            let opcodes = match (comparison, ty) {
                (C::Lt, Primitive::Float) => [O::IfLessFloat, O::UnlessLessFloat],
                (C::Le, Primitive::Float) => [O::IfAtMostFloat, O::UnlessAtMostFloat],
                (C::Lt, _) => [O::IfLessDouble, O::UnlessLessDouble],
                (C::Le, _) => [O::IfAtMostDouble, O::UnlessAtMostDouble],
                _ => return None,
            };
            return Some(opcodes.map(|opcode| Step::new(opcode, [left, right, NONE])));
        }
        let small = self.small(test.args[1], ty);
        Some([comparison, comparison.negated()].map(|comparison| {
            let first = Operand::Use(test.args[0]);
            match small {
                Some(0) if is_equality => {
                    Step::new(if comparison == C::Eq { O::IfZero } else { O::IfNotZero }, [first, NONE, NONE])
                }
                Some(number) if ty.size() < 8 && (is_equality || ty.is_signed()) => {
                    let opcode = match comparison {
                        C::Eq => O::IfEqualSmall,
                        C::Ne => O::IfNotEqualSmall,
                        C::Lt => O::IfLessSmall,
                        C::Le => O::IfAtMostSmall,
                        C::Gt => O::IfGreaterSmall,
                        C::Ge => O::IfAtLeastSmall,
                    };
                    Step::new(opcode, [first, Operand::Number(number as u16), NONE])
                }
                _ => {
                    let (comparison, left, right) = without_greater(comparison, test);
                    let [less, at_most] = match ty {
                        Primitive::Int64 => [O::IfLessInt64, O::IfAtMostInt64],
                        _ if ty.is_signed() => [O::IfLessInt, O::IfAtMostInt],
                        _ => [O::IfLessUnsigned, O::IfAtMostUnsigned],
                    };
                    let opcode = match comparison {
                        C::Eq => O::IfEqual,
                        C::Ne => O::IfNotEqual,
                        C::Lt => less,
                        _ => at_most,
                    };
                    Step::new(opcode, [left, right, NONE])
                }
            }
        }))
    }
}

fn constant(result: Operand, bits: u64) -> Step {
    match u32::try_from(bits) {
        Ok(bits) => {
            Step::new(Opcode::Small, [result, Operand::Number(bits as u16), Operand::Number((bits >> 16) as u16)])
        }
        Err(_) => Step::new(Opcode::Wide, [result, NONE, NONE]).with_word(bits),
    }
}

/// `a > b` is `b < a`, so there are no instructions for "greater".
fn without_greater(comparison: Comparison, test: &Inst) -> (Comparison, Operand, Operand) {
    let (left, right) = (Operand::Use(test.args[0]), Operand::Use(test.args[1]));
    if matches!(comparison, Comparison::Gt | Comparison::Ge) {
        (comparison.swapped(), right, left)
    } else {
        (comparison, left, right)
    }
}
