//! Turns the flow from one input into basic blocks.
//!
//! The body of a loop and the branches of a sequence become statements within a block. Only in a machine, and only
//! where they need it, are they blocks themselves, with a stack that says where the flow goes on after them.

use rustc_hash::FxHashMap;

use super::class::{ClassWriter, Member};
use super::code::Code;
use super::data::Pins;
use super::loops::Loops;
use super::structure;
use crate::analysis::End;
use crate::node_type::{Action, Shape};
use crate::template::negated;

/// Bodies that are nested deeper than this become methods.
const DEEPEST_INLINE: usize = 8;

pub(super) struct Block {
    pub node: usize,
    /// What it is called if it becomes a step of a machine, after its node's label.
    pub role: String,
    /// Whether the flow reaches it only through the machine's `switch`.
    pub is_step: bool,
    pub code: Vec<Code>,
    /// The first whose condition holds is taken. The last has none.
    pub arms: Vec<Arm>,
}

pub(super) struct Arm {
    pub condition: String,
    pub code: Vec<Code>,
    /// The block at which the machine goes on once the path from here has ended.
    pub comes_back_to: Option<usize>,
    pub target: Target,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Block(usize),
    /// The path ends.
    End,
    /// The arm's code returns.
    Away,
}

impl Arm {
    fn to(target: Target) -> Self {
        Self { condition: String::new(), code: Vec::new(), comes_back_to: None, target }
    }

    fn wait_unless(condition: &str) -> Self {
        Self { condition: negated(condition), code: vec![Code::line("return false;", None)], ..Self::to(Target::Away) }
    }
}

struct Lowering<'w, 'a> {
    writer: &'w mut ClassWriter<'a>,
    blocks: Vec<Block>,
    block_of: FxHashMap<End, usize>,
    unwritten: Vec<(End, usize)>,
    depth: usize,
}

impl ClassWriter<'_> {
    /// The flow from an input, which is the first block. `depth` counts the bodies around it.
    pub fn blocks(&mut self, first: End, depth: usize) -> Vec<Block> {
        let mut lowering =
            Lowering { writer: self, blocks: Vec::new(), block_of: FxHashMap::default(), unwritten: Vec::new(), depth };
        lowering.block_for(first);
        while let Some((input, block)) = lowering.unwritten.pop() {
            lowering.lower(input, block);
        }
        lowering.blocks
    }

    /// The flow from an input that needs no machine, as far as the plan knows.
    pub fn structured(&mut self, first: End, depth: usize) -> Vec<Code> {
        let mut blocks = self.blocks(first, depth);
        match Loops::find(&blocks, &[0]) {
            Ok(loops) => structure::write(self, &mut blocks, &loops, 0).0,
            Err(_) => {
                self.findings.irreducible.push(first);
                Vec::new()
            }
        }
    }
}

impl Lowering<'_, '_> {
    fn new_block(&mut self, node: usize, role: &str, is_step: bool) -> usize {
        self.blocks.push(Block { node, role: role.into(), is_step, code: Vec::new(), arms: Vec::new() });
        self.blocks.len() - 1
    }

    fn block_for(&mut self, input: End) -> usize {
        if let Some(&block) = self.block_of.get(&input) {
            return block;
        }
        let pin = self.writer.unit.nodes[input.node].ty.inputs.get(input.pin);
        let block = self.new_block(input.node, pin.map_or("", |pin| &pin.name), false);
        self.block_of.insert(input, block);
        self.unwritten.push((input, block));
        block
    }

    fn finish(&mut self, block: usize, code: Vec<Code>, arms: Vec<Arm>) {
        (self.blocks[block].code, self.blocks[block].arms) = (code, arms);
    }

    /// An edge after which the flow does not come back.
    fn jump(&mut self, from: End, to: Option<End>) -> Arm {
        match to {
            None => Arm::to(Target::End),
            Some(to) if self.writer.plan.enters_method(from, to) => {
                Arm { code: vec![self.method(to)], ..Arm::to(Target::End) }
            }
            Some(to) => Arm::to(Target::Block(self.block_for(to))),
        }
    }

