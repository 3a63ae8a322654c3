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
    /// Whether so many leaves are stale that they are no longer listed.
    needs_rebuild: bool,
}

impl LazyTree {
    /// Notes that the slot's leaf is new or has changed.
    pub fn touch(&mut self, slot: u32) {
        if self.stale.len() > MIN_REBUILD.max(self.bvh.leaf_count() as usize / 2) {
            self.stale.clear();
            self.needs_rebuild = true;
        }
        if !self.needs_rebuild {
            self.stale.push(slot);
        }
    }

    pub fn remove(&mut self, slot: u32) {
        if !self.needs_rebuild {
            self.bvh.remove(slot);
        }
    }

    /// Takes the leaf of each slot below `slots` that has one. Returns the fuel that this has cost.
    pub fn update(&mut self, slots: usize, leaf: impl Fn(u32) -> Option<Aabb>) -> usize {
        let mut fuel = 0;
        if std::mem::take(&mut self.needs_rebuild) {
            let leaves = Vec::from_iter((0..slots).filter_map(|slot| Some((slot, leaf(slot as u32)?))));
            fuel += slots + leaves.len() * REBUILD_FUEL;
            // Building from one or two leaves numbers them wrongly.
            if leaves.len() > 2 {
                self.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
            } else {
                self.bvh = Bvh::new();
                self.stale.extend(leaves.into_iter().map(|(slot, _)| slot as u32));
            }
        }
        self.stale.sort_unstable();
        self.stale.dedup();
        fuel += self.stale.len() * INSERTION_FUEL;
        for (slot, leaf) in self.stale.drain(..).filter_map(|slot| Some((slot, leaf(slot)?))) {
            self.bvh.remove(slot);
            self.bvh.insert(leaf, slot);
        }
        fuel
    }

    /// As of the last update.
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }
}
