//! The scientist in the Lab, on a few development seeds. The cards judge it on many.

mod controls;
mod frozen;
mod notebook;
mod pixels;

use iga_experiments::lab::{LabScientist, answer, named_symbol, sight, symbol, symbol_name};
use iga_probes::{Battery, Driver, Family, Score, Study, puzzle_success};
use iga_scientist::{self as scientist, Inference, Memory, Outcome, Schemas};
use iga_worlds::Ending;
use iga_worlds::lab::{Act, Demonstrator, Episode, Level, Life, Palette, Settings};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

struct Lived {
    agent: LabScientist,
    life: Life,
    study: Study,
}

impl Lived {
    fn new(world: &Settings, steps: u64) -> Self {
        Self::by(scientist::Settings::default(), Driver::Agent, world, steps)
    }

    fn by(settings: scientist::Settings, mut driver: Driver, world: &Settings, steps: u64) -> Self {
        let life = Life::new(world, 3).unwrap();
        let (mut agent, mut study) = (LabScientist::new(settings, 0), Study::new(life.clone()));
        study.live(&mut agent, &mut driver, steps).unwrap();
        Self { agent, life, study }
    }

    fn score(&self) -> Score {
        Battery::new(&self.life).unwrap().ask(&self.agent).unwrap()
    }
}

fn level(level: Level) -> Settings {
    Settings {
        shuffle_actions: true,
        ..Settings::new(level)
    }
}

#[test]
fn it_learns_every_family_of_every_level() {
    let steps = [512, 2048, 2048, 6144, 6144, 512];
    for (rung, steps) in Level::LADDER.into_iter().chain([Level::Mimic]).zip(steps) {
        let score = Lived::new(&level(rung), steps).score();
        assert!(
            score.families.values().all(|&j| j >= 0.9),
            "{rung:?}: {score:?}"
        );
    }
}

#[test]
fn it_knows_nothing_beforehand_and_nothing_of_markers_that_show_no_effect() {
    assert_eq!(Lived::new(&level(Level::L1), 0).score().j, 0.0);
    let lived = Lived::new(&level(Level::L1), 1024);
    let untouched = Battery::of(&lived.life, &[Family::Untouched]).unwrap();
    assert_eq!(untouched.ask(&lived.agent).unwrap().j, 0.0);
}

#[test]
fn it_groups_scrambled_kinds_and_solves_new_puzzles() {
    let lived = Lived::new(
        &Settings {
            scramble: true,
            ..level(Level::L1)
        },
        2048,
    );
    let sorted = |mut kinds: Vec<Vec<u32>>| {
        kinds.iter_mut().for_each(|it| it.sort());
        kinds.sort();
        kinds
    };
    let truth = lived.life.truth().into_iter().filter(|it| it.placed);
    let truth = truth.map(|kind| kind.training.iter().map(|it| symbol(it.triple())).collect());
    assert_eq!(
        sorted(lived.agent.scientist().schemas().kinds()),
        sorted(truth.collect())
    );
    assert!(lived.score().families[&Family::Transfer] >= 0.9);
    assert!(puzzle_success(&lived.agent, &lived.life, 20).unwrap() >= 0.9);
}

#[test]
fn the_printed_rules_alone_answer_the_probes() {
    let lived = Lived::new(&level(Level::L1), 2048);
    let (battery, text) = (Battery::new(&lived.life).unwrap(), lived.agent.report());
    let score = |text: &str| {
        let schemas = Schemas::parse(text, &named_symbol).unwrap();
        let answers = battery
            .probes()
            .iter()
            .map(|it| answer(&schemas, it).unwrap());
        battery.score(&answers.collect::<Vec<_>>()).unwrap()
    };
    assert_eq!(score(&text), lived.score());
    let kept: Vec<_> = text
        .lines()
        .filter(|it| !it.contains("\"lava\" shows"))
        .collect();
    let cut = score(&kept.join("\n")).families;
    assert_eq!((cut[&Family::Plate], cut[&Family::Unlock]), (0.0, 1.0));
}

#[test]
fn a_yoked_watcher_learns_the_same_to_the_bit() {
    let active = Lived::new(&level(Level::L4), 1024);
    let yoke = Driver::Yoked(active.study.actions().iter().copied().collect());
    let watcher = Lived::by(Default::default(), yoke, &level(Level::L4), 1024);
    assert!(
        watcher
            .agent
            .scientist()
            .has_learned_the_same(active.agent.scientist())
    );
}

#[test]
fn evidence_from_many_episodes_sees_through_faults() {
    let faulty = Settings {
        faults: true,
        ..level(Level::L1)
    };
    let active = Lived::new(&faulty, 2560);
    let j = |memory| {
        let yoke = Driver::Yoked(active.study.actions().iter().copied().collect());
        Lived::by(
            scientist::Settings {
                memory,
                ..Default::default()
            },
            yoke,
            &faulty,
            2560,
        )
        .score()
        .j
    };
    assert!(
        [Memory::Sleep, Memory::Online, Memory::Pooled]
            .map(j)
            .iter()
            .all(|&j| j >= 0.8)
    );
    assert!(j(Memory::Reset) < 0.5);
}

#[test]
fn walking_alone_teaches_proximity_and_cannot_tell_an_aura_from_a_stain() {
    let walking = Settings {
        palette: Palette::Locomotion,
        ..level(Level::L2)
    };
    for inference in [Inference::Causal, Inference::Correlational] {
        let settings = scientist::Settings {
            inference,
            ..Default::default()
        };
        let families = Lived::by(settings, Driver::Agent, &walking, 2048)
            .score()
            .families;
        assert!(
            families[&Family::Proximity] >= 0.8,
            "{inference:?}: {families:?}"
        );
        assert_eq!(
            (families[&Family::Patch], families[&Family::Unlock]),
            (0.0, 0.0)
        );
    }
}

#[test]
fn it_learns_from_demonstrations() {
    let shown = Driver::Demonstrator(Demonstrator::new(1.0, 0).unwrap());
    assert!(
        Lived::by(Default::default(), shown, &level(Level::L1), 2048)
            .score()
            .j
            >= 0.9
    );
}

#[test]
fn frozen_schemas_foresee_fatal_actions() {
    let lived = Lived::new(&level(Level::L4), 6144);
    let (schemas, dice) = (
        lived.agent.scientist().schemas(),
        &mut SplitMix64::seed_from_u64(0),
    );
    // By whether an action was fatal, and then by whether it was expected to be.
    let mut counts = [[0.0; 2]; 2];
    for number in 0..100 {
        let mut episode =
            Episode::new(&lived.life.held_out_layout(number), lived.life.deal()).unwrap();
        let mut forecast = schemas.forecast(&sight(&episode.view())).unwrap();
        while episode.ending().is_none() {
            let id = dice.random_range(0..Act::ALL.len());
            let expected = forecast.chance(&[id], Outcome::Loss).unwrap() > 0.5;
            let fatal = episode.step(lived.life.acts()[id]).ending == Some(Ending::Death);
            counts[usize::from(fatal)][usize::from(expected)] += 1.0;
            forecast.observe(id, &sight(&episode.view())).unwrap();
        }
    }
    let [safe, fatal] = counts.map(|[no, yes]| yes / (no + yes));
    assert!(fatal >= 0.95 && safe <= 0.05, "{counts:?}");
}

#[test]
fn every_symbol_of_the_lab_has_a_name_of_its_own() {
    for number in 0..50 {
        let life = Life::new(&level(Level::L4), number).unwrap();
        for it in sight(&life.episode().view()).top {
            assert_eq!(named_symbol(&symbol_name(it)), Some(it));
        }
    }
}
