//! Gathers what each frame of a replay shows.

use iga_drive::{Drive, Standing, Status, Wants};
use iga_worlds::{Ending, Frame, World};

use crate::words::{counted, label, own_measures};
use crate::{Driven, Error, Evaluated, Recording, Run, WorldSource};

/// The most lines kept of an agenda, and the most senses shown.
pub(super) const MOST_LINES: usize = 11;
/// A finished goal stays on the agenda for this many frames.
const LINGER: usize = 12;
/// A larger picture is shrunk to this many pixels a side, or fewer.
const LARGEST_PICTURE: usize = 320;

/// One line of the agenda.
pub(super) struct Line {
    pub status: Status,
    pub text: String,
    /// What its want has paid so far.
    pub pay: f64,
}

/// What the recording says of one step.
pub(super) struct Shot {
    pub step: usize,
    /// The life has ended, so its account takes the place of its agenda.
    pub is_over: bool,
    pub pay: f64,
    pub task_reward: f64,
    pub agenda: Vec<Line>,
    /// How long the agenda is, with the lines that were not kept.
    pub wanted: usize,
    pub readings: Vec<f64>,
}

/// What the world shows at one step.
pub(super) struct View {
    pub picture: Frame,
    pub measure: f64,
}

/// A sense, with the least and the most that it read in the life.
pub(super) struct Gauge {
    pub name: String,
    pub low: f64,
    pub high: f64,
}

/// One life, ready to draw. It has fewer shots than were asked for if it ends sooner.
pub(super) struct Take {
    pub name: String,
    pub title: String,
    pub life: usize,
    pub length: usize,
    pub ending: Ending,
    pub has_wants: bool,
    /// What the world's main measure is called, if it has one.
    pub measure: Option<String>,
    pub gauges: Vec<Gauge>,
    pub shots: Vec<Shot>,
    /// A view for each shot, or the reason that there are none.
    pub views: Result<Vec<View>, String>,
}

/// What `recorded` finds in the run's life of this number, from 1.
pub(super) fn chosen<T>(
    run: &Run,
    number: usize,
    recorded: impl Fn(Evaluated) -> Option<T>,
) -> Result<T, Error> {
    let mut recorded: Vec<_> = run.lives()?.into_iter().map_while(recorded).collect();
    if !(1..=recorded.len()).contains(&number) {
        let kept = counted(recorded.len(), "life", "lives");
        let cause = format!("there is no life {number}: this run recorded {kept}, numbered from 1");
        return Err(Error::at(run.folder(), cause));
    }
    Ok(recorded.swap_remove(number - 1))
}

/// One recorded life of a run.
pub(super) struct Chosen<'a> {
    run: &'a Run,
    number: usize,
    life: Evaluated,
    recording: Recording,
}

impl<'a> Chosen<'a> {
    pub fn new(run: &'a Run, number: usize) -> Result<Self, Error> {
        let split = |mut life: Evaluated| Some((life.recording.take()?, life));
        let (recording, life) = chosen(run, number, split)?;
        Ok(Self {
            run,
            number,
            life,
            recording,
        })
    }

    pub fn length(&self) -> usize {
        self.recording.steps.len()
    }

    /// Shoots `steps`, which rise, as far as the life goes.
    pub fn take(&self, steps: &[usize], source: &dyn WorldSource) -> Result<Take, Error> {
        let mut steps: Vec<_> = steps.iter().map(|&it| it.min(self.length())).collect();
        steps.dedup();
        let wants = self.run.summary()?.wants()?.abbreviated();
        let shots = self.shots(&wants, &steps)?;
        let measure = own_measures(&self.life.measures).first().copied();
        let gauge = |(index, name): (usize, &&str)| {
            let later = self.recording.steps.iter().map(|moment| &moment.readings);
            let all = self.recording.first_readings.iter().chain(later);
            let readings = all.map(|readings| readings[index]);
            Gauge {
                name: name.to_string(),
                low: readings.clone().fold(f64::INFINITY, f64::min),
                high: readings.fold(f64::NEG_INFINITY, f64::max),
            }
        };
        let senses = wants.senses();
        Ok(Take {
            name: self.run.name(),
            title: format!("{}, {}", self.run.recipe().world, self.run.paid_by()),
            life: self.number,
            length: self.length(),
            ending: self.life.ending,
            has_wants: !wants.is_empty(),
            measure: measure.map(label),
            gauges: senses
                .iter()
                .take(MOST_LINES)
                .enumerate()
                .map(gauge)
                .collect(),
            views: self.views(&steps, measure, source),
            shots,
        })
    }

    fn shots(&self, wants: &Wants, steps: &[usize]) -> Result<Vec<Shot>, Error> {
        let mut agenda = Agenda::new(wants);
        let (mut shots, mut pay, mut task_reward) = (Vec::new(), 0.0, 0.0);
        let replayed = self.recording.replay(wants.clone(), |step, drive, _| {
            let moment = step.checked_sub(1).map(|at| &self.recording.steps[at]);
            pay += moment.map_or(0.0, |it| it.pay);
            task_reward += moment.map_or(0.0, |it| it.task_reward);
            if step + 1 == steps[0] {
                agenda.forget_finished(drive);
            }
            if steps.get(shots.len()) == Some(&step) {
                let readings = moment.map(|it| &it.readings);
                let readings = readings.or(self.recording.first_readings.as_ref());
                let (agenda, wanted) = agenda.read(drive);
                shots.push(Shot {
                    is_over: !drive.is_alive(0),
                    step,
                    pay,
                    task_reward,
                    agenda,
                    wanted,
                    readings: readings
                        .into_iter()
                        .flatten()
                        .take(MOST_LINES)
                        .copied()
                        .collect(),
                });
            }
        });
        replayed.map_err(|cause| Error::at(self.run.folder(), cause))?;
        Ok(shots)
    }

