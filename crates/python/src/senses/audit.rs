//! Audits and their rows.

use iga_senses::Gate;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::instruments::Instruments;
use super::raise;

/// The fields of Python's `Gate`.
#[derive(Clone, Copy, FromPyObject)]
pub(super) struct GateFields {
    correlation: f64,
    error: f64,
    exact: f64,
}

impl From<GateFields> for Gate {
    fn from(
        GateFields {
            correlation,
            error,
            exact,
        }: GateFields,
    ) -> Self {
        Self {
            correlation,
            error,
            exact,
        }
    }
}

/// One head's row of an audit.
#[pyclass(frozen, get_all, module = "iga._core.senses")]
pub(super) struct Finding {
    /// "calibrated" or "slow".
    method: String,
    /// The steps over which the sense forgot itself in the fitting walk.
    timescale: Option<f64>,
    /// Frames compared.
    frames: usize,
    /// The least true value. The audit says nothing of lower ones.
    low: f64,
    /// The greatest true value. The audit says nothing of higher ones.
    high: f64,
    /// Pearson's correlation, unless the truth or the reading never varied.
    correlation: Option<f64>,
    /// The root-mean-square error in standard deviations of the truth, if that varied.
    error: Option<f64>,
    /// The share of frames read exactly, if the sense is whole.
    exact: Option<f64>,
    /// Why the head failed, or None if it passed.
    fault: Option<String>,
}

impl From<&iga_senses::Finding> for Finding {
    fn from(finding: &iga_senses::Finding) -> Self {
        let iga_senses::Figures {
            frames,
            low,
            high,
            correlation,
            error,
            exact,
        } = finding.figures();
        Self {
            method: finding.method().to_string(),
            timescale: finding.timescale(),
            frames,
            low,
            high,
            correlation,
            error,
            exact,
            fault: finding.fault().map(|fault| fault.to_string()),
        }
    }
}

/// Heads with their verdicts. It prints as a table.
#[pyclass(frozen, module = "iga._core.senses")]
pub(super) struct Audit(pub iga_senses::Audit);

#[pymethods]
impl Audit {
    /// Each head's row, by name.
    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let findings = PyDict::new(py);
        for finding in self.0.findings() {
            findings.set_item(finding.name(), Finding::from(finding))?;
        }
        Ok(findings)
    }

    /// The names of the heads that passed.
    #[getter]
    fn passed(&self) -> Vec<&str> {
        self.0.passed()
    }

    /// Turn the named heads, or all, into instruments. Raises `AuditError` if any of them failed.
    #[pyo3(signature = (names=None))]
    fn freeze(&self, names: Option<Vec<String>>) -> PyResult<Instruments> {
        let frozen = match names {
            Some(names) => self.0.select(&names).and_then(|audit| audit.freeze()),
            None => self.0.freeze(),
        };
        frozen.map(Instruments).map_err(raise)
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }
}
