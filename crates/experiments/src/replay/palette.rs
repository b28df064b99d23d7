//! One table of colours for a whole replay.

use std::collections::HashMap;

use iga_worlds::Frame;

type Rgb = [u8; 3];

/// Half of what a GIF allows: fewer shades change from frame to frame, and the file is smaller.
const COLOURS: usize = 128;

/// The colours of everything but the world, as places in the palette.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ink {
    /// Shows the frame before.
    Clear,
    Paper,
    Rule,
    Faint,
    Text,
    Due,
    Goal,
    Done,
}

/// Orange, sky blue and green are Okabe and Ito's, which colour-blind readers can tell apart.
const INKS: [Rgb; 8] = [
    [0, 0, 0],
    [20, 23, 28],
    [54, 60, 70],
    [150, 158, 170],
    [236, 239, 243],
    [240, 170, 30],
    [86, 180, 233],
    [60, 205, 160],
];

pub(super) struct Palette {
    pub colours: Vec<Rgb>,
    places: HashMap<Rgb, u8>,
}

impl Palette {
    /// Exact where the pictures have few colours. Otherwise the loosest group is split until the table is full.
    pub fn fit<'a>(pictures: impl Iterator<Item = &'a Frame>) -> Self {
        let mut counts: HashMap<Rgb, u64> = HashMap::new();
        for run in pictures.flat_map(|it| it.rgb.as_chunks::<3>().0.chunk_by(PartialEq::eq)) {
            *counts.entry(run[0]).or_default() += run.len() as u64;
        }
        // The root keeps a small, vivid sprite from being drowned by its background.
        let weighed = |(colour, count)| (colour, (count as f64).sqrt());
        let mut members: Vec<_> = counts.into_iter().map(weighed).collect();
        members.sort_by_key(|&(colour, _)| colour);

        let mut groups = vec![Group::new(members)];
        while INKS.len() + groups.len() < COLOURS {
            groups.sort_by(|a, b| a.scatter.total_cmp(&b.scatter));
            let Some(loosest) = groups.pop_if(|group| group.members.len() > 1) else {
                break;
            };
            let is_low = |(colour, _): &(Rgb, f64)| {
                f64::from(colour[loosest.widest]) < loosest.mean[loosest.widest]
            };
            let (low, high) = loosest.members.iter().copied().partition(is_low);
            groups.extend([low, high].map(Group::new));
        }

        let (mut colours, mut places) = (INKS.to_vec(), HashMap::new());
        for group in groups {
            let place = colours.len() as u8;
            places.extend(group.members.iter().map(|&(colour, _)| (colour, place)));
            colours.push(group.mean.map(|channel| channel.round() as u8));
        }
        Self { colours, places }
    }

    /// The place of a colour from the pictures that it was fitted to.
    pub fn place(&self, colour: Rgb) -> u8 {
        self.places[&colour]
    }
}

/// Colours, with their weights, that share one entry.
struct Group {
    members: Vec<(Rgb, f64)>,
    mean: [f64; 3],
    /// The channel in which they differ most, and by how much.
    widest: usize,
    scatter: f64,
}

impl Group {
    fn new(members: Vec<(Rgb, f64)>) -> Self {
        let sum = |term: &dyn Fn(Rgb) -> f64| -> f64 {
            members
                .iter()
                .map(|&(colour, weight)| weight * term(colour))
                .sum()
        };
        let total = sum(&|_| 1.0);
        let mean = [0, 1, 2].map(|channel| sum(&|it| it[channel].into()) / total);
        let scatters =
            [0, 1, 2].map(|channel| sum(&|it| (f64::from(it[channel]) - mean[channel]).powi(2)));
        let widest = (1..3).fold(0, |best, it| {
            if scatters[it] > scatters[best] {
                it
            } else {
                best
            }
        });
        Self {
            members,
            mean,
            widest,
            scatter: scatters[widest],
        }
    }
}
