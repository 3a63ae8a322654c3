//! Translates a function's IR to Cranelift's, block by block.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Signature, StackSlot, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{Switch, Variable};
use ophan_ir::cfg::Cfg;
use ophan_ir::{self as ir, BlockId, End, Inst, Op, SiteId, Ty};
use ophan_runtime::{Class, Fault, Header, Status, Symbol, helpers};
use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp, Comparison};
use rustc_hash::FxHashMap;

use crate::emit::{self, Emitter, Values, clif_type};
use crate::glue::{self, Failure, Failures, Stub};

#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// At the top, in the native convention.
    Call,
    /// In the middle, from Rust, with the values that are live there in slots. It leaves its results in those.
    Loop { block: BlockId, live: &'a [ir::Value] },
}

#[derive(Clone, Copy)]
enum Definition {
    Pending,
    /// Made again at each use, which costs less than a register.
    Constant(u64),
    Value(Value),
    /// It has a second definition, where a loop is entered.
    Variable(Variable),
}

pub(crate) struct Translator<'a, 'b> {
    pub emitter: &'a mut Emitter<'b>,
    pub function: &'a ir::Function,
    pub depth_left: Value,
    /// The slots for calls, shared by all of them.
    pub slots: Option<StackSlot>,
    /// For a start in a loop: Rust's value of the pinned register, and its slots.
    rust_caller: Option<(Value, Value)>,
    definitions: Vec<Definition>,
    literals: FxHashMap<ir::Value, &'a [u8]>,
    blocks: Vec<Block>,
    /// The clean-up code, and the site, of the instruction that is being translated.
    handler: Option<(BlockId, Option<SiteId>)>,
    /// For each place where an instruction fails, a block that is still to be filled.
    exits: Vec<(Block, BlockId, Failure)>,
}

pub(crate) fn native_signature(function: &ir::Function) -> Signature {
    let params = function.params().iter().map(|&param| function.ty(param));
    let results = function.results.iter().map(|result| result.1);
    emit::signature(CallConv::Tail, [Ty::I64].into_iter().chain(params), [Ty::I32].into_iter().chain(results))
}

pub(crate) fn translate(emitter: &mut Emitter<'_>, function: &ir::Function, start: Start<'_>, failures: &mut Failures) {
    let first = if let Start::Loop { block, .. } = start { block } else { ir::Function::ENTRY };
    let cfg = Cfg::from(function, first);
    let cold = cfg.cold_blocks(function);
    let mut definitions = vec![Definition::Pending; function.value_count()];
    for inst in function.insts() {
        match &inst.op {
            Op::Const(bits) => definitions[inst.results[0].index()] = Definition::Constant(*bits),
            Op::Symbol(_) => {
                definitions[inst.results[0].index()] = Definition::Constant(emitter.addresses.symbols[&inst.results[0]])
            }
            _ => {}
        }
    }
    let blocks = cold
        .iter()
        .map(|&is_cold| if is_cold { emitter.cold_block() } else { emitter.builder.create_block() })
        .collect();
    let depth_left = emitter.params[0];
    let mut translator = Translator {
        emitter,
        function,
        depth_left,
        slots: None,
        rust_caller: None,
        definitions,
        literals: function.insts().filter_map(literal).collect(),
        blocks,
        handler: None,
        exits: vec![],
    };
    for &id in &cfg.order {
        for &param in &function[id].params {
            translator.emitter.builder.append_block_param(translator.blocks[id.index()], clif_type(function.ty(param)));
        }
    }
    translator.start(start);
    cfg.order.iter().for_each(|&id| translator.block(id, cold[id.index()]));
    translator.fill_exits(failures);
}

fn literal(inst: &Inst) -> Option<(ir::Value, &[u8])> {
    if let Op::Symbol(Symbol::String(text)) = &inst.op
        && !text.is_empty()
    {
        Some((inst.results[0], text))
    } else {
        None
    }
}

