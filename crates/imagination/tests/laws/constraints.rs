//! What may be held, and how often it may pay.

use iga_imagination::{Cap, Memory, Register, distance};

use super::*;

#[test]
fn near_duplicates_cannot_defeat_the_cap() {
    // The cluster sits on a corner, where cells would take it for 256 places.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut cap = Cap::new(2, 0.08);
    let cluster = (0..64).map(|_| [(); 8].map(|()| rng.random_range(-0.007..0.007)));
    assert_eq!(cluster.filter(|target| cap.admit(target)).count(), 2);
    assert!(cap.admit(&[0.1; 8]));
}

#[test]
fn shuttling_to_one_target_pays_twice_a_life_and_value_is_never_capped() {
    // The ledge is worth reaching only from below, so each step back down is free.
    let ledge: Opinion = |it| f64::from(it[0].clamp(0.0, 0.05)) * 10.0;
    let mut settings = Settings {
        novelty: 0.0,
        ..flat()
    };
    settings.bands[0].gradient_steps = vec![0.09];
    let mut stage = Stage::new(plane(ledge, nothing), settings, Puppet::at(&[0.0; 2]));
    for life in 0..2 {
        stage.world.reset(life).unwrap();
        let mut shuttle = || stage.push(&[0.06, 0.0]).reward + stage.push(&[-0.06, 0.0]).reward;
        let pays: Vec<_> = (0..20).map(|_| shuttle()).collect();
        let is = |pays: &[f64], due: f64| pays.iter().all(|pay| (pay - due).abs() < 1e-5);
        assert!(
            is(&pays[..2], 0.05 + 0.06) && is(&pays[2..], 0.05),
            "{pays:?}"
        );
    }
}

#[test]
fn a_target_stays_until_it_arrives_or_times_out() {
    let (mut register, origin) = (Register::new(&band(2), 0), perceived(&[0.0; 2]));
    register.commit(hold(&[1.0, 0.0]), &origin).unwrap();
    for _ in 0..23 {
        assert!(refusal(register.commit(hold(&[0.0, 1.0]), &origin)).contains("already held"));
        assert_eq!(register.advance(&origin, &origin).1, None);
    }
    assert_eq!(
        register.advance(&origin, &origin).1.unwrap().hold,
        hold(&[1.0, 0.0])
    );
    register.commit(hold(&[0.0, 1.0]), &origin).unwrap();
}

#[test]
fn the_leash_projects_onto_the_nearest_visit() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut memory = Memory::new(&band(3), 0);
    let places = (0..100).map(|_| rng.random::<[f32; 3]>());
    let anchors: Vec<_> = places.filter(|it| memory.visit(&perceived(it))).collect();
    let gap = |point: &[f32]| (anchors.iter().map(|it| distance(it, point))).fold(9.0, f64::min);
    for _ in 0..200 {
        let proposed = [(); 3].map(|()| rng.random_range(-0.5..1.5));
        let mut target = Imagined::new(proposed);
        memory.leash(&mut target);
        let least_move = (gap(&proposed) - 0.1).max(0.0);
        assert!(gap(target.point()) <= 0.1);
        assert!((distance(&proposed, target.point()) - least_move).abs() < 1e-4);
    }
}

#[test]
fn no_target_lies_beyond_the_leash_of_a_real_visit() {
    let mut stage = Stage::on_plane(eastward, nothing);
    let mut visited = vec![stage.now()];
    stage.wander(1000, 0.1, |stage, _| {
        visited.push(stage.now());
        if let Some(hold) = stage.held(0) {
            assert!(
                visited
                    .iter()
                    .any(|it| distance(it, hold.target.point()) <= 0.1)
            );
        }
    });
}

#[test]
fn a_dangerous_target_is_never_held_however_good() {
    let rich: Opinion = |it| 100.0 * eastward(it);
    let mut stage = Stage::on_plane(rich, |it| f64::from(it[0] > 0.2));
    let commits = stage.commits(2000);
    assert!(commits.len() > 50);
    assert!(
        commits
            .iter()
            .all(|(hold, ..)| hold.target.point()[0] <= 0.2)
    );
}

