//! A world's observation as one array.

use iga_worlds::{Layout, Observation, Observations, World};

use crate::Frames;

/// The latest observation of a world. Heads read its picture, or else its symbols then its numbers.
#[derive(Clone, Debug)]
pub(crate) struct View {
    observation: Observations,
    flat: Vec<f32>,
    shape: Vec<usize>,
}

impl View {
    pub fn new(layout: &Layout) -> Self {
        let shape = match layout.image {
            Some(image) => vec![image.height, image.width, image.channels],
            None => vec![layout.symbols.len() + layout.numbers],
        };
        Self {
            observation: Observations::new(layout, 1),
            flat: Vec::new(),
            shape,
        }
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn look(&mut self, world: &(impl World + ?Sized)) {
        world.observe(self.observation.row(0));
        let Observations {
            symbols,
            numbers,
            pixels,
            ..
        } = &self.observation;
        if pixels.is_empty() {
            self.flat.clear();
            self.flat.extend(symbols.iter().copied().map(f32::from));
            self.flat.extend(numbers);
        }
    }

    pub fn frame(&self) -> Frames<'_> {
        match &self.observation.pixels[..] {
            [] => Frames::Floats(self.flat[..].into()),
            pixels => Frames::Bytes(pixels.into()),
        }
    }

    pub fn copy_to(&self, observation: Observation<'_>) {
        observation
            .symbols
            .copy_from_slice(&self.observation.symbols);
        observation
            .numbers
            .copy_from_slice(&self.observation.numbers);
        observation.pixels.copy_from_slice(&self.observation.pixels);
    }
}
