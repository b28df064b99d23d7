//! The words for reactions. Reading looks up what writing wrote, so the two cannot disagree.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::grid::{OUTSIDE, Sym};
use crate::print::DIRECTIONS;
use crate::reaction::{Order, Reach, Reaction, Sequel, Spot, Target, Way};

/// Stands for a symbol's name. The target's comes first, then the product's, then the anchor's.
pub(crate) const GAP: char = '"';

static PHRASES: LazyLock<FxHashMap<String, (Target, Sequel)>> = LazyLock::new(|| {
    let targets = [
        Target::Body,
        Target::Itself,
        Target::Anything,
        Target::Named,
    ];
    let pairs = |sequel| targets.map(|target| (target, sequel));
    let all = Sequel::all().into_iter().flat_map(pairs);
    let apt = all.filter(|&(target, sequel)| sequel.suits(target));
    apt.map(|it| (phrase(it.0, it.1), it)).collect()
});

impl Reaction {
    pub fn words(self, name: impl Fn(Sym) -> String) -> String {
        let symbols = [self.named, self.product, self.anchor].into_iter();
        let mut names = symbols.filter(|&it| it != OUTSIDE).map(name);
        let fill = |part: &str| part.to_owned() + &names.next().unwrap_or_default();
        phrase(self.target, self.sequel)
            .split(GAP)
            .map(fill)
            .collect()
    }

    /// The reaction whose words are `phrase`, with `symbols` in its gaps.
    pub fn from_words(phrase: &str, symbols: &[Sym]) -> Option<Self> {
        let (&(target, sequel), mut symbols) = (PHRASES.get(phrase)?, symbols.iter().copied());
        let mut next = |is_used| {
            if is_used {
                symbols.next()
            } else {
                Some(OUTSIDE)
            }
        };
        Some(Self {
            sequel,
            target,
            named: next(target == Target::Named)?,
            product: next(sequel.has_product())?,
            anchor: next(sequel.is_anchored())?,
        })
    }
}

fn phrase(target: Target, sequel: Sequel) -> String {
    let who = match target {
        Target::Body => "the body".into(),
        Target::Itself => "it".into(),
        Target::Anything => "any thing".into(),
        Target::Named => format!("any {GAP}"),
    };
    match sequel {
        Sequel::Goes(to) => format!("{who} goes {}", spot(to, "to")),
        Sequel::Swaps => format!("{who} swaps with {GAP}"),
        Sequel::Trades => format!("{who} swaps with what is held"),
        Sequel::Vanishes => format!("{who} vanishes"),
        Sequel::Turns => format!("{who} turns into {GAP}"),
        Sequel::Yields(at) => format!("a new {GAP} appears {}", spot(at, "at")),
        Sequel::Copies(to) => format!("{who} is copied {}", spot(to, "to")),
        Sequel::Faces(to) => format!("{who} faces {}", way(to)),
    }
}

fn spot(spot: Spot, to: &str) -> String {
    let off = |along, reach| match reach {
        Reach::Steps(1) => format!("1 cell {}", way(along)),
        Reach::Steps(cells) => format!("up to {cells} cells {}", way(along)),
        Reach::Leap(cells) => format!("{cells} cells {} in a leap", way(along)),
        Reach::Slide => format!("{} until blocked", way(along)),
        Reach::Across => format!("{} until the ground changes", way(along)),
    };
    match spot {
        Spot::Off(along, reach) => off(along, reach),
        Spot::Instead(along, reach) => off(along, reach) + " instead",
        Spot::Back => "back where it was".into(),
        Spot::Home => format!("{to} its starting place"),
        Spot::Hand => format!("{to} the hand"),
        Spot::Left => format!("{to} the cell just left"),
        Spot::Mirrored(true, false) => format!("{to} its mirror image across"),
        Spot::Mirrored(false, _) => format!("{to} its mirror image down"),
        Spot::Mirrored(true, true) => format!("{to} the opposite cell"),
        Spot::On => format!("{to} {GAP}"),
        Spot::Beside(side) => format!("{to} the cell {} of {GAP}", way(side)),
        Spot::Around => format!("{to} a cell beside {GAP}"),
    }
}

fn way(way: Way) -> String {
    let first = |order| match order {
        Order::Clockwise => "",
        Order::Across => " (across first)",
        Order::Down => " (up or down first)",
        Order::Longer => " (the longer way first)",
    };
    match way {
        Way::Fixed(turns) => DIRECTIONS[usize::from(turns)].into(),
        Way::Turned(turns) => ["forward", "right", "backward", "left"][usize::from(turns)].into(),
        Way::Toward(order) => format!("toward {GAP}{}", first(order)),
        Way::Away(order) => format!("away from {GAP}{}", first(order)),
    }
}
