//! A function's bytecode, with the tables beside it.

use std::fmt::Write;
use std::ptr::NonNull;
use std::rc::Rc;

use ophan_ir::{BlockId, Value};
use ophan_runtime::{Frame, Function};

use crate::Vm;
use crate::instructions::Opcode;

pub struct Code {
    pub(crate) words: Box<[u64]>,
    /// The registers of its values. The slots of its calls come after them, up to `stack_size`.
    pub(crate) frame_size: usize,
    pub(crate) stack_size: usize,
    pub(crate) param_count: usize,
    pub(crate) result_count: usize,
    /// What a call from Rust returns to: a list that sends each result to its slot, then `Exit`.
    pub(crate) exit: Box<[u64]>,
    /// Both sorted by position.
    pub(crate) handlers: Box<[Handler]>,
    pub(crate) loop_entries: Box<[LoopEntry]>,
    pub(crate) function: NonNull<Function>,
    pub(crate) vm: Rc<Vm>,
}

/// Where an instruction goes if it raises, and what it adds to the trace.
pub(crate) struct Handler {
    pub position: usize,
    pub target: usize,
    /// The block that the instruction ends.
    pub block: BlockId,
    pub frames: Box<[Frame]>,
}

/// A point in a loop at which machine code can take over.
pub struct LoopEntry {
    pub(crate) position: usize,
    pub block: BlockId,
    /// The values that are live there, but for constants, and the register of each.
    pub values: Box<[Value]>,
    pub(crate) registers: Box<[u16]>,
}

impl Code {
    pub(crate) fn function(&self) -> &Function {
        // SAFETY: code is run only while its runtime lives.
        unsafe { self.function.as_ref() }
    }

    pub(crate) fn position(&self, pc: *const u64) -> usize {
        (pc as usize - self.words.as_ptr() as usize) / size_of::<u64>()
    }

    pub(crate) fn handler_before(&self, position: usize) -> &Handler {
        &self.handlers[self.handlers.partition_point(|handler| handler.position < position) - 1]
    }

    /// For `pc` inside or just after an instruction that raised: adds to the trace, and gives the clean-up code.
    pub(crate) fn handle_exception(&self, pc: *const u64) -> *const u64 {
        let handler = self.handler_before(self.position(pc));
        self.function().runtime().add_frames(&handler.frames);
        self.words[handler.target..].as_ptr()
    }

    pub(crate) fn loop_entry(&self, pc: *const u64) -> Option<&LoopEntry> {
        let index = self.loop_entries.binary_search_by_key(&self.position(pc), |entry| entry.position).ok()?;
        Some(&self.loop_entries[index])
    }

    /// `name` says what an address in the code stands for, if it knows. A `+` marks the start of a run.
    pub fn disassemble(&self, name: &dyn Fn(u64) -> Option<String>) -> String {
        let mut text = format!("; {} registers\n", self.frame_size);
        let mut next = 0;
        while next < self.words.len() {
            let position = next;
            let line = self.instruction_text(&mut next, name);
            let handler = self.handlers.binary_search_by_key(&position, |handler| handler.position);
            let note = handler.map(|index| format!("; or unwind at {}", self.handlers[index].target));
            let _ = writeln!(text, "{}", format!("{position:5}  {line:48} {}", note.unwrap_or_default()).trim_end());
        }
        text
    }

    fn instruction_text(&self, next: &mut usize, name: &dyn Fn(u64) -> Option<String>) -> String {
        let (position, word) = (*next, self.words[*next]);
        *next += 1;
        let mut take = |count: usize| {
            *next += count;
            &self.words[*next - count..*next]
        };
        let quarters =
            |words: &[u64]| words.iter().flat_map(|word| [0, 16, 32, 48].map(|bit| (word >> bit) as u16)).collect();
        let registers =
            |list: &mut dyn Iterator<Item = u16>| list.map(|r| format!("r{r}")).collect::<Vec<_>>().join(", ");
        let fields: Vec<u16> = quarters(&[word]);
        let (opcode, a, b, wide) =
            (Opcode::ALL[usize::from(fields[0])], fields[1].into(), fields[2].into(), word >> 32);
        let target = |offset: isize| format!("-> {}", (position + 1).wrapping_add_signed(offset));
        let operands = match opcode.first() {
            Opcode::Call | Opcode::CallIndirect | Opcode::CallHost | Opcode::CallHelper => {
                let callee = take(1)[0];
                let callee =
                    if opcode.first() == Opcode::CallIndirect { Some(format!("r{callee}")) } else { name(callee) };
                let args = registers(&mut quarters(take(usize::div_ceil(a, 4))).into_iter().take(a));
                let results =
                    registers(&mut quarters(take(usize::div_ceil(b, 2))).into_iter().skip(1).step_by(2).take(b));
                format!("{}({args}){}{results}", callee.unwrap_or_default(), if b > 0 { " => " } else { "" })
            }
            Opcode::Return => registers(&mut quarters(take(usize::div_ceil(a, 4))).into_iter().take(a)),
            Opcode::Switch => format!("r{a}, {:?}", take(wide as usize)),
            _ => {
                let operand = |(index, kind): (usize, char)| {
                    let field = fields.get(index + 1).copied().unwrap_or(0);
                    Some(match kind {
                        'r' => format!("r{field}"),
                        'i' => (field as i16).to_string(),
                        'u' => field.to_string(),
                        'j' => target((field as i16).into()),
                        'I' => (wide as i32).to_string(),
                        'J' => target(wide as i32 as isize),
                        'w' => take(1).iter().map(|&word| name(word).unwrap_or_else(|| format!("{word:#x}"))).collect(),
                        _ => return None,
                    })
                };
                opcode.operands().chars().enumerate().filter_map(operand).collect::<Vec<_>>().join(", ")
            }
        };
        let mark = if opcode == opcode.first() { "" } else { "+" };
        format!("{:21} {operands}", format!("{:?}{mark}", opcode.first()))
    }
}
