//! Reading happens at every step of training, so it must stay off the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use iga_senses::{Frames, Gate, Heads, Method, RandomWalk};
use iga_worlds::Crafter;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn reading_does_not_allocate() {
    let walk = RandomWalk::new(600, 0)
        .record(&mut Crafter::with_pixels().starting_anytime().dealing())
        .unwrap();
    let (fitting, held_out) = walk.split(0.25).unwrap();
    let audit = Heads::fit(&fitting, Method::Calibrated)
        .audit(&held_out, Gate::default())
        .unwrap();
    let instruments = audit.select(&audit.passed()).unwrap().freeze().unwrap();
    let Frames::Bytes(frames) = walk.frames() else {
        panic!("pictures are bytes")
    };
    let mut readings = vec![0.0; instruments.names().len()];

    let before = ALLOCATIONS.get();
    for frame in frames.chunks(64 * 64 * 3) {
        instruments.read(frame, &mut readings).unwrap();
    }
    assert!(before > 0);
    assert_eq!(ALLOCATIONS.get(), before);
}
