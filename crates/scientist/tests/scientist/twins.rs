//! Scores a mechanism: a scientist lives in yards that have it, and is then asked twin probes.
//!
//! To add one, make a [`Design`] and call [`Design::judge`]. The questions are drawn by themselves,
//! from wherever random walks in twin yards come to differ.

use iga_scientist::{Outcome, Place, Schemas, Scientist, Settings, Sight, Symbol};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::live_in;
use crate::yard::{ACTIONS, BODY, FLOOR, Mechanism, SIDE, SPARE_THINGS, SPARE_TILES, STAR, Yard};

/// The J at which a mechanism counts as learned.
pub const GATE: f64 = 0.7;
/// Markers that are walked on, and markers that are carried.
pub const TILES: [u8; 2] = [SPARE_TILES[0], SPARE_TILES[1]];
pub const THINGS: [u8; 2] = [SPARE_THINGS[0], SPARE_THINGS[1]];
const STEPS: usize = 2048;
const PAIRS: usize = 40;
const INSIDE: usize = SIDE - 2;

/// A mechanism and the yards in which it is met.
pub struct Design {
    pub name: &'static str,
    markers: [u8; 2],
    copies: usize,
    others: &'static [u8],
    mechanism: Mechanism,
}

/// Two yards with the markers exchanged. The question's answer is yes in the first alone.
struct Twins {
    yards: [Yard; 2],
    history: Vec<usize>,
    plan: Vec<usize>,
    place: Place,
    sign: u8,
}

impl Design {
    /// The first of the `markers` works the mechanism, and the second is handled alike but does
    /// nothing. A yard has so many `copies` of each, the `others`, the body and the star.
    pub const fn new(
        name: &'static str,
        markers: [u8; 2],
        copies: usize,
        others: &'static [u8],
        mechanism: Mechanism,
    ) -> Self {
        Self {
            name,
            markers,
            copies,
            others,
            mechanism,
        }
    }

    /// Prints J in each of so many `lives`, and returns the mean.
    pub fn judge(&self, lives: u64) -> f64 {
        let (each, blind): (Vec<_>, Vec<_>) =
            (0..lives).map(|life| self.score(life).into()).unzip();
        let (name, mean) = (self.name, each.iter().sum::<f64>() / lives as f64);
        assert!(
            blind.iter().all(|&it: &f64| it == 0.0),
            "{name}, blind to markers"
        );
        println!("{name:16} J {mean:5.2}, blind 0, by life {each:5.2?}");
        mean
    }

    /// A random yard, and the same with the markers exchanged.
    fn yards(&self, dice: &mut SplitMix64) -> [Yard; 2] {
        let mut signs = [
            &self.markers.repeat(self.copies),
            self.others,
            &[BODY, STAR],
        ]
        .concat();
        signs.resize(INSIDE * INSIDE, FLOOR);
        signs.shuffle(dice);
        let exchange = |&sign: &u8| match self.markers.iter().position(|&it| it == sign) {
            Some(at) => self.markers[1 - at],
            None => sign,
        };
        let exchanged = signs.iter().map(exchange).collect();
        [signs, exchanged].map(|signs| {
            let rows = signs.chunks(INSIDE).map(|it| str::from_utf8(it).unwrap());
            let mut yard = Yard::drawn(&rows.collect::<Vec<_>>());
            yard.mechanism = self.mechanism;
            yard
        })
    }

    /// The sign, for one who cannot tell the markers apart.
    fn blur(&self, sign: u8) -> u8 {
        if sign == self.markers[1] {
            self.markers[0]
        } else {
            sign
        }
    }

    /// Walks at random in twin yards until they differ, and up to two steps more. The plan starts
    /// before they differ, so the history gives nothing away.
    fn twins(&self, dice: &mut SplitMix64) -> Option<Twins> {
        let mut yards = self.yards(dice);
        let (mut now, mut history) = (yards.clone(), Vec::new());
        let seen = |yard: &Yard| yard.sight_in(|it| self.blur(it).into());
        let mut walk = |now: &mut [Yard; 2], dice: &mut SplitMix64| {
            let action = dice.random_range(0..ACTIONS);
            history.push(action);
            now.iter_mut().all(|it| !it.step(action).1).then_some(())
        };
        while seen(&now[0]) == seen(&now[1]) {
            walk(&mut now, dice)?;
        }
        let more = dice.random_range(0..=2);
        (0..more).try_for_each(|_| walk(&mut now, dice))?;
        let plan = history.split_off(
            history
                .len()
                .saturating_sub(more + dice.random_range(1..=6)),
        );

        let cells = (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| Place::Cell { x, y }));
        let (sights, mut questions) = (now.each_ref().map(seen), Vec::new());
        for place in cells.chain([Place::Hand]) {
            let signs = sights.each_ref().map(|it| read(it, place) as u8);
            let differs = |&at: &usize| signs[0] != signs[1] && signs[at] != self.markers[0];
            questions.extend((0..2).filter(differs).map(|at| (place, signs[at], at)));
        }
        let &(place, sign, true_in) = questions.choose(dice)?;
        yards.swap(0, true_in);
        Some(Twins {
            yards,
            history,
            plan,
            place,
            sign,
        })
    }

    /// J in one life, and J when the probes show both markers as one.
    fn score(&self, life: u64) -> [f64; 2] {
        let dice = &mut SplitMix64::seed_from_u64(life);
        let mut deal = Vec::from_iter(0..256);
        deal.shuffle(dice);
        let code = |sign: u8| deal[usize::from(sign)];
        let twins: Vec<_> = (0..).filter_map(|_| self.twins(dice)).take(PAIRS).collect();
        let mut scientist = Scientist::new(Settings::default(), ACTIONS, life).unwrap();
        let yards = (0..).map(|_| self.yards(dice)[0].clone());
        live_in(yards, &mut scientist, STEPS, code, None);
        // Only the printed rules answer.
        let text = scientist.schemas().to_text(&|symbol| symbol.to_string());
        let schemas = Schemas::parse(&text, &|name| name.parse().ok()).unwrap();
        [
            j(&schemas, &twins, code),
            j(&schemas, &twins, |it| code(self.blur(it))),
        ]
    }
}

fn read(sight: &Sight, place: Place) -> Symbol {
    match place {
        Place::Cell { x, y } => sight.top[x * SIDE + y],
        Place::Hand => sight.hand,
    }
}

/// The share of true probes answered yes, minus that share of false ones.
fn j(schemas: &Schemas, twins: &[Twins], code: impl Fn(u8) -> Symbol + Copy) -> f64 {
    let says_yes = |twins: &Twins, member: usize| {
        let mut yard = twins.yards[member].clone();
        let mut forecast = schemas.forecast(&yard.sight_in(code)).unwrap();
        for &action in &twins.history {
            yard.step(action);
            forecast.observe(action, &yard.sight_in(code)).unwrap();
        }
        for &action in &twins.plan {
            yard.step(action);
        }
        let is_true = read(&yard.sight(), twins.place) == Symbol::from(twins.sign);
        assert_eq!(is_true, member == 0, "twins have opposite answers");
        let outcome = Outcome::Shows(twins.place, code(twins.sign));
        f64::from(forecast.chance(&twins.plan, outcome).unwrap() > 0.5)
    };
    let margins = twins.iter().map(|it| says_yes(it, 0) - says_yes(it, 1));
    margins.sum::<f64>() / twins.len() as f64
}
