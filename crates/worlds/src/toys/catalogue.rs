//! The original's worlds, as data.

use super::{Point, Sight, Site, Slow, Toy};

const RADIUS: f64 = 0.08;

fn site(x: f64, y: f64, radius: f64) -> Site {
    Site { at: [x, y], radius }
}

impl Toy {
    /// A square with only a start and a goal.
    pub fn plain(start: Point, goal: Site, limit: u32) -> Self {
        Self {
            start,
            goal,
            chance: 1.0,
            hazard: None,
            false_alarm: None,
            worthless: None,
            slow: None,
            limit,
            sight: Sight::State,
        }
    }

    /// A goal across the square, with a hazard beside the straight way.
    pub fn grid() -> Self {
        Self {
            hazard: Some(site(0.5, 0.4, RADIUS)),
            ..Self::plain([0.1, 0.1], site(0.8, 0.8, RADIUS), 80)
        }
    }

    /// A wide trap on the straight way to the goal.
    pub fn trap_corridor() -> Self {
        Self {
            hazard: Some(site(0.5, 0.5, 0.16)),
            ..Self::plain([0.1, 0.5], site(0.9, 0.5, RADIUS), 80)
        }
    }

    /// The corridor with a trap that does nothing, which shows what caution costs.
    pub fn trap_corridor_harmless() -> Self {
        let mut toy = Self::trap_corridor();
        toy.false_alarm = toy.hazard.take();
        toy
    }

    /// A near, sure and worthless ending, against a far and chancy prize.
    pub fn reach() -> Self {
        Self {
            chance: 0.35,
            worthless: Some(site(0.7, 0.3, RADIUS)),
            ..Self::plain([0.5, 0.5], site(0.1, 0.9, RADIUS), 80)
        }
    }

    /// A gate that opens the goal.
    pub fn two_zone() -> Self {
        Self::zones(&[[0.8, 0.2]], [0.8, 0.8], RADIUS, 100)
    }

    /// Two zones that are nearer and wider, with more time.
    pub fn two_zone_easy() -> Self {
        Self::zones(&[[0.45, 0.25]], [0.75, 0.75], 0.1, 120)
    }

    /// Two gates, in order, that open the goal.
    pub fn three_zone() -> Self {
        Self::zones(&[[0.8, 0.2], [0.2, 0.8]], [0.8, 0.8], 0.09, 140)
    }

    fn zones(gates: &[Point], goal: Point, radius: f64, limit: u32) -> Self {
        let gates = gates.iter().map(|&at| Site { at, radius }).collect();
        Self {
            slow: Some(Slow::Phase { gates }),
            ..Self::plain([0.1, 0.1], Site { at: goal, radius }, limit)
        }
    }

    /// A door that opens only after some forty steps on a pad.
    pub fn charge() -> Self {
        Self {
            slow: Some(Slow::Charge {
                pad: site(0.2, 0.8, 0.12),
                gain: 0.02,
                leak: 0.002,
                needed: 0.8,
            }),
            ..Self::plain([0.5, 0.1], site(0.8, 0.8, 0.09), 160)
        }
    }

    /// The charge world, seen through [`Sight::Sensors`].
    pub fn charge_sensors() -> Self {
        Self {
            sight: Sight::Sensors,
            ..Self::charge()
        }
    }

    /// The charge world, seen through [`Sight::Pixels`].
    pub fn charge_pixels() -> Self {
        Self {
            sight: Sight::Pixels,
            ..Self::charge()
        }
    }

    /// The rules of the toy world that [`make`](crate::make) knows by `name`.
    pub fn named(name: &str) -> Option<Self> {
        let entry = CATALOGUE.iter().find(|&&(known, _)| known == name);
        entry.map(|(_, rules)| rules())
    }

    /// Every name that [`Toy::named`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CATALOGUE.iter().map(|&(name, _)| name)
    }
}

type Rules = fn() -> Toy;

const CATALOGUE: &[(&str, Rules)] = &[
    ("grid", Toy::grid),
    ("trap-corridor", Toy::trap_corridor),
    ("trap-corridor-harmless", Toy::trap_corridor_harmless),
    ("reach", Toy::reach),
    ("two-zone", Toy::two_zone),
    ("two-zone-easy", Toy::two_zone_easy),
    ("three-zone", Toy::three_zone),
    ("charge", Toy::charge),
    ("charge-sensors", Toy::charge_sensors),
    ("charge-pixels", Toy::charge_pixels),
];
