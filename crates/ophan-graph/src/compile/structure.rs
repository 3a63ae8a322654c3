//! Writes blocks whose cycles are natural loops as `if` and `while`.
//!
//! A block that one edge leads to is written inside that edge's `if`. Any other is written after the last statement
//! that holds an edge to it, and the flow gets there by falling out of the statements in between. Where something else
//! can fall out of them too, the edges set a flag and the block is guarded by it.

use std::collections::BTreeMap;
use std::mem::take;

use rustc_hash::FxHashMap;

use super::class::ClassWriter;
use super::code::Code;
use super::flow::{Arm, Block, Target};
use super::loops::Loops;
use crate::template::negated;

/// How deep `if`s are nested. What lies deeper follows under flags.
const DEEPEST: usize = 16;
const END: usize = usize::MAX;

/// The places for which the flow can leave some code, and by how many edges.
///
/// A place is the rank of a block; that plus the number of blocks, for the next turn of the loop around the loop that
/// the block heads; or `END`.
type Exits = BTreeMap<usize, usize>;

fn merge(exits: &mut Exits, more: Exits) {
    more.into_iter().for_each(|(place, edges)| *exits.entry(place).or_default() += edges);
}

struct Structurer<'s, 'a> {
    writer: &'s mut ClassWriter<'a>,
    blocks: &'s mut [Block],
    loops: &'s Loops,
    flags: FxHashMap<usize, String>,
}

/// All that can be reached from the block `first`, and whether the path can end, which it does where the code does.
pub(super) fn write(writer: &mut ClassWriter, blocks: &mut [Block], loops: &Loops, first: usize) -> (Vec<Code>, bool) {
    let mut structurer = Structurer { writer, blocks, loops, flags: FxHashMap::default() };
    let (code, exits) = structurer.sequence(first, None, DEEPEST);
    (structurer.settle(code), !exits.is_empty())
}

impl Structurer<'_, '_> {
    /// A block, and all that can be written after it in the loop `within`. With no `room`, the block alone.
    fn sequence(&mut self, first: usize, within: Option<usize>, room: usize) -> (Vec<Code>, Exits) {
        let (mut code, mut exits) = (Vec::new(), Exits::new());
        self.place(first, within, room, &mut code, &mut exits);
        // A flag is declared just before the first part that can set it, so that few are live at once.
        let (mut parts, mut first_part) = (vec![(Vec::new(), code)], FxHashMap::default());
        while let Some(next) = self.ready(&exits, within).filter(|_| room > 0) {
            exits.keys().for_each(|&place| _ = first_part.entry(place).or_insert(parts.len() - 1));
            let (place, mut code) = (self.loops.rank[next], Vec::new());
            exits.remove(&place);
            if exits.is_empty() {
                self.place(next, within, room, &mut code, &mut exits);
            } else {
                let flag = self.flag(place, "reaches", next, &mut parts[first_part[&place]].0);
                let (body, more) = self.sequence(next, within, room - 1);
                code.push(Code::when(flag, body, None));
                merge(&mut exits, more);
            }
            parts.push((Vec::new(), code));
        }
        (parts.into_iter().flat_map(|(flags, code)| flags.into_iter().chain(code)).collect(), exits)
    }

    /// The first block of this loop that all its edges have been written for.
    fn ready(&self, exits: &Exits, within: Option<usize>) -> Option<usize> {
        let Loops { order, forward_sources, parent, .. } = self.loops;
        let blocks = exits.iter().map_while(|(&place, &edges)| Some((*order.get(place)?, edges)));
        blocks
            .into_iter()
            .find(|&(block, edges)| edges == forward_sources[block].len() && parent[block] == within)
            .map(|it| it.0)
    }

    fn flag(&mut self, place: usize, verb: &str, block: usize, declarations: &mut Vec<Code>) -> String {
        let name = format!("{verb}{}", self.writer.label(self.blocks[block].node));
        let name = self.writer.names.fresh(&name);
        declarations.push(Code::line(format!("bool {name} = false;"), None));
        self.flags.insert(place, name.clone());
        name
    }

