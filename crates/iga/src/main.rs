//! The `iga` command, with the worlds that are written in Rust.

use std::process::ExitCode;

fn main() -> ExitCode {
    iga::cli::main(std::env::args_os(), &iga::experiments::NativeWorlds).into()
}
