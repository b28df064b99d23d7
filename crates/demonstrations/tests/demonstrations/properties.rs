use iga_demonstrations::{Choice, Column, Log, propose};
use iga_drive::{Drive, Status, Verb, Wants};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// One life of a sense of this style, at its own pace and from its own start.
fn readings(style: u32, rows: usize, random: &mut Random) -> Vec<f64> {
    let (turn, start) = (random.random_range(0.1..0.9), random.random_range(0.5..1.0));
    let mut level = 0.0;
    let reading = |row: usize| {
        let (time, chance) = (row as f64 / (rows - 1) as f64, random.random::<f64>());
        level = match style {
            0 => f64::from(time >= turn),
            1 => f64::from(time >= turn / 2.0 && time < 0.5 + turn / 2.0),
            2 => level + f64::from(chance < 0.15),
            3 => start * (1.0 - time) + 0.02 * chance,
            4 => (10.0 * (time - turn).abs()).round(),
            5 => level + chance - 0.5,
            6 => chance,
            7 => (time * std::f64::consts::PI).sin() + 0.02 * chance,
            8 => (turn - 0.5).signum() * (1.0 - time).powi(2) + 0.01 * chance,
            9 => f64::from(chance < 0.05),
            10 => row as f64,
            _ => 0.0,
        };
        level
    };
    (0..rows).map(reading).collect()
}

fn logs(random: &mut Random) -> Vec<Log> {
    let sense = |_| {
        let scale = [1.0, 1.0, 1.0, -1.0, 0.1, 1e-300, 3e7, 1e97][random.random_range(0..8)];
        let offset = [0.0, 0.0, 0.0, 0.3, 1.7e9][random.random_range(0..5)];
        (random.random_range(0..12), scale, offset)
    };
    let senses: Vec<(u32, f64, f64)> = (0..7).map(sense).collect();
    let count = random.random_range(1..6);
    let log = |index| {
        let rows = random.random_range(2..60);
        let column = |(place, &(style, scale, offset)): (usize, &(u32, f64, f64))| Column {
            name: format!("sense {place}"),
            readings: Ok(readings(style, rows, random)
                .iter()
                .map(|it| it * scale + offset)
                .collect()),
        };
        let mut columns: Vec<_> = senses.iter().enumerate().map(column).collect();
        let style = if index > 0 && random.random_bool(0.2) {
            9
        } else {
            11
        };
        columns.push(Column {
            name: "bad".into(),
            readings: Ok(readings(style, rows, random)),
        });
        Log {
            name: format!("log {index}"),
            rows,
            columns,
            is_bad: index > 0 && random.random_bool(0.25),
        }
    };
    (0..count).map(log).collect()
}

fn column<'a>(log: &'a Log, name: &str) -> &'a [f64] {
    let column = log.columns.iter().find(|it| it.name == name).unwrap();
    column.readings.as_ref().unwrap()
}

#[test]
fn every_demonstration_arrives_at_each_reach_and_breaks_no_never_on_a_good_step() {
    let (mut reaches, mut nevers) = (0, 0);
    for seed in 0..5000 {
        let mut random = Random::seed_from_u64(seed);
        let logs = logs(&mut random);
        let named = if seed % 4 == 0 { 0..4 } else { 0..0 };
        let choice = Choice {
            senses: named.map(|it| format!("sense {it}")).collect(),
            ignore: Vec::new(),
        };
        let text = match propose(logs.clone(), &choice) {
            Ok(proposal) => proposal.text,
            Err(error) => {
                assert!(
                    error.to_string().contains("no milestone"),
                    "seed {seed}: {error}"
                );
                continue;
            }
        };
        let wants = Wants::parse(&text).unwrap();
        let mut drive = Drive::new(wants.clone(), 1).unwrap();
        let is_demonstration = |log: &&Log| !log.is_bad && column(log, "bad")[1..].contains(&0.0);
        for log in logs.iter().filter(is_demonstration) {
            for row in 0..log.rows {
                let readings: Vec<_> = drive
                    .senses()
                    .iter()
                    .map(|it| column(log, it)[row])
                    .collect();
                match row {
                    0 => drive.begin(0, Some(&readings)).unwrap(),
                    _ => drop(drive.step(0, &readings, None).unwrap()),
                }
                let is_broken = drive.standings(0).any(|it| it.status == Status::Due);
                assert!(
                    !is_broken || column(log, "bad")[row] == 1.0,
                    "seed {seed}:\n{text}"
                );
            }
            for (want, standing) in wants.iter().zip(drive.standings(0)) {
                assert!(
                    want.verb() == Verb::Never || standing.status == Status::Done,
                    "seed {seed}:\n{text}"
                );
            }
        }
        reaches += wants.iter().filter(|it| it.verb() == Verb::Reach).count();
        nevers += wants.iter().filter(|it| it.verb() == Verb::Never).count();
    }
    assert!(
        reaches > 5000 && nevers > 1000,
        "only {reaches} and {nevers} were tried"
    );
}

#[test]
fn no_text_makes_the_reader_panic() {
    let pieces = [
        "a", "é", "done", ",", ";", "\t", "\"", "\n", "\r", "0", "1", "-", ".", "#", "inf",
        "\u{feff}",
    ];
    let mut random = Random::seed_from_u64(0);
    let mut proposals = 0;
    for _ in 0..3000 {
        let mut csv = String::from(["", "a,b\n0,1\n1,0\n"][random.random_range(0..2)]);
        csv.extend(
            (0..random.random_range(0..20)).map(|_| pieces[random.random_range(0..pieces.len())]),
        );
        if let Ok(proposal) =
            Log::from_csv("log", &csv).and_then(|it| propose(vec![it], &Choice::default()))
        {
            proposals += Wants::parse(&proposal.text).unwrap().len();
        }
    }
    assert!(proposals > 100);
}
