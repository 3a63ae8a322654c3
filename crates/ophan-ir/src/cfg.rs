//! Facts about a function's control flow: order, predecessors, dominators, and what is reached only by exceptions.

use smallvec::{SmallVec, smallvec};

use crate::{BlockId, End, Function};

const UNREACHED: u32 = u32::MAX;

pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes after its predecessors, but for back edges.
    pub order: Vec<BlockId>,
    position: Vec<u32>,
    /// Reachable ones only, in `order`, once for each edge.
    predecessors: Vec<BlockId>,
    /// Where each block's start in that list, and then where the last one's end.
    starts: Vec<u32>,
}

/// The [successors](End::successors) one at a time. Every pass makes a graph, so that must not copy them.
impl End {
    fn successor_count(&self) -> usize {
        match self {
            Self::Return(_) | Self::Unwind => 0,
            Self::Jump(..) => 1,
            Self::Branch { .. } | Self::Try { .. } => 2,
            Self::Switch { cases, .. } => cases.len() + 1,
        }
    }

    fn successor(&self, index: usize) -> BlockId {
        match self {
            Self::Jump(target, _) => *target,
            Self::Branch { then: a, otherwise: b, .. } | Self::Try { ok: a, failed: b } => [*a, *b][index],
            Self::Switch { cases, default, .. } => cases.get(index).map_or(*default, |case| case.1),
            Self::Return(_) | Self::Unwind => unreachable!("it has no successors"),
        }
    }
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        Self::from(function, Function::ENTRY)
    }

    /// As if the function started at `entry`.
    pub fn from(function: &Function, entry: BlockId) -> Self {
        let mut position = vec![UNREACHED; function.blocks.len()];
        let mut order = Vec::with_capacity(position.len());
        // Each edge is counted at its target, and the sums of those counts say where the lists end.
        let mut starts = vec![0u32; position.len() + 1];
        let mut path = Vec::with_capacity(position.len());
        path.push((entry, function[entry].end.successor_count()));
        position[entry.index()] = 0;
        // Taking the last successor first puts the first one right after its block.
        while let Some((block, left)) = path.last_mut() {
            if *left == 0 {
                order.push(*block);
                path.pop();
                continue;
            }
            *left -= 1;
            let next = function[*block].end.successor(*left);
            starts[next.index()] += 1;
            if std::mem::replace(&mut position[next.index()], 0) == UNREACHED {
                path.push((next, function[next].end.successor_count()));
            }
        }
        let mut edges = 0;
        for start in &mut starts {
            edges += *start;
            *start = edges;
        }
        let mut predecessors = vec![entry; edges as usize];
        for (&block, index) in order.iter().zip((0..order.len() as u32).rev()) {
            position[block.index()] = index;
            let end = &function[block].end;
            for successor in (0..end.successor_count()).map(|at| end.successor(at).index()) {
                starts[successor] -= 1;
                predecessors[starts[successor] as usize] = block;
            }
        }
        order.reverse();
        Self { order, position, predecessors, starts }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    pub fn position(&self, block: BlockId) -> u32 {
        self.position[block.index()]
    }

    /// Whether an edge closes a loop.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position(from) >= self.position(to)
    }

    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self.predecessors(block).last().is_some_and(|&from| self.is_back_edge(from, block))
    }

    /// For each block, whether only an exception leads there.
    pub fn cold_blocks(&self, function: &Function) -> Vec<bool> {
        let mut cold = vec![true; function.blocks.len()];
        let mut reached: SmallVec<[_; 32]> = smallvec![self.order[0]];
        while let Some(block) = reached.pop() {
            if std::mem::take(&mut cold[block.index()]) {
                match &function[block].end {
                    End::Try { ok, .. } => reached.push(*ok),
                    end => reached.extend(end.successors()),
                }
            }
        }
        cold
    }
}

/// Needs a reducible graph, which structured statements always give.
pub(crate) struct Dominators {
    parent: Vec<BlockId>,
    /// A block's subtree is a range of a numbering of the tree.
    subtree: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut parent = vec![Function::ENTRY; cfg.position.len()];
        // Each block also knows one far ancestor, spaced so that any climb takes logarithmic time.
        let (mut depth, mut far) = (vec![0u32; parent.len()], parent.clone());
        for &block in &cfg.order[1..] {
            let forward = cfg.predecessors(block).iter().filter(|&&p| !cfg.is_back_edge(p, block));
            let common = forward.copied().reduce(|mut a, mut b| {
                while a != b {
                    if depth[a.index()] < depth[b.index()] {
                        std::mem::swap(&mut a, &mut b);
                    }
                    let (far_a, far_b) = (far[a.index()], far[b.index()]);
                    (a, b) = match depth[a.index()] == depth[b.index()] {
                        true if far_a != far_b => (far_a, far_b),
                        true => (parent[a.index()], parent[b.index()]),
                        false if depth[far_a.index()] >= depth[b.index()] => (far_a, b),
                        false => (parent[a.index()], b),
                    };
                }
                a
            });
            let up = common.expect("a block follows one of its predecessors");
            let (once, twice) = (far[up.index()], far[far[up.index()].index()]);
            let are_equal_leaps = depth[up.index()] - depth[once.index()] == depth[once.index()] - depth[twice.index()];
            far[block.index()] = if are_equal_leaps { twice } else { up };
            (parent[block.index()], depth[block.index()]) = (up, depth[up.index()] + 1);
        }
        let mut size = vec![1; parent.len()];
        for &block in cfg.order[1..].iter().rev() {
            size[parent[block.index()].index()] += size[block.index()];
        }
        // Each range grows to its full size as the children take their parts of it.
        let mut subtree = vec![(0, 1); parent.len()];
        for &block in &cfg.order[1..] {
            let end = &mut subtree[parent[block.index()].index()].1;
            let start = std::mem::replace(end, *end + size[block.index()]);
            subtree[block.index()] = (start, start + 1);
        }
        Self { parent, subtree }
    }

    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parent[block.index()]
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (start, end) = self.subtree[a.index()];
        (start..end).contains(&self.subtree[b.index()].0)
    }
}
