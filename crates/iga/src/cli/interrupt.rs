//! Ctrl-C as a request to stop at the next safe point.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Exit;

static ASKED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C asks, and the second ends the process.
pub(super) fn listen() {
    // This fails only if a handler is set already. Runs survive a kill, so nothing hangs on it.
    let _ = ctrlc::set_handler(|| {
        if ASKED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted as i32);
        }
        eprintln!("Stopping. Press Ctrl-C again to stop at once, at the last checkpoint.");
    });
}

pub(super) fn is_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}
