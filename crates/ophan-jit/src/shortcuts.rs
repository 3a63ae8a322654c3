//! Host calls whose common case is a few loads and stores; see [`ophan_runtime::shortcut`].

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use ophan_ir::{Call, Inst, Target, Ty};
use ophan_runtime::Function;
use ophan_runtime::id_table::PAGE_BITS;
use ophan_runtime::shortcut::{Access, Memo, Route, Rows};
use smallvec::smallvec;

use crate::emit::{Emitter, Values};
use crate::translate::Translator;

impl Translator<'_, '_> {
    /// Gives the results of a call whose target has a shortcut. The call itself is made where that does not apply.
    pub fn call_by_shortcut(&mut self, call: &Call, inst: &Inst, args: &[Value]) -> Option<Values> {
        let (Target::Host(id), addresses) = (call.target, self.emitter.addresses) else { return None };
        let &(route, shim) = addresses.shortcuts.get(&id)?;
        if !self.function.fits_shortcut(inst, route) {
            return None;
        }
        let emitter = &mut *self.emitter;
        let (by_call, done) = (emitter.cold_block(), emitter.continuation());
        if !addresses.shims.contains_key(&id) {
            // A sandbox swaps the entry of a function that it denies.
            let function = emitter.constant(addresses.functions[&id], Ty::Address);
            let entry = emitter.load(I64, function, Function::ENTRY_OFFSET);
            let is_denied = emitter.ins().icmp_imm_u(IntCC::NotEqual, entry, shim as i64);
            emitter.leave_if(is_denied, by_call);
        }
        let quick = emitter.take(route, args, by_call);
        emitter.jump(done, &quick);

        emitter.builder.switch_to_block(by_call);
        let (status, results) = self.call(call, inst, args);
        self.fail_if(status, None);
        let emitter = &mut *self.emitter;
        emitter.jump(done, &results);
        emitter.builder.switch_to_block(done);
        let param = |value| {
            let ty = emitter.type_of(value);
            emitter.builder.append_block_param(done, ty)
        };
        Some(results.into_iter().map(param).collect())
    }
}

impl Emitter<'_> {
    fn take(&mut self, route: Route, args: &[Value], otherwise: Block) -> Values {
        match route {
            Route::Recall { memo } => {
                let memo = self.constant(memo, Ty::Address);
                let known = self.load(I64, memo, Memo::ADDRESS_OFFSET);
                let is_other = self.ins().icmp(IntCC::NotEqual, known, args[1]);
                self.leave_if(is_other, otherwise);
                smallvec![self.load(I32, memo, Memo::VALUE_OFFSET)]
            }
            Route::Read(rows) => {
                let slot = self.find_slot(rows, args[0], Access::Read, otherwise);
                (0..3).map(|index| self.load(F32, slot, rows.vector_offset + 4 * index)).collect()
            }
            Route::Write(rows) => {
                let slot = self.find_slot(rows, args[0], Access::ReadAndWrite, otherwise);
                let sum = self.ins().fadd(args[1], args[2]);
                let sum = self.ins().fadd(sum, args[3]);
                // Only a finite number less itself is a number.
                let zero = self.ins().fsub(sum, sum);
                let is_finite = self.ins().fcmp(FloatCC::Ordered, zero, zero);
                self.leave_unless(is_finite, otherwise);
                (0..).zip(&args[1..]).for_each(|(index, &part)| self.store(part, slot, rows.vector_offset + 4 * index));
                Values::new()
            }
        }
    }

    fn find_slot(&mut self, rows: Rows, id: Value, needed: Access, otherwise: Block) -> Value {
        let (table, id) = (self.constant(rows.pages, Ty::Address), self.ins().uextend(I64, id));
        let (number, count) = (self.ins().ushr_imm_u(id, i64::from(PAGE_BITS)), self.load(I64, table, 8));
        let is_beyond = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, number, count);
        self.leave_if(is_beyond, otherwise);

        let (pages, offset) = (self.load(I64, table, 0), self.ins().ishl_imm_u(number, 3));
        let entry = self.ins().iadd(pages, offset);
        let page = self.load(I64, entry, 0);
        self.leave_unless(page, otherwise);

        let index = self.ins().band_imm_u(id, (1 << PAGE_BITS) - 1);
        let offset = self.ins().imul_imm_u(index, i64::from(rows.stride));
        let slot = self.ins().iadd(page, offset);
        let is_used = self.load(I8, slot, 0);
        self.leave_unless(is_used, otherwise);

        let access = self.load(I8, slot, rows.access_offset);
        let is_barred = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, access, needed as i64);
        self.leave_if(is_barred, otherwise);
        slot
    }
}
