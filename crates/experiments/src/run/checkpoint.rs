//! All that an unfinished run needs to go on, in one file so that it is never half written.

use std::path::Path;

use iga_drive::Audit;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::Learning;
use crate::{Error, Measures, files};

/// What the run has recorded, apart from the learner's own state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Books {
    pub seconds: f64,
    pub before: Measures,
    pub before_errors: Measures,
    #[serde(flatten)]
    pub learning: Learning,
    /// Only lives that are over: open ones are replayed, and so audited again.
    pub ledger: Audit,
    /// The wants that were in force, so that a changed file is noticed.
    pub wants: String,
}

pub(super) fn write(path: &Path, books: &Books, learner: &[u8]) -> Result<(), Error> {
    let encode = || {
        let books = serde_json::to_vec(books)?;
        let part = |bytes| TensorView::new(Dtype::U8, vec![<[u8]>::len(bytes)], bytes);
        safetensors::serialize(
            [("books", part(&books)?), ("learner", part(learner)?)],
            None,
        )
    };
    files::write(path, encode().map_err(|cause| Error::at(path, cause))?)
}

pub(super) fn read(path: &Path) -> Result<(Books, Vec<u8>), Error> {
    let bytes = files::read(path)?;
    let decode = || {
        let parts = SafeTensors::deserialize(&bytes)?;
        let books = serde_json::from_slice(parts.tensor("books")?.data())?;
        Ok((books, parts.tensor("learner")?.data().to_vec()))
    };
    decode().map_err(|cause: safetensors::SafeTensorError| files::damaged(path, cause))
}