impl Translator<'_, '_> {
    fn start(&mut self, start: Start<'_>) {
        let Start::Loop { block, live } = start else {
            let args = self.emitter.params.clone();
            return self.emitter.jump(self.blocks[0], &args[1..]);
        };
        let ((saved, depth_left), slots) = (self.emitter.enter_from_rust(), self.emitter.params[1]);
        (self.rust_caller, self.depth_left) = (Some((saved, slots)), depth_left);
        for (&value, slot) in live.iter().zip(0..) {
            let ty = self.function.ty(value);
            self.definitions[value.index()] = Definition::Variable(self.emitter.builder.declare_var(clif_type(ty)));
            let loaded = self.emitter.load_slot(ty, slots, slot);
            self.define(value, loaded);
        }
        self.emitter.jump(self.blocks[block.index()], &[]);
    }

    fn define(&mut self, value: ir::Value, translated: Value) {
        match self.definitions[value.index()] {
            Definition::Variable(variable) => self.emitter.builder.def_var(variable, translated),
            _ => self.definitions[value.index()] = Definition::Value(translated),
        }
    }

    fn values(&mut self, values: &[ir::Value]) -> Values {
        let translate = |&value: &ir::Value| match self.definitions[value.index()] {
            Definition::Constant(bits) => self.emitter.constant(bits, self.function.ty(value)),
            Definition::Value(value) => value,
            Definition::Variable(variable) => self.emitter.builder.use_var(variable),
            Definition::Pending => unreachable!("a definition comes before its uses"),
        };
        values.iter().map(translate).collect()
    }

    fn block(&mut self, id: BlockId, is_cold: bool) {
        let block = &self.function[id];
        self.emitter.builder.switch_to_block(self.blocks[id.index()]);
        for (index, &param) in block.params.iter().enumerate() {
            self.define(param, self.emitter.builder.block_params(self.blocks[id.index()])[index]);
        }
        for inst in block.insts.iter().filter(|inst| !matches!(inst.op, Op::Const(_) | Op::Symbol(_))) {
            self.handler = if let End::Try { failed, .. } = block.end { Some((failed, inst.site)) } else { None };
            let args = self.values(&inst.args);
            if let Op::Call(call) = &inst.op
                && let Some(results) = self.call_by_shortcut(call, inst, &args)
            {
                inst.results.iter().zip(results).for_each(|(&result, value)| self.define(result, value));
            } else if let Op::Call(call) = &inst.op {
                // The results are defined before the status is looked at, as clean-up code may need one of them.
                let (status, results) = self.call(call, inst, &args);
                inst.results.iter().zip(results).for_each(|(&result, value)| self.define(result, value));
                if inst.op.can_raise() {
                    self.fail_if(status, None);
                }
            } else if let Some(result) = self.inst(inst, &args, is_cold) {
                self.define(inst.results[0], result);
            }
        }
        self.end(&block.end);
    }

    fn end(&mut self, end: &End) {
        let operands = self.values(end.operands());
        match end {
            End::Jump(target, _) | End::Try { ok: target, .. } => {
                self.emitter.jump(self.blocks[target.index()], &operands)
            }
            End::Branch { then, otherwise, .. } => {
                self.emitter.branch(operands[0], self.blocks[then.index()], self.blocks[otherwise.index()]);
            }
            End::Switch { cases, default, .. } => {
                let mut switch = Switch::new();
                cases.iter().for_each(|&(bits, target)| switch.set_entry(bits.into(), self.blocks[target.index()]));
                switch.emit(&mut self.emitter.builder, operands[0], self.blocks[default.index()]);
            }
            End::Return(_) => self.leave(Status::Returned, &operands),
            End::Unwind => {
                let zeros: Values = self.function.results.iter().map(|&(_, ty)| self.emitter.constant(0, ty)).collect();
                self.leave(Status::Raised, &zeros);
            }
        }
    }

    fn leave(&mut self, status: Status, results: &[Value]) {
        let status = self.emitter.constant(status as u64, Ty::I32);
        let Some((saved, slots)) = self.rust_caller else {
            return self.emitter.return_values(&[&[status], results].concat());
        };
        results.iter().zip(0..).for_each(|(&value, slot)| self.emitter.store_slot(value, slots, slot));
        self.emitter.return_to_rust(saved, status);
    }

