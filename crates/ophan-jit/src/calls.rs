//! Calls from machine code.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value};
use cranelift_codegen::isa::CallConv;
use ophan_ir::{Call, Inst, Op, Target, Ty};
use ophan_runtime::{Function, Runtime, helpers};

use crate::emit::Values;
use crate::translate::Translator;

impl Translator<'_, '_> {
    /// Gives the status and the results.
    pub fn call(&mut self, call: &Call, inst: &Inst, args: &[Value]) -> (Value, Values) {
        let runtime = self.emitter.runtime;
        let (callee, context) = match call.target {
            Target::Script(id) => {
                let function = self.emitter.address(runtime.function(id));
                return self.call_native(call, inst, function, args);
            }
            Target::Indirect => {
                let (&function, args) = args.split_last().expect("the target is the last argument");
                return self.call_native(call, inst, function, args);
            }
            Target::Host(id) => {
                let function = runtime.function(id);
                let record = self.emitter.address(function);
                // A sandbox swaps the entry of a function that it denies.
                match runtime.registry()[id].group.is_empty() {
                    true => (self.emitter.address(function.entry.get() as *const ()), record),
                    false => (self.emitter.load(I64, record, Function::ENTRY_OFFSET), record),
                }
            }
            Target::Entry(id) => {
                let (function, state) = (self.emitter.address(runtime.function(id)), self.emitter.address(runtime));
                self.emitter.store(self.depth_left, state, Runtime::DEPTH_LEFT_OFFSET);
                (self.emitter.load(I64, function, Function::ENTRY_OFFSET), function)
            }
            Target::Helper(helper) => {
                (self.emitter.address(helper.entry() as *const ()), self.emitter.address(runtime))
            }
        };
        let slots = self.slots();
        args.iter().zip(0..).for_each(|(&arg, slot)| self.emitter.store_slot(arg, slots, slot));
        let status = self.emitter.lending_fuel(|emitter| emitter.call_c(callee, &[context, slots], &[Ty::I32]))[0];
        let results = inst.results.iter().zip(&call.result_slots);
        (
            status,
            results.map(|(&result, &slot)| self.emitter.load_slot(self.function.ty(result), slots, slot)).collect(),
        )
    }

    /// Goes through the function table, where a callee gets its machine code at its first call.
    fn call_native(&mut self, call: &Call, inst: &Inst, function: Value, args: &[Value]) -> (Value, Values) {
        let emitter = &mut *self.emitter;
        let (compile, ready) = (emitter.cold_block(), emitter.continuation());
        let code = emitter.builder.append_block_param(ready, I64);
        let native = emitter.load(I64, function, Function::NATIVE_OFFSET);
        emitter.ins().brif(native, ready, &[native.into()], compile, &[]);
        emitter.builder.switch_to_block(compile);
        let compiled = emitter.call_rust(helpers::native_code as *const (), &[function], &[Ty::Address])[0];
        self.fail_unless(compiled, None);
        self.emitter.jump(ready, &[compiled]);

        self.emitter.builder.switch_to_block(ready);
        let depth_left = self.emitter.ins().iadd_imm_s(self.depth_left, -i64::from(call.depth));
        let types: Vec<_> =
            [Ty::I32].into_iter().chain(inst.results.iter().map(|&result| self.function.ty(result))).collect();
        let mut results = self.emitter.call(CallConv::Tail, code, &[&[depth_left], args].concat(), &types);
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
