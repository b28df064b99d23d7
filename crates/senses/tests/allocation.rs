//! Reading happens at every step of training, so it must stay off the heap.

use allocation_counter::measure;
use iga_senses::{Frames, Gate, Heads, Method, RandomWalk};
use iga_worlds::Crafter;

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
    let mut readings = Vec::new();
    assert!(measure(|| readings.resize(instruments.names().len(), 0.0)).count_total > 0);

    let reading = measure(|| {
        for frame in frames.chunks(64 * 64 * 3) {
            instruments.read(frame, &mut readings).unwrap();
        }
    });
    assert_eq!(reading.count_total, 0);
}
