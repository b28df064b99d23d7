//! The coverage cap.

use serde::{Deserialize, Serialize};

use crate::distance;

/// Admits only a few targets to any one neighbourhood.
///
/// A neighbourhood is the ball around the target that asks. With cells, a
/// cluster on a corner would be admitted anew to every cell that meets there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cap {
    most: usize,
    radius: f64,
    admitted: Vec<Vec<f32>>,
}

impl Cap {
    /// Of any targets that are all within `radius` of each other, at `most` so many get in.
    pub fn new(most: usize, radius: f64) -> Self {
        Self {
            most,
            radius,
            admitted: Vec::new(),
        }
    }

    /// Admits `target` if there is room around it.
    pub fn admit(&mut self, target: &[f32]) -> bool {
        let is_near = |other: &&Vec<f32>| distance(other, target) <= self.radius;
        let has_room = self.admitted.iter().filter(is_near).take(self.most).count() < self.most;
        if has_room {
            self.admitted.push(target.into());
        }
        has_room
    }
}
