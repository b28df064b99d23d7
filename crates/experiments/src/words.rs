//! Numbers and measures as pages and replays write them.

use iga_drive::grouped;
use iga_worlds::Ending;

use crate::{Measures, Run};

/// The measures that every life has, with what people call them.
const GENERAL: [(&str, &str); 5] = [
    ("drive_reward", "pay from the wants"),
    ("task_reward", "the world's own reward"),
    ("length", "steps lived"),
    ("died", "lives that died"),
    ("succeeded", "lives that succeeded"),
];

/// The most telling measures of an imagining agent's life, with what people call them.
pub const IMAGINED_MEASURES: [(&str, &str); 11] = [
    ("succeeded", "lives that succeeded"),
    ("died", "lives that died"),
    ("length", "steps lived"),
    ("value_pay", "pay for perceived value"),
    ("progress_pay", "pay for nearing targets"),
    ("novelty_pay", "pay for new places"),
    ("task_reward", "the world's own reward"),
    ("holds", "targets held"),
    ("arrivals", "targets reached"),
    ("vetoes", "candidates vetoed"),
    ("flinches", "steps flinched from"),
];

/// A figure to three significant digits, or a whole number.
pub fn figure(value: f64) -> String {
    let decimals = match value.abs() {
        0.0 => return "0".into(),
        1e12.. | ..1e-4 => return format!("{value:.2e}"),
        size @ 999.5.. => {
            let sign = if value < 0.0 { "-" } else { "" };
            return format!("{sign}{}", grouped(size.round() as u64));
        }
        _ if value.fract() == 0.0 => 0,
        size => (2.0 - size.log10().floor()).clamp(0.0, 5.0) as usize,
    };
    format!("{value:.decimals$}")
}

/// Writes figures with the decimals of the largest, so that a column of them lines up.
pub(crate) fn alike(values: Vec<f64>) -> impl Fn(f64) -> String {
    let largest = values.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
    let decimals = match largest {
        _ if values.iter().all(|it| it.fract() == 0.0) => 0,
        100.0.. => 0,
        10.0.. => 1,
        _ => 2,
    };
    move |value| match value.abs() * 10f64.powi(decimals) {
        0.5..999.5 => format!("{value:.*}", decimals as usize),
        _ => figure(value),
    }
}

/// A share as a percentage that rounds to 0 or 100 only if it is exactly that.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.1 => "<0.1%".into(),
        100.0.. => "100%".into(),
        99.9.. => ">99.9%".into(),
        edge @ (..1.0 | 99.0..) => format!("{edge:.1}%"),
        middle => format!("{middle:.0}%"),
    }
}

/// A count with its noun.
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    let noun = if count == 1 { one } else { many };
    format!("{} {noun}", grouped(count as u64))
}

/// At most `most` characters, with dots in place of the middle of a longer text.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let kept = most.saturating_sub(3);
    let start: String = text.chars().take(kept - kept / 2).collect();
    let end: String = text.chars().skip(length - kept / 2).collect();
    format!("{start}...{end}")
}

/// What people call a measure.
pub(crate) fn label(measure: &str) -> String {
    let of_wants = [
        ("pay.", "pay"),
        ("in_range.", "time in range"),
        ("done.", "share done"),
        ("done_at.", "step of arrival"),
    ];
    for (prefix, meaning) in of_wants {
        if let Some(want) = measure.strip_prefix(prefix) {
            return format!("{meaning}: {}", shortened(want, 60));
        }
    }
    match GENERAL.iter().find(|(name, _)| *name == measure) {
        Some((_, label)) => (*label).into(),
        None if measure == "j" => "J".into(),
        None => shortened(&measure.replace('_', " "), 60),
    }
}

/// The world's own measures of a whole life, the most telling first.
pub fn own_measures(measures: &Measures) -> Vec<&str> {
    let is_own = |name: &&str| !name.contains('.') && GENERAL.iter().all(|(it, _)| it != name);
    let mut names: Vec<&str> = measures.keys().map(String::as_str).filter(is_own).collect();
    names.sort_by_key(|&name| !matches!(name, "achievements" | "score" | "solved" | "success"));
    names
}

pub(crate) fn ended(ending: Ending) -> &'static str {
    match ending {
        Ending::TimeOut => "ran out of time",
        Ending::Death => "died",
        Ending::Success => "succeeded",
        Ending::Terminated => "ended",
    }
}

impl Run {
    /// The name of its folder, without the path that leads there.
    pub(crate) fn name(&self) -> String {
        let whole = self.folder().canonicalize().unwrap_or_default();
        let name = whole.file_name().unwrap_or_default();
        name.to_string_lossy().into()
    }

    /// What the agent was paid by.
    pub(crate) fn paid_by(&self) -> &'static str {
        let recipe = self.recipe();
        match (recipe.wants.is_some(), recipe.task_reward != 0.0) {
            _ if recipe.imagination.is_some() => "led by its imagination",
            (true, false) => "paid by its wants",
            (true, true) => "paid by its wants and the world",
            (false, true) => "paid by the world's own reward",
            (false, false) => "paid nothing",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_stay_short_and_keep_their_digits() {
        let values = [-0.0, 8.328, -0.012_34, 33.0, 199.88, -12_345.6, 3e-7, 1e100];
        let written = [
            "0", "8.33", "-0.0123", "33", "200", "-12,346", "3.00e-7", "1.00e100",
        ];
        assert_eq!(values.map(figure), written);
    }

    #[test]
    fn only_none_and_all_round_to_none_and_all() {
        let written = ["0%", "<0.1%", "0.2%", "99.8%", ">99.9%", "100%"];
        assert_eq!(
            [0.0, 1e-5, 0.002, 0.998, 0.99999, 1.0].map(percent),
            written
        );
    }
}