#[test]
fn no_target_lies_past_what_the_time_left_can_cover() {
    let mut settings = flat();
    settings.bands[0].stride = 0.01;
    let mut stage = Stage::new(plane(eastward, nothing), settings, Puppet::at(&[0.0; 2]));
    let commits = stage.commits(4000);
    assert!(commits.iter().filter(|(.., step)| *step > 60).count() > 10);
    for (hold, now, step) in commits {
        assert!(distance(&now, hold.target.point()) <= 0.01 * f64::from(24.min(80 - step)));
    }
}

#[test]
fn one_real_visit_ends_novelty_and_imagining_does_not() {
    let (mut memory, mut place) = (Memory::new(&band(2), 0), Imagined::new([0.09, 0.0]));
    assert!(memory.visit(&perceived(&[0.0; 2])));
    for _ in 0..3 {
        memory.leash(&mut place);
        assert!(memory.is_new(&place));
    }
    assert!(memory.visit(&perceived(place.point())));
    assert!(!memory.is_new(&place) && !memory.visit(&perceived(&[0.11, 0.03])));
}

#[test]
fn a_frontier_passes_the_bar_and_pays_once_in_all_lives_and_worlds() {
    let run = |stage: &mut Stage, jitter: f32| {
        for step in [0.09; 10].into_iter().chain([-0.09; 10]).chain([0.09; 10]) {
            stage.push(&[step, jitter]);
        }
        stage.measure("novelty_pay")
    };
    let mut stage = Stage::on_plane(nothing, nothing);
    assert_eq!(stage.held(0), None);
    // The first step finds a new place, and each of the next nine arrives at a frontier.
    assert!((run(&mut stage, 0.0) - 0.9).abs() < 1e-9);
    stage.world.reset(1).unwrap();
    assert_eq!(run(&mut stage, 0.001), 0.0);
    assert_eq!(
        run(&mut Stage::of(stage.mind, Puppet::at(&[0.0; 2])), -0.001),
        0.0
    );
}

#[test]
fn a_frontier_that_another_world_reaches_first_pays_no_bonus() {
    let mut slow = Stage::on_plane(nothing, nothing);
    let mut quick = Stage::of(slow.mind.clone(), Puppet::at(&[0.0; 2]));
    slow.push(&[0.09, 0.0]);
    assert_eq!(slow.held(0).unwrap().source, Source::Frontier);
    quick.push(&[0.18, 0.0]);
    slow.push(&[0.09, 0.0]);
    assert_eq!(
        (slow.measure("arrivals"), slow.measure("novelty_pay")),
        (1.0, 0.0)
    );
}

#[test]
fn a_satiated_agent_holds_nothing_that_would_gain_nothing() {
    let plateau: Opinion = |it| eastward(it).min(5.0);
    let commits = Stage::on_plane(plateau, nothing).commits(2000);
    let sought: Vec<_> = commits
        .iter()
        .filter(|it| it.0.source != Source::Frontier)
        .collect();
    assert!(sought.len() > 20);
    for (hold, now, _) in sought {
        assert!(plateau(hold.target.point()) - plateau(now) >= flat().bar);
    }
}

#[test]
fn settings_outside_the_lawful_ranges_are_refused() {
    type Change = fn(&mut Settings);
    let changes: [(&str, Change); 9] = [
        ("`cap` is 64", |it| it.cap = 64),
        ("`novelty` is 101.0", |it| it.novelty = 101.0),
        ("`bar` is 0.0", |it| it.bar = 0.0),
        ("`veto` is inf", |it| it.veto = f64::INFINITY),
        ("`calibration_weight` is 0.0", |it| {
            it.calibration_weight = 0.0
        }),
        ("`bands[0].leash` is inf", |it| {
            it.bands[0].leash = f64::INFINITY
        }),
        ("`bands[0].leash` is 0.1", |it| {
            it.bands[0].neighbourhood = 0.2
        }),
        ("`bands[0].window` is 0", |it| it.bands[0].window = 0),
        ("`bands[1].window` is 24", |it| it.bands.push(band(2))),
    ];
    for (complaint, change) in changes {
        let mut settings = flat();
        change(&mut settings);
        assert!(refusal(settings.check()).contains(complaint), "{complaint}");
    }
}
