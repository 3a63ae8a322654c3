//! Finds the natural loops among blocks, or that they have a cycle which is none.

use super::flow::{Block, Target};
use crate::walk;

/// Loops that are nested deeper than this are left to a machine.
const DEEPEST: usize = 16;

/// All by block.
pub(super) struct Loops {
    /// Each block comes after all that lead to it, except along the edges that close loops.
    pub order: Vec<usize>,
    pub rank: Vec<usize>,
    /// The sources of the edges that do not close a loop.
    pub forward_sources: Vec<Vec<usize>>,
    pub is_header: Vec<bool>,
    /// The header of the innermost loop around it. For a header, that is not its own.
    pub parent: Vec<Option<usize>>,
}

fn successors(block: &Block) -> impl DoubleEndedIterator<Item = usize> {
    block.arms.iter().filter_map(|arm| if let Target::Block(to) = arm.target { Some(to) } else { None })
}

impl Loops {
    /// The error lists blocks without which there is no cycle at all.
    pub fn find(blocks: &[Block], roots: &[usize]) -> Result<Self, Vec<usize>> {
        let count = blocks.len();
        let (mut closing, mut discovered, mut clock) = (vec![Vec::new(); count], vec![0; count], 0..);
        let visit = |block: usize| {
            discovered[block] = clock.next().unwrap_or_default();
            successors(&blocks[block]).rev()
        };
        let mut order =
            walk::postorder(roots.iter().copied(), visit, |path| closing[path[0]].push(path[path.len() - 1]));
        order.reverse();
        let mut rank = vec![0; count];
        order.iter().enumerate().for_each(|(place, &block)| rank[block] = place);
        let edges = order.iter().flat_map(|&from| successors(&blocks[from]).map(move |to| (from, to)));
        let forward_sources = walk::predecessors(count, edges.filter(|&(from, to)| rank[from] < rank[to]));
        let headers: Vec<_> = order.iter().copied().filter(|&block| !closing[block].is_empty()).collect();

        let (mut parent, mut height) = (vec![None; count], vec![0; count]);
        // Inner loops first, each of which then stands for all its blocks.
        for &header in headers.iter().rev() {
            let mut open = closing[header].clone();
            while let Some(mut block) = open.pop() {
                while let Some(outer) = parent[block] {
                    block = outer;
                }
                if block == header {
                    continue;
                }
                height[header] = height[header].max(height[block] + 1);
                let is_entered_elsewhere = discovered[block] < discovered[header] || rank[block] < rank[header];
                if is_entered_elsewhere || height[header] > DEEPEST {
                    return Err(headers);
                }
                parent[block] = Some(header);
                open.extend(&forward_sources[block]);
            }
        }
        Ok(Self { order, rank, forward_sources, is_header: closing.iter().map(|it| !it.is_empty()).collect(), parent })
    }
}
