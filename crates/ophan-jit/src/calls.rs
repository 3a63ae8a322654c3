//! Calls from machine code.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value};
use cranelift_codegen::isa::CallConv;
use ophan_ir::{Call, Inst, Op, Target, Ty};
use ophan_runtime::{Function, Runtime};

use crate::emit::{Values, clif_type};
use crate::translate::Translator;

impl Translator<'_, '_> {
    /// Gives the status and the results.
    pub fn call(&mut self, call: &Call, inst: &Inst, args: &[Value]) -> (Value, Values) {
        let (addresses, emitter) = (self.emitter.addresses, &mut *self.emitter);
        let (entry, context) = match call.target {
            Target::Script(id) => {
                let function = emitter.constant(addresses.functions[&id], Ty::Address);
                return self.call_native(call, inst, function, args);
            }
            Target::Indirect => {
                let (&function, args) = args.split_last().expect("the target is the last argument");
                return self.call_native(call, inst, function, args);
            }
            Target::Host(id) => {
                let function = emitter.constant(addresses.functions[&id], Ty::Address);
                match addresses.shims.get(&id) {
                    Some(&shim) => (emitter.constant(shim, Ty::Address), function),
                    None => (emitter.load(I64, function, Function::ENTRY_OFFSET), function),
                }
            }
            Target::Helper(helper) => (emitter.address(helper.entry() as *const ()), emitter.runtime()),
        };
        let mut results = self.call_with_slots(call, inst, entry, context, args);
        (results.remove(0), results)
    }

    /// Gives the status, followed by the results.
    fn call_with_slots(&mut self, call: &Call, inst: &Inst, entry: Value, context: Value, args: &[Value]) -> Values {
        let slots = self.slots();
        args.iter().zip(0..).for_each(|(&arg, slot)| self.emitter.store_slot(arg, slots, slot));
        let mut returned = self.emitter.lending_fuel(|emitter| emitter.call_c(entry, &[context, slots], &[Ty::I32]));
        let results = inst.results.iter().zip(&call.result_slots);
        returned.extend(results.map(|(&result, &slot)| self.emitter.load_slot(self.function.ty(result), slots, slot)));
        returned
    }

    /// Goes through the function table: to the callee's machine code, or to its entry while it has none.
    fn call_native(&mut self, call: &Call, inst: &Inst, function: Value, args: &[Value]) -> (Value, Values) {
        let types: Vec<_> =
            [Ty::I32].into_iter().chain(inst.results.iter().map(|&result| self.function.ty(result))).collect();
        let emitter = &mut *self.emitter;
        let (by_entry, done) = (emitter.cold_block(), emitter.continuation());
        let depth_left = emitter.ins().iadd_imm_s(self.depth_left, -i64::from(call.depth));
        let native = emitter.load(I64, function, Function::NATIVE_OFFSET);
        emitter.leave_unless(native, by_entry);
        let returned = emitter.call(CallConv::Tail, native, &[&[depth_left], args].concat(), &types);
        emitter.jump(done, &returned);

        emitter.builder.switch_to_block(by_entry);
        let (runtime, entry) = (emitter.runtime(), emitter.load(I64, function, Function::ENTRY_OFFSET));
        emitter.store(depth_left, runtime, Runtime::DEPTH_LEFT_OFFSET);
        let returned = self.call_with_slots(call, inst, entry, function, args);
        self.emitter.jump(done, &returned);

        let builder = &mut self.emitter.builder;
        builder.switch_to_block(done);
        let mut results: Values = types.iter().map(|&ty| builder.append_block_param(done, clif_type(ty))).collect();
        (results.remove(0), results)
    }

    fn slots(&mut self) -> Value {
        let slot = *self.slots.get_or_insert_with(|| {
            let calls = self.function.insts().filter(|inst| matches!(inst.op, Op::Call(_)));
            let count = calls.map(|call| call.args.len() + call.results.len()).max().unwrap_or(0);
            self.emitter.builder.create_sized_stack_slot(StackSlotData::new(
                StackSlotKind::ExplicitSlot,
                8 * count as u32,
                3,
            ))
        });
        self.emitter.ins().stack_addr(I64, slot, 0)
    }
}
