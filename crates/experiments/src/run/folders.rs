//! Where a run goes when nobody names its folder.

use std::path::{Path, PathBuf};

use crate::Run;
use crate::files::latest_number;

const RUNS: &str = "runs";

impl Run {
    /// A folder under `runs/`, numbered after all of this world's others.
    pub fn new_folder(world: &str) -> PathBuf {
        numbered(world, |latest| latest + 1)
    }

    /// The last that [`new_folder`](Self::new_folder) gave, or the first that it will.
    pub fn latest_folder(world: &str) -> PathBuf {
        numbered(world, |latest| latest.max(1))
    }
}

fn numbered(world: &str, pick: fn(u64) -> u64) -> PathBuf {
    let prefix = world.replace(|c: char| !c.is_alphanumeric() && c != '_', "-") + "-";
    let number = pick(latest_number(Path::new(RUNS), &prefix).into());
    Path::new(RUNS).join(format!("{prefix}{number}"))
}
