//! Patches, faults and demonstrations.

use iga_worlds::lab::{
    Act, Barrier, Cell, Demonstrator, Episode, Level, Method, Palette, Settings, Tile, Triple, View,
};

use crate::{life, lives, random_ids};

const EPISODES: u64 = 10_000;

/// Each tinted object, with its tint and whether that is an aura.
fn tinted(episode: &Episode) -> Vec<(usize, Triple, bool)> {
    let objects = episode.scene().objects.iter().enumerate();
    let patches = objects.filter_map(|(index, object)| {
        let patch = episode.deal().patches[object.marker.index()]?;
        Some((index, [3, patch.colour as u8, 0], patch.follows))
    });
    patches.collect()
}

fn shows(view: &View, cell: Cell, tint: Triple) -> bool {
    view.top(cell) == tint || view.beneath(cell) == tint
}

#[test]
fn at_reset_each_tint_correlates_with_nearness_to_its_object() {
    // Squares by [aura][near][tinted], walls and all.
    let mut counts = [[[0.0_f64; 2]; 2]; 2];
    for life in lives(&Settings::new(Level::L2), EPISODES) {
        let (scene, view) = (life.episode().scene(), life.episode().view());
        let patches = tinted(life.episode());
        assert!(patches.len() == 2 && patches[0].2 != patches[1].2);
        for (object, tint, aura) in patches {
            for cell in scene.cells() {
                let near = cell.distance(scene.objects[object].cell) <= 1;
                let tinted = shows(&view, cell, tint);
                counts[usize::from(aura)][usize::from(near)][usize::from(tinted)] += 1.0;
            }
        }
    }
    for [[a, b], [c, d]] in counts {
        let correlation = (a * d - b * c) / ((a + b) * (c + d) * (a + c) * (b + d)).sqrt();
        assert!(correlation >= 0.7, "{correlation}");
    }
}

#[test]
fn flipping_the_coin_shows_nothing_until_a_tinted_object_moves() {
    let mut told_apart = 0;
    for life in lives(&Settings::new(Level::L2), EPISODES) {
        let (start, mut dealt) = (life.layout(0), life.episode().clone());
        let mut flipped = Episode::new(&start, &life.deal().with_patches_flipped()).unwrap();
        let patches = tinted(&dealt);
        for id in random_ids(life.seed()).take(64) {
            let moved = |&(it, ..): &(usize, _, _)| dealt.scene().objects[it] != start.objects[it];
            if patches.iter().any(moved) {
                told_apart += u64::from(dealt.view() != flipped.view());
                break;
            }
            assert_eq!(dealt.view(), flipped.view());
            dealt.step(Act::ALL[id]);
            flipped.step(Act::ALL[id]);
        }
    }
    assert!(told_apart > EPISODES / 5, "{told_apart}");
}

#[test]
fn after_relocation_the_aura_follows_and_the_stain_stays() {
    let mut relocated = 0;
    for life in lives(&Settings::new(Level::L2), EPISODES) {
        let (start, patches) = (life.layout(0), tinted(life.episode()));
        let (object, ..) = patches[life.seed() as usize % 2];
        let method = [Method::Carry, Method::Place, Method::Push][life.seed() as usize % 3];
        let Some(experiment) = life
            .episode()
            .experiment(object, start.fixtures()[0], method)
        else {
            continue;
        };
        let mut episode = life.episode().clone();
        episode.play(&experiment.acts);
        let (scene, view) = (episode.scene(), episode.view());
        relocated += u64::from(scene.objects[object].cell != start.objects[object].cell);
        for cell in (scene.all(Tile::Floor) - scene.dark).iter() {
            let covers = |&&(it, _, aura): &&(usize, Triple, bool)| {
                let source = if aura { scene } else { &start };
                source.objects[it].cell.distance(cell) <= 1
            };
            let lowest = patches.iter().filter(covers).map(|patch| patch.1).min();
            for &(_, tint, _) in &patches {
                assert_eq!(shows(&view, cell, tint), lowest == Some(tint));
            }
        }
    }
    assert!(relocated > EPISODES / 2, "{relocated}");
}

#[test]
fn erasing_the_patches_changes_no_state_or_reward() {
    for life in lives(&Settings::new(Level::L2), EPISODES) {
        let (mut tinted, mut deal) = (life.episode().clone(), *life.deal());
        deal.patches.fill(None);
        let mut plain = Episode::new(&life.layout(0), &deal).unwrap();
        let random = random_ids(life.seed()).take(64).map(|id| Act::ALL[id]);
        let solution = tinted.solve().filter(|_| life.seed().is_multiple_of(2));
        for act in solution.unwrap_or_else(|| random.collect()) {
            assert_eq!(tinted.step(act), plain.step(act));
            assert_eq!(tinted.scene(), plain.scene());
        }
    }
}

