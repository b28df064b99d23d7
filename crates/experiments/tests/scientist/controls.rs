//! Shortcuts that must earn nothing, and that the scientist must not take.

use iga_experiments::lab::LabScientist;
use iga_learn::Regressor;
use iga_probes::{Agent, AgentError, Battery, Driver, Family, Probe, Study, Task, Transition};
use iga_worlds::lab::{Act, Colour, EMPTY, Level, Life, Settings, Triple, View};
use iga_worlds::{Ending, Layout, Observations};

const CODES: usize = 11 * Colour::ALL.len();
const FLOOR: u8 = 3;

fn life(level: Level, seed: u64) -> Life {
    Life::new(&Settings::new(level), seed).unwrap()
}

fn code([kind, colour, _]: Triple) -> usize {
    usize::from(kind) * Colour::ALL.len() + usize::from(colour)
}

/// The board and hand now, the question, which looks the history showed, and the plan's actions.
fn inputs(probes: &[&Probe]) -> (Layout, Observations) {
    let layout = Layout {
        symbols: vec![CODES as u16; probes[0].history.now().image.len() + 2],
        numbers: CODES + Act::ALL.len(),
        image: None,
    };
    let mut all = Observations::new(&layout, probes.len());
    for (number, probe) in probes.iter().enumerate() {
        let (row, now) = (all.row(number), probe.history.now());
        let shown = now.image.iter().chain([&now.hand, &probe.question.shows]);
        for (symbol, &triple) in row.symbols.iter_mut().zip(shown) {
            *symbol = code(triple) as u8;
        }
        let looks = probe.history.views.iter().flat_map(|view| &view.image);
        let planned = probe.plan.iter().map(|id| CODES + id);
        for place in looks.map(|&it| code(it)).chain(planned) {
            row.numbers[place] = 1.0;
        }
    }
    (layout, all)
}

/// The mean J on `asked` of a network that is fitted to the true answers of `taught`.
fn network_j(taught: &[Battery], asked: &[Battery], epochs: usize) -> f64 {
    let (mut probes, mut truths) = (Vec::new(), Vec::new());
    for battery in taught {
        for twins in battery.twins() {
            probes.extend(twins.probes.iter().map(|&it| &battery.probes()[it]));
            truths.extend(twins.answers.iter().map(|&it| f32::from(it)));
        }
    }
    let (layout, examples) = inputs(&probes);
    let mut network = Regressor::new(&layout, &[64, 64], 0).unwrap();
    network.fit(&examples, &truths, epochs, 0.003).unwrap();
    let j = |battery: &Battery| {
        let (_, questions) = inputs(&Vec::from_iter(battery.probes()));
        let answers = network.predict(&questions).unwrap().iter();
        let answers = Vec::from_iter(answers.map(|&it| f64::from(it).clamp(0.0, 1.0)));
        battery.score(&answers).unwrap().j
    };
    asked.iter().map(j).sum::<f64>() / asked.len() as f64
}

#[test]
fn a_network_that_was_taught_the_answers_of_other_lives_scores_zero() {
    let battery = |seed| Battery::of(&life(Level::L1, seed), &Family::CORE).unwrap();
    let batteries = Vec::from_iter((0..100).map(battery));
    let (taught, fresh) = batteries.split_at(50);
    let [own, other] = [taught, fresh].map(|asked| network_j(taught, asked, 30));
    println!("network J: {own:.3} on the lives that taught it, {other:.3} on others");
    assert!(own >= 0.5 && other.abs() <= 0.05, "{own} {other}");
}

/// A scientist to which these tints look like plain floor.
struct TintBlind(LabScientist, Vec<Triple>);

impl TintBlind {
    fn plain(&self, triple: Triple) -> Triple {
        if self.1.contains(&triple) {
            return EMPTY;
        }
        triple
    }

    fn erased(&self, view: &View) -> View {
        let erase = |layer: &[Triple]| layer.iter().map(|&it| self.plain(it)).collect();
        View {
            image: erase(&view.image),
            under: erase(&view.under),
            ..view.clone()
        }
    }
}

impl Agent for TintBlind {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.0.act(&self.erased(view), task)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        let (before, after) = (&self.erased(step.before), &self.erased(step.after));
        self.0.observe(&Transition {
            before,
            after,
            ..*step
        })
    }

    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError> {
        self.0.end_episode(ending)
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        let mut probe = probe.clone();
        probe.history.views = Vec::from_iter(probe.history.views.iter().map(|it| self.erased(it)));
        self.0.predict(&probe)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Err("it takes no puzzles".into())
    }
}

#[test]
fn ignoring_tints_earns_nothing_on_patches() {
    let life = life(Level::L2, 3);
    let patches = life.deal().patches.into_iter().flatten();
    let tints = Vec::from_iter(patches.map(|it| [FLOOR, it.colour as u8, 0]));
    let battery = Battery::of(&life, &[Family::Unlock, Family::Patch]).unwrap();
    let families = |ignored| {
        let mut agent = TintBlind(LabScientist::new(Default::default(), 0), ignored);
        let mut study = Study::new(life.clone());
        study.live(&mut agent, &mut Driver::Agent, 2048).unwrap();
        battery.ask(&agent).unwrap().families
    };
    assert!(families(Vec::new())[&Family::Patch] >= 0.8);
    let blind = families(tints);
    assert!(blind[&Family::Unlock] >= 0.8 && blind[&Family::Patch] == 0.0);
}

#[test]
fn it_chooses_the_same_actions_from_a_recording_with_no_world_behind_it() {
    let newborn = || LabScientist::new(Default::default(), 0);
    let (mut life, mut agent, mut recording) = (life(Level::L1, 3), newborn(), Vec::new());
    let show = |agent: &mut LabScientist, before: &View, action, after: &View, step| {
        let iga_worlds::Step { reward, ending } = step;
        let transition = Transition {
            before,
            action,
            after,
            reward,
            first: false,
            chosen: true,
        };
        agent.observe(&transition).unwrap();
        ending.inspect(|&it| agent.end_episode(it).unwrap())
    };
    for _ in 0..512 {
        let before = life.episode().view();
        let action = agent.act(&before, Task::Explore).unwrap();
        let (step, after) = (life.step(action), life.episode().view());
        if show(&mut agent, &before, action, &after, step).is_some() {
            life.next_episode();
        }
        recording.push((before, action, after, step));
    }
    drop(life);
    let mut agent = newborn();
    for (before, action, after, step) in recording {
        assert_eq!(agent.act(&before, Task::Explore).unwrap(), action);
        show(&mut agent, &before, action, &after, step);
    }
}

#[test]
fn its_crate_depends_on_no_other_part_of_iga() {
    let manifest = include_str!("../../../scientist/Cargo.toml");
    let manifest: toml::Table = manifest.parse().unwrap();
    let mut names = manifest["dependencies"].as_table().unwrap().keys();
    assert!(names.all(|name| !name.starts_with("iga")));
}
