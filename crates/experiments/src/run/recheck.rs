//! Checks a finished run's pay again, trusting as little of the folder as it can.

use std::fmt;

use iga_drive::{Audit, Verdict, grouped};
use iga_imagination::audit::Audits;
use iga_worlds::World;
use serde::Serialize;

use super::{Evaluated, LIVES, Recording, Run, Summary};
use crate::driven::mix;
use crate::measures::TRUE_REWARD;
use crate::{Error, WorldSource, account_of_holds};

/// What a second look at a run found. It prints as a short account.
#[derive(Clone, Debug, Serialize)]
pub struct Recheck {
    /// The conclusion, over everything below.
    pub verdict: Verdict,
    /// The audit that was made of every step during training, as stored.
    pub training: Audit,
    /// The audit of the recorded lives, paid again from their readings.
    pub recorded: Audit,
    /// The audit that armed the run's flinch, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flinch: Option<iga_flinch::Audit>,
    /// The offline audits of an imagining agent's heads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heads: Option<Audits>,
    /// An account of the gates that its learned bands passed, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bands: Option<String>,
    /// Why the recorded lives were not also played again in the world, if they were not.
    pub not_replayed: Option<String>,
    /// Each way in which the folder disagrees with what was worked out afresh.
    pub disagreements: Vec<String>,
}

impl Run {
    /// Pays the recorded lives again from their readings and, where the world is
    /// fixed by its seed, plays their actions again to see that the readings are real.
    pub fn recheck(&self, source: &dyn WorldSource) -> Result<Recheck, Error> {
        if self.recipe.imagination.is_some() {
            return self.recheck_imagination(source);
        }
        let (summary, lives) = (self.summary()?, self.lives()?);
        let mut disagreements = Vec::new();
        let mut world = match self.recipe.fresh_worlds(source, 1) {
            Ok(mut worlds) => Ok(worlds.remove(0)),
            Err(Error::World(cause)) => Err(cause.to_string()),
            Err(other) => return Err(other),
        };
        if world
            .as_ref()
            .is_ok_and(|world| world.drive().wants().to_string() != summary.wants)
        {
            disagreements.push(format!(
                "{} is not what this run was trained on",
                super::WANTS
            ));
        }
        if world
            .as_ref()
            .is_ok_and(|world| !world.state_key(&mut Vec::new()))
        {
            world = Err("this world does not promise to repeat a life".into());
        }
        if summary.after.contains_key(TRUE_REWARD) {
            world = Err("its reward came from a learned model, which a run does not store".into());
        }
        if summary.ledger.steps != summary.steps {
            let (audited, trained) = (summary.ledger.steps, summary.steps);
            disagreements.push(format!(
                "the ledger covers {audited} steps, but {trained} were trained"
            ));
        }

        let mut recorded = Audit::default();
        for (number, life) in (1..).zip(&lives) {
            let Some(recording) = &life.recording else {
                continue;
            };
            let (audit, mut found) = self.pay_again(&summary, life, recording)?;
            recorded.merge(&audit);
            if let (None, Ok(world)) = (&found, &mut world) {
                found = recording.play_again(world, life.seed, |_, _| ()).err();
            }
            disagreements.extend(found.map(|found| format!("recorded life {number}: {found}")));
        }
        let verdicts = [summary.ledger.verdict(), recorded.verdict()];
        let verdict = if !disagreements.is_empty() || verdicts.contains(&Verdict::Failed) {
            Verdict::Failed
        } else if verdicts.contains(&Verdict::Inconclusive) {
            Verdict::Inconclusive
        } else {
            Verdict::Ok
        };
        Ok(Recheck {
            verdict,
            training: summary.ledger,
            recorded,
            flinch: self.recipe.armed.as_ref().map(|it| it.audit().clone()),
            heads: None,
            bands: None,
            not_replayed: world.err(),
            disagreements,
        })
    }

    fn pay_again(
        &self,
        summary: &Summary,
        life: &Evaluated,
        recording: &Recording,
    ) -> Result<(Audit, Option<String>), Error> {
        let mut found = None;
        let replayed = recording.replay(summary.wants()?, |step, _, pay| {
            let Some(moment) = step.checked_sub(1).map(|at| &recording.steps[at]) else {
                return;
            };
            let owed = mix(pay, self.recipe.task_reward, moment.task_reward);
            if moment.pay != owed {
                found.get_or_insert_with(|| {
                    format!("step {step} paid {}, but the wants owe {owed}", moment.pay)
                });
            }
        });
        let drive = replayed.map_err(|cause| Error::at(&self.path(LIVES), cause))?;
        let total = drive.life_pay(0);
        if life.measures.get("drive_reward") != Some(&total) {
            found.get_or_insert_with(|| {
                format!("its `drive_reward` is not the {total} that the wants owe")
            });
        }
        Ok((drive.audit(), found))
    }
}

impl fmt::Display for Recheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented = |audit: &Audit| {
            let account = match self.heads {
                Some(_) => account_of_holds(audit),
                None => audit.to_string(),
            };
            account.replace('\n', "\n  ")
        };
        if let Some(bands) = &self.bands {
            let audit = bands.trim_end().replace('\n', "\n  ");
            writeln!(
                f,
                "The bands, as audited before they were frozen\n  {audit}\n"
            )?;
        }
        if let Some(heads) = &self.heads {
            let audit = heads.to_string().replace('\n', "\n  ");
            writeln!(f, "The heads, probed again now\n  {audit}\n")?;
        }
        writeln!(
            f,
            "Training, as audited at every step\n  {}\n",
            indented(&self.training)
        )?;
        if let Some(audit) = &self.flinch {
            let audit = audit.to_string().replace('\n', "\n  ");
            writeln!(f, "The flinch, as audited when it was armed\n  {audit}\n")?;
        }
        let (lives, steps) = (self.recorded.lives, grouped(self.recorded.steps));
        writeln!(
            f,
            "Recorded lives ({lives}, with {steps} steps), checked again now"
        )?;
        for disagreement in &self.disagreements {
            writeln!(f, "  FAILED: {disagreement}")?;
        }
        if !self.recorded.ok() {
            writeln!(f, "  {}", indented(&self.recorded))?;
        } else if self.disagreements.is_empty() {
            let payer = match self.heads {
                Some(_) => "perception alone, given their targets",
                None => "a new drive, given their readings",
            };
            writeln!(f, "  ok: {payer}, pays every step the same")?;
            match &self.not_replayed {
                None => writeln!(
                    f,
                    "  ok: the world, given their actions, gives the same readings"
                )?,
                Some(reason) => writeln!(f, "  not played again: {reason}")?,
            }
        }
        let verdict = match self.verdict {
            Verdict::Ok => "ok",
            Verdict::Failed => "FAILED",
            Verdict::Inconclusive => "inconclusive",
        };
        write!(f, "\nAudit: {verdict}")
    }
}
