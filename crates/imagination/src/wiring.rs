//! The laws that the compiler enforces.
//!
//! Each function that does not compile stands under a twin that does, and differs
//! from it only in the fault.
//!
//! # A claim is not pay
//!
//! ```
//! # use iga_imagination::*;
//! fn pay(reading: Reading) -> Pay {
//!     Pay::NOTHING + reading.without_claim()
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use iga_imagination::*;
//! fn pay(reading: Reading) -> Pay {
//!     Pay::NOTHING + reading.claim()
//! }
//! ```
//!
//! Nor can its amount, or any other number, be made into pay.
//!
//! ```
//! # use iga_imagination::*;
//! fn keep(hold: &Hold) -> Option<f64> {
//!     Some(hold.iou.amount())
//! }
//! ```
//!
//! ```compile_fail,E0423
//! # use iga_imagination::*;
//! fn keep(hold: &Hold) -> Pay {
//!     Pay(hold.iou.amount())
//! }
//! ```
//!
//! # An imagined state earns nothing
//!
//! It has no realised value.
//!
//! ```
//! # use iga_imagination::*;
//! fn pay(heads: &Heads, now: &Perceived, target: &Imagined) -> Result<Pay, Error> {
//!     Ok(heads.read(now, target)?.without_claim())
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use iga_imagination::*;
//! fn pay(heads: &Heads, now: &Perceived, target: &Imagined) -> Result<Pay, Error> {
//!     Ok(heads.read(target, target)?.without_claim())
//! }
//! ```
//!
//! It makes no progress.
//!
//! ```
//! # use iga_imagination::*;
//! fn pay(register: &mut Register, before: &Perceived, after: &Perceived) -> Pay {
//!     register.advance(before, after).0
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use iga_imagination::*;
//! fn pay(register: &mut Register, before: &Perceived, after: &Imagined) -> Pay {
//!     register.advance(before, after).0
//! }
//! ```
//!
//! It spends no novelty, and anchors no leash.
//!
//! ```
//! # use iga_imagination::*;
//! fn visit(memory: &mut Memory, place: &Perceived) -> bool {
//!     memory.visit(place)
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use iga_imagination::*;
//! fn visit(memory: &mut Memory, place: &Imagined) -> bool {
//!     memory.visit(place)
//! }
//! ```
//!
//! # Only the world writes perception
//!
//! ```
//! # use iga_imagination::*;
//! fn forge(target: &Imagined) -> Imagined {
//!     Imagined::new(target.point().to_vec())
//! }
//! ```
//!
//! ```compile_fail,E0423
//! # use iga_imagination::*;
//! fn forge(target: &Imagined) -> Perceived {
//!     Perceived(target.point().to_vec())
//! }
//! ```
//!
//! ```
//! # use iga_imagination::*;
//! fn nudge(target: &mut Imagined) {
//!     target.point_mut()[0] += 1.0;
//! }
//! ```
//!
//! ```compile_fail,E0594
//! # use iga_imagination::*;
//! fn nudge(now: &mut Perceived) {
//!     now.point()[0] += 1.0;
//! }
//! ```
//!
//! # A held target cannot be moved
//!
//! ```
//! # use iga_imagination::*;
//! fn nudge(register: &mut Register) {
//!     register.hold().unwrap().clone().target.point_mut()[0] += 1.0;
//! }
//! ```
//!
//! ```compile_fail,E0596
//! # use iga_imagination::*;
//! fn nudge(register: &mut Register) {
//!     register.hold().unwrap().target.point_mut()[0] += 1.0;
//! }
//! ```
//!
//! # Nothing on the reward path trains
//!
//! An evaluator cannot update itself.
//!
//! ```
//! # use iga_imagination::*;
//! fn heads(weight: f64, support: &Support) -> Result<Heads, Error> {
//!     Heads::fitted(move |_: &[f32]| weight + 0.1, Bumps::default(), support)
//! }
//! ```
//!
//! ```compile_fail,E0525
//! # use iga_imagination::*;
//! fn heads(mut weight: f64, support: &Support) -> Result<Heads, Error> {
//!     Heads::fitted(move |_: &[f32]| { weight += 0.1; weight }, Bumps::default(), support)
//! }
//! ```
//!
//! The weights on the imagination channels take no step.
//!
//! ```
//! # use iga_imagination::*;
//! fn descend(heads: &mut Heads) {
//!     heads.weights()[0].to_vec()[0] -= 0.1;
//! }
//! ```
//!
//! ```compile_fail,E0594
//! # use iga_imagination::*;
//! fn descend(heads: &mut Heads) {
//!     heads.weights()[0][0] -= 0.1;
//! }
//! ```
//!
//! A network that can still learn cannot be the latent.
//!
//! ```
//! # use iga_imagination::*;
//! # use iga_worlds::{Observations, WorldError};
//! struct Encoder(iga_learn::Mapping);
//! impl Latent for Encoder {
//! #   fn width(&self) -> usize { 8 }
//!     fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
//!         Ok(point.copy_from_slice(&self.0.apply(&seen.numbers)?))
//!     }
//! }
//! ```
//!
//! ```compile_fail,E0596
//! # use iga_imagination::*;
//! # use iga_worlds::{Observations, WorldError};
//! struct Encoder(iga_learn::MappingTrainer);
//! impl Latent for Encoder {
//! #   fn width(&self) -> usize { 8 }
//!     fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
//!         Ok(point.copy_from_slice(self.0.read(&seen.numbers)?.1))
//!     }
//! }
//! ```
//!
//! # Only an audited model may veto
//!
//! ```
//! # use iga_imagination::*;
//! fn trust(model: iga_flinch::Flinch<iga_learn::Forecaster>) -> Lookahead {
//!     model.into()
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use iga_imagination::*;
//! fn trust(model: iga_learn::Forecaster) -> Lookahead {
//!     model.into()
//! }
//! ```
