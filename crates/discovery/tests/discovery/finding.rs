//! What is proposed, and what is rejected and why.

use iga_discovery::{Counting, Findings, Lives, Study, Verdict};
use iga_drive::Wants;
use iga_worlds::lab::ViewKind;
use iga_worlds::{Observations, Options, World, derive_seed, make_many};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::shed::{CLOCK, STATIC, Shed, action};
use crate::{definitions, mine};

/// Waves exactly when the bell is about to ring, never sips, and otherwise acts at random.
fn superstitious() -> impl FnMut(&[u8]) -> usize {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    move |symbols| match (symbols[CLOCK], symbols[STATIC]) {
        (1, 1) => action("wave"),
        _ => dice.random_range(0..action("wave")),
    }
}

fn in_shed(shed: Shed, wants: &Wants) -> Findings {
    mine(&mut vec![shed; 8], wants, 60_000, superstitious())
}

fn at_random(world: &str, options: &Options, wants: &Wants, steps: u64) -> Findings {
    let mut worlds = make_many(world, options, 8).unwrap();
    let iga_worlds::ActionSpace::Discrete(names) = worlds[0].spec().actions.clone() else {
        panic!("{world} has no named actions");
    };
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    mine(&mut worlds, wants, steps, |_| {
        dice.random_range(0..names.len())
    })
}

fn verdict<'a>(findings: &'a Findings, definition: &str) -> &'a Verdict {
    let mut events = findings.events.iter();
    let found = events.find(|it| it.occasion.to_string() == definition);
    &found.unwrap_or_else(|| panic!("no `{definition}`")).verdict
}

#[test]
fn only_what_the_agent_causes_is_proposed() {
    let findings = in_shed(Shed::new(), &Wants::default());
    assert_eq!(findings.walking, ["on", "back"]);
    assert_eq!(
        definitions(&findings),
        [
            "after press when lamp gains dark",
            "after press when lamp gains light",
            "after dig when coins rises",
            "after swat when air gains nothing while place is 4",
        ]
    );
}

#[test]
fn each_rejection_has_its_true_reason() {
    let findings = in_shed(Shed::new(), &Wants::default());
    for (definition, reason) in [
        // The bell follows most waves, and hardly any other action that the policy chose.
        ("after wave when bell gains ringing", Verdict::SelfDriven),
        ("after wait when clock gains 2", Verdict::SelfDriven),
        ("after dig when static gains 5", Verdict::SelfDriven),
        ("after on or back when place gains 3", Verdict::View),
    ] {
        assert_eq!(*verdict(&findings, definition), reason, "{definition}");
    }
    assert_eq!(
        *verdict(&findings, "after sip when flask gains nothing"),
        Verdict::Harms("staying alive".into())
    );
}

#[test]
fn what_the_wants_already_seek_or_shun_is_left_out() {
    let dig = "after dig when coins rises";
    for (wants, reason) in [
        ("grow purse", Verdict::Repeats("grow purse".into())),
        (
            "keep purse below 0 worst 200",
            Verdict::Harms("keep purse".into()),
        ),
    ] {
        let findings = in_shed(Shed::new(), &Wants::parse(wants).unwrap());
        assert_eq!(*verdict(&findings, dig), reason);
        assert_eq!(findings.proposed().count(), 3);
    }
}

#[test]
fn an_event_that_the_held_out_lives_lack_fails_its_audit() {
    let mut shed = Shed::new();
    shed.is_broken = |seed| {
        (1..4000)
            .step_by(2)
            .any(|life| derive_seed(7, life) == seed)
    };
    let findings = in_shed(shed, &Wants::default());
    assert_eq!(
        *verdict(&findings, "after press when lamp gains light"),
        Verdict::FailedAudit
    );
}

#[test]
fn a_generation_that_accepts_its_proposal_is_offered_nothing_twice() {
    let present = "# Mine.\nband errands slots 1\ngrow purse up to 3";
    let first = in_shed(Shed::new(), &Wants::parse(present).unwrap());
    let text = first.proposal(present);
    assert!(text.starts_with(present), "{text}");
    let wants = Wants::parse(&text).unwrap();
    assert_eq!((wants.counts().len(), wants.len()), (3, 4));
    assert!(wants.to_string().contains("up to 3\nband default\ngrow"));

    let counting = |_| Counting::new(Shed::new(), &wants).unwrap();
    let mut worlds: Vec<_> = (0..8).map(counting).collect();
    let second = mine(&mut worlds, &wants, 60_000, superstitious());
    assert_eq!(definitions(&second), [""; 0]);
    assert!(second.proposal(&text).contains("# Nothing new was found."));
}

#[test]
fn in_the_lab_it_finds_picking_up_putting_down_and_opening_the_door() {
    let findings = at_random("lab-l0", &Options::default(), &Wants::default(), 100_000);
    assert_eq!(
        definitions(&findings),
        [
            "after pick_up when hand loses empty",
            "after put_down when hand gains empty",
            "after east or south or west or north when board loses goal",
            "after east or south or west or north when board_state loses locked",
        ]
    );
}

#[test]
fn a_view_that_turns_with_the_body_shows_no_event_for_turning() {
    let options = Options {
        view: Some(ViewKind::Ego7),
        ..Options::default()
    };
    let findings = at_random("lab-l1", &options, &Wants::default(), 100_000);
    assert_eq!(findings.walking, ["east", "south", "west", "north"]);
    let mut deeds: Vec<_> = findings
        .proposed()
        .map(|it| &it.occasion.actions[0])
        .collect();
    deeds.dedup();
    assert_eq!(deeds, ["pick_up", "put_down", "push"]);
}

#[test]
fn in_crafter_it_finds_deeds_and_not_daylight_hunger_or_scenery() {
    let options = Options {
        pool: Some(64),
        ..Options::default()
    };
    let findings = at_random("crafter", &options, &Wants::default(), 200_000);
    let moves = ["move_left", "move_right", "move_up", "move_down"];
    assert_eq!(findings.walking, moves);
    let found = definitions(&findings);
    for deed in [
        "after do when faced loses tree",
        "after do when sapling rises",
        "after sleep when body gains asleep",
    ] {
        assert!(found.contains(&deed.into()), "{found:#?}");
    }
    let is_idle = |it: &String| {
        ["noop", "move_", "daylight", "falls"]
            .iter()
            .any(|word| it.contains(word))
    };
    assert!(!found.iter().any(is_idle), "{found:#?}");
}

#[test]
fn worlds_and_studies_that_cannot_be_mined_are_refused() {
    let study = Study {
        steps: 100,
        swaps: Study::SWAPS,
        seed: 0,
    };
    for (world, study, problem) in [
        ("crafter-pixels", study, "needs symbolic observations"),
        ("grid", study, "needs 2 to 256 discrete actions"),
        ("depot", Study { steps: 0, ..study }, "`steps` is 0"),
        (
            "depot",
            Study {
                steps: u64::MAX,
                ..study
            },
            "from 1 to 20,000,000",
        ),
        (
            "depot",
            Study {
                swaps: 0.0,
                ..study
            },
            "`swaps` is 0",
        ),
    ] {
        let mut worlds = make_many(world, &Options::default(), 1).unwrap();
        let policy = |_: &Observations| Ok(vec![0]);
        let error = Lives::record(&mut worlds, &Wants::default(), policy, study).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}
