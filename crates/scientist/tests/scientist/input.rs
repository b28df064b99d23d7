//! Input that is wrong, or that makes no sense.

use iga_scientist::ScientistError as Error;
use iga_scientist::{Aim, Direction, Outcome, Place, Schemas, Scientist, Settings, Sight};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::yard::{ACTIONS, Yard};
use crate::{TRAINED, newborn};

fn plain(width: usize, height: usize) -> Sight {
    let layer = vec![0; width * height];
    Sight {
        width,
        height,
        top: layer.clone(),
        under: layer,
        hand: 0,
        facing: Direction::East,
    }
}

#[test]
fn wrong_input_is_refused_and_changes_nothing() {
    assert_eq!(
        Scientist::new(Settings::default(), 0, 0).err(),
        Some(Error::Actions(0))
    );
    let mut scientist = newborn(Settings::default());
    assert_eq!(scientist.act(Aim::Learn), Err(Error::NotBegun));
    assert_eq!(
        scientist.observe(0, &plain(3, 3), 0.0),
        Err(Error::NotBegun)
    );
    scientist.begin(&plain(12, 12)).unwrap();
    let before = scientist.clone();
    let (short, motley) = (vec![1; 5], (0..144).collect());
    let mut observe = |action, sight: Sight| scientist.observe(action, &sight, 0.0).unwrap_err();
    assert_eq!(
        observe(7, plain(12, 12)),
        Error::Action {
            given: 7,
            actions: 7
        }
    );
    assert_eq!(observe(0, plain(3, 3)), Error::Resized);
    assert_eq!(
        observe(
            0,
            Sight {
                top: short,
                ..plain(12, 12)
            }
        ),
        Error::Layer {
            cells: 144,
            given: 5
        }
    );
    assert_eq!(
        observe(
            0,
            Sight {
                top: motley,
                ..plain(12, 12)
            }
        ),
        Error::Symbols
    );
    assert_eq!(
        scientist.begin(&plain(16, 0)),
        Err(Error::Size {
            width: 16,
            height: 0
        })
    );
    assert!(scientist.has_learned_the_same(&before));
}

#[test]
fn wrong_questions_are_refused() {
    let (schemas, sights) = (TRAINED.schemas(), [Yard::random(0).sight()]);
    let ask = |actions, plan, outcome| {
        schemas
            .predict(&sights, actions, plan, outcome)
            .unwrap_err()
    };
    assert_eq!(
        ask(&[0], &[], Outcome::Win),
        Error::History {
            sights: 1,
            actions: 1
        }
    );
    assert_eq!(
        ask(&[], &[9], Outcome::Win),
        Error::Action {
            given: 9,
            actions: 7
        }
    );
    let outside = Outcome::Shows(Place::Cell { x: 7, y: 0 }, 0);
    assert_eq!(ask(&[], &[], outside), Error::OffBoard { x: 7, y: 0 });
}

#[test]
fn garbled_sights_still_give_actions_chances_and_readable_rules() {
    for seed in 0..5 {
        let dice = &mut SplitMix64::seed_from_u64(seed);
        let (mut scientist, mut sights, mut actions) =
            (newborn(Settings::default()), Vec::new(), Vec::new());
        for episode in 0..5 {
            let mut yard = Yard::random(episode);
            let mut garbled = |yard: &Yard| {
                let mut sight = yard.sight();
                for _ in 0..dice.random_range(0..=seed * seed) {
                    let layer = if dice.random() {
                        &mut sight.top
                    } else {
                        &mut sight.under
                    };
                    layer[dice.random_range(0..49)] = dice.random_range(35..66);
                }
                sight
            };
            (sights, actions) = (vec![garbled(&yard)], Vec::new());
            scientist.begin(&sights[0]).unwrap();
            for _ in 0..24 {
                let action = *actions.push_mut(scientist.act(Aim::Learn).unwrap());
                assert!(action < ACTIONS);
                let (reward, _) = yard.step(action);
                scientist
                    .observe(action, sights.push_mut(garbled(&yard)), reward)
                    .unwrap();
            }
        }
        let schemas = scientist.schemas();
        let chance = schemas
            .predict(&sights, &actions, &[0, 3], Outcome::Win)
            .unwrap();
        assert!((0.0..=1.0).contains(&chance));
        let text = schemas.to_text(&|symbol| symbol.to_string());
        assert_eq!(
            Schemas::parse(&text, &|name| name.parse().ok()),
            Ok(schemas)
        );
    }
}
