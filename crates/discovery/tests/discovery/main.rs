//! Discovery and counters, in a world whose causes are known and in the built-in ones.

mod counting;
mod finding;
mod shed;

use iga_discovery::{Findings, Lives, Study, discover};
use iga_drive::Wants;
use iga_worlds::{Observations, World};

/// What `steps` of `policy`, which is given one observation's symbols, show.
fn mine(
    worlds: &mut [impl World],
    wants: &Wants,
    steps: u64,
    mut policy: impl FnMut(&[u8]) -> usize,
) -> Findings {
    let width = worlds[0].spec().layout.symbols.len();
    let act = |seen: &Observations| Ok(seen.symbols.chunks(width).map(&mut policy).collect());
    let study = Study {
        steps,
        swaps: Study::SWAPS,
        seed: 7,
    };
    discover(&Lives::record(worlds, wants, act, study).unwrap())
}

fn definitions(findings: &Findings) -> Vec<String> {
    let proposed = findings.proposed();
    proposed.map(|event| event.occasion.to_string()).collect()
}
