//! Counts and times calls, in a tree with a node for each path of calls.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ophan_runtime::probe::{Observer, Strand};
use ophan_runtime::{Frame, Runtime};
use ophan_types::FuncId;
use rustc_hash::FxHashMap;

use super::FunctionCost;
use crate::engine::Core;

/// On a longer path, a function that is on it already goes back to that node. Recursion thus makes no endless tree.
const DEEPEST: u32 = 64;
/// In a larger tree that holds for every path, and any other new call starts one of its own.
const MOST_NODES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Script(FuncId),
    /// An index into the callees.
    Host(usize),
}

/// A parent comes before its children.
pub(super) struct Node {
    pub callee: usize,
    pub parent: Option<usize>,
    depth: u32,
    pub calls: u64,
    pub own: Duration,
}

#[derive(Default)]
pub(super) struct Tree {
    /// Each with no cost, which is in the nodes.
    pub callees: Vec<FunctionCost>,
    pub nodes: Vec<Node>,
    scripts: FxHashMap<FuncId, usize>,
    /// By file, then by name.
    hosts: FxHashMap<Arc<str>, FxHashMap<Arc<str>, usize>>,
    children: FxHashMap<(Option<usize>, Key), usize>,
    /// The nodes of the running strand's calls.
    stack: Vec<usize>,
    /// Each strand whose turn has begun, and the stack that waits for its end.
    turns: Vec<(Strand, Vec<usize>)>,
    suspended: FxHashMap<Strand, Vec<usize>>,
    last_event: Option<Instant>,
}

impl Tree {
    /// Gives the running function the time since the last event.
    pub fn charge(&mut self) {
        let now = Instant::now();
        if let Some((last, &node)) = self.last_event.replace(now).zip(self.stack.last()) {
            self.nodes[node].own += now - last;
        }
    }

    fn enter(&mut self, key: Key, callee: impl FnOnce(&mut Self) -> usize) {
        self.charge();
        let caller = self.stack.last().copied();
        let node = self.children.get(&(caller, key)).copied().unwrap_or_else(|| {
            let callee = callee(self);
            self.link(caller, key, callee)
        });
        self.nodes[node].calls += 1;
        self.stack.push(node);
    }

    #[cold]
    fn link(&mut self, caller: Option<usize>, key: Key, callee: usize) -> usize {
        let depth = caller.map_or(0, |caller| self.nodes[caller].depth + 1);
        let is_full = self.nodes.len() >= MOST_NODES;
        let searched = if is_full || depth >= DEEPEST { usize::MAX } else { 1 };
        let path = std::iter::successors(caller, |&node| self.nodes[node].parent);
        let node = match path.take(searched).find(|&node| self.nodes[node].callee == callee) {
            Some(earlier) => earlier,
            None if is_full && caller.is_some() => {
                self.children.get(&(None, key)).copied().unwrap_or_else(|| self.link(None, key, callee))
            }
            None => {
                self.nodes.push(Node { callee, parent: caller, depth, calls: 0, own: Duration::ZERO });
                self.nodes.len() - 1
            }
        };
        self.children.insert((caller, key), node);
        node
    }
}

fn add(callees: &mut Vec<FunctionCost>, name: String, file: Arc<str>, line: Option<u32>) -> usize {
    callees.push(FunctionCost { name, file, line, calls: 0, own: Duration::ZERO, total: Duration::ZERO });
    callees.len() - 1
}

#[derive(Default)]
pub(crate) struct Recorder(pub(super) RefCell<Tree>);

impl Recorder {
    /// Starts a call that no probe reports. `left` ends it.
    pub(super) fn enter_host(&self, name: &str, file: &str) {
        let tree = &mut *self.0.borrow_mut();
        let callee = tree.hosts.get(file).and_then(|names| names.get(name)).copied().unwrap_or_else(|| {
            let callee = add(&mut tree.callees, name.into(), file.into(), None);
            tree.hosts.entry(file.into()).or_default().insert(name.into(), callee);
            callee
        });
        tree.enter(Key::Host(callee), |_| callee);
    }
}

impl Observer for Recorder {
    fn entered(&self, runtime: &Runtime, at: Frame) {
        self.0.borrow_mut().enter(Key::Script(at.function), |tree| {
            *tree.scripts.entry(at.function).or_insert_with(|| {
                let position = Core::of(runtime).ok().and_then(|core| core.position(at));
                let (file, line) = position.map(|position| (position.file, position.line)).unzip();
                add(&mut tree.callees, runtime.registry().function_name(at.function), file.unwrap_or_default(), line)
            })
        });
    }

    fn left(&self) {
        let mut tree = self.0.borrow_mut();
        tree.charge();
        tree.stack.pop();
    }

    fn resumed(&self, strand: Strand) {
        let tree = &mut *self.0.borrow_mut();
        tree.charge();
        let own = tree.suspended.remove(&strand).unwrap_or_default();
        tree.turns.push((strand, std::mem::replace(&mut tree.stack, own)));
    }

    fn paused(&self) {
        let tree = &mut *self.0.borrow_mut();
        tree.charge();
        let Some((strand, outer)) = tree.turns.pop() else { return };
        let own = std::mem::replace(&mut tree.stack, outer);
        if !own.is_empty() {
            tree.suspended.insert(strand, own);
        }
    }
}
