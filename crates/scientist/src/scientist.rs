//! The agent.

use crate::body::Motions;
use crate::chooser::Chooser;
use crate::grid::{OUTSIDE, Set};
use crate::log::{Entry, Tape};
use crate::sight::{Lexicon, check_action, check_actions};
use crate::state::Roles;
use crate::theory::Theory;
use crate::{Schemas, ScientistError, Settings, Sight, tracker};

/// What an action is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Learning. Reward is sought when nothing is left to try, as that brings a new episode.
    Learn,
    /// Reward. It experiments only while it knows no way to any.
    Win,
}

/// An agent that finds out how a grid world works by experiment. A clone goes on separately.
///
/// What it learns depends only on what [`Self::begin`], [`Self::observe`] and
/// [`Self::end_episode`] are given. One that is never asked to [`Self::act`] is a watcher.
#[derive(Clone, Debug)]
pub struct Scientist {
    learner: Learner,
    chooser: Chooser,
}

#[derive(Clone, Debug, PartialEq)]
struct Learner {
    settings: Settings,
    actions: usize,
    lexicon: Lexicon,
    motions: Motions,
    stream: Tape<Entry>,
    /// How many episodes have ended.
    episodes: usize,
    /// Absent until the body is found.
    theory: Option<Theory>,
    /// The length of the stream before which the theory is not replaced again.
    settled_until: usize,
    replacements: usize,
}

impl Scientist {
    /// A scientist that knows nothing, with ids from 0 to `actions - 1`. `seed` affects only its
    /// choices.
    pub fn new(settings: Settings, actions: usize, seed: u64) -> Result<Self, ScientistError> {
        check_actions(actions)?;
        let learner = Learner {
            settings,
            actions,
            lexicon: Lexicon::default(),
            motions: Motions::default(),
            stream: Tape::default(),
            episodes: 0,
            theory: None,
            settled_until: 0,
            replacements: 0,
        };
        Ok(Self {
            learner,
            chooser: Chooser::new(settings.choice, actions as u8, seed),
        })
    }

    /// Begins an episode with its first sight, ending any that is in play.
    pub fn begin(&mut self, sight: &Sight) -> Result<(), ScientistError> {
        let frame = self.learner.lexicon.read(sight)?;
        self.end_episode();
        self.take(Entry {
            frame,
            episode: self.learner.episodes,
            action: None,
            reward: 0.0,
        });
        Ok(())
    }

    /// The id of the action to take next.
    pub fn act(&mut self, aim: Aim) -> Result<usize, ScientistError> {
        self.learner.in_play().ok_or(ScientistError::NotBegun)?;
        Ok(self.chooser.act(self.learner.theory.as_ref(), aim).into())
    }

    /// Takes in a step, whoever chose it. A reward above 0 is a win, and one below 0 a loss.
    pub fn observe(
        &mut self,
        action: usize,
        sight: &Sight,
        reward: f64,
    ) -> Result<(), ScientistError> {
        let learner = &mut self.learner;
        let action = check_action(action, learner.actions)?;
        let size = learner
            .in_play()
            .ok_or(ScientistError::NotBegun)?
            .frame
            .size;
        if (size.0, size.1) != (sight.width, sight.height) {
            return Err(ScientistError::Resized);
        }
        let frame = learner.lexicon.read(sight)?;
        let episode = learner.episodes;
        self.take(Entry {
            frame,
            episode,
            action: Some(action),
            reward,
        });
        Ok(())
    }

    /// Ends the episode in play, if there is one, and sleeps if it is time.
    pub fn end_episode(&mut self) {
        let learner = &mut self.learner;
        if learner.in_play().is_some() {
            if let Some(theory) = &mut learner.theory {
                theory.end_episode(learner.episodes);
            }
            learner.episodes += 1;
        }
    }

    /// What it has learned, frozen.
    pub fn schemas(&self) -> Schemas {
        Schemas::of(
            &self.learner.lexicon,
            self.learner.actions,
            self.learner.theory.as_ref(),
        )
    }

    /// Whether all that two scientists have learned is the same to the last bit, evidence included.
    pub fn has_learned_the_same(&self, other: &Self) -> bool {
        self.learner == other.learner
    }

    fn take(&mut self, entry: Entry) {
        if self.learner.take(entry) {
            self.chooser.forget();
        }
    }
}

impl Learner {
    fn in_play(&self) -> Option<&Entry> {
        self.stream.last().filter(|it| it.episode == self.episodes)
    }

    /// Returns whether the theory was replaced.
    fn take(&mut self, entry: Entry) -> bool {
        let previous = self.stream.last();
        if let (Some(previous), Some(action)) = (previous, entry.action) {
            self.motions.record(&previous.frame, action, &entry.frame);
        }
        if let Some(theory) = &mut self.theory {
            theory.read(previous, &entry);
        }
        self.stream.push(entry);
        if let Some(theory) = self
            .theory
            .as_mut()
            .filter(|_| self.stream.len().is_power_of_two())
        {
            theory.review_figures();
        }
        let Some(roles) = self
            .new_roles()
            .filter(|_| self.stream.len() >= self.settled_until)
        else {
            return false;
        };
        let mut theory = Theory::new(self.settings, roles);
        for at in 0..self.stream.len() {
            let (previous, entry) = (
                at.checked_sub(1).map(|it| self.stream.get(it)),
                self.stream.get(at),
            );
            if let Some(ended) = previous.filter(|it| it.episode != entry.episode) {
                theory.end_episode(ended.episode);
            }
            theory.read(previous, entry);
        }
        self.theory = Some(theory);
        // A watcher may waver for ever between two bodies, and each change reads the stream again.
        self.replacements += 1;
        self.settled_until = self.stream.len() + self.stream.len() * self.replacements.min(16) / 64;
        true
    }

    /// Roles under which the stream must be read again, if there are any.
    fn new_roles(&self) -> Option<Roles> {
        let (body, moves) = self.motions.body()?;
        match self.theory.as_ref().filter(|it| it.roles.body == body) {
            Some(theory) if theory.roles.moves == moves && !theory.is_outdated() => None,
            Some(theory) if theory.roles.moves == moves => Some(theory.roles.clone()),
            _ => Some(Roles {
                blank: tracker::blank(&self.stream.get(0).frame),
                veil: OUTSIDE,
                body,
                moves,
                loose: Set::NONE,
                figures: Set::NONE,
                driven: Set::NONE,
            }),
        }
    }
}
