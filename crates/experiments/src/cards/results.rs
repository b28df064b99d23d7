//! What is kept of a judged card: `results/NAME/attempt-N/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::place::Place;
use super::text::plain;
use super::{Card, CardText, Judgement, Verdict, judge};
use crate::files::latest_number;
use crate::lab::Finding;
use crate::{Error, Measures, files};

const VERSION: u32 = 1;
const ATTEMPT: &str = "attempt-";
pub(super) const DIRTY: &str = "-dirty";
const RECORD: &str = "attempt.json";
const CARD: &str = "card.toml";
const RUNS: &str = "runs.jsonl";

/// What came of one arm on one seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The arm's name.
    pub arm: String,
    /// The seed.
    pub seed: u64,
    /// Why the run has no numbers, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Each of the card's metrics that the arm measures.
    pub metrics: Measures,
    /// The training budget; 0 for an arm that does not train.
    pub steps: u64,
    /// Time on one thread.
    pub seconds: f64,
    /// Each metric's mean over equal stretches of training; `None` where no life ended.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub curves: BTreeMap<String, Vec<Option<f32>>>,
    /// A scientist's schemas against the truth, kept for the first seed alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Outcome {
    /// A run that gave no numbers, for this reason.
    pub fn failed(arm: &str, seed: u64, cause: impl ToString) -> Self {
        Self {
            arm: arm.into(),
            seed,
            failure: Some(cause.to_string()),
            ..Self::default()
        }
    }

    /// A metric's learning curve, as steps and value. One arm's seeds share their steps.
    pub fn curve(&self, metric: &str) -> Vec<(u64, f64)> {
        let values = self.curves.get(metric).map_or(&[][..], Vec::as_slice);
        let steps = |stretch: u64| self.steps.saturating_mul(stretch) / values.len() as u64;
        let point =
            |(stretch, value): (u64, &Option<f32>)| Some((steps(stretch), f64::from((*value)?)));
        (1..).zip(values).filter_map(point).collect()
    }
}

/// What an attempt was made with, and what it took.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The hash of the card and its wants files.
    pub hash: String,
    /// The commit that the working folder was at, with `-dirty` if it differed; `None` outside git.
    pub commit: Option<String>,
    /// The release of iga.
    pub iga: String,
    /// Steps of training, over all arms and seeds.
    pub steps: u64,
    /// Time on the clock, over all sittings.
    pub wall_seconds: f64,
}

impl Provenance {
    pub(super) fn now(card: &Card) -> Self {
        let git = |arguments: &[&str]| {
            let output = Command::new("git").args(arguments).output().ok()?;
            (output.status.success())
                .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let commit = git(&["rev-parse", "HEAD"]).map(|commit| {
            match git(&["status", "--porcelain", "--", ":/", ":!results", ":!runs"]).as_deref() {
                Some("") => commit,
                _ => commit + DIRTY,
            }
        });
        Self {
            hash: card.text.hash(),
            commit,
            iga: env!("CARGO_PKG_VERSION").into(),
            steps: 0,
            wall_seconds: 0.0,
        }
    }
}

#[derive(Deserialize)]
struct Versioned {
    iga_results: u32,
}

#[derive(Serialize, Deserialize)]
struct Record {
    iga_results: u32,
    #[serde(flatten)]
    provenance: Provenance,
    card: String,
    files: BTreeMap<String, String>,
}

/// One judged run of a whole card.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// Its place among the card's attempts, from 1.
    pub number: u32,
    /// The card as it was then.
    pub card: Card,
    /// What it was made with.
    pub provenance: Provenance,
    /// What came of each arm and seed.
    pub outcomes: Vec<Outcome>,
}

impl Attempt {
    /// Its gates, as they were registered, worked out from its outcomes.
    pub fn judge(&self) -> Judgement {
        judge(&self.card, &self.card.seeds.judged, &self.outcomes)
    }

    fn read(folder: &Path, name: &str, number: u32) -> Result<Self, Error> {
        let path = folder.join(RECORD);
        let version = files::read_json::<Versioned>(&path)?.iga_results;
        if version != VERSION {
            let cause = format!(
                "these results have format version {version}, and this release reads {VERSION}; upgrade iga"
            );
            return Err(Error::at(&path, cause));
        }
        let record: Record = files::read_json(&path)?;
        let text = CardText {
            name: name.into(),
            path: record.card,
            toml: plain(&files::read_text(&folder.join(CARD))?),
            files: record.files,
        };
        if text.hash() != record.provenance.hash {
            let cause = "this copy of the card was edited after its run; restore it";
            return Err(Error::at(&folder.join(CARD), cause));
        }
        let outcomes: Vec<Outcome> = files::read_lines(&folder.join(RUNS))?;
        let mut seen = BTreeSet::new();
        if let Some(run) = outcomes
            .iter()
            .find(|run| !seen.insert((&run.arm, run.seed)))
        {
            let cause = format!("`{}` is listed twice on seed {}", run.arm, run.seed);
            return Err(files::damaged(&folder.join(RUNS), cause));
        }
        Ok(Self {
            number,
            card: Card::parse(text)?,
            provenance: record.provenance,
            outcomes,
        })
    }
}

