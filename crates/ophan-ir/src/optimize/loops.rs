//! The loops of a function, each named by its header.

use crate::BlockId;
use crate::cfg::Cfg;

pub(super) struct Loops {
    innermost: Vec<Option<BlockId>>,
    outer: Vec<Option<BlockId>>,
}

impl Loops {
    /// `None` if there are none.
    pub fn new(cfg: &Cfg, block_count: usize) -> Option<Self> {
        let mut headers = cfg.order.iter().rev().copied().filter(|&id| cfg.is_loop_header(id)).peekable();
        headers.peek()?;
        let mut loops = Self { innermost: vec![None; block_count], outer: vec![None; block_count] };
        let mut pending = Vec::new();
        // Inner loops come later in the order, and so are found first.
        for header in headers {
            loops.innermost[header.index()] = Some(header);
            pending.extend(cfg.predecessors(header).iter().copied().filter(|&from| cfg.is_back_edge(from, header)));
            while let Some(mut block) = pending.pop() {
                match loops.around(block).last() {
                    Some(known) if known == header => continue,
                    Some(inner) => (loops.outer[inner.index()], block) = (Some(header), inner),
                    None => loops.innermost[block.index()] = Some(header),
                }
                pending.extend(cfg.predecessors(block));
            }
        }
        Some(loops)
    }

    /// The loops that a block is in, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost[block.index()], |header| self.outer[header.index()])
    }
}