    fn method(&mut self, input: End) -> Code {
        self.writer.call(Member::Flow(input), "From", input.node)
    }

    /// The whole flow behind an edge that needs no machine.
    fn body(&mut self, from: End, to: Option<End>) -> Vec<Code> {
        match to {
            None => Vec::new(),
            Some(to) if self.depth >= DEEPEST_INLINE || self.writer.plan.enters_method(from, to) => {
                vec![self.method(to)]
            }
            Some(to) => self.writer.structured(to, self.depth + 1),
        }
    }

    /// An edge into a machine's blocks, after which the flow comes back to a new step.
    fn excursion(&mut self, from: End, to: End, role: &str) -> (Arm, usize) {
        let after = self.new_block(from.node, role, true);
        (Arm { comes_back_to: Some(after), ..Arm::to(Target::Block(self.block_for(to))) }, after)
    }

    fn lower(&mut self, input: End, block: usize) {
        let node = &self.writer.unit.nodes[input.node];
        let action = &node.ty.actions[input.pin];
        let targets: Vec<_> = node.exits(input.pin).collect();
        let code = if node.trigger().is_some() { Vec::new() } else { self.writer.announce(input.node) };
        match action.shape {
            Shape::Choice if node.trigger().is_some() => {
                let arm = self.jump(input, targets[0]);
                self.finish(block, code, vec![arm]);
            }
            Shape::Choice => self.choice(input, block, code, action, &targets),
            Shape::Sequence => self.sequence(input, block, code, &targets),
            Shape::Loop { step }
                if action.waits() || targets[0].is_some_and(|it| self.writer.plan.needs_machine(it)) =>
            {
                self.machine_loop(input, block, code, action, step, &targets);
            }
            Shape::Loop { step } => {
                let code = [code, self.inline_loop(input, action, step, targets[0])].concat();
                let arm = self.jump(input, targets[1]);
                self.finish(block, code, vec![arm]);
            }
        }
    }

    fn start(&mut self, node: usize, action: &Action, code: &mut Vec<Code>) {
        let pins = self.writer.pull_at_start(node, &action.start, code);
        self.writer.statements(&pins, &action.start, code);
    }

    /// Evaluates all that one turn of an action needs.
    fn pull(&mut self, node: usize, action: &Action, code: &mut Vec<Code>) -> Pins {
        let ty = &self.writer.unit.nodes[node].ty;
        let conditions = action.exits.iter().map(|exit| exit.condition.as_str());
        let templates: Vec<_> =
            [&*action.run, &action.until].into_iter().chain(conditions).chain(ty.expressions()).collect();
        self.writer.pull(node, &templates, code)
    }

    fn choice(&mut self, input: End, mut block: usize, mut code: Vec<Code>, action: &Action, targets: &[Option<End>]) {
        let node = input.node;
        if !action.start.is_empty() {
            self.start(node, action, &mut code);
        }
        if action.waits() {
            let waiting = self.new_block(node, "", true);
            self.finish(block, std::mem::take(&mut code), vec![Arm::to(Target::Block(waiting))]);
            block = waiting;
        }
        let pins = self.pull(node, action, &mut code);
        self.writer.run(&pins, &action.run, &mut code);
        let mut arms =
            Vec::from_iter(action.waits().then(|| Arm::wait_unless(&self.writer.expand(&pins, &action.until))));
        for (exit, &target) in action.exits.iter().zip(targets) {
            let (mut arm, mut effects) = (self.jump(input, target), Vec::new());
            self.writer.statements(&pins, exit.run, &mut effects);
            arm.code.splice(..0, effects);
            arms.push(Arm { condition: self.writer.expand(&pins, &exit.condition), ..arm });
            if exit.condition.is_empty() {
                return self.finish(block, code, arms);
            }
        }
        arms.push(Arm::to(Target::End));
        self.finish(block, code, arms);
    }