/// Every attempt at one card.
#[derive(Clone, Debug)]
pub struct Results {
    /// Where they are kept: `results/NAME`.
    pub folder: PathBuf,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
}

impl Results {
    /// Reads a card's results. A folder that is not there has no attempts.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let whole = std::path::absolute(folder).map_err(|cause| Error::at(folder, cause))?;
        let name = whole.file_name().unwrap_or_default().to_string_lossy();
        let read =
            |number| Attempt::read(&folder.join(format!("{ATTEMPT}{number}")), &name, number);
        // Counting from 1 makes an attempt that was taken away an error.
        let attempts = (1..=latest_number(folder, ATTEMPT)).map(read);
        Ok(Self {
            folder: folder.into(),
            attempts: attempts.collect::<Result<_, _>>()?,
        })
    }

    /// The attempt whose verdicts stand.
    pub fn latest(&self) -> Option<&Attempt> {
        self.attempts.last()
    }

    /// How the card's file differs from the one that the latest attempt ran, if it does.
    pub fn edit(&self) -> Option<String> {
        let attempt = self.latest()?;
        let (path, number) = (&attempt.card.text.path, attempt.number);
        // The path was typed in the folder that holds `results`.
        let home = std::path::absolute(&self.folder).ok()?;
        match CardText::read(&home.ancestors().nth(2)?.join(path)) {
            Ok(text) if text.hash() == attempt.provenance.hash => None,
            Ok(_) => Some(format!(
                "{path}, or wants that it names, changed after attempt {number} was run"
            )),
            Err(cause) => Some(format!("{path} is not as attempt {number} ran it: {cause}")),
        }
    }

    /// The latest attempt's judgement. If the card has been edited since, no pass stands.
    pub fn judge(&self) -> Option<Judgement> {
        let mut judgement = self.latest()?.judge();
        if self.edit().is_some() {
            for gate in judgement
                .gates
                .iter_mut()
                .filter(|it| it.verdict == Verdict::Pass)
            {
                gate.verdict = Verdict::Inconclusive;
                gate.note = Some("it passed, but the card has been edited since".into());
            }
        }
        Some(judgement)
    }

    /// The attempt that ran exactly this card, if one did.
    pub fn attempt_at(&self, card: &Card) -> Option<&Attempt> {
        let hash = card.text.hash();
        self.attempts.iter().find(|it| it.provenance.hash == hash)
    }

    /// Refuses a new attempt on seeds whose results have been seen.
    pub fn check_fresh(&self, card: &Card) -> Result<(), Error> {
        for attempt in &self.attempts {
            let seeds = &attempt.card.seeds;
            let is_used =
                |seed: &u64| seeds.judged.contains(seed) || seeds.development.contains(seed);
            if let Some(at) = card.seeds.judged.iter().position(is_used) {
                return Err(Place::root(&card.text)
                    .at("seeds")
                    .at("judged")
                    .at(at)
                    .error(format!(
                        "this card has changed since attempt {}, which used seed {}; \
                     judge it on new seeds, or try it with --development",
                        attempt.number, card.seeds.judged[at]
                    )));
            }
        }
        Ok(())
    }

    /// Stores a new attempt. It appears whole or not at all, and never replaces another.
    pub fn add(
        &mut self,
        card: Card,
        provenance: Provenance,
        outcomes: Vec<Outcome>,
    ) -> Result<(), Error> {
        self.check_fresh(&card)?;
        let at_folder = |cause| Error::at(&self.folder, cause);
        std::fs::create_dir_all(&self.folder).map_err(at_folder)?;
        files::sweep(&self.folder);
        let draft = tempfile::tempdir_in(&self.folder).map_err(at_folder)?;
        let record = Record {
            iga_results: VERSION,
            provenance,
            card: card.text.path.clone(),
            files: card.text.files.clone(),
        };
        files::write_json(&draft.path().join(RECORD), &record)?;
        files::write(&draft.path().join(CARD), &card.text.toml)?;
        files::write_lines(&draft.path().join(RUNS), &outcomes)?;
        let number = self.attempts.len() as u32 + 1;
        std::fs::rename(&draft, self.folder.join(format!("{ATTEMPT}{number}")))
            .map_err(at_folder)?;
        self.attempts.push(Attempt {
            number,
            card,
            provenance: record.provenance,
            outcomes,
        });
        Ok(())
    }
}
