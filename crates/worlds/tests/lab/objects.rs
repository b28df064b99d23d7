//! Object sets from files.

use std::collections::HashSet;

use iga_worlds::Ending;
use iga_worlds::lab::{Level, Life, ObjectSet, Settings, Traits};

use crate::lives;

fn kind(name: &str, level: u8, traits: &str) -> String {
    let traits: Vec<_> = traits.split_whitespace().collect();
    format!("[[kind]]\nname = {name:?}\nlevel = {level}\ntraits = {traits:?}\n")
}

fn standard_and(more: &str) -> String {
    format!("{}\n{more}", ObjectSet::STANDARD_TOML)
}

#[test]
fn an_added_kind_is_dealt_placed_and_solves_levels_from_its_own_on() {
    let text = standard_and(&kind("torch", 1, "carry light press"));
    let objects = ObjectSet::from_toml(&text).unwrap();
    for level in Level::LADDER {
        let settings = Settings {
            objects: objects.clone(),
            ..Settings::new(level)
        };
        let (mut placed, mut held) = (0, 0);
        for life in lives(&settings, 200) {
            let torch = life
                .truth()
                .into_iter()
                .find(|it| it.name == "torch")
                .unwrap();
            assert_eq!(torch.traits, Traits::CARRY | Traits::LIGHT | Traits::PRESS);
            assert_eq!(
                (torch.training.len(), torch.placed),
                (2, level != Level::L0)
            );
            let mut episode = life.episode().clone();
            let is_torch = |triple| torch.training.iter().any(|it| it.triple() == triple);
            placed += usize::from(episode.view().image.into_iter().any(is_torch));
            episode.play(&episode.solve().unwrap());
            assert_eq!(episode.ending(), Some(Ending::Success));
            held += usize::from(is_torch(episode.hand()));
        }
        match level {
            Level::L0 => assert_eq!(placed, 0),
            _ => assert!(placed > 60 && held > 5, "{level:?} {placed} {held}"),
        }
    }
}

#[test]
fn the_smallest_and_the_largest_sets_fill_every_level() {
    let smallest = kind("key", 0, "carry unlock") + &kind("moth", 4, "carry attract light");
    let more = [("post", ""), ("lamp", "light"), ("crate", "push press")];
    let largest = standard_and(&more.map(|(name, traits)| kind(name, 1, traits)).concat());
    for text in [smallest, largest] {
        for level in Level::LADDER.into_iter().chain([Level::Mimic]) {
            let settings = Settings {
                objects: ObjectSet::from_toml(&text).unwrap(),
                ..Settings::new(level)
            };
            let mut markers = HashSet::new();
            let life = Life::new(&settings, 0).unwrap();
            for number in 0..150 {
                markers.extend(life.layout(number).objects.iter().map(|it| it.marker));
            }
            for kind in life.truth() {
                assert!(!markers.contains(&kind.held_out));
                let appears = kind.training.iter().all(|it| markers.contains(it));
                assert_eq!(appears, kind.placed, "{level:?} {}", kind.name);
            }
        }
    }
}

#[test]
fn an_unsound_set_is_refused_with_the_reason() {
    let key = kind("key", 0, "carry unlock");
    let with_key = |name, level, traits| key.clone() + &kind(name, level, traits);
    for (text, reason) in [
        (
            with_key("crate", 1, "push press"),
            "no affordance is shared",
        ),
        (
            with_key("twin", 1, "unlock carry"),
            "no experiment could tell them apart",
        ),
        (with_key("key", 1, "carry"), "two kinds are named \"key\""),
        (with_key("", 1, "carry"), "1 to 40 characters"),
        (
            with_key("wing", 1, "carry fly"),
            "no trait \"fly\"; choose from carry, push",
        ),
        (with_key("late", 9, "carry"), "level 9"),
        (with_key("lever", 1, "carry toggle"), "fixed to the floor"),
        (with_key("rock", 1, "carry resist"), "add \"push\""),
        (with_key("pick", 1, "push unlock"), "only while held"),
        (with_key("anvil", 1, "press"), "never reach a plate"),
        (with_key("pebble", 0, "carry"), "only barrier is a door"),
        (
            kind("a", 1, "carry") + &kind("b", 1, "carry push"),
            "no kind has level 0",
        ),
        (key.clone() + "colour = \"red\"", "unknown field `colour`"),
        (key.repeat(10), "not 10"),
        (String::new(), "not 0"),
        ("[[kind]\n".into(), "line 1"),
    ] {
        let message = ObjectSet::from_toml(&text).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let settings = Settings {
        scramble: true,
        objects: ObjectSet::from_toml(&with_key("pebble", 1, "carry")).unwrap(),
        ..Settings::new(Level::L1)
    };
    assert!(
        Life::new(&settings, 0)
            .unwrap_err()
            .to_string()
            .contains("`scramble` needs")
    );
}

#[test]
fn files_from_windows_are_read_and_other_files_are_refused_by_name() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("lab-objects.toml");
    let read = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        ObjectSet::read(&path).map_err(|error| error.to_string())
    };
    let lines: Vec<_> = ObjectSet::STANDARD_TOML.lines().collect();
    let windows = format!("\u{feff}{}", lines.join("\r\n"));
    assert_eq!(read(windows.as_bytes()), Ok(ObjectSet::default()));
    for (bytes, reason) in [
        (&b"\xff\xfe#\0"[..], "UTF-8"),
        (&[b' '; 70_000], "64 kB"),
        (b"", "not 0"),
    ] {
        let message = read(bytes).unwrap_err();
        assert!(
            message.contains("lab-objects.toml") && message.contains(reason),
            "{message}"
        );
    }
}
