//! Writes a flow that waits, or that has no structured form, as a `switch` over its steps.
//!
//! There are steps only where they must be. Between them the code is structured like any other.

use super::class::ClassWriter;
use super::code::Code;
use super::flow::{Block, Target};
use super::loops::Loops;
use super::structure;
use crate::analysis::End;
use crate::names;

/// The code that works the machine of one event.
pub(super) struct Machine {
    /// Whether its flow has ended, or never started.
    pub is_idle: String,
    pub rewind: Vec<Code>,
    /// Runs until the flow waits or ends.
    pub advance: Code,
}

/// The members of the class that hold a machine's place.
struct Place {
    step: String,
    stack: Option<String>,
}

impl ClassWriter<'_> {
    pub fn machine(&mut self, event: usize) -> Machine {
        let (idle, start) = (self.step(None, "Idle"), self.step(None, "Begin"));
        let (label, step_type) = (self.label(event), &self.unit.step_type);
        self.machine_event = Some(event);
        let mut blocks = self.blocks(End { node: event, pin: 0 }, 0);
        self.machine_event = None;
        blocks[0].is_step = true;

        let mut field = |suffix: &str, ty: &str, initial: &str| {
            let name = self.names.fresh(&format!("{}{suffix}", names::uncapitalised(&label)));
            self.field(ty, name, initial, Some(event))
        };
        let comes_back = blocks.iter().flat_map(|block| &block.arms).any(|arm| arm.comes_back_to.is_some());
        let place = Place {
            step: field("Step", step_type, &idle),
            stack: comes_back.then(|| field("Stack", &format!("array<{step_type}>"), "")),
        };
        let Place { step, stack } = &place;

        let (steps, loops) = self.choose_steps(&mut blocks, &place);
        let mut cases = Vec::new();
        for block in steps {
            let name = if block == 0 { start.clone() } else { self.step_of(&blocks[block]) };
            let (mut body, can_end) = structure::write(self, &mut blocks, &loops, block);
            body.extend(can_end.then(|| Code::line("break;", None)));
            cases.push(Code::Block(format!("case {name}:"), body, Some(blocks[block].node)));
        }
        let line = |text: String| Code::line(text, None);
        let mut body = vec![Code::Block(format!("switch ({step})"), cases, Some(event))];
        if let Some(stack) = stack {
            let back =
                [format!("{step} = {stack}[{stack}.length() - 1];"), format!("{stack}.removeLast();"), GO_ON.into()];
            body.push(Code::when(format!("!{stack}.isEmpty()"), back.map(line).into(), None));
        }
        body.extend([format!("{step} = {idle};"), "return false;".into()].map(line));

        let method = self.names.fresh(&format!("Advance{label}"));
        self.methods.extend([
            Code::Blank,
            line("// Takes one step, and says whether the next can follow in this frame.".into()),
        ]);
        self.methods.push(Code::Block(format!("private bool {method}()"), body, Some(event)));
        let clear = stack.iter().map(|stack| format!("{stack}.resize(0);"));
        Machine {
            is_idle: format!("{step} == {idle}"),
            rewind: clear.chain([format!("{step} = {start};")]).map(line).collect(),
            advance: Code::line(format!("while ({method}()) {{}}"), Some(event)),
        }
    }

    /// A reload finds the step that a flow waits at by this name.
    fn step_of(&mut self, block: &Block) -> String {
        self.step(Some(block.node), &format!("{}{}", self.label(block.node), names::identifier(&block.role, "")))
    }

    /// Makes steps of more blocks, until what is left between the steps can be structured.
    fn choose_steps(&mut self, blocks: &mut [Block], place: &Place) -> (Vec<usize>, Loops) {
        loop {
            self.route_through_switch(blocks, place);
            let steps: Vec<_> = (0..blocks.len()).filter(|&block| blocks[block].is_step).collect();
            let more = match Loops::find(blocks, &steps) {
                Ok(loops) => match meeting_points(&loops) {
                    meetings if meetings.is_empty() => return (steps, loops),
                    meetings => meetings,
                },
                Err(headers) => headers,
            };
            more.into_iter().for_each(|block| blocks[block].is_step = true);
        }
    }

    fn route_through_switch(&mut self, blocks: &mut [Block], place: &Place) {
        for block in 0..blocks.len() {
            let mut arms = std::mem::take(&mut blocks[block].arms);
            for arm in &mut arms {
                if let Some((after, stack)) = arm.comes_back_to.take().zip(place.stack.as_ref()) {
                    let push = format!("{stack}.insertLast({});", self.step_of(&blocks[after]));
                    arm.code.push(Code::line(push, Some(blocks[block].node)));
                }
                if let Target::Block(to) = arm.target
                    && blocks[to].is_step
                {
                    let go = format!("{} = {};", place.step, self.step_of(&blocks[to]));
                    arm.code.extend([Code::line(go, None), Code::line(GO_ON, None)]);
                    arm.target = Target::Away;
                }
            }
            blocks[block].arms = arms;
        }
    }
}

const GO_ON: &str = "return true;";

/// The blocks at which the flows from two steps join.
fn meeting_points(loops: &Loops) -> Vec<usize> {
    let (mut step_before, mut meetings) = (vec![0; loops.rank.len()], Vec::new());
    for &block in &loops.order {
        let mut steps = loops.forward_sources[block].iter().map(|&source| step_before[source]);
        let first = steps.next().unwrap_or(block);
        let is_meeting = steps.any(|step| step != first);
        meetings.extend(is_meeting.then_some(block));
        step_before[block] = if is_meeting { block } else { first };
    }
    meetings
}
