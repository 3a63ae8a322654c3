//! Where scripts spend their time: exact counts of calls, and the time between each start and end.

mod recorder;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use ophan_runtime::probe::Observer;

pub(crate) use self::recorder::Recorder;
use crate::Engine;

/// Reads what an engine that was built to [`profile`](crate::EngineBuilder::profile) has measured, even once
/// that engine is gone.
#[derive(Clone)]
pub struct Profiler(Rc<Recorder>);

/// What one function has cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionCost {
    /// Such as `Door::open`.
    pub name: String,
    /// The file that declares it.
    pub file: Arc<str>,
    /// The line of its declaration, if it is a script function.
    pub line: Option<u32>,
    /// How often it was called. Resuming it is not a call.
    pub calls: u64,
    /// The time in its own statements, and in the bound functions that they call.
    pub own: Duration,
    /// That, and the time in the script functions that it calls. Time that it is suspended is in neither.
    pub total: Duration,
}

impl FunctionCost {
    /// `FILE:LINE`, or the file alone.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.to_string(), |line| format!("{}:{line}", self.file))
    }
}

/// The cost of the calls in some span of time.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    functions: Vec<FunctionCost>,
    /// Each path of calls: the one that it extends, its last function, and the time spent just there.
    paths: Vec<(Option<usize>, usize, Duration)>,
}

impl Engine {
    /// `None` unless the engine was built to [`profile`](crate::EngineBuilder::profile).
    pub fn profiler(&self) -> Option<Profiler> {
        self.core.recorder.clone().map(Profiler)
    }
}

impl Profiler {
    /// Counts `work` as a call of a function with this name and file, such as one in another language.
    pub fn measure<R>(&self, name: &str, file: &str, work: impl FnOnce() -> R) -> R {
        struct Leave<'a>(&'a Recorder);

        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.left();
            }
        }

        self.0.enter_host(name, file);
        let _leave = Leave(&self.0);
        work()
    }

    /// All that was measured since this was last called. Call it once a frame for the cost of each frame.
    pub fn take(&self) -> Profile {
        let tree = &mut *self.0.0.borrow_mut();
        tree.charge();
        // A function that was compiled again, by a reload or for another module, is listed once.
        let (mut functions, mut known) = (Vec::new(), BTreeMap::new());
        let index_of = |cost: FunctionCost| {
            *known.entry((cost.name.clone(), cost.file.clone(), cost.line)).or_insert_with(|| {
                functions.push(cost);
                functions.len() - 1
            })
        };
        let indices: Vec<_> = tree.callees.iter().cloned().map(index_of).collect();
        let mut paths = Vec::new();
        for node in &mut tree.nodes {
            functions[indices[node.callee]].calls += std::mem::take(&mut node.calls);
            paths.push((node.parent, indices[node.callee], std::mem::take(&mut node.own)));
        }
        let mut profile = Profile { functions, paths };
        profile.add_up();
        profile
    }
}

impl Profile {
    /// The functions that ran, the one with the most time of its own first.
    pub fn functions(&self) -> Vec<&FunctionCost> {
        let mut ran: Vec<_> = self.functions.iter().filter(|cost| cost.calls > 0 || !cost.total.is_zero()).collect();
        ran.sort_by_key(|cost| Reverse(cost.own));
        ran
    }

    /// What each script has cost, the dearest first: the time of the calls from the host into that file, with all
    /// that they call.
    pub fn files(&self) -> Vec<(Arc<str>, Duration)> {
        let (mut files, mut roots) = (BTreeMap::<_, Duration>::new(), Vec::new());
        for &(parent, function, own) in &self.paths {
            let root = parent.map_or(function, |parent| roots[parent]);
            roots.push(root);
            *files.entry(self.functions[root].file.clone()).or_default() += own;
        }
        let mut files: Vec<_> = files.into_iter().filter(|(_, time)| !time.is_zero()).collect();
        files.sort_by_key(|&(_, time)| Reverse(time));
        files
    }

    /// Writes "folded stacks", which flame graph viewers open: a line for each path of calls, with its nanoseconds.
    pub fn write_folded(&self, mut out: impl Write) -> io::Result<()> {
        let label = |cost: &FunctionCost| {
            format!("{} ({})", cost.name, cost.place()).replace(|it: char| it == ';' || it.is_control(), "_")
        };
        let labels: Vec<_> = self.functions.iter().map(label).collect();
        for (index, (.., own)) in self.paths.iter().enumerate().filter(|(_, (.., own))| !own.is_zero()) {
            let mut path: Vec<_> = self.outwards(Some(index)).map(|function| &*labels[function]).collect();
            path.reverse();
            writeln!(out, "{} {}", path.join(";"), own.as_nanos())?;
        }
        out.flush()
    }

    /// The functions on a path, the innermost first.
    fn outwards(&self, path: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(path, |&path| self.paths[path].0).map(|path| self.paths[path].1)
    }

    fn add_up(&mut self) {
        let mut totals: Vec<_> = self.paths.iter().map(|&(.., own)| own).collect();
        for index in (0..self.paths.len()).rev() {
            let ((parent, function, own), total) = (self.paths[index], totals[index]);
            parent.into_iter().for_each(|parent| totals[parent] += total);
            self.functions[function].own += own;
            // The time of a call inside another of the same function is in that one's total.
            if !total.is_zero() && self.outwards(parent).all(|outer| outer != function) {
                self.functions[function].total += total;
            }
        }
    }
}
