//! The baseline that predicts by looking up the nearest transitions that it has seen.

use iga_probes::{Agent, AgentError, Guesser, Probe, Task, Transition};
use iga_worlds::Ending;
use iga_worlds::lab::{Act, Direction, EMPTY, Life, Marker, Triple, UNSEEN, View};

use super::nearest::Cases;

/// MiniGrid's type for a figure.
const FIGURE: u8 = 10;
/// Squares in a figure's line.
const LINE: usize = 4;
/// The hand, then the top and the underside of the body's square and of the two ahead.
const REACH: usize = 7;

/// What becomes of one place within the body's reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Stays,
    /// It shows what this place showed.
    Takes(usize),
    Shows(Triple),
}

/// Remembers transitions, and rolls a plan out by copying what followed the nearest of them.
///
/// Whole boards never recur, so it matches three sorts of neighbourhood, in any direction: the
/// body's reach, the markers around a square, and a figure's lines. It is told its body and the
/// action ids. It forms no rules and no kinds, forgets what it cannot see, and acts at random.
#[derive(Clone, Debug)]
pub struct Lookup {
    body: Triple,
    acts: [Act; 9],
    /// By the act's number, with all moves as the first.
    reaches: Cases<usize, REACH, [Fate; REACH]>,
    /// By what the square showed.
    squares: Cases<Triple, 3, Triple>,
    /// By the figure: did it step along this line?
    lines: Cases<Triple, LINE, bool>,
    guesser: Guesser,
}

impl Lookup {
    /// One that has seen nothing of `life`.
    pub fn new(life: &Life) -> Self {
        Self {
            body: [FIGURE, life.deal().colours.body as u8, 0],
            acts: life.acts(),
            reaches: Cases::new(),
            squares: Cases::new(),
            lines: Cases::new(),
            guesser: Guesser::new(life.seed()),
        }
    }

    /// The body's square and the two that `act` addresses, and the act's head.
    fn aim(&self, view: &View, act: Act) -> Option<([Option<usize>; 3], usize)> {
        let body = view.image.iter().position(|&it| it == self.body)?;
        let way = act.direction().unwrap_or(view.direction);
        let head = act.direction().map_or(act as usize, |_| 0);
        Some(([0, 1, 2].map(|far| along(view, body, way, far)), head))
    }

    /// For each square, up to two markers that are near it, and the marker that the body touched.
    fn surroundings(&self, view: &View, touched: Triple) -> Vec<[Triple; 3]> {
        let mut all = vec![[EMPTY, EMPTY, touched]; view.image.len()];
        for (at, &top) in view.image.iter().enumerate() {
            let thing = if top == self.body { view.hand } else { top };
            if Marker::from_triple(thing).is_none() {
                continue;
            }
            let columns = Direction::ALL.into_iter().step_by(2);
            let columns = columns.filter_map(|way| along(view, at, way, 1));
            for middle in columns.chain([at]) {
                let rows = [Direction::South, Direction::North].into_iter();
                let rows = rows.filter_map(|way| along(view, middle, way, 1));
                for near in rows.chain([middle]) {
                    let [first, second, _] = &mut all[near];
                    (*first, *second) = (thing.max(*first), thing.min(*first).max(*second));
                }
            }
        }
        all
    }

    fn others(&self, view: &View) -> Vec<usize> {
        let is_other = |&at: &usize| view.image[at][0] == FIGURE && view.image[at] != self.body;
        (0..view.image.len()).filter(is_other).collect()
    }

