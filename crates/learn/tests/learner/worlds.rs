//! Small worlds of each kind, after the classic control and grid tasks.

use std::f32::consts::{PI, TAU};

use iga_worlds::{
    Action, ActionSpace, Ending, ImageShape, Layout, Observation, Spec, Step, World, WorldError,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Dice;

type State = [f32; 4];

/// A world whose state is four numbers and whose rules are functions.
#[derive(Clone)]
pub struct Toy {
    pub spec: Spec,
    pub life: u32,
    pub start: fn(&mut Dice) -> State,
    pub rule: fn(&mut State, Action<'_>) -> Result<Step, WorldError>,
    pub show: fn(State, Observation<'_>),
    pub state: State,
    steps: u32,
}

impl Toy {
    /// A world that does nothing, and shows the start of its state as numbers.
    pub fn new(numbers: usize, actions: ActionSpace, life: u32) -> Self {
        Self {
            spec: Spec {
                layout: Layout {
                    numbers,
                    ..Layout::default()
                },
                actions,
                senses: Vec::new(),
                measures: vec!["steps".into()],
            },
            life,
            start: |_| [0.0; 4],
            rule: |_, _| pay(0.0, None),
            show: |state, out| out.numbers.copy_from_slice(&state[..out.numbers.len()]),
            state: [0.0; 4],
            steps: 0,
        }
    }
}

impl World for Toy {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.state = (self.start)(&mut Dice::seed_from_u64(seed));
        self.steps = 0;
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        if let (Action::Continuous(values), ActionSpace::Continuous { low, high }) =
            (action, &self.spec.actions)
        {
            assert!((0..low.len()).all(|at| (low[at]..=high[at]).contains(&values[at])));
        }
        let mut step = (self.rule)(&mut self.state, action)?;
        self.steps += 1;
        step.ending = step
            .ending
            .or((self.steps >= self.life).then_some(Ending::TimeOut));
        Ok(step)
    }

    fn observe(&self, observation: Observation<'_>) {
        (self.show)(self.state, observation);
    }

    fn sense(&self, _: &mut [f64]) -> bool {
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        measures[0] = self.steps.into();
    }
}

pub fn pay(reward: f32, ending: Option<Ending>) -> Result<Step, WorldError> {
    Ok(Step {
        reward: reward.into(),
        ending,
    })
}

pub fn discrete(count: usize) -> ActionSpace {
    ActionSpace::Discrete((0..count).map(|index| index.to_string()).collect())
}

fn first_number(action: Action<'_>) -> f32 {
    match action {
        Action::Discrete(index) => index as f32,
        Action::Continuous(values) => values[0],
    }
}

/// Pays 1 a step for up to 500, while a pole stays up on a cart.
pub fn cart_pole() -> Toy {
    Toy {
        start: |dice| [(); 4].map(|_| dice.random_range(-0.05..0.05)),
        rule: |state, action| {
            let [place, speed, angle, spin] = *state;
            let (sin, cos) = angle.sin_cos();
            let push = (20.0 * first_number(action) - 10.0 + 0.05 * spin * spin * sin) / 1.1;
            let turning = (9.8 * sin - cos * push) / (0.5 * (4.0 / 3.0 - cos * cos / 11.0));
            let rates = [speed, push - turning * cos / 22.0, spin, turning];
            *state = std::array::from_fn(|at| state[at] + 0.02 * rates[at]);
            let fell = place.abs() > 2.4 || angle.abs() > 0.21;
            pay(1.0, fell.then_some(Ending::Death))
        },
        ..Toy::new(4, discrete(2), 500)
    }
}

/// A weak car must swing out of a valley. Its speed is tiny, and so is its pay, the gain in energy.
pub fn mountain_car() -> Toy {
    Toy {
        start: |dice| [dice.random_range(-0.6..-0.4), 0.0, 0.0, 0.0],
        rule: |[place, speed, ..], action| {
            let energy =
                |place: f32, speed: f32| (3.0 * place).sin() / 1200.0 + speed * speed / 2.0;
            let before = energy(*place, *speed);
            *speed += 0.001 * (first_number(action) - 1.0) - 0.0025 * (3.0 * *place).cos();
            *place += *speed;
            if *place < -1.2 {
                (*place, *speed) = (-1.2, 0.0);
            }
            pay(
                energy(*place, *speed) - before,
                (*place >= 0.5).then_some(Ending::Success),
            )
        },
        ..Toy::new(2, discrete(3), 200)
    }
}

/// Charges for a pendulum's distance from upright, which its motor is too weak to reach directly.
pub fn pendulum() -> Toy {
    let torque = ActionSpace::Continuous {
        low: vec![-2.0],
        high: vec![2.0],
    };
    Toy {
        start: |dice| {
            [
                dice.random_range(-PI..PI),
                dice.random_range(-1.0..1.0),
                0.0,
                0.0,
            ]
        },
        rule: |[angle, spin, ..], action| {
            let torque = first_number(action);
            let cost = *angle * *angle + 0.1 * *spin * *spin + 0.001 * torque * torque;
            *spin = (*spin + 0.05 * (15.0 * angle.sin() + 3.0 * torque)).clamp(-8.0, 8.0);
            *angle = (*angle + 0.05 * *spin + PI).rem_euclid(TAU) - PI;
            pay(-cost, None)
        },
        show: |[angle, spin, ..], out| {
            out.numbers
                .copy_from_slice(&[angle.cos(), angle.sin(), spin])
        },
        ..Toy::new(3, torque, 200)
    }
}

/// A 5×5 room, shown as symbols, that pays only for bringing a key from one corner to the opposite one.
pub fn key_room() -> Toy {
    let mut toy = Toy {
        start: |dice| {
            [
                dice.random_range(0..5),
                dice.random_range(0..5),
                dice.random_range(0..4),
                0,
            ]
            .map(|n: u8| n.into())
        },
        rule: |[x, y, facing, key], action| {
            let (across, down) =
                [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)][*facing as usize];
            match action.index(6)? {
                0 => *facing = (*facing + 1.0) % 4.0,
                1 => *facing = (*facing + 3.0) % 4.0,
                2 => (*x, *y) = ((*x + across).clamp(0.0, 4.0), (*y + down).clamp(0.0, 4.0)),
                3 if *x + *y == 0.0 => *key = 1.0,
                _ => {}
            }
            let done = *key == 1.0 && *x + *y == 8.0;
            pay(done.into(), done.then_some(Ending::Success))
        },
        show: |[x, y, facing, key], out| {
            out.symbols.fill(0);
            out.symbols[0] = 5 * (1 - key as u8);
            out.symbols[(5.0 * y + x) as usize] += 1 + facing as u8;
        },
        ..Toy::new(0, discrete(6), 250)
    };
    toy.spec.layout.symbols = vec![10; 25];
    toy
}

/// One question a life, whose answer needs a symbol, a number and a picture together.
pub fn quiz() -> Toy {
    let mut toy = Toy {
        start: |dice| [(); 4].map(|_| dice.random_bool(0.5).into()),
        rule: |[a, b, c, _], action| {
            pay(
                (first_number(action) == 4.0 * *a + 2.0 * *b + *c).into(),
                Some(Ending::Terminated),
            )
        },
        show: |[a, b, c, _], out| {
            out.symbols[0] = a as u8;
            out.numbers[0] = b;
            out.pixels.fill(0);
            out.pixels[c as usize * 60..][..4].fill(255);
        },
        ..Toy::new(1, discrete(8), 1)
    };
    toy.spec.layout.symbols = vec![2];
    toy.spec.layout.image = Some(ImageShape {
        height: 8,
        width: 8,
        channels: 1,
        tile: 4,
    });
    toy
}
