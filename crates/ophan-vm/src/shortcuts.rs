//! The instructions that stand before a `CallHost` whose target has a [shortcut](ophan_runtime::shortcut).
//!
//! Each takes its arguments and results from that call's lists. Where the shortcut applies, it goes on after the
//! call, and otherwise it does nothing.

use ophan_runtime::Function;
use ophan_runtime::shortcut::{Access, Memo, Route, Rows};

use crate::instructions::{Instruction, Opcode};
use crate::machine::Machine;
use crate::select::{NONE, Operand, Step};

/// A call with at most four arguments, as it lies in the code.
#[repr(C)]
struct HostCall<const RESULTS: usize> {
    instruction: Instruction,
    target: *const Function,
    args: [u16; 4],
    /// A slot and a register for each.
    results: [[u16; 2]; RESULTS],
}

/// There is none for rows too large for its operands.
pub(crate) fn step_for(route: Route) -> Option<Step> {
    let on_rows = |opcode, Rows { pages, stride, vector_offset, access_offset }| {
        let number = |bytes| u16::try_from(bytes).ok().map(Operand::Number);
        Some(Step::new(opcode, [number(stride)?, number(vector_offset)?, number(access_offset)?]).with_word(pages))
    };
    match route {
        Route::Recall { memo } => Some(Step::new(Opcode::TryRecall, [NONE; 3]).with_word(memo)),
        Route::Read(rows) => on_rows(Opcode::TryRead, rows),
        Route::Write(rows) => on_rows(Opcode::TryWrite, rows),
    }
}

/// # Safety
/// For each of these, the machine must be just past such an instruction as `step_for` gives, and the call that
/// follows must have the signature of its route. The runtime keeps the route's data for as long as the code.
impl Machine<'_> {
    #[inline(always)]
    pub unsafe fn try_recall(&mut self) {
        // SAFETY: the contract above.
        unsafe {
            let memo = &*(self.word() as *const Memo);
            self.instead_of_call(|this, args| Some([memo.recall(this.get(args[1]) as usize)?.into()]));
        }
    }

    #[inline(always)]
    pub unsafe fn try_read(&mut self, i: &Instruction) {
        // SAFETY: the contract above.
        unsafe {
            let rows = self.rows(i);
            self.instead_of_call(|this, args| {
                let vector = rows.find(this.get(args[0]) as u32, Access::Read)?.cast::<u32>();
                Some([0, 1, 2].map(|index| vector.add(index).read_volatile().into()))
            });
        }
    }

    #[inline(always)]
    pub unsafe fn try_write(&mut self, i: &Instruction) {
        // SAFETY: the contract above.
        unsafe {
            let rows = self.rows(i);
            self.instead_of_call(|this, [id, parts @ ..]| {
                let vector @ [x, y, z] = parts.map(|register| f32::from_bits(this.get(register) as u32));
                let row = rows.find(this.get(id) as u32, Access::ReadAndWrite).filter(|_| (x + y + z).is_finite())?;
                row.write(vector);
                Some([])
            });
        }
    }

    #[inline(always)]
    unsafe fn rows(&mut self, i: &Instruction) -> Rows {
        // SAFETY: the contract above.
        let pages = unsafe { self.word() };
        Rows { pages, stride: i.a.into(), vector_offset: i.b.into(), access_offset: i.c.into() }
    }

    #[inline(always)]
    unsafe fn instead_of_call<const N: usize>(&mut self, quick: impl FnOnce(&Self, [u16; 4]) -> Option<[u64; N]>) {
        // SAFETY: the contract above. Both the lists and `HostCall` are padded to whole words.
        unsafe {
            let call = &*self.pc.cast::<HostCall<N>>();
            if (*call.target).is_allowed()
                && let Some(values) = quick(self, call.args)
            {
                call.results.iter().zip(values).for_each(|(&[_, register], value)| self.set(register, value));
                self.pc = std::ptr::from_ref(call).add(1).cast();
            } else {
                std::hint::cold_path();
            }
        }
    }
}
