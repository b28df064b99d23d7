//! Writes a proposal as wants text, with its evidence in comments.

use std::collections::HashMap;

use crate::condition::Span;
use crate::lives::{Life, Lives};
use crate::milestones::Milestone;
use crate::nevers::Never;
use crate::omissions::{Omissions, Reason};
use crate::replay::{Outcome, replay};
use crate::{Error, Proposal};

/// At a weight of 1 a death costs over three times what a `reach` pays, and learners stop trying.
const FATAL_WEIGHT: f64 = 0.1;
const MOST_NAMES: usize = 12;
const MOST_REASONS: usize = 100;
const MOST_DOUBTS: usize = 5;
const LONGEST_COMMENT: usize = 600;

pub(crate) fn write(
    lives: &Lives,
    milestones: &[Milestone],
    nevers: &[Never],
    omissions: &Omissions,
) -> Result<Proposal, Error> {
    let left_out = left_out(omissions);
    if milestones.is_empty() && nevers.is_empty() {
        return Err(nothing_to_want(lives, &left_out));
    }
    let wants = wants(milestones, nevers);
    let reached = milestones.iter().flat_map(|it| &it.conditions);
    let senses = reached
        .chain(nevers.iter().map(|it| &it.condition))
        .map(|it| it.profile.sense);
    let tried =
        |lives| replay(&wants, senses.clone(), lives).map_err(|cause| Error(cause.to_string()));
    let (good, bad) = (tried(&lives.good)?, tried(&lives.bad)?);
    let doubts = doubts(lives, &bad, omissions);

    let mut text = comment("Proposed wants. Read them, and edit what you did not mean.");
    text += &summary("Demonstrations", &lives.good, &good);
    if !bad.is_empty() {
        text += &summary("Bad lives", &lives.bad, &bad);
    }
    if lives.good.len() == 1 {
        text +=
            &comment("One demonstration cannot tell its purpose from chance. Three usually can.");
    }
    text.extend(
        doubts
            .iter()
            .map(|doubt| comment(&format!("Check: {doubt}."))),
    );
    text += &wants;
    if !left_out.is_empty() {
        text += "\n# Left out\n";
        text.extend(left_out.iter().map(|line| comment(&format!("  {line}"))));
    }
    Ok(Proposal { text, doubts })
}

/// One line, whatever the names in it hold.
fn comment(words: &str) -> String {
    let plain = words
        .chars()
        .map(|it| if it.is_control() { ' ' } else { it });
    format!("# {}\n", plain.take(LONGEST_COMMENT).collect::<String>())
}

fn wants(milestones: &[Milestone], nevers: &[Never]) -> String {
    let ordered = milestones.iter().filter(|it| it.is_ordered).count();
    let mut text = String::new();
    for (index, milestone) in milestones.iter().enumerate() {
        text += "\n";
        text.extend(milestone.evidence.iter().map(|it| comment(it)));
        if !milestone.is_ordered {
            text += &comment("The demonstrations disagree on when, so it waits for nothing.");
        }
        let is_goal = index + 1 == ordered && milestones.len() > 1;
        let weight = match is_goal {
            true => {
                text += &comment("The last in the order outweighs the others together.");
                format!(" weight {}", milestones.len())
            }
            false => String::new(),
        };
        let then = if (1..ordered).contains(&index) {
            "then "
        } else {
            ""
        };
        let conditions: Vec<_> = milestone
            .conditions
            .iter()
            .map(ToString::to_string)
            .collect();
        text += &format!("{then}reach {}{weight}\n", conditions.join(" and "));
    }
    for never in nevers {
        text += &format!("\n{}", comment(&never.evidence));
        if never.is_fatal && !milestones.is_empty() {
            text += &comment("It is light, because dying already loses whatever is left to reach.");
            text += &format!("{never} weight {FATAL_WEIGHT}\n");
        } else {
            text += &format!("{never}\n");
        }
    }
    text
}

fn summary(title: &str, lives: &[Life], outcomes: &[Outcome]) -> String {
    let steps = Span::of(lives.iter().map(|it| it.steps() as f64));
    let pay = Span::of(outcomes.iter().map(|it| it.pay));
    comment(&format!(
        "{title}: {}, of {steps} steps. These wants pay them {pay}.",
        lives.len()
    ))
}

fn doubts(lives: &Lives, bad: &[Outcome], omissions: &Omissions) -> Vec<String> {
    let doubt = |(name, reason): (&str, &Reason)| match reason {
        Reason::Disputed(words) => Some(format!(
            "the demonstrations disagree: {name} {words}; if that life failed, label it bad"
        )),
        Reason::Gap(words) => Some(format!(
            "{name} is left out because it {words}; fill that in, or ignore the sense"
        )),
        Reason::Plain(_) => None,
    };
    let mut doubts: Vec<_> = omissions
        .iter()
        .filter_map(doubt)
        .take(MOST_DOUBTS)
        .collect();
    let passed: Vec<_> = lives
        .bad
        .iter()
        .zip(bad)
        .filter(|(_, it)| it.satisfies)
        .collect();
    if let Some((life, _)) = passed.first() {
        doubts.push(format!(
            "these wants find no fault with {} of the bad lives, such as {}; \
             record a sense that shows what went wrong, or label the bad steps",
            passed.len(),
            life.name
        ));
    }
    doubts
}

/// A line for each reason, with the senses that share it.
fn left_out(omissions: &Omissions) -> Vec<String> {
    let (mut groups, mut places) = (Vec::<(&str, Vec<&str>)>::new(), HashMap::new());
    for (name, Reason::Plain(words) | Reason::Disputed(words) | Reason::Gap(words)) in
        omissions.iter()
    {
        let place = *places.entry(words).or_insert_with(|| {
            groups.push((words, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(name);
    }
    let line = |(words, names): &(&str, Vec<&str>)| match names.len() {
        ..=MOST_NAMES => format!("{}: {words}", names.join(", ")),
        all => format!(
            "{} and {} more: {words}",
            names[..MOST_NAMES].join(", "),
            all - MOST_NAMES
        ),
    };
    let mut lines: Vec<_> = groups.iter().take(MOST_REASONS).map(line).collect();
    let unlisted: usize = groups.iter().skip(MOST_REASONS).map(|it| it.1.len()).sum();
    lines.extend((unlisted > 0).then(|| format!("and {unlisted} more senses")));
    lines
}

fn nothing_to_want(lives: &Lives, left_out: &[String]) -> Error {
    let (problem, help) = match lives.good.len() {
        1 => ("the demonstration passes no milestone", ""),
        _ => (
            "the demonstrations share no milestone",
            "give only lives that do the same task, ",
        ),
    };
    let reasons: String = left_out.iter().map(|line| format!("\n  {line}")).collect();
    Error(format!(
        "{problem}, and nothing labelled bad shows a limit{reasons}\n\
         help: {help}name the senses that matter, or add lives labelled bad"
    ))
}
