use iga_worlds::Ending;
use iga_worlds::lab::{Level, Life, Settings};

#[test]
fn layouts_are_solved_by_replay() {
    for level in Level::LADDER {
        for seed in 0..300 {
            let life = Life::new(&Settings::new(level), seed).unwrap();
            let mut episode = life.episode().clone();
            episode.play(&episode.solve().unwrap());
            assert_eq!(episode.ending(), Some(Ending::Success));
        }
    }
}
