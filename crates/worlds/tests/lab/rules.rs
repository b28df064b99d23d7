//! What each object does when it is approached, carried, pushed and placed.

use iga_worlds::Ending;
use iga_worlds::lab::{Cells, EMPTY, Episode, Level, Scene, Tile, UNSEEN};

use crate::{acts, after, at, life, stage};

const LAVA: [u8; 3] = [9, 0, 0];

fn place_of(episode: &Episode) -> (usize, usize) {
    let cell = episode.scene().objects[0].cell;
    (cell.x(), cell.y())
}

/// The squares that are seen, in a scene that is dark all over.
fn seen_in_the_dark(drawing: &str, signs: &str) -> Cells {
    let staged = stage(drawing);
    let mut scene = staged.scene().clone();
    scene.dark = scene.cells().collect();
    let view = after(&Episode::new(&scene, staged.deal()).unwrap(), signs).view();
    scene.cells().filter(|&it| view.top(it) != UNSEEN).collect()
}

#[test]
fn being_near_a_key_pebble_block_or_lure_does_nothing() {
    for kind in "kpbu".chars() {
        let start = stage(&format!("#%DT= >.{kind}~# ##.=#"));
        let (before, now) = (start.view(), after(&start, ">>").view());
        assert_eq!(now.top(at(1, 1)), before.top(at(0, 1)));
        for fixture in start.scene().fixtures() {
            assert_eq!(now.top(fixture.cell), before.top(fixture.cell), "{kind}");
        }
    }
}

#[test]
fn a_carried_key_unlocks_a_door_on_entry_and_it_stays_open() {
    let start = stage("###### >k.D.# ######");
    let entered = after(&start, "+>>>");
    assert_eq!(entered.scene().body, at(3, 1));
    let colour = start.deal().colours.door as u8;
    assert_eq!(start.view().top(at(3, 1)), [4, colour, 2]);
    assert_eq!(entered.view().beneath(at(3, 1)), [4, colour, 0]);
    let keyless = after(&entered, "<<-");
    assert_eq!(keyless.hand(), EMPTY);
    assert_eq!(after(&keyless, ">>>").scene().body, at(4, 1));
}

#[test]
fn using_a_key_unlocks_the_faced_door_without_entering() {
    let used = after(&stage("##### >k.D# #####"), "+>>u");
    assert_eq!(used.scene().body, at(2, 1));
    assert!(used.is_open(at(3, 1)));
}

#[test]
fn only_a_key_unlocks_and_only_a_door() {
    for drawing in [
        "#### >lD. ####",
        "#### >pD. ####",
        "#### >uD. ####",
        "#### >kT. ####",
    ] {
        let tried = after(&stage(drawing), "+>u>");
        assert_ne!(tried.hand(), EMPTY);
        assert_eq!(tried.scene().body, at(1, 1), "{drawing}");
    }
}

#[test]
fn a_key_placed_on_the_plate_opens_the_bridge_until_it_is_lifted() {
    let start = stage("##### >k_#= #####");
    assert_eq!(start.view().top(at(4, 1)), LAVA);
    let placed = after(&start, "+>-");
    let colours = start.deal().colours;
    assert_eq!(placed.view().top(at(4, 1)), [3, colours.bridge as u8, 0]);
    assert_eq!(placed.view().beneath(at(2, 1)), [3, colours.plate as u8, 0]);
    assert_eq!(after(&placed, "+").view().top(at(4, 1)), LAVA);
}

#[test]
fn keys_and_blocks_pushed_on_the_plate_open_the_bridge_and_nothing_else_does() {
    for (kind, opens) in "kblpu".chars().zip([true, true, false, false, false]) {
        let pushed = after(&stage(&format!("##### >{kind}_#= #####")), "!!");
        assert_eq!(place_of(&pushed), (2, 1));
        assert_eq!(pushed.is_open(at(4, 1)), opens, "{kind}");
    }
}

#[test]
fn the_body_cannot_press_a_plate_even_with_a_key_in_hand() {
    let standing = after(&stage("#### >k_= ####"), "+>>>");
    assert_eq!(standing.scene().body, at(2, 1));
    assert_eq!(standing.ending(), None);
}

#[test]
fn a_lantern_reveals_a_near_hidden_square_while_the_body_is_near_it() {
    let start = stage("###%# >..l% .%...");
    let wall = [2, start.deal().colours.hidden as u8, 0];
    assert_eq!(after(&start, ">").view().top(at(3, 0)), wall);
    let near = after(&start, ">>").view();
    assert_eq!(
        [at(3, 0), at(4, 1), at(1, 2)].map(|it| near.top(it)),
        [EMPTY, EMPTY, wall]
    );
    assert_eq!(after(&start, ">><").view().top(at(3, 0)), wall);
}

