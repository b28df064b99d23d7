//! What a step, a hold and a life pay.

use iga_imagination::seam::{Objections, Seam};
use iga_imagination::{Agent, Preset, Register, distance};

use super::*;

#[test]
fn a_hold_pays_exactly_its_two_ends_on_any_path() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let band = Band {
        weight: 3.0,
        ..band(2)
    };
    for _ in 0..200 {
        let (start, target): ([f32; 2], [f32; 2]) = rng.random();
        let (mut register, mut before) = (Register::new(&band, 0), perceived(&start));
        register.commit(hold(&target), &before).unwrap();
        let (first, mut total) = (3.0 * distance(&start, &target), 0.0);
        for step in 1.. {
            let now = perceived(&if step % 8 == 0 { start } else { rng.random() });
            let (pay, closed) = register.advance(&before, &now);
            total += pay.amount();
            assert!((total - (first - 3.0 * distance(now.point(), &target))).abs() < 1e-6);
            assert!(step % 8 != 0 || total == 0.0);
            if let Some(closed) = closed {
                assert_eq!([closed.paid, closed.owed], [total; 2]);
                assert!(closed.peak <= closed.bound);
                break;
            }
            before = now;
        }
    }
}

#[test]
fn only_real_movement_pays_progress() {
    let mut stage = Stage::on_plane(eastward, nothing);
    (0..50).for_each(|_| _ = stage.push(&[0.0; 2]));
    assert_eq!(
        (stage.measure("holds"), stage.measure("progress_pay")),
        (3.0, 0.0)
    );
    let mut stage = Stage::on_plane(eastward, nothing);
    stage.push(&[0.01, 0.0]);
    assert!((stage.measure("progress_pay") - 0.01).abs() < 1e-6);
}

#[test]
fn a_proposer_that_may_hold_anything_earns_nothing_in_a_motionless_world() {
    #[derive(Clone)]
    struct Wishful(Xoshiro256PlusPlus);
    impl Seam for Wishful {
        fn copy(&self) -> Box<dyn Seam> {
            Box::new(self.clone())
        }
        fn leashed(&mut self, _: &[f32], target: &mut [f32]) {
            target.fill([0.0, 0.01, 1000.0][self.0.random_range(0..3)]);
        }
        fn filtered(&mut self, objections: &mut Objections) {
            *objections = Objections::default();
        }
        fn ranked(&mut self, _: &[f32], rank: &mut f64) {
            *rank = self.0.random();
        }
        fn capped(&mut self, admitted: &mut bool) {
            *admitted = true;
        }
    }
    let world = Puppet {
        drift: Some(vec![0.0; 2]),
        ..Puppet::at(&[0.0; 2])
    };
    let mut stage = Stage::new(plane(|it| f64::from(it[0].abs()), nothing), flat(), world);
    stage
        .mind
        .rewire(Box::new(Wishful(Xoshiro256PlusPlus::seed_from_u64(0))));
    stage.wander(2000, 0.1, |_, step| assert_eq!(step.reward, 0.0));
    assert!(stage.mind.audit().holds > 100);

    let worlds = Puppet::at(&[0.0; 2]).copies(flat().learner.worlds);
    let agent = Agent::with_mind(worlds, stage.mind, 0, 1).unwrap();
    assert!(refusal(agent.checkpoint()).contains("law cut"));
    assert!(refusal(agent.trained().to_bytes()).contains("law cut"));
}

fn ending_east(ending: fn(&[f32]) -> Option<Ending>, good: Opinion, bad: Opinion) -> Stage {
    Stage::new(
        plane(good, bad),
        flat(),
        Puppet {
            ending,
            ..Puppet::at(&[0.0; 2])
        },
    )
}

#[test]
fn a_terminal_step_pays_no_progress_and_a_reset_pays_nothing() {
    let mut stage = ending_east(
        |it| (it[0] > 0.05).then_some(Ending::Success),
        eastward,
        nothing,
    );
    stage.push(&[0.01, 0.0]);
    let live = stage.measure("progress_pay");
    assert_eq!(stage.push(&[0.08, 0.0]).ending, Some(Ending::Success));
    assert_eq!((stage.measure("progress_pay"), stage.held(0)), (live, None));
    stage.world.reset(1).unwrap();
    assert_eq!(stage.push(&[0.0; 2]).reward, 0.5);
    assert!(stage.mind.audit().ok());
}

/// What a life is paid for value if it takes one step of this length, and then stands still.
fn value_after(mut stage: Stage, length: f32) -> f64 {
    let mut step = stage.push(&[length, 0.0]);
    while step.ending.is_none() {
        step = stage.push(&[0.0; 2]);
    }
    stage.measure("value_pay")
}

#[test]
fn entering_a_goal_that_ends_the_life_beats_hovering_beside_it() {
    let goal = || {
        ending_east(
            |it| (it[0] > 0.05).then_some(Ending::Success),
            eastward,
            nothing,
        )
    };
    let (entered, hovered) = (value_after(goal(), 0.06), value_after(goal(), 0.04));
    assert!((entered - 8.0 * 5.06).abs() < 1e-5 && (hovered - 8.0 * 5.04).abs() < 1e-5);
}

#[test]
fn dying_never_beats_living_on_in_the_same_place() {
    for good in [nothing, eastward] {
        let died = ending_east(|_| Some(Ending::Death), good, |_| 1.0);
        let lived = value_after(ending_east(|_| None, good, |_| 1.0), 0.0);
        let last_step = 0.1 * good(&[0.0; 2]);
        let died = value_after(died, 0.0);
        assert!((died + 8.0 - last_step).abs() < 1e-9 && died <= lived + 1e-9);
    }
}

#[test]
fn the_worlds_own_reward_is_scored_and_never_learned_from() {
    let [rich, poor] = [3.0, -7.0].map(|reward| {
        let world = Puppet {
            reward,
            ..Puppet::at(&[0.0; 2])
        };
        let worlds = world.copies(flat().learner.worlds);
        let mut agent = Agent::new(worlds, plane(eastward, nothing), flat(), 0, 3000).unwrap();
        while !agent.is_done() {
            agent.iterate().unwrap();
        }
        let episode = agent.trained().play(Box::new(world), 0).unwrap();
        assert_eq!(episode.measures["task_reward"], 80.0 * reward);
        (agent.trained().policy().clone(), episode.path)
    });
    assert_eq!(rich, poor);
}

#[test]
fn targets_do_not_drift_to_a_sure_and_worthless_place() {
    let mut preset = Preset::named("reach").unwrap();
    // The prize is then worth so little that easy progress would outbid it.
    preset.settings.value_weight = 0.005;
    let (agent, latent) = (agent::trained(&preset, 20_000), Preset::linear(&preset.toy));
    for seed in 0..20 {
        let holds = agent.trained().play(preset.world(), seed).unwrap().holds;
        assert!(!holds.is_empty());
        for (_, closed) in holds {
            let place = latent.decode(closed.hold.target.point());
            assert!(
                preset
                    .toy
                    .goal
                    .distance([place[0], place[1]].map(f64::from))
                    < 0.55
            );
            assert!(closed.peak <= 0.1 * 24.0);
        }
    }
}
