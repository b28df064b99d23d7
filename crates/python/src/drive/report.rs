//! Audits and events, as the fields of their Python records.

use iga_drive::{Audit, Drive, TRACE_LEN};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

/// The name under which a plain enum is saved.
fn word(value: impl Serialize) -> String {
    let name = serde_json::to_string(&value).expect("a plain enum always serialises");
    name.trim_matches('"').into()
}

pub(super) fn audit_fields<'py>(py: Python<'py>, audit: &Audit) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    for (name, count) in [
        ("steps", audit.steps),
        ("lives", audit.lives),
        ("open_lives", audit.open_lives),
        ("holds", audit.holds),
        ("recurrences", audit.recurrences),
        ("deaths", audit.deaths),
        ("assumed_deaths", audit.assumed_deaths),
        ("faults", audit.fault_count),
    ] {
        fields.set_item(name, count)?;
    }
    fields.set_item("verdict", word(audit.verdict()))?;
    fields.set_item("total_pay", audit.total_pay)?;
    fields.set_item("account", audit.to_string())?;
    Ok(fields)
}

pub(super) fn event_fields<'py>(
    py: Python<'py>,
    drive: &Drive,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let fields = |event: iga_drive::Event| {
        let fields = PyDict::new(py);
        let sentence = match drive.lanes() {
            1 => event.to_string(),
            _ => format!("environment {}, {event}", event.lane),
        };
        fields.set_item("kind", word(event.kind))?;
        fields.set_item("env", event.lane)?;
        fields.set_item("life", event.life)?;
        fields.set_item("step", event.step)?;
        fields.set_item("want", event.want)?;
        fields.set_item("sentence", sentence)?;
        Ok(fields)
    };
    drive.trace(TRACE_LEN).into_iter().map(fields).collect()
}