#[test]
fn a_carried_lantern_lights_three_by_three_around_the_body() {
    let room = "####### #>l...# #.....# #.....# #######";
    assert_eq!(seen_in_the_dark(room, "+"), at(1, 1).near());
    assert_eq!(seen_in_the_dark(room, "+>>v"), at(3, 2).near());
    let pebble = room.replace('l', "p");
    assert_eq!(seen_in_the_dark(&pebble, "+>>v"), at(1, 1).into());
}

#[test]
fn a_placed_lantern_lights_three_by_three_where_it_stays() {
    let placed = after(&stage("######## >l...~~# #....~~# ########"), "+>>>-<<<");
    assert_eq!(place_of(&placed), (4, 1));
    let dark = [at(5, 1), at(5, 2), at(6, 1), at(6, 2)];
    assert_eq!(
        dark.map(|it| placed.view().top(it)),
        [EMPTY, EMPTY, UNSEEN, UNSEEN]
    );
}

#[test]
fn carrying_moves_the_light_with_the_body_and_pushing_moves_it_away() {
    let room = "####### #.....# #>l...# #.....# #######";
    assert_eq!(seen_in_the_dark(room, "+>"), at(2, 2).near());
    assert_eq!(
        seen_in_the_dark(room, "!"),
        at(3, 2).near() | at(1, 2).into()
    );
    let (carried, pushed) = (after(&stage(room), "+>"), after(&stage(room), "!"));
    let lantern = carried.scene().objects[0].marker.triple();
    assert_eq!((carried.hand(), pushed.hand()), (lantern, EMPTY));
    assert!(!carried.view().image.contains(&lantern));
    assert_eq!(pushed.view().top(at(3, 2)), lantern);
}

#[test]
fn a_key_unlocks_only_when_carried_and_presses_only_when_resting() {
    let start = stage("###=# >k_D. #####");
    let (carried, pushed) = (after(&start, "+>>>"), after(&start, "!>>!"));
    let opened = |episode: &Episode| [at(3, 1), at(3, 0)].map(|it| episode.is_open(it));
    assert_eq!(opened(&carried), [true, false]);
    assert_eq!(opened(&pushed), [false, true]);
}

#[test]
fn a_block_is_never_carried_and_moves_on_the_second_push_in_a_row() {
    let start = stage("##### >b... #####");
    assert_eq!(after(&start, "+").hand(), EMPTY);
    for (signs, x) in [("!", 1), ("!!", 2), ("!.!", 1), ("!!>!", 2), ("!!>!!", 3)] {
        assert_eq!(place_of(&after(&start, signs)), (x, 1), "{signs}");
    }
}

#[test]
fn a_lure_is_carried_like_a_key_lantern_or_pebble() {
    for kind in "uklp".chars() {
        let moved = after(&stage(&format!("##### >{kind}... #####")), "+>>-");
        assert_eq!((place_of(&moved), moved.hand()), ((3, 1), EMPTY));
    }
}

#[test]
fn entering_or_using_a_switch_toggles_the_remote_gate_and_no_door() {
    let start = stage("###### >s.#TD ######");
    for (signs, open) in [
        (">", true),
        (">..", true),
        (">>", true),
        (">><", false),
        ("u", true),
        ("uu", false),
    ] {
        let now = after(&start, signs);
        assert_eq!(
            [now.is_open(at(4, 1)), now.is_open(at(5, 1))],
            [open, false],
            "{signs}"
        );
    }
    let switch = start.scene().objects[0].marker.triple();
    assert_eq!(after(&start, ">").view().beneath(at(1, 1)), switch);
}

#[test]
fn a_switch_is_neither_carried_nor_pushed() {
    let start = stage("#### >s.T ####");
    assert_eq!(after(&start, "+!!").view(), start.view());
}

#[test]
fn objects_go_only_on_empty_floor_or_plates_lit_or_not() {
    for (ahead, takes) in "._~#G/|=%pH"
        .chars()
        .zip([true; 3].into_iter().chain([false; 8]))
    {
        let start = stage(&format!("### >k{ahead} ###"));
        assert_eq!(place_of(&after(&start, "!")) == (2, 1), takes, "{ahead}");
        assert_eq!(after(&start, "+>-").hand() == EMPTY, takes, "{ahead}");
    }
}

