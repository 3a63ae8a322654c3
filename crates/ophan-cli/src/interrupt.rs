//! Ctrl-C, and the like. It asks the command to end in good order, and a second Ctrl-C does not wait for that.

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
        let (code, was_pressed) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
        // Only Ctrl-C is counted: `timeout` sends its one request twice. Without a handler, a signal still ends us.
        let _ = flag::register_conditional_shutdown(SIGINT, SIGNALLED + SIGINT, was_pressed.clone())
            .and_then(|_| flag::register(SIGINT, was_pressed));
        for &signal in signals {
            let _ = flag::register_usize(signal, code.clone(), (SIGNALLED + signal) as usize);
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
