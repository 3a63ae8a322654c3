//! The state of the interpreter, and the steps that instructions are made of.
//!
//! All of it is inlined into the handlers, which keep the machine's fields in registers. The unsafe methods share one
//! contract: the machine is at an instruction of valid code, with that code's frame. Three facts then make each safe:
//!
//! - `assemble` gives every operand a register below `frame_size`, and ends every jump at an instruction.
//! - A frame has `stack_size` registers, since `Stack::start` and `call` grow the stack before they enter one.
//! - A register holds what the IR's type says, and the IR checks for null and for bounds before each access.

use ophan_runtime::layout::Scalar;
use ophan_runtime::{Class, Fault, Header, Object, Runtime, ScriptString, Status, array, helpers};
use ophan_types::Primitive;
use ophan_types::numeric::{self, BinaryOp, Comparison, UnaryOp};

use crate::Code;
use crate::driver::Stack;
use crate::instructions::Instruction;

/// Where a function is. A caller's is kept on the stack, with `pc` at the call's list of results.
///
/// The fields that are written together lie apart, or they would be read back as one vector, which stalls.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Frame {
    pub pc: *const u64,
    pub code: *const Code,
    pub registers: *mut u64,
    /// How much deeper this function may call.
    pub depth_left: i64,
}

/// While it runs, its `pc` and `registers` stand for those of the stack's top frame.
pub(crate) struct Machine<'a> {
    pub pc: *const u64,
    pub registers: *mut u64,
    pub stack: &'a mut Stack,
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub fn resume(stack: &'a mut Stack) -> Self {
        Self { pc: stack.top.pc, registers: stack.top.registers, stack }
    }

    #[inline(always)]
    pub fn pause(self) {
        (self.stack.top.pc, self.stack.top.registers) = (self.pc, self.registers);
    }

    #[inline(always)]
    pub fn switch_to(&mut self, frame: Frame) {
        (self.pc, self.registers) = (frame.pc, frame.registers);
        (self.stack.top.code, self.stack.top.depth_left) = (frame.code, frame.depth_left);
    }
}

/// Why the machine has stopped. Whatever is rare is dealt with outside it.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    Fault(Fault),
    /// The last instruction left an exception in the runtime.
    Raised,
    /// The function has cleaned up, and its caller's call has raised.
    Unwound,
    OutOfFuel,
    Suspended,
    Finished,
}

impl From<Fault> for Stop {
    #[inline(always)]
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[allow(unsafe_op_in_unsafe_fn, reason = "each body is one unsafe step under the contract of the module")]
impl Machine<'_> {
    #[inline(always)]
    pub unsafe fn runtime<'any>(&self) -> &'any Runtime {
        &*self.stack.runtime
    }

    /// Operand by operand, which the processor reads faster than it takes a word apart.
    #[inline(always)]
    pub unsafe fn fetch(&mut self) -> Instruction {
        let &Instruction { opcode, a, b, c } = &*self.pc.cast();
        self.pc = self.pc.add(1);
        Instruction { opcode, a, b, c }
    }

    #[inline(always)]
    pub unsafe fn word(&mut self) -> u64 {
        let word = *self.pc;
        self.pc = self.pc.add(1);
        word
    }

    #[inline(always)]
    pub unsafe fn primitive(&mut self) -> Primitive {
        Primitive::ALL[self.word() as usize]
    }

    #[inline(always)]
    pub unsafe fn get(&self, register: u16) -> u64 {
        *self.registers.add(register.into())
    }

    #[inline(always)]
    pub unsafe fn set(&self, register: u16, bits: u64) {
        *self.registers.add(register.into()) = bits;
    }

    #[inline(always)]
    pub unsafe fn pointer<'any, T>(&self, register: u16) -> &'any T {
        &*(self.get(register) as *const T)
    }

    #[inline(always)]
    pub unsafe fn set_pointer<T>(&self, register: u16, target: &T) {
        self.set(register, std::ptr::from_ref(target) as u64);
    }

    #[inline(always)]
    pub unsafe fn class(&self, object: u16) -> &Class {
        self.pointer::<Header>(object).class()
    }

    #[inline(always)]
    pub unsafe fn string(&self, register: u16) -> &ScriptString {
        ScriptString::in_slot(&*self.registers.add(register.into()))
    }

    #[inline(always)]
    pub unsafe fn unary(&self, i: &Instruction, op: UnaryOp, ty: Primitive) {
        self.set(i.a, numeric::unary(op, ty, self.get(i.b)));
    }

    #[inline(always)]
    pub unsafe fn binary(&self, i: &Instruction, op: BinaryOp, ty: Primitive) {
        self.set(i.a, numeric::total(op, ty, self.get(i.b), self.get(i.c)));
    }

    #[inline(always)]
    pub unsafe fn binary_small(&self, i: &Instruction, op: BinaryOp, ty: Primitive) {
        self.set(i.a, numeric::total(op, ty, self.get(i.b), i.c as i16 as u64));
    }

