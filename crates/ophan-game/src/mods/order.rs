//! Puts mods in the order in which they load: after those that they need, then by priority, then by id.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::manifest::ModManifest;

/// The indices of `mods` in order. Each has the cycle of dependencies that it is in, if there is one.
pub(super) fn order(mods: &[&ModManifest]) -> Vec<(usize, Option<String>)> {
    let index_of: FxHashMap<_, _> = mods.iter().zip(0..).map(|(it, index)| (&*it.id, index)).collect();
    let needs = |it: &&ModManifest| it.dependencies.iter().filter_map(|(id, _)| index_of.get(&**id).copied()).collect();
    let needs: Vec<Vec<usize>> = mods.iter().map(needs).collect();
    let cycles: Vec<_> = (0..mods.len()).map(|start| cycle_through(start, &needs)).collect();

    let mut waiting = vec![0; mods.len()];
    let mut dependents = vec![Vec::new(); mods.len()];
    for index in (0..mods.len()).filter(|&index| cycles[index].is_none()) {
        waiting[index] = needs[index].len();
        needs[index].iter().for_each(|&needed| dependents[needed].push(index));
    }
    let rank = |index: usize| (mods[index].priority, &mods[index].id, index);
    let mut ready: BTreeSet<_> = (0..mods.len()).filter(|&index| waiting[index] == 0).map(rank).collect();
    let mut ordered = Vec::new();
    while let Some((.., index)) = ready.pop_first() {
        let name = |cycle: &Vec<usize>| cycle.iter().map(|&it| &*mods[it].id).collect::<Vec<_>>().join(" -> ");
        ordered.push((index, cycles[index].as_ref().map(name)));
        for &dependent in &dependents[index] {
            waiting[dependent] -= 1;
            ready.extend((waiting[dependent] == 0).then(|| rank(dependent)));
        }
    }
    ordered
}

/// A shortest path from `start` back to itself, with both its ends.
fn cycle_through(start: usize, needs: &[Vec<usize>]) -> Option<Vec<usize>> {
    let (mut reached_from, mut queue) = (FxHashMap::default(), std::collections::VecDeque::from([start]));
    while let Some(index) = queue.pop_front() {
        if needs[index].contains(&start) {
            let mut path: Vec<_> = std::iter::successors(Some(index), |it| reached_from.get(it).copied()).collect();
            path.reverse();
            return Some([path, vec![start]].concat());
        }
        for &next in &needs[index] {
            if let std::collections::hash_map::Entry::Vacant(entry) = reached_from.entry(next) {
                entry.insert(index);
                queue.push_back(next);
            }
        }
    }
    None
}
