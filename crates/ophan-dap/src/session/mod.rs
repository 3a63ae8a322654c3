//! The course of a session: starting, deciding where to stop, and ending.
//!
//! Evaluating runs script code, which may print or compile. So nothing here stays borrowed while that is done.

mod requests;

use std::cell::{Cell, RefCell};

use ophan::Exception;
use ophan::debug::Frame;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::breakpoints::Breakpoints;
use crate::files::Files;
use crate::stop::Stop;
use crate::transport::{Incoming, Transport};
use crate::wire::{Request, Wire};

/// Where the scripts stop next, apart from breakpoints and exceptions.
enum Goal {
    /// At any line, for this reason.
    AnyLine(&'static str),
    /// At a line of a call of this thread that started before this one; or at any, once the thread's call has ended.
    Step { before: u64, outermost: Frame },
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum StopOnException {
    Never,
    #[default]
    Uncaught,
    Always,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    NoEditor,
    /// The editor is still setting breakpoints.
    Configuring,
    Ready,
    /// The program has ended, or is to be ended when the editor leaves.
    Over,
}

/// What belongs to one editor, and is forgotten when that leaves.
#[derive(Default)]
struct Editor {
    phase: Phase,
    goal: Option<Goal>,
    exceptions: StopOnException,
    stops_on_entry: bool,
    never_stops: bool,
    /// A `launch` that is answered once the program has loaded.
    launch: Option<Request>,
}

pub(crate) struct Session {
    // Dropped before the transport, whose thread must see the connection close.
    pub wire: Wire,
    pub transport: Transport,
    pub files: RefCell<Files>,
    breakpoints: RefCell<Breakpoints>,
    editor: RefCell<Editor>,
    /// Set if the editor has started the program, which then ends with the session.
    quit: RefCell<Option<Box<dyn FnOnce()>>>,
    awaits_launch: Cell<bool>,
    has_editor_left: Cell<bool>,
}

impl Session {
    pub fn new(transport: Transport) -> Self {
        let (wire, files, breakpoints, editor, quit, awaits_launch, has_editor_left) = Default::default();
        Self { wire, transport, files, breakpoints, editor, quit, awaits_launch, has_editor_left }
    }

    pub fn poll(&self) {
        while let Ok(incoming) = self.transport.incoming.try_recv() {
            self.receive(incoming, &mut None);
        }
    }

    pub fn wait_for_launch<A: DeserializeOwned>(&self, quit: Box<dyn FnOnce()>) -> Option<A> {
        self.breakpoints.borrow_mut().is_loading = true;
        loop {
            self.awaits_launch.set(true);
            self.serve_while(|| self.awaits_launch.get() && !self.has_editor_left.get());
            let arguments = self.editor.borrow().launch.as_ref()?.arguments();
            match arguments {
                Ok(arguments) => {
                    self.quit.replace(Some(quit));
                    return Some(arguments);
                }
                Err(problem) => self.fail(&problem),
            }
        }
    }

    pub fn finish_loading(&self) {
        self.breakpoints.borrow_mut().is_loading = false;
        self.breakpoints.borrow().update(&self.files.borrow(), &self.wire);
        self.wait_until_configured();
        let editor = &mut *self.editor.borrow_mut();
        if std::mem::take(&mut editor.stops_on_entry) {
            editor.goal = Some(Goal::AnyLine("entry"));
        }
    }

    pub fn fail(&self, message: &str) {
        self.wire.say("stderr", message);
        if let Some(launch) = self.editor.borrow_mut().launch.take() {
            self.wire.respond(&launch, Err(message.into()));
        }
    }

    pub fn finish(&self, exit_code: i32) {
        self.answer_launch();
        self.wire.event("exited", json!({ "exitCode": exit_code }));
        self.end();
    }

    pub fn compiled(&self, file: &str, lines: &[u32]) {
        self.files.borrow_mut().add(file, lines.into());
        self.breakpoints.borrow().update(&self.files.borrow(), &self.wire);
    }

    pub fn reached(&self, frame: &Frame) {
        // Loading runs the initialisers of globals, in which there may be breakpoints too.
        if self.editor.borrow().launch.is_some() {
            self.wait_until_configured();
        }
        self.poll();
        if !self.may_stop() {
            return;
        }
        let candidates = self.breakpoints.borrow().at(frame.position(), &self.files.borrow());
        let hit: Vec<_> = candidates.iter().filter(|it| it.should_stop(frame, &self.wire)).map(|it| it.id).collect();
        let event = match &self.editor.borrow().goal {
            _ if !hit.is_empty() => json!({ "reason": "breakpoint", "hitBreakpointIds": hit }),
            Some(Goal::AnyLine(reason)) => json!({ "reason": reason }),
            Some(Goal::Step { before, outermost })
                if frame.thread() == outermost.thread() && frame.id() < *before || !outermost.is_live() =>
            {
                json!({ "reason": "step" })
            }
            _ => return,
        };
        self.stop(Stop::new(frame, None), event);
    }

    pub fn raised(&self, frame: &Frame, exception: &Exception, is_caught: bool) {
        let least = if is_caught { StopOnException::Always } else { StopOnException::Uncaught };
        if self.may_stop() && self.editor.borrow().exceptions >= least {
            let event = json!({ "reason": "exception", "text": exception.to_string() });
            self.stop(Stop::new(frame, Some((exception.to_string(), is_caught))), event);
        }
    }

    fn may_stop(&self) -> bool {
        matches!(*self.editor.borrow(), Editor { phase: Phase::Ready, never_stops: false, .. })
    }

    /// Answers requests until one lets the scripts go on.
    fn stop(&self, stop: Stop, mut event: Value) {
        self.editor.borrow_mut().goal = None;
        (event["threadId"], event["allThreadsStopped"]) = (stop.frame.thread().into(), true.into());
        self.wire.event("stopped", event);
        let mut stop = Some(stop);
        while stop.is_some()
            && let Ok(incoming) = self.transport.incoming.recv()
        {
            self.receive(incoming, &mut stop);
        }
    }

    fn answer_launch(&self) {
        if let Some(launch) = self.editor.borrow_mut().launch.take() {
            self.wire.respond(&launch, Ok(json!({})));
        }
    }

    /// An editor may wait for the answer to its `launch` before it configures.
    fn wait_until_configured(&self) {
        self.answer_launch();
        self.serve_while(|| matches!(self.editor.borrow().phase, Phase::NoEditor | Phase::Configuring));
    }

    fn end(&self) {
        let phase = || self.editor.borrow().phase;
        if matches!(phase(), Phase::Configuring | Phase::Ready) {
            self.wire.event("terminated", json!({}));
            self.editor.borrow_mut().phase = Phase::Over;
            self.serve_while(|| phase() == Phase::Over);
        }
    }

    fn serve_while(&self, goes_on: impl Fn() -> bool) {
        while goes_on()
            && let Ok(incoming) = self.transport.incoming.recv()
        {
            self.receive(incoming, &mut None);
        }
    }

    /// Empties `stop` to let the scripts go on.
    fn receive(&self, incoming: Incoming, stop: &mut Option<Stop>) {
        match incoming {
            Incoming::Connected(output) => {
                self.wire.connect(Some(output));
                self.editor.replace(Editor { phase: Phase::Configuring, ..Editor::default() });
                self.has_editor_left.set(false);
            }
            // Whatever an editor sends after its `disconnect` is not for us.
            Incoming::Request(_) if self.has_editor_left.get() => {}
            Incoming::Request(request) => self.handle(request, stop),
            Incoming::Garbled(problem) => self.wire.say("stderr", &problem),
            Incoming::Closed => self.lose_editor(stop),
        }
    }

    fn lose_editor(&self, stop: &mut Option<Stop>) {
        self.wire.connect(None);
        self.editor.take();
        self.breakpoints.take();
        self.has_editor_left.set(true);
        self.quit.take().into_iter().for_each(|quit| quit());
        *stop = None;
    }
}
