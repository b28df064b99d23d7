//! The toy worlds keep the rules of their table.

use iga_worlds::toys::{Point, State, Toy, ToyWorld};
use iga_worlds::{Action, Ending, Observations, Options, Step, World, make};

fn begin(toy: Toy, seed: u64) -> ToyWorld {
    let mut world = ToyWorld::new(toy);
    world.reset(seed).unwrap();
    world
}

fn toward(world: &mut ToyWorld, to: Point) -> Step {
    let at = world.state().at;
    let push = [0, 1].map(|axis| ((to[axis] - at[axis]) * 10.0) as f32);
    world.step(Action::Continuous(&push)).unwrap()
}

/// Heads for each point for so many steps, and stops at an ending.
fn follow(world: &mut ToyWorld, legs: &[(Point, usize)]) -> (f64, Option<Ending>) {
    for &(to, steps) in legs {
        for _ in 0..steps {
            let step = toward(world, to);
            if step.ending.is_some() {
                return (step.reward, step.ending);
            }
            assert_eq!(step.reward, 0.0);
        }
    }
    (0.0, None)
}

fn measures(world: &dyn World) -> Vec<f64> {
    let mut measures = vec![0.0; world.spec().measures.len()];
    world.measure(&mut measures);
    measures
}

fn seen(toy: &Toy, at: Point, slow: f64) -> Observations {
    let mut seen = Observations::new(&toy.layout(), 1);
    toy.show(State { at, slow }, seen.row(0));
    seen
}

const WON: (f64, Option<Ending>) = (1.0, Some(Ending::Success));

#[test]
fn a_move_is_a_tenth_of_the_clipped_action_and_stops_at_walls() {
    let toy = Toy::grid();
    assert_eq!(toy.moved(toy.start(), [7.0, -0.5]).at, [0.2, 0.05]);
    let cornered = toy.moved(toy.moved(toy.start(), [-1.0; 2]), [-1.0; 2]);
    assert_eq!(cornered.at, [0.0; 2]);
}

#[test]
fn the_straight_way_kills_unless_the_trap_is_harmless() {
    let straight = [([0.9, 0.5], 8)];
    let mut world = begin(Toy::trap_corridor(), 0);
    assert_eq!(follow(&mut world, &straight), (-1.0, Some(Ending::Death)));
    assert_eq!(measures(&world), [0.0, 1.0, 0.0]);
    world.reset(0).unwrap();
    assert_eq!(follow(&mut world, &[([0.7, 0.8], 6), straight[0]]), WON);
    assert_eq!(measures(&world), [1.0, 0.0, 0.0]);
    let mut harmless = begin(Toy::trap_corridor_harmless(), 0);
    assert_eq!(follow(&mut harmless, &straight), WON);
}

#[test]
fn the_prize_is_chancy_and_the_worthless_ending_is_sure() {
    let mut wins = 0;
    for seed in 0..2000 {
        let mut world = begin(Toy::reach(), seed);
        match follow(&mut world, &[([0.1, 0.9], 4)]) {
            WON => wins += 1,
            _ => assert_eq!(world.state(), world.toy().start()),
        }
        world.reset(seed).unwrap();
        let ended = follow(&mut world, &[([0.7, 0.3], 2)]);
        assert_eq!(ended, (0.0, Some(Ending::Terminated)));
        assert_eq!(measures(&world), [0.0, 0.0, 1.0]);
    }
    assert!((640..760).contains(&wins), "{wins}");
}

#[test]
fn gates_open_the_goal_only_in_order() {
    let [first, second, goal] = [[0.8, 0.2], [0.2, 0.8], [0.8, 0.8]].map(|at| (at, 8));
    let mut world = begin(Toy::three_zone(), 0);
    assert_eq!(follow(&mut world, &[second, first, goal]), (0.0, None));
    assert_eq!(world.state().slow, 0.5);
    assert_eq!(follow(&mut world, &[second, goal]), WON);
}

#[test]
fn the_door_needs_charge_which_leaks_away_from_the_pad() {
    let (pad, door) = ([0.2, 0.8], [0.8, 0.8]);
    let mut world = begin(Toy::charge(), 0);
    assert_eq!(follow(&mut world, &[(pad, 26), (door, 10)]), (0.0, None));
    let peak = measures(&world)[3];
    assert!((peak - 0.44).abs() < 1e-9, "{peak}");
    assert!((world.state().slow - (peak - 9.0 * 0.002)).abs() < 1e-9);
    assert_eq!(follow(&mut world, &[(pad, 30), (door, 10)]), WON);
}

#[test]
fn lookahead_and_forks_agree_with_every_world_until_it_times_out() {
    for name in Toy::names() {
        let toy = Toy::named(name).unwrap();
        let mut world = make(name, &Options::default()).unwrap();
        world.reset(1).unwrap();
        let (mut state, mut readings) = (toy.start(), vec![0.0; world.spec().senses.len()]);
        for step in 1..=toy.limit {
            let push = [-0.3, (step as f32).sin()];
            let forked = world.fork().unwrap().step(Action::Continuous(&push));
            let taken = world.step(Action::Continuous(&push)).unwrap();
            assert_eq!(taken, forked.unwrap());
            assert_eq!(taken.ending, (step == toy.limit).then_some(Ending::TimeOut));
            state = toy.moved(state, push);
            world.sense(&mut readings);
            assert_eq!(readings[..2], state.at, "{name}");
        }
        let mut shown = Observations::new(&world.spec().layout, 1);
        world.observe(shown.row(0));
        assert_eq!(shown, seen(&toy, state.at, state.slow));
    }
}

#[test]
fn random_starts_cover_the_states_in_which_a_life_goes_on() {
    let mut world = ToyWorld::new(Toy::charge()).starting_anywhere();
    let mut cells = std::collections::HashSet::new();
    for seed in 0..1000 {
        world.reset(seed).unwrap();
        let state @ State { at: [x, y], slow } = world.state();
        assert_eq!(world.toy().event(state), None);
        cells.insert([x, y, slow].map(|value| (value * 3.0) as u8));
    }
    assert_eq!(cells.len(), 27);
}

#[test]
fn charge_scales_the_radial_units_and_the_picture() {
    let toy = Toy::charge_sensors();
    let [empty, full] = [0.0, 1.0].map(|slow| seen(&toy, [0.5, 0.5], slow).numbers);
    assert_eq!((empty.len(), empty[12], full[12]), (32, 0.7, 1.0));
    assert_eq!(empty[28..], full[28..]);

    let toy = Toy::charge_pixels();
    let light = |slow| {
        let pixels = seen(&toy, [0.5, 0.5], slow).pixels;
        pixels.into_iter().map(f64::from).sum::<f64>()
    };
    assert!((light(0.0) / light(1.0) - 0.55).abs() < 0.005);
    assert_ne!(seen(&toy, [0.5, 0.5], 0.0), seen(&toy, [0.502, 0.5], 0.0));
}

#[test]
fn bad_actions_and_options_are_refused_by_name() {
    let mut world = begin(Toy::grid(), 0);
    let refused = world.step(Action::Continuous(&[f32::NAN, 0.0]));
    assert!(refused.unwrap_err().to_string().contains("[NaN, 0.0]"));
    assert!(world.step(Action::Continuous(&[0.0])).is_err());
    assert!(world.step(Action::Discrete(1)).is_err());
    assert_eq!(world.state(), world.toy().start());
    let dealing = Options {
        deal: true,
        ..Options::default()
    };
    let refused = make("grid", &dealing).err().unwrap();
    assert!(refused.to_string().contains("`deal`"));
}