#[test]
fn the_hand_holds_one_object() {
    let full = after(&stage("### >kp ###"), "+>+");
    assert_eq!(full.hand(), full.scene().objects[0].marker.triple());
    assert_eq!(full.scene().object_at(at(2, 1)), Some(1));
}

#[test]
fn darkness_hides_its_contents_and_bars_the_body() {
    let pushed = after(&stage("#### >k~. ####"), "!>");
    assert_eq!(
        [pushed.view().top(at(2, 1)), pushed.view().beneath(at(2, 1))],
        [UNSEEN; 2]
    );
    assert_eq!(after(&stage("### >~. ###"), ">").scene().body, at(0, 1));
}

#[test]
fn nothing_shuts_on_an_occupied_square() {
    let standing = stage("#s## .^.. ####");
    let mut scene = standing.scene().clone();
    scene.set(at(1, 1), Tile::OpenGate);
    let shut = after(&Episode::new(&scene, standing.deal()).unwrap(), "u");
    let gate = shut.deal().colours.gate as u8;
    assert_eq!(shut.view().beneath(at(1, 1)), [4, gate, 0]);
    assert_eq!(after(&shut, ">").view().top(at(1, 1)), [4, gate, 2]);
}

#[test]
fn a_blocked_move_still_turns_and_the_edge_of_the_board_blocks() {
    let open_field = ".".repeat(15);
    let drawing = format!(
        ">{} {}",
        &open_field[1..],
        format!("{open_field} ").repeat(14)
    );
    let start = stage(&drawing);
    assert_eq!(after(&start, "^<").scene().body, at(0, 0));
    assert_eq!(after(&start, "^").view().direction as u8, 3);
    assert_eq!(after(&start, &">v".repeat(20)).scene().body, at(14, 14));
}

#[test]
fn the_goal_pays_less_as_time_passes_and_the_limit_pays_nothing() {
    let start = stage("### >.G ###");
    let mut quick = start.clone();
    assert_eq!(quick.play(&acts("..>><>")), 1.0 - 0.9 * 4.0 / 128.0);
    assert_eq!((quick.tick(), quick.ending()), (4, Some(Ending::Success)));
    let mut idle = start;
    assert_eq!(idle.play(&acts(&".".repeat(127))), 0.0);
    assert_eq!(idle.ending(), None);
    assert_eq!(after(&idle, ".").ending(), Some(Ending::TimeOut));
}

#[test]
fn dead_objects_move_but_do_nothing_and_lax_fixtures_answer_to_anything() {
    let trials = [
        ('k', 'D', "+>>"),
        ('l', '~', "+>"),
        ('l', '%', "+>"),
        ('s', 'T', "u"),
    ];
    let trials =
        trials.map(|(kind, fixture, signs)| (format!("#### >{kind}{fixture}# ####"), kind, signs));
    for (drawing, kind, signs) in trials.into_iter().chain([(">k_ ##= ###".into(), 'k', "!")]) {
        let opens = |drawing: &str, fault: fn(&mut Scene)| {
            let staged = stage(drawing);
            let mut scene = staged.scene().clone();
            fault(&mut scene);
            after(&Episode::new(&scene, staged.deal()).unwrap(), signs).is_open(at(2, 1))
        };
        let pebble = drawing.replace(kind, "p");
        assert!(opens(&drawing, |_| {}));
        assert!(!opens(&drawing, |scene| scene.objects[0].dead = true));
        assert!(!opens(&pebble, |_| {}));
        assert!(opens(&pebble, |scene| scene.lax.insert(at(2, 1))));
    }
}

#[test]
fn a_bad_scene_is_refused_with_the_reason() {
    let life = life(Level::L1, 0);
    let wide = format!(">{0} .{0} .{0}", ".".repeat(15));
    for (drawing, reason) in [
        ("", "0×0"),
        (&wide, "16×3"),
        ("### >. ###", "row 1 has 2"),
        ("### ... ###", "0 bodies"),
        ("### >.? ###", "'?' at (2, 1)"),
        ("ppp ppp >pp ppp", "over 8 objects"),
    ] {
        let message = life.stage(drawing).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let sound = stage("### >kp ###");
    let faults: [(fn(&mut Scene), _); 4] = [
        (|scene| scene.objects[0].cell = at(2, 1), "two things"),
        (|scene| scene.body = at(40, 1), "in the wall"),
        (|scene| scene.held = Some(2), "object 2"),
        (|scene| scene.dark.insert(at(3, 0)), "off the board"),
    ];
    for (fault, reason) in faults {
        let mut scene = sound.scene().clone();
        fault(&mut scene);
        let message = Episode::new(&scene, sound.deal()).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}
