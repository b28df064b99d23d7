//! What the symbols of an observation mean.

use crate::Layout;

/// A named part of an observation: one symbol, or a grid of symbols that take the same values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// What it is called, such as `faced`.
    pub name: String,
    /// Its places among an observation's symbols. Fields may share them.
    pub symbols: Vec<usize>,
    /// What each value is called. A quantity, whose values are amounts, has none.
    pub values: Vec<String>,
}

impl Field {
    /// A field whose symbols show these `values` or, given none, an amount.
    pub fn new(name: &str, symbols: impl IntoIterator<Item = usize>, values: &[&str]) -> Self {
        Self {
            name: name.into(),
            symbols: symbols.into_iter().collect(),
            values: values.iter().map(|&value| value.into()).collect(),
        }
    }

    /// A field for each symbol, from `symbol[0]` on, whose values are called by their numbers.
    pub fn unnamed(layout: &Layout) -> Vec<Self> {
        let field = |(place, &count): (usize, &u16)| Self {
            name: format!("symbol[{place}]"),
            symbols: vec![place],
            values: (0..count).map(|value| value.to_string()).collect(),
        };
        layout.symbols.iter().enumerate().map(field).collect()
    }
}
