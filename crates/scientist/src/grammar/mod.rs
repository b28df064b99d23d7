//! What a rule can say: a subject, conditions on it and on a cell, and an effect.

mod moment;

pub(crate) use moment::Moment;

use crate::grid::Sym;
use crate::reaction::Reaction;

/// All that is true of one subject and one cell on one step: a bit for each action, a bit for
/// each flag, and seven fields that hold symbols.
pub(crate) type Facts = u128;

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
const ENTERED: Facts = 1 << 64;
const LEFT: Facts = 1 << 65;
const TAKEN: Facts = 1 << 66;
const PLACED: Facts = 1 << 67;
const BEHIND: Facts = 1 << 68;
const BESIDE_BODY: Facts = 1 << 69;
const WAS_BESIDE_BODY: Facts = 1 << 70;
const IN_SIGHT: Facts = 1 << 71;
const IN_LINE_WITH_BODY: Facts = 1 << 72;
const TWO_STEPS: Facts = 1 << 73;
const THREE_STEPS: Facts = 1 << 74;
const THREE_FROM_CELL: Facts = 1 << 75;
const IN_ROW: Facts = 1 << 76;
const IN_COLUMN: Facts = 1 << 77;
const CELL_LEFT: Facts = 1 << 78;
const CELL_UNDER_BODY: Facts = 1 << 79;
const CELL_FILLED: Facts = 1 << 80;
const CELL_OCCUPIED: Facts = 1 << 81;
const CELL_BESIDE_BODY: Facts = 1 << 82;
const CELL_BEYOND: Facts = 1 << 83;
const CELL_BEHIND: Facts = 1 << 84;
const CELL_IN_FRONT: Facts = 1 << 85;
const CELL_IN_SIGHT: Facts = 1 << 86;
const BODY_MOVED: Facts = 1 << 87;
const CHANGED: Facts = 1 << 88;
const EASTWARD: Facts = 1 << 89;
const HEADINGS: Facts = 15 * EASTWARD;
/// The flags of finer relations, which only some effects may use.
const RELATIONS: Facts = EASTWARD - ENTERED;

/// Each flag with its wording. The earlier ones are a little likelier beforehand.
pub(crate) const FLAGS: [(Facts, &str); 45] = [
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
    (ENTERED, "just entered"),
    (LEFT, "just left"),
    (TAKEN, "just taken"),
    (PLACED, "just placed"),
    (BEHIND, "behind"),
    (BESIDE_BODY, "beside body"),
    (WAS_BESIDE_BODY, "was beside body"),
    (IN_SIGHT, "in sight"),
    (IN_LINE_WITH_BODY, "in line with body"),
    (TWO_STEPS, "within 2 steps of cell"),
    (THREE_STEPS, "within 3 steps of cell"),
    (THREE_FROM_CELL, "within 3 of cell"),
    (IN_ROW, "in row of cell"),
    (IN_COLUMN, "in column of cell"),
    (CELL_LEFT, "cell just left"),
    (CELL_UNDER_BODY, "cell under body"),
    (CELL_FILLED, "cell just filled"),
    (CELL_OCCUPIED, "cell occupied"),
    (CELL_BESIDE_BODY, "cell beside body"),
    (CELL_BEYOND, "cell two ahead"),
    (CELL_BEHIND, "cell behind"),
    (CELL_IN_FRONT, "cell in front"),
    (CELL_IN_SIGHT, "cell in sight"),
    (BODY_MOVED, "body moved"),
    (CHANGED, "changed"),
    (EASTWARD, "heading east"),
    (EASTWARD << 1, "heading south"),
    (EASTWARD << 2, "heading west"),
    (EASTWARD << 3, "heading north"),
];

pub(crate) const ON: Facts = 0xff << 32;
const TOUCHING: Facts = 0xff << 40;
const HOLDING: Facts = 0xff << 48;
const FACING: Facts = 0xff << 56;
const CELL_IS: Facts = 0xff << 104;
const FROM: Facts = 0xff << 112;
const BEYOND: Facts = 0xff << 120;
/// What every effect with conditions draws on.
const COMMON: Facts = ENTERED - 1;

/// Each field with its wording.
pub(crate) const FIELDS: [(Facts, &str); 7] = [
    (ON, "on"),
    (TOUCHING, "next to"),
    (HOLDING, "holding"),
    (FACING, "facing"),
    (CELL_IS, "cell is"),
    (FROM, "from"),
    (BEYOND, "beyond"),
];

/// The fields in which a search looks for an exception.
pub(crate) const EXCEPTABLE: [Facts; 3] = [HOLDING, CELL_IS, FROM];

