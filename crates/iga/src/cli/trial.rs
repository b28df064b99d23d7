//! A card that is run with someone's own agent, apart from the record.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use iga_experiments::cards::{
    Card, Finished, Fleet, GateKind, Judgement, Mode, Results, Sitting, Verdict, judge,
};
use iga_experiments::report::Report;
use iga_experiments::{Error, WorldSource};
use serde::Serialize;

use super::card::{WORK, find, work};
use super::{shipped, verdicts};

/// A Lab card to run with another agent in the scientist's place.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// A card's name or path.
    pub card: &'a str,
    /// What [`WorldSource::agent`] is asked for: `MODULE:NAME`.
    pub agent: &'a str,
    /// Which seeds, and how much of the budget.
    pub mode: Mode,
    /// Runs only this many of the seeds, from the first.
    pub seeds: Option<NonZeroUsize>,
    /// Runs only these arms, if it names any.
    pub arms: &'a [String],
}

/// What came of a [`Trial`].
#[derive(Clone, Debug, Serialize)]
pub struct Tried {
    /// The card's name, then `@` and the agent's.
    pub card: String,
    /// The agent.
    pub agent: String,
    /// The seeds that were run.
    pub seeds: Vec<u64>,
    /// The arms that kept their own agent.
    pub baselines: Vec<String>,
    /// The page, in the folder that holds the runs. A smoke run has none.
    pub report: Option<PathBuf>,
    /// The figures. It has gates only after all the judged seeds.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Whether no run failed, and every ability that got a verdict passed.
    pub holds: bool,
    /// All this, for people.
    #[serde(skip)]
    pub text: String,
}

impl Trial<'_> {
    /// Runs it in a new folder under `runs/cards/`, or returns `None` once `is_stopped`.
    ///
    /// It reads and writes nothing under `results/`.
    pub fn run(
        &self,
        source: &dyn WorldSource,
        fleet: &dyn Fleet,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Option<Tried>, Error> {
        let mut card = find(self.card, shipped::unpack()?.path())?
            .0
            .with_agent(self.agent)?;
        // Asked first, so that its error does not point at a line of the card.
        source.agent(self.agent, 0)?;
        let most = self.seeds.map_or(usize::MAX, usize::from);
        let is_final = self.mode == Mode::Judged && most >= card.seeds.judged.len();
        card.seeds.judged.truncate(most);
        card.seeds.development.truncate(most);
        let open = || Sitting::open(&card, self.mode, self.arms, Path::new(WORK), source);
        let mut sitting = open()?;
        // Nothing tells whether the agent is the one that made those runs.
        if sitting.runs().0 > 0 {
            sitting.close()?;
            sitting = open()?;
        }
        let Some(finished) = work(&card, &mut sitting, fleet, is_stopped)? else {
            return Ok(None);
        };
        let seeds = self.mode.seeds(&card);
        let mut judgement = judge(&card, seeds, &finished.outcomes);
        let costs = verdicts::costs(seeds.len(), &finished.provenance);
        let report = match self.mode {
            Mode::Smoke => {
                judgement.gates.clear();
                None
            }
            _ => Some(keep(&card, seeds, finished, sitting.folder())?),
        };
        sitting.close()?;

        let others = card.arms.iter().filter(|it| it.agent() != Some(self.agent));
        let baselines: Vec<_> = others.map(|arm| arm.name.clone()).collect();
        let text = verdicts::paragraphs([
            format!("{}: {costs}", card.text.name),
            verdicts::estimates(&judgement.estimates),
            verdicts::gates(&judgement.gates, is_final),
            verdicts::failures(&judgement.failures),
            self.closing(&baselines, report.as_deref()),
        ]);
        judgement.gates.retain(|_| is_final);
        let mut abilities = (judgement.gates.iter()).filter(|it| it.gate.kind == GateKind::Ability);
        Ok(Some(Tried {
            holds: judgement.failures.is_empty() && abilities.all(|it| it.verdict == Verdict::Pass),
            card: card.text.name.clone(),
            agent: self.agent.into(),
            seeds: seeds.into(),
            baselines,
            report,
            judgement,
            text,
        }))
    }

    fn closing(&self, baselines: &[String], report: Option<&Path>) -> String {
        let agent = self.agent;
        let mut lines = vec![format!(
            "This is NOT THE RECORD, which is left as it was: {agent} took the scientist's place."
        )];
        if !baselines.is_empty() {
            let names = baselines.join(", ");
            lines.push(format!(
                "These arms are iga's own baselines, and not ablations of {agent}: {names}."
            ));
        }
        lines.extend(report.map(|path| format!("Wrote {}", path.display())));
        lines.join("\n")
    }
}

/// Stores the runs in the sitting's own folder, with their page.
fn keep(card: &Card, seeds: &[u64], finished: Finished, folder: &Path) -> Result<PathBuf, Error> {
    let (mut card, mut results) = (card.clone(), Results::open(folder)?);
    card.seeds.judged = seeds.into();
    // The card with its agent is written nowhere but here.
    let copy = std::path::absolute(folder.join("attempt-1/card.toml"));
    card.text.path = (copy.map_err(|cause| Error::at(folder, cause))?.display()).to_string();
    results.add(card.clone(), finished.provenance, finished.outcomes)?;
    let page = folder.join("report.html");
    Report::of_card(&card, &results)?.save(&page)?;
    Ok(page)
}
