//! The result of an engine, before minimization.

use crate::analysis::verify::CoverageCertificate;
use crate::generate::settings::Engine;
use crate::problem::TestAssignment;

pub struct InitialSuite {
    pub tests: Vec<TestAssignment>,
    pub engine: Engine,
    pub certificate: Option<CoverageCertificate>,
}
