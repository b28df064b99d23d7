//! Replays, decoded as a viewer would show them.

use iga_experiments::replay::{Cut, Replay};

use crate::dials::{Dials, colour};

type Picture = Vec<[u8; 3]>;

/// Each frame laid over those before it, and the width.
fn frames(replay: &Replay) -> (Vec<Picture>, usize) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(&replay.gif[..]).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![[0; 3]; width * usize::from(decoder.height())];
    let show = |frame: Result<gif::Frame, _>| {
        let frame = frame.unwrap();
        let [left, top, across] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, &[red, green, blue, alpha]) in frame.buffer.as_chunks().0.iter().enumerate() {
            if alpha > 0 {
                screen[(top + at / across) * width + left + at % across] = [red, green, blue];
            }
        }
        screen.clone()
    };
    (decoder.into_iter().map(show).collect(), width)
}

fn area(picture: &Picture, step: usize) -> usize {
    picture.iter().filter(|&&it| it == colour(step)).count()
}

fn between(from: usize, to: usize) -> Cut {
    Cut {
        from,
        to: Some(to),
        ..Cut::default()
    }
}

#[test]
fn each_frame_shows_the_world_at_its_own_step() {
    let world = Dials::new(2, 10);
    let (_folder, run) = world.train("keep dial0 above 2\ngrow dial1");
    let film = |cut| frames(&Replay::film(&run, None, cut, &world).unwrap()).0;
    let whole = film(Cut::default());
    assert_eq!(whole.len(), 11);
    for (step, frame) in whole.iter().enumerate() {
        assert_eq!(area(frame, step), 256 * 256, "step {step}");
    }
    // A first frame is stored whole, so this shows that the changed rectangles miss nothing.
    assert!(film(between(7, 7)) == whole[7..8]);
}

#[test]
fn a_world_that_does_not_repeat_the_life_is_never_drawn() {
    // With no wants there are no readings, and only the final measure tells.
    for (wants, why) in [("grow dial0", "step 9 is not"), ("", "`turns` comes out")] {
        let mut world = Dials::new(1, 10);
        let (_folder, run) = world.train(wants);
        world.slips_at = 9;
        let replay = Replay::film(&run, None, between(0, 3), &world).unwrap();
        assert!(replay.undrawn[0].contains(why), "{:?}", replay.undrawn);
        assert_eq!(area(&frames(&replay).0[0], 0), 0);
    }
}

#[test]
fn a_world_that_cannot_draw_gets_its_agenda_and_senses() {
    let mut world = Dials::new(1000, 5);
    world.picture = None;
    let (_folder, run) = world.train("grow dial*");
    let replay = Replay::film(&run, None, Cut::default(), &world).unwrap();
    assert!(replay.undrawn[0].ends_with("the world cannot draw itself"));
    let (frames, width) = frames(&replay);
    let senses = |frame: &Picture| {
        frame
            .chunks(width)
            .skip(72)
            .flat_map(|row| row[..256].to_vec())
            .collect::<Vec<_>>()
    };
    assert!(senses(&frames[1]) != senses(&frames[2]) && frames[0].len() / width < 400);
}

#[test]
fn beside_a_longer_life_a_short_one_stays_at_its_end() {
    let (mut short, long) = (Dials::new(1, 3), Dials::new(1, 6));
    short.picture = None;
    let [(_a, first), (_b, second)] = [&short, &long].map(|world| world.train("grow dial0"));
    let replay = Replay::film(&first, Some(&second), Cut::default(), &long).unwrap();
    let (frames, width) = frames(&replay);
    let left = |frame: &Picture| {
        frame
            .chunks(width)
            .flat_map(|row| row[..width / 2].to_vec())
            .collect::<Vec<_>>()
    };
    assert!(left(&frames[2]) != left(&frames[3]) && left(&frames[3]) == left(&frames[6]));
    assert_eq!(area(&frames[6], 6), 256 * 256);
}

#[test]
fn a_long_life_is_shown_every_few_steps_to_its_end() {
    let mut world = Dials::new(1, 20_000);
    world.picture = None;
    let (_folder, run) = world.train("keep dial0 above 2");
    let replay = Replay::film(&run, None, Cut::default(), &world).unwrap();
    assert_eq!((replay.stride, replay.to), (41, 20_000));
    assert!(replay.gif.len() < 600_000, "{}", replay.gif.len());
}

#[test]
fn a_large_picture_is_shrunk() {
    let mut world = Dials::new(1, 1);
    world.picture = Some((600, 401));
    let (_folder, run) = world.train("grow dial0");
    let replay = Replay::film(&run, None, Cut::default(), &world).unwrap();
    assert_eq!(area(&frames(&replay).0[1], 1), 300 * 200);
}
