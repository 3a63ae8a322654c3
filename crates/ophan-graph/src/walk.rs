//! Walks over directed graphs whose vertices are numbered. None recurses, so no chain is too long.

/// Visits all that the roots lead to, and lists each vertex after those that it leads to.
///
/// An edge that closes a cycle is not followed. `on_cycle` gets the path from its target to its source.
pub(crate) fn postorder<I: IntoIterator<Item = usize>>(
    roots: impl IntoIterator<Item = usize>,
    mut successors: impl FnMut(usize) -> I,
    mut on_cycle: impl FnMut(&[usize]),
) -> Vec<usize> {
    // A vertex's place on the path, or `None` once it is finished.
    let mut places = rustc_hash::FxHashMap::<usize, Option<usize>>::default();
    let (mut order, mut path, mut unvisited) = (Vec::new(), Vec::new(), Vec::<I::IntoIter>::new());
    let mut roots = roots.into_iter();
    loop {
        let next = unvisited.last_mut().map_or_else(|| roots.next(), Iterator::next);
        match next.map(|vertex| (vertex, places.get(&vertex).copied())) {
            Some((_, Some(Some(place)))) => on_cycle(&path[place..]),
            Some((_, Some(None))) => {}
            Some((vertex, None)) => {
                places.insert(vertex, Some(path.len()));
                path.push(vertex);
                unvisited.push(successors(vertex).into_iter());
            }
            None => {
                let Some(finished) = path.pop() else { return order };
                unvisited.pop();
                places.insert(finished, None);
                order.push(finished);
            }
        }
    }
}

/// All that the roots lead to, in postorder.
pub(crate) fn reach<I: IntoIterator<Item = usize>>(
    roots: impl IntoIterator<Item = usize>,
    successors: impl FnMut(usize) -> I,
) -> Vec<usize> {
    postorder(roots, successors, |_| {})
}

/// For each of `count` vertices, the sources of the edges that lead to it.
pub(crate) fn predecessors(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); count];
    edges.into_iter().for_each(|(source, target)| sources[target].push(source));
    sources
}

/// Names the strongly connected component of each vertex by one of its members. `order` is a reverse postorder.
pub(crate) fn components(order: &[usize], predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut component = vec![None; predecessors.len()];
    for &first in order {
        let mut open = vec![first];
        while let Some(vertex) = open.pop() {
            if component[vertex].is_none() {
                component[vertex] = Some(first);
                open.extend(&predecessors[vertex]);
            }
        }
    }
    component
}
