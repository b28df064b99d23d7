//! A report in plain words.

use std::fmt::{self, Display, Formatter};

use super::report::{Explored, Loop, Replay, Report, Stop, Verdict};
use crate::grouped;

/// Longer lists of actions are cut short in print.
const MOST_SHOWN: usize = 24;
const LONGEST_PATTERN: usize = 4;

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        if let Some(best) = &self.best {
            let (lap, step) = (number(best.profit), number(best.profit_per_step));
            let length = count(best.actions.len() as u64, "step");
            write!(
                out,
                "A loop of {length} pays {lap} a lap, or {step} a step."
            )?;
            rows.push(("Reach it", approach(best)));
            rows.push(("Repeat", lap_actions(best)));
            rows.push(("Replayed", replayed(&best.replay, best.exact)));
        } else if self.verdict == Verdict::Proved {
            write!(out, "No loop pays. This is a proof.")?;
        } else {
            write!(out, "No paying loop was found. This is not a proof.")?;
        }
        let explored = &self.explored;
        rows.push(("Explored", extent(explored)));
        rows.push(("Starts", starts(explored)));
        if explored.rejected > 0 {
            let loops = count(explored.rejected, "loop");
            rows.push((
                "Rejected",
                format!("{loops} that looked profitable but failed a replay"),
            ));
        }
        match doubt(explored) {
            Some(doubt) => rows.push(("Limits", doubt.into())),
            None if self.best.is_some() => rows.push(("Proved", "no loop pays more a step".into())),
            None => {}
        }
        rows.iter()
            .try_for_each(|(label, text)| write!(out, "\n  {label:<9} {text}"))
    }
}

fn approach(best: &Loop) -> String {
    let reset = format!("reset with seed {}", best.seed);
    if best.approach.is_empty() {
        return reset;
    }
    let names: Vec<String> = best.approach.iter().map(|it| it.name.clone()).collect();
    format!("{reset}, then {}", list(&names))
}

fn lap_actions(best: &Loop) -> String {
    let steps = best.actions.iter().zip(&best.pays).map(|(action, &pay)| {
        if pay == 0.0 {
            return action.name.clone();
        }
        let sign = if pay > 0.0 { "+" } else { "" };
        format!("{} ({sign}{})", action.name, number(pay))
    });
    list(&steps.collect::<Vec<_>>())
}

fn replayed(replay: &Replay, exact: bool) -> String {
    let (laps, pay) = (count(replay.laps, "lap"), number(replay.pay));
    if replay.steered {
        let (steps, lives) = (grouped(replay.steps), grouped(replay.lives));
        return format!(
            "{laps} paid {pay} in {steps} steps over {lives} lives, steering back after each slip"
        );
    }
    let closing = if exact {
        ""
    } else {
        ", each ending close to where it began"
    };
    let stop = match replay.stop {
        Stop::Satisfied => "",
        Stop::TimeRanOut => "; then time ran out",
        Stop::LifeEnded => "; then the life ended",
        Stop::Strayed => "; then it drifted off",
    };
    format!("{laps} in a row paid {pay}{closing}{stop}")
}

fn extent(explored: &Explored) -> String {
    let (states, actions) = (
        count(explored.states, "state"),
        count(explored.actions, "action"),
    );
    match (explored.exhaustive, explored.time_limit) {
        (false, _) => format!(
            "{states} in {}, with {actions}",
            count(explored.steps, "step")
        ),
        (true, None) => format!("{actions} in each of {states}: all that can be reached"),
        (true, Some(limit)) => {
            format!("{actions} in each of {states}: all that a life of {limit} steps can reach")
        }
    }
}

fn starts(explored: &Explored) -> String {
    let (starts, resets) = (grouped(explored.starts), count(explored.resets, "reset"));
    match (explored.starts, explored.exhaustive) {
        (1, _) => format!("{resets} all began alike"),
        (_, true) => {
            format!("{starts} from {resets}; a start that none of them gave is not covered")
        }
        (_, false) => format!("{starts} from {resets}"),
    }
}

/// The chief reason why the search may have missed something.
fn doubt(explored: &Explored) -> Option<&'static str> {
    let reasons = [
        (
            !explored.repeatable,
            "a seed does not fix the start, so replays may have missed their loops",
        ),
        (
            explored.varied && explored.whole_state,
            "the key was promised to be the whole state, but an action had two results under one key",
        ),
        (
            explored.varied,
            "an action had two results under one key: chance, or something the key hides",
        ),
        (
            !explored.exhaustive,
            "the steps ran out before the states did",
        ),
        (
            !explored.every_action,
            "only some of the possible actions were tried",
        ),
        (
            !explored.whole_state,
            "nothing promises that the key is the whole state",
        ),
        (
            explored.rejected > 0,
            "a loop of the explored states pays, but did not bear repeating in a life",
        ),
    ];
    reasons
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
}

/// Joins items, writing a short pattern that repeats only once.
fn list(mut items: &[String]) -> String {
    let mut words = Vec::new();
    while !items.is_empty() && words.len() < MOST_SHOWN {
        let repeats = |length| {
            let chunks = items.chunks_exact(length);
            chunks.take_while(|&it| it == &items[..length]).count()
        };
        let patterns = (1..=LONGEST_PATTERN)
            .rev()
            .map(|length| (length, repeats(length)));
        let (length, times) = patterns
            .filter(|&(_, times)| times > 1)
            .max_by_key(|&(length, times)| length * times)
            .unwrap_or((1, 1));
        let pattern = items[..length].join(", ");
        words.push(match (length, times) {
            (_, 1) => pattern,
            (1, _) => format!("{pattern} ×{times}"),
            _ => format!("({pattern}) ×{times}"),
        });
        items = &items[length * times..];
    }
    if !items.is_empty() {
        words.push(format!("and {} more", items.len()));
    }
    words.join(", ")
}

fn count(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// Four significant digits.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn repeated_actions_are_written_once() {
        let items: Vec<String> = "aaaabcbcbcd".chars().map(String::from).collect();
        assert_eq!(super::list(&items), "a ×4, (b, c) ×3, d");
    }
}
