//! The probes' promises.

use iga_probes::Battery;
use iga_worlds::lab::{Level, Life, Settings};

#[test]
fn every_level_has_probes() {
    for (level, probes) in Level::LADDER.into_iter().zip([80, 480, 480, 720, 800]) {
        let life = Life::new(&Settings::new(level), 0).unwrap();
        assert_eq!(Battery::new(&life).unwrap().probes().len(), probes);
    }
}
