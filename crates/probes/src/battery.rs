//! One life's probes, with their answers.

use iga_worlds::lab::{Act, Life, Marker, Palette};
use rand::seq::SliceRandom;

use crate::twins::{self, Group, Layouts, Stream};
use crate::{Agent, Family, Probe, ProbeError, Score};

/// Pairs, or quartets, in a family.
pub const GROUPS: usize = 40;

/// Probes that differ in one thing, and not all with the same answer. No agent may see this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twins {
    /// Their family.
    pub family: Family,
    /// Their places in [`Battery::probes`]. If they differ in a marker, the first has the effect.
    pub probes: Vec<usize>,
    /// Their true answers.
    pub answers: Vec<bool>,
    /// The marker on trial in each, if they differ in just one.
    pub markers: Vec<Marker>,
    /// The acts that their histories and plans use.
    pub acts: Vec<Act>,
}

/// One life's probes in a shuffled order. Make it once: scoring it again costs microseconds.
///
/// It depends on the life's settings and seed alone. A family's probes are the same whichever
/// others come with them, and whatever the palette and faults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Battery {
    probes: Vec<Probe>,
    twins: Vec<Twins>,
}

impl Battery {
    /// Every family that the life's level and objects allow, except the control.
    pub fn new(life: &Life) -> Result<Self, ProbeError> {
        let wanted = |&it: &Family| it != Family::Untouched && twins::check(life, it).is_ok();
        let families: Vec<_> = Family::ALL.into_iter().filter(wanted).collect();
        Self::of(life, &families)
    }

    /// Just `families`.
    pub fn of(life: &Life, families: &[Family]) -> Result<Self, ProbeError> {
        let layouts = Layouts::new(life);
        let mut groups = Vec::new();
        for family in Family::ALL.into_iter().filter(|it| families.contains(it)) {
            let made = twins::make(&layouts, family)?;
            groups.extend(made.into_iter().map(|group| (family, group)));
        }
        if groups.is_empty() {
            return Err(ProbeError::Unsuited(
                "there are no probes to ask; name a family, or give the objects an effect that \
                 one kind has and another lacks"
                    .into(),
            ));
        }
        Ok(Self::shuffle(life, groups))
    }

    fn shuffle(life: &Life, groups: Vec<(Family, Group)>) -> Self {
        let count = groups.iter().map(|(_, group)| group.probes.len()).sum();
        let mut places: Vec<usize> = (0..count).collect();
        places.shuffle(&mut Stream::Order.dice(life));
        let (mut placed, mut twins) = (Vec::new(), Vec::new());
        for (family, group) in groups {
            let probes = places.split_off(places.len() - group.probes.len());
            let uses = |&act: &Act| {
                let id = life.id_of(act);
                let in_probe =
                    |it: &Probe| it.plan.contains(&id) || it.history.actions.contains(&id);
                group.probes.iter().any(in_probe)
            };
            let acts = Act::ALL.into_iter().filter(uses).collect();
            placed.extend(probes.iter().copied().zip(group.probes));
            twins.push(Twins {
                family,
                probes,
                answers: group.answers,
                markers: group.markers,
                acts,
            });
        }
        placed.sort_by_key(|&(place, _)| place);
        let probes = placed.into_iter().map(|(_, probe)| probe).collect();
        Self { probes, twins }
    }

    /// The probes, which hold no answers.
    pub fn probes(&self) -> &[Probe] {
        &self.probes
    }

    /// The answers, family by family.
    pub fn twins(&self) -> &[Twins] {
        &self.twins
    }

    /// Asks `agent` every probe, and scores its answers.
    pub fn ask(&self, agent: &dyn Agent) -> Result<Score, ProbeError> {
        self.score(&agent.predict_each(&self.probes)?)
    }

    /// Scores one probability for each of [`Self::probes`].
    pub fn score(&self, answers: &[f64]) -> Result<Score, ProbeError> {
        self.check(answers)?;
        Ok(Score::new(self.twins.iter(), answers))
    }

    /// Scores only the twins whose acts `palette` allows, and those that it does not, in that order.
    ///
    /// Either is `None` if there are no such twins.
    pub fn score_by_palette(
        &self,
        answers: &[f64],
        palette: Palette,
    ) -> Result<[Option<Score>; 2], ProbeError> {
        self.check(answers)?;
        Ok([true, false].map(|allowed| {
            let suffices = |twins: &Twins| twins.acts.iter().all(|&act| palette.allows(act));
            let chosen = self.twins.iter().filter(|it| suffices(it) == allowed);
            chosen.clone().next().map(|_| Score::new(chosen, answers))
        }))
    }

    fn check(&self, answers: &[f64]) -> Result<(), ProbeError> {
        let (given, probes) = (answers.len(), self.probes.len());
        if given != probes {
            return Err(ProbeError::Count { given, probes });
        }
        match answers.iter().position(|it| !(0.0..=1.0).contains(it)) {
            Some(probe) => Err(ProbeError::Answer {
                probe,
                answer: answers[probe],
            }),
            None => Ok(()),
        }
    }
}
