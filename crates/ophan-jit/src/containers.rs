//! Arrays and strings, whose layout machine code knows.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use ophan_ir::Ty;
use ophan_runtime::layout::Scalar;
use ophan_runtime::{Fault, array, helpers, string};
use ophan_types::Primitive;

use crate::emit::Emitter;
use crate::translate::Translator;

impl Translator<'_, '_> {
    pub fn bound(&mut self, index: Value, limit: Value, fault: Fault) {
        let is_inside = self.emitter.ins().icmp(IntCC::UnsignedLessThan, index, limit);
        self.fail_unless(is_inside, Some(fault));
    }

    pub fn element(&mut self, array: Value, index: Value, stride: u32, may_be_null: bool) -> Value {
        if may_be_null {
            self.fail_unless(array, Some(Fault::NullPointer));
        }
        let length = self.emitter.load(I32, array, array::LENGTH_OFFSET);
        self.bound(index, length, Fault::IndexOutOfBounds);
        self.emitter.element_address(array, index, stride)
    }

    pub fn append(&mut self, array: Value, stride: u32) -> Value {
        let (exit, emitter) = (self.exit(None), &mut *self.emitter);
        let (grow, has_room) = (emitter.cold_block(), emitter.continuation());
        let [length, capacity] = [array::LENGTH_OFFSET, array::CAPACITY_OFFSET].map(|at| emitter.load(I32, array, at));
        let is_full = emitter.ins().icmp(IntCC::Equal, length, capacity);
        emitter.branch(is_full, grow, has_room);

        emitter.builder.switch_to_block(grow);
        let status = emitter.call_rust(helpers::grow as *const (), &[array], &[Ty::I32])[0];
        emitter.branch(status, exit, has_room);

        emitter.builder.switch_to_block(has_room);
        let longer = emitter.ins().iadd_imm_s(length, 1);
        emitter.store(longer, array, array::LENGTH_OFFSET);
        emitter.element_address(array, length, stride)
    }

    pub fn string_byte(&mut self, string: Value, index: Value) -> Value {
        self.fail_unless(string, Some(Fault::OutOfRange));
        let length = self.emitter.load(I32, string, string::LENGTH_OFFSET);
        self.bound(index, length, Fault::OutOfRange);
        let index = self.emitter.resize(index, I64, false);
        let base = self.emitter.ins().iadd(string, index);
        self.emitter.load_scalar(Scalar::Number(Primitive::Uint8), base, string::BYTES_OFFSET)
    }
}

impl Emitter<'_> {
    fn element_address(&mut self, array: Value, index: Value, stride: u32) -> Value {
        let (data, index) = (self.load(I64, array, array::DATA_OFFSET), self.resize(index, I64, false));
        let offset = self.ins().imul_imm_u(index, i64::from(stride));
        self.ins().iadd(data, offset)
    }

    pub fn string_length(&mut self, string: Value) -> Value {
        self.zero_if_null(string, Ty::I32, |emitter| emitter.load(I32, string, string::LENGTH_OFFSET))
    }

    /// The lengths and the first words settle nearly every comparison, and the runtime does the others.
    pub fn strings_equal(&mut self, a: Value, b: Value) -> Value {
        let (unsettled, done) = (self.cold_block(), self.continuation());
        let result = self.builder.append_block_param(done, I32);
        self.leave_unless(a, unsettled);
        self.leave_unless(b, unsettled);
        let [length, other_length] = [a, b].map(|string| self.load(I32, string, string::LENGTH_OFFSET));
        let [word, other_word] = [a, b].map(|string| self.load(I64, string, string::BYTES_OFFSET));
        let difference = self.ins().bxor(word, other_word);
        let same_bits = self.ins().ctz(difference);
        let (same_bytes, length_wide) = (self.ins().ushr_imm_u(same_bits, 3), self.resize(length, I64, false));
        let needed = self.constant(string::WORD as u64, Ty::I64);
        let needed = self.ins().umin(needed, length_wide);
        let starts_alike = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, same_bytes, needed);
        let is_as_long = self.ins().icmp(IntCC::Equal, length, other_length);
        let may_be_equal = self.ins().band(starts_alike, is_as_long);
        let (alike, no) = (self.continuation(), self.constant(0, Ty::I32));
        self.ins().brif(may_be_equal, alike, &[], done, &[no.into()]);

        self.builder.switch_to_block(alike);
        let is_long = self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, string::WORD as i64);
        let is_other = self.ins().icmp(IntCC::NotEqual, a, b);
        let has_more = self.ins().band(is_long, is_other);
        let yes = self.constant(1, Ty::I32);
        self.ins().brif(has_more, unsettled, &[], done, &[yes.into()]);

        self.builder.switch_to_block(unsettled);
        let compare = |emitter: &mut Self| emitter.call_rust(helpers::strings_equal as *const (), &[a, b], &[Ty::I32]);
        let answer = self.lending_fuel(compare);
        self.jump(done, &answer);
        self.builder.switch_to_block(done);
        result
    }
}
