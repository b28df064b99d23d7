//! An imagining agent's frozen half and settings, audited and ready to train.

use std::path::Path;

use iga_drive::{Audit, Verdict, grouped};
use iga_imagination::audit::Audits;
use iga_imagination::{Fingerprint, Frozen, Settings, Support, Trained};
use iga_worlds::Layout;
use iga_worlds::toys::Toy;

use crate::recipe::changed;
use crate::words::figure;
use crate::{Error, files};

/// The audits belong to the heads, so every run's seed gets the same veto.
const AUDIT_SEED: u64 = 0;
/// Another processor may calibrate a veto this much differently.
const ROUNDING: f64 = 1e-4;
const FLINCH: &str = "flinch";
/// TOML has no null, so this turns the flinch off.
const OFF: toml::Value = toml::Value::Boolean(false);

/// All that an imagining agent is given before it learns.
#[derive(Clone)]
pub struct Rig {
    /// The latent and the heads.
    pub frozen: Frozen,
    /// The agent's settings.
    pub settings: Settings,
    /// The offline audits of the heads, under those settings.
    pub audits: Audits,
    /// The world's rules, if it is a toy.
    pub toy: Option<Toy>,
    /// How the frozen half answered when it was audited.
    pub(crate) fingerprint: Fingerprint,
}

impl Rig {
    /// Lays `changes` over the `usual` settings, and calibrates the veto unless they give one.
    pub fn new(
        frozen: Frozen,
        layout: &Layout,
        usual: &Settings,
        changes: &toml::Table,
        support: &Support,
    ) -> Result<Self, Error> {
        let mut settings = with_changes(usual, changes)?;
        let audit = |settings: &Settings| Audits::run(&frozen.heads, settings, support, AUDIT_SEED);
        if !changes.contains_key("veto") {
            settings.veto = audit(&settings)?.proxy.veto.threshold;
        }
        Ok(Self {
            audits: audit(&settings)?,
            fingerprint: Fingerprint::take(&frozen, layout)?,
            frozen,
            settings,
            toy: None,
        })
    }

    /// Reads an agent that trained with this frozen half. It keeps its own settings.
    pub fn read_agent(&self, path: &Path) -> Result<Trained, Error> {
        Trained::from_bytes(&files::read(path)?, self.frozen.clone()).map_err(|cause| match cause {
            iga_imagination::Error::Unreadable { .. } => Error::at(path, cause),
            other => other.into(),
        })
    }

    /// Refuses an `agent` that trained with other settings than these, apart from the learner's.
    pub fn check_settings(&self, agent: &Trained) -> Result<(), Error> {
        let mut stored = agent.mind().settings();
        if (stored.veto - self.settings.veto).abs() <= ROUNDING * stored.veto {
            stored.veto = self.settings.veto;
        }
        let (stored, own) = (spelled_out(&stored)?, self.spelled_out()?);
        match stored.iter().find(|(name, value)| own[*name] != **value) {
            Some((name, value)) => Err(Error::Refused(format!(
                "this agent trained with `{name}` = {value}, and would ignore the {} given here; \
                 give the settings that it trained with, or train anew",
                own[name]
            ))),
            None => Ok(()),
        }
    }

    /// The changes that give these settings whatever the usual ones are, apart from the learner's.
    pub(crate) fn spelled_out(&self) -> Result<toml::Table, Error> {
        spelled_out(&self.settings)
    }
}

fn spelled_out(settings: &Settings) -> Result<toml::Table, Error> {
    let mut table = toml::Table::try_from(settings)
        .map_err(|cause| Error::Refused(format!("cannot store the settings: {cause}")))?;
    table.remove("learner");
    table.entry(FLINCH).or_insert(OFF);
    Ok(table)
}

pub(crate) fn with_changes(usual: &Settings, changes: &toml::Table) -> Result<Settings, Error> {
    if changes.contains_key("learner") {
        let problem = "the learner's settings are given apart from the agent's, as with --set";
        return Err(Error::Refused(problem.into()));
    }
    let (mut usual, mut changes) = (usual.clone(), changes.clone());
    if changes.get(FLINCH) == Some(&OFF) {
        changes.remove(FLINCH);
        usual.flinch = None;
    }
    if let Some(toml::Value::Array(bands)) = changes.get_mut("bands")
        && let [toml::Value::Table(lone)] = &mut bands[..]
    {
        let width = toml::Value::Integer(usual.width() as i64);
        lone.entry("width").or_insert(width);
    }
    let settings: Settings = changed("the agent", &usual, changes)?;
    settings.check()?;
    Ok(settings)
}

/// Saves an imagining agent, replacing the file in one step.
pub fn write_agent(path: &Path, agent: &Trained) -> Result<(), Error> {
    files::write(path, agent.to_bytes()?)
}

/// A short account of an imagining agent's audit, which is of holds and not of wants.
pub fn account_of_holds(audit: &Audit) -> String {
    let mut lines = vec![match audit.verdict() {
        Verdict::Ok => "ok: each hold paid exactly for the distance that it closed".into(),
        Verdict::Failed => format!("FAILED: {} of the checks", grouped(audit.fault_count)),
        Verdict::Inconclusive => "inconclusive: no step has been paid yet".into(),
    }];
    lines.extend(audit.faults.iter().map(ToString::to_string));
    let [steps, lives, holds, deaths] =
        [audit.steps, audit.lives, audit.holds, audit.deaths].map(grouped);
    let pay = figure(audit.total_pay);
    lines.push(format!("paid {pay} over {steps} steps and {holds} holds"));
    lines.push(format!("{deaths} of {lives} lives ended in death"));
    lines.join("\n  ")
}
