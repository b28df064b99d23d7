//! A flinch as a file: its model and its audit, sealed together.

use std::collections::HashMap;

use iga_learn::Forecaster;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::require;
use crate::veto::check_margin;
use crate::{Audit, Error, Flinch};

const FORMAT: &str = "flinch";
const VERSION: u32 = 1;
const KEY: &str = "iga";
const MODEL: &str = "model";

#[derive(Serialize, Deserialize)]
struct Label {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    label: Label,
    audit: Audit,
    seal: String,
}

impl Flinch {
    /// The model and its audit as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let model = self.model().to_bytes();
        let header = Header {
            label: Label {
                format: FORMAT.into(),
                version: VERSION,
            },
            audit: self.audit().clone(),
            seal: seal(&model, self.audit()),
        };
        let json = serde_json::to_string(&header).expect("the header is plain data");
        let view = TensorView::new(Dtype::U8, vec![model.len()], &model);
        safetensors::serialize(
            [(MODEL, view.expect("bytes fit their length"))],
            Some(HashMap::from([(KEY.into(), json)])),
        )
        .expect("the tensor is well formed")
    }

    /// Reads what [`Self::to_bytes`] wrote, and judges its audit again.
    ///
    /// A digest ties the figures to the weights, so a file in which either has changed
    /// is refused. That catches damage and slips; it is not a signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::Refused(format!("this is not a flinch, or is damaged ({cause})"))
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|it| unreadable(&it))?;
        let json = (metadata.metadata().as_ref())
            .and_then(|entries| entries.get(KEY))
            .ok_or_else(|| unreadable(&"iga did not write it"))?;
        let Label { format, version } = serde_json::from_str(json).map_err(|it| unreadable(&it))?;
        require!(format == FORMAT, "this is a {format}, not a flinch");
        require!(
            version == VERSION,
            "this flinch has format version {version} and this iga reads version {VERSION}; upgrade iga"
        );
        let header: Header = serde_json::from_str(json).map_err(|it| unreadable(&it))?;
        let model = SafeTensors::deserialize(bytes).and_then(|tensors| tensors.tensor(MODEL));
        let model = model.map_err(|it| unreadable(&it))?.data();
        require!(
            header.seal == seal(model, &header.audit),
            "this flinch's model or audit has changed since it was armed; fit it again"
        );
        check_margin(header.audit.margin)?;
        header.audit.gates.check()?;
        let model = Forecaster::from_bytes(model)?;
        let (layout, choices) = (model.layout().clone(), model.choices());
        Self::vouched(model, layout, choices, header.audit)
    }
}

fn seal(model: &[u8], audit: &Audit) -> String {
    let figures = serde_json::to_vec(audit).expect("an audit is plain data");
    let digest = Sha256::new().chain_update(model).chain_update(figures);
    let bytes = digest.finalize().into_iter();
    bytes.map(|byte| format!("{byte:02x}")).collect()
}