/// The flags that tie a subject to the event. A rule needs one, or the field [`ON`].
pub(crate) const TIES: Facts = (TWO_FROM_BODY - 1) & !ACTIONS | (CELL_LEFT - ENTERED);
/// The flags that draw finer or wider distinctions than nearness, and cost more to state.
const FINE: Facts =
    BESIDE_CELL | ON_CELL | TWO_FROM_CELL | IN_LINE | TWO_FROM_BODY | RELATIONS | HEADINGS;
/// What is settled before anything moves.
const EARLY: Facts = ACTIONS | REPEATED | CELL_AHEAD | IN_HAND | AHEAD | HOLDING | FACING;
const ABOUT_CELL: Facts = NEAR_CELL
    | BESIDE_CELL
    | ON_CELL
    | TWO_FROM_CELL
    | IN_LINE
    | BEGAN_NEAR
    | CELL_AHEAD
    | CELL_NEAR_BODY
    | (BODY_MOVED - TWO_STEPS)
    | CELL_IS;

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
    /// One filled field that they must not equal, or 0.
    pub unless: Facts,
}

impl Clause {
    pub const ALWAYS: Self = Self {
        care: 0,
        want: 0,
        unless: 0,
    };

    pub fn holds(self, facts: Facts) -> bool {
        facts & self.care == self.want
            && (self.unless == 0 || facts & self.excepted() != self.unless)
    }

    /// The field of its exception, or 0. Each field is a whole byte.
    pub fn excepted(self) -> Facts {
        Facts::checked_shl(0xff, self.unless.trailing_zeros() & !7).unwrap_or(0)
    }

    /// All the facts that it depends on.
    pub fn mentions(self) -> Facts {
        self.care | self.excepted()
    }

    pub fn and(self, care: Facts, want: Facts) -> Self {
        Self {
            care: self.care | care,
            want: self.want | want,
            ..self
        }
    }

    /// The actions that it allows, if it rules any out.
    pub fn actions(self) -> Option<Facts> {
        (self.care & ACTIONS != 0).then_some(ACTIONS & !self.care)
    }

    /// Whether it can be decided before anything moves.
    pub fn is_early(self) -> bool {
        self.mentions() & !EARLY == 0
    }

    pub fn needs_cell_ahead(self) -> bool {
        self.want & CELL_AHEAD != 0
    }

    /// The clause without its conditions on the cell.
    pub fn anywhere(self) -> Self {
        Self {
            care: self.care & !ABOUT_CELL,
            want: self.want & !ABOUT_CELL,
            unless: self.unless & !ABOUT_CELL,
        }
    }

    /// Whether it holds of all cells or of none.
    pub fn is_remote(self) -> bool {
        self.mentions() & ABOUT_CELL == 0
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
        let field = |field| f64::from(u8::from(self.mentions() & field != 0));
        let named = field(TOUCHING) + field(HOLDING) + field(FACING) + field(BEYOND);
        let grounds = field(CELL_IS) + field(FROM);
        flags + 1.5 * f64::from(actions) + 3.0 * field(ON) + 5.0 * grounds + 6.0 * named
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
    /// The subject ceases to be. Only text gives this: what is learned is a reaction.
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
    /// Something befalls a target, after all else has moved.
    Reacts(Reaction),
    /// A body that a reaction moves stops short of the subject, though it may walk there.
    Halts,
    /// The step earns a reward.
    Wins,
    /// The step earns a penalty.
    Loses,
}

impl Effect {
    /// The facts that its conditions may use. With none, it depends on the subject alone.
    pub fn vocabulary(self) -> Facts {
        match self {
            Self::Reacts(_) => !0,
            Self::Becomes { .. } => COMMON | RELATIONS,
            Self::Shows { .. } => COMMON & !(EARLY | MOVED),
            Self::Taken => ACTIONS | REPEATED | AHEAD | CELL_IS | FROM,
            Self::Shifted => ACTIONS | REPEATED | AHEAD | HOLDING | CELL_IS | HEADINGS,
            Self::Placed => ACTIONS | REPEATED | IN_HAND | FROM,
            Self::Crosses { .. } => {
                COMMON & !(ACTIONS | CELL_AHEAD | FACING | MOVED) | HEADINGS | FROM
            }
            Self::Vanishes => COMMON & !(ABOUT_CELL | CARRIED | MOVED),
            Self::Wins | Self::Loses => {
                ACTIONS | UNDERFOOT | IN_HAND | AHEAD | ON | HOLDING | CELL_IS
            }
            _ => 0,
        }
    }

    /// Whether it changes what a cell shows. Only such effects are taken to be unreliable.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Becomes { .. } | Self::Shows { .. })
    }
}
