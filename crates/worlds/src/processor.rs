//! What this processor can do that a portable build may not assume.

/// Runs `work`, which must be `#[inline(always)]`, compiled for this processor's instructions.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// Starts fetching `items` into the cache.
///
/// A large batch outgrows the cache, and a step would wait for each line in turn.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let line = items.as_ptr().wrapping_byte_add(offset);
        // SAFETY: every x86-64 processor has the instruction, and it changes no memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.cast()) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
