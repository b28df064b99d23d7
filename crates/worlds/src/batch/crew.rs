//! Shares a list of jobs between the calling thread and a few others.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

use crate::WorldError;

/// Waking a thread costs about as much as this, so a wait that may be shorter is spent awake.
const PATIENCE: Duration = Duration::from_micros(80);

fn wait_awake(mut is_over: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_over() && began.elapsed() < PATIENCE {
        std::hint::spin_loop();
    }
}

/// Threads that start when first needed, and start afresh in a forked process.
#[derive(Default)]
pub(super) struct Crew {
    /// The pool, and the process in which its threads run.
    hired: Option<(u32, ThreadPool)>,
}

impl Crew {
    /// Does every job on `threads` threads, the caller's included.
    ///
    /// The caller works from the front and the others from the back, so a job
    /// tends to meet the cache that it left, and no one waits for a sleeper to
    /// wake before work begins.
    pub fn share<J: Send>(
        &mut self,
        threads: usize,
        jobs: Vec<J>,
        work: impl Fn(J) + Sync,
    ) -> Result<(), WorldError> {
        self.forget_if_forked();
        let (_, pool) = match &mut self.hired {
            Some(hired) => hired,
            vacant => {
                let pool = ThreadPoolBuilder::new().num_threads(threads - 1).build()?;
                vacant.insert((std::process::id(), pool))
            }
        };
        let helpers = (threads - 1).min(jobs.len().saturating_sub(1));
        let jobs = Mutex::new(jobs.into_iter());
        let queue = || jobs.lock().expect("taking a job cannot panic");
        let busy = AtomicUsize::new(helpers);
        pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    std::iter::from_fn(|| queue().next_back()).for_each(&work);
                    busy.fetch_sub(1, Ordering::Relaxed);
                });
            }
            std::iter::from_fn(|| queue().next()).for_each(&work);
            wait_awake(|| busy.load(Ordering::Relaxed) == 0);
        });
        // The next step often follows at once.
        for _ in 0..helpers {
            pool.spawn(|| wait_awake(|| rayon::yield_now() == Some(Yield::Executed)));
        }
        Ok(())
    }

    /// A fork copies no threads, so even telling them to stop could hang.
    fn forget_if_forked(&mut self) {
        std::mem::forget(
            self.hired
                .take_if(|(process, _)| *process != std::process::id()),
        );
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.forget_if_forked();
    }
}