    /// A block through which the current instruction fails.
    pub fn exit(&mut self, fault: Option<Fault>) -> Block {
        let (handler, site) = self.handler.expect("only an instruction before `Try` can raise");
        let block = self.emitter.cold_block();
        self.exits.push((block, handler, Failure { fault, frames: self.function.frames(site) }));
        block
    }

    pub fn fail_if(&mut self, condition: Value, fault: Option<Fault>) {
        let exit = self.exit(fault);
        self.emitter.leave_if(condition, exit);
    }

    pub fn fail_unless(&mut self, condition: Value, fault: Option<Fault>) {
        let exit = self.exit(fault);
        self.emitter.leave_unless(condition, exit);
    }

    /// Each exit names its failure, and those with the same clean-up share the call that reports it.
    fn fill_exits(&mut self, failures: &mut Failures) {
        let emitter = &mut *self.emitter;
        let mut reporters = FxHashMap::default();
        for (block, handler, failure) in std::mem::take(&mut self.exits) {
            let reporter = *reporters.entry(handler).or_insert_with(|| {
                let reporter = emitter.cold_block();
                let failure = emitter.builder.append_block_param(reporter, I64);
                emitter.builder.switch_to_block(reporter);
                let runtime = emitter.runtime();
                emitter.call_rust(glue::fail as *const (), &[runtime, failure], &[]);
                emitter.jump(self.blocks[handler.index()], &[]);
                reporter
            });
            failures.push(Box::new(failure));
            emitter.builder.switch_to_block(block);
            let failure = emitter.address(&raw const *failures[failures.len() - 1]);
            emitter.jump(reporter, &[failure]);
        }
    }

