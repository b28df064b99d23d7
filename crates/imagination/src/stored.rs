//! The agent's files: safetensors of three parts, with a version and a checksum.
//!
//! The frozen half is not stored, since it may be a user's code. Its fingerprint is.

use std::collections::HashMap;

use iga_learn::MappingTrainer;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::mind::Knowledge;
use crate::{Error, Frozen, Mind};

const VERSION: u32 = 1;
const KEY: &str = "iga";
const PARTS: [&str; 3] = ["state", "trunk", "learner"];

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    #[serde(default)]
    sha256: String,
}

fn checksum(parts: &[&[u8]]) -> String {
    let digest = parts.iter().fold(Sha256::new(), Digest::chain_update);
    (digest.finalize().iter().map(|byte| format!("{byte:02x}"))).collect()
}

/// A file of this `kind`, with the mind, any `more` state, and the `learner`'s own file.
pub(crate) fn write(
    kind: &str,
    mind: &Mind,
    more: impl Serialize,
    learner: &[u8],
) -> Result<Vec<u8>, Error> {
    let thought = mind.lock();
    if thought.is_rewired {
        let reason = "this agent has had a law cut for an experiment, so it cannot be stored";
        return Err(Error::Refused(reason.into()));
    }
    let state = serde_json::to_vec(&(&thought.known, more)).expect("the state is plain data");
    let parts = [&state[..], &thought.trunk.to_bytes(), learner];
    let header = Header {
        format: kind.into(),
        version: VERSION,
        sha256: checksum(&parts),
    };
    let header = serde_json::to_string(&header).expect("the header is plain data");
    let view = |bytes| TensorView::new(Dtype::U8, vec![<[u8]>::len(bytes)], bytes);
    let views = parts.map(|bytes| view(bytes).expect("a shape is its length"));
    let metadata = HashMap::from([(KEY.into(), header)]);
    Ok(
        safetensors::serialize(PARTS.into_iter().zip(views), Some(metadata))
            .expect("the tensors are well formed"),
    )
}

/// What [`write`] was given. The `frozen` half must be the one that the mind had.
pub(crate) fn read<'a, M: DeserializeOwned>(
    kind: &'static str,
    bytes: &'a [u8],
    frozen: Frozen,
) -> Result<(Mind, M, &'a [u8]), Error> {
    let refuse = |reason| Error::Unreadable { kind, reason };
    let broken = |cause| refuse(format!("it is cut short or not safetensors ({cause})"));
    let damaged = |cause| refuse(format!("it is damaged ({cause})"));
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(broken)?;
    let header = (metadata.metadata().as_ref()).and_then(|entries| entries.get(KEY));
    let header = header.ok_or_else(|| refuse("iga did not write it".into()))?;
    let Header {
        format,
        version,
        sha256,
    } = serde_json::from_str(header).map_err(damaged)?;
    if format != kind {
        return Err(refuse(format!("it is a {format}")));
    }
    if version != VERSION {
        return Err(refuse(format!(
            "it has format version {version} and this iga reads version {VERSION}; upgrade iga"
        )));
    }
    let tensors = SafeTensors::deserialize(bytes).map_err(broken)?;
    let [state, trunk, learner] = PARTS.map(|name| tensors.tensor(name).map_err(broken));
    let [state, trunk, learner] = [state?.data(), trunk?.data(), learner?.data()];
    if sha256 != checksum(&[state, trunk, learner]) {
        return Err(refuse("it is damaged (its checksum is wrong)".into()));
    }
    let (known, more): (Knowledge, M) = serde_json::from_slice(state).map_err(damaged)?;
    known.settings.check()?;
    let mind = Mind::assemble(frozen, known, MappingTrainer::from_bytes(trunk)?);
    mind.check_frozen()?;
    Ok((mind, more, learner))
}