    fn views(
        &self,
        steps: &[usize],
        measure: Option<&str>,
        source: &dyn WorldSource,
    ) -> Result<Vec<View>, String> {
        let made = self.run.recipe().fresh_worlds(source, 1);
        let mut world = made
            .map_err(|cause| format!("the world could not be made: {cause}"))?
            .remove(0);
        let names = world.spec().measures.clone();
        let measures = |world: &Driven| {
            let mut values = vec![f64::NAN; names.len()];
            world.measure(&mut values);
            names.iter().zip(values)
        };
        let mut views: Vec<Option<View>> = Vec::new();
        let shoot = |step, world: &Driven| {
            // A renderer that has failed once is not asked again, or it would complain at every frame.
            if steps.get(views.len()) == Some(&step) && views.last().is_none_or(Option::is_some) {
                let main = measures(world).find(|(name, _)| Some(name.as_str()) == measure);
                views.push(world.render().map(|picture| View {
                    picture: shrunk(picture),
                    measure: main.map_or(f64::NAN, |(_, value)| value),
                }));
            }
        };
        let differs = |cause| format!("the world does not repeat this life: {cause}");
        self.recording
            .play_again(&mut world, self.life.seed, shoot)
            .map_err(differs)?;
        // With few senses or none, the steps of two different lives can agree.
        let stored = &self.life.measures;
        let changed =
            |(name, value): &(&String, f64)| stored.get(*name).is_some_and(|it| it != value);
        if let Some((name, _)) = measures(&world).find(changed) {
            return Err(differs(format!("its `{name}` comes out differently")));
        }
        let views: Option<_> = views.into_iter().collect();
        views.ok_or_else(|| "the world cannot draw itself".into())
    }
}

/// Reads the agenda frame by frame: debts, then goals just finished, then open goals.
struct Agenda {
    names: Vec<String>,
    /// For each want, the frames for which it has been done.
    done_for: Vec<usize>,
}

impl Agenda {
    fn new(wants: &Wants) -> Self {
        Self {
            names: wants.names(),
            done_for: vec![0; wants.len()],
        }
    }

    /// Keeps goals that were finished before the first frame from showing as news.
    fn forget_finished(&mut self, drive: &Drive) {
        for (frames, standing) in self.done_for.iter_mut().zip(drive.standings(0)) {
            *frames = LINGER * usize::from(standing.status == Status::Done);
        }
    }

    /// What each want came to, once the life is over: charges, then the best paid.
    fn account(&self, drive: &Drive) -> (Vec<Line>, usize) {
        let line = |(standing, name): (Standing, &String)| Line {
            status: if standing.pay < 0.0 {
                Status::Due
            } else {
                Status::Done
            },
            text: name.clone(),
            pay: standing.pay,
        };
        let mut lines: Vec<_> = drive.standings(0).zip(&self.names).map(line).collect();
        lines.retain(|line| line.pay != 0.0);
        lines.sort_by(|a, b| {
            (b.pay < 0.0)
                .cmp(&(a.pay < 0.0))
                .then(b.pay.abs().total_cmp(&a.pay.abs()))
        });
        let count = lines.len();
        lines.truncate(MOST_LINES);
        (lines, count)
    }

    /// The first lines, and how many there are in all.
    fn read(&mut self, drive: &Drive) -> (Vec<Line>, usize) {
        if !drive.is_alive(0) {
            return self.account(drive);
        }
        let mut listed = Vec::new();
        for (want, standing) in drive.standings(0).enumerate() {
            self.done_for[want] += usize::from(standing.status == Status::Done);
            let rank = match standing.status {
                Status::Due => 0,
                Status::Done if self.done_for[want] <= LINGER => 1,
                Status::Pursued => 2,
                Status::Waiting | Status::Refused => 3,
                Status::Done | Status::Satisfied => continue,
            };
            listed.push((rank, want, standing));
        }
        listed.sort_by_key(|&(rank, ..)| rank);
        let lines = listed
            .iter()
            .take(MOST_LINES)
            .map(|&(_, want, standing)| Line {
                status: standing.status,
                text: match (drive.intention(0, want), standing.status) {
                    (_, Status::Done) => format!("done: {}", self.names[want]),
                    (Some(intention), _) => intention.trim().into(),
                    (None, _) => self.names[want].clone(),
                },
                pay: standing.pay,
            });
        (lines.collect(), listed.len())
    }
}

/// Averages squares of pixels, if the picture is too large to show as it is.
fn shrunk(picture: Frame) -> Frame {
    let by = picture.width.max(picture.height).div_ceil(LARGEST_PICTURE);
    if by <= 1 {
        return picture;
    }
    let (width, height) = (picture.width / by, picture.height / by);
    let average = |byte: usize| {
        let (row, column) = (byte / 3 / width * by, byte / 3 % width * by);
        let pixel = |at: usize| (row + at / by) * picture.width + column + at % by;
        let square = (0..by * by).map(|at| usize::from(picture.rgb[3 * pixel(at) + byte % 3]));
        (square.sum::<usize>() / (by * by)) as u8
    };
    let rgb = (0..3 * width * height).map(average).collect();
    Frame { width, height, rgb }
}
