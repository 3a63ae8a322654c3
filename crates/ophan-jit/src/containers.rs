//! Arrays and strings, whose layout machine code knows.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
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
        let offset = self.times(index, stride.into());
        self.ins().iadd(data, offset)
    }

    pub fn string_length(&mut self, string: Value) -> Value {
        self.zero_if_null(string, Ty::I32, |emitter| emitter.load(I32, string, string::LENGTH_OFFSET))
    }

    /// The lengths and the first words settle nearly every comparison, and the runtime does the others. `literal` is
    /// the text of `b`, if that is known.
    pub fn strings_equal(&mut self, a: Value, b: Value, literal: Option<&[u8]>) -> Value {
        let (unsettled, done) = (self.cold_block(), self.continuation());
        let result = self.builder.append_block_param(done, I32);
        let is_long = if let Some(text) = literal {
            self.answer_no_unless(a, done);
            let starts_alike = self.starts_like(a, text);
            if text.len() <= string::WORD {
                let answer = self.resize(starts_alike, I32, false);
                self.jump(done, &[answer]);
                self.builder.switch_to_block(done);
                return result;
            }
            self.answer_no_unless(starts_alike, done);
            None
        } else {
            self.leave_unless(a, unsettled);
            self.leave_unless(b, unsettled);
            let [length, other_length] = [a, b].map(|string| self.load(I32, string, string::LENGTH_OFFSET));
            let is_as_long = self.ins().icmp(IntCC::Equal, length, other_length);
            let starts_alike = self.first_words_agree(a, b, length);
            let may_be_equal = self.ins().band(starts_alike, is_as_long);
            self.answer_no_unless(may_be_equal, done);
            Some(self.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, string::WORD as i64))
        };
        let is_other = self.ins().icmp(IntCC::NotEqual, a, b);
        let has_more = is_long.map_or(is_other, |is_long| self.ins().band(is_long, is_other));
        let yes = self.constant(1, Ty::I32);
        self.ins().brif(has_more, unsettled, &[], done, &[yes.into()]);

        self.builder.switch_to_block(unsettled);
        let compare = |emitter: &mut Self| emitter.call_rust(helpers::strings_equal as *const (), &[a, b], &[Ty::I32]);
        let answer = self.lending_fuel(compare);
        self.jump(done, &answer);
        self.builder.switch_to_block(done);
        result
    }

    fn answer_no_unless(&mut self, condition: Value, done: Block) {
        let (next, no) = (self.continuation(), self.constant(0, Ty::I32));
        self.ins().brif(condition, next, &[], done, &[no.into()]);
        self.builder.switch_to_block(next);
    }

    /// Whether a string has the length of `text`, and its first word.
    fn starts_like(&mut self, string: Value, text: &[u8]) -> Value {
        let start = &text[..text.len().min(string::WORD)];
        let wanted = start.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let (length, word) =
            (self.load(I32, string, string::LENGTH_OFFSET), self.load(I64, string, string::BYTES_OFFSET));
        let word = self.ins().band_imm_u(word, (u64::MAX >> (64 - 8 * start.len())) as i64);
        let is_as_long = self.ins().icmp_imm_u(IntCC::Equal, length, text.len() as i64);
        let is_alike = self.ins().icmp_imm_u(IntCC::Equal, word, wanted as i64);
        self.ins().band(is_as_long, is_alike)
    }

    /// As far as `length` goes.
    fn first_words_agree(&mut self, a: Value, b: Value, length: Value) -> Value {
        let [word, other_word] = [a, b].map(|string| self.load(I64, string, string::BYTES_OFFSET));
        let difference = self.ins().bxor(word, other_word);
        let same_bits = self.ins().ctz(difference);
        let same_bytes = self.ins().ushr_imm_u(same_bits, 3);
        let (length, most) = (self.resize(length, I64, false), self.constant(string::WORD as u64, Ty::I64));
        let needed = self.ins().umin(length, most);
        self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, same_bytes, needed)
    }
}
