//! The general effects: a target, picked by its role, and what befalls it once the body has acted.

use arrayvec::ArrayVec;

use crate::Direction;
use crate::edit::Edit;
use crate::grammar::Moment;
use crate::grid::{Cell, OUTSIDE, Sym};
use crate::state::{Item, Stance};

/// Whom a reaction befalls. Its cell is the one that the rule's conditions speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Target {
    Body,
    /// The rule's subject.
    Itself,
    /// Each loose thing, held or resting.
    Anything,
    /// Each loose thing with a given symbol.
    Named,
}

/// Which direction is tried first when several lead toward a place, or away from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Order {
    Clockwise,
    Across,
    Down,
    Longer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Way {
    /// This many quarter turns from east.
    Fixed(u8),
    /// This many quarter turns from the body's facing.
    Turned(u8),
    Toward(Order),
    Away(Order),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Up to this many cells, stopping short of whatever is in the way.
    Steps(u8),
    /// Just this many, over whatever is between.
    Leap(u8),
    /// Until blocked.
    Slide,
    /// Until blocked, or off the sort of ground that it set out from.
    Across,
}

/// Where something ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Spot {
    Off(Way, Reach),
    /// The same, from where the target began the step.
    Instead(Way, Reach),
    /// Where the target began the step.
    Back,
    /// Where the target began the episode.
    Home,
    Hand,
    /// The cell that the body has just left.
    Left,
    /// On the anchor.
    On,
    Beside(Way),
    /// The first free cell beside the anchor.
    Around,
    /// Its mirror image across the board, down it, or both.
    Mirrored(bool, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Sequel {
    Goes(Spot),
    /// It changes places with the anchor.
    Swaps,
    /// It changes places with whatever is in the hand.
    Trades,
    Vanishes,
    /// It becomes the product.
    Turns,
    /// The product appears.
    Yields(Spot),
    Copies(Spot),
    Faces(Way),
}

/// A target and its sequel. A symbol that they do not use is [`OUTSIDE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reaction {
    pub sequel: Sequel,
    pub target: Target,
    pub named: Sym,
    pub product: Sym,
    /// The symbol by whose nearest place a spot or a way is reckoned.
    pub anchor: Sym,
}

impl Way {
    fn plain() -> impl Iterator<Item = Self> + Clone {
        (0..4).map(Self::Turned).chain((0..4).map(Self::Fixed))
    }

    fn is_anchored(self) -> bool {
        matches!(self, Self::Toward(_) | Self::Away(_))
    }

    /// The directions to try from `from`, in order.
    fn directions(self, facing: Direction, from: Cell, anchor: Cell) -> ArrayVec<Direction, 4> {
        let (order, away) = match self {
            Self::Fixed(turns) => return [Direction::East.turned(turns)].into_iter().collect(),
            Self::Turned(turns) => return [facing.turned(turns)].into_iter().collect(),
            Self::Toward(order) => (order, false),
            Self::Away(order) => (order, true),
        };
        let nears = |way: Direction| from.step(way).steps(anchor) < from.steps(anchor);
        let serves = |way: &Direction| match (away, order) {
            (false, _) => nears(*way),
            (true, Order::Clockwise) => !nears(*way),
            (true, _) => nears(way.opposite()),
        };
        let mut ways: ArrayVec<_, 4> = Direction::ALL.into_iter().filter(serves).collect();
        let (across, down) = from.apart(anchor);
        if order != Order::Clockwise {
            let down_first = order == Order::Down || order == Order::Longer && down > across;
            ways.sort_by_key(|&way| (way as usize % 2 == 1) != down_first);
        }
        ways
    }
}

impl Spot {
    fn all() -> Vec<Self> {
        use Order::{Across, Clockwise, Down, Longer};
        let reaches = [1, 2, 3].map(Reach::Steps).into_iter();
        let reaches = reaches.chain([Reach::Leap(2), Reach::Leap(3), Reach::Slide, Reach::Across]);
        let orders = [Clockwise, Across, Down, Longer].into_iter();
        let ways = Way::plain().chain(orders.flat_map(|it| [Way::Toward(it), Way::Away(it)]));
        let mut all = vec![Self::Back, Self::Home, Self::Hand, Self::Left];
        all.extend([Self::On, Self::Around]);
        all.extend(
            [(true, false), (false, true), (true, true)].map(|it| Self::Mirrored(it.0, it.1)),
        );
        all.extend(Way::plain().map(Self::Beside));
        for reach in reaches {
            all.extend(ways.clone().map(|way| Self::Off(way, reach)));
            all.extend(Way::plain().map(|way| Self::Instead(way, reach)));
        }
        all
    }

