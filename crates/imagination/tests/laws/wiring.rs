//! What the types cannot say of the wiring.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use iga_imagination::{Agent, Latent};
use iga_worlds::Observations;

use super::*;

fn agent(frozen: Frozen) -> Agent {
    let worlds = Puppet::at(&[0.0; 2]).copies(flat().learner.worlds);
    Agent::new(worlds, frozen, flat(), 0, 10_000).unwrap()
}

#[test]
fn training_changes_nothing_that_a_path_is_paid_for_its_value() {
    let mut agent = agent(plane(eastward, |it| f64::from(it[1].abs())));
    let walk = |agent: &Agent| {
        let mut stage = Stage::of(agent.mind().detached(), Puppet::at(&[0.0; 2]));
        stage.wander(50, 0.1, |_, _| {});
        let proposal = stage.mind.proposal(&perceived(&[0.0; 2])).unwrap();
        (stage.measure("value_pay"), proposal)
    };
    let before = walk(&agent);
    while !agent.is_done() {
        agent.iterate().unwrap();
    }
    let after = walk(&agent);
    assert_eq!(before.0, after.0);
    assert_ne!(before.1, after.1);
}

#[test]
fn an_evaluator_that_learns_behind_the_types_stops_the_run() {
    static LESSONS: AtomicU32 = AtomicU32::new(0);
    let mut agent = agent(plane(
        |it| eastward(it) + f64::from(LESSONS.load(Relaxed)),
        nothing,
    ));
    agent.iterate().unwrap();
    LESSONS.store(1, Relaxed);
    assert!(refusal(agent.iterate()).starts_with("the good evaluator no longer answers"));
}

#[test]
fn a_latent_that_moves_while_the_world_stands_still_stops_the_run() {
    struct Sliding(AtomicU32);
    impl Latent for Sliding {
        fn width(&self) -> usize {
            2
        }
        fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
            point.copy_from_slice(&seen.numbers);
            point[0] += 0.01 * self.0.load(Relaxed) as f32;
            Ok(())
        }
    }
    let latent = Arc::new(Sliding(AtomicU32::new(0)));
    let mut agent = agent(Frozen::new(latent.clone(), plane(eastward, nothing).heads));
    agent.iterate().unwrap();
    latent.0.store(1, Relaxed);
    assert!(refusal(agent.iterate()).starts_with("the latent no longer answers"));
}

#[test]
fn holds_and_lives_end_on_time_and_pay_is_not_discounted() {
    let mut stage = Stage::on_plane(eastward, nothing);
    let steps: Vec<_> = (0..80).map(|_| stage.push(&[0.0; 2])).collect();
    assert!(steps.iter().all(|step| step.reward == 0.5));
    assert_eq!(steps.iter().position(|it| it.ending.is_some()), Some(79));
    // Three whole windows of 24 steps, and one that the life's end cut short.
    assert_eq!(
        (stage.measure("holds"), stage.measure("timed_out")),
        (4.0, 1.0)
    );
    let more = stage.world.step(Action::Continuous(&[0.0; 2]));
    assert!(refusal(more).contains("reset first"));
}

#[test]
fn a_claim_is_a_plain_dot_product() {
    let heads = plane(eastward, nothing).heads;
    let claim = |point: [f32; 2]| heads.claim(&Imagined::new(point)).amount();
    assert_eq!(claim([0.0; 2]), 0.0);
    let combined = 8.0 * claim([1.0, -2.0]) + claim([0.5, 3.0]);
    assert!((claim([8.5, -13.0]) - combined).abs() < 1e-12);
    assert!((claim([1.0, 1.0]) + 0.4).abs() < 1e-12);
}

#[test]
fn the_claim_is_all_that_imagination_adds_to_the_heads() {
    let heads = plane(eastward, |it| f64::from(it[1] * it[1])).heads;
    let now = perceived(&[0.3, 0.7]);
    let total = |point: [f32; 2]| heads.read(&now, &Imagined::new(point)).unwrap().total();
    for [x, y] in [[0.25, -0.5], [40.0, 3.0]] {
        let slopes = [total([x + 1.0, y]), total([x, y + 1.0])].map(|it| it - total([x, y]));
        let attributed = f64::from(x) * slopes[0] + f64::from(y) * slopes[1];
        assert!((attributed - heads.claim(&Imagined::new([x, y])).amount()).abs() < 1e-9);
    }
}

#[test]
fn perception_follows_the_world_whatever_is_imagined() {
    let (mut stage, mut x) = (Stage::on_plane(eastward, nothing), 0.0);
    for _ in 0..60 {
        stage.push(&[0.03, 0.0]);
        x += 0.03;
        assert_eq!(stage.now(), [x, 0.0]);
    }
    assert!(stage.measure("holds") > 10.0);
}
