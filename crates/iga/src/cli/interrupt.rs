//! Ctrl-C as a request to stop at the next safe point.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::Exit;

/// How long a card's runs have to save themselves.
const GRACE: Duration = Duration::from_secs(2);

static ASKED: AtomicBool = AtomicBool::new(false);
static IS_BRIEF: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C asks, and the second ends the process.
pub(super) fn listen() {
    // This fails only if a handler is set already. Runs survive a kill, so nothing hangs on it.
    let _ = ctrlc::set_handler(|| {
        if ASKED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted as i32);
        }
        eprintln!("Stopping. Press Ctrl-C again to stop at once, at the last checkpoint.");
        if IS_BRIEF.load(Ordering::Relaxed) {
            std::thread::spawn(|| {
                std::thread::sleep(GRACE);
                eprintln!("Stopped. What had not been saved will be done again.");
                std::process::exit(Exit::Interrupted as i32);
            });
        }
    });
}

/// The same, but the process ends soon after being asked, since a search or a fit has no safe point.
pub(super) fn listen_briefly() {
    IS_BRIEF.store(true, Ordering::Relaxed);
    listen();
}

pub(super) fn is_asked() -> bool {
    ASKED.load(Ordering::Relaxed)
}