    fn inst(&mut self, inst: &Inst, args: &[Value], is_cold: bool) -> Option<Value> {
        let emitter = &mut *self.emitter;
        let result = match inst.op {
            Op::Unary(op, ty) => emitter.unary(op, ty, args[0]),
            Op::Binary(op, ty) => {
                let cheaper = match self.definitions[inst.args[1].index()] {
                    Definition::Constant(bits) => emitter.by_constant(op, ty, args[0], bits),
                    _ => None,
                };
                cheaper.unwrap_or_else(|| emitter.binary(op, ty, args[0], args[1]))
            }
            Op::Divide(op, ty) => self.divide(op, ty, args[0], args[1]),
            Op::Compare(comparison, ty) => {
                let holds = emitter.compare(comparison, ty, args[0], args[1]);
                emitter.resize(holds, I32, false)
            }
            Op::Convert(from, to) => emitter.convert(from, to, args[0]),
            Op::Load(scalar, offset) => emitter.load_scalar(scalar, args[0], offset),
            Op::Offset(bytes) => emitter.ins().iadd_imm_s(args[0], i64::from(bytes)),
            Op::Element { stride, may_be_null } => self.element(args[0], args[1], stride, may_be_null),
            Op::Append { stride } => self.append(args[0], stride),
            Op::StringEquals => match (self.literals.get(&inst.args[0]), self.literals.get(&inst.args[1])) {
                (_, Some(text)) => emitter.strings_equal(args[0], args[1], Some(text)),
                (text, None) => emitter.strings_equal(args[1], args[0], text.copied()),
            },
            Op::ExactCast => emitter.exact_cast(args[0], args[1]),
            Op::StringLength => emitter.string_length(args[0]),
            Op::StringByte => self.string_byte(args[0], args[1]),
            Op::Retain => emitter.retain(args[0]),
            Op::New => {
                let new = |emitter: &mut Emitter<'_>| {
                    emitter.call_rust(helpers::instantiate as *const (), args, &[Ty::Object])
                };
                let object = emitter.lending_fuel(new)[0];
                self.fail_unless(object, None);
                object
            }
            Op::Downcast => emitter.call_rust(helpers::downcast as *const (), args, &[Ty::Object])[0],
            Op::Method { interface, slot } => {
                let class = emitter.load(I64, args[0], Header::CLASS_OFFSET);
                let table = match interface {
                    None => emitter.load(I64, class, Class::VTABLE_OFFSET),
                    Some(id) => {
                        let tables = emitter.load(I64, class, Class::INTERFACES_OFFSET);
                        emitter.load(I64, tables, 8 * emitter.addresses.interface_numbers[&id])
                    }
                };
                emitter.load(I64, table, 8 * slot)
            }
            _ => {
                self.effect(&inst.op, args, is_cold);
                return None;
            }
        };
        Some(result)
    }

    fn effect(&mut self, op: &Op, args: &[Value], is_cold: bool) {
        let emitter = &mut *self.emitter;
        match *op {
            Op::Store(scalar, offset) => emitter.store_scalar(scalar, args[1], args[0], offset),
            Op::Bound => self.bound(args[0], args[1], Fault::IndexOutOfBounds),
            Op::Require(fault) => self.fail_unless(args[0], Some(fault)),
            Op::Release { .. } if is_cold => {
                let stub = emitter.stub(Stub::Release);
                emitter.call(CallConv::Tail, stub, args, &[]);
            }
            Op::Release { is_string } => emitter.release(args[0], is_string),
            Op::Enter { depth } => {
                let is_too_deep =
                    emitter.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, self.depth_left, i64::from(depth));
                self.fail_if(is_too_deep, Some(Fault::StackOverflow));
                if depth == 0 {
                    let position = self.emitter.ins().get_stack_pointer(I64);
                    let limit = self.emitter.addresses.stack_limit as i64;
                    let is_too_low = self.emitter.ins().icmp_imm_u(IntCC::UnsignedLessThan, position, limit);
                    self.fail_if(is_too_low, Some(Fault::StackOverflow));
                }
                self.charge();
            }
            Op::Charge => self.charge(),
            _ => unreachable!("{op:?} has a result"),
        }
    }

    fn divide(&mut self, op: BinaryOp, ty: Primitive, x: Value, y: Value) -> Value {
        let equals = |this: &mut Self, value, number: i64| {
            let number = this.emitter.constant(numeric::from_integer(ty, number), ty.into());
            this.emitter.compare(Comparison::Eq, ty, value, number)
        };
        let is_zero = equals(self, y, 0);
        self.fail_if(is_zero, Some(Fault::DivideByZero));
        if ty.is_signed() {
            let (rare, usual) = (self.emitter.cold_block(), self.emitter.continuation());
            let is_minus_one = equals(self, y, -1);
            self.emitter.branch(is_minus_one, rare, usual);
            self.emitter.builder.switch_to_block(rare);
            let is_least = equals(self, x, -1 << (8 * ty.size() - 1));
            let exit = self.exit(Some(Fault::DivideOverflow));
            self.emitter.branch(is_least, exit, usual);
            self.emitter.builder.switch_to_block(usual);
        }
        self.emitter.binary(op, ty, x, y)
    }

    fn charge(&mut self) {
        let is_spent = |emitter: &mut Emitter<'_>, fuel| emitter.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        let (exit, emitter) = (self.exit(None), &mut *self.emitter);
        let (refuel, done) = (emitter.cold_block(), emitter.continuation());
        let fuel = emitter.ins().get_pinned_reg(I64);
        let fuel = emitter.ins().iadd_imm_s(fuel, -1);
        emitter.ins().set_pinned_reg(fuel);
        let is_out = is_spent(emitter, fuel);
        emitter.branch(is_out, refuel, done);

        emitter.builder.switch_to_block(refuel);
        let stub = emitter.stub(Stub::Refuel);
        emitter.lending_fuel(|emitter| emitter.call(CallConv::PreserveAll, stub, &[], &[]));
        let fuel = emitter.ins().get_pinned_reg(I64);
        let has_raised = is_spent(emitter, fuel);
        let raised = emitter.cold_block();
        emitter.branch(has_raised, raised, done);

        emitter.builder.switch_to_block(raised);
        let none_left = emitter.constant(0, Ty::I64);
        emitter.ins().set_pinned_reg(none_left);
        emitter.jump(exit, &[]);
        emitter.builder.switch_to_block(done);
    }
}
