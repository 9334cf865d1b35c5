//! What a call throws when it refuses.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub message: String,
    /// Of the recipe, from 1.
    pub line: Option<usize>,
    pub is_device_lost: bool,
}

impl Problem {
    pub fn new(message: impl ToString) -> Self {
        Self {
            message: message.to_string(),
            ..Self::default()
        }
    }
}

impl From<eddyline::Error> for Problem {
    fn from(error: eddyline::Error) -> Self {
        let eddyline::Error::Input {
            key,
            problem,
            place,
            ..
        } = error
        else {
            return Self::new(error);
        };
        let line = place.and_then(|place| place.rsplit_once(", line ")?.1.parse().ok());
        Self {
            line,
            ..Self::new(format!("{key}: {problem}"))
        }
    }
}

impl From<tsify::Error> for Problem {
    fn from(error: tsify::Error) -> Self {
        Self::new(error)
    }
}

impl From<Problem> for JsValue {
    fn from(problem: Problem) -> Self {
        Ts::from_rust(&problem).expect("a problem is JSON").into()
    }
}
