//! Moves a suspended task's frames to other code for the same functions, and to the successors of their objects.
//!
//! A frame carries no map of its registers. One is worked out from the IR when it is needed, by allocating them again.

use std::rc::Rc;

use ophan_ir::cfg::Cfg;
use ophan_ir::{self as ir, BlockId, End, Op, Target, Ty, Value};
use ophan_runtime::helpers::Helper;
use ophan_runtime::probe::Probe;
use ophan_runtime::sandbox::visit::Step;
use ophan_runtime::{Fate, Object};
use ophan_types::FuncId;
use rustc_hash::FxHashMap;

use crate::machine::Frame;
use crate::registers::Registers;
use crate::select::Selection;
use crate::{Code, Task};

/// Where a frame waits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Halt {
    pub function: FuncId,
    position: usize,
    /// Any other is in a call whose results have not come yet.
    is_innermost: bool,
}

/// What the registers that are live at a [`Halt`] hold, apart from numbers that were computed.
#[derive(Default, PartialEq)]
struct FrameMap {
    constants: Vec<(u16, Value)>,
    /// With how many counts the frame has of each.
    objects: Vec<(u16, usize)>,
    has_address: bool,
}

/// How a frame at one [`Halt`] goes on in other code.
pub struct Transfer {
    code: Rc<Code>,
    map: FrameMap,
    constants: Vec<(u16, u64)>,
}

impl Transfer {
    /// Each is IR with the code that was made from it. `None` if they differ in more than symbols and offsets.
    pub fn new(halt: Halt, old: (&ir::Function, &Code), new: (&ir::Function, Rc<Code>)) -> Option<Self> {
        let layout = |code: &Code| {
            let handlers: Vec<_> = code.handlers.iter().map(|it| (it.position, it.target, it.block)).collect();
            (code.words.len(), code.frame_size, code.stack_size, handlers)
        };
        let map = FrameMap::new(halt, old.0, old.1)?;
        if !have_same_shape(old.0, new.0)
            || layout(old.1) != layout(&new.1)
            || map != FrameMap::new(halt, new.0, &new.1)?
        {
            return None;
        }
        let values = constants_of(new.0);
        let resolve = |&(register, value): &(u16, Value)| match values[&value] {
            Op::Symbol(symbol) => Some((register, new.1.function().runtime().resolve(symbol).ok()?)),
            Op::Const(bits) => Some((register, *bits)),
            _ => None,
        };
        Some(Self { constants: map.constants.iter().map(resolve).collect::<Option<_>>()?, map, code: new.1 })
    }

    /// Whether the frame points into some object, which then must not move.
    pub fn has_address(&self) -> bool {
        self.map.has_address
    }
}

fn constants_of(function: &ir::Function) -> FxHashMap<Value, &Op> {
    let constants = function.insts().filter(|inst| matches!(inst.op, Op::Const(_) | Op::Symbol(_)));
    constants.map(|inst| (inst.results[0], &inst.op)).collect()
}

fn have_same_shape(a: &ir::Function, b: &ir::Function) -> bool {
    let same_inst = |(a, b): (&ir::Inst, &ir::Inst)| {
        std::mem::discriminant(&a.op) == std::mem::discriminant(&b.op) && a.args == b.args && a.results == b.results
    };
    let same_block = |(a, b): (&ir::Block, &ir::Block)| {
        (&a.params, a.insts.len(), a.end.operands(), a.end.successors())
            == (&b.params, b.insts.len(), b.end.operands(), b.end.successors())
            && a.insts.iter().zip(&b.insts).all(same_inst)
    };
    a.blocks.len() == b.blocks.len() && a.blocks.iter().zip(&b.blocks).all(same_block)
}

impl FrameMap {
    fn new(halt: Halt, function: &ir::Function, code: &Code) -> Option<Self> {
        let block = &function[code.handler_before(halt.position).block];
        let End::Try { ok, failed } = block.end else { return None };
        let cfg = Cfg::new(function);
        let registers = Registers::allocate(&Selection::new(function, &cfg, code.function().runtime()).ok()?, &cfg);
        if !registers.is_liveness_complete {
            return None;
        }
        let results = &block.insts.last()?.results;
        let mut live: Vec<_> = [ok, failed].iter().flat_map(|it| &registers.live_in[it.index()]).copied().collect();
        live.retain(|value| halt.is_innermost || !results.contains(value));
        live.sort_unstable();
        live.dedup();
        let mut owned = released_by_unwinding(function, failed)?;
        owned.extend(results);
        let (constants, mut map) = (constants_of(function), Self::default());
        for value in live {
            let (register, counts) = (registers.of(value), owned.iter().filter(|&&each| each == value).count());
            match function.ty(value) {
                _ if counts == 0 && constants.contains_key(&value) => map.constants.push((register, value)),
                Ty::Object => map.objects.push((register, counts)),
                Ty::Address => map.has_address = true,
                _ => {}
            }
        }
        Some(map)
    }
}

