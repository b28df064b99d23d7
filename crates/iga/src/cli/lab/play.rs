//! `iga lab play`.

use std::io::Read;
use std::time::Duration;

use iga_experiments::Error;
use iga_worlds::Ending;
use iga_worlds::lab::Life;
use serde::Serialize;

use super::screen::{Input, Screen, colours_result, may_colour};
use super::{Context, Exit, words};

/// The key for each action id.
pub(super) const ACTION_KEYS: [char; 9] = ['d', 's', 'a', 'w', 'e', 'r', 'f', '.', 'p'];

const LEGEND: &str = "\
Find out what the objects do, and reach G. Looks keep their meaning for a life.
F ● ■ objects   [#] door   ~~~ lava   @ someone else   black: darkness

arrows or w a s d  move     e  pick up    r  put down    f  use    p  push
space or .  wait            x  retry      n  next episode          l  new life
?  show or hide the answers               q  quit";

#[derive(Default, Serialize)]
struct Score {
    /// Episodes played to their end.
    finished: u64,
    solved: u64,
    steps: u64,
    reward: f64,
}

struct Game {
    life: Life,
    score: Score,
    shows_answers: bool,
}

impl Game {
    /// Returns false for a key that means nothing.
    fn press(&mut self, key: char) -> bool {
        let life = &mut self.life;
        match key {
            ' ' => return self.press('.'),
            'n' => life.next_episode(),
            'x' => life.start_episode(life.episode_number()),
            'l' => {
                life.restart(life.seed().wrapping_add(1));
                self.shows_answers = false;
            }
            '?' => self.shows_answers ^= true,
            _ => match ACTION_KEYS.iter().position(|&it| it == key) {
                None => return false,
                Some(_) if life.episode().ending().is_some() => {}
                Some(id) => {
                    let step = life.step(id);
                    self.score.steps += 1;
                    self.score.reward += step.reward;
                    self.score.finished += u64::from(step.ending.is_some());
                    self.score.solved += u64::from(step.ending == Some(Ending::Success));
                }
            },
        }
        true
    }

    fn page(&self, coloured: bool) -> String {
        let mut page = words::page(&self.life, coloured);
        if self.life.watched().is_some() {
            page += " The script moves you for now, whichever action you choose.";
        }
        page
    }

    fn at_keyboard(&mut self, screen: &Screen) -> Result<Exit, Error> {
        loop {
            let prompt = self
                .life
                .episode()
                .ending()
                .map(|_| " Press n for the next episode.");
            let below = match self.shows_answers {
                true => words::answers(&self.life) + "\n?  back to the keys",
                false => LEGEND.into(),
            };
            let page = self.page(may_colour()) + prompt.unwrap_or_default();
            screen.show(&format!("{page}\n\n{below}"))?;
            match screen.wait(Duration::MAX)? {
                Input::Interrupt => return Ok(Exit::Interrupted),
                Input::Key('q' | 'Q') => return Ok(Exit::Done),
                Input::Key(key) => _ = self.press(key.to_ascii_lowercase()),
                Input::Nothing => {}
            }
        }
    }

    /// White space is skipped, so that a script may be laid out.
    fn through_pipe(&mut self) -> Result<Exit, Error> {
        for byte in std::io::stdin().lock().bytes() {
            match byte.map_err(|cause| Error::Refused(format!("cannot read keys: {cause}")))? {
                b'q' => break,
                key if key.is_ascii_whitespace() || self.press(key.into()) => {}
                key => {
                    return Err(Error::Refused(format!(
                        "`{}` is not a key; choose from: w a s d e r f p . x n l ? q",
                        key.escape_ascii()
                    )));
                }
            }
        }
        Ok(Exit::Done)
    }
}

pub(super) fn run(life: Life, context: &Context<'_>) -> Result<Exit, Error> {
    let mut game = Game {
        life,
        score: Score::default(),
        shows_answers: false,
    };
    let exit = match Screen::open()? {
        Some(screen) => game.at_keyboard(&screen)?,
        None => game.through_pipe()?,
    };
    let mut text = game.page(colours_result());
    if game.shows_answers {
        text += &format!("\n{}", words::answers(&game.life));
    }
    let Score {
        finished,
        solved,
        reward,
        ..
    } = game.score;
    text += &format!("\nSolved {solved} of {finished} finished, for a reward of {reward:.2}.");
    context.print(&game.score, text)?;
    Ok(exit)
}
