//! Debugs Ophan's scripts from any editor, over the Debug Adapter Protocol.
//!
//! A game serves the debugger by giving an [`Adapter`] to its engine. An editor can then attach, and leave again,
//! at any time. Whoever attaches can run any script code, so do this only when the user asks for it.
//!
//! ```no_run
//! let adapter = ophan_dap::Adapter::listen(4711)?;
//! let engine = ophan::Engine::builder().debugger(adapter.clone()).build()?;
//! let update = engine.load(ophan::Source::file("game.as")?)?.function::<(), bool>("update")?;
//! while update.call(())? {
//!     adapter.poll();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod breakpoints;
mod files;
mod session;
mod stop;
mod transport;
mod wire;

use std::io::{self, Read, Write};
use std::path::Path;
use std::rc::Rc;

use ophan::Exception;
use ophan::debug::{Debugger, Frame};
use serde::de::DeserializeOwned;

use crate::session::Session;
use crate::transport::Transport;

/// One end of a debugging session. Clones share it. What is written to it shows in the editor's console.
///
/// It answers the editor only on the engine's thread: between lines of scripts, and in [`poll`](Self::poll).
#[derive(Clone)]
pub struct Adapter(Rc<Session>);

ophan::opaque! { Adapter; }

impl Adapter {
    /// Serves one editor after another on this port of 127.0.0.1. With 0, the system chooses the [`port`](Self::port).
    pub fn listen(port: u16) -> io::Result<Self> {
        Ok(Self(Rc::new(Session::new(Transport::listen(port)?))))
    }

    /// Serves one editor over a pair of streams, such as standard input and output.
    pub fn over(input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> io::Result<Self> {
        Ok(Self(Rc::new(Session::new(Transport::over(input, output)?))))
    }

    /// The port that it listens on, if it does.
    pub fn port(&self) -> Option<u16> {
        self.0.transport.port()
    }

    /// Says which folder the names of sources are relative to. The default is the current one.
    pub fn set_root(&self, folder: impl AsRef<Path>) {
        self.0.files.borrow_mut().set_root(folder.as_ref());
    }

    /// Answers the requests that have come. Call it once a frame, in case no script runs.
    pub fn poll(&self) {
        self.0.poll();
    }

    /// Waits until an editor has set its breakpoints. Call it once the scripts are compiled, so as to miss nothing.
    pub fn wait_until_ready(&self) {
        self.0.finish_loading();
    }

    /// For a program that the editor has started: waits to be told what to run, and gives the arguments of that
    /// request. Load that, and then call [`wait_until_ready`](Self::wait_until_ready) or [`fail`](Self::fail).
    ///
    /// `quit` is called if the editor leaves after this, and should end the process. `None` means that it has left.
    pub fn wait_for_launch<A: DeserializeOwned>(&self, quit: impl FnOnce() + 'static) -> Option<A> {
        self.0.wait_for_launch(Box::new(quit))
    }

    /// Shows a line in the editor's console, as if from standard error.
    pub fn report(&self, message: &str) {
        self.0.wire.say("stderr", message);
    }

    /// As [`report`](Self::report); and if the launch is not answered yet, it fails with this.
    pub fn fail(&self, message: &str) {
        self.0.fail(message);
    }

    /// Tells the editor that the program has ended, and answers it until it leaves.
    pub fn finish(&self, exit_code: i32) {
        self.0.finish(exit_code);
    }
}

impl Debugger for Adapter {
    fn reached(&self, frame: &Frame) {
        self.0.reached(frame);
    }

    fn raised(&self, frame: &Frame, exception: &Exception, is_caught: bool) {
        self.0.raised(frame, exception, is_caught);
    }

    fn compiled(&self, file: &str, lines: &[u32]) {
        self.0.compiled(file, lines);
    }
}

impl Write for Adapter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.wire.print(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.wire.flush();
        Ok(())
    }
}
