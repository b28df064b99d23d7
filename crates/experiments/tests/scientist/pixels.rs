//! The scientist on pixels, against the scientist on symbols in the same lives.

use iga_experiments::lab::{LabScientist, PixelScientist, symbol};
use iga_probes::{
    Agent, Battery, Driver, Family, Guesser, Study, adjusted_rand_index, puzzle_success,
};
use iga_scientist::{Scientist, Symbol};
use iga_worlds::lab::{Demonstrator, EMPTY, Level, Life, Settings, Triple, UNSEEN};

const LIVES: u64 = 12;
const EARLY: u64 = 512;
const STEPS: u64 = 2048;
const PUZZLES: u32 = 5;
const MEASURES: [&str; 6] = ["early J", "J", "kinds", "transfer", "puzzles", "own kinds"];

fn life(seed: u64) -> Life {
    let settings = Settings {
        shuffle_actions: true,
        ..Settings::new(Level::L1)
    };
    Life::new(&settings, seed).unwrap()
}

/// The true kind and the look of each marker that the life shows.
fn markers(life: &Life) -> impl Iterator<Item = (usize, Triple)> {
    let kinds = life.truth().into_iter().filter(|it| it.placed).enumerate();
    kinds.flat_map(|(kind, it)| it.training.into_iter().map(move |it| (kind, it.triple())))
}

/// The kind in which the scientist has put each of those markers.
fn grouping(scientist: &Scientist, life: &Life, code: impl Fn(Triple) -> Symbol) -> Vec<usize> {
    let kinds = scientist.schemas().kinds();
    let kind_of = |(at, (_, look))| {
        let kind = kinds.iter().position(|kind| kind.contains(&code(look)));
        kind.unwrap_or(kinds.len() + at)
    };
    markers(life).enumerate().map(kind_of).collect()
}

/// All of [`MEASURES`] but the last.
fn live(agent: &mut dyn Agent, life: &Life, battery: &Battery) -> Vec<f64> {
    let mut study = Study::new(life.clone());
    let [early, late] = [EARLY, STEPS - EARLY].map(|steps| {
        study.live(agent, &mut Driver::Agent, steps).unwrap();
        battery.ask(agent).unwrap()
    });
    let (kinds, transfer) = (late.kinds.unwrap(), late.families[&Family::Transfer]);
    let puzzles = puzzle_success(agent, life, PUZZLES).unwrap();
    vec![early.j, late.j, kinds, transfer, puzzles]
}

#[test]
fn pixels_give_the_same_kinds_as_symbols() {
    let (mut means, mut agreement) = ([[0.0; MEASURES.len()]; 2], 0.0);
    println!("\nsymbols, then pixels: {MEASURES:?}");
    for seed in 0..LIVES {
        let life = life(seed);
        let battery = Battery::new(&life).unwrap();
        let mut symbols = LabScientist::new(Default::default(), seed);
        let mut pixels = PixelScientist::new(Default::default(), seed);
        let mut rows = [
            live(&mut symbols, &life, &battery),
            live(&mut pixels, &life, &battery),
        ];
        let groupings = [
            grouping(symbols.scientist(), &life, symbol),
            grouping(pixels.scientist(), &life, |it| pixels.symbol(it)),
        ];
        let truth = Vec::from_iter(markers(&life).map(|it| it.0));
        for ((row, grouping), means) in rows.iter_mut().zip(&groupings).zip(&mut means) {
            row.push(adjusted_rand_index(grouping, &truth));
            for (mean, value) in means.iter_mut().zip(row) {
                *mean += *value / LIVES as f64;
            }
        }
        let alike = adjusted_rand_index(&groupings[0], &groupings[1]);
        agreement += alike / LIVES as f64;
        println!("{seed:4} {rows:.2?} agreement {alike:.2}");
    }
    println!("mean {means:.2?} agreement {agreement:.2}");
    assert!(means[1][1..].iter().all(|&it| it >= 0.9), "{means:?}");
    assert!(agreement >= 0.9, "{agreement}");
}

#[test]
fn it_knows_nothing_beforehand() {
    let agent = PixelScientist::new(Default::default(), 0);
    assert_eq!(Battery::new(&life(0)).unwrap().ask(&agent).unwrap().j, 0.0);
}

#[test]
fn it_finds_the_layers_the_hand_and_the_facing_in_the_pictures() {
    let (mut covered, mut veiled) = (0, 0);
    let is_ambiguous = |seed: &u64| {
        let colours = life(*seed).deal().colours;
        colours.body == colours.door
    };
    // A body in a doorway of its own colour could as well be behind it.
    for seed in (0..4).chain((4..).filter(is_ambiguous).take(2)) {
        let mut agent = PixelScientist::new(Default::default(), seed);
        let mut driver = Driver::Demonstrator(Demonstrator::new(1.0, seed).unwrap());
        let mut study = Study::new(life(seed));
        let mut views = Vec::new();
        for _ in 0..512 {
            study.step(&mut agent, &mut driver).unwrap();
            views.push(study.life().episode().view());
        }
        for view in &views {
            let sight = agent.sight(view);
            let code = |layer: &[Triple]| Vec::from_iter(layer.iter().map(|&it| agent.symbol(it)));
            // Until darkness has been seen to hide something, it is one more kind of ground.
            let is_veiled = sight.under.contains(&agent.symbol(UNSEEN));
            veiled += usize::from(is_veiled);
            let unveiled = view.under.iter().map(|&it| {
                if it == UNSEEN && !is_veiled {
                    EMPTY
                } else {
                    it
                }
            });
            assert_eq!(sight.top, code(&view.image), "life {seed}");
            assert_eq!(
                sight.under,
                code(&Vec::from_iter(unveiled.clone())),
                "life {seed}"
            );
            assert_eq!(sight.hand, agent.symbol(view.hand));
            assert_eq!(sight.facing as usize, view.direction as usize);
            covered += unveiled.filter(|&it| it != EMPTY && it != UNSEEN).count();
        }
    }
    assert!(covered > 100, "only {covered} tiles had two layers");
    assert!(veiled > 0, "darkness was never found to hide anything");
}

#[test]
fn a_view_is_drawn_as_its_episode_is() {
    let mut study = Study::new(life(0));
    let mut driver = Driver::Demonstrator(Demonstrator::new(1.0, 0).unwrap());
    for _ in 0..128 {
        study.step(&mut Guesser::new(0), &mut driver).unwrap();
        let episode = study.life().episode();
        assert_eq!(episode.view().picture(), episode.picture(8));
    }
}
