//! Follows items from frame to frame, and remembers what can no longer be seen.
//!
//! It uses no rule, so evidence never depends on the beliefs that it is to test.

use std::sync::Arc;

use arrayvec::ArrayVec;

use crate::Direction;
use crate::grid::{Cell, OUTSIDE, Set, Sym};
use crate::sight::Frame;
use crate::state::{Ground, Item, MOST_ITEMS, Roles, Stance, State};

/// Ground that covers no more cells than this is an item too.
const RARE: usize = 2;

/// The state that an episode's first frame shows.
pub(crate) fn start(frame: &Frame, roles: &mut Roles) -> State {
    notice(frame, roles);
    let mut blank = [OUTSIDE; 256];
    frame
        .size
        .cells()
        .for_each(|cell| blank[cell.index()] = roles.blank);
    let mut ground = Ground {
        size: frame.size,
        first: blank,
        known: blank,
        shown: blank,
    };
    look(&mut ground, frame, roles);
    ground.first = ground.shown;
    let body = frame.only(roles.body).unwrap_or(Cell(0));
    let mut state = State {
        ground: Arc::new(ground),
        items: [Item::new(roles.body, body, Stance::Resting)]
            .into_iter()
            .collect(),
        held: None,
        facing: frame.facing,
        last: None,
    };
    state.items.extend(
        loose_items(frame, body, roles)
            .into_iter()
            .take(MOST_ITEMS - 1),
    );
    let mut counts = [0; 128];
    for cell in frame.size.cells() {
        counts[usize::from(state.shown(cell))] += 1;
    }
    for cell in frame.size.cells() {
        let symbol = state.shown(cell);
        let rare = counts[usize::from(symbol)] <= RARE;
        if rare && symbol != roles.blank && symbol != roles.veil && !state.items.is_full() {
            state.items.push(Item::new(symbol, cell, Stance::Fixed));
        }
    }
    state.find_held();
    state
}

/// The state after `action`, which led from frame `before` to frame `after`.
pub(crate) fn follow(
    old: &State,
    before: &Frame,
    action: u8,
    after: &Frame,
    roles: &mut Roles,
) -> State {
    let mut state = old.clone();
    (state.facing, state.last) = (after.facing, Some(action));
    if (&before.top, &before.under, before.hand) == (&after.top, &after.under, after.hand) {
        return state;
    }
    notice(after, roles);
    notice_steps(old, before, after, roles);
    for item in 0..state.items.len() {
        if roles.loose.has(state.items[item].symbol) {
            state.loosen(item, roles);
        }
    }
    let mut ground = Ground::clone(&state.ground);
    look(&mut ground, after, roles);
    if ground != *state.ground {
        state.ground = Arc::new(ground);
    }
    let way = roles.moves[usize::from(action)].unwrap_or(old.facing);
    let ahead = old.body().step(way);
    state.items[0].cell = after.only(roles.body).unwrap_or(old.body());
    match_items(
        &mut state,
        loose_items(after, old.body(), roles),
        ahead,
        roles,
    );
    state.find_held();

    for (was, is) in old.items.iter().zip(&state.items).skip(1) {
        let stepped = was.is_on_board() && is.is_on_board() && was.cell.way_to(is.cell).is_some();
        let hidden = |cell| old.is_veiled(cell, roles) || state.is_veiled(cell, roles);
        let is_unbidden = was.cell != ahead && !roles.driven.has(is.symbol);
        if stepped && is_unbidden && !hidden(was.cell) && !hidden(is.cell) {
            roles.figures.add(is.symbol);
        }
    }
    state
}

/// Whatever is in the hand, or on top of something, is loose.
fn notice(frame: &Frame, roles: &mut Roles) {
    let layers = frame.top.iter().zip(&frame.under);
    for (&top, &under) in layers.filter(|it| *it.1 != roles.blank && *it.1 != OUTSIDE) {
        if top != under {
            roles.loose.add(top);
        } else if roles.veil == OUTSIDE {
            roles.veil = top;
        }
    }
    roles.loose.add(frame.hand);
    roles.loose = roles.loose - Set::of(roles.blank) - Set::of(roles.body);
}

/// A fixed item that has left its cell for the next one is loose, and so is one of a kind that has
/// left it bare for any other.
fn notice_steps(old: &State, before: &Frame, after: &Frame, roles: &mut Roles) {
    for item in old.items.iter().filter(|it| it.stance == Stance::Fixed) {
        let shows = |frame: &Frame, cell| {
            let (top, under) = frame.at(cell);
            top == item.symbol || under == item.symbol
        };
        let arrived = |way| {
            let cell = item.cell.step(way);
            let is_new = old.ground.first[cell.index()] != item.symbol;
            is_new && !shows(before, cell) && shows(after, cell)
        };
        let left = shows(before, item.cell) && !shows(after, item.cell);
        let leapt = || {
            let is_bare = [roles.blank, roles.body].contains(&after.at(item.cell).0);
            let was_bare = |cell: Cell| {
                let is_new = old.ground.first[cell.index()] != item.symbol;
                is_new && [roles.blank, roles.body].contains(&before.at(cell).0)
            };
            let is_alone = before.only(item.symbol).is_some();
            is_bare && is_alone && after.only(item.symbol).is_some_and(was_bare)
        };
        if left && (Direction::ALL.into_iter().any(arrived) || leapt()) {
            roles.loose.add(item.symbol);
        }
    }
}

