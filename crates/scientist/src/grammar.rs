//! What a rule can say: a subject, conditions on it and on a cell, and an effect.

use crate::grid::{Cell, OUTSIDE, Sym};
use crate::state::{Roles, Stance, State};

/// All that is true of one subject and one cell on one step: a bit for each action, a bit for
/// each flag, and four fields that hold symbols.
pub(crate) type Facts = u64;

/// Any move. The bits below it are the other actions, by id.
pub(crate) const MOVE: Facts = 1 << 15;
pub(crate) const ACTIONS: Facts = (1 << 16) - 1;

pub(crate) const UNDERFOOT: Facts = 1 << 16;
pub(crate) const IN_HAND: Facts = 1 << 17;
pub(crate) const AHEAD: Facts = 1 << 18;
const NEAR_CELL: Facts = 1 << 19;
const CARRIED: Facts = 1 << 20;
const NEAR_BODY: Facts = 1 << 21;
const BESIDE_CELL: Facts = 1 << 22;
const ON_CELL: Facts = 1 << 23;
const TWO_FROM_CELL: Facts = 1 << 24;
const IN_LINE: Facts = 1 << 25;
const BEGAN_NEAR: Facts = 1 << 26;
const TWO_FROM_BODY: Facts = 1 << 27;
const CELL_AHEAD: Facts = 1 << 28;
const CELL_NEAR_BODY: Facts = 1 << 29;
pub(crate) const REPEATED: Facts = 1 << 30;
const MOVED: Facts = 1 << 31;

/// Each flag with its wording. The earlier ones are a little likelier beforehand.
pub(crate) const FLAGS: [(Facts, &str); 16] = [
    (UNDERFOOT, "underfoot"),
    (IN_HAND, "in hand"),
    (AHEAD, "ahead"),
    (NEAR_CELL, "near cell"),
    (CARRIED, "carried"),
    (NEAR_BODY, "near body"),
    (BESIDE_CELL, "beside cell"),
    (ON_CELL, "at cell"),
    (TWO_FROM_CELL, "within 2 of cell"),
    (IN_LINE, "in line with cell"),
    (BEGAN_NEAR, "began near cell"),
    (TWO_FROM_BODY, "within 2 of body"),
    (CELL_AHEAD, "cell ahead"),
    (CELL_NEAR_BODY, "cell near body"),
    (REPEATED, "repeated"),
    (MOVED, "just moved"),
];

pub(crate) const ON: Facts = 0xff << 32;
const TOUCHING: Facts = 0xff << 40;
const HOLDING: Facts = 0xff << 48;
const FACING: Facts = 0xff << 56;

/// Each field with its wording.
pub(crate) const FIELDS: [(Facts, &str); 4] = [
    (ON, "on"),
    (TOUCHING, "next to"),
    (HOLDING, "holding"),
    (FACING, "facing"),
];

/// The flags that tie a subject to the event. A rule needs one, or the field [`ON`].
pub(crate) const TIES: Facts = (TWO_FROM_BODY - 1) & !ACTIONS;
/// The flags that draw finer or wider distinctions than nearness, and cost more to state.
const FINE: Facts = BESIDE_CELL | ON_CELL | TWO_FROM_CELL | IN_LINE | TWO_FROM_BODY;
/// What is settled before anything moves.
const EARLY: Facts = ACTIONS | REPEATED | CELL_AHEAD | IN_HAND | AHEAD | HOLDING | FACING;
const ABOUT_CELL: Facts = NEAR_CELL
    | BESIDE_CELL
    | ON_CELL
    | TWO_FROM_CELL
    | IN_LINE
    | BEGAN_NEAR
    | CELL_AHEAD
    | CELL_NEAR_BODY;

/// `symbol` in the place of `field`. No symbol is 0, so that a masked field holds none.
pub(crate) fn fill(field: Facts, symbol: Sym) -> Facts {
    Facts::from((symbol + 1) & 127) << field.trailing_zeros()
}

/// The symbol in `field`, if there is one.
pub(crate) fn content(field: Facts, facts: Facts) -> Option<Sym> {
    (((facts & field) >> field.trailing_zeros()) as Sym).checked_sub(1)
}

/// A conjunction: the facts under `care` must equal `want`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Clause {
    pub care: Facts,
    pub want: Facts,
}

impl Clause {
    pub const ALWAYS: Self = Self { care: 0, want: 0 };

    pub fn holds(self, facts: Facts) -> bool {
        facts & self.care == self.want
    }

    pub fn and(self, care: Facts, want: Facts) -> Self {
        Self {
            care: self.care | care,
            want: self.want | want,
        }
    }

