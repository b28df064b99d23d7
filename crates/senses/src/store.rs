//! Instruments as one safetensors file.
//!
//! The metadata entry `iga-senses` is JSON: the format's version, the shape of
//! an observation, and each head's name, gate and figures. Head `n` has the
//! tensors `n.window`, `n.weights`, `n.biases` and `n.levels`.

use std::fmt::Display;

use std::path::Path;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::places;
use crate::head::Head;
use crate::readout::{MOST_LEVELS, Readout};
use crate::walk::frame_size;
use crate::{Audit, Error, Figures, Finding, Gate, Instruments, Method};

const KEY: &str = "iga-senses";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    shape: Vec<usize>,
    heads: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    method: Method,
    timescale: Option<f64>,
    whole: bool,
    gate: Gate,
    figures: Figures,
}

impl Instruments {
    /// The bytes that [`save`](Self::save) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut tensors = Vec::new();
        let mut heads = Vec::new();
        for (
            index,
            Finding {
                head,
                figures,
                gate,
            },
        ) in self.audit().findings().iter().enumerate()
        {
            let (weights, biases, levels) = match &head.readout {
                Readout::Linear { weights, bias } => (weights, std::slice::from_ref(bias), &[][..]),
                Readout::Choice {
                    weights,
                    biases,
                    levels,
                } => (weights, &biases[..], &levels[..]),
            };
            let mut add = |part, dtype, shape, bytes| {
                let view = TensorView::new(dtype, shape, bytes).expect("the shape fits the data");
                tensors.push((format!("{index}.{part}"), view));
            };
            let (width, outputs) = (head.window.len(), biases.len());
            add(
                "window",
                Dtype::U32,
                vec![width],
                bytemuck::cast_slice(&head.window),
            );
            add(
                "weights",
                Dtype::F64,
                vec![width, outputs],
                bytemuck::cast_slice(weights),
            );
            add(
                "biases",
                Dtype::F64,
                vec![outputs],
                bytemuck::cast_slice(biases),
            );
            add(
                "levels",
                Dtype::F64,
                vec![levels.len()],
                bytemuck::cast_slice(levels),
            );
            heads.push(Entry {
                name: head.name.clone(),
                method: head.method,
                timescale: head.timescale,
                whole: head.whole,
                gate: *gate,
                figures: *figures,
            });
        }
        let manifest = Manifest {
            version: VERSION,
            shape: self.shape().into(),
            heads,
        };
        let manifest = serde_json::to_string(&manifest).expect("a manifest is plain data");
        safetensors::serialize(tensors, Some([(KEY.into(), manifest)].into()))
            .expect("the tensors are sound")
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged or in a newer format, or a head's figures miss its gate.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let Manifest { shape, heads, .. } = manifest(bytes, KEY, VERSION)?;
        let size = frame_size(&shape).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let findings = heads
            .into_iter()
            .enumerate()
            .map(|(index, entry)| restore(&tensors, index, entry, size));
        let audit = Audit {
            findings: findings.collect::<Result<_, _>>()?,
            shape,
        };
        let names = audit.names();
        places(&names, &names).map_err(damaged)?;
        audit.freeze()
    }

    /// Writes the heads and their audit to `path`, replacing any file there in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), &self.to_bytes())
    }

    /// Reads what [`save`](Self::save) wrote, and fails as [`from_bytes`](Self::from_bytes) does.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_file(path.as_ref(), Self::from_bytes)
    }
}

/// The JSON under `key` in a file's metadata, unless its version is later than `known`.
pub(crate) fn manifest<M: DeserializeOwned>(
    bytes: &[u8],
    key: &str,
    known: u32,
) -> Result<M, Error> {
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let text = header
        .metadata()
        .as_ref()
        .and_then(|entries| entries.get(key));
    let text = text.ok_or_else(|| damaged(format!("it has no `{key}` entry")))?;
    let Versioned { version: found } = serde_json::from_str(text).map_err(damaged)?;
    if found > known {
        return Err(Error::NewerFormat { found, known });
    }
    serde_json::from_str(text).map_err(damaged)
}

pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    iga_learn::replace_file(path, bytes).map_err(|source| Error::File {
        path: path.into(),
        source,
    })
}

/// What `decode` makes of a file. If it cannot be understood, the error names it.
pub(crate) fn read_file<T>(path: &Path, decode: fn(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
    let bytes = std::fs::read(path).map_err(|source| Error::File {
        path: path.into(),
        source,
    })?;
    decode(&bytes).map_err(|error| match error {
        Error::Damaged(_) | Error::NewerFormat { .. } => {
            Error::Invalid(format!("{}: {error}", path.display()))
        }
        other => other,
    })
}

pub(crate) fn damaged(reason: impl Display) -> Error {
    Error::Damaged(reason.to_string())
}

pub(crate) fn tensor<T: bytemuck::Pod>(
    tensors: &SafeTensors<'_>,
    name: &str,
    dtype: Dtype,
) -> Result<Vec<T>, Error> {
    let view = tensors.tensor(name).map_err(damaged)?;
    if view.dtype() != dtype {
        return Err(damaged(format!(
            "`{name}` holds {}, not {dtype}",
            view.dtype()
        )));
    }
    Ok(view
        .data()
        .chunks_exact(size_of::<T>())
        .map(bytemuck::pod_read_unaligned)
        .collect())
}

fn restore(
    tensors: &SafeTensors<'_>,
    index: usize,
    entry: Entry,
    size: usize,
) -> Result<Finding, Error> {
    let Entry {
        name,
        method,
        timescale,
        whole,
        gate,
        figures,
    } = entry;
    gate.check().map_err(damaged)?;
    let window = tensor::<u32>(tensors, &format!("{index}.window"), Dtype::U32)?;
    let reals = |part| tensor::<f64>(tensors, &format!("{index}.{part}"), Dtype::F64);
    let (weights, biases, levels) = (reals("weights")?, reals("biases")?, reals("levels")?);
    let sound = window.iter().all(|&at| (at as usize) < size)
        && levels.len() <= MOST_LEVELS
        && biases.len() == levels.len().max(1)
        && weights.len() == window.len() * biases.len()
        && weights
            .iter()
            .chain(&biases)
            .chain(&levels)
            .all(|value| value.is_finite());
    if !sound {
        return Err(damaged(format!(
            "the tensors of `{name}` do not make a head"
        )));
    }
    let readout = if levels.is_empty() {
        Readout::Linear {
            weights,
            bias: biases[0],
        }
    } else {
        Readout::Choice {
            weights,
            biases,
            levels,
        }
    };
    let head = Head {
        name,
        method,
        timescale,
        whole,
        window,
        readout,
    };
    Ok(Finding {
        head,
        figures,
        gate,
    })
}
