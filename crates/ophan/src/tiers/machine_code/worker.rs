//! The thread on which an engine's hot functions are compiled.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use ophan_jit::{Compiled, Compiler};

use super::job::Job;

const STACK_BYTES: usize = 8 << 20;

/// A job, and its code unless it can have none. The job is only named: whoever ordered it may have dropped it.
pub(super) type Finished = (Weak<Job>, Option<Compiled>);

/// Dropping it waits for the job in hand, and for no other.
pub(super) struct Worker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    trays: Mutex<Trays>,
    has_changed: Condvar,
}

#[derive(Default)]
struct Trays {
    waiting: VecDeque<Weak<Job>>,
    finished: Vec<Finished>,
    /// Dropped when no job waits.
    waste: Option<Box<dyn Send>>,
    is_closed: bool,
}

impl Worker {
    /// `None` where the system has no thread to give.
    pub fn start() -> Option<Self> {
        let shared = Arc::<Shared>::default();
        let theirs = shared.clone();
        let builder = thread::Builder::new().name("ophan-jit".into()).stack_size(STACK_BYTES);
        Some(Self { shared, thread: Some(builder.spawn(move || theirs.work()).ok()?) })
    }

    /// A loop goes first, since a call is in the middle of it.
    pub fn submit(&self, job: &Arc<Job>) {
        let push = if job.block().is_some() { VecDeque::push_front } else { VecDeque::push_back };
        push(&mut self.shared.trays().waiting, Arc::downgrade(job));
        self.shared.has_changed.notify_all();
    }

    /// If the last lot is still there, that is dropped here, so nothing piles up.
    pub fn dispose(&self, waste: Box<dyn Send>) {
        let earlier = self.shared.trays().waste.replace(waste);
        self.shared.has_changed.notify_all();
        drop(earlier);
    }

    pub fn has_finished_any(&self) -> bool {
        !self.shared.trays().finished.is_empty()
    }

    pub fn take_finished(&self) -> Vec<Finished> {
        std::mem::take(&mut self.shared.trays().finished)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.trays().is_closed = true;
        self.shared.has_changed.notify_all();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

impl Shared {
    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.trays.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        let mut compiler = Compiler::new().ok();
        while let Some(job) = self.next_job() {
            let code = job.upgrade().zip(compiler.as_mut()).and_then(|(job, compiler)| job.compile(compiler));
            self.trays().finished.push((job, code));
        }
    }

    fn next_job(&self) -> Option<Weak<Job>> {
        loop {
            let is_idle = |trays: &mut Trays| trays.waiting.is_empty() && trays.waste.is_none() && !trays.is_closed;
            let mut trays = self.has_changed.wait_while(self.trays(), is_idle).unwrap_or_else(PoisonError::into_inner);
            if trays.is_closed {
                return None;
            } else if let Some(job) = trays.waiting.pop_front() {
                return Some(job);
            }
            let waste = trays.waste.take();
            drop(trays);
            drop(waste);
        }
    }
}
