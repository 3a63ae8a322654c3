//! Follows the probes to know every thread's calls and their variables, and tells the debugger of each new line.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use ophan_check::tree::Body;
use ophan_runtime::probe::{MAIN_STRAND, Observer, Statement, Strand};
use ophan_runtime::{Exception, Fault, Local, Runtime, ScriptString};
use ophan_syntax::SourceMap;
use ophan_types::{FuncId, Registry};

use super::{Debugger, Frame};
use crate::engine::Core;
use crate::snippet::Cache;

/// A call that has not ended.
pub(super) struct Activation {
    pub id: u64,
    pub at: ophan_runtime::Frame,
    /// That of the last statement, with its file.
    line: Option<(u32, u32)>,
    is_guarded: bool,
    /// Oldest first. Those whose scope has ended have no location.
    pub locals: Vec<(ScriptString, Local)>,
}

pub(crate) struct Tracker {
    debugger: Box<dyn Debugger>,
    pub(super) threads: RefCell<BTreeMap<Strand, Vec<Activation>>>,
    /// The strands that have resumed one another, the running one last.
    resumed: RefCell<Vec<Strand>>,
    calls: Cell<u64>,
    is_muted: Cell<bool>,
    pub(super) snippets: Cache,
}

impl Tracker {
    pub fn new(debugger: Box<dyn Debugger>) -> Rc<Self> {
        let (threads, resumed, calls, is_muted, snippets) = Default::default();
        Rc::new(Self { debugger, threads, resumed, calls, is_muted, snippets })
    }

    /// Runs `work`, and tells the debugger nothing meanwhile.
    pub(super) fn muted<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Cell<bool>, bool);

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }

        let _restore = Restore(&self.is_muted, self.is_muted.replace(true));
        work()
    }

    /// The lines of each file on which a module's functions can stop.
    pub fn lines(registry: &Registry, bodies: &[(FuncId, Body)], sources: &SourceMap) -> Vec<Vec<u32>> {
        let mut files = vec![Vec::new(); sources.files().count()];
        for span in bodies.iter().flat_map(|(id, body)| ophan_ir::stopping_places(&registry[*id], body)) {
            files[span.file.index()].push(sources.line(span));
        }
        for lines in &mut files {
            lines.sort_unstable();
            lines.dedup();
        }
        files
    }

    pub fn announce(&self, sources: &SourceMap, lines: &[Vec<u32>]) {
        sources.files().zip(lines).for_each(|((_, file), lines)| self.debugger.compiled(file.name(), lines));
    }

    fn strand(&self) -> Strand {
        self.resumed.borrow().last().copied().unwrap_or(MAIN_STRAND)
    }

    fn with_calls<R>(&self, work: impl FnOnce(&mut Vec<Activation>) -> R) -> R {
        work(self.threads.borrow_mut().entry(self.strand()).or_default())
    }

    fn tell(&self, core: &Rc<Core>, tell: impl FnOnce(&dyn Debugger, &Frame)) {
        if let Some(frame) = Frame::innermost(core, self.strand()).filter(|_| !self.is_muted.get()) {
            self.muted(|| tell(&*self.debugger, &frame));
        }
    }
}

impl Observer for Tracker {
    fn entered(&self, _: &Runtime, at: ophan_runtime::Frame) {
        let id = self.calls.replace(self.calls.get() + 1);
        self.with_calls(|calls| calls.push(Activation { id, at, line: None, is_guarded: false, locals: Vec::new() }));
    }

    fn left(&self) {
        drop(self.with_calls(Vec::pop));
    }

    fn resumed(&self, strand: Strand) {
        self.resumed.borrow_mut().push(strand);
    }

    fn paused(&self) {
        if self.with_calls(|calls| calls.is_empty()) {
            self.threads.borrow_mut().remove(&self.strand());
        }
        self.resumed.borrow_mut().pop();
    }

    fn reached(&self, runtime: &Runtime, Statement { at, is_turn, is_guarded }: Statement) {
        let Ok(core) = Core::of(runtime) else { return };
        let is_new_line = self.with_calls(|calls| {
            let Some(call) = calls.last_mut() else { return false };
            (call.at, call.is_guarded) = (at, is_guarded);
            let line = core.with_file(at, |source| (at.file, source.line(at.offset)));
            std::mem::replace(&mut call.line, line) != line
        });
        if is_new_line || is_turn {
            self.tell(&core, |debugger, frame| debugger.reached(frame));
        }
    }

    fn declared(&self, name: &ScriptString, local: Local) {
        self.with_calls(|calls| {
            let Some(Activation { locals, .. }) = calls.last_mut() else { return };
            while locals.pop_if(|(_, local)| local.location().is_none()).is_some() {}
            locals.push((name.clone(), local));
        });
    }

    fn raised(&self, runtime: &Runtime, exception: &Exception, at: ophan_runtime::Frame) {
        // An interruption is the host's doing, and is also how a suspended task is dropped.
        let Some(core) = Core::of(runtime).ok().filter(|_| exception.fault() != Some(Fault::Interrupted)) else {
            return;
        };
        let is_caught = self.with_calls(|calls| {
            calls.last_mut().into_iter().for_each(|call| call.at = at);
            exception.is_catchable() && calls.iter().any(|call| call.is_guarded)
        });
        self.tell(&core, |debugger, frame| debugger.raised(frame, exception, is_caught));
    }
}
