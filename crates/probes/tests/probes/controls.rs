//! What must score nothing, and what must score everything.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use iga_probes::{Battery, Exact, Family, Probe, Study};
use iga_worlds::lab::{Level, Life, Marker, Palette, Settings};

use crate::{demonstrator, life, mean, scrambled, taught, watch};

fn answers(battery: &Battery, answer: impl Fn(&Probe) -> f64) -> Vec<f64> {
    battery.probes().iter().map(answer).collect()
}

#[test]
fn constant_predictors_score_zero() {
    for level in [Level::L0, Level::L2, Level::L4, Level::Mimic] {
        let battery = Battery::new(&life(level, 0)).unwrap();
        for constant in [0.0, 0.5, 1.0] {
            let score = battery.score(&answers(&battery, |_| constant)).unwrap();
            assert!(score.families.values().all(|&j| j == 0.0));
            assert_eq!(score.kinds.unwrap_or(0.0), 0.0);
            assert_eq!(score.quartets.unwrap_or(0.0), 0.0);
        }
    }
}

#[test]
fn any_marker_blind_predictor_scores_zero() {
    // A hash of everything but the markers stands for every function of it.
    let blind = |probe: &Probe| {
        let mut probe = probe.clone();
        for view in &mut probe.history.views {
            let triples = view
                .image
                .iter_mut()
                .chain(&mut view.under)
                .chain([&mut view.hand]);
            triples
                .filter(|it| Marker::from_triple(**it).is_some())
                .for_each(|it| *it = [5, 0, 0]);
        }
        (BuildHasherDefault::<DefaultHasher>::default().hash_one(probe) % 2) as f64
    };
    for level in [Level::L1, Level::L3] {
        let battery = Battery::new(&life(level, 1)).unwrap();
        let answers = answers(&battery, blind);
        assert!((0.4..0.6).contains(&mean(answers.clone())));
        let score = battery.score(&answers).unwrap();
        assert!(
            score
                .families
                .iter()
                .all(|(&it, &j)| j == 0.0 || it == Family::Transfer)
        );
    }
}

#[test]
fn a_predictor_that_has_mastered_another_life_scores_zero() {
    // It knows which outcome each question asks about, and takes the effects from the wrong deal.
    let mut other = life(Level::L1, 1000);
    let j = |battery: &Battery, other: &Life| {
        let mut answers = vec![0.0; battery.probes().len()];
        for twins in battery.twins() {
            let effect = match twins.family {
                Family::Unlock | Family::Plate => other.truth()[0].traits,
                _ => other.truth()[1].traits,
            };
            for (&probe, marker) in twins.probes.iter().zip(&twins.markers) {
                let has_it = other.deal().traits[marker.index()] == effect;
                answers[probe] = f64::from(has_it == twins.answers[0]);
            }
        }
        battery.score(&answers).unwrap().j
    };
    let mut all = Vec::new();
    for seed in 0..20 {
        let own = life(Level::L1, seed);
        let battery = Battery::of(&own, &Family::CORE).unwrap();
        assert_eq!(j(&battery, &own), 1.0);
        for offset in 0..25 {
            other.restart(1000 + 25 * seed + offset);
            all.push(j(&battery, &other));
        }
    }
    let j = mean(all);
    println!("other-life J {j:.3}");
    assert!(j.abs() <= 0.05, "{j}");
}

#[test]
fn knowing_the_rules_without_living_scores_zero() {
    for life in [life(Level::L1, 2), scrambled(Level::L1, 2)] {
        let score = Battery::new(&life)
            .unwrap()
            .ask(&Exact::new(&life).unwrap())
            .unwrap();
        for (family, j) in score.families {
            // Unscrambled bundles are part of the rules, which is why transfer is judged scrambled.
            let known = family == Family::Transfer && !life.settings().scramble;
            assert_eq!(j, f64::from(known), "{family}");
        }
    }
}

#[test]
fn tints_give_no_answer_away() {
    // Twins on L2 differ in their tints too, so zero holds over lives and not within each.
    let untaught = |life: Life| {
        let battery = Battery::new(&life).unwrap();
        battery.ask(&Exact::new(&life).unwrap()).unwrap().families
    };
    let all: Vec<_> = (0..12)
        .map(|seed| untaught(life(Level::L2, seed)))
        .collect();
    for family in all[0].keys() {
        let j = mean(all.iter().map(|families| families[family]));
        println!("untaught J on L2, {family} {j:.3}");
        assert!(j.abs() <= 0.05, "{family} {j}");
    }
}

#[test]
fn untouched_held_out_markers_score_zero() {
    for seed in 0..4 {
        let life = scrambled(Level::L1, seed);
        let battery = Battery::of(&life, &[Family::Untouched]).unwrap();
        assert_eq!(battery.ask(&taught(&life)).unwrap().j, 0.0);
    }
}

#[test]
fn the_exact_observer_answers_every_family_on_the_first_levels() {
    for level in [Level::L0, Level::L1, Level::L2] {
        let mut all = Vec::new();
        for life in (0..8).flat_map(|seed| [life(level, seed), scrambled(level, seed)]) {
            let score = Battery::new(&life).unwrap().ask(&taught(&life)).unwrap();
            assert!(score.families.values().all(|&j| j >= 0.99), "{score:?}");
            assert_eq!(score.kinds, (level != Level::L0).then_some(1.0));
            all.push(score.j);
        }
        println!("exact J at {level:?} {:.3}", mean(all));
    }
}

#[test]
fn under_faults_one_episode_is_too_few_and_sixty_four_are_enough() {
    let settings = Settings {
        faults: true,
        ..Settings::new(Level::L1)
    };
    let lives = (0..16).map(|seed| {
        let life = Life::new(&settings, seed).unwrap();
        let battery = Battery::of(&life, &Family::CORE).unwrap();
        let (mut exact, mut driver) = (Exact::new(&life).unwrap(), demonstrator(&life));
        let mut study = Study::new(life);
        [1, 63].map(|episodes| {
            study
                .live_episodes(&mut exact, &mut driver, episodes)
                .unwrap();
            battery.ask(&exact).unwrap().j
        })
    });
    let (one, many): (Vec<_>, Vec<_>) = lives.map(|[one, many]| (one, many)).unzip();
    let (one, many) = (mean(one), mean(many));
    println!("exact J under faults: {one:.3} from 1 episode, {many:.3} from 64");
    assert!(one <= 0.7 && many >= 0.95, "{one} {many}");
}

#[test]
fn walking_alone_cannot_tell_an_aura_from_a_stain() {
    let settings = Settings {
        palette: Palette::Locomotion,
        ..Settings::new(Level::L2)
    };
    let life = Life::new(&settings, 3).unwrap();
    let battery = Battery::of(&life, &[Family::Patch, Family::Proximity]).unwrap();
    let score = battery.ask(&taught(&life)).unwrap();
    assert_eq!(
        Vec::from_iter(score.families),
        [(Family::Proximity, 1.0), (Family::Patch, 0.0)]
    );
}

#[test]
fn the_exact_observer_refuses_what_it_cannot_explain() {
    assert!(
        Exact::new(&life(Level::L3, 0))
            .unwrap_err()
            .to_string()
            .contains("L0 to L2")
    );
    let mut exact = Exact::new(&life(Level::L1, 0)).unwrap();
    watch(&mut exact, &life(Level::L1, 0), 512);
    let other = life(Level::L1, 1);
    let refusal = Study::new(other.clone()).live(&mut exact, &mut demonstrator(&other), 512);
    assert!(refusal.unwrap_err().to_string().contains("no deal fits"));
}
