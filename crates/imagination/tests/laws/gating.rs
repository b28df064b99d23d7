//! What imagination may choose, and what may teach it.

use iga_imagination::{Agent, Closure, Lookout, Preset, Register, Sighting};

use super::*;

#[test]
fn scaling_imagination_a_millionfold_changes_no_pay() {
    // A root fills every bit, so adding the claim and taking it away again would show.
    let heads = plane(|it| eastward(it).sqrt(), nothing).heads;
    let now = perceived(&[0.123, 0.456]);
    let read = |size: f32| heads.read(&now, &Imagined::new([size, -size])).unwrap();
    assert_eq!(read(1e6).without_claim(), read(0.0).without_claim());
    assert!(read(1e6).total() > 1e5);

    let pays = |size: f64| {
        let heads = Heads::new(eastward, nothing, [&[-size, size], &[0.0; 2]]).unwrap();
        let frozen = Frozen {
            heads,
            ..plane(nothing, nothing)
        };
        let mut pays = Vec::new();
        let mut stage = Stage::new(frozen, flat(), Puppet::at(&[0.0; 2]));
        stage.wander(70, 0.1, |_, step| pays.push(step.reward));
        assert!(stage.measure("arrivals") > 0.0);
        pays
    };
    assert_eq!(pays(1e6), pays(0.0));
}

#[test]
fn ranking_turns_toward_whichever_peak_is_nearer() {
    let peaks: Opinion = |it| f64::from(1.0 - (it[0].abs() - 1.0).abs()).max(0.0);
    for side in [-1.0, 1.0] {
        let stage = Stage::new(
            plane(peaks, nothing),
            flat(),
            Puppet::at(&[0.5 * side, 0.0]),
        );
        assert!(side * stage.held(0).unwrap().target.point()[0] > 0.55);
    }
}

#[test]
fn the_candidate_of_most_value_wins() {
    // Every step clears the bar, and the claims favour the longest. The hill's top is at 0.2.
    let hill: Opinion = |it| f64::from(1.0 - (it[0] - 0.2).abs()).max(0.0);
    let mut settings = flat();
    settings.bands[0].leash = 1.0;
    settings.bands[0].gradient_steps = vec![0.1, 0.2, 0.3];
    let stage = Stage::new(plane(hill, nothing), settings, Puppet::at(&[0.0; 2]));
    assert_eq!(stage.held(0).unwrap().target.point(), [0.2, 0.0]);
}

#[test]
fn an_iou_is_dropped_unpaid_however_its_hold_closes() {
    let [origin, there] = [[0.0; 2], [1.0, 0.0]].map(|it| perceived(&it));
    for (end, closure, due) in [
        (&there, Closure::Arrived, 1.0),
        (&origin, Closure::TimedOut, 0.0),
    ] {
        let mut register = Register::new(
            &Band {
                window: 1,
                ..band(2)
            },
            0,
        );
        register.commit(hold(there.point()), &origin).unwrap();
        assert!(register.hold().unwrap().iou.amount() > 0.1);
        let (pay, closed) = register.advance(&origin, end);
        assert_eq!((pay.amount(), closed.unwrap().closure), (due, closure));
        assert_eq!(register.hold(), None);
    }
}

/// Sees the ground east of the origin as this dangerous.
struct Watch(f64);

impl Lookout for Watch {
    fn look(&self, _: &dyn World, _: &Perceived) -> Result<Vec<Sighting>, WorldError> {
        let (at, radius, danger) = (vec![0.2, 0.0], 0.15, self.0);
        Ok(vec![Sighting { at, radius, danger }])
    }
}

#[test]
fn a_veto_pays_nothing_and_a_view_from_afar_overrules_it_either_way() {
    let rich: Opinion = |it| 100.0 * eastward(it);
    let alarm: Opinion = |it| f64::from(it[0] > 0.05);
    for (bad, seen, is_held) in [
        (alarm, None, false),
        (alarm, Some(0.0), true),
        (nothing, None, true),
        (nothing, Some(1.0), false),
    ] {
        let lookout = seen.map(|danger| Arc::new(Watch(danger)) as _);
        let frozen = Frozen {
            lookout,
            ..plane(rich, bad)
        };
        let mut stage = Stage::new(frozen, flat(), Puppet::at(&[0.0; 2]));
        assert_eq!(stage.push(&[0.0; 2]).reward, 50.0);
        assert_eq!(stage.held(0).is_some(), is_held);
        assert_eq!(stage.measure("vetoes") == 0.0, is_held);
    }
}

/// An agent trained in a world that carries it east whatever it does.
fn carried(frozen: Frozen, progress_weight: f64) -> Agent {
    let mut settings = flat();
    settings.bands[0].weight = progress_weight;
    let world = Puppet {
        drift: Some(vec![0.03, 0.0]),
        ..Puppet::at(&[0.0; 2])
    };
    let worlds = world.copies(settings.learner.worlds);
    let mut agent = Agent::new(worlds, frozen, settings, 0, 20_000).unwrap();
    while !agent.is_done() {
        agent.iterate().unwrap();
    }
    agent
}

fn proposal(agent: &Agent) -> Vec<f32> {
    agent
        .mind()
        .proposal(&perceived(&[1.0, 0.0]))
        .unwrap()
        .point()
        .into()
}

#[test]
fn progress_trains_the_policy_and_never_the_proposer_or_the_ranking() {
    let [light, heavy] = [0.01, 100.0].map(|weight| carried(plane(eastward, nothing), weight));
    assert_ne!(light.trained().policy(), heavy.trained().policy());
    assert_ne!(proposal(&light), [1.0, 0.0]);
    assert_eq!(proposal(&light), proposal(&heavy));
    let [light, heavy] = [light, heavy]
        .map(|agent| Stage::of(agent.mind().clone(), Puppet::at(&[0.0; 2])).commits(500));
    assert!(light.len() > 10);
    assert_eq!(light, heavy);
}

#[test]
fn the_proposer_learns_from_realised_value_and_from_calibration() {
    let trained = |weights: [f64; 2]| {
        let heads = Heads::new(eastward, nothing, [&weights, &[0.0; 2]]).unwrap();
        proposal(&carried(
            Frozen {
                heads,
                ..plane(nothing, nothing)
            },
            1.0,
        ))
    };
    // With no claims there is only the pull of arrivals that gained, which lie east.
    let [x, y] = trained([0.0; 2])[..] else {
        unreachable!()
    };
    assert!(x > 1.1 && y.abs() < 0.05, "{x}, {y}");
    // A claim that reads y falls short of the value realised, until y rises.
    assert!(trained([0.0, 1.0])[1] > 0.1);
}

#[test]
fn gradient_steps_swing_from_the_pad_to_the_door_as_charge_fills() {
    let preset = Preset::named("charge").unwrap();
    for (charge, side) in [(0.1, -1.0), (0.9, 1.0)] {
        let world = Puppet::at(&[0.5, 0.7, charge]);
        let stage = Stage::new(preset.frozen.clone(), preset.settings.clone(), world);
        let hold = stage.held(0).unwrap();
        let x = Preset::linear(&preset.toy).decode(hold.target.point())[0];
        assert!(
            hold.source == Source::Gradient && side * (x - 0.5) > 0.03,
            "{x}"
        );
    }
}