    /// One block, or the whole loop that it heads.
    fn place(&mut self, block: usize, within: Option<usize>, room: usize, code: &mut Vec<Code>, exits: &mut Exits) {
        if !self.loops.is_header[block] || within == Some(block) {
            code.append(&mut self.blocks[block].code);
            let arms = take(&mut self.blocks[block].arms);
            return self.branch(block, arms, within, room, code, exits);
        }
        let (mut body, mut more) = self.sequence(block, Some(block), room.max(2) - 1);
        body.extend((!more.is_empty()).then(|| Code::line("break;", None)));
        let again = self.blocks.len() + self.loops.rank[block];
        let repeat = more.remove(&again).and(within).map(|outer| match more.is_empty() {
            true => Code::line("continue;", None),
            false => Code::when(self.flag(again, "repeats", outer, code), vec![Code::line("continue;", None)], None),
        });
        code.push(Code::Block(FOREVER.into(), body, Some(self.blocks[block].node)));
        code.extend(repeat);
        merge(exits, more);
    }

    fn branch(
        &mut self,
        block: usize,
        arms: Vec<Arm>,
        within: Option<usize>,
        room: usize,
        code: &mut Vec<Code>,
        exits: &mut Exits,
    ) {
        let (node, count) = (Some(self.blocks[block].node), arms.len());
        let mut chain = Vec::new();
        for (index, Arm { condition, code: mut body, target, .. }) in arms.into_iter().enumerate() {
            let is_alone = chain.is_empty() && index + 1 == count;
            match target {
                Target::Block(to) if !is_alone && room > 0 && self.is_only_way(block, to, within) => {
                    let (nested, more) = self.sequence(to, within, room - 1);
                    body.extend(nested);
                    merge(exits, more);
                }
                Target::Block(to) if within == Some(to) => body.push(Code::line("continue;", None)),
                Target::Block(to) => body.push(jump(self.place_of(block, to, within), exits)),
                Target::End => body.push(jump(END, exits)),
                Target::Away => {}
            }
            if is_alone {
                code.append(&mut body);
            } else if chain.is_empty() && target == Target::Away {
                code.push(Code::when(condition, body, node));
            } else {
                chain.push((condition, body));
            }
        }
        code.extend((!chain.is_empty()).then_some(Code::If(chain, node)));
    }

    fn is_only_way(&self, from: usize, to: usize, within: Option<usize>) -> bool {
        let Loops { rank, forward_sources, parent, .. } = self.loops;
        rank[from] < rank[to] && forward_sources[to].len() == 1 && parent[to] == within
    }

    fn place_of(&self, from: usize, to: usize, within: Option<usize>) -> usize {
        let Loops { rank, parent, .. } = self.loops;
        if rank[from] < rank[to] {
            return rank[to];
        }
        let inner = std::iter::successors(within, |&header| parent[header]).find(|&header| parent[header] == Some(to));
        self.blocks.len() + rank[inner.expect("an edge that closes a loop is inside it")]
    }

    /// Replaces each jump by what it has turned out to need, and tidies what is left.
    fn settle(&self, code: Vec<Code>) -> Vec<Code> {
        let settled = code.into_iter().filter_map(|statement| match statement {
            Code::Jump(place) => self.flags.get(&place).map(|flag| Code::line(format!("{flag} = true;"), None)),
            Code::If(arms, node) => {
                tidy_if(arms.into_iter().map(|(test, body)| (test, self.settle(body))).collect(), node)
            }
            Code::Block(heading, body, node) => Some(tidy_loop(heading, self.settle(body), node)),
            other => Some(other),
        });
        settled.collect()
    }
}

const FOREVER: &str = "while (true)";

fn jump(place: usize, exits: &mut Exits) -> Code {
    *exits.entry(place).or_default() += 1;
    Code::Jump(place)
}

fn tidy_if(mut arms: Vec<(String, Vec<Code>)>, node: Option<usize>) -> Option<Code> {
    while arms.pop_if(|(_, body)| body.is_empty()).is_some() {}
    if let [(condition, then), (otherwise, body)] = &mut arms[..]
        && then.is_empty()
        && otherwise.is_empty()
    {
        return Some(Code::when(negated(condition), take(body), node));
    }
    (!arms.is_empty()).then_some(Code::If(arms, node))
}

/// Moves a loop's first test into its heading where it can.
fn tidy_loop(mut heading: String, mut body: Vec<Code>, node: Option<usize>) -> Code {
    if let [Code::If(arms, _), last] = &mut body[..]
        && let [(condition, turn)] = &mut arms[..]
        && heading == FOREVER
        && last.is("break;")
        && turn.last().is_some_and(|last| last.is("continue;"))
    {
        heading = format!("while ({condition})");
        body = take(turn);
    }
    body.pop_if(|last| last.is("continue;"));
    Code::Block(heading, body, node)
}
