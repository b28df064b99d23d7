//! Reads a log from CSV, as programs and spreadsheets save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use crate::lives::is_flag_label;
use crate::{Column, Error, Flaw, Log, MAX_SENSES, check_size};

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_LINE_BYTES: usize = 4 << 20;
/// The separator and the table's width are judged from this many lines.
const SAMPLE_LINES: usize = 50;
const BLANKS: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

impl Log {
    /// Reads a CSV file with a header row.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let failed = |cause| {
            Error(format!(
                "cannot read {name}: {cause}; a log is a CSV file, saved as UTF-8"
            ))
        };
        let file = File::open(path).map_err(failed)?;
        if file.metadata().map_err(failed)?.len() > MAX_FILE_BYTES {
            return Err(Error(format!(
                "{name} is longer than the limit of 1 GiB; use fewer lives, rows or columns"
            )));
        }
        let mut text = String::new();
        file.take(MAX_FILE_BYTES)
            .read_to_string(&mut text)
            .map_err(failed)?;
        Self::from_csv(&name, &text)
    }

    /// Reads CSV text, separated by commas, semicolons, tabs or bars.
    pub fn from_csv(name: &str, text: &str) -> Result<Self, Error> {
        let refuse = |problem: String| Error(format!("{name}: {problem}"));
        let (separator, width) = layout(text);
        let mut records = Records::new(text, separator);
        let (mut header, mut columns, mut rows) = (Vec::new(), Vec::new(), 0);
        while let Some((line, record)) = records.next().map_err(refuse)? {
            let filled = record.iter().filter(|cell| !cell.is_empty()).count();
            let is_comment = filled < width && record[0].starts_with('#');
            if filled == 0 || is_comment || record == header {
                continue;
            }
            if columns.is_empty() {
                // Titles and notes above the header fill fewer cells than the table does.
                if 2 * filled > width {
                    columns = named_columns(&record, line).map_err(refuse)?;
                    header = record.into_iter().map(String::from).collect();
                }
                continue;
            }
            if record.iter().skip(columns.len()).any(|it| !it.is_empty()) {
                return Err(refuse(format!(
                    "line {line} has {} cells, but the header has {}; \
                     write numbers with a decimal point and no thousands separator",
                    record.len(),
                    columns.len()
                )));
            }
            rows += 1;
            check_size(name, columns.len(), rows * columns.len())?;
            for (place, column) in columns.iter_mut().enumerate() {
                column.push(record.get(place).unwrap_or(&""), line, separator != b',');
            }
        }
        let holds_only_words = |it: &Cells| {
            let text = it.first_text.as_ref();
            it.numbers.is_empty() && text.is_none_or(|(_, cell)| !is_dressed_number(cell))
        };
        if rows > 0 && columns.iter().all(holds_only_words) {
            return Err(refuse(
                "no column holds numbers; a log is a CSV file with a column for each sense".into(),
            ));
        }
        // A column with no name is a data frame's index, or a trailing separator.
        let named = columns.into_iter().filter(|it| !it.name.is_empty());
        Ok(Self {
            name: name.into(),
            rows,
            columns: named.map(|it| it.finish(name, rows)).collect(),
            is_bad: false,
        })
    }
}

struct Records<'a> {
    reader: Reader,
    rest: &'a [u8],
    cells: Vec<u8>,
    ends: Vec<usize>,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            rest: text.as_bytes(),
            cells: vec![0; MAX_LINE_BYTES.min(text.len() + 1)],
            ends: vec![0; MAX_SENSES + 1],
        }
    }

    /// The next record's line number and trimmed cells.
    fn next(&mut self) -> Result<Option<(u64, Vec<&str>)>, String> {
        let is_break = |byte: &&u8| b"\r\n".contains(byte);
        let skipped = self
            .rest
            .iter()
            .take_while(is_break)
            .filter(|&&it| it == b'\n');
        let line = self.reader.line() + skipped.count() as u64;
        let (mut written, mut count) = (0, 0);
        loop {
            let (cells, ends) = (&mut self.cells[written..], &mut self.ends[count..]);
            let (result, read, wrote, ended) = self.reader.read_record(self.rest, cells, ends);
            (self.rest, written, count) = (&self.rest[read..], written + wrote, count + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return Ok(None),
                _ => {
                    return Err(format!(
                        "line {line} passes the limit of {MAX_SENSES} cells or 4 MiB; \
                         keep the columns that could be wanted, and close every quote"
                    ));
                }
            }
        }
        let mut start = 0;
        let cell = |&end: &usize| {
            let bytes = &self.cells[std::mem::replace(&mut start, end)..end];
            str::from_utf8(bytes)
                .expect("text is split only at ASCII marks")
                .trim()
        };
        Ok(Some((line, self.ends[..count].iter().map(cell).collect())))
    }
}

