//! A tree of boxes that is brought up to date only when it is searched, so what nothing looks for costs little to move.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

/// Fewer leaves than this are not worth building a new tree for.
const MIN_REBUILD: usize = 256;
const INSERTION_FUEL: usize = 20;
const REBUILD_FUEL: usize = 5;

#[derive(Default)]
pub(super) struct LazyTree {
    bvh: Bvh,
    /// May name a slot twice, or one that has been emptied.
    stale: Vec<u32>,
    /// How long `stale` was when it was last rid of its doubles.
    tidy_length: usize,
}

impl LazyTree {
    /// Notes that the slot's leaf is new or has changed.
    pub fn touch(&mut self, slot: u32) {
        self.stale.push(slot);
        if self.stale.len() > MIN_REBUILD + 4 * self.tidy_length {
            self.tidy();
        }
    }

    pub fn remove(&mut self, slot: u32) {
        self.bvh.remove(slot);
    }

    /// Takes the leaf of each stale slot that has one. Returns the fuel that this has cost.
    pub fn update(&mut self, leaf: impl Fn(u32) -> Option<Aabb>) -> usize {
        let is_rebuilt = self.stale.len() > MIN_REBUILD.max(self.bvh.leaf_count() as usize / 2);
        if is_rebuilt {
            self.stale.extend(std::mem::take(&mut self.bvh).leaves(|_| true));
        }
        self.tidy();
        self.tidy_length = 0;
        let leaves = Vec::from_iter(self.stale.drain(..).filter_map(|slot| Some((slot, leaf(slot)?))));
        // Building from one or two leaves numbers them wrongly.
        if is_rebuilt && leaves.len() > 2 {
            self.bvh =
                Bvh::from_iter(BvhBuildStrategy::Binned, leaves.iter().map(|&(slot, leaf)| (slot as usize, leaf)));
            return leaves.len() * REBUILD_FUEL;
        }
        for &(slot, leaf) in &leaves {
            self.bvh.remove(slot);
            self.bvh.insert(leaf, slot);
        }
        leaves.len() * INSERTION_FUEL
    }

    fn tidy(&mut self) {
        self.stale.sort_unstable();
        self.stale.dedup();
        self.tidy_length = self.stale.len();
    }

    /// As of the last update.
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }
}
