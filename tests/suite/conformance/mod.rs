//! Runs the binary on external cases with known expected results. `UCIT_CASES` names the directory
//! that contains `cases/`, `models/` and `records/`.

mod case;
mod product_lines;
mod published;
#[path = "../../../benches/benchmark/records.rs"]
mod records;
mod regressions;
mod released;
#[path = "../../../benches/benchmark/xterm.rs"]
mod xterm;
