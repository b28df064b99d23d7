//! The scientist in a world of its tests' own making.

mod development;
mod input;
mod learning;
mod text;
mod twins;
mod unforeseen;
mod yard;

use std::sync::LazyLock;

use iga_scientist::{Aim, Outcome, Place, Schemas, Scientist, Settings, Symbol};
use yard::{ACTIONS, Yard};

/// A scientist after a long life in the yard.
static TRAINED: LazyLock<Scientist> = LazyLock::new(|| {
    let mut scientist = newborn(Settings::default());
    live(&mut scientist, 4000, Symbol::from, None);
    scientist
});

fn newborn(settings: Settings) -> Scientist {
    Scientist::new(settings, ACTIONS, 0).unwrap()
}

/// Lives `steps` steps, by its own choice or by `script`. Returns the actions.
fn live(
    scientist: &mut Scientist,
    steps: usize,
    code: fn(u8) -> Symbol,
    script: Option<&[usize]>,
) -> Vec<usize> {
    live_in((0..).map(Yard::random), scientist, steps, code, script)
}

/// The same, with one of `yards` for each episode.
fn live_in(
    mut yards: impl Iterator<Item = Yard>,
    scientist: &mut Scientist,
    steps: usize,
    code: impl Fn(u8) -> Symbol + Copy,
    script: Option<&[usize]>,
) -> Vec<usize> {
    let (mut yard, mut actions) = (None, Vec::new());
    for step in 0..steps {
        let now: &mut Yard = yard.get_or_insert_with(|| {
            let yard = yards.next().unwrap();
            scientist.begin(&yard.sight_in(code)).unwrap();
            yard
        });
        let action = script.map_or_else(|| scientist.act(Aim::Learn).unwrap(), |it| it[step]);
        let (reward, is_over) = now.step(action);
        scientist
            .observe(action, &now.sight_in(code), reward)
            .unwrap();
        actions.push(action);
        yard.take_if(|_| is_over);
    }
    actions
}

/// Whether the schemas expect `outcome` of `plan` in a yard with `row` as its first.
fn expects(schemas: &Schemas, row: &str, plan: &[usize], outcome: Outcome) -> bool {
    let sights = [Yard::drawn(&[row]).sight()];
    schemas.predict(&sights, &[], plan, outcome).unwrap() > 0.5
}

/// Cell `x` of that first row shows `sign`.
fn shows(x: usize, sign: u8) -> Outcome {
    Outcome::Shows(Place::Cell { x: x + 1, y: 1 }, sign.into())
}

fn name(symbol: Symbol) -> String {
    char::from_u32(symbol).unwrap().into()
}

fn named(name: &str) -> Option<Symbol> {
    name.parse::<char>().ok().map(Symbol::from)
}