    /// The actions that it allows, if it rules any out.
    pub fn actions(self) -> Option<Facts> {
        (self.care & ACTIONS != 0).then_some(ACTIONS & !self.care)
    }

    /// Whether it can be decided before anything moves.
    pub fn is_early(self) -> bool {
        self.care & !EARLY == 0
    }

    pub fn needs_cell_ahead(self) -> bool {
        self.want & CELL_AHEAD != 0
    }

    /// The clause without its conditions on the cell.
    pub fn anywhere(self) -> Self {
        Self {
            care: self.care & !ABOUT_CELL,
            want: self.want & !ABOUT_CELL,
        }
    }

    /// Whether it holds of all cells or of none.
    pub fn is_remote(self) -> bool {
        self.care & ABOUT_CELL == 0
    }

    /// Its description length, in nats. Naming a symbol costs more than a flag.
    pub fn length(self) -> f64 {
        let flags = FLAGS
            .iter()
            .zip(0..)
            .filter(|(flag, _)| self.care & flag.0 != 0);
        let cost = |flag, place| 1.8 + 0.02 * f64::from(place) + f64::from(flag & FINE != 0);
        let flags: f64 = flags.map(|(flag, place)| cost(flag.0, place)).sum();
        let actions = self.actions().map_or(0, Facts::count_ones);
        let field = |field| f64::from(u8::from(self.care & field != 0));
        let named = field(TOUCHING) + field(HOLDING) + field(FACING);
        flags + 1.5 * f64::from(actions) + 3.0 * field(ON) + 6.0 * named
    }
}

/// How a figure finds what draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Sense {
    /// Along its row and column, as far as `range`, and perhaps into unseen cells.
    Sight { range: u8, unseen: bool },
    /// Anywhere, by a shortest path.
    Path,
}

/// One of a figure's reasons to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Urge {
    /// Lower ranks prevail.
    pub rank: u8,
    pub sense: Sense,
    /// Whether the figure steps away, and not toward.
    pub away: bool,
    /// If set, it applies only while the body is within this distance of this ground.
    pub cue: Option<(u8, Sym)>,
}

/// What a rule's subject brings about, in the order in which a step resolves them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// A cell that shows `from` shows `to` from now on.
    Becomes { from: Sym, to: Sym },
    /// The subject goes into the empty hand.
    Taken,
    /// The subject goes from the hand to the cell ahead.
    Placed,
    /// The subject goes from the cell ahead to the next.
    Shifted,
    /// Things can be placed or shifted onto the subject.
    Bears,
    /// The body can move onto the subject.
    Entered,
    /// The body can move onto `ground`, which otherwise stops it.
    Crosses { ground: Sym },
    /// The subject ceases to be.
    Vanishes,
    /// A cell that began as `from` shows `to`, for as long as the conditions hold.
    Shows { from: Sym, to: Sym },
    /// The figure steps toward the subject, or away.
    Draws { figure: Sym, urge: Urge },
    /// The figure cannot see past the subject.
    Screens { figure: Sym },
    /// The figure can move onto the subject.
    Admits { figure: Sym },
    /// The subject is a figure whose step onto the body loses the episode.
    Catches,
    /// The step earns a reward.
    Wins,
    /// The step earns a penalty.
    Loses,
}

impl Effect {
    /// The facts that its conditions may use. With none, it depends on the subject alone.
    pub fn vocabulary(self) -> Facts {
        match self {
            Self::Becomes { .. } => !0,
            Self::Shows { .. } => !(EARLY | MOVED),
            Self::Taken => ACTIONS | REPEATED | AHEAD,
            Self::Shifted => ACTIONS | REPEATED | AHEAD | HOLDING,
            Self::Placed => ACTIONS | REPEATED | IN_HAND,
            Self::Crosses { .. } => !(ACTIONS | CELL_AHEAD | FACING | MOVED),
            Self::Vanishes => !(ABOUT_CELL | CARRIED | MOVED),
            Self::Wins | Self::Loses => ACTIONS | UNDERFOOT | IN_HAND | AHEAD | ON | HOLDING,
            _ => 0,
        }
    }

    /// Whether it changes what a cell shows. Only such effects are taken to be unreliable.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Becomes { .. } | Self::Shows { .. })
    }
}

/// One step, from which the facts about any subject and cell can be read.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub roles: &'a Roles,
    pub before: &'a State,
    pub after: &'a State,
    /// The cell that the action addressed.
    pub ahead: Cell,
    /// The facts that hold of every subject and cell.
    pub shared: Facts,
}

