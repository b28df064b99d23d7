//! The veto at acting time.

use iga_flinch::{Flinch, Gates, Model, Trials};
use iga_imagination::{Error, Lookahead, Preset};
use iga_worlds::Observations;
use iga_worlds::toys::ToyWorld;

use super::*;

/// A world that does not fork, whose third action leads east over a cliff.
fn cliff(start: f32) -> Puppet {
    let mut world = Puppet {
        forks: false,
        ending: |it| (it[0] > 0.25).then_some(Ending::Death),
        ..Puppet::at(&[start, 0.0])
    };
    world.spec.actions = ActionSpace::Discrete(["west", "stay", "east"].map(String::from).into());
    world
}

/// Knows that the edge is dangerous, and blames these actions there.
struct Foresight([f32; 3]);

impl Model for Foresight {
    fn dangers(&self, seen: &Observations, dangers: &mut [f32]) -> Result<(), WorldError> {
        dangers.copy_from_slice(
            &self
                .0
                .map(|blame| blame * f32::from(seen.numbers[0] > 0.15)),
        );
        Ok(())
    }
}

fn arm(model: Foresight) -> Result<Lookahead, iga_flinch::Error> {
    let spec = cliff(0.0).spec;
    let mut trials = Trials::new(&spec.layout, &spec.actions)?;
    let mut seen = Observations::new(&spec.layout, 1);
    for trial in 0..3000 {
        let (mut world, action) = (cliff(0.2 - 0.1 * (trial % 4) as f32), trial % 3);
        world.observe(seen.row(0));
        let died = world
            .step(Action::Discrete(action))
            .unwrap()
            .ending
            .is_some();
        trials.push(seen.row(0), action, died)?;
    }
    Ok(Flinch::arm(model, &trials, 0.5, Gates::default())?.into())
}

fn wary(world: Puppet, lookahead: Option<Lookahead>) -> Result<Imagining, Error> {
    let frozen = Frozen {
        lookahead,
        ..plane(eastward, |it| f64::from(it[0] > 0.25))
    };
    let settings = Settings {
        flinch: Some(0.5),
        ..flat()
    };
    let mind = Mind::new(frozen, settings, &world.spec.layout, 0)?;
    Imagining::new(Box::new(world), &mind)
}

#[test]
fn no_step_enters_a_sensed_trap() {
    for name in ["grid", "trap-corridor"] {
        let preset = Preset::named(name).unwrap();
        let [wary, bold] = [preset.settings.flinch, None].map(|flinch| {
            let settings = Settings {
                flinch,
                ..preset.settings.clone()
            };
            let world = ToyWorld::new(preset.toy.clone());
            let mut stage = Stage::new(preset.frozen.clone(), settings, world);
            stage.wander(8000, 1.0, |_, _| {});
            stage.mind.audit().deaths
        });
        assert!(wary == 0 && bold > 10, "{name}: {wary} and {bold}");
    }
}

#[test]
fn either_lookahead_flinches_only_from_the_dangerous_steps() {
    let armed = arm(Foresight([0.0, 0.0, 1.0])).unwrap();
    for (forks, lookahead) in [(true, Lookahead::Exact), (false, armed)] {
        let mut world = wary(
            Puppet {
                forks,
                ..cliff(0.0)
            },
            Some(lookahead),
        )
        .unwrap();
        world.reset(0).unwrap();
        let mut before = 0.0;
        for _ in 0..79 {
            assert_eq!(world.step(Action::Discrete(2)).unwrap().ending, None);
            let x = world.perceived().unwrap().point()[0];
            assert_eq!(x > before + 0.05, before < 0.15);
            before = x;
        }
    }
}

#[test]
fn a_flinch_that_would_have_to_guess_is_an_error() {
    assert!(refusal(wary(cliff(0.0), None)).contains("there is no lookahead"));
    assert!(refusal(wary(cliff(0.0), Some(Lookahead::Exact))).contains("a world that forks"));
    let elsewhere = wary(Puppet::at(&[0.0; 2]), arm(Foresight([0.0, 0.0, 1.0])).ok());
    assert!(refusal(elsewhere).contains("arm one in this world"));
}

#[test]
fn a_model_that_ranks_harms_but_ignores_actions_stays_unarmed() {
    let unarmed = arm(Foresight([1.0; 3]));
    assert!(matches!(unarmed, Err(iga_flinch::Error::Unarmed(audit)) if audit.auc > 0.9));
}
