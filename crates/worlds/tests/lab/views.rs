//! The full view, MiniGrid's 7×7 view and pictures.

use std::collections::HashMap;

use iga_worlds::lab::{Episode, Lab, Level, ViewKind};
use iga_worlds::{Action, Observations, World};

use crate::{after, life, random_ids, stage};

/// The types in the 7×7 view, row by row, with `?` for unseen and `o` for any object.
fn ego(episode: &Episode) -> String {
    let view = episode.ego7();
    let sign = |triple: [u8; 3]| char::from(b"?.#_DoooG=A"[usize::from(triple[0])]);
    let row = |row: usize| view.iter().map(|it| sign(it[row])).collect::<String>();
    (0..7).map(row).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_ego_view_turns_with_the_body_and_stops_at_walls_and_shut_doors() {
    let start = stage("####### #..#..# #>kD.G# #p.#..# #######");
    assert_eq!(
        ego(&start),
        "??????? ??????? ??????? ??????? ?##D##? ?#.o.#? ?#..o#?"
    );
    assert_eq!(
        ego(&after(&start, "+>u")),
        "??????? ??????? ?#####? ?#.G.#? ?#...#? ?##D##? ?#.o.#?"
    );
    assert_eq!(
        ego(&after(&start, "v")),
        "??????? ??????? ??????? ??????? ?####?? ?#.o#?? ?Do.#??"
    );
}

#[test]
fn every_view_fits_its_spec_and_matches_the_episode() {
    for level in Level::LADDER {
        for kind in [ViewKind::Full, ViewKind::Ego7, ViewKind::Rgb] {
            let mut lab = Lab::new(life(level, 0), kind);
            let layout = lab.spec().layout.clone();
            let mut shown = Observations::new(&layout, 1);
            for (seed, id) in (0..300).zip(random_ids(0)) {
                if lab.step(Action::Discrete(id)).unwrap().ending.is_some() {
                    lab.reset(seed).unwrap();
                }
                lab.observe(shown.row(0));
                let fits = |(&symbol, &count): (&u8, &u16)| u16::from(symbol) < count;
                assert!(shown.symbols.iter().zip(&layout.symbols).all(fits));
                let episode = lab.life().episode();
                let view = episode.view();
                let triples = match kind {
                    ViewKind::Full => [view.image, view.under, vec![view.hand]].concat(),
                    ViewKind::Ego7 => episode.ego7().concat(),
                    ViewKind::Rgb => {
                        assert_eq!(shown.pixels, episode.picture(8).rgb);
                        continue;
                    }
                };
                assert_eq!(
                    shown.symbols,
                    [triples.concat(), vec![view.direction as u8]].concat()
                );
            }
        }
    }
}

#[test]
fn a_tile_depends_on_its_own_square_alone_and_shows_its_top_item() {
    let (mut tiles, mut tops) = (HashMap::new(), HashMap::new());
    for seed in 0..300 {
        let life = life([Level::L2, Level::L4][seed as usize % 2], seed);
        let mut episode = life.episode().clone();
        let solution = episode.solve().unwrap();
        episode.play(&solution[..solution.len() * 3 / 4]);
        let (view, picture) = (episode.view(), episode.picture(8));
        for cell in episode.scene().cells() {
            let row =
                |y| &picture.rgb[3 * ((cell.y() * 8 + y) * picture.width + cell.x() * 8)..][..24];
            let tile = (0..8).map(row).collect::<Vec<_>>().concat();
            let layers = (view.top(cell), view.beneath(cell));
            assert_eq!(tiles.entry(layers).or_insert(tile.clone()), &tile);
            assert_eq!(*tops.entry(tile).or_insert(layers.0), layers.0);
        }
    }
    assert!(tiles.len() > 150);
}

#[test]
fn a_picture_shows_the_hand_and_the_facing() {
    let start = stage("### >k# ###");
    let panel = |signs| after(&start, signs).picture(8).rgb.split_off(3 * 24 * 24);
    let panels = ["", "+", "v", "<", "^"].map(panel);
    assert!((0..5).all(|a| (0..a).all(|b| panels[a] != panels[b])));
    assert_eq!(
        (start.picture(20).width, start.picture(20).height),
        (60, 80)
    );
}
