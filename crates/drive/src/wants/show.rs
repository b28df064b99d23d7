//! What a page or a picture needs to know of wants.

use std::collections::HashMap;

use super::{Range, Want, Wants};

/// The readings that one condition names: wanted ones or, in a `never`, forbidden ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<'a> {
    /// The sense's name.
    pub sense: &'a str,
    /// The lower limit, or minus infinity.
    pub low: f64,
    /// The upper limit, or infinity.
    pub high: f64,
    /// Where a reading must return to, once it has left.
    pub restore: Option<f64>,
}

impl Want {
    /// Its limits on readings. A `grow` has none, and limits on totals are left out.
    pub fn bounds(&self) -> impl Iterator<Item = Bounds<'_>> {
        let on_readings = self.conditions.iter().filter(|it| it.sense.total.is_none());
        on_readings.filter_map(|condition| {
            let (low, high) = match condition.range {
                Range::Above(limit) => (limit, f64::INFINITY),
                Range::Below(limit) => (f64::NEG_INFINITY, limit),
                Range::Between(low, high) => (low, high),
                Range::Rising => return None,
            };
            Some(Bounds {
                sense: &condition.sense.name,
                low,
                high,
                restore: condition.restore,
            })
        })
    }
}

impl Wants {
    /// The same wants, with each dotted sense called by its last word where no other shares it.
    ///
    /// ```
    /// let wants = iga_drive::Wants::parse("grow bag.wood\ngrow left.x\ngrow right.x")?;
    /// assert_eq!(wants.abbreviated().senses(), ["wood", "left.x", "right.x"]);
    /// # Ok::<(), iga_drive::WantsError>(())
    /// ```
    pub fn abbreviated(&self) -> Self {
        let last_word = |name: &str| name.rsplit('.').next().unwrap_or(name).to_string();
        let mut uses: HashMap<String, usize> = HashMap::new();
        for sense in self.senses() {
            *uses.entry(last_word(sense)).or_default() += 1;
        }
        let mut short = self.clone();
        for condition in short.wants.iter_mut().flat_map(|it| &mut it.conditions) {
            let word = last_word(&condition.sense.name);
            if uses[&word] == 1 && word.starts_with(char::is_alphabetic) {
                condition.sense.name = word;
            }
        }
        short
    }
}