/// The separator that most lines have, and how many cells a typical line fills.
fn layout(sample: &str) -> (u8, usize) {
    let lines = sample
        .split(['\n', '\r'])
        .filter(|it| !it.trim().is_empty());
    let lines: Vec<_> = lines.take(SAMPLE_LINES).collect();
    let is_common =
        |mark: &char| 2 * lines.iter().filter(|it| it.contains(*mark)).count() > lines.len();
    let separator = ['\t', ';', '|'].into_iter().find(is_common).unwrap_or(',');
    let filled = |line: &&str| {
        line.split(separator)
            .filter(|it| !it.trim().is_empty())
            .count()
    };
    let mut widths: Vec<_> = lines.iter().map(filled).collect();
    widths.sort_unstable();
    (
        separator as u8,
        widths.get(widths.len() / 2).map_or(0, |&it| it),
    )
}

fn named_columns(header: &[&str], line: u64) -> Result<Vec<Cells>, String> {
    let is_number = |cell: &&str| cell.parse().is_ok_and(f64::is_finite);
    if let Some(number) = header.iter().copied().find(is_number) {
        return Err(format!(
            "line {line} should name the columns, but has the number {number}; \
             add a header such as `has_key,goal_distance`"
        ));
    }
    let cells = |(place, name): (usize, &str)| Cells {
        // NumPy's `savetxt` writes its header as a comment.
        name: name
            .strip_prefix("# ")
            .filter(|_| place == 0)
            .unwrap_or(name)
            .into(),
        ..Cells::default()
    };
    Ok(header.iter().copied().enumerate().map(cells).collect())
}

/// A column while it is being read.
#[derive(Default)]
struct Cells {
    name: String,
    numbers: Vec<f64>,
    first_blank: Option<u64>,
    first_text: Option<(u64, String)>,
    has_point: bool,
    first_comma: Option<(u64, String)>,
}

impl Cells {
    fn push(&mut self, cell: &str, line: u64, takes_decimal_comma: bool) {
        let is_any = |words: &[&str]| words.iter().any(|it| cell.eq_ignore_ascii_case(it));
        let shown = || (line, cell.chars().take(40).collect());
        let number = match cell.parse::<f64>() {
            Ok(number) if !number.is_nan() => number,
            _ if is_any(&["true", "yes"]) => 1.0,
            _ if is_any(&["false", "no"]) => 0.0,
            _ if is_any(&BLANKS) && is_flag_label(&self.name) => 0.0,
            _ if is_any(&BLANKS) => {
                self.first_blank.get_or_insert(line);
                return;
            }
            _ => {
                let mut plain = cell.replace(['−', '–'], "-");
                if takes_decimal_comma && plain.contains(',') {
                    plain = plain.replace(',', ".");
                    self.first_comma.get_or_insert_with(shown);
                }
                let Ok(number) = plain.parse() else {
                    self.first_text.get_or_insert_with(shown);
                    return;
                };
                number
            }
        };
        self.has_point |= cell.contains('.');
        self.numbers.push(number);
    }

    fn finish(self, file: &str, rows: usize) -> Column {
        let garbled = |(line, cell): (u64, String)| {
            Flaw::Garbled(format!(
                "has `{cell}` on line {line} of {file}; write a plain number such as 1234.5"
            ))
        };
        let mixed_marks = self.first_comma.filter(|_| self.has_point);
        let readings = match (self.first_text, mixed_marks, self.first_blank) {
            (Some(text), ..) if !self.numbers.is_empty() || is_dressed_number(&text.1) => {
                Err(garbled(text))
            }
            (Some(_), ..) => Err(Flaw::NoSense("holds text".into())),
            (_, Some(comma), _) => Err(garbled(comma)),
            (.., Some(line)) => Err(Flaw::lacking(
                rows - self.numbers.len(),
                rows,
                format!("is blank on line {line} of {file}"),
            )),
            _ => Ok(self.numbers),
        };
        Column {
            name: self.name,
            readings,
        }
    }
}

/// Whether a cell is such as `1,234`, `45%` or `3 m`, and not a word, date or time.
fn is_dressed_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '(', '\'', '$', '€', '£', ' ']);
    let marks = |mark: char| digits.matches(mark).count();
    let is_date = marks(':') > 0 || ['-', '/', '.', ' '].into_iter().any(|it| marks(it) > 1);
    let letters = digits.chars().filter(|it| it.is_alphabetic()).count();
    digits.starts_with(|it: char| it.is_ascii_digit()) && !is_date && letters <= 3
}
