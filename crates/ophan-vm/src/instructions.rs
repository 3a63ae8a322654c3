//! The instruction set. Each instruction is described once, by its name, its operands and what it does.
//!
//! Operands are listed for the disassembler: `r` is a register, `i` a signed and `u` an unsigned 16-bit number,
//! `j` a jump, `I` and `J` a number and a jump that take the last two operands, and `w` the word that follows. A
//! result goes to the first operand. Jumps count from the next instruction.

use ophan_runtime::layout::Scalar;
use ophan_runtime::{Fault, helpers};
use ophan_types::Primitive::{self, Double, Float, Int, Int8, Int16, Int64, Uint, Uint8, Uint16, Uint64};
use ophan_types::numeric::BinaryOp::{Add, And, Div, Mul, Or, Rem, Sar, Shl, Shr, Sub, Xor};
use ophan_types::numeric::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use ophan_types::numeric::UnaryOp::{Abs, Ceil, Complement, Floor, Neg, Sqrt};

use crate::dispatch::{self, Handler};
use crate::driver::Stack;
use crate::machine::{Machine, Stop};
use crate::runs::{Run, with_runs};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    pub a: u16,
    pub b: u16,
    pub c: u16,
}

impl Instruction {
    pub fn to_word(self) -> u64 {
        u64::from(self.opcode as u16) | u64::from(self.a) << 16 | u64::from(self.b) << 32 | u64::from(self.c) << 48
    }

    /// `b` and `c` as one number.
    #[inline(always)]
    pub fn wide(&self) -> u32 {
        u32::from(self.b) | u32::from(self.c) << 16
    }
}

/// Defines the opcodes of these instructions, and what each does. See [`crate::runs`] for the list after them.
macro_rules! instructions {
    (
        |$m:ident, $i:ident| { $($name:ident $operands:literal => $effect:expr,)* }
        $($first:ident { $($run:ident: $($rest:ident $(.$link:ident)?)+,)+ })*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub(crate) enum Opcode {
            $($name,)*
            $($($run,)+)*
        }

        impl Opcode {
            pub const ALL: &[Self] = &[$(Self::$name,)* $($(Self::$run,)+)*];

            pub fn operands(self) -> &'static str {
                match self {
                    $(Self::$name => $operands,)*
                    $($(Self::$run)|+ => Self::$first.operands(),)*
                }
            }

            /// The instruction that stands where this opcode does: itself, or the first of its run.
            pub fn first(self) -> Self {
                match self {
                    $($(Self::$run)|+ => Self::$first,)*
                    _ => self,
                }
            }

            /// The runs that start with this instruction.
            pub fn runs(self) -> &'static [Run] {
                match self {
                    $(Self::$first => &[$(Run {
                        opcode: Self::$run,
                        rest: &[$((Self::$rest, instructions!(@link $($link)?))),+],
                    }),+],)*
                    _ => &[],
                }
            }
        }

        #[allow(non_snake_case, unused, reason = "one for each opcode, not all of which have operands or go on")]
        impl Machine<'_> {
            $(
                #[inline(always)]
                unsafe fn $name(&mut self, $i: &Instruction) -> Result<(), Stop> {
                    let $m = self;
                    // SAFETY: `assemble` keeps registers inside the frame and jumps inside the code, and the IR makes
                    // the checks that its loads, stores and calls need.
                    unsafe { $effect };
                    Ok(())
                }
            )*
        }

        /// By opcode.
        pub(crate) static HANDLERS: [Handler; Opcode::ALL.len()] = [$(handlers::$name,)* $($(handlers::$run,)+)*];

        #[allow(non_snake_case, reason = "one for each opcode")]
        mod handlers {
            use super::*;

            $(instructions!(@handler $name: $name);)*
            $($(instructions!(@handler $run: $first $($rest $(.$link)?)+);)+)*
        }
    };
    (@handler $name:ident: $first:ident $($rest:ident $(.$link:ident)?)*) => {
        pub unsafe fn $name(pc: *const u64, registers: *mut u64, stack: &mut Stack, chain: u32) -> Option<Stop> {
            let mut machine = Machine { pc, registers, stack };
            // SAFETY: `dispatch` calls a handler only at an instruction with its opcode.
            unsafe {
                let outcome = 'run: {
                    let current = machine.fetch();
                    let outcome = machine.$first(&current);
                    $(
                        if outcome.is_err() {
                            break 'run outcome;
                        }
                        let current = Instruction { $($link: current.a,)? ..machine.fetch() };
                        let outcome = machine.$rest(&current);
                    )*
                    break 'run outcome;
                };
                dispatch::go_on(machine, outcome, chain)
            }
        }
    };
    (@link) => { None };
    (@link $operand:ident) => { Some(|instruction| instruction.$operand) };
}

