//! A stack of rectified layers over symbols, numbers and pixels.
//!
//! All parameters live in one array: the dense layers, then any that are free
//! of the observation, then the table that the sparse inputs index.

use std::ops::Range;

use iga_worlds::Layout;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::dense::{Dense, Write};
use super::floats::{Floats, LINE, rectify, rectify_backward};
use super::inputs::{Inputs, columns};
use super::patches::{PatchWork, Patches};
use super::sparse;
use crate::Error;
use crate::error::require;
use crate::storage::{Stored, Tensor};

const MAX_LAYERS: usize = 8;
const MAX_WIDTH: usize = 4096;
const MAX_INPUTS: usize = 1 << 22;
const MAX_PARAMETERS: usize = 1 << 26;

/// What fixes a network's size, apart from its outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub layout: Layout,
    pub hidden: Vec<usize>,
    pub tile_features: usize,
}

/// Refuses layer widths that the vector code cannot take.
pub(crate) fn check_widths(hidden: &[usize], tile_features: usize) -> Result<(), Error> {
    let fits = |width: &usize| (1..=MAX_WIDTH).contains(width) && width.is_multiple_of(LINE);
    let rule = format!("a multiple of {LINE} from {LINE} to {MAX_WIDTH}");
    require(
        (1..=MAX_LAYERS).contains(&hidden.len()) && hidden.iter().all(fits),
        "hidden",
        hidden,
        format!("1 to {MAX_LAYERS} widths, each {rule}"),
    )?;
    require(fits(&tile_features), "tile_features", tile_features, rule)
}

fn check_layout(layout: &Layout) -> Result<(), Error> {
    let refuse = |reason| Err(Error::Unsupported(reason));
    if let Some(count) = (layout.symbols.iter()).find(|count| !(1..=256).contains(*count)) {
        return refuse(format!(
            "a symbol takes {count} values, but must take 1 to 256"
        ));
    }
    let inputs = layout.numbers.saturating_add(layout.symbols.len());
    if inputs > MAX_INPUTS {
        return refuse(format!(
            "an observation has {inputs} symbols and numbers; the limit is {MAX_INPUTS}"
        ));
    }
    if let Some(image) = layout.image {
        let bytes = (image.height.saturating_mul(image.width)).saturating_mul(image.channels);
        if !(1..=MAX_INPUTS).contains(&bytes) {
            return refuse(format!(
                "a picture has {bytes} bytes, but must have 1 to {MAX_INPUTS}"
            ));
        }
        let (tile, side) = (image.tile, image.height.min(image.width));
        if !(1..=side).contains(&tile) {
            return refuse(format!(
                "a picture's tiles are {tile} pixels wide, but must be 1 to {side}"
            ));
        }
    }
    Ok(())
}

/// What a forward pass computes, kept for the backward pass and for reuse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Activations {
    /// Each hidden layer's values, then the outputs.
    layers: Vec<Floats>,
    patches: PatchWork,
}

impl Activations {
    /// What the last forward pass left in the layer at this depth, from 0.
    pub fn layer(&self, depth: usize) -> &[f32] {
        &self.layers[depth]
    }
}

/// Layers and their parameters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub shape: Shape,
    pub parameters: Floats,
    patches: Option<Patches>,
    /// The layers after the first hidden one. The last gives the outputs.
    layers: Vec<Dense>,
    pub(super) free: Range<usize>,
    pub(super) table: Range<usize>,
}

