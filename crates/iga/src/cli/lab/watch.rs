//! `iga lab watch`.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use iga_experiments::Error;
use iga_experiments::replay::{Captioned, MOST_FPS, save_captioned};
use iga_worlds::lab::{Act, Level, Life};
use serde::Serialize;

use super::play::ACTION_KEYS;
use super::screen::{Input, Screen, colours_result, may_colour};
use super::{Choice, Context, Exit, words};
use crate::cli::values::file_ending;

/// The side of a square in the Lab's own drawings.
const TILE: usize = 8;
/// How long an episode's first and last moments stay on a terminal.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Episodes to solve, up to 100
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u64).range(1..=100))]
    episodes: u64,
    /// Steps a second
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u16).range(1..=i64::from(MOST_FPS)))]
    fps: u16,
    /// Write a GIF, or replace one, in place of showing the steps
    #[arg(long, value_name = "FILE", value_parser = file_ending("gif"))]
    gif: Option<PathBuf>,
}

/// What the script did in one episode. It has no actions where it finds no way.
#[derive(Default, Serialize)]
struct Solved {
    actions: Option<Vec<usize>>,
    /// The same, for `iga lab play`.
    keys: Option<String>,
    reward: f64,
}

/// One frame of the show.
struct Moment {
    life: Life,
    caption: String,
    pauses: bool,
}

/// Solves the episode in play, and adds each moment of that to `moments`.
fn solve(mut life: Life, moments: &mut Vec<Moment>) -> Solved {
    let mut add = |life: &Life, caption: String| {
        let pauses = life.episode().tick() == 0 || life.episode().ending().is_some();
        moments.push(Moment {
            life: life.clone(),
            caption,
            pauses,
        });
    };
    let Some(actions) = life.solution() else {
        add(&life, "The script finds no way.".into());
        return Solved::default();
    };
    add(&life, words::status(&life));
    let mut reward = 0.0;
    for &id in &actions {
        reward += life.step(id).reward;
        let caption = match life.acts()[id] {
            Act::Push => "Pushing.".into(),
            _ => words::status(&life),
        };
        add(&life, caption);
    }
    let keys = Some(actions.iter().map(|&id| ACTION_KEYS[id]).collect());
    Solved {
        actions: Some(actions),
        keys,
        reward,
    }
}

fn show(screen: &Screen, moments: &[Moment], fps: u16) -> Result<Exit, Error> {
    for Moment {
        life,
        caption,
        pauses,
    } in moments
    {
        let (heading, board) = (words::heading(life), life.episode().text(may_colour()));
        let answers = words::answers(life);
        screen.show(&format!(
            "{heading}\n{board}{caption}\n\n{answers}\nq  quit"
        ))?;
        let stay = Duration::from_secs(1) / u32::from(fps);
        match screen.wait(if *pauses { PAUSE } else { stay })? {
            Input::Interrupt => return Ok(Exit::Interrupted),
            Input::Key('q' | 'Q') => break,
            _ => {}
        }
    }
    Ok(Exit::Done)
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let mut life = arguments.choice.life()?;
    if life.settings().level == Level::Mimic {
        let problem = "the mimic room has no goal; see it with `iga lab play mimic`";
        return Err(Error::Refused(problem.into()));
    }
    let (mut moments, mut episodes, mut text) = (Vec::new(), Vec::new(), String::new());
    for number in 0..arguments.episodes {
        life.start_episode(number);
        let solved = solve(life.clone(), &mut moments);
        if arguments.gif.is_none() {
            text += &format!(
                "{}\n{}",
                words::heading(&life),
                life.episode().text(colours_result())
            );
        }
        text += &match &solved.keys {
            Some(keys) => format!("Solved in {} steps, with the keys {keys}\n", keys.len()),
            None => "The script finds no way.\n".into(),
        };
        episodes.push(solved);
    }
    text += &words::answers(&life);

    let mut exit = Exit::Done;
    if let Some(path) = &arguments.gif {
        let frame = |Moment {
                         life,
                         caption,
                         pauses,
                     }| Captioned {
            picture: life.episode().picture(TILE),
            caption: [words::heading(&life), caption],
            pauses,
        };
        let frames: Vec<_> = moments.into_iter().map(frame).collect();
        save_captioned(&frames, arguments.fps, path)?;
        text += &format!("\nWrote {}: {} frames.", path.display(), frames.len());
    } else if !context.json
        && let Some(screen) = Screen::open()?
    {
        exit = show(&screen, &moments, arguments.fps)?;
    }
    context.print(&episodes, text)?;
    Ok(exit)
}