    fn is_anchored(self) -> bool {
        match self {
            Self::Off(way, _) | Self::Instead(way, _) => way.is_anchored(),
            _ => matches!(self, Self::On | Self::Beside(_) | Self::Around),
        }
    }

    fn length(self) -> f64 {
        let of_way = |way| match way {
            Way::Turned(0) => 0.0,
            Way::Turned(1 | 3) => 2.0,
            _ => 0.8,
        };
        let of_reach = |reach| match reach {
            Reach::Steps(1) => 0.0,
            Reach::Slide | Reach::Across => 0.5,
            Reach::Steps(cells) | Reach::Leap(cells) => 0.4 * f64::from(cells),
        };
        match self {
            Self::Off(way, reach) => 0.3 + of_way(way) + of_reach(reach),
            Self::Instead(way, reach) => 1.5 + of_way(way) + of_reach(reach),
            Self::Beside(way) => 1.0 + of_way(way),
            Self::Around | Self::Home => 1.0,
            Self::Mirrored(..) => 2.0,
            _ => 0.0,
        }
    }
}

impl Sequel {
    /// Whether it is one step toward something, or away.
    pub fn is_like_an_urge(self) -> bool {
        matches!(self, Self::Goes(Spot::Off(way, Reach::Steps(1))) if way.is_anchored())
    }
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Swaps, Self::Trades, Self::Vanishes, Self::Turns];
        all.extend(Way::plain().map(Self::Faces));
        for spot in Spot::all() {
            all.push(Self::Goes(spot));
            if !matches!(spot, Spot::Instead(..) | Spot::Back) {
                all.extend([Self::Yields(spot), Self::Copies(spot)]);
            }
        }
        all
    }

    pub fn is_anchored(self) -> bool {
        match self {
            Self::Goes(spot) | Self::Yields(spot) | Self::Copies(spot) => spot.is_anchored(),
            _ => self == Self::Swaps,
        }
    }

    pub fn has_product(self) -> bool {
        matches!(self, Self::Turns | Self::Yields(_))
    }

    /// Whether it can befall `target`. What appears is placed by reckoning from the body.
    pub fn suits(self, target: Target) -> bool {
        match self {
            Self::Yields(_) | Self::Faces(_) => target == Target::Body,
            Self::Goes(Spot::Hand | Spot::Left) => target != Target::Body,
            Self::Goes(_) | Self::Swaps => true,
            _ => target != Target::Body,
        }
    }
}

impl Reaction {
    /// Its description length, in nats.
    pub fn length(self) -> f64 {
        let target = match self.target {
            Target::Body | Target::Itself => 0.0,
            Target::Anything => 0.5,
            Target::Named => 1.5,
        };
        let sequel = match self.sequel {
            Sequel::Goes(spot) | Sequel::Yields(spot) | Sequel::Copies(spot) => spot.length(),
            _ => 0.0,
        };
        target + sequel + 0.6 * f64::from(self.sequel.is_anchored())
    }