fn look(ground: &mut Ground, frame: &Frame, roles: &Roles) {
    let covers = roles.loose | Set::of(roles.body);
    for cell in frame.size.cells() {
        let (at, (top, under)) = (cell.index(), frame.at(cell));
        if top == roles.veil {
            (ground.first[at], ground.shown[at]) = (top, top);
            continue;
        }
        if !covers.has(top) {
            ground.known[at] = top;
        } else if !covers.has(under) {
            ground.known[at] = under;
        }
        ground.shown[at] = ground.known[at];
    }
}

fn loose_items(frame: &Frame, body: Cell, roles: &Roles) -> ArrayVec<Item, MOST_ITEMS> {
    let in_hand = roles
        .loose
        .has(frame.hand)
        .then(|| Item::new(frame.hand, body, Stance::Held));
    let resting = frame.size.cells().filter_map(|cell| {
        let (top, under) = frame.at(cell);
        let symbol = [top, under].into_iter().find(|&it| roles.loose.has(it))?;
        Some(Item::new(symbol, cell, Stance::Resting))
    });
    in_hand
        .into_iter()
        .chain(resting)
        .take(MOST_ITEMS)
        .collect()
}

/// Gives each item that is `seen` the identity of the likeliest old one.
fn match_items(
    state: &mut State,
    mut seen: ArrayVec<Item, MOST_ITEMS>,
    ahead: Cell,
    roles: &Roles,
) {
    let mut missing: ArrayVec<usize, MOST_ITEMS> = ArrayVec::new();
    for (index, old) in state.items.iter().enumerate().skip(1) {
        let same =
            |it: &Item| (it.symbol, it.cell, it.stance) == (old.symbol, old.cell, old.stance);
        match seen.iter().position(same) {
            Some(at) => drop(seen.remove(at)),
            None if old.stance != Stance::Fixed => missing.push(index),
            None => {}
        }
    }
    let arrived: Set = seen.iter().map(|it| it.symbol).collect();
    for new in seen {
        // One thing in the place of another that is nowhere to be seen is that one, changed.
        let place = |it: Item| {
            if it.stance == Stance::Held {
                ahead
            } else {
                it.cell
            }
        };
        let has_turned = |old: Item| {
            let is_thing = !roles.figures.has(old.symbol) && !roles.figures.has(new.symbol);
            let may_hide = old.cell.near().iter().any(|&it| state.is_veiled(it, roles));
            let is_lost = old.stance != Stance::Gone && !arrived.has(old.symbol) && !may_hide;
            is_thing && is_lost && place(old) == place(new)
        };
        let alike = (0..missing.len()).filter(|&at| {
            let old = state.items[missing[at]];
            old.symbol == new.symbol || has_turned(old)
        });
        let unlikeliness = |&at: &usize| {
            let old = state.items[missing[at]];
            (
                old.stance == Stance::Gone,
                old.symbol != new.symbol,
                old.symbol != new.symbol && old.stance != new.stance,
                old.cell.distance(new.cell),
                old.cell != ahead,
            )
        };
        match alike.min_by_key(unlikeliness) {
            Some(at) => {
                let item = &mut state.items[missing.remove(at)];
                *item = Item {
                    home: item.home,
                    ..new
                };
            }
            None if !state.items.is_full() => state.items.push(new),
            None => {}
        }
    }
    for index in missing {
        let item = state.items[index];
        let hiding = |cell: &Cell| state.is_veiled(*cell, roles);
        let found = match item.stance {
            Stance::Gone => None,
            Stance::Held => Some(ahead).filter(hiding),
            _ => {
                let beside = [state.facing].into_iter().chain(Direction::ALL);
                let cells = [item.cell]
                    .into_iter()
                    .chain(beside.map(|way| item.cell.step(way)));
                cells.into_iter().find(hiding)
            }
        };
        state.items[index].stance = found.map_or(Stance::Gone, |_| Stance::Resting);
        // What leaves the hand for good is taken to have been used on the cell ahead.
        let last = if item.stance == Stance::Held {
            ahead
        } else {
            item.cell
        };
        state.items[index].cell = found.unwrap_or(last);
    }
}

/// The commonest symbol beneath others, which stands for nothing.
pub(crate) fn blank(frame: &Frame) -> Sym {
    let mut counts = [0_u8; 128];
    for cell in frame.size.cells() {
        counts[usize::from(frame.at(cell).1)] += 1;
    }
    (0..OUTSIDE)
        .rev()
        .max_by_key(|&it| counts[usize::from(it)])
        .unwrap_or(0)
}
