//! Keeps two processes from working in one folder.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::Error;

/// Holds a folder until it is dropped or the process dies.
#[derive(Debug)]
pub(crate) struct Lock(File);

impl Lock {
    /// Takes `folder`, or fails with `refusal` if another has it.
    pub fn take(folder: &Path, refusal: &'static str) -> Result<Self, Error> {
        let path = folder.join(".lock");
        let file = File::create(&path).map_err(|cause| Error::at(&path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => Err(Error::at(folder, refusal)),
            Err(cause) => Err(Error::at(&path, cause)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that was forked meanwhile shares the lock.
        self.0.unlock().ok();
    }
}