    /// The items that it may befall in `moment`, which reaches to the end of the body's action.
    pub fn targets<'a>(self, moment: &Moment<'a>) -> impl Iterator<Item = usize> + use<'a> {
        let (items, figures) = (&moment.after.items, moment.roles.figures);
        (0..items.len()).filter(move |&at| match (self.target, items[at]) {
            (Target::Body, _) => at == 0,
            (Target::Named, item) if item.symbol != self.named => false,
            (_, item) => at > 0 && item.is_loose() && !figures.has(item.symbol),
        })
    }

    /// What it would do to item `target`, if anything. `is_open` says whether a cell's ground lets
    /// the body or thing that moves come onto it.
    pub fn edit(
        self,
        moment: &Moment<'_>,
        target: usize,
        is_open: &dyn Fn(Cell) -> bool,
    ) -> Option<Edit> {
        let (state, item) = (moment.after, moment.after.items[target]);
        let place = |spot| self.place(spot, moment, target, is_open);
        let add = |symbol, spot| {
            let (cell, stance) = place(spot)?;
            let is_free = stance == Stance::Held || state.resting_at(cell).is_none();
            is_free.then_some(Edit::Add(Item::new(symbol, cell, stance)))
        };
        match self.sequel {
            Sequel::Goes(spot) => {
                let (cell, stance) = place(spot)?;
                let stays = cell == item.cell && (stance == item.stance || cell == state.body());
                let is_taken = stance == Stance::Held;
                (is_taken || !stays).then_some(Edit::Move(target, cell, stance))
            }
            Sequel::Swaps => {
                let is_other = |it: &(usize, &Item)| {
                    it.1.symbol == self.anchor && it.1.is_loose() && it.1.cell != item.cell
                };
                let others = state.items.iter().enumerate().filter(is_other);
                let (other, _) = others.min_by_key(|it| it.1.cell.steps(item.cell))?;
                Some(Edit::Swap(target, other))
            }
            Sequel::Trades => {
                let held = usize::from(state.held?);
                (held != target).then_some(Edit::Swap(target, held))
            }
            Sequel::Vanishes => {
                let was = moment.before.items.get(target).unwrap_or(&item);
                let cell = if was.stance == Stance::Held {
                    moment.ahead
                } else {
                    was.cell
                };
                Some(Edit::Move(target, cell, Stance::Gone))
            }
            Sequel::Turns => {
                (item.symbol != self.product).then_some(Edit::Turn(target, self.product))
            }
            Sequel::Yields(spot) => add(self.product, spot),
            Sequel::Copies(spot) => add(item.symbol, spot),
            Sequel::Faces(way) => {
                let way = way.directions(state.facing, item.cell, item.cell)[0];
                (way != state.facing).then_some(Edit::Face(way))
            }
        }
    }

    fn place(
        self,
        spot: Spot,
        moment: &Moment<'_>,
        target: usize,
        is_open: &dyn Fn(Cell) -> bool,
    ) -> Option<(Cell, Stance)> {
        let (before, state) = (moment.before, moment.after);
        let item = state.items[target];
        let was = *before.items.get(target).unwrap_or(&item);
        let is_empty = |cell| {
            before.shown(cell) != OUTSIDE && state.resting_at(cell).is_none_or(|it| it == target)
        };
        let is_free = |cell: &Cell| is_empty(*cell) && is_open(*cell);
        let anchor = match spot.is_anchored() {
            true => locate(self.anchor, moment, target, spot)?,
            false => item.cell,
        };
        let travel = |from: Cell, way: Way, reach| {
            let ways = way.directions(state.facing, from, anchor).into_iter();
            let mut ends = ways.filter_map(|way| {
                let step = |cell: &Cell| Some(cell.step(way));
                let line = std::iter::successors(Some(from), step).skip(1);
                let mut line = line.take_while(|&it| before.shown(it) != OUTSIDE);
                let mut is_on = true;
                let goes_on = |cell: &Cell| {
                    let is_alike = before.shown(*cell) == before.shown(from);
                    std::mem::replace(&mut is_on, is_alike) && is_free(cell)
                };
                match reach {
                    Reach::Steps(cells) => line.take(cells.into()).take_while(is_free).last(),
                    Reach::Leap(cells) => line.nth(usize::from(cells) - 1).filter(is_free),
                    Reach::Slide => line.take_while(is_free).last(),
                    Reach::Across => line.take_while(goes_on).last(),
                }
            });
            ends.next()
        };
        let cell = match spot {
            Spot::Hand => return state.held.is_none().then_some((state.body(), Stance::Held)),
            Spot::Back if was.stance == Stance::Held => {
                return self.place(Spot::Hand, moment, target, is_open);
            }
            Spot::Off(way, reach) => travel(item.cell, way, reach),
            Spot::Instead(way, reach) => {
                travel(was.cell, way, reach).or(Some(was.cell).filter(|&it| is_empty(it)))
            }
            Spot::Back => Some(was.cell).filter(|&it| is_empty(it)),
            Spot::Home => Some(item.home).filter(|&it| is_empty(it)),
            Spot::Left => Some(before.body()).filter(|&it| is_empty(it)),
            Spot::Mirrored(across, down) => {
                Some(before.ground.size.mirror(item.cell, across, down)).filter(is_free)
            }
            Spot::On => Some(anchor).filter(|&it| is_empty(it)),
            Spot::Beside(way) => {
                Some(anchor.step(way.directions(state.facing, anchor, anchor)[0])).filter(is_free)
            }
            Spot::Around => Direction::ALL
                .map(|it| anchor.step(it))
                .into_iter()
                .find(is_free),
        };
        Some((cell?, Stance::Resting))
    }
}

/// The nearest place of `symbol` to item `target`. One that it is already on is no place to go to.
fn locate(symbol: Sym, moment: &Moment<'_>, target: usize, spot: Spot) -> Option<Cell> {
    let (state, ground) = (moment.after, &moment.before.ground);
    let from = state.items[target].cell;
    let serves = |cell: &Cell| spot != Spot::On || *cell != from;
    if symbol == moment.roles.body || moment.roles.loose.has(symbol) {
        let items = state.items.iter().enumerate();
        let alike = items.filter(|&(at, it)| at != target && it.symbol == symbol && it.is_loose());
        let cells = alike.map(|it| it.1.cell);
        return cells.filter(serves).min_by_key(|it| it.steps(from));
    }
    let cells = ground.size.cells();
    let alike = cells.filter(|it| ground.shown[it.index()] == symbol);
    alike.filter(serves).min_by_key(|it| it.steps(from))
}
