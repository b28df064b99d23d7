//! A frozen latent whose slices follow different timescales, learned with no labels.
//!
//! A [`Plan`] fits a [`Candidate`] to the frames of a walk. An [`Audit`] on
//! other lives checks routing, then geometry. Only a candidate that passes
//! freezes into [`Bands`], which can encode and cannot be trained.
//!
//! The recipe is the ladder of Ornstein–Uhlenbeck priors in Luke Hamond's iga,
//! started here from a solution in closed form.
//!
//! Nothing can be encoded before the audit:
//!
//! ```compile_fail,E0599
//! fn peek(candidate: iga_senses::bands::Candidate, frames: iga_senses::Frames<'_>) {
//!     candidate.encode(&frames);
//! }
//! ```

mod audit;
mod encoder;
mod frozen;
mod geodesics;
mod linear;
mod loss;
mod plan;
mod pool;
mod store;
mod train;

pub use audit::{Audit, Finding, Gate, Geometry, Route};
pub use frozen::Bands;
pub use plan::{Candidate, Method, Plan};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/bands.md")]
struct Manual;
