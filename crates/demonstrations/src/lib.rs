//! Proposes the `reach` and `never` lines that describe demonstrated lives.
//!
//! Every demonstration arrives at each proposed `reach`, and breaks no `never`
//! except on steps labelled bad. A few lives cannot tell a purpose from a
//! coincidence, so the result is text with its evidence, for a person to accept.
//! Labels choose the wants and never pay. The crate knows no world.
//!
//! ```
//! use iga_demonstrations::{Choice, Log, propose};
//! use iga_drive::Wants;
//!
//! let csv = "has_key,exit_distance\n0,4\n0,5\n1,5\n1,3\n1,1\n1,0\n";
//! let proposal = propose(vec![Log::from_csv("walk", csv)?], &Choice::default())?;
//! assert_eq!(
//!     Wants::parse(&proposal.text)?.to_string(),
//!     "reach has_key above 1\nthen reach exit_distance below 0 weight 2\n"
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod approach;
mod condition;
mod events;
mod lives;
mod log;
mod milestones;
mod nevers;
mod omissions;
mod profile;
mod replay;
mod table;
mod text;

use serde::Serialize;

pub use log::{Column, Flaw, Log, MAX_READINGS, MAX_SENSES, check_size};

use lives::Lives;
use omissions::Omissions;
use profile::Profile;

/// Why nothing was proposed, and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// What the user says of the senses. Names are matched as in wants, `*` included.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// The only senses to use, if any are given. One named without a `*` is taken to matter.
    pub senses: Vec<String>,
    /// Senses to leave out.
    pub ignore: Vec<String>,
}

/// Wants for a person to edit or accept.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    /// Wants text, with all the evidence in comments.
    pub text: String,
    /// Where lives disagree with each other or their labels, or lack readings. Also in the text.
    pub doubts: Vec<String>,
}

/// Proposes wants from logs, in time and memory that are linear in their readings.
///
/// Fails if the logs cannot be read as lives, or if the lives share nothing to want.
pub fn propose(logs: Vec<Log>, choice: &Choice) -> Result<Proposal, Error> {
    let mut omissions = Omissions::default();
    let (lives, senses) = Lives::gather(logs, choice, &mut omissions)?;
    let profiles: Vec<_> = senses.iter().map(|it| Profile::of(it, &lives)).collect();

    let mut nevers = nevers::from_labels(&profiles, &lives);
    let open: Vec<_> = profiles
        .iter()
        .filter(|it| !nevers.iter().any(|never| never.rules_out(it)))
        .collect();
    let milestones = milestones::find(&open, &lives, &mut omissions)?;

    for condition in milestones.iter().flat_map(|it| &it.conditions) {
        omissions.mark_used(condition.name());
    }
    for never in &nevers {
        omissions.mark_used(never.condition.name());
    }
    for profile in &profiles {
        if profile.sense.matters && !omissions.is_used(&profile.sense.name) {
            for never in nevers::around(profile) {
                omissions.mark_used(never.condition.name());
                nevers.push(never);
            }
        }
    }
    text::write(&lives, &milestones, &nevers, &omissions)
}
