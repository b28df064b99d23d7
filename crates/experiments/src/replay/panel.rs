//! Lays out and draws one run's part of a frame.

use iga_drive::{Status, grouped};
use iga_worlds::Frame;

use super::canvas::{Canvas, Face};
use super::palette::{Ink, Palette};
use super::take::{MOST_LINES, Shot, Take};
use crate::words::{ended, figure};

const MARGIN: usize = 16;
const LINE: usize = 17;
/// Pictures are enlarged by a whole factor to at most this size.
const STAGE: usize = 256;
const TEXT_WIDTH: usize = 336;
const HEADER: usize = 56;
const FIGURES: usize = 48;
const HEADING: usize = 24;
/// An agenda that sits under its picture is kept shorter.
const MOST_LINES_BELOW: usize = 6;

type Corner = (usize, usize);

pub(super) struct Panel<'a> {
    take: &'a Take,
    left: usize,
    pub right: usize,
    pub bottom: usize,
    /// Where the picture goes, and the room for it.
    stage: (Corner, Corner),
    text: Corner,
    lines: usize,
}

impl<'a> Panel<'a> {
    /// One run has its agenda beside its picture. Two have theirs below, level with each other.
    pub fn lay_out(takes: &'a [Take]) -> Vec<Self> {
        let room = takes.iter().map(stage_size).fold((0, 0), larger);
        let shots = takes.iter().flat_map(|take| &take.shots);
        let longest = shots.map(|shot| shot.wanted).max().unwrap_or(0).max(1);
        let top = MARGIN + HEADER;
        let panel = |(index, take): (usize, &'a Take)| {
            let left = MARGIN + index * (TEXT_WIDTH + 2 * MARGIN);
            let (stage, text, lines) = match takes.len() {
                1 => (room, (left + room.0 + MARGIN, top), MOST_LINES),
                _ => (
                    (TEXT_WIDTH, room.1),
                    (left, top + room.1 + MARGIN),
                    MOST_LINES_BELOW,
                ),
            };
            let lines = lines.min(longest);
            Self {
                take,
                left,
                right: text.0 + TEXT_WIDTH + MARGIN,
                bottom: (top + room.1).max(text.1 + FIGURES + HEADING + lines * LINE) + MARGIN,
                stage: ((left, top), stage),
                text,
                lines,
            }
        };
        takes.iter().enumerate().map(panel).collect()
    }

    /// A life that is over stays at its last step.
    pub fn draw(&self, canvas: &mut Canvas, frame: usize, palette: &Palette) {
        let frame = frame.min(self.take.shots.len() - 1);
        let shot = &self.take.shots[frame];
        let view = self.take.views.as_ref().ok().map(|views| &views[frame]);
        self.header(canvas, shot);
        match view {
            Some(view) => self.picture(canvas, &view.picture, palette),
            None => self.senses(canvas, shot),
        }
        self.figures(canvas, shot, view.map(|view| view.measure));
        self.agenda(canvas, shot);
    }

    fn header(&self, canvas: &mut Canvas, shot: &Shot) {
        let Take {
            name,
            title,
            life,
            length,
            ending,
            ..
        } = self.take;
        let (left, width) = (self.left, self.right - MARGIN - self.left);
        canvas.write(title, (left, MARGIN), width, Face::Bold, Ink::Text);
        let [step, last] = [shot.step, *length].map(|it| grouped(it as u64));
        let (clock, ink) = match shot.step == *length {
            true => (format!("{} at step {step}", ended(*ending)), Ink::Text),
            false => (format!("step {step} of {last}"), Ink::Faint),
        };
        let y = MARGIN + LINE + 2;
        let room = width.saturating_sub(canvas.write_right(&clock, (left + width, y), ink) + 7);
        canvas.write(
            &format!("{name}, life {life}"),
            (left, y),
            room,
            Face::Plain,
            Ink::Faint,
        );
        let bar = (left, y + LINE + 3);
        canvas.fill(bar, (width, 2), Ink::Rule as u8);
        canvas.fill(
            bar,
            (width * shot.step / length.max(&1), 2),
            Ink::Faint as u8,
        );
    }

    fn picture(&self, canvas: &mut Canvas, picture: &Frame, palette: &Palette) {
        let (((x, y), room), zoom) = (self.stage, zoom(picture));
        let x = x + (room.0 - zoom * picture.width) / 2;
        for (at, &colour) in picture.rgb.as_chunks::<3>().0.iter().enumerate() {
            let corner = (x + at % picture.width * zoom, y + at / picture.width * zoom);
            canvas.fill(corner, (zoom, zoom), palette.place(colour));
        }
    }

