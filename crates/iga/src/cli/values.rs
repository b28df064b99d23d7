//! Values as people type and read them.

use iga_experiments::Error;

const MAX_THREADS: usize = 1024;

/// A count such as `500000`, `500_000`, `500k`, `2.5M` or `1e6`.
pub(super) fn count(text: &str) -> Result<u64, String> {
    let plain = text.trim().replace('_', "").to_ascii_lowercase();
    let number = match plain.strip_suffix('k').or(plain.strip_suffix('m')) {
        Some(start) => format!("{start}e{}", if plain.ends_with('k') { 3 } else { 6 }),
        None => plain,
    };
    match number.parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && (1.0..=1e15).contains(&value) => Ok(value as u64),
        _ => Err("write a whole number from 1 up, such as 500000, 500k or 2.5M".into()),
    }
}

/// `NAME=VALUE`, where the value is TOML or else plain text.
pub(super) fn setting(text: &str) -> Result<(String, toml::Value), String> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let value = value.trim();
    Ok((
        name.trim().into(),
        value.parse().unwrap_or_else(|_| value.into()),
    ))
}

/// Runs `work` on a pool of `threads`, or of one a core.
pub(super) fn on_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    if let Some(count) = threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
        return Err(Error::Refused(format!(
            "--threads is {count}, but must be from 1 to {MAX_THREADS}"
        )));
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build();
    Ok(pool
        .map_err(|cause| Error::Refused(format!("cannot start threads: {cause}")))?
        .install(work))
}

/// A path or name as it must be typed in a shell.
pub(super) fn shell_word(text: &str) -> String {
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "-_./:".contains(c))
    {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A file to write. Its ending must say what it is, so that a slip cannot replace something else.
pub(super) fn file_ending(
    ending: &'static str,
) -> impl Fn(&str) -> Result<std::path::PathBuf, String> + Clone {
    move |text| {
        let path = std::path::PathBuf::from(text);
        match path.extension() {
            Some(found) if found.eq_ignore_ascii_case(ending) => Ok(path),
            _ => Err(format!("the name must end in .{ending}")),
        }
    }
}
