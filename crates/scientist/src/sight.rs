//! All that the scientist is shown.

use crate::grid::{Cell, OUTSIDE, Size, Sym};
use crate::{Direction, LONGEST_SIDE, MOST_ACTIONS, MOST_SYMBOLS, ScientistError};

/// An appearance. The scientist can only tell whether two are equal.
pub type Symbol = u32;

/// One observation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Cells across.
    pub width: usize,
    /// Cells down.
    pub height: usize,
    /// What each cell shows, at `x * height + y`.
    pub top: Vec<Symbol>,
    /// What lies beneath that. Most cells have nothing there, which must look like an empty hand
    /// and like bare ground. A cell that cannot be seen shows one other symbol in both layers.
    pub under: Vec<Symbol>,
    /// What the hand shows.
    pub hand: Symbol,
    /// The way that the body faces.
    pub facing: Direction,
}

/// A sight with its symbols numbered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub size: Size,
    pub top: [Sym; 256],
    pub under: [Sym; 256],
    pub hand: Sym,
    pub facing: Direction,
}

impl Frame {
    pub fn at(&self, cell: Cell) -> (Sym, Sym) {
        (self.top[cell.index()], self.under[cell.index()])
    }

    /// The cell that shows `symbol`, if just one does.
    pub fn only(&self, symbol: Sym) -> Option<Cell> {
        let first = self.top.iter().position(|&it| it == symbol)?;
        (!self.top[first + 1..].contains(&symbol)).then_some(Cell(first as u8))
    }
}

/// The symbols seen so far, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lexicon(pub Vec<Symbol>);

impl Lexicon {
    pub fn find(&self, symbol: Symbol) -> Option<Sym> {
        self.0
            .iter()
            .position(|&it| it == symbol)
            .map(|at| at as Sym)
    }

    pub fn number(&mut self, symbol: Symbol) -> Result<Sym, ScientistError> {
        if let Some(known) = self.find(symbol) {
            return Ok(known);
        }
        if self.0.len() == MOST_SYMBOLS {
            return Err(ScientistError::Symbols);
        }
        self.0.push(symbol);
        Ok(self.0.len() as Sym - 1)
    }

    /// Numbers a sight's symbols. A sight that is refused adds none.
    pub fn read(&mut self, sight: &Sight) -> Result<Frame, ScientistError> {
        let known = self.0.len();
        self.frame(sight).inspect_err(|_| self.0.truncate(known))
    }

    fn frame(&mut self, sight: &Sight) -> Result<Frame, ScientistError> {
        let (width, height) = (sight.width, sight.height);
        if ![width, height]
            .iter()
            .all(|it| (1..=LONGEST_SIDE).contains(it))
        {
            return Err(ScientistError::Size { width, height });
        }
        let mut layer = |symbols: &[Symbol]| {
            let (cells, given) = (width * height, symbols.len());
            if given != cells {
                return Err(ScientistError::Layer { cells, given });
            }
            let mut numbers = [OUTSIDE; 256];
            let mut last = (symbols[0], self.number(symbols[0])?);
            for (column, symbols) in numbers.chunks_mut(16).zip(symbols.chunks(height)) {
                for (number, &symbol) in column.iter_mut().zip(symbols) {
                    if symbol != last.0 {
                        last = (symbol, self.number(symbol)?);
                    }
                    *number = last.1;
                }
            }
            Ok(numbers)
        };
        Ok(Frame {
            size: Size(width, height),
            under: layer(&sight.under)?,
            top: layer(&sight.top)?,
            hand: self.number(sight.hand)?,
            facing: sight.facing,
        })
    }
}

pub(crate) fn check_actions(actions: usize) -> Result<(), ScientistError> {
    let fits = (1..=MOST_ACTIONS).contains(&actions);
    fits.then_some(()).ok_or(ScientistError::Actions(actions))
}

pub(crate) fn check_action(given: usize, actions: usize) -> Result<u8, ScientistError> {
    let id = (given < actions).then_some(given as u8);
    id.ok_or(ScientistError::Action { given, actions })
}
