//! Versioned files: safetensors, with one JSON header in the metadata.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;
/// One key, because safetensors writes several in a random order.
const KEY: &str = "iga";

#[derive(Serialize, Deserialize)]
struct Envelope<H> {
    format: String,
    version: u32,
    #[serde(flatten)]
    header: H,
}

/// A named array to store.
pub(crate) struct Tensor<'a> {
    pub name: String,
    pub shape: Vec<usize>,
    pub values: &'a [f32],
}

impl<'a> Tensor<'a> {
    pub fn flat(name: &str, values: &'a [f32]) -> Self {
        Self {
            name: name.into(),
            shape: vec![values.len()],
            values,
        }
    }
}

/// The bytes of a file of this `kind`.
pub(crate) fn write(kind: &str, header: impl Serialize, tensors: Vec<Tensor<'_>>) -> Vec<u8> {
    let envelope = Envelope {
        format: kind.into(),
        version: VERSION,
        header,
    };
    let json = serde_json::to_string(&envelope).expect("headers are plain data");
    let views = tensors.into_iter().map(|tensor| {
        let view = TensorView::new(
            Dtype::F32,
            tensor.shape,
            bytemuck::cast_slice(tensor.values),
        );
        (tensor.name, view.expect("shapes match their values"))
    });
    safetensors::serialize(views, Some(HashMap::from([(KEY.into(), json)])))
        .expect("tensors are well formed")
}

/// A file whose kind and version have been checked.
pub(crate) struct Stored<'a> {
    kind: &'static str,
    tensors: SafeTensors<'a>,
}

impl<'a> Stored<'a> {
    /// Opens a file of this `kind` and reads its header.
    pub fn open<H: DeserializeOwned>(
        kind: &'static str,
        bytes: &'a [u8],
    ) -> Result<(Self, H), Error> {
        #[derive(Deserialize)]
        struct Anything {}

        let refuse = |reason| Error::Unreadable { kind, reason };
        let broken = |error| refuse(format!("it is cut short or not safetensors ({error})"));
        let damaged = |error| refuse(format!("its header is damaged ({error})"));
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(broken)?;
        let json = (metadata.metadata().as_ref())
            .and_then(|entries| entries.get(KEY))
            .ok_or_else(|| refuse("iga did not write it".into()))?;
        let Envelope::<Anything> {
            format, version, ..
        } = serde_json::from_str(json).map_err(damaged)?;
        if format != kind {
            return Err(refuse(format!("it is a {format}")));
        }
        if version != VERSION {
            return Err(refuse(format!(
                "it has format version {version} and this iga reads version {VERSION}; upgrade iga"
            )));
        }
        let header = serde_json::from_str(json).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(broken)?;
        Ok((Self { kind, tensors }, header))
    }

    /// The finite values of tensor `name`, which must have this `shape`.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let view = (self.tensors.tensor(name).ok())
            .filter(|view| view.dtype() == Dtype::F32 && view.shape() == shape)
            .ok_or_else(|| self.refuse(format!("it has no tensor `{name}` of shape {shape:?}")))?;
        let (words, _) = view.data().as_chunks();
        let values: Vec<f32> = words.iter().copied().map(f32::from_le_bytes).collect();
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(self.refuse(format!("its tensor `{name}` holds {value}"))),
            None => Ok(values),
        }
    }

    /// The error for a fault in this file.
    pub fn refuse(&self, reason: impl ToString) -> Error {
        Error::Unreadable {
            kind: self.kind,
            reason: reason.to_string(),
        }
    }
}
