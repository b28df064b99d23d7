//! The whole terminal, borrowed and then left as it was found.

use std::io::{self, IsTerminal, Write, stderr, stdin, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use iga_experiments::Error;

/// How often a wait looks for a signal.
const GLANCE: Duration = Duration::from_millis(50);

/// What ended a wait.
pub(super) enum Input {
    /// Arrows are `w`, `a`, `s` and `d`, and Escape and Ctrl-D are `q`.
    Key(char),
    /// The time ran out, or the window changed size.
    Nothing,
    /// Ctrl-C, or a signal to stop.
    Interrupt,
}

/// Draws on stderr, so that stdout holds only the result. Dropping it restores the terminal.
pub(super) struct Screen {
    signalled: Arc<AtomicBool>,
}

fn trouble(cause: io::Error) -> Error {
    Error::Refused(format!("cannot use the terminal: {cause}"))
}

/// Whether the user has not asked for text without colour.
pub(super) fn may_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
}

/// Whether a board in the result should be coloured.
pub(super) fn colours_result() -> bool {
    may_colour() && stdout().is_terminal()
}

impl Screen {
    /// The screen, unless keys come from a pipe or there is no terminal to draw on.
    pub fn open() -> Result<Option<Self>, Error> {
        if !(stdin().is_terminal() && stderr().is_terminal()) {
            return Ok(None);
        }
        let signalled = Arc::new(AtomicBool::new(false));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, signalled.clone()).map_err(trouble)?;
        }
        let screen = Self { signalled };
        terminal::enable_raw_mode().map_err(trouble)?;
        execute!(
            stderr(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )
        .map_err(trouble)?;
        Ok(Some(screen))
    }

    /// Replaces all that is shown, in one write, so that nothing flickers.
    pub fn show(&self, text: &str) -> Result<(), Error> {
        let draw = || {
            let mut frame = Vec::new();
            for (row, line) in (0..).zip(text.lines()) {
                queue!(frame, cursor::MoveTo(0, row))?;
                write!(frame, "{line}")?;
                queue!(frame, Clear(ClearType::UntilNewLine))?;
            }
            queue!(frame, Clear(ClearType::FromCursorDown))?;
            stderr().write_all(&frame)
        };
        draw().map_err(trouble)
    }

    /// Waits for a key, for at most `patience`.
    pub fn wait(&self, patience: Duration) -> Result<Input, Error> {
        let began = Instant::now();
        while !self.signalled.load(Ordering::Relaxed) {
            let Some(left) = patience.checked_sub(began.elapsed()) else {
                return Ok(Input::Nothing);
            };
            if !event::poll(left.min(GLANCE)).map_err(trouble)? {
                continue;
            }
            let key = match event::read().map_err(trouble)? {
                Event::Key(key) if !key.is_release() => key,
                Event::Resize(..) => return Ok(Input::Nothing),
                _ => continue,
            };
            let control = key.modifiers.contains(KeyModifiers::CONTROL);
            return Ok(Input::Key(match (key.code, control) {
                (KeyCode::Char('c'), true) => break,
                (KeyCode::Char('d'), true) | (KeyCode::Esc, _) => 'q',
                (KeyCode::Char(letter), false) => letter,
                (KeyCode::Up, _) => 'w',
                (KeyCode::Left, _) => 'a',
                (KeyCode::Down, _) => 's',
                (KeyCode::Right, _) => 'd',
                _ => continue,
            }));
        }
        Ok(Input::Interrupt)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(
            stderr(),
            cursor::Show,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}
