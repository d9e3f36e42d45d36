//! The list of benchmark sections. To add one, define a `BenchmarkSection` and list it here.

mod arrays;
mod constrained;
mod criteria;
mod locate;
mod manifest;
mod paths;
mod product_lines;
mod running;
mod scaling;
mod speed;
mod thesis;
mod workflows;

use crate::section::BenchmarkSection;

pub const SECTIONS: &[BenchmarkSection] = &[
    speed::LIBRECA,
    speed::PEERS,
    speed::BASELINE,
    arrays::ARRAYS,
    constrained::CASA,
    constrained::FEATURES,
    product_lines::PRODUCT_LINES,
    product_lines::UVL,
    constrained::COMPETITION,
    constrained::MINIMIZER,
    thesis::THESIS,
    paths::PATHS,
    criteria::CRITERIA,
    manifest::MANIFEST,
    constrained::COUNTS,
    workflows::WORKFLOWS,
    scaling::SCALING,
    locate::LOCATE,
    running::RUNNING,
];
