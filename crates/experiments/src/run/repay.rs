//! Works an imagining agent's recorded pay out again, from its actions and targets alone.

use iga_drive::{Audit, Verdict};
use iga_imagination::{Closure, Episode, Eye, Imagined, Register, Source};
use iga_worlds::{Ending, World};

use super::{AGENT, Recheck, Run, SETTINGS};
use crate::{Error, Rig, WorldSource};

/// Another processor may round a latent differently, and so pay this much more or less.
const ROUNDING: f64 = 1e-4;

impl Run {
    pub(super) fn recheck_imagination(&self, source: &dyn WorldSource) -> Result<Recheck, Error> {
        let (summary, (agent, rig)) = (self.summary()?, self.agent()?);
        let (mind, mut disagreements) = (agent.mind(), Vec::new());
        if mind.settings() != rig.settings {
            disagreements.push(format!(
                "{SETTINGS} is not what this agent was trained with"
            ));
        }
        if mind.audit() != summary.ledger || summary.ledger.steps != summary.steps {
            disagreements.push(format!("the summary's ledger is not the one in {AGENT}"));
        }
        let mut world = self.recipe.bare_worlds(source, 1)?.remove(0);
        let mut recorded = Audit::default();
        for (number, life) in (1..).zip(self.lives()?) {
            let repaid = (life.episode).map(|it| repay(&rig, &mut *world, &it, &mut recorded));
            if let Some(Err(found)) = repaid {
                disagreements.push(format!("recorded life {number}: {found}"));
            }
        }
        let is_sound = disagreements.is_empty() && rig.audits.faults().is_empty();
        Ok(Recheck {
            verdict: match [summary.ledger.verdict(), recorded.verdict()] {
                _ if !is_sound => Verdict::Failed,
                [Verdict::Ok, other] | [other, _] => other,
            },
            training: summary.ledger,
            recorded,
            flinch: None,
            heads: Some(rig.audits),
            bands: self.recipe.bands.as_ref().map(|it| it.audit().to_string()),
            not_replayed: None,
            disagreements,
        })
    }
}

/// Takes the actions again and pays them with new registers. No claim enters what is owed.
fn repay(
    rig: &Rig,
    world: &mut dyn World,
    episode: &Episode,
    audit: &mut Audit,
) -> Result<(), Error> {
    let (settings, refuse) = (&rig.settings, |found| Err(Error::Refused(found)));
    let mut targets = rig.commitments(episode)?.into_iter().peekable();
    let bands = settings.bands.iter().enumerate();
    let mut registers: Vec<_> = bands
        .map(|(index, band)| Register::new(band, settings.slice(index).start))
        .collect();
    let mut eye = Eye::new(rig.frozen.latent.clone(), &world.spec().layout);
    let mut senses = vec![0.0; world.spec().senses.len()];
    world.reset(episode.seed)?;
    let (mut before, mut ending) = (eye.perceive(world)?, None);
    for (step, moment) in episode.path.iter().enumerate().skip(1) {
        while let Some(target) = targets.next_if(|it| it.step + 1 == step) {
            registers[target.band].commit(target.closed.hold, &before)?;
            audit.holds += 1;
        }
        let Some(action) = moment.action.as_ref().filter(|_| ending.is_none()) else {
            return refuse(format!("step {step} cannot be taken"));
        };
        let unlived = (settings.life as usize).saturating_sub(step);
        ending =
            (world.step(action.action())?.ending).or((unlived == 0).then_some(Ending::TimeOut));
        if !world.sense(&mut senses) || senses != moment.senses {
            return refuse(format!(
                "step {step} is not what the world gives for these actions"
            ));
        }
        let now = eye.perceive(world)?;
        let reading = rig.frozen.heads.read(&now, &Imagined::new(now.point()))?;
        let value = reading.without_claim().amount();
        let (mut owed, mut frontiers) = (settings.value_weight * value, 0);
        let rest = settings.value_weight * unlived as f64;
        match ending {
            Some(it) if rig.frozen.is_death(it) => owed += rest * reading.harm().amount(),
            None | Some(Ending::TimeOut) => {
                for register in &mut registers {
                    let (progress, closed) = register.advance(&before, &now);
                    owed += progress.amount();
                    frontiers += u32::from(closed.is_some_and(|it| {
                        it.closure == Closure::Arrived && it.hold.source == Source::Frontier
                    }));
                }
            }
            Some(_) => owed += rest * value,
        }
        // Only the agent's memory knows whether a frontier was still new.
        let is_owed =
            |new| (moment.pay - owed - f64::from(new) * settings.novelty).abs() <= ROUNDING;
        if !(0..=frontiers).any(is_owed) {
            let pay = moment.pay;
            return refuse(format!(
                "step {step} paid {pay}, but what was perceived owes {owed}"
            ));
        }
        (audit.steps, audit.total_pay) = (audit.steps + 1, audit.total_pay + moment.pay);
        before = now;
    }
    if ending != Some(episode.ending) {
        return refuse("it does not end as the world ends it".into());
    }
    audit.lives += 1;
    audit.deaths += u64::from(rig.frozen.is_death(episode.ending));
    Ok(())
}
