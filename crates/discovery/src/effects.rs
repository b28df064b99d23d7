//! Every way in which a step can change an observation's fields.
//!
//! A field is read as how many of its cells show each value, so a thing that only
//! moves within a grid has no effect, and a single symbol is a grid of one cell.

use iga_drive::Change;
use iga_worlds::{Field, Layout};

use crate::Error;

/// One way for one field to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect {
    pub field: usize,
    /// The value that more or fewer cells show; none for a quantity.
    pub value: Option<u8>,
    pub is_rise: bool,
}

impl Effect {
    pub fn happens(self, field: &Field, before: &[u8], after: &[u8]) -> bool {
        let amount = |symbols: &[u8]| -> usize {
            let shown = field.symbols.iter().map(|&place| symbols[place]);
            match self.value {
                Some(value) => shown.filter(|&it| it == value).count(),
                None => shown.map(usize::from).sum(),
            }
        };
        let (before, after) = (amount(before), amount(after));
        before != after && (after > before) == self.is_rise
    }

    pub fn change(self, fields: &[Field]) -> Change {
        let name = |value| fields[self.field].values[usize::from(value)].clone();
        match (self.value.map(name), self.is_rise) {
            (Some(value), true) => Change::Gains(value),
            (Some(value), false) => Change::Loses(value),
            (None, true) => Change::Rises,
            (None, false) => Change::Falls,
        }
    }
}

pub(crate) fn is_grid(field: &Field) -> bool {
    field.symbols.len() > 1 && !field.values.is_empty()
}

/// Whether a field is one symbol with named values.
pub(crate) fn is_slot(field: &Field) -> bool {
    field.symbols.len() == 1 && !field.values.is_empty()
}

/// Refuses a legend that does not describe observations of this layout.
pub(crate) fn check_legend(fields: &[Field], layout: &Layout) -> Result<(), Error> {
    for field in fields {
        let named = field.values.len();
        let fits = |place: &usize| {
            let count = layout.symbols.get(*place);
            count.is_some_and(|&count| named == 0 || (count.into()..=256).contains(&named))
        };
        if field.symbols.is_empty() || !field.symbols.iter().all(fits) {
            return Err(Error::Refused(format!(
                "the world's legend does not fit its observations at `{}`; a field needs some \
                 of the {} symbols, and a name for each of their values or for none",
                field.name,
                layout.symbols.len()
            )));
        }
    }
    Ok(())
}

/// Numbers the effects, and finds those of a step all at once.
#[derive(Debug)]
pub(crate) struct Effects {
    pub all: Vec<Effect>,
    firsts: Vec<usize>,
    /// Zero between steps.
    balance: [i32; 256],
    touched: Vec<u8>,
}

impl Effects {
    pub fn new(fields: &[Field]) -> Self {
        let (mut all, mut firsts) = (Vec::new(), Vec::new());
        for (field, Field { values, .. }) in fields.iter().enumerate() {
            firsts.push(all.len());
            let named = (0..values.len()).map(|value| Some(value as u8));
            for value in named.chain(values.is_empty().then_some(None)) {
                all.extend([true, false].map(|is_rise| Effect {
                    field,
                    value,
                    is_rise,
                }));
            }
        }
        Self {
            all,
            firsts,
            balance: [0; 256],
            touched: Vec::new(),
        }
    }

    /// The number of the effect in which a field gains a value.
    pub fn gain(&self, field: usize, value: u8) -> usize {
        self.firsts[field] + 2 * usize::from(value)
    }

    /// The number of the effect that undoes this one.
    pub fn opposite(effect: usize) -> usize {
        effect ^ 1
    }

    /// Gives `found` the number of each effect on one field, and says how many cells merely moved.
    pub fn compare(
        &mut self,
        (index, field): (usize, &Field),
        [before, after]: [&[u8]; 2],
        mut found: impl FnMut(usize),
    ) -> u32 {
        let pairs = field.symbols.iter().map(|&at| (before[at], after[at]));
        if field.values.is_empty() {
            let rise: i64 = pairs
                .map(|(old, new)| i64::from(new) - i64::from(old))
                .sum();
            if rise != 0 {
                found(self.firsts[index] + usize::from(rise < 0));
            }
            return 0;
        }
        for (old, new) in pairs.filter(|(old, new)| old != new) {
            self.balance[usize::from(old)] -= 1;
            self.balance[usize::from(new)] += 1;
            self.touched.extend([old, new]);
        }
        let mut moved = self.touched.len() as u32;
        while let Some(value) = self.touched.pop() {
            let balance = std::mem::take(&mut self.balance[usize::from(value)]);
            if balance != 0 {
                found(self.gain(index, value) + usize::from(balance < 0));
                moved -= balance.unsigned_abs();
            }
        }
        moved / 2
    }
}
