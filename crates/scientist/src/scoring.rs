//! How well a clause explains the evidence, with the set of subjects that it holds for summed out.

use crate::evidence::{Episodes, Occurrence, Row};
use crate::grammar::Clause;
use crate::grid::{Set, Sym};

/// The prior chance that a clause holds for a subject.
const SHARE: f64 = 0.2;
/// The cost in nats of an episode in which the effect happened with no cause.
const UNCAUSED: f64 = 12.0;
/// What a perfect correlation is worth, on the scale of description lengths.
const CORRELATION: f64 = 400.0;

/// How often a whole episode misleads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Noise {
    /// The chance that a true cause does nothing.
    pub dud: f64,
    /// The chance that a false cause seems to work.
    pub fluke: f64,
}

impl Noise {
    pub const RELIABLE: Self = Self {
        dud: 0.005,
        fluke: 0.002,
    };
    /// The levels among which sleep chooses.
    pub const LEVELS: [Self; 3] = [
        Self::RELIABLE,
        Self {
            dud: 0.1,
            fluke: 0.1,
        },
        Self {
            dud: 0.25,
            fluke: 0.25,
        },
    ];

    /// The log likelihood of an episode with only successes, only failures and both, for a false
    /// cause and for a true one.
    fn logs(self) -> [[f64; 3]; 2] {
        let [if_false, if_true] = [self.fluke * 0.1, self.dud * self.fluke * 0.2];
        let if_false = [self.fluke, 1.0 - self.fluke, if_false.max(0.002)];
        let if_true = [1.0 - self.dud, self.dud, if_true.max(0.0005)];
        [if_false.map(f64::ln), if_true.map(f64::ln)]
    }
}

/// How clauses are scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Judge {
    /// By marginal likelihood, with each episode as one trial.
    Episodes(Noise),
    /// By how closely clause and effect go together, counted over steps.
    Counts,
}

/// One subject's record under one clause.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub subject: Sym,
    pub worked: Episodes,
    pub failed: Episodes,
    /// The trials that worked, and all trials, as the judge counts them.
    pub record: [u32; 2],
    /// The log likelihood ratio for the clause holding of this subject.
    pub support: f64,
}

impl Tally {
    pub fn is_cause(&self) -> bool {
        self.record[0] > 0 && self.support > 0.0
    }
}

/// A clause with its evidence.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fit {
    pub clause: Clause,
    pub tallies: Vec<Tally>,
    pub causes: Set,
    /// The log posterior, up to a constant, leaving out the occurrences that it does not cover.
    pub score: f64,
    /// The cost of those occurrences.
    pub uncovered: f64,
    /// How many trials went against it.
    pub misfits: u32,
}

impl Fit {
    pub fn total(&self) -> f64 {
        self.score - self.uncovered
    }

    /// Whether the clause accounts for an occurrence, as a cause or as a fluke.
    pub fn explains(&self, occurrence: &Occurrence) -> bool {
        occurrence.suspects.iter().any(|&(subject, facts)| {
            let unrefuted =
                |it: &Tally| it.subject == subject && (it.failed & occurrence.episodes).is_empty();
            self.clause.holds(facts)
                && (self.causes.has(subject) || self.tallies.iter().any(unrefuted))
        })
    }
}

/// The cost of leaving occurrences without a cause.
pub(crate) fn uncaused<'a>(occurrences: impl Iterator<Item = &'a Occurrence>) -> f64 {
    let (mut episodes, mut count) = (Episodes::default(), 0.0);
    for occurrence in occurrences {
        episodes |= occurrence.episodes;
        count += 1.0;
    }
    UNCAUSED * f64::from(episodes.len()) + 0.3 * count
}

/// Scores clauses on one body of evidence.
pub(crate) struct Scorer {
    /// Absent when judging by counts.
    logs: Option<[[f64; 3]; 2]>,
    hits: u32,
}

impl Scorer {
    pub fn new(judge: Judge, hits: u32) -> Self {
        let logs = match judge {
            Judge::Episodes(noise) => Some(noise.logs()),
            Judge::Counts => None,
        };
        Self { logs, hits }
    }

    pub fn fit<'a>(
        &self,
        clause: Clause,
        rows: impl Iterator<Item = &'a Row>,
        occurrences: &[&Occurrence],
    ) -> Fit {
        let mut sheet = Sheet {
            places: [u8::MAX; 128],
            tallies: Vec::with_capacity(16),
        };
        for row in rows.filter(|row| clause.holds(row.facts)) {
            let tally = sheet.of(row.subject);
            tally.failed |= row.failed;
            tally.record[0] += row.counts[1];
            tally.record[1] += row.counts[0] + row.counts[1];
        }
        let mut fit = Fit {
            clause,
            score: -clause.length(),
            ..Fit::default()
        };
        match self.logs {
            Some(logs) => weigh(&mut fit, &mut sheet, occurrences, logs),
            None => correlate(&mut fit, &mut sheet, self.hits),
        }
        sheet.tallies.retain(|it| it.record[1] > 0);
        let causes = sheet.tallies.iter().filter(|it| it.is_cause());
        fit.causes = causes.map(|it| it.subject).collect();
        fit.tallies = sheet.tallies;
        fit
    }
}

