//! The JIT, started when it is first needed. Whatever it cannot do is left to the VM.

mod job;
mod worker;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ophan_ir::{BlockId, Function};
use ophan_jit::{Addresses, Compiled, Compiler, Installer, Region, Unsupported};
use ophan_runtime::{Exception, Runtime};
use ophan_types::FuncId;
use ophan_vm::LoopEntry;
use rustc_hash::FxHashMap;

use self::job::Job;
use self::worker::{Finished, Worker};
use super::discard::Batch;
use super::{Native, contained};

/// This bounds what one delivery has to install, and how long the hottest function can wait behind others.
const MOST_ORDERS: usize = 32;

#[derive(Default)]
pub(super) struct MachineCode {
    may_start_worker: Cell<bool>,
    worker: RefCell<Option<Worker>>,
    /// For what is compiled on this thread.
    compiler: RefCell<Option<Compiler>>,
    /// The orders that were compiled here.
    finished: RefCell<Vec<Finished>>,
    /// At most one for each function. A job that is no longer in here is never installed.
    orders: RefCell<FxHashMap<FuncId, Arc<Job>>>,
    installer: RefCell<Installer>,
    regions: RefCell<FxHashMap<Batch, Region>>,
    /// The system has refused executable memory, or the engine has gone, so nothing more is compiled.
    is_closed: Cell<bool>,
}

impl MachineCode {
    pub fn new(may_start_worker: bool) -> Self {
        Self { may_start_worker: may_start_worker.into(), ..Self::default() }
    }

    pub fn close(&self) {
        self.is_closed.set(true);
        self.worker.take();
    }

    /// Compiles and installs a function at once.
    pub fn compile(&self, function: &Arc<Function>, runtime: &Runtime) -> Result<Option<Native>, Exception> {
        if self.is_closed.get() {
            return Ok(None);
        }
        let compiled = self.compile_here(&self.job(function.clone(), None, runtime)?, runtime);
        let batch = Batch::of(&runtime.registry(), function.id);
        Ok(compiled.and_then(|compiled| self.install(vec![compiled], batch).pop()))
    }

    pub fn disassemble(&self, function: &Function, runtime: &Runtime) -> Result<String, Exception> {
        let addresses = Addresses::of(function, runtime, &self.installer.borrow())?;
        let text = || Compiler::new()?.disassemble(function, &addresses);
        let text = contained(|| Ok(ophan_ir::with_room(runtime, 0, text)))?;
        Ok(text.unwrap_or_else(|Unsupported(reason)| format!("; runs in the VM: {reason}\n")))
    }

    pub fn is_ordered(&self, function: FuncId) -> bool {
        self.orders.borrow().contains_key(&function)
    }

    /// Whether this is a time to order code for the function, or for one of its loops.
    pub fn accepts(&self, function: FuncId, is_loop: bool) -> bool {
        self.is_closed.get() || !self.is_ordered(function) && (is_loop || self.orders.borrow().len() < MOST_ORDERS)
    }

    /// Says whether an answer will be [delivered](Self::deliver). What is wanted `at_once` is compiled here and now.
    pub fn order(&self, function: Arc<Function>, at: Option<&LoopEntry>, at_once: bool, runtime: &Runtime) -> bool {
        if self.is_closed.get() {
            return false;
        }
        let Ok(job) = self.job(function, at, runtime).map(Arc::new) else { return false };
        if !at_once && self.may_start_worker.replace(false) {
            self.worker.replace(Worker::start());
        }
        match self.worker.borrow().as_ref().filter(|_| !at_once) {
            Some(worker) => worker.submit(&job),
            None => self.finished.borrow_mut().push((Arc::downgrade(&job), self.compile_here(&job, runtime))),
        }
        self.orders.borrow_mut().insert(job.function.id, job);
        true
    }

    pub fn cancel(&self, function: FuncId) {
        self.orders.borrow_mut().remove(&function);
    }

    pub fn has_finished_any(&self) -> bool {
        !self.finished.borrow().is_empty() || self.worker.borrow().as_ref().is_some_and(Worker::has_finished_any)
    }

    /// Installs what is finished, and gives `settle` each function, its loop if that was ordered, and the code.
    pub fn deliver(&self, runtime: &Runtime, mut settle: impl FnMut(FuncId, Option<BlockId>, Option<Native>)) {
        let mut finished = self.finished.take();
        finished.extend(self.worker.borrow().iter().flat_map(Worker::take_finished));
        let mut batches = FxHashMap::<Batch, (Vec<_>, Vec<_>)>::default();
        for (job, compiled) in finished {
            // The worker lets go of a job before it hands it in, so only `orders` can have kept it.
            let Some(job) = job.upgrade() else { continue };
            let (id, block) = (job.function.id, job.block());
            self.cancel(id);
            match compiled {
                Some(code) => batches.entry(Batch::of(&runtime.registry(), id)).or_default().extend([(job, code)]),
                None => settle(id, block, None),
            }
        }
        for (batch, (jobs, compiled)) in batches {
            let mut installed = self.install(compiled, batch).into_iter();
            jobs.iter().for_each(|job| settle(job.function.id, job.block(), installed.next()));
        }
    }

    /// Leaves it to the worker, if there is one, to drop something large.
    pub fn dispose(&self, waste: impl Send + 'static) {
        if let Some(worker) = &*self.worker.borrow() {
            worker.dispose(Box::new(waste));
        }
    }

    /// No function may still point to the code that goes.
    pub fn free(&self, goes: impl Fn(Batch) -> bool) {
        self.regions.borrow_mut().retain(|&batch, _| !goes(batch));
    }

    fn job(&self, function: Arc<Function>, at: Option<&LoopEntry>, runtime: &Runtime) -> Result<Job, Exception> {
        let addresses = contained(|| Addresses::of(&function, runtime, &self.installer.borrow()))?;
        Ok(Job { function, addresses, loop_entry: at.map(|at| (at.block, at.values.clone())) })
    }

    fn compile_here(&self, job: &Job, runtime: &Runtime) -> Option<Compiled> {
        let mut compiler = self.compiler.take().or_else(|| Compiler::new().ok())?;
        let compiled = ophan_ir::with_room(runtime, 0, || job.compile(&mut compiler));
        self.compiler.replace(Some(compiler));
        compiled
    }

    /// Gives all of it, or none.
    fn install(&self, compiled: Vec<Compiled>, batch: Batch) -> Vec<Native> {
        let installed =
            self.installer.borrow_mut().install(compiled, self.regions.borrow_mut().entry(batch).or_default());
        let installed = installed.inspect_err(|_| self.close()).unwrap_or_default();
        installed.into_iter().map(|code| Native { address: code.address, entry: code.entry }).collect()
    }
}
