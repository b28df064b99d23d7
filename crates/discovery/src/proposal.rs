//! Writes findings as wants, for a person to edit or accept.

use std::fmt::Write;

use iga_drive::grouped;

use crate::{Evidence, Finding, Findings, Verdict};

/// The most events that one file proposes, and the most that it lists as left out.
const MOST_LISTED: usize = 200;

impl Findings {
    /// The `present` wants as they were written, then a counter and a want for each proposed event.
    pub fn proposal(&self, present: &str) -> String {
        let mut text = present.trim_end().to_string();
        let (lives, steps) = (grouped(self.lives), grouped(self.steps));
        let _ = write!(
            text,
            "\n\n# Discovered in {lives} lives ({steps} steps). The figures are from the held-out half.\n\
             # Delete a pair of lines to refuse it, or change its name, `once` or `weight`.\n"
        );
        // A `band` line above would otherwise take in the new wants.
        let is_band = |line: &str| line.trim_start().to_lowercase().starts_with("band");
        if present.split(['\n', '\r']).any(is_band) {
            text += "band default\n";
        }
        for event in self.proposed().take(MOST_LISTED) {
            let Finding { name, occasion, .. } = event;
            let evidence = account(&event.evidence);
            let _ = write!(
                text,
                "\n{evidence}\ncount {name} {occasion}\ngrow {name} once\n"
            );
        }
        let _ = match self.proposed().count() {
            0 => write!(text, "\n# Nothing new was found.\n"),
            count if count > MOST_LISTED => {
                write!(
                    text,
                    "\n# {} more are left for later.\n",
                    count - MOST_LISTED
                )
            }
            _ => Ok(()),
        };
        let mut left_out = self.events.iter().filter_map(left_out).peekable();
        if left_out.peek().is_some() {
            text += "\n# Left out:\n";
        }
        text.extend(left_out.take(MOST_LISTED));
        format!("{}\n# {}\n", text.trim_start(), self.rejected())
    }

    /// A sentence that counts the events which were not proposed, by reason.
    pub fn rejected(&self) -> String {
        let mut counts = [0; 5];
        for event in &self.events {
            counts[match event.verdict {
                Verdict::Proposed => continue,
                Verdict::View => 0,
                Verdict::SelfDriven => 1,
                Verdict::Unproven | Verdict::FailedAudit => 2,
                Verdict::PartOf(_) | Verdict::Repeats(_) => 3,
                Verdict::Harms(_) => 4,
            }] += 1;
        }
        let [view, anyway, unproven, repeats, harms] = counts.map(grouped);
        format!(
            "Rejected: {view} changes of view, {anyway} that happen anyway, \
             {unproven} unproven, {repeats} duplicates, {harms} harmful."
        )
    }
}

fn account(evidence: &Evidence) -> String {
    let [lives, rate, control_rate] =
        [evidence.lives, evidence.rate, evidence.control_rate].map(percent);
    let [times, controls] = [evidence.times, evidence.controls].map(grouped);
    format!(
        "# {times} times, in {lives} of lives. It follows {rate} of tries, \
         and {control_rate} of {controls} other actions taken instead."
    )
}

fn percent(share: f64) -> String {
    let decimals = if share == 0.0 || share >= 0.1 { 0 } else { 2 };
    format!("{:.decimals$}%", 100.0 * share)
}

/// A comment for an event that a person may want in spite of its verdict.
fn left_out(event: &Finding) -> Option<String> {
    let reason = match &event.verdict {
        Verdict::FailedAudit => "not proved in the held-out lives; more steps may settle it".into(),
        Verdict::Harms(want) => format!("goes against {want}"),
        Verdict::Repeats(want) => format!("first comes with {want}"),
        _ => return None,
    };
    let line = format!("#   {}: {reason}", event.occasion);
    // A name with a line break in it must not end the comment.
    Some(line.replace(char::is_control, " ") + "\n")
}
