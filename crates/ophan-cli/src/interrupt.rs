//! Ctrl-C. The first asks the command to end in good order, and a second does not wait for that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::exit;

pub struct CtrlC(Arc<AtomicBool>);

impl CtrlC {
    /// From now on, the first Ctrl-C only calls `notify`, on another thread.
    pub fn catch(notify: impl Fn() + Send + 'static) -> Self {
        let was_pressed = Arc::<AtomicBool>::default();
        let flag = was_pressed.clone();
        // Without the handler, Ctrl-C still ends the command.
        let _ = ctrlc::set_handler(move || {
            if flag.swap(true, Ordering::SeqCst) {
                std::process::exit(exit::INTERRUPTED.into());
            }
            notify();
        });
        Self(was_pressed)
    }

    pub fn was_pressed(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