with_runs! { instructions |m, i| {
    Move "rr" => m.set(i.a, m.get(i.b)),
    Small "rI" => m.set(i.a, i.wide().into()),
    Wide "rw" => { let word = m.word(); m.set(i.a, word) },

    Add32 "rrr" => m.binary(i, Add, Int),
    Sub32 "rrr" => m.binary(i, Sub, Int),
    Mul32 "rrr" => m.binary(i, Mul, Int),
    And "rrr" => m.binary(i, And, Int64),
    Or "rrr" => m.binary(i, Or, Int64),
    Xor "rrr" => m.binary(i, Xor, Int64),
    Shl32 "rrr" => m.binary(i, Shl, Int),
    Shr32 "rrr" => m.binary(i, Shr, Int),
    Sar32 "rrr" => m.binary(i, Sar, Int),
    Add64 "rrr" => m.binary(i, Add, Int64),
    Sub64 "rrr" => m.binary(i, Sub, Int64),
    Mul64 "rrr" => m.binary(i, Mul, Int64),
    Shl64 "rrr" => m.binary(i, Shl, Int64),
    Shr64 "rrr" => m.binary(i, Shr, Int64),
    Sar64 "rrr" => m.binary(i, Sar, Int64),
    AddFloat "rrr" => m.binary(i, Add, Float),
    SubFloat "rrr" => m.binary(i, Sub, Float),
    MulFloat "rrr" => m.binary(i, Mul, Float),
    DivFloatUnchecked "rrr" => m.binary(i, Div, Float),
    AddDouble "rrr" => m.binary(i, Add, Double),
    SubDouble "rrr" => m.binary(i, Sub, Double),
    MulDouble "rrr" => m.binary(i, Mul, Double),
    DivDoubleUnchecked "rrr" => m.binary(i, Div, Double),
    Add32Small "rri" => m.binary_small(i, Add, Int),
    Mul32Small "rri" => m.binary_small(i, Mul, Int),
    Add64Small "rri" => m.binary_small(i, Add, Int64),
    Mul64Small "rri" => m.binary_small(i, Mul, Int64),

    DivInt "rrr" => m.divide(i, Div, Int)?,
    RemInt "rrr" => m.divide(i, Rem, Int)?,
    DivUint "rrr" => m.divide(i, Div, Uint)?,
    RemUint "rrr" => m.divide(i, Rem, Uint)?,
    DivInt64 "rrr" => m.divide(i, Div, Int64)?,
    RemInt64 "rrr" => m.divide(i, Rem, Int64)?,
    DivUint64 "rrr" => m.divide(i, Div, Uint64)?,
    RemUint64 "rrr" => m.divide(i, Rem, Uint64)?,
    DivFloat "rrr" => m.divide(i, Div, Float)?,
    DivDouble "rrr" => m.divide(i, Div, Double)?,

    // The last operand of these is an index into `Primitive::ALL`.
    Negate "rru" => m.unary(i, Neg, Primitive::ALL[usize::from(i.c)]),
    Complement "rru" => m.unary(i, Complement, Primitive::ALL[usize::from(i.c)]),
    Floor "rru" => m.unary(i, Floor, Primitive::ALL[usize::from(i.c)]),
    Ceil "rru" => m.unary(i, Ceil, Primitive::ALL[usize::from(i.c)]),
    NegateInt "rr" => m.unary(i, Neg, Int),
    NegateFloat "rr" => m.unary(i, Neg, Float),
    NegateDouble "rr" => m.unary(i, Neg, Double),
    AbsFloat "rr" => m.unary(i, Abs, Float),
    AbsDouble "rr" => m.unary(i, Abs, Double),
    SqrtFloat "rr" => m.unary(i, Sqrt, Float),
    SqrtDouble "rr" => m.unary(i, Sqrt, Double),
    Not "rr" => m.set(i.a, m.get(i.b) ^ 1),

    IntToInt64 "rr" => m.convert(i, Int, Int64),
    Truncate "rr" => m.convert(i, Int64, Int),
    IntToFloat "rr" => m.convert(i, Int, Float),
    IntToDouble "rr" => m.convert(i, Int, Double),
    UintToFloat "rr" => m.convert(i, Uint, Float),
    UintToDouble "rr" => m.convert(i, Uint, Double),
    FloatToInt "rr" => m.convert(i, Float, Int),
    DoubleToInt "rr" => m.convert(i, Double, Int),
    FloatToDouble "rr" => m.convert(i, Float, Double),
    DoubleToFloat "rr" => m.convert(i, Double, Float),
    Convert "rru" => m.convert(i, Primitive::ALL[usize::from(i.c >> 8)], Primitive::ALL[usize::from(i.c & 0xff)]),

    Equal "rrr" => m.test(i, Eq, Uint64),
    NotEqual "rrr" => m.test(i, Ne, Uint64),
    LessInt "rrr" => m.test(i, Lt, Int),
    AtMostInt "rrr" => m.test(i, Le, Int),
    LessUnsigned "rrr" => m.test(i, Lt, Uint64),
    AtMostUnsigned "rrr" => m.test(i, Le, Uint64),
    LessFloat "rrr" => m.test(i, Lt, Float),
    AtMostFloat "rrr" => m.test(i, Le, Float),
    // The word that follows these is an index into `Primitive::ALL`.
    EqualAs "rrrw" => { let ty = m.primitive(); m.test(i, Eq, ty) },
    NotEqualAs "rrrw" => { let ty = m.primitive(); m.test(i, Ne, ty) },
    LessAs "rrrw" => { let ty = m.primitive(); m.test(i, Lt, ty) },
    AtMostAs "rrrw" => { let ty = m.primitive(); m.test(i, Le, ty) },

    Jump "_J" => m.jump(i.wide() as i32),
    IfZero "r_j" => m.jump_if(i, m.get(i.a) == 0),
    IfNotZero "r_j" => m.jump_if(i, m.get(i.a) != 0),
    IfEqual "rrj" => m.jump_if(i, m.holds(i, Eq, Uint64)),
    IfNotEqual "rrj" => m.jump_if(i, m.holds(i, Ne, Uint64)),
    IfLessInt "rrj" => m.jump_if(i, m.holds(i, Lt, Int)),
    IfAtMostInt "rrj" => m.jump_if(i, m.holds(i, Le, Int)),
    IfLessInt64 "rrj" => m.jump_if(i, m.holds(i, Lt, Int64)),
    IfAtMostInt64 "rrj" => m.jump_if(i, m.holds(i, Le, Int64)),
    IfLessUnsigned "rrj" => m.jump_if(i, m.holds(i, Lt, Uint64)),
    IfAtMostUnsigned "rrj" => m.jump_if(i, m.holds(i, Le, Uint64)),
    IfLessFloat "rrj" => m.jump_if(i, m.holds(i, Lt, Float)),
    IfAtMostFloat "rrj" => m.jump_if(i, m.holds(i, Le, Float)),
    IfLessDouble "rrj" => m.jump_if(i, m.holds(i, Lt, Double)),
    IfAtMostDouble "rrj" => m.jump_if(i, m.holds(i, Le, Double)),
    UnlessLessFloat "rrj" => m.jump_if(i, !m.holds(i, Lt, Float)),
    UnlessAtMostFloat "rrj" => m.jump_if(i, !m.holds(i, Le, Float)),
    UnlessLessDouble "rrj" => m.jump_if(i, !m.holds(i, Lt, Double)),
    UnlessAtMostDouble "rrj" => m.jump_if(i, !m.holds(i, Le, Double)),
    IfEqualSmall "rij" => m.jump_if(i, m.holds_small(i, Eq)),
    IfNotEqualSmall "rij" => m.jump_if(i, m.holds_small(i, Ne)),
    IfLessSmall "rij" => m.jump_if(i, m.holds_small(i, Lt)),
    IfAtMostSmall "rij" => m.jump_if(i, m.holds_small(i, Le)),
    IfGreaterSmall "rij" => m.jump_if(i, m.holds_small(i, Gt)),
    IfAtLeastSmall "rij" => m.jump_if(i, m.holds_small(i, Ge)),
    // Followed by the sorted values, then a `Jump` for each, then the code for any other value.
    Switch "rI" => m.switch(i),

    LoadInt8 "rru" => m.load(i, Scalar::Number(Int8)),
    LoadUint8 "rru" => m.load(i, Scalar::Number(Uint8)),
    LoadInt16 "rru" => m.load(i, Scalar::Number(Int16)),
    LoadUint16 "rru" => m.load(i, Scalar::Number(Uint16)),
    Load32 "rru" => m.load(i, Scalar::Number(Uint)),
    Load64 "rru" => m.load(i, Scalar::Address),
    RequireAndLoad32 "rru" => { m.require(i.b, Fault::NullPointer)?; m.load(i, Scalar::Number(Uint)) },
    RequireAndLoad64 "rru" => { m.require(i.b, Fault::NullPointer)?; m.load(i, Scalar::Address) },
    Store8 "rru" => m.store(i, Scalar::Number(Uint8)),
    Store16 "rru" => m.store(i, Scalar::Number(Uint16)),
    Store32 "rru" => m.store(i, Scalar::Number(Uint)),
    Store64 "rru" => m.store(i, Scalar::Address),
    Offset "rrw" => { let bytes = m.word(); m.set(i.a, m.get(i.b).wrapping_add(bytes)) },

    Element "rrrw" => { let stride = m.word(); m.set(i.a, m.element(i, stride as usize)? as u64) },
    GetElement8 "rrr" => m.get_element(i, Scalar::Number(Uint8))?,
    GetElement32 "rrr" => m.get_element(i, Scalar::Number(Uint))?,
    GetElement64 "rrr" => m.get_element(i, Scalar::Address)?,
    SetElement8 "rrr" => m.set_element(i, Scalar::Number(Uint8))?,
    SetElement32 "rrr" => m.set_element(i, Scalar::Number(Uint))?,
    SetElement64 "rrr" => m.set_element(i, Scalar::Address)?,
    Append "rrw" => { let stride = m.word(); m.set(i.a, m.append(i.b, stride as usize)? as u64) },
    Bound "rr" => if m.get(i.a) >= m.get(i.b) { return Err(Fault::IndexOutOfBounds.into()) },
    StringEquals "rrr" => m.set(i.a, m.string(i.b).equals_for_fuel(m.string(i.c)).into()),
    StringLength "rr" => m.set(i.a, m.string(i.b).len() as u64),
    StringByte "rrr" => m.set(i.a, (*m.string(i.b).get(m.get(i.c) as usize).ok_or(Fault::OutOfRange)?).into()),
    Require "r" => m.require(i.a, Fault::NullPointer)?,
    RequireBound "r" => m.require(i.a, Fault::UnboundFunction)?,

    Retain "rr" => m.retain(i),
    Release "r" => m.release(i),
    New "rr" => m.set(i.a, helpers::instantiate(m.pointer(i.b)).ok_or(Stop::Raised)?.into_bits()),
    Downcast "rrr" => m.set(i.a, helpers::downcast(m.get(i.b), m.pointer(i.c))),
    ExactCast "rrr" => m.exact_cast(i),
    Method "rrw" => { let slot = m.word(); m.set_pointer(i.a, m.class(i.b).virtual_method(slot as u32)) },
    InterfaceMethod "rrw" => {
        let word = m.word();
        m.set_pointer(i.a, m.class(i.b).interface_method((word >> 32) as u32, word as u32))
    },

    // The operands are the numbers of arguments and results, and the depth. The target and two lists follow.
    Call "uuu" => { let target = m.word(); m.call(i, target)? },
    CallIndirect "uuu" => { let register = m.word(); m.call(i, m.get(register as u16))? },
    CallHost "uuu" => { let target = m.word(); m.call_host(i, target)? },
    CallHelper "uuu" => { let target = m.word(); m.call_helper(i, target)? },
    // Each stands before a `CallHost`; see `shortcuts`.
    TryRecall "___w" => m.try_recall(),
    TryRead "___w" => m.try_read(i),
    TryWrite "___w" => m.try_write(i),
    ReturnOne "r" => m.return_one(i),
    // Followed by a list of that many registers.
    Return "u" => m.return_list(i),
    Unwind "" => return Err(Stop::Unwound),
    Exit "" => return Err(Stop::Finished),

    Enter "u" => { m.check_depth(i.a)?; m.charge()? },
    Charge "" => m.charge()?,
}}