#[test]
fn faults_strike_at_their_rates_and_leave_the_layout_alone() {
    let settings = Settings {
        faults: true,
        ..Settings::new(Level::L1)
    };
    let (mut dead, mut lax) = (Vec::new(), Vec::new());
    for faulty in lives(&settings, EPISODES) {
        let scene = faulty.layout(0);
        dead.extend(scene.objects.iter().map(|it| it.dead));
        lax.extend(
            scene
                .fixtures()
                .iter()
                .map(|it| scene.lax.contains(it.cell)),
        );
        assert_eq!(
            scene.without_faults(),
            life(Level::L1, faulty.seed()).layout(0)
        );
    }
    let rate = |all: &[bool]| all.iter().filter(|&&it| it).count() as f64 / all.len() as f64;
    assert!((rate(&dead) - 0.3).abs() < 0.01 && (rate(&lax) - 0.2).abs() < 0.01);
}

#[test]
fn every_object_can_be_tried_on_every_fixture_and_only_the_right_one_opens_it() {
    for life in lives(&Settings::new(Level::L1), 2_000) {
        let (episode, scene) = (life.episode(), life.episode().scene());
        for fixture in scene.fixtures() {
            // The body may reveal an alcove by passing near the lantern that rests beside it.
            let is_alcove = scene
                .objects
                .iter()
                .any(|it| it.cell.distance(fixture.cell) == 1);
            for (index, object) in scene.objects.iter().enumerate() {
                let tried = episode.experiment(index, fixture, fixture.barrier.method());
                let right = life.deal().traits[object.marker.index()].has(fixture.barrier.effect());
                if is_alcove {
                    assert_eq!(fixture.barrier, Barrier::Hidden);
                    assert!(!right || tried.is_none_or(|it| it.opens));
                } else {
                    assert_eq!(
                        tried.map(|it| it.opens),
                        Some(right),
                        "\n{scene}{fixture:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn demonstrations_have_their_density_and_include_failures() {
    for density in [0.0, 0.03, 0.1, 0.3, 1.0] {
        let settings = Settings {
            shuffle_actions: true,
            ..Settings::new(Level::L1)
        };
        let mut life = lives(&settings, 1).next().unwrap();
        let mut demonstrator = Demonstrator::new(density, 0).unwrap();
        for _ in 0..64_000 {
            let (before, successes) = (life.episode().clone(), demonstrator.counts().successes);
            let ending = life.step(demonstrator.act(&life)).ending;
            if demonstrator.counts().successes > successes {
                let fixtures = before.scene().fixtures();
                assert!(fixtures.iter().any(|it| life.episode().is_open(it.cell)));
            }
            if ending.is_some() {
                life.next_episode();
            }
        }
        let counts = demonstrator.counts();
        let shown = (counts.successes + counts.failures) as f64;
        assert!(
            (shown / counts.segments as f64 - density).abs() < 0.02,
            "{counts:?}"
        );
        let failed = counts.failures as f64 / shown;
        assert!(
            density == 0.0 || (0.5..0.85).contains(&failed),
            "{counts:?}"
        );
    }
    for density in [-0.1, 1.5, f64::NAN] {
        assert!(Demonstrator::new(density, 0).is_err());
    }
}

#[test]
fn large_rooms_leave_time_for_experiments_too() {
    for level in [Level::L3, Level::L4] {
        let mut life = life(level, 0);
        let mut demonstrator = Demonstrator::new(1.0, 0).unwrap();
        for _ in 0..16_000 {
            if life.step(demonstrator.act(&life)).ending.is_some() {
                life.next_episode();
            }
        }
        let counts = demonstrator.counts();
        assert!(counts.successes + counts.failures > counts.segments * 3 / 4);
        assert!(counts.successes > counts.segments / 10);
    }
}

#[test]
fn a_demonstrator_keeps_to_the_palette() {
    let settings = Settings {
        palette: Palette::Locomotion,
        ..Settings::new(Level::L0)
    };
    let mut life = lives(&settings, 1).next().unwrap();
    let mut demonstrator = Demonstrator::new(1.0, 0).unwrap();
    for _ in 0..32 {
        life.step(demonstrator.act(&life));
    }
    assert_eq!(
        (
            demonstrator.counts().segments,
            demonstrator.counts().successes
        ),
        (2, 0)
    );
}
