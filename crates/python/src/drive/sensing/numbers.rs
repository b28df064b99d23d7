//! Turns Python values, and elements of NumPy arrays, into `f64`.

use std::marker::PhantomData;

use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt, PyString};

const CHARACTERS_SHOWN: usize = 60;

/// Why there was no number.
pub(crate) enum Miss {
    /// The path leads nowhere.
    Absent,
    /// It leads to this, in words.
    NotNumber(Box<str>),
    /// The user's code raised.
    Raised(Box<PyErr>),
}

impl From<PyErr> for Miss {
    fn from(error: PyErr) -> Self {
        Self::Raised(Box::new(error))
    }
}

/// One number, from anything that holds exactly one.
#[inline]
pub(crate) fn number(value: &Bound<'_, PyAny>) -> Result<f64, Miss> {
    if let Ok(float) = value.cast_exact::<PyFloat>() {
        return Ok(float.value());
    }
    let found = if value.is_instance_of::<PyInt>() {
        value.extract().ok()
    } else if let Ok(array) = value.cast::<PyUntypedArray>() {
        let item = (array.len() == 1).then(|| value.call_method0("item").ok());
        item.flatten().and_then(|item| scalar(&item))
    } else {
        scalar(value)
    };
    found.ok_or_else(|| Miss::NotNumber(describe(value).into()))
}

fn scalar(value: &Bound<'_, PyAny>) -> Option<f64> {
    // NumPy's strings and complex numbers would convert if asked.
    let is_other = value.is_instance_of::<PyString>() || value.is_instance_of::<PyComplex>();
    if is_other { None } else { value.extract().ok() }
}

#[cold]
fn describe(value: &Bound<'_, PyAny>) -> String {
    match value.cast::<PyUntypedArray>() {
        Ok(array) if array.len() != 1 => format!("an array of {} elements", array.len()),
        _ => format!("{value:?}")
            .chars()
            .take(CHARACTERS_SHOWN)
            .collect(),
    }
}

/// Fills `column` from a sequence of as many numbers. `what` names it in errors.
pub(crate) fn fill_column<T>(
    what: &str,
    values: &Bound<'_, PyAny>,
    column: &mut [T],
    put: impl Fn(&mut T, f64),
) -> PyResult<()> {
    let (given, rows) = (values.len()?, column.len());
    if given != rows {
        let problem = format!("expected {rows} {what}, but got {given}");
        return Err(PyValueError::new_err(problem));
    }
    if let Some(numbers) = Numbers::of(values).and_then(|it| it.column(std::iter::empty())) {
        return numbers.try_for_rows(0..rows, |row, value| {
            put(&mut column[row], value.expect("the lengths are equal"));
            Ok(())
        });
    }
    for (place, value) in column.iter_mut().zip(values.try_iter()?) {
        let value = value?;
        let refuse = |_| {
            let shown = describe(&value);
            PyValueError::new_err(format!("{what} must be numbers, but one is {shown}"))
        };
        put(place, number(&value).map_err(refuse)?);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

/// A NumPy array of plain numbers, read in place. Run no Python code while holding one.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'a> {
    data: *const u8,
    kind: Kind,
    shape: &'a [usize],
    strides: &'a [isize],
}

impl<'a> Numbers<'a> {
    /// The array's numbers, unless they are of a type that only NumPy can read.
    #[inline]
    pub fn of(value: &'a Bound<'_, PyAny>) -> Option<Self> {
        let array = value.cast::<PyUntypedArray>().ok()?;
        let dtype = array.dtype();
        let kind = match (dtype.kind(), dtype.itemsize()) {
            _ if dtype.is_native_byteorder() == Some(false) => return None,
            (b'f', 4) => Kind::F32,
            (b'f', 8) => Kind::F64,
            (b'i', 1) => Kind::I8,
            (b'i', 2) => Kind::I16,
            (b'i', 4) => Kind::I32,
            (b'i', 8) => Kind::I64,
            (b'u' | b'b', 1) => Kind::U8,
            (b'u', 2) => Kind::U16,
            (b'u', 4) => Kind::U32,
            (b'u', 8) => Kind::U64,
            _ => return None,
        };
        Some(Self {
            // SAFETY: `array` is a live NumPy array.
            data: unsafe { (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data }
                .cast_const()
                .cast(),
            kind,
            shape: array.shape(),
            strides: array.strides(),
        })
    }

    /// The element at `index`, if that picks exactly one.
    #[inline]
    pub fn get(&self, index: impl Iterator<Item = Option<isize>>) -> Option<f64> {
        let offset = self.offset(0, index)?;
        // SAFETY: `offset` is that of an element within the array's shape.
        Some(unsafe { read(self.kind, self.data.wrapping_offset(offset)) })
    }

    /// The element at `index` in each row, if that picks exactly one.
    pub fn column(self, index: impl Iterator<Item = Option<isize>>) -> Option<Column<'a>> {
        let (&rows, &stride) = (self.shape.first()?, self.strides.first()?);
        Some(Column {
            first: self.data.wrapping_offset(self.offset(1, index)?),
            kind: self.kind,
            rows,
            stride,
            array: PhantomData,
        })
    }

    #[inline]
    fn offset(&self, skip: usize, index: impl Iterator<Item = Option<isize>>) -> Option<isize> {
        let mut axes = self.shape.iter().zip(self.strides).skip(skip);
        let mut offset = 0;
        for place in index {
            let (&length, &stride) = axes.next()?;
            offset += position(place?, length)? as isize * stride;
        }
        axes.all(|(&length, _)| length == 1).then_some(offset)
    }
}

/// One element of each row of an array.
pub(super) struct Column<'a> {
    first: *const u8,
    kind: Kind,
    rows: usize,
    stride: isize,
    array: PhantomData<&'a [u8]>,
}

