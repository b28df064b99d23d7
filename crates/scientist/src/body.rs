//! Finds the body: the symbol whose steps share most information with the actions.

use crate::grid::{Set, Sym};
use crate::sight::Frame;
use crate::{Direction, MOST_ACTIONS};

/// Steps that a symbol must have taken before it can be the body.
const FEWEST_STEPS: u32 = 3;

/// Each action's direction, if it is a move.
pub(crate) type Moves = [Option<Direction>; MOST_ACTIONS];

/// Counts by action and direction.
type Counts = [[u32; 4]; MOST_ACTIONS];

/// How each symbol has moved after each action.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Motions {
    taken: [u32; MOST_ACTIONS],
    /// The times that the body faced another way beforehand, and those in which it then turned.
    averted: Counts,
    turns: Counts,
    steps: Vec<(Sym, Counts)>,
}

impl Motions {
    pub fn record(&mut self, before: &Frame, action: u8, after: &Frame) {
        let action = usize::from(action);
        self.taken[action] += 1;
        for way in Direction::ALL {
            self.averted[action][way as usize] += u32::from(way != before.facing);
        }
        if before.facing != after.facing {
            self.turns[action][after.facing as usize] += 1;
        }
        let tops = before.top.iter().zip(&after.top);
        let left: Set = tops.filter(|(a, b)| a != b).map(|(&a, _)| a).collect();
        for symbol in left.iter() {
            let step = || before.only(symbol)?.way_to(after.only(symbol)?);
            let Some(way) = step() else { continue };
            let known = self.steps.iter().position(|it| it.0 == symbol);
            let at = known.unwrap_or_else(|| {
                self.steps.push((symbol, Counts::default()));
                self.steps.len() - 1
            });
            self.steps[at].1[action][way as usize] += 1;
        }
    }

    /// The body and its moves, once something has moved enough to tell.
    pub fn body(&self) -> Option<(Sym, Moves)> {
        let enough = |it: &&(Sym, Counts)| it.1.as_flattened().iter().sum::<u32>() >= FEWEST_STEPS;
        let scored = self
            .steps
            .iter()
            .filter(enough)
            .map(|it| (self.information(&it.1), it));
        let (_, &(body, steps)) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let moves = std::array::from_fn(|action| {
            // Ground may carry the body whatever it does, so turning is the surer sign of a move.
            Direction::ALL.into_iter().find(|&way| {
                let [averted, turns, steps] =
                    [self.averted, self.turns, steps].map(|it| it[action][way as usize]);
                let others: u32 = self.turns[action].iter().sum::<u32>() - turns;
                2 * turns > averted && turns > others || averted == 0 && steps > 0
            })
        });
        Some((body, moves))
    }

    /// The mutual information between action and displacement, times the number of steps.
    fn information(&self, steps: &Counts) -> f64 {
        let weighted = |count: u32| f64::from(count) * f64::from(count.max(1)).ln();
        let (mut sum, mut totals) = (weighted(self.taken.iter().sum()), [0; 5]);
        for (&taken, ways) in self.taken.iter().zip(steps).filter(|it| *it.0 > 0) {
            let stays = taken - ways.iter().sum::<u32>();
            for (total, &count) in totals.iter_mut().zip(ways.iter().chain([&stays])) {
                *total += count;
                sum += weighted(count);
            }
            sum -= weighted(taken);
        }
        sum - totals.into_iter().map(weighted).sum::<f64>()
    }
}