impl Network {
    /// Places the layers without making room for their parameters.
    fn plan(shape: Shape, outputs: usize, free: usize) -> Result<Self, Error> {
        check_widths(&shape.hidden, shape.tile_features)?;
        check_layout(&shape.layout)?;
        let (mut end, width) = (0, shape.hidden[0]);
        let patches = (shape.layout.image)
            .map(|image| Patches::place(&mut end, image, shape.tile_features, width));
        let widths = shape.hidden[1..].iter().chain([&outputs]);
        let layers = (shape.hidden.iter().zip(widths))
            .map(|(&inputs, &outputs)| Dense::place(&mut end, inputs, outputs))
            .collect();
        let free = end..end + free;
        let start = free.end.next_multiple_of(LINE);
        let table = start..start + columns(&shape.layout) * width;
        if table.end > MAX_PARAMETERS {
            return Err(Error::Unsupported(format!(
                "the network would have {} parameters and the limit is {MAX_PARAMETERS}; \
                 use smaller observations, larger tiles or narrower layers",
                table.end
            )));
        }
        let parameters = Floats::default();
        Ok(Self {
            shape,
            parameters,
            patches,
            layers,
            free,
            table,
        })
    }

    /// A new network whose outputs start at zero, with these `free` parameters.
    pub fn new(shape: Shape, outputs: usize, free: &[f32], seed: u64) -> Result<Self, Error> {
        let mut network = Self::plan(shape, outputs, free.len())?;
        let mut parameters = Floats::zeros(network.table.end);
        parameters[network.free.clone()].copy_from_slice(free);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut scatter = |place: Range<usize>, inputs: usize, gain: f32| {
            let bound = (3.0 / inputs as f32).sqrt() / gain;
            parameters[place].fill_with(|| rng.random_range(-bound..bound));
        };
        let layout = &network.shape.layout;
        let active = 1 + layout.symbols.len() + layout.numbers;
        let picture = network
            .patches
            .as_ref()
            .map_or(0, |patches| patches.mix.inputs);
        scatter(network.table.clone(), active + picture, 1.0);
        let mut layers = network.named_layers();
        layers.pop();
        for (_, layer) in layers {
            scatter(layer.weights(), layer.inputs, layer.gain);
        }
        network.parameters = parameters;
        Ok(network)
    }

    /// The network whose [`Self::tensors`] were stored.
    pub fn load(
        shape: Shape,
        outputs: usize,
        free: usize,
        stored: &Stored<'_>,
    ) -> Result<Self, Error> {
        let mut network = Self::plan(shape, outputs, free).map_err(|error| stored.refuse(error))?;
        // Reading first means that a false header cannot claim more memory than the file fills.
        let parts = (network.parts().into_iter())
            .map(|(name, shape, place)| Ok((place, stored.tensor(&name, &shape)?)))
            .collect::<Result<Vec<_>, Error>>()?;
        network.parameters = Floats::zeros(network.table.end);
        for (place, values) in parts {
            network.parameters[place].copy_from_slice(&values);
        }
        Ok(network)
    }

    /// The same function of observations that have `added` more numbers at their end.
    pub fn widened(&self, added: usize) -> Result<Self, Error> {
        let mut shape = self.shape.clone();
        shape.layout.numbers += added;
        let outputs = self.layers.last().map_or(0, |layer| layer.outputs);
        let mut network = Self::plan(shape, outputs, self.free.len())?;
        // The table comes last, and the numbers' rows come last in it.
        network.parameters = Floats::zeros(network.table.end);
        network.parameters[..self.table.end].copy_from_slice(&self.parameters);
        Ok(network)
    }

