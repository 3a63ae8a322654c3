//! Loads, stores and reference counts: what is done to objects that cannot fail.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ophan_ir::Ty;
use ophan_runtime::layout::Scalar;
use ophan_runtime::{Header, helpers};

use crate::emit::{Emitter, TRUSTED, clif_type};

impl Emitter<'_> {
    pub fn load_scalar(&mut self, scalar: Scalar, base: Value, offset: u32) -> Value {
        let (is_signed, at) = (matches!(scalar, Scalar::Number(ty) if ty.is_signed()), offset as i32);
        match scalar.size() {
            1 if is_signed => self.ins().sload8(I32, TRUSTED, base, at),
            1 => self.ins().uload8(I32, TRUSTED, base, at),
            2 if is_signed => self.ins().sload16(I32, TRUSTED, base, at),
            2 => self.ins().uload16(I32, TRUSTED, base, at),
            _ => self.load(clif_type(scalar.into()), base, offset),
        }
    }

    pub fn store_scalar(&mut self, scalar: Scalar, value: Value, base: Value, offset: u32) {
        match scalar.size() {
            1 => self.ins().istore8(TRUSTED, value, base, offset as i32),
            2 => self.ins().istore16(TRUSTED, value, base, offset as i32),
            _ => self.ins().store(TRUSTED, value, base, offset as i32),
        };
    }

    pub fn exact_cast(&mut self, object: Value, class: Value) -> Value {
        self.zero_if_null(object, Ty::Object, |emitter| {
            let (actual, null) = (emitter.load(I64, object, Header::CLASS_OFFSET), emitter.constant(0, Ty::Object));
            let is_same = emitter.ins().icmp(IntCC::Equal, actual, class);
            emitter.ins().select(is_same, object, null)
        })
    }

    pub fn zero_if_null(&mut self, pointer: Value, ty: Ty, otherwise: impl FnOnce(&mut Self) -> Value) -> Value {
        let (present, done) = (self.continuation(), self.continuation());
        let (result, zero) = (self.builder.append_block_param(done, clif_type(ty)), self.constant(0, ty));
        self.ins().brif(pointer, present, &[], done, &[zero.into()]);
        self.builder.switch_to_block(present);
        let value = otherwise(self);
        self.jump(done, &[value]);
        self.builder.switch_to_block(done);
        result
    }

    /// Adds to the count of an object that is not null, and gives the new count.
    fn add_to_count(&mut self, object: Value, amount: i64) -> Value {
        let count = self.load(I32, object, Header::COUNT_OFFSET);
        let count = self.ins().iadd_imm_s(count, amount);
        self.store(count, object, Header::COUNT_OFFSET);
        count
    }

    pub fn retain(&mut self, object: Value) -> Value {
        let done = self.continuation();
        self.leave_unless(object, done);
        self.add_to_count(object, 1);
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
        object
    }

    pub fn release(&mut self, object: Value, is_string: bool) {
        let (destroy, done) = (self.cold_block(), self.continuation());
        self.leave_unless(object, done);
        let count = self.add_to_count(object, -1);
        // A negative count is that of an object which the collector watches.
        let is_held = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, count, 0);
        self.branch(is_held, done, destroy);
        self.builder.switch_to_block(destroy);
        let call = |emitter: &mut Self| emitter.call_rust(helpers::DESTROY as *const (), &[object], &[]);
        if is_string {
            call(self)
        } else {
            self.lending_fuel(call)
        };
        self.jump(done, &[]);
        self.builder.switch_to_block(done);
    }
}
