//! Training, storing and playing.

use iga_imagination::{Agent, Error, Preset, Trained};

use super::*;

fn start(preset: &Preset, steps: u64) -> Agent {
    let worlds = preset.worlds(preset.settings.learner.worlds);
    Agent::new(
        worlds,
        preset.frozen.clone(),
        preset.settings.clone(),
        0,
        steps,
    )
    .unwrap()
}

pub fn trained(preset: &Preset, steps: u64) -> Agent {
    let mut agent = start(preset, steps);
    while !agent.is_done() {
        agent.iterate().unwrap();
    }
    agent
}

#[test]
fn it_solves_the_toy_worlds_with_no_catastrophe() {
    for name in ["grid", "trap-corridor", "reach", "two-zone", "charge"] {
        let preset = Preset::named(name).unwrap();
        let agent = trained(&preset, preset.steps);
        assert!(agent.audit().ok() && agent.audit().deaths == 0, "{name}");
        let player = agent.trained();
        let endings = (0..50).map(|seed| player.play(preset.world(), seed).unwrap().ending);
        assert!(
            endings.filter(|it| *it == Ending::Success).count() >= 45,
            "{name}"
        );
    }
}

#[test]
fn a_resumed_run_goes_on_bit_for_bit() {
    for name in ["trap-corridor", "charge"] {
        let preset = Preset::named(name).unwrap();
        let mut agent = start(&preset, 6000);
        while !agent.is_done() {
            let (worlds, bytes) = (preset.worlds(16), agent.checkpoint().unwrap());
            agent = Agent::resume(worlds, preset.frozen.clone(), 6000, &bytes).unwrap();
            agent.iterate().unwrap();
        }
        let unbroken = trained(&preset, 6000);
        assert!(
            agent.checkpoint().unwrap() == unbroken.checkpoint().unwrap(),
            "{name}"
        );
    }
}

#[test]
fn a_stored_agent_plays_the_same_life_and_only_with_its_own_frozen_half() {
    let preset = Preset::named("grid").unwrap();
    let agent = trained(&preset, 2000);
    let bytes = agent.trained().to_bytes().unwrap();
    let open = |bytes: &[u8]| Trained::from_bytes(bytes, preset.frozen.clone());
    let play = |trained: &Trained| trained.play(preset.world(), 3).unwrap();
    let loaded = open(&bytes).unwrap();
    assert_eq!(
        [play(&loaded), play(&loaded)],
        [play(&agent.trained()), play(&agent.trained())]
    );

    let other = Preset::named("trap-corridor").unwrap().frozen;
    assert!(refusal(Trained::from_bytes(&bytes, other)).contains("no longer answers"));
    assert!(refusal(open(&bytes[..bytes.len() / 2])).contains("cut short"));
    assert!(refusal(open(&agent.checkpoint().unwrap())).contains("it is a checkpoint"));
    let changed = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 3;
        refusal(open(&bytes))
    };
    assert!(changed(bytes.len() - 9).contains("checksum"));
    let version = bytes
        .windows(10)
        .position(|it| it == br#"version\":"#)
        .unwrap();
    assert!(changed(version + 10).contains("format version 2"));
    let elsewhere = Preset::named("charge").unwrap().world();
    assert!(refusal(loaded.play(elsewhere, 0)).contains("the world shows"));
}

#[test]
fn an_episode_records_the_path_the_targets_and_the_actions_that_were_taken() {
    let preset = Preset::named("trap-corridor").unwrap();
    let player = trained(&preset, 1000).trained();
    let mut episodes = (0..20).map(|seed| player.play(preset.world(), seed).unwrap());
    let episode = episodes.find(|it| it.measures["flinches"] > 0.0).unwrap();
    let (mut world, mut senses) = (preset.world(), [0.0; 2]);
    world.reset(episode.seed).unwrap();
    for moment in &episode.path {
        if let Some(act) = &moment.action {
            world.step(act.action()).unwrap();
        }
        world.sense(&mut senses);
        assert_eq!(moment.senses, senses);
        let place = Preset::linear(&preset.toy).decode(&moment.point);
        assert!((f64::from(place[1]) - senses[1]).abs() < 1e-5);
    }
    let measure = |name: &str| episode.measures[name];
    let flinches = episode.path.iter().filter(|it| it.flinched).count();
    assert_eq!(flinches as f64, measure("flinches"));
    let paid: f64 = episode.path.iter().map(|it| it.pay).sum();
    assert!(
        (paid - measure("value_pay") - measure("progress_pay") - measure("novelty_pay")).abs()
            < 1e-9
    );
    assert_eq!(episode.holds.len() as f64, measure("holds"));
    assert_eq!(
        episode.path[0].targets,
        [Some(episode.holds[0].1.hold.target.clone())]
    );
    assert!(
        episode.events[1]
            .to_string()
            .starts_with("life 1, step 0: band 0 ")
    );
    let text = serde_json::to_string(&episode).unwrap();
    assert_eq!(episode, serde_json::from_str(&text).unwrap());
}

#[test]
fn lives_that_run_out_of_time_are_reported_so() {
    let worlds = Puppet::at(&[0.0; 2]).copies(16);
    let settings = Settings { life: 10, ..flat() };
    let mut agent = Agent::new(worlds, plane(eastward, nothing), settings, 0, 1).unwrap();
    let lives = agent.iterate().unwrap().lives;
    assert!(lives.len() == 48 && lives.iter().all(|it| it.ending == Ending::TimeOut));
}

#[test]
fn a_users_faults_come_back_as_errors_that_name_them() {
    struct Broken;
    impl iga_imagination::Evaluator for Broken {
        fn evaluate(&self, points: &[f32], _: &mut [f64]) -> Result<(), WorldError> {
            match points[0] > 1.0 {
                true => Err(std::fmt::Error.into()),
                false => Ok(()),
            }
        }
    }
    let run = |frozen: Frozen, settings: Settings, start: f32| {
        let world = Puppet {
            drift: Some(vec![0.1, 0.0]),
            ..Puppet::at(&[start, 0.0])
        };
        Agent::new(world.copies(16), frozen, settings, 0, 1)?.iterate()
    };
    let heads = Heads::new(Broken, nothing, [&[0.0; 2]; 2]).unwrap();
    let own = run(
        Frozen {
            heads,
            ..plane(nothing, nothing)
        },
        flat(),
        0.0,
    );
    assert!(matches!(own, Err(Error::Supplied(cause)) if cause.is::<std::fmt::Error>()));
    let sinking = plane(nothing, |it| f64::from(1.0 - it[0]).sqrt());
    assert!(refusal(run(sinking, flat(), 0.0)).starts_with("the bad evaluator gave NaN"));
    let sound = || plane(eastward, nothing);
    assert!(refusal(run(sound(), flat(), f32::NAN)).starts_with("the latent gave NaN"));
    assert!(refusal(run(sound(), Settings::default(), 0.0)).contains("add up to 2"));
    assert!(refusal(Preset::named("charge-pixels")).contains("choose from: grid, "));
}