    pub fn tensors(&self) -> Vec<Tensor<'_>> {
        (self.parts().into_iter())
            .map(|(name, shape, place)| Tensor {
                name,
                shape,
                values: &self.parameters[place],
            })
            .collect()
    }

    /// The name, shape and place of each group of parameters.
    pub fn parts(&self) -> Vec<(String, Vec<usize>, Range<usize>)> {
        let mut parts = vec![
            (
                "table".into(),
                vec![self.table_rows(), self.width()],
                self.table.clone(),
            ),
            ("free".into(), vec![self.free.len()], self.free.clone()),
        ];
        for (name, layer) in self.named_layers() {
            let shape = vec![layer.inputs, layer.outputs];
            parts.push((format!("{name}.weights"), shape, layer.weights()));
            parts.push((format!("{name}.bias"), vec![layer.outputs], layer.bias()));
        }
        parts
    }

    fn named_layers(&self) -> Vec<(String, Dense)> {
        let picture = (self.patches.iter()).flat_map(|patches| {
            [
                ("tile".into(), patches.embed),
                ("picture".into(), patches.mix),
            ]
        });
        let rest = (1..)
            .map(|depth| format!("layer{depth}"))
            .zip(self.layers.iter().copied());
        picture.chain(rest).collect()
    }

    /// The weights that join two towers: the second half of each hidden layer with the
    /// last output, and all else. While these are zero, the towers are two networks.
    pub fn bridges(&self) -> impl Iterator<Item = Range<usize>> {
        (self.layers.iter().enumerate()).flat_map(|(depth, layer)| {
            let Dense {
                inputs, outputs, ..
            } = *layer;
            let is_last = depth + 1 == self.layers.len();
            let border = if is_last { outputs - 1 } else { outputs / 2 };
            (0..inputs).map(move |input| {
                let row = layer.weights().start + input * outputs;
                match input < inputs / 2 {
                    true => row + border..row + outputs,
                    false => row..row + border,
                }
            })
        })
    }

    /// The parameters that do not depend on the observation.
    pub fn free(&self) -> &[f32] {
        &self.parameters[self.free.clone()]
    }

    /// Multiplies every parameter but the free ones by `factor`.
    pub fn shrink(&mut self, factor: f32) {
        for place in [0..self.free.start, self.table.clone()] {
            (self.parameters[place].iter_mut()).for_each(|parameter| *parameter *= factor);
        }
    }

    /// The first hidden layer's width.
    pub(super) fn width(&self) -> usize {
        self.shape.hidden[0]
    }

    pub(super) fn table_rows(&self) -> usize {
        self.table.len() / self.width()
    }

    /// The outputs for these `rows` of `inputs`, row after row.
    pub fn forward<'a>(
        &self,
        inputs: &Inputs,
        rows: Range<usize>,
        work: &'a mut Activations,
    ) -> &'a [f32] {
        let (parameters, count) = (&self.parameters[..], rows.len());
        work.layers
            .resize_with(self.layers.len() + 1, Floats::default);
        let (first, rest) = work.layers.split_first_mut().expect("there is a layer");
        let mut values = first.room(count * self.width());
        let table = &parameters[self.table.clone()];
        sparse::multiply(
            values,
            self.width(),
            rows.clone(),
            &[(&inputs.sparse, table)],
        );
        if let Some(patches) = &self.patches {
            let bytes = patches.bytes();
            let pixels = &inputs.pixels[rows.start * bytes..rows.end * bytes];
            patches.forward(parameters, pixels, &mut work.patches, values);
        }
        for (layer, next) in self.layers.iter().zip(rest) {
            rectify(values);
            let next = next.room(count * layer.outputs);
            layer.forward(parameters, values, next, Write::Over);
            values = next;
        }
        values
    }

    /// Writes the dense layers' gradient, after a forward pass over all `inputs`.
    ///
    /// `slopes` comes in as the loss's slope in each output, and leaves as its
    /// slope in the first hidden layer, from which the table's gradient follows.
    pub(super) fn backward(
        &self,
        inputs: &Inputs,
        work: &mut Activations,
        [slopes, spare]: &mut [Floats; 2],
        gradient: &mut [f32],
    ) {
        for (layer, values) in self.layers.iter().zip(&work.layers).rev() {
            layer.gradient(values, slopes, gradient, Write::Over);
            layer.backward(&self.parameters, slopes, spare.room(values.len()));
            rectify_backward(spare, values);
            std::mem::swap(slopes, spare);
        }
        if let Some(patches) = &self.patches {
            patches.backward(
                &self.parameters,
                &inputs.pixels,
                &mut work.patches,
                slopes,
                gradient,
            );
        }
    }
}