    fn sequence(&mut self, input: End, mut block: usize, mut code: Vec<Code>, targets: &[Option<End>]) {
        let mut wired: Vec<_> =
            targets.iter().enumerate().filter_map(|(index, target)| Some((index, (*target)?))).collect();
        let last = wired.pop().map(|(_, target)| target);
        for (index, target) in wired {
            if self.writer.plan.needs_machine(target) {
                let (arm, after) = self.excursion(input, target, &format!("AfterThen{index}"));
                self.finish(block, std::mem::take(&mut code), vec![arm]);
                block = after;
            } else {
                code.extend(self.body(input, Some(target)));
            }
        }
        let arm = self.jump(input, last);
        self.finish(block, code, vec![arm]);
    }

    fn machine_loop(
        &mut self,
        input: End,
        block: usize,
        mut code: Vec<Code>,
        action: &Action,
        step: &str,
        targets: &[Option<End>],
    ) {
        let node = input.node;
        self.start(node, action, &mut code);
        let test = self.new_block(node, "", action.waits());
        self.finish(block, code, vec![Arm::to(Target::Block(test))]);

        let (mut code, mut turn) = (Vec::new(), Vec::new());
        let pins = self.pull(node, action, &mut code);
        let condition = negated(&self.writer.expand(&pins, &action.exits[0].condition));
        let mut arms = vec![Arm { condition, ..self.jump(input, targets[1]) }];
        arms.extend(action.waits().then(|| Arm::wait_unless(&self.writer.expand(&pins, &action.until))));
        self.writer.run(&pins, &action.run, &mut turn);
        let step = (!step.is_empty()).then(|| Code::line(self.writer.expand(&pins, step) + ";", Some(node)));
        let again = Arm::to(Target::Block(test));
        if let Some(body) = targets[0].filter(|&body| self.writer.plan.needs_machine(body)) {
            let (arm, after) = self.excursion(input, body, "AfterBody");
            self.finish(after, Vec::from_iter(step), vec![again]);
            arms.push(Arm { code: turn, ..arm });
        } else {
            turn.extend(self.body(input, targets[0]).into_iter().chain(step));
            arms.push(Arm { code: turn, ..again });
        }
        self.finish(test, code, arms);
    }

    fn inline_loop(&mut self, input: End, action: &Action, step: &str, body: Option<End>) -> Vec<Code> {
        let (node, resolved) = (input.node, &self.writer.unit.nodes[input.node]);
        let (mut code, mut turn) = (Vec::new(), Vec::new());
        let pins = self.writer.pull_at_start(node, &action.start, &mut code);
        self.writer.scope.push(node);
        let start = self.writer.expand(&pins, &action.start);
        let pins = self.pull(node, action, &mut turn);
        let mut condition = self.writer.expand(&pins, &action.exits[0].condition);
        if !turn.is_empty() {
            turn.push(Code::when(negated(&condition), vec![Code::line("break;", None)], Some(node)));
            condition = "true".into();
        }
        self.writer.run(&pins, &action.run, &mut turn);
        let mut heading = match self.writer.expand(&pins, step) {
            step if step.is_empty() => format!("while ({condition})"),
            step => format!("for ({start} {condition}; {step})"),
        };
        // The heading or the first statement of a turn assigns each output, and so can declare it.
        for (index, pin) in resolved.ty.outputs.iter().enumerate().filter(|(_, pin)| !pin.is_flow()) {
            let output = End { node, pin: index };
            if self.writer.is_local(output) {
                let assignment = format!("{} = ", self.writer.output(output));
                let declaration = format!("{} {assignment}", resolved.type_of(pin).in_script());
                let line =
                    if let Some(Code::Line(line, _)) = turn.first_mut().filter(|_| !start.starts_with(&assignment)) {
                        line
                    } else {
                        &mut heading
                    };
                *line = line.replacen(&assignment, &declaration, 1);
            }
        }
        turn.extend(self.body(input, body));
        self.writer.scope.pop();
        code.push(Code::Block(heading, turn, Some(node)));
        code
    }
}