    fn imagine(&self, view: &mut View, act: Act) -> Option<()> {
        let (squares, head) = self.aim(view, act)?;
        let seen = reach(view, squares);
        let (fates, _) = self.reaches.recall(&head, &seen)?;
        let next: [Triple; REACH] = std::array::from_fn(|place| match fates[place] {
            Fate::Stays => seen[place],
            Fate::Takes(other) => seen[other],
            Fate::Shows(triple) => triple,
        });
        view.hand = next[0];
        view.direction = act.direction().unwrap_or(view.direction);
        for (at, layers) in squares.into_iter().zip(next[1..].chunks(2)) {
            if let Some(at) = at {
                (view.image[at], view.under[at]) = (layers[0], layers[1]);
            }
        }
        let surroundings = self.surroundings(view, touched(&seen, act));
        for (top, around) in view.image.iter_mut().zip(&surroundings) {
            if is_ground(*top) {
                *top = self.squares.recall(top, around).map_or(*top, |it| it.0);
            }
        }
        for at in self.others(view) {
            let figure = view.image[at];
            let step = |way| {
                let (steps, share) = self.lines.recall(&figure, &line(view, at, way, figure))?;
                steps.then_some((along(view, at, way, 1)?, share))
            };
            let steps = Direction::ALL.into_iter().filter_map(step);
            if let Some((to, _)) = steps.max_by(|a, b| a.1.total_cmp(&b.1)) {
                view.image[at] = std::mem::replace(&mut view.under[at], EMPTY);
                view.under[to] = std::mem::replace(&mut view.image[to], figure);
            }
        }
        Some(())
    }
}

/// The square that is `far` steps from `at`, if it is on the board.
fn along(view: &View, at: usize, way: Direction, far: usize) -> Option<usize> {
    let (x, y) = (at / view.height, at % view.height);
    let (x, y) = match way {
        Direction::East => (x + far, y),
        Direction::South => (x, y + far),
        Direction::West => (x.checked_sub(far)?, y),
        Direction::North => (x, y.checked_sub(far)?),
    };
    (x < view.width && y < view.height).then_some(x * view.height + y)
}

fn reach(view: &View, squares: [Option<usize>; 3]) -> [Triple; REACH] {
    let [own, next, last] =
        squares.map(|at| at.map_or([UNSEEN; 2], |at| [view.image[at], view.under[at]]));
    [
        view.hand, own[0], own[1], next[0], next[1], last[0], last[1],
    ]
}

/// The marker that the body walked into or used, if any.
fn touched(seen: &[Triple; REACH], act: Act) -> Triple {
    let touches = act.direction().is_some() || act == Act::Use;
    match Marker::from_triple(seen[3]) {
        Some(_) if touches => seen[3],
        _ => EMPTY,
    }
}

/// What lies along a line from `at`, with the figure itself left out.
fn line(view: &View, at: usize, way: Direction, figure: Triple) -> [Triple; LINE] {
    std::array::from_fn(|step| match along(view, at, way, step + 1) {
        Some(at) if view.image[at] == figure => view.under[at],
        Some(at) => view.image[at],
        None => UNSEEN,
    })
}

fn is_ground(triple: Triple) -> bool {
    triple[0] != FIGURE && Marker::from_triple(triple).is_none()
}

impl Agent for Lookup {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.guesser.act(view, task)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        let (before, after, act) = (step.before, step.after, self.acts[step.action]);
        let Some((squares, head)) = self.aim(before, act) else {
            return Ok(());
        };
        let (seen, next) = (reach(before, squares), reach(after, squares));
        let is_other = |it: &Triple| it[0] == FIGURE && *it != self.body;
        let fates = std::array::from_fn(|place| match next[place] {
            // Where another figure goes is a matter for its lines.
            it if it == seen[place] || is_other(&it) || is_other(&seen[place]) => Fate::Stays,
            it if it == seen[2] && place == 1 => Fate::Takes(2),
            EMPTY => Fate::Shows(EMPTY),
            it => (seen.iter().position(|&old| old == it)).map_or(Fate::Shows(it), Fate::Takes),
        });
        self.reaches.add(head, seen, fates);

        let surroundings = self.surroundings(after, touched(&seen, act));
        for ((&old, &new), around) in before.image.iter().zip(&after.image).zip(surroundings) {
            if is_ground(old) && is_ground(new) {
                self.squares.add(old, around, new);
            }
        }
        for at in self.others(before) {
            let figure = before.image[at];
            for way in Direction::ALL {
                let steps = along(after, at, way, 1).is_some_and(|to| after.image[to] == figure);
                self.lines.add(figure, line(after, at, way, figure), steps);
            }
        }
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        Ok(())
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        let mut view = probe.history.now().clone();
        let mut plan = probe.plan.iter();
        let imagined = plan.try_for_each(|&id| self.imagine(&mut view, *self.acts.get(id)?));
        Ok(imagined.map_or(0.5, |()| f64::from(probe.question.holds(&view))))
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(self.clone()))
    }
}