    /// Each sense as a bar, from the least that it read in the life to the most.
    fn senses(&self, canvas: &mut Canvas, shot: &Shot) {
        let ((x, y), (width, _)) = self.stage;
        let heading = if self.take.has_wants {
            "Senses (no picture)"
        } else {
            "No picture"
        };
        canvas.write(heading, (x, y), width, Face::Bold, Ink::Faint);
        for (index, (gauge, &reading)) in self.take.gauges.iter().zip(&shot.readings).enumerate() {
            let y = y + (index + 1) * HEADING;
            let used = canvas.write_right(&figure(reading), (x + width, y), Ink::Text);
            canvas.write(
                &gauge.name,
                (x, y),
                width - used - 7,
                Face::Plain,
                Ink::Text,
            );
            let share = (reading - gauge.low) / (gauge.high - gauge.low);
            canvas.fill((x, y + 16), (width, 3), Ink::Rule as u8);
            canvas.fill(
                (x, y + 16),
                ((share * width as f64) as usize, 3),
                Ink::Goal as u8,
            );
        }
    }

    fn figures(&self, canvas: &mut Canvas, shot: &Shot, measure: Option<f64>) {
        let main = self.take.measure.as_deref().zip(measure);
        let earned = [
            ("pay so far", shot.pay),
            ("world's reward", shot.task_reward),
        ];
        let (width, (x, y)) = (TEXT_WIDTH / 3, self.text);
        for (index, (name, value)) in main.into_iter().chain(earned).enumerate() {
            let x = x + index * width;
            canvas.write(&amount(value), (x, y), width, Face::Large, Ink::Text);
            canvas.write(name, (x, y + 21), width - 7, Face::Plain, Ink::Faint);
        }
    }

    fn agenda(&self, canvas: &mut Canvas, shot: &Shot) {
        let (x, y) = (self.text.0, self.text.1 + FIGURES);
        let right = x + TEXT_WIDTH;
        let is_account = shot.is_over && self.take.has_wants;
        let heading = if is_account { "Pay by want" } else { "Agenda" };
        canvas.write(heading, (x, y), TEXT_WIDTH, Face::Bold, Ink::Faint);
        canvas.fill((x, y + LINE), (TEXT_WIDTH, 1), Ink::Rule as u8);
        if self.take.has_wants {
            canvas.write_right("paid", (right, y), Ink::Faint);
        }
        let row = |index: usize| y + HEADING + index * LINE;
        let shown = if shot.wanted > self.lines {
            self.lines - 1
        } else {
            shot.wanted
        };
        for (index, line) in shot.agenda.iter().take(shown).enumerate() {
            let (sign, sign_ink, ink) = match line.status {
                Status::Due => ("!", Ink::Due, Ink::Due),
                Status::Done => ("+", Ink::Done, Ink::Done),
                Status::Pursued => ("»", Ink::Goal, Ink::Text),
                _ => ("·", Ink::Faint, Ink::Faint),
            };
            let pay = if line.pay == 0.0 {
                String::new()
            } else {
                amount(line.pay)
            };
            let room = TEXT_WIDTH - 21 - canvas.write_right(&pay, (right, row(index)), ink);
            canvas.write(sign, (x, row(index)), 7, Face::Bold, sign_ink);
            canvas.write(&line.text, (x + 14, row(index)), room, Face::Plain, ink);
        }
        let remark = match shot.wanted - shown {
            _ if !self.take.has_wants => "none: this agent has no wants".into(),
            0 if shown == 0 && is_account => "nothing paid or charged".into(),
            0 if shown == 0 => "nothing: every want is satisfied".into(),
            0 => String::new(),
            more => format!("  and {} more", grouped(more as u64)),
        };
        canvas.write(
            &remark,
            (x, row(shown)),
            TEXT_WIDTH,
            Face::Plain,
            Ink::Faint,
        );
    }
}

/// A figure that keeps its width as it moves through small values.
fn amount(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => "-".into(),
        ..1e-9 => "0".into(),
        0.005..1.0 => format!("{value:.2}"),
        _ => figure(value),
    }
}

fn zoom(picture: &Frame) -> usize {
    (STAGE / picture.width.max(picture.height).max(1)).max(1)
}

fn larger(a: Corner, b: Corner) -> Corner {
    (a.0.max(b.0), a.1.max(b.1))
}

fn stage_size(take: &Take) -> Corner {
    let Ok(views) = &take.views else {
        return (STAGE, (take.gauges.len() + 1) * HEADING);
    };
    let size = |picture: &Frame| {
        (
            zoom(picture) * picture.width,
            zoom(picture) * picture.height,
        )
    };
    views
        .iter()
        .map(|view| size(&view.picture))
        .fold((0, 0), larger)
}
