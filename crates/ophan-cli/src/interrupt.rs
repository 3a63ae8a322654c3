//! Ctrl-C, and the like. The first signal asks the command to end in good order, and a second does not wait for that.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ophan::Engine;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// As in a shell, the exit code is this and the signal's number.
const SIGNALLED: c_int = 128;

/// Holds the exit code, once there has been a signal.
pub struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// From now on, the first Ctrl-C is only noted.
    pub fn by_ctrl_c() -> Self {
        Self::by(&[SIGINT])
    }

    /// The same also for the signal of `kill` and of service managers, for a command that has something to save.
    pub fn by_any_request() -> Self {
        Self::by(&[SIGINT, SIGTERM])
    }

    fn by(signals: &[c_int]) -> Self {
        let (code, has_come) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
        for &signal in signals {
            // Without a handler, the signal still ends the command.
            let _ = flag::register_conditional_shutdown(signal, SIGNALLED + signal, has_come.clone())
                .and_then(|_| flag::register(signal, has_come.clone()))
                .and_then(|_| flag::register_usize(signal, code.clone(), (SIGNALLED + signal) as usize));
        }
        Self(code)
    }

    pub fn exit_code(&self) -> Option<u8> {
        Some(self.0.load(Ordering::SeqCst) as u8).filter(|&code| code != 0)
    }
}

/// From now on, Ctrl-C raises an exception that the engine's scripts cannot catch.
pub fn stop_scripts_on_ctrl_c(engine: &Engine) {
    // Without the handler, Ctrl-C only ends more than was meant.
    let _ = flag::register(SIGINT, engine.interrupt_handle().flag());
}
