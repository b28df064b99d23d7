//! Searches the grammar for the clauses that best explain an effect.

use crate::evidence::{Evidence, Occurrence, Row};
use crate::grammar::{ACTIONS, Clause, EXCEPTABLE, FIELDS, FLAGS, Facts, ON, TIES, content, fill};
use crate::grid::Set;
use crate::scoring::{Fit, Judge, Scorer, uncaused};

/// The most conditions in a clause.
const LONGEST: usize = 4;
/// The clauses of each length that are extended, after the first.
const BEAM: usize = 4;
/// The most clauses for one effect.
const MOST_CLAUSES: usize = 3;

/// The clauses that stand for an effect.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Account {
    pub fits: Vec<Fit>,
    /// The log posterior, up to a constant.
    pub score: f64,
    /// How many trials go against it.
    pub misfits: u32,
}

impl Account {
    /// Scores the same clauses on the evidence as it now stands.
    pub fn rescored(&self, evidence: &Evidence, judge: Judge) -> Self {
        cover(evidence, judge, |scorer, left, round| {
            let clause = self.fits.get(round)?.clause;
            Some(scorer.fit(clause, evidence.rows.iter(), left))
        })
    }

    /// Searches afresh. These clauses stay unless others are better.
    pub fn revised(&self, evidence: &Evidence, judge: Judge, vocabulary: Facts) -> Self {
        cover(evidence, judge, |scorer, left, round| {
            // Counts cannot tell which occurrences are left over.
            if left.is_empty() || round > 0 && judge == Judge::Counts {
                return None;
            }
            let rescore = |fit: &Fit| scorer.fit(fit.clause, evidence.rows.iter(), left);
            let found = search(scorer, evidence, left, vocabulary);
            let rivals = found.into_iter().chain(self.fits.iter().map(rescore));
            let best = rivals.filter(|it| !it.causes.is_empty()).max_by(by_total)?;
            let pays = best.total() > -uncaused(left.iter().copied());
            (pays || round == 0).then_some(best)
        })
    }
}

fn by_total(first: &Fit, second: &Fit) -> std::cmp::Ordering {
    first.total().total_cmp(&second.total())
}

/// Takes clauses from `next` in turn, each for the occurrences that those before it left over.
fn cover(
    evidence: &Evidence,
    judge: Judge,
    next: impl Fn(&Scorer, &[&Occurrence], usize) -> Option<Fit>,
) -> Account {
    let scorer = Scorer::new(judge, evidence.hits);
    let mut left: Vec<_> = evidence.occurrences.iter().collect();
    let mut fits: Vec<Fit> = Vec::new();
    while fits.len() < MOST_CLAUSES
        && let Some(fit) = next(&scorer, &left, fits.len())
    {
        left.retain(|it| !fit.explains(it));
        fits.push(fit);
    }
    let uncovered = match fits.last() {
        Some(last) => last.uncovered,
        None if judge == Judge::Counts && evidence.hits > 0 => f64::INFINITY,
        None => uncaused(left.iter().copied()),
    };
    let misfits: u32 = fits.iter().map(|it| it.misfits).sum();
    Account {
        score: fits.iter().map(|it| it.score).sum::<f64>() - uncovered,
        misfits: if fits.is_empty() {
            left.len() as u32
        } else {
            misfits
        },
        fits,
    }
}

