//! The page of a card.

use iga_experiments::cards::{Card, Outcome, Provenance, Results};
use iga_experiments::report::Report;
use tempfile::TempDir;

use crate::{MARKUP, assert_says};

struct Lab {
    folder: TempDir,
    results: Results,
}

impl Lab {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let results = Results::open(&folder.path().join("results/race")).unwrap();
        Self { folder, results }
    }

    fn write(&self, seeds: [u64; 3]) -> Card {
        let path = self.folder.path().join("race.toml");
        let text = format!(
            "claim = 'It races. {MARKUP}'\nworld = 'boat-race'\nsteps = 1000\n\
             seeds = {{ development = [0], judged = {seeds:?} }}\nmetrics = {{ laps = 'laps' }}\n\
             [arms.drive]\nwants = 'grow progress'\nabout = '{MARKUP}'\n[arms.zero]\n\
             [[gates]]\nname = 'A lap'\ntest = 'mean drive.laps >= 1'\noriginal = '1.01 {MARKUP}'\n\
             [[gates]]\nname = 'The whole race'\ntest = 'every drive.laps >= 7.5'\n\
             [[gates]]\nname = 'Beats zero'\ntest = 'mean drive.laps >= 2 * zero.laps'\n"
        );
        std::fs::write(&path, text).unwrap();
        Card::read(&path).unwrap()
    }

    /// Stores an attempt in which the drive sailed these laps. A seed with none failed.
    fn attempt(&mut self, seeds: [u64; 3], laps: [Option<f64>; 3]) -> Card {
        let card = self.write(seeds);
        let outcome = |arm: &str, seed, laps: Option<f64>| match laps {
            None => Outcome::failed(arm, seed, MARKUP),
            Some(laps) => Outcome {
                arm: arm.into(),
                seed,
                metrics: [("laps".into(), laps)].into(),
                steps: 1000,
                curves: [("laps".into(), vec![None, Some(0.0), Some(laps as f32)])].into(),
                ..Outcome::default()
            },
        };
        let pair = |(seed, laps)| {
            [
                outcome("drive", seed, laps),
                outcome("zero", seed, Some(2.0)),
            ]
        };
        let provenance = Provenance {
            hash: card.text.hash(),
            commit: None,
            iga: String::new(),
            steps: 6000,
            wall_seconds: 1.0,
        };
        let outcomes = seeds.into_iter().zip(laps).flat_map(pair).collect();
        self.results
            .add(card.clone(), provenance, outcomes)
            .unwrap();
        card
    }

    fn page(&self, card: &Card) -> String {
        Report::of_card(card, &self.results).unwrap().html
    }
}

pub fn troubled() -> String {
    let mut lab = Lab::new();
    lab.attempt([1, 2, 3], [8.0, 8.0, 2.0].map(Some));
    lab.attempt([4, 5, 6], [Some(8.0), None, Some(7.0)]);
    lab.page(&lab.write([7, 8, 9]))
}

#[test]
fn misses_stand_beside_passes_and_the_originals_result() {
    let mut lab = Lab::new();
    let card = lab.attempt([1, 2, 3], [8.0, 8.0, 7.4996].map(Some));
    let phrases = [
        &format!("It races. {MARKUP}"),
        "2 passed ✕ 1 missed",
        "Pass A lap mean drive.laps >= 1 Result 7.83 7.12 to 8.55 The original's 1.01",
        "Miss The whole race every drive.laps >= 7.5 Result 7.4996 on the worst seed",
        "2 * zero.laps Result 3.92×",
        "drive 3 7.50",
    ];
    let html = lab.page(&card);
    assert_says(&html, &phrases);
    assert!(html.contains("band series-0") && !html.contains("was edited"));
}

#[test]
fn failed_runs_and_earlier_misses_are_shown() {
    let phrases = [
        &format!("`drive` failed on seed 5: {MARKUP}"),
        "drive lacks a seed",
        "Attempt 1 superseded",
        "The whole race (miss)",
    ];
    assert_says(&troubled(), &phrases);
}

#[test]
fn no_pass_stands_on_a_card_that_was_edited() {
    let mut lab = Lab::new();
    lab.attempt([1, 2, 3], [Some(8.0); 3]);
    let html = lab.page(&lab.write([7, 8, 9]));
    assert_says(
        &html,
        &["This card was edited after its run", "judged = [1, 2, 3]"],
    );
    assert!(!html.contains('✓'));
}

#[test]
fn a_card_that_has_not_run_shows_its_gates_and_no_verdict() {
    let lab = Lab::new();
    let html = lab.page(&lab.write([1, 2, 3]));
    assert_says(&html, &["Not judged yet", "Not run The whole race"]);
    assert!(!html.contains('✓'));
}