/// The values that the frame has a count of: those that an exception which nothing can catch would release.
fn released_by_unwinding(function: &ir::Function, mut at: BlockId) -> Option<Vec<Value>> {
    let (mut released, mut arguments) = (Vec::new(), FxHashMap::default());
    for _ in 0..function.blocks.len() {
        let origin = |value: &Value| arguments.get(value).copied().unwrap_or(*value);
        for inst in &function[at].insts {
            match &inst.op {
                Op::Release { .. } => released.push(origin(&inst.args[0])),
                Op::Call(call) if passes_exception_on(call.target) => {}
                op if op.is_pure() => {}
                _ => return None,
            }
        }
        at = match &function[at].end {
            End::Unwind => return Some(released),
            End::Try { failed, .. } => *failed,
            End::Jump(next, values) => {
                let values: Vec<_> = values.iter().map(origin).collect();
                arguments.extend(function[*next].params.iter().copied().zip(values));
                *next
            }
            _ => return None,
        };
    }
    None
}

fn passes_exception_on(target: Target) -> bool {
    matches!(target, Target::Helper(Helper::Catch | Helper::Probe(Probe::Leave) | Helper::Visit(Step::Unwind)))
}

impl Task {
    /// Where each frame waits, the outermost first. The task may not be running.
    pub fn halts(&self) -> Vec<Halt> {
        let mut halts = Vec::new();
        self.for_each_frame(|frame| {
            // SAFETY: a frame's code outlives its task.
            let code = unsafe { &*frame.code };
            halts.push(Halt { function: code.function().id(), position: code.position(frame.pc), is_innermost: false });
        });
        halts.last_mut().into_iter().for_each(|halt| halt.is_innermost = true);
        halts
    }

    /// The addresses of the objects that the frames hold or borrow.
    ///
    /// # Safety
    /// There must be one transfer for each of the `halts`, made from the code that the frame is in.
    pub unsafe fn objects(&self, transfers: &[Rc<Transfer>]) -> Vec<u64> {
        let (mut objects, mut transfers) = (Vec::new(), transfers.iter());
        self.for_each_frame(|frame| {
            let registers = transfers.next().into_iter().flat_map(|transfer| &transfer.map.objects);
            // SAFETY: the map is of this frame's code, so its registers are in the frame.
            objects.extend(registers.map(|&(register, _)| unsafe { *frame.registers.add(register.into()) }));
        });
        objects
    }

    /// # Safety
    /// As for `objects`. Each register must then hold a value of the type that the new code takes it for, and the new
    /// code must outlive the task. Something else must keep the objects that move alive.
    pub unsafe fn transfer<'f>(&mut self, transfers: &[Rc<Transfer>], fate: impl Fn(u64) -> Fate<'f>) {
        let mut rest = transfers.iter();
        // SAFETY: `Transfer::new` has found the two codes laid out alike, so positions and registers hold in both. The
        // map says how many counts each register owns, and the caller keeps the old objects alive.
        self.for_each_frame(|frame| unsafe {
            let Transfer { code, map, constants } = &**rest.next().expect("there is one for each frame");
            let pc = code.words.as_ptr().add((*frame.code).position(frame.pc));
            *frame = Frame { pc, code: Rc::as_ptr(code), ..*frame };
            constants.iter().for_each(|&(register, bits)| *frame.registers.add(register.into()) = bits);
            for &(register, counts) in &map.objects {
                let register = frame.registers.add(register.into());
                let Fate::Moves { from, to } = fate(*register) else { continue };
                *register = to.bits();
                for _ in 0..counts {
                    std::mem::forget(to.clone());
                    drop(Object::from_bits(from.bits()));
                }
            }
        });
        self.visits.follow_objects(|old| if let Fate::Moves { to, .. } = fate(old) { to.bits() } else { old });
        self.set_exit(&transfers[0].code);
    }
}
