//! Builds the program again when a card, wants file or result that it carries has changed.

fn main() {
    for folder in ["cards", "results", "wants"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