impl Column<'_> {
    /// Visits rows, in a loop of its own for each common type.
    #[inline]
    pub fn try_for_rows<E>(
        &self,
        rows: impl IntoIterator<Item = usize>,
        mut visit: impl FnMut(usize, Option<f64>) -> Result<(), E>,
    ) -> Result<(), E> {
        macro_rules! each {
            ($kind:expr) => {{
                let column = Column {
                    kind: $kind,
                    ..*self
                };
                rows.into_iter()
                    .try_for_each(|row| visit(row, column.get(row)))
            }};
        }
        match self.kind {
            Kind::F32 => each!(Kind::F32),
            Kind::F64 => each!(Kind::F64),
            Kind::I64 => each!(Kind::I64),
            Kind::U8 => each!(Kind::U8),
            other => each!(other),
        }
    }

    /// For a mask, whether the row gave its key.
    #[inline]
    pub fn shows(&self, row: usize) -> bool {
        self.get(row) != Some(0.0)
    }

    pub fn has_zero(&self) -> bool {
        if self.kind == Kind::U8 && self.stride == 1 {
            // SAFETY: the rows are adjacent bytes of a live array.
            return unsafe { std::slice::from_raw_parts(self.first, self.rows) }.contains(&0);
        }
        (0..self.rows).any(|row| self.get(row) == Some(0.0))
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<f64> {
        let element = self.first.wrapping_offset(row as isize * self.stride);
        // SAFETY: `first` is an element of row 0, and the row is checked to exist.
        (row < self.rows).then(|| unsafe { read(self.kind, element) })
    }
}

/// Where a Python index, which may count from the end, falls in a sequence.
#[inline]
pub(super) fn position(index: isize, length: usize) -> Option<usize> {
    match usize::try_from(index) {
        Ok(position) => (position < length).then_some(position),
        Err(_) => length.checked_add_signed(index),
    }
}

/// # Safety
///
/// `element` must point to a value of this kind.
#[inline]
unsafe fn read(kind: Kind, element: *const u8) -> f64 {
    // SAFETY: the caller's promise. NumPy does not promise alignment.
    unsafe {
        match kind {
            Kind::F32 => element.cast::<f32>().read_unaligned().into(),
            Kind::F64 => element.cast::<f64>().read_unaligned(),
            Kind::I8 => element.cast::<i8>().read().into(),
            Kind::I16 => element.cast::<i16>().read_unaligned().into(),
            Kind::I32 => element.cast::<i32>().read_unaligned().into(),
            Kind::I64 => element.cast::<i64>().read_unaligned() as f64,
            Kind::U8 => element.read().into(),
            Kind::U16 => element.cast::<u16>().read_unaligned().into(),
            Kind::U32 => element.cast::<u32>().read_unaligned().into(),
            Kind::U64 => element.cast::<u64>().read_unaligned() as f64,
        }
    }
}
