//! Bands as one safetensors file.
//!
//! The metadata entry `iga-bands` is JSON: the format's version, the shape of a
//! frame, the coupling, the gate and the findings. The tensors are
//! `centre`, `features`, `linear` and, if there is a network, its bytes.

use std::path::Path;

use iga_learn::Mapping;
use nalgebra::{DMatrix, DVector};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::encoder::{Encoder, Projection};
use super::pool::Pool;
use super::{Audit, Bands, Finding, Gate, Plan};
use crate::Error;
use crate::store::{damaged, manifest, read_file, replace_file, tensor};

const KEY: &str = "iga-bands";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    shape: Vec<usize>,
    coupling: f64,
    gate: Gate,
    findings: Vec<Finding>,
}

impl Bands {
    /// The bytes that [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Audit {
            encoder,
            coupling,
            gate,
            findings,
        } = &self.0;
        let network = encoder.correction.as_ref().map(Mapping::to_bytes);
        let Projection { centre, weights } = &encoder.features;
        let reals = [
            ("centre", centre.as_slice()),
            ("features", weights.as_slice()),
            ("linear", encoder.linear.as_slice()),
        ];
        let reals = reals.map(|(name, it)| (name, Dtype::F64, it.len(), bytemuck::cast_slice(it)));
        let network = (network.iter()).map(|bytes| ("network", Dtype::U8, bytes.len(), &bytes[..]));
        let tensors = network.chain(reals).map(|(name, dtype, count, bytes)| {
            let view = TensorView::new(dtype, vec![count], bytes);
            (name, view.expect("the shape fits the data"))
        });
        let manifest = Manifest {
            version: VERSION,
            shape: self.shape().into(),
            coupling: *coupling,
            gate: *gate,
            findings: findings.clone(),
        };
        let manifest = serde_json::to_string(&manifest).expect("a manifest is plain data");
        safetensors::serialize(tensors, Some([(KEY.into(), manifest)].into()))
            .expect("the tensors are sound")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or in a newer format, or their figures miss their gate.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let Manifest {
            shape,
            coupling,
            gate,
            findings,
            ..
        } = manifest(bytes, KEY, VERSION)?;
        let plan = Plan {
            sizes: findings.iter().map(|it| it.centre.len()).collect(),
            coupling,
            ..Plan::default()
        };
        plan.check().and(gate.check()).map_err(damaged)?;
        let pool = Pool::new(&shape).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let reals = |name| tensor::<f64>(&tensors, name, Dtype::F64);
        let (centre, weights, linear) = (reals("centre")?, reals("features")?, reals("linear")?);
        let network = tensors.tensor("network").ok();
        let correction = network.map(|view| Mapping::from_bytes(view.data()));
        let correction = correction.transpose().map_err(damaged)?;

        let (width, outputs) = (pool.width(), plan.sizes.iter().sum());
        let features = weights.len() / width;
        let sound = features > 0
            && centre.len() == width
            && weights.len() == features * width
            && linear.len() == outputs * features
            && (correction.iter()).all(|it| (it.inputs(), it.outputs()) == (features, outputs))
            && (centre.iter().chain(&weights).chain(&linear)).all(|value| value.is_finite());
        if !sound {
            return Err(damaged("its tensors do not make an encoder"));
        }
        let encoder = Encoder {
            sizes: plan.sizes,
            pool,
            features: Projection {
                centre: DVector::from(centre),
                weights: DMatrix::from_vec(features, width, weights),
            },
            linear: DMatrix::from_vec(outputs, features, linear),
            correction,
        };
        let audit = Audit {
            encoder,
            coupling,
            gate,
            findings,
        };
        audit.freeze()
    }

    /// Writes the encoder and its audit to `path`, replacing any file there in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), &self.to_bytes())
    }

    /// Reads what [`save`](Self::save) wrote, and fails as [`from_bytes`](Self::from_bytes) does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_file(path.as_ref(), Self::from_bytes)
    }
}
