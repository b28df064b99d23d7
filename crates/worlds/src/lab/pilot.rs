//! Steers a fork of an episode through the real rules, and notes the acts.
//!
//! It plans afresh at every step, so it copes with figures that move. Each manoeuvre returns
//! `None` if it finds no way or the episode ends first.

use super::{Act, Cell, Cells, Direction, Episode, Role, Tile, Traits};

/// How long the pilot waits, in all, for figures to get out of its way.
const PATIENCE: usize = 12;
/// No manoeuvre is longer, whatever a scene's time limit.
const LONGEST: usize = 512;

#[derive(Clone)]
pub(super) struct Pilot {
    pub episode: Episode,
    pub acts: Vec<Act>,
    pub goals: Cells,
    waited: usize,
}

impl Pilot {
    pub fn new(episode: &Episode) -> Self {
        Self {
            episode: episode.clone(),
            acts: Vec::new(),
            goals: episode.goals,
            waited: 0,
        }
    }

    pub fn act(&mut self, act: impl Into<Act>) -> Option<()> {
        let act = act.into();
        (self.episode.ending.is_none() && self.acts.len() < LONGEST).then(|| {
            self.episode.step(act);
            self.acts.push(act);
        })
    }

    pub fn body(&self) -> Cell {
        self.episode.scene.body
    }

    pub fn place_of(&self, object: usize) -> Cell {
        self.episode.scene.objects[object].cell
    }

    fn faced(&self) -> Cell {
        self.body().step(self.episode.scene.facing)
    }

    /// Where the body can stand safely, counting what the held object opens as it comes.
    pub fn footing(&self) -> Cells {
        let (episode, scene) = (&self.episode, &self.episode.scene);
        let held = scene.held.map_or(Traits::NONE, |held| episode.traits[held]);
        let mut free = episode.open;
        if held.has(Traits::REVEAL) {
            free |= episode.hidden;
        }
        if !held.has(Traits::LIGHT) {
            free = free - episode.unseen;
        }
        // A switch is avoided too, so that no errand toggles it by the way.
        let mut taken: Cells = scene.resting().map(|(_, object)| object.cell).collect();
        for other in &scene.others {
            taken.insert(other.cell);
            if scene.harmful && other.role == Role::Enemy {
                taken |= Cells::from(other.cell).beside();
            }
        }
        free - taken
    }

    /// One step toward any of `ends`, on a goal only if that is one of them.
    fn advance(&mut self, ends: Cells) -> Option<()> {
        let ground = self.footing() - (self.goals - ends);
        match ground.way(self.body(), ends) {
            Some(way) => self.act(way),
            None => self.linger(),
        }
    }

    pub fn linger(&mut self) -> Option<()> {
        self.waited += 1;
        (self.waited <= PATIENCE && !self.episode.scene.others.is_empty()).then_some(())?;
        self.act(Act::Wait)
    }

    pub fn reach(&mut self, ends: Cells) -> Option<()> {
        while !ends.contains(self.body()) {
            self.advance(ends)?;
        }
        Some(())
    }

    /// Comes to face one of `targets`, looking one of `ways`.
    pub fn face(&mut self, targets: Cells, ways: &[Direction]) -> Option<()> {
        while !(targets.contains(self.faced()) && ways.contains(&self.episode.scene.facing)) {
            // A move turns the body on the spot only if it is blocked. Otherwise it takes a run-up.
            let footing = self.footing() - self.goals;
            let solid = targets - self.enterable();
            let starts = |way: Direction| {
                let back = way.opposite();
                solid.shifted(back) | (targets.shifted(back) & footing).shifted(back)
            };
            match ways.iter().find(|&&way| starts(way).contains(self.body())) {
                Some(&way) => self.act(way)?,
                None => {
                    let all = ways.iter().fold(Cells::NONE, |all, &way| all | starts(way));
                    self.advance(all - self.goals)?;
                }
            }
        }
        Some(())
    }

    /// The squares that a move would take the body into, unless a door gives way.
    fn enterable(&self) -> Cells {
        let (episode, scene) = (&self.episode, &self.episode.scene);
        let solid = scene.resting().filter(|&(it, _)| !episode.is_walkable(it));
        let mut taken: Cells = solid.map(|(_, object)| object.cell).collect();
        scene.others.iter().for_each(|it| taken.insert(it.cell));
        episode.open - episode.unseen - taken
    }

    /// Stands beside `target` and moves into it, whether or not it gives way.
    pub fn walk_into(&mut self, target: Cell) -> Option<()> {
        self.reach(Cells::from(target).beside() - self.goals)?;
        let leads_there = |&way: &Direction| self.body().step(way) == target;
        self.act(Direction::ALL.into_iter().find(leads_there)?)
    }

    /// Takes `object` in hand, first putting down any other.
    pub fn fetch(&mut self, object: usize) -> Option<()> {
        match self.episode.scene.held {
            Some(held) if held == object => return Some(()),
            Some(_) => self.put(self.spare_floor())?,
            None => {}
        }
        self.face(self.place_of(object).into(), &Direction::ALL)?;
        self.act(Act::PickUp)?;
        (self.episode.scene.held == Some(object)).then_some(())
    }

    /// Lit floor that has nothing on it.
    pub fn spare_floor(&self) -> Cells {
        let episode = &self.episode;
        let floor = episode.scene.all(Tile::Floor) - episode.unseen;
        floor
            .iter()
            .filter(|&it| episode.takes_object(it))
            .collect()
    }

    /// Puts the held object on one of `targets`.
    pub fn put(&mut self, targets: Cells) -> Option<()> {
        while self.episode.scene.held.is_some() {
            self.face(targets, &Direction::ALL)?;
            match self.episode.takes_object(self.faced()) {
                true => self.act(Act::PutDown)?,
                false => self.linger()?,
            }
        }
        Some(())
    }

    /// Pushes `object` on to one of `targets`.
    pub fn shove(&mut self, object: usize, targets: Cells) -> Option<()> {
        let pushable = self.episode.traits[object].has(Traits::PUSH);
        (pushable && self.episode.scene.held != Some(object)).then_some(())?;
        while !targets.contains(self.place_of(object)) {
            let place = self.place_of(object);
            let way = self.way_to_push(place, targets)?;
            self.face(place.into(), &[way])?;
            self.act(Act::Push)?;
        }
        Some(())
    }

    fn way_to_push(&self, place: Cell, targets: Cells) -> Option<Direction> {
        let episode = &self.episode;
        let firm = episode.firm.iter();
        let floor = firm
            .filter(|&it| episode.takes_object(it))
            .collect::<Cells>()
            | place.into();
        let footing = (self.footing() - self.goals) | place.into();
        let mut reached = targets & floor;
        loop {
            let starts =
                |way: Direction| reached.shifted(way.opposite()) & footing.shifted(way) & floor;
            let first = |&way: &Direction| starts(way).contains(place);
            if let Some(way) = Direction::ALL.into_iter().find(first) {
                return Some(way);
            }
            let wider = Direction::ALL
                .iter()
                .fold(reached, |all, &way| all | starts(way));
            if wider == reached {
                return None;
            }
            reached = wider;
        }
    }
}
