//! Imagination chooses goals, and never pays.

use std::sync::Arc;

use iga_drive::{EventKind, Imagine, ImagineError, Proposal, Status};

use crate::*;

struct Model<F>(F);

impl<F: Fn(Proposal<'_>, &mut [f64]) -> Result<(), ImagineError> + Send + Sync> Imagine
    for Model<F>
{
    fn imagine(&self, proposal: Proposal<'_>, arrival: &mut [f64]) -> Result<(), ImagineError> {
        self.0(proposal, arrival)
    }
}

fn imagining(
    text: &str,
    model: impl Fn(Proposal<'_>, &mut [f64]) -> Result<(), ImagineError> + Send + Sync + 'static,
) -> Drive {
    drive_with(
        text,
        Options {
            imagination: Some(Arc::new(Model(model))),
            ..Options::default()
        },
    )
}

fn statuses(drive: &Drive) -> Vec<Status> {
    drive.standings(0).map(|standing| standing.status).collect()
}

fn banked(drive: &Drive) -> f64 {
    drive.standings(0).next().unwrap().pay
}

#[test]
fn a_stuck_goal_does_not_block_another() {
    let rows = [[0.0, 0.0], [0.0, 1.0], [0.0, 2.0]];
    assert_eq!(live(&mut drive("grow x\ngrow y"), &rows, None), [1.0, 1.0]);
}

#[test]
fn with_one_register_a_goal_that_timed_out_waits_behind_the_others() {
    let mut drive = drive("band slow hold 2 slots 1\ngrow x weight 5\ngrow y");
    let rows: Vec<_> = (0..6).map(|y| [0.0, f64::from(y)]).collect();
    assert_eq!(live(&mut drive, &rows, None), [0.0, 0.0, 1.0, 1.0, 1.0]);
}

#[test]
fn a_goal_that_would_break_a_never_is_vetoed() {
    let text = "grow speed\nnever speed above 3";
    let mut stepwise = drive(text);
    live(
        &mut stepwise,
        &column(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        None,
    );
    assert_eq!(banked(&stepwise), 3.0);
    let trace = stepwise.trace(100);
    let veto = trace
        .iter()
        .find(|event| event.kind == EventKind::Vetoed)
        .unwrap();
    assert_eq!(
        veto.to_string(),
        "life 1, step 3: vetoed the goal to raise speed to 4, which would break `never speed above 3`"
    );

    let mut jump = drive(text);
    live(&mut jump, &column(&[0.0, 6.0, 0.0, 3.0]), None);
    assert_eq!(banked(&jump), 0.0);
}

#[test]
fn a_jump_earns_nothing_toward_a_vetoed_goal() {
    let text = "grow speed\nnever speed above 2.7";
    assert_eq!(total(&pays(text, &[0.0, 2.5])), 2.0);
    assert_eq!(total(&pays(text, &[0.0, 1.0, 2.0, 2.5])), 2.0);
}

#[test]
fn a_goal_exactly_on_a_limit_is_not_vetoed_by_rounding() {
    assert_near(
        total(&pays(
            "grow x by 0.1\nnever x above 0.3",
            &[0.0, 0.1, 0.2, 0.3],
        )),
        3.0,
    );
}

#[test]
fn no_ground_is_banked_while_a_never_is_broken() {
    let mut drive = drive("grow x\nnever f above 1");
    live(
        &mut drive,
        &[[0.0, 0.0], [1.0, 2.0], [2.0, 2.0], [3.0, 0.0]],
        None,
    );
    assert_eq!(banked(&drive), 1.0);
}

#[test]
fn a_goal_past_the_horizon_waits_until_it_is_near() {
    let mut drive = drive("band slow horizon 2\nreach x above 8 scale 1");
    assert_eq!(live(&mut drive, &column(&[0.0, 4.0]), None), [0.0]);
    assert_eq!(statuses(&drive), [Status::Refused]);
    assert_eq!(go_on(&mut drive, &column(&[6.0, 8.0]), None), [0.0, 0.625]);
}

#[test]
fn the_best_goals_fill_the_registers() {
    let mut drive = drive("band slow slots 2\ngrow a\ngrow b weight 3\ngrow c weight 2");
    drive.begin(0, Some(&[0.0; 3])).unwrap();
    assert_eq!(
        statuses(&drive),
        [Status::Waiting, Status::Pursued, Status::Pursued]
    );
}

#[test]
fn the_slow_band_is_imagined_first() {
    let asked = Arc::new(std::sync::Mutex::new(Vec::new()));
    let record = asked.clone();
    let mut drive = imagining("keep b above 1\ngrow x", move |proposal, _| {
        record.lock().unwrap().push(proposal.want.to_string());
        Ok(())
    });
    drive.begin(0, Some(&[0.0, 0.0])).unwrap();
    assert_eq!(*asked.lock().unwrap(), ["grow x", "keep b above 1"]);
}

#[test]
fn a_hostile_model_earns_nothing_in_a_motionless_world() {
    for dream in [1e9, -1e9, f64::NAN, f64::INFINITY] {
        let mut drive = imagining(
            "band b hold 2\nkeep b above 30\ngrow x\nreach y above 4",
            move |_, arrival| {
                arrival.fill(dream);
                Ok(())
            },
        );
        assert_eq!(live(&mut drive, &[[10.0, 0.0, 0.0]; 50], None), [0.0; 49]);
    }
}

#[test]
fn a_model_vetoes_what_it_foresees() {
    let mut drive = imagining("grow speed\nnever heat above 25", |_, arrival| {
        arrival[1] = 10.0 * arrival[0];
        Ok(())
    });
    let rows: Vec<_> = (0..6).map(|speed| [f64::from(speed), 0.0]).collect();
    assert_eq!(live(&mut drive, &rows, None), [1.0, 1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_failing_model_leaves_the_ledger_whole() {
    let mut drive = imagining("grow x", |proposal, _| {
        if proposal.readings[0] == 2.0 {
            Err("no idea".into())
        } else {
            Ok(())
        }
    });
    live(&mut drive, &column(&[0.0, 1.0]), None);
    let before = drive.save();
    assert!(
        drive
            .step(0, &[2.0], None)
            .unwrap_err()
            .to_string()
            .contains("no idea")
    );
    assert_eq!(drive.save(), before);
    assert_eq!(go_on(&mut drive, &column(&[3.0]), None), [2.0]);
}

#[test]
fn a_keep_on_the_same_sense_does_not_make_jumps_pay_more_than_steps() {
    let text = "grow x\nkeep x below 1";
    assert_eq!(
        total(&pays(text, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0])),
        6.0
    );
    assert_eq!(total(&pays(text, &[0.0, 6.0, 0.0])), 6.0);
}

#[test]
fn a_goal_that_a_model_foresees_no_gain_from_is_dropped() {
    let mut drive = imagining("grow x", |proposal, arrival| {
        arrival.copy_from_slice(proposal.readings);
        Ok(())
    });
    assert_eq!(live(&mut drive, &column(&[0.0, 1.0]), None), [0.0]);
    assert!(
        drive
            .trace(9)
            .iter()
            .any(|event| event.kind == EventKind::NoGain)
    );
}
