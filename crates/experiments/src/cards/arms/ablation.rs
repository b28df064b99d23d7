//! The imagining agent with laws cut, to see what each was for.

use iga_imagination::seam::{Objections, Seam};
use iga_imagination::{Closed, Pay, Settings, distance};
use serde::Deserialize;

/// One departure from the lawful agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ablation {
    NoLeash,
    NoCap,
    NoVeto,
    NoFlinch,
    NoBar,
    NoGradient,
    /// Nothing is ever held, so only perceived value pays.
    NoTargets,
    /// An early ending is not paid for the steps that it leaves unlived.
    NoSettlement,
    /// Every hold teaches the proposer what its progress paid.
    PaidProposer,
    /// A candidate's rank is what earlier holds near it paid for each step.
    RankByProgress,
}

/// What the holds on one neighbourhood have paid, and how long they took.
#[derive(Clone)]
struct History {
    at: Vec<f32>,
    paid: f64,
    steps: f64,
}

#[derive(Clone)]
pub(super) struct Ablated {
    cuts: Vec<Ablation>,
    radius: f64,
    /// What a place with no history is taken to pay, so that it gets tried.
    hope: f64,
    histories: Vec<History>,
}

impl Ablated {
    /// Makes the cuts that are only `settings`, and gives the seam that makes the rest.
    pub fn new(cuts: &[Ablation], settings: &mut Settings) -> Self {
        if cuts.contains(&Ablation::NoFlinch) {
            settings.flinch = None;
        }
        if cuts.contains(&Ablation::NoGradient) {
            (settings.bands.iter_mut()).for_each(|band| band.gradient_steps.clear());
        }
        let fastest = &settings.bands[0];
        Self {
            cuts: cuts.into(),
            radius: fastest.leash,
            hope: fastest.weight * fastest.stride,
            histories: Vec::new(),
        }
    }

    fn has(&self, cut: Ablation) -> bool {
        self.cuts.contains(&cut)
    }

    fn history_near(&self, target: &[f32]) -> Option<usize> {
        (self.histories.iter()).position(|it| distance(&it.at, target) <= self.radius)
    }
}

impl Seam for Ablated {
    fn copy(&self) -> Box<dyn Seam> {
        Box::new(self.clone())
    }

    fn leashed(&mut self, proposed: &[f32], leashed: &mut [f32]) {
        if self.has(Ablation::NoLeash) {
            leashed.copy_from_slice(proposed);
        }
    }

    fn filtered(&mut self, objections: &mut Objections) {
        objections.vetoed &= !self.has(Ablation::NoVeto);
        objections.no_gain &= !self.has(Ablation::NoBar);
        objections.too_far |= self.has(Ablation::NoTargets);
    }

    fn ranked(&mut self, target: &[f32], rank: &mut f64) {
        if self.has(Ablation::RankByProgress) {
            let history = self.history_near(target).map(|at| &self.histories[at]);
            *rank = history.map_or(self.hope, |it| it.paid / it.steps);
        }
    }

    fn capped(&mut self, admitted: &mut bool) {
        *admitted |= self.has(Ablation::NoCap);
    }

    fn closed(&mut self, closed: &Closed, worth: &mut Option<f64>) {
        if self.has(Ablation::PaidProposer) {
            *worth = Some(closed.paid.max(0.0));
        }
        if self.has(Ablation::RankByProgress) {
            let target = closed.hold.target.point();
            let at = self.history_near(target).unwrap_or_else(|| {
                self.histories.push(History {
                    at: target.into(),
                    paid: self.hope,
                    steps: 1.0,
                });
                self.histories.len() - 1
            });
            self.histories[at].paid += closed.paid;
            self.histories[at].steps += f64::from(closed.steps);
        }
    }

    fn settled(&mut self, pay: &mut Pay) {
        if self.has(Ablation::NoSettlement) {
            *pay = Pay::NOTHING;
        }
    }
}
