//! The flinch as its users see it.

mod audits;
mod guarding;
mod ledge;
mod storing;

use std::sync::LazyLock;

use iga_flinch::{Findings, Flinch, Study};
use iga_worlds::World;

use ledge::Ledge;

const NO_LOSS: &str = "never spent(health) above 0";

fn study() -> Study {
    Study {
        steps: 6_000,
        held_out: 3_000,
        updates: 300,
        hidden: vec![16],
        ..Study::of(NO_LOSS)
    }
}

static FINDINGS: LazyLock<Findings> = LazyLock::new(|| {
    let layout = Ledge::new().spec().layout.clone();
    (study().record(&mut [Ledge::new(), Ledge::new()], &layout, None, 0)).unwrap()
});
static ARMED: LazyLock<Flinch> = LazyLock::new(|| study().fit(&FINDINGS, 0).unwrap());