    #[inline(always)]
    pub unsafe fn divide(&self, i: &Instruction, op: BinaryOp, ty: Primitive) -> Result<(), Fault> {
        self.set(i.a, numeric::binary(op, ty, self.get(i.b), self.get(i.c))?);
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn convert(&self, i: &Instruction, from: Primitive, to: Primitive) {
        self.set(i.a, numeric::convert(from, to, self.get(i.b)));
    }

    #[inline(always)]
    pub unsafe fn test(&self, i: &Instruction, comparison: Comparison, ty: Primitive) {
        self.set(i.a, numeric::compare(comparison, ty, self.get(i.b), self.get(i.c)).into());
    }

    #[inline(always)]
    pub unsafe fn holds(&self, i: &Instruction, comparison: Comparison, ty: Primitive) -> bool {
        numeric::compare(comparison, ty, self.get(i.a), self.get(i.b))
    }

    #[inline(always)]
    pub unsafe fn holds_small(&self, i: &Instruction, comparison: Comparison) -> bool {
        numeric::compare(comparison, Primitive::Int, self.get(i.a), i.b as i16 as u64)
    }

    #[inline(always)]
    pub unsafe fn jump(&mut self, offset: i32) {
        self.pc = self.pc.offset(offset as isize);
    }

    #[inline(always)]
    pub unsafe fn jump_if(&mut self, i: &Instruction, condition: bool) {
        if condition {
            self.jump((i.c as i16).into());
        } else {
            // Keeps this a branch, which is predicted, rather than a conditional move, which is waited for.
            std::hint::cold_path();
        }
    }

    #[inline(always)]
    pub unsafe fn switch(&mut self, i: &Instruction) {
        let values = std::slice::from_raw_parts(self.pc, i.wide() as usize);
        let value = self.get(i.a);
        // The cases are mostly consecutive.
        let guess = value.wrapping_sub(*values.first().unwrap_or(&0)) as usize;
        let case = if values.get(guess) == Some(&value) { Ok(guess) } else { values.binary_search(&value) };
        self.pc = self.pc.add(values.len() + case.unwrap_or(values.len()));
        if case.is_ok() {
            let jump = self.fetch();
            self.jump(jump.wide() as i32);
        }
    }

    #[inline(always)]
    pub unsafe fn load(&self, i: &Instruction, scalar: Scalar) {
        self.set(i.a, scalar.read((self.get(i.b) as *const u8).add(i.c.into())));
    }

    #[inline(always)]
    pub unsafe fn store(&self, i: &Instruction, scalar: Scalar) {
        scalar.write((self.get(i.b) as *mut u8).add(i.c.into()), self.get(i.a));
    }

    #[inline(always)]
    pub unsafe fn require(&self, register: u16, fault: Fault) -> Result<(), Fault> {
        if self.get(register) == 0 { Err(fault) } else { Ok(()) }
    }

    #[inline(always)]
    pub unsafe fn element(&self, i: &Instruction, stride: usize) -> Result<*mut u8, Fault> {
        self.require(i.b, Fault::NullPointer)?;
        let (array, index) = (self.get(i.b) as *const u8, self.get(i.c));
        if index >= u64::from(*array.add(array::LENGTH_OFFSET as usize).cast::<u32>()) {
            return Err(Fault::IndexOutOfBounds);
        }
        Ok((*array.add(array::DATA_OFFSET as usize).cast::<*mut u8>()).add(index as usize * stride))
    }

    #[inline(always)]
    pub unsafe fn append(&self, array: u16, stride: usize) -> Result<*mut u8, Stop> {
        let array = self.get(array) as *mut u8;
        let [length, capacity] =
            [array::LENGTH_OFFSET, array::CAPACITY_OFFSET].map(|at| array.add(at as usize).cast::<u32>());
        if *length == *capacity && helpers::grow(array as u64) == Status::Raised {
            return Err(Stop::Raised);
        }
        let index = length.replace(*length + 1);
        Ok((*array.add(array::DATA_OFFSET as usize).cast::<*mut u8>()).add(index as usize * stride))
    }

    #[inline(always)]
    pub unsafe fn exact_cast(&self, i: &Instruction) {
        let is_of_class = self.get(i.b) != 0 && std::ptr::eq(self.class(i.b), self.pointer(i.c));
        self.set(i.a, if is_of_class { self.get(i.b) } else { 0 });
    }

    #[inline(always)]
    pub unsafe fn get_element(&self, i: &Instruction, scalar: Scalar) -> Result<(), Fault> {
        self.set(i.a, scalar.read(self.element(i, scalar.size() as usize)?));
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn set_element(&self, i: &Instruction, scalar: Scalar) -> Result<(), Fault> {
        scalar.write(self.element(i, scalar.size() as usize)?, self.get(i.a));
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn retain(&self, i: &Instruction) {
        let object = self.get(i.b);
        if object != 0 {
            *((object + u64::from(Header::COUNT_OFFSET)) as *mut u32) += 1;
        }
        self.set(i.a, object);
    }

    #[inline(always)]
    pub unsafe fn release(&self, i: &Instruction) {
        drop(Object::from_bits(self.get(i.a)));
    }

    #[inline(always)]
    pub fn check_depth(&self, inlined: u16) -> Result<(), Fault> {
        if self.stack.top.depth_left <= inlined.into() { Err(Fault::StackOverflow) } else { Ok(()) }
    }

    #[inline(always)]
    pub unsafe fn charge(&self) -> Result<(), Stop> {
        let fuel = self.runtime().fuel.get() - 1;
        self.runtime().fuel.set(fuel);
        if fuel < 0 { Err(Stop::OutOfFuel) } else { Ok(()) }
    }
}
