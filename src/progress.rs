//! Reporting on long work.

use crate::Result;

/// Is told how much of a long run is done, from 0 to 1, and may stop it.
pub(crate) type Progress<'a> = &'a mut dyn FnMut(f64) -> Result<()>;
