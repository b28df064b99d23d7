//! Shrinks a picture to a few hundred numbers without losing where things are.

use crate::error::require;
use crate::walk::{frame_size, with_elements};
use crate::window::WIDEST;
use crate::{Error, Frames};

const MOST_NODES: usize = 12;
const MOST_CHANNELS: usize = 16;

/// Shares each pixel among the four nearest nodes of a grid.
///
/// Unlike a mean over boxes, this keeps an object's centre exactly, so a move
/// within a cell still shows. Frames that are small enough pass unchanged.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pool {
    pub shape: Vec<usize>,
    /// Rows, columns and channels, and the grid's side, if frames are shrunk.
    picture: Option<([usize; 3], usize)>,
}

impl Pool {
    pub fn new(shape: &[usize]) -> Result<Self, Error> {
        let sides = match *shape {
            _ if frame_size(shape)? <= WIDEST => None,
            [height, width] => Some([height, width, 1]),
            [height, width, channels] if channels <= MOST_CHANNELS => {
                Some([height, width, channels])
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "bands read up to {WIDEST} numbers, or a picture with up to {MOST_CHANNELS} \
                     channels on its last axis, not frames of shape {shape:?}; \
                     move the channels last, or reduce the frames"
                )));
            }
        };
        Ok(Self {
            shape: shape.into(),
            picture: sides.map(|sides| (sides, (WIDEST / sides[2]).isqrt().min(MOST_NODES))),
        })
    }

    /// Numbers in a pooled frame.
    pub fn width(&self) -> usize {
        match self.picture {
            Some(([_, _, channels], side)) => side * side * channels,
            None => self.shape.iter().product(),
        }
    }

    /// Pools whole frames, one after another.
    pub fn apply(&self, frames: &Frames<'_>) -> Result<Vec<f32>, Error> {
        with_elements!(frames, elements => self.shrink(elements))
    }

    fn shrink<T: Copy + Into<f32>>(&self, elements: &[T]) -> Result<Vec<f32>, Error> {
        let size = self.shape.iter().product();
        require!(
            elements.len().is_multiple_of(size),
            "bands read whole frames of shape {:?}, not {} numbers",
            self.shape,
            elements.len()
        );
        let Some(([height, width, channels], side)) = self.picture else {
            return Ok(elements.iter().map(|&element| element.into()).collect());
        };
        let mut pooled = vec![0.0; elements.len() / size * self.width()];
        let mut strips = vec![0.0; side * width * channels];
        for (frame, cells) in elements.chunks(size).zip(pooled.chunks_mut(self.width())) {
            strips.fill(0.0);
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || share(frame, height, &mut strips, side),
            );
            let rows = strips.chunks(width * channels);
            for (strip, cells) in rows.zip(cells.chunks_mut(side * channels)) {
                share(strip, width, cells, side);
            }
        }
        Ok(pooled)
    }
}

/// Adds each of the `count` runs of `values` to the two nearest of the `side` runs of `nodes`.
#[inline(always)]
fn share<T: Copy + Into<f32>>(values: &[T], count: usize, nodes: &mut [f32], side: usize) {
    let run = values.len() / count;
    let spacing = (side - 1) as f32 / count as f32;
    for (index, values) in values.chunks(run).enumerate() {
        let place = (index as f32 + 0.5) * spacing;
        let before = (place as usize).min(side - 2);
        let onward = place - before as f32;
        let (near, far) = nodes[before * run..][..2 * run].split_at_mut(run);
        for ((near, far), &value) in near.iter_mut().zip(far).zip(values) {
            *near += (1.0 - onward) * value.into();
            *far += onward * value.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pooling_keeps_the_light_and_its_centre() {
        let mut frame = vec![0_u8; 44 * 66];
        frame[10 * 66 + 31] = 8;
        let pool = Pool::new(&[44, 66]).unwrap();
        let cells = pool.apply(&Frames::Bytes(frame.into())).unwrap();
        let mean = |place: fn(usize) -> usize| {
            let moments = cells.iter().zip(0..).map(|(it, at)| it * place(at) as f32);
            moments.sum::<f32>() / 8.0
        };
        assert!((mean(|_| 1) - 1.0).abs() < 1e-6);
        assert!((mean(|at| at / 12) * 4.0 - 10.5).abs() < 1e-4);
        assert!((mean(|at| at % 12) * 6.0 - 31.5).abs() < 1e-4);
    }
}
