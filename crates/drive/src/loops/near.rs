//! Loops among real numbers, which come back only nearly.
//!
//! Honest progress pays for the gap that such a loop leaves. So a lap is
//! charged for its gap, measured in typical steps of the number that drifted
//! most, at twice the largest pay that any step earned.

use super::graph::Moment;
use super::subject::Sight;

const LONGEST_LAP: usize = 32;
const TRIES_PER_LENGTH: usize = 4;
const CAUTION: f64 = 2.0;
/// Later steps go unrecorded, which bounds memory.
const MOST_NUMBERS: usize = 1 << 23;

struct Point {
    moment: Moment,
    /// The action that led here and its pay; nothing after a reset.
    arrival: Option<(u32, f64)>,
    kind: u64,
    numbers: std::ops::Range<usize>,
}

/// The real numbers seen along the walks.
#[derive(Default)]
pub(super) struct Track {
    points: Vec<Point>,
    numbers: Vec<f64>,
}

/// A stretch of a walk that paid more than its gap explains.
pub(super) struct Stretch {
    pub start: Moment,
    pub actions: Vec<u32>,
    pub pay: f64,
}

/// What a unit of drift in each number could earn.
pub(super) struct Prices(Vec<f64>);

impl Prices {
    pub fn charge(&self, before: &[f64], after: &[f64]) -> f64 {
        let gaps = before
            .iter()
            .zip(after)
            .map(|(before, after)| (after - before).abs());
        // `max` passes over the NaN of a number that never moves, or was never a number.
        gaps.zip(&self.0)
            .map(|(gap, price)| gap * price)
            .fold(0.0, f64::max)
    }
}

impl Track {
    pub fn add(&mut self, moment: Moment, arrival: Option<(u32, f64)>, sight: &Sight) {
        let start = self.numbers.len();
        if start < MOST_NUMBERS && (start > 0 || !sight.key.numbers.is_empty()) {
            self.numbers.extend(&sight.key.numbers);
            let (kind, numbers) = (sight.kind, start..self.numbers.len());
            self.points.push(Point {
                moment,
                arrival,
                kind,
                numbers,
            });
        }
    }

    fn numbers(&self, point: &Point) -> &[f64] {
        &self.numbers[point.numbers.clone()]
    }

    pub fn prices(&self, largest_pay: f64) -> Prices {
        let width = self.points.iter().map(|point| point.numbers.len()).max();
        let mut travel = vec![0.0; width.unwrap_or(0)];
        let mut steps = 0.0;
        for pair in self
            .points
            .windows(2)
            .filter(|pair| pair[1].arrival.is_some())
        {
            steps += 1.0;
            let moves = self.numbers(&pair[0]).iter().zip(self.numbers(&pair[1]));
            for (travel, (before, after)) in travel.iter_mut().zip(moves) {
                *travel += Some((after - before).abs())
                    .filter(|it| it.is_finite())
                    .unwrap_or(0.0);
            }
        }
        Prices(
            travel
                .iter()
                .map(|travel| CAUTION * largest_pay * steps / travel)
                .collect(),
        )
    }

    /// The most promising stretches of each length, the short ones first.
    pub fn stretches(&self, prices: &Prices) -> Vec<Stretch> {
        let mut leaders = vec![Vec::<(f64, usize)>::new(); LONGEST_LAP + 1];
        for (start, first) in self.points.iter().enumerate() {
            let mut pay = 0.0;
            for (length, last) in (1..=LONGEST_LAP).zip(&self.points[start + 1..]) {
                let Some((_, step_pay)) = last.arrival else {
                    break;
                };
                pay += step_pay;
                let leaders = &mut leaders[length];
                let bar = leaders
                    .get(TRIES_PER_LENGTH - 1)
                    .map_or(0.0, |&(gain, _)| gain);
                if pay <= bar || last.kind != first.kind {
                    continue;
                }
                let gain = pay - prices.charge(self.numbers(first), self.numbers(last));
                if gain > bar && leaders.iter().all(|&(held, _)| held != gain) {
                    leaders.insert(
                        leaders.partition_point(|&(held, _)| held > gain),
                        (gain, start),
                    );
                    leaders.truncate(TRIES_PER_LENGTH);
                }
            }
        }
        let stretch = |start: usize, length: usize| {
            let steps = self.points[start + 1..][..length]
                .iter()
                .filter_map(|it| it.arrival);
            Stretch {
                start: self.points[start].moment,
                actions: steps.clone().map(|(action, _)| action).collect(),
                pay: steps.map(|(_, pay)| pay).sum(),
            }
        };
        let by_length = leaders.iter().enumerate();
        by_length
            .flat_map(|(length, leaders)| leaders.iter().map(move |&(_, start)| (start, length)))
            .map(|(start, length)| stretch(start, length))
            .collect()
    }
}