struct Sheet {
    places: [u8; 128],
    tallies: Vec<Tally>,
}

impl Sheet {
    fn of(&mut self, subject: Sym) -> &mut Tally {
        let place = &mut self.places[usize::from(subject)];
        if *place == u8::MAX {
            *place = self.tallies.len() as u8;
            self.tallies.push(Tally {
                subject,
                ..Tally::default()
            });
        }
        &mut self.tallies[usize::from(*place)]
    }
}

fn weigh(fit: &mut Fit, sheet: &mut Sheet, occurrences: &[&Occurrence], logs: [[f64; 3]; 2]) {
    let outcomes = |it: &Tally| {
        [
            it.worked - it.failed,
            it.failed - it.worked,
            it.worked & it.failed,
        ]
        .map(Episodes::len)
    };
    let likelihoods = |it: &Tally| {
        let counts = outcomes(it).map(f64::from);
        logs.map(|logs| logs[0] * counts[0] + logs[1] * counts[1] + logs[2] * counts[2])
    };
    let support = |it: &Tally| {
        let [if_false, if_true] = likelihoods(it);
        if_true - if_false
    };
    let (mut shared, mut uncovered) = (Vec::new(), Vec::new());
    for &occurrence in occurrences {
        let fitting = occurrence
            .suspects
            .iter()
            .filter(|it| fit.clause.holds(it.1));
        let suspects: Set = fitting.map(|it| it.0).collect();
        match suspects.len() {
            0 => uncovered.push(occurrence),
            1 => suspects
                .iter()
                .for_each(|it| sheet.of(it).worked |= occurrence.episodes),
            _ => shared.push((suspects, occurrence.episodes)),
        }
    }
    // With several suspects, the one that would then have the best record takes the credit.
    shared.sort_unstable_by_key(|it| it.0);
    shared.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        if is_same {
            kept.1 |= later.1;
        }
        is_same
    });
    for (suspects, episodes) in shared {
        let mut best = (f64::MIN, 0);
        for subject in suspects.iter() {
            let mut tally = *sheet.of(subject);
            tally.worked |= episodes;
            if support(&tally) > best.0 {
                best = (support(&tally), subject);
            }
        }
        sheet.of(best.1).worked |= episodes;
    }
    for tally in &mut sheet.tallies {
        let ([if_false, if_true], [worked, failed, both]) = (likelihoods(tally), outcomes(tally));
        // Some subjects never even seem to work, so many failures cost no more than a few.
        let if_false = if worked + both == 0 {
            if_false.exp().midpoint(1.0).ln()
        } else {
            if_false
        };
        let misses = tally.record[1] - tally.record[0];
        tally.support = if_true - if_false;
        tally.record = [worked + both, worked + failed + both];
        let (no, yes) = (if_false + (1.0 - SHARE).ln(), if_true + SHARE.ln());
        let gap = (no - yes).abs();
        fit.score += no.max(yes) + if gap < 8.0 { (-gap).exp().ln_1p() } else { 0.0 };
        fit.misfits += both + if tally.is_cause() { failed } else { worked };
        if both > 0 {
            // This leads the search toward conditions that remove only some of the failures.
            fit.score -= 0.3 * f64::from(misses).ln_1p();
        }
    }
    fit.misfits += uncovered.len() as u32;
    fit.uncovered = uncaused(uncovered.into_iter());
}

/// Scores by the harmonic mean of precision and recall, over the subjects that make it highest.
fn correlate(fit: &mut Fit, sheet: &mut Sheet, all_hits: u32) {
    for tally in &mut sheet.tallies {
        let [with, all] = tally.record;
        tally.support = ((f64::from(with) + 0.1) / (f64::from(all - with) + 0.1)).ln();
    }
    sheet
        .tallies
        .sort_by(|a, b| b.support.total_cmp(&a.support));
    // Subjects that share an occurrence have each counted it.
    let misfits = |[hits, trials]: [u32; 2]| trials - hits + all_hits.saturating_sub(hits);
    let error = |sum: [u32; 2]| f64::from(misfits(sum)) / f64::from((sum[1] + all_hits).max(1));
    let mut sum = [0; 2];
    for tally in &mut sheet.tallies {
        let [with, all] = tally.record;
        let more = [sum[0] + with, sum[1] + all];
        let helps = with > 0 && error(more) <= error(sum);
        if helps {
            sum = more;
        }
        // A subject that only happens to be there at times must not add to a prediction.
        if !helps || tally.support <= 0.0 {
            tally.support = -(10.0 * f64::from(all)).ln_1p();
        }
    }
    fit.misfits = misfits(sum);
    fit.score -= CORRELATION * error(sum);
}