impl<'a> Moment<'a> {
    /// The start of a step, with nothing moved yet. `ground` says what a cell's ground shows.
    pub fn new(
        roles: &'a Roles,
        before: &'a State,
        action: u8,
        ground: impl FnOnce(Cell) -> Sym,
    ) -> Self {
        let way = roles.moves[usize::from(action)];
        let ahead = before.body().step(way.unwrap_or(before.facing));
        let shared = way.map_or(1 << action, |_| MOVE)
            | when(before.last == Some(action), REPEATED)
            | fill(HOLDING, before.hand(roles))
            | fill(FACING, before.top(ahead, ground(ahead), roles));
        Self {
            roles,
            before,
            after: before,
            ahead,
            shared,
        }
    }

    /// A state on its own, for conditions that mention no action.
    pub fn still(roles: &'a Roles, state: &'a State) -> Self {
        let ahead = state.body().step(state.facing);
        Self {
            roles,
            before: state,
            after: state,
            ahead,
            shared: 0,
        }
    }

    /// The same step, having led to `after`.
    pub fn reaching(self, after: &'a State) -> Self {
        Self { after, ..self }
    }

    pub fn is_move(&self) -> bool {
        self.shared & MOVE != 0
    }

    /// What showed on the cell ahead.
    pub fn faced(&self) -> Sym {
        content(FACING, self.shared).unwrap_or(OUTSIDE)
    }

    /// Whether the action, the hand and what is faced leave `clause` any chance of holding.
    pub fn allows(&self, clause: Clause) -> bool {
        (self.shared ^ clause.want) & clause.care & (ACTIONS | REPEATED | HOLDING | FACING) == 0
    }

    /// Whether `clause` holds of item `subject` and `cell`.
    pub fn meets(&self, clause: Clause, subject: usize, cell: Cell) -> bool {
        // Most clauses fail on one of these, which are quicker to see than all the facts.
        let at = self.after.items[subject].cell;
        let is_far = clause.want & NEAR_CELL != 0 && at.distance(cell) > 1;
        let footing = || fill(ON, self.after.ground.footing(at, self.roles));
        let is_off = clause.want & ON != 0 && footing() != clause.want & ON;
        !is_far && !is_off && clause.holds(self.facts(subject, cell, clause.care))
    }

    /// The facts in `vocabulary` about item `subject` and `cell`.
    pub fn facts(&self, subject: usize, cell: Cell, vocabulary: Facts) -> Facts {
        let item = self.after.items[subject];
        let was = *self.before.items.get(subject).unwrap_or(&item);
        if was.stance == Stance::Gone {
            return 0;
        }
        let mut facts = self.shared
            | when(cell == self.ahead, CELL_AHEAD)
            | when(was.stance == Stance::Held, IN_HAND)
            | when(was.is_on_board() && was.cell == self.ahead, AHEAD);
        if vocabulary & !EARLY == 0 {
            return facts & vocabulary;
        }
        let (body, (across, down)) = (self.after.body(), item.cell.apart(cell));
        let (to_cell, to_body) = (across.max(down), item.cell.distance(body));
        facts |= when(item.stance == Stance::Held, CARRIED)
            | when(subject > 0 && item.is_on_board() && to_body == 0, UNDERFOOT)
            | when(to_cell == 0, ON_CELL)
            | when(across + down <= 1, BESIDE_CELL)
            | when(to_cell <= 1, NEAR_CELL)
            | when(to_cell <= 2, TWO_FROM_CELL)
            | when(across.min(down) == 0, IN_LINE)
            | when(item.home.distance(cell) <= 1, BEGAN_NEAR)
            | when(to_body <= 1, NEAR_BODY)
            | when(to_body <= 2, TWO_FROM_BODY)
            | when(body.distance(cell) <= 1, CELL_NEAR_BODY)
            | when(was.cell != item.cell, MOVED);
        if item.stance == Stance::Resting && vocabulary & ON != 0 {
            let footing = self.after.ground.footing(item.cell, self.roles);
            facts |= when(footing != self.roles.blank, fill(ON, footing));
        }
        if item.stance != Stance::Fixed && subject > 0 && vocabulary & TOUCHING != 0 {
            let mut others = self.after.items.iter().enumerate().skip(1);
            let touched = others.find(|&(index, other)| {
                let near = other.cell.distance(item.cell) <= 1 && other.stance == Stance::Resting;
                near && index != subject && !self.roles.figures.has(other.symbol)
            });
            facts |= touched.map_or(0, |(_, other)| fill(TOUCHING, other.symbol));
        }
        facts & vocabulary
    }
}

fn when(is_true: bool, facts: Facts) -> Facts {
    Facts::from(is_true) * facts
}