/// A beam search from general clauses to specific ones.
fn search(
    scorer: &Scorer,
    evidence: &Evidence,
    occurrences: &[&Occurrence],
    vocabulary: Facts,
) -> Option<Fit> {
    let mut beam: Vec<(Clause, Vec<&Row>)> = vec![(Clause::ALWAYS, evidence.rows.iter().collect())];
    let mut best: Option<Fit> = None;
    for length in 1..=LONGEST {
        let mut level: Vec<(Fit, usize)> = Vec::new();
        for (parent, (clause, rows)) in beam.iter().enumerate() {
            let exceptions = exceptions(*clause, rows, vocabulary);
            for longer in extensions(*clause, occurrences, vocabulary)
                .into_iter()
                .chain(exceptions)
            {
                let hopeless = best
                    .as_ref()
                    .is_some_and(|it| -longer.length() < it.total());
                if hopeless || level.iter().any(|it| it.0.clause == longer) {
                    continue;
                }
                let fit = scorer.fit(longer, rows.iter().copied(), occurrences);
                let is_better = best
                    .as_ref()
                    .is_none_or(|it| fit.total() > it.total() + 1e-9);
                if is_better && !fit.causes.is_empty() {
                    best = Some(fit.clone());
                }
                level.push((fit, parent));
            }
        }
        // More conditions cover no more occurrences, and cost at least a nat.
        let bar = best.as_ref().map_or(f64::MIN, Fit::total);
        level.retain(|(fit, _)| -fit.clause.length() - fit.uncovered - 1.0 > bar);
        level.sort_by(|a, b| by_total(&b.0, &a.0));
        level.truncate(if length == 1 { 3 * BEAM } else { BEAM });
        let narrow = |(fit, parent): &(Fit, usize)| {
            let rows = beam[*parent].1.iter().copied();
            (
                fit.clause,
                rows.filter(|row| fit.clause.holds(row.facts)).collect(),
            )
        };
        beam = level.iter().map(narrow).collect();
    }
    best
}

/// The clauses that rule out one symbol, in whose presence the effect has only ever failed.
fn exceptions(clause: Clause, rows: &[&Row], vocabulary: Facts) -> Vec<Clause> {
    let mut longer = Vec::new();
    let is_open = clause != Clause::ALWAYS && clause.unless == 0;
    for field in EXCEPTABLE
        .into_iter()
        .filter(|it| is_open && it & vocabulary & !clause.care != 0)
    {
        let mut met = [Set::NONE; 2];
        for row in rows {
            met[usize::from(row.counts[1] > 0)] |=
                content(field, row.facts).map_or(Set::NONE, Set::of);
        }
        let barring = (met[0] - met[1]).iter().map(|it| fill(field, it));
        longer.extend(barring.map(|unless| Clause { unless, ..clause }));
    }
    longer
}

/// The clauses with one more condition that some occurrence meets. The first ties the subject.
fn extensions(clause: Clause, occurrences: &[&Occurrence], vocabulary: Facts) -> Vec<Clause> {
    let is_first = clause == Clause::ALWAYS;
    let free = vocabulary & !clause.mentions() & if is_first { TIES | ON } else { !0 };
    let (mut ever, mut always, mut named) = (0, !0, Vec::new());
    let suspects = occurrences.iter().flat_map(|it| &it.suspects);
    for &(_, facts) in suspects.filter(|it| clause.holds(it.1)) {
        (ever, always) = (ever | facts, always & facts);
        for (field, _) in FIELDS {
            let longer = clause.and(field, facts & field);
            if facts & field & free != 0 && !named.contains(&longer) {
                named.push(longer);
            }
        }
    }
    let flags = || FLAGS.iter().map(|it| it.0).filter(|flag| flag & free != 0);
    let set = flags().filter(|flag| flag & ever != 0);
    let mut longer: Vec<_> = set.map(|flag| clause.and(flag, flag)).collect();
    if !is_first {
        longer.extend(
            flags()
                .filter(|flag| flag & always == 0)
                .map(|flag| clause.and(flag, 0)),
        );
    }
    if free & ACTIONS == ACTIONS {
        let singly = (0..16)
            .map(|bit| 1 << bit)
            .filter(|action| action & ever != 0);
        let choices = singly.chain([ever & ACTIONS]);
        longer.extend(choices.map(|allowed| clause.and(ACTIONS & !allowed, 0)));
    }
    longer.extend(named);
    longer
}
