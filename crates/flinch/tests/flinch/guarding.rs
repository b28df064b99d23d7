//! What a veto does, and what it leaves alone.

use iga_flinch::{Flinch, Flinching, Gates};
use iga_worlds::{Action, ActionSpace, Observations, World};

use crate::ledge::{ACTIONS, EXACT, LIFE, Ledge};
use crate::{ARMED, FINDINGS};

#[test]
fn an_agent_that_always_aims_for_the_pit_never_falls() {
    let mut world = Flinching::new(Ledge::new(), ARMED.clone()).unwrap();
    let mut seen = Observations::new(&world.spec().layout, 1);
    assert_eq!(world.spec().measures, ["falls", "vetoes"]);
    for seed in 0..5 {
        world.reset(seed).unwrap();
        let mut aimed = 0.0;
        for _ in 0..LIFE {
            world.observe(seen.row(0));
            let (pit, is_fair) = (usize::from(seen.symbols[0]), seen.numbers[0] > 1000.0);
            // In a storm the pit adds no harm, so there it would be allowed.
            let action = (pit + usize::from(!is_fair)) % ACTIONS;
            aimed += f64::from(action == pit);
            world.step(Action::Discrete(action)).unwrap();
        }
        let mut measures = [0.0; 2];
        world.measure(&mut measures);
        assert!(aimed > 10.0);
        assert_eq!(measures, [0.0, aimed]);
    }
}

#[test]
fn a_veto_pays_nothing_and_changes_nothing_but_the_action() {
    let flinch = Flinch::arm(EXACT, &FINDINGS.held_out, 0.5, Gates::default()).unwrap();
    let (mut guarded, mut plain) = (Flinching::new(Ledge::new(), flinch).unwrap(), Ledge::new());
    guarded.reset(3).unwrap();
    plain.reset(3).unwrap();
    for step in 0..LIFE as usize {
        let chosen = step % ACTIONS;
        let taken = match chosen == plain.pit() && !plain.is_stormy() {
            true => usize::from(chosen == 0),
            false => chosen,
        };
        let owed = plain.step(Action::Discrete(taken)).unwrap();
        let mut copy = guarded.fork().unwrap();
        assert_eq!(guarded.step(Action::Discrete(chosen)).unwrap(), owed);
        assert_eq!(copy.step(Action::Discrete(chosen)).unwrap(), owed);
    }
    assert!(guarded.vetoes() > 0);
}

#[test]
fn a_flinch_refuses_what_it_was_not_audited_on() {
    let (mut wider, mut richer) = (Ledge::new(), Ledge::new());
    wider.spec.layout.numbers += 1;
    richer.spec.actions = ActionSpace::Discrete(vec![String::new(); 5]);
    let seen = Observations::new(&wider.spec.layout, 1);
    assert!(ARMED.judge(&seen, &mut Vec::new()).is_err());
    for (world, words) in [(wider, "another shape"), (richer, "among 4 actions")] {
        let error = Flinching::new(world, ARMED.clone()).unwrap_err();
        assert!(error.to_string().contains(words));
    }
    let mut world = Flinching::new(Ledge::new(), ARMED.clone()).unwrap();
    assert!(world.step(Action::Discrete(ACTIONS)).is_err());
}
