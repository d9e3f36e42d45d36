//! Constructs a suite, and reads, summarises or serialises its tests.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use super::coverage::Coverage;
use super::masking::construct_with_masked_seed_tests;
use super::summary::{MAX_LISTED_NAMES, format_name_list};
use super::test_values::Test;
use crate::analysis::validation;
use crate::api::model::Model;
use crate::base::budget::run_api_call;
use crate::base::error::{Error, Result, require_positive};
use crate::base::formatting::format_count;
use crate::base::limits::COVERAGE_INDEX;
use crate::generate::construct::Construction;
use crate::generate::settings::{Engine, Monitor, SeedTest, Settings};
use crate::output::suite::{self, RowMetadata, SuiteDialect, SuiteFormat, xlsx};
use crate::problem::TestResult;

/// A constructed and verified suite. It holds a handle to its model, so it borrows nothing.
pub struct Suite {
    model: Model,
    construction: Construction,
    seed_test_count: usize,
    max_tests: Option<usize>,
    row_metadata: Vec<RowMetadata>,
    extra_headers: Vec<String>,
    /// The sheet that the seed tests came from, if the suite replaces its workbook.
    pub(super) overwritten_sheet_name: Option<String>,
}

/// A suite with a dialect that is known to represent it, so that writing can fail only on I/O.
pub struct SuiteSerializer<'a> {
    suite: &'a Suite,
    dialect: SuiteDialect,
    /// The whole output, for a format that is not written row by row.
    content: Option<Vec<u8>>,
}

impl Model {
    /// Constructs a suite and verifies it. The suite can be incomplete after a stop, with
    /// [`Settings::max_tests`], or if an entity is undecided; see [`Suite::coverage`].
    pub fn construct(&self, settings: &Settings, monitor: &Monitor) -> Result<Suite> {
        Suite::construct(self.clone(), Vec::new(), Vec::new(), settings, monitor)
    }

    /// Returns whether the model comes from a Cargo manifest, so that each test has
    /// [`Test::features`].
    pub fn has_cargo_features(&self) -> bool {
        !self.cargo_features.is_empty()
    }

    /// Returns an error if `dialect` cannot represent this model's option names. Writing a suite
    /// makes the same check; this one avoids a wasted search.
    pub fn check_suite_format(&self, dialect: impl Into<SuiteDialect>) -> Result<()> {
        let format = dialect.into().format;
        if format == SuiteFormat::Features && !self.has_cargo_features() {
            return Err(Error::new("the features format needs a model from a Cargo manifest")
                .help("choose another format"));
        }
        format.check_names(&self.problem.layout, &self.spellings)
    }
}

impl Suite {
    /// Constructs a suite that starts with `seed_rows`. `extra_headers` names their extra columns.
    pub(super) fn construct(
        model: Model,
        seed_rows: Vec<(SeedTest, RowMetadata)>,
        extra_headers: Vec<String>,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<Self> {
        run_api_call(|| {
            require_positive("`index`", Some(settings.index))?;
            if settings.index > COVERAGE_INDEX {
                let message =
                    format!("`index` is {}, but the limit is {COVERAGE_INDEX}", settings.index);
                return Err(Error::new(message));
            }
            require_positive("`max_tests`", settings.max_tests)?;
            require_positive("`max_entities`", settings.max_entities)?;
            require_positive("`coverage_max_entities`", settings.coverage_max_entities)?;
            let (mut seed_tests, row_metadata): (Vec<_>, Vec<_>) = seed_rows.into_iter().unzip();
            seed_tests.extend(validation::collect_required_tests(&model, &seed_tests)?);
            let (seed_test_count, max_tests) = (seed_tests.len(), settings.max_tests);
            let settings =
                Settings { seed_tests, weights: model.build_feature_weights(), ..settings.clone() };
            let construction =
                construct_with_masked_seed_tests(&model, settings, &row_metadata, monitor)?;
            Ok(Self {
                model,
                construction,
                seed_test_count,
                max_tests,
                row_metadata,
                extra_headers,
                overwritten_sheet_name: None,
            })
        })
    }

    /// Returns the model that the suite was constructed for.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the seed tests, and then the others in order of decreasing coverage gain. A value
    /// that has aliases appears under its first name.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Test> {
        (0..self.construction.tests.len()).map(|index| self.get_test(index).expect("in range"))
    }

    /// Returns the test at the zero-based `index`, or `None` if that is out of range.
    pub fn get_test(&self, index: usize) -> Option<Test> {
        let free_columns =
            self.construction.dont_care_columns.get(index).map_or(&[][..], Vec::as_slice);
        let test = Test::new(&self.model, self.construction.tests.get(index)?, free_columns);
        Some(match self.row_metadata.get(index) {
            Some(metadata) => test.with_metadata(metadata),
            None => test,
        })
    }

    /// Returns the result that the extended suite's file gave the test at the zero-based `index`.
    pub fn get_result(&self, index: usize) -> Option<TestResult> {
        self.row_metadata.get(index)?.result
    }

    /// Returns the number of leading tests that come from an extended suite or that the model
    /// requires.
    pub fn seed_test_count(&self) -> usize {
        self.seed_test_count
    }

    /// Returns the result of the built-in verification.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(&self.model, &self.construction.coverage)
    }

    /// Returns a proved lower bound on the size of a complete suite with the same seed tests.
    pub fn lower_bound(&self) -> usize {
        self.construction.lower_bound
    }

    /// Returns whether the suite is complete and its size equals the lower bound.
    pub fn is_optimal(&self) -> bool {
        self.construction.coverage.is_complete()
            && self.construction.tests.len() <= self.lower_bound().max(self.seed_test_count)
    }

    /// Returns whether the suite is complete or has as many tests as [`Settings::max_tests`]
    /// allows.
    pub fn satisfies_settings(&self) -> bool {
        self.construction.coverage.is_complete()
            || self.max_tests.is_some_and(|max_tests| self.construction.tests.len() >= max_tests)
    }

    /// Returns whether a stop or the deadline ended the search for don't-care cells early.
    pub fn is_dont_care_truncated(&self) -> bool {
        self.construction.is_dont_care_truncated
    }

    /// Returns the engine that constructed the initial suite, which is never [`Engine::Auto`].
    pub fn get_engine(&self) -> Engine {
        self.construction.engine
    }

    /// Returns the time that the built-in verification took.
    pub fn get_verification_time(&self) -> Duration {
        self.construction.check_time
    }

    /// Returns each value that no valid test of the model has, as `option=value`.
    pub fn find_dead_values(&self) -> Vec<String> {
        let features = self.model.find_dead_values(&self.construction.tests);
        if features.is_empty() {
            // Building a describer indexes every value of the model.
            return Vec::new();
        }
        let describer = self.model.create_explainer().describer;
        features.into_iter().map(|feature| describer.format_value(feature)).collect()
    }

    /// Returns the name of each test case that can run in no valid test of the model.
    pub fn find_dead_test_cases(&self) -> Vec<String> {
        self.model
            .find_dead_test_cases(&self.construction.tests)
            .iter()
            .map(|name| name.text())
            .collect()
    }

    /// Returns the lines that `ucit construct` prints to standard error.
    pub fn format_summary(&self) -> Vec<String> {
        let mut lines = vec![self.format_size()];
        let masked_count = self.row_metadata.iter().filter(|row| row.is_masked()).count();
        if masked_count > 0 {
            let tests = format_count(masked_count, "kept test");
            lines.push(format!("{tests} did not pass, so the coverage counts only the others"));
        }
        lines.extend(self.coverage().format_summary());
        let undecided = &self.construction.coverage.undecided;
        if !undecided.is_empty() {
            let describer = self.model.create_explainer().describer;
            let names: Vec<_> = undecided
                .iter()
                .take(MAX_LISTED_NAMES)
                .map(|entity| describer.format_entity(entity))
                .collect();
            let suffix =
                if undecided.len() > names.len() { "; `ucit verify` lists more" } else { "" };
            lines.push(format!("undecided: {}{suffix}", names.join("; ")));
        }
        for (names, noun, verb) in [
            (self.find_dead_values(), "value", "appear"),
            (self.find_dead_test_cases(), "test case", "run"),
        ] {
            if !names.is_empty() {
                let (subject, names) = (format_count(names.len(), noun), format_name_list(&names));
                lines.push(format!("{subject} can never {verb}: {names}"));
            }
        }
        if let Some(name) = &self.overwritten_sheet_name {
            lines.push(format!("rewrote the sheet `{name}` with text cells; layout such as column widths and borders is reset"));
        }
        if self.is_dont_care_truncated() {
            lines.push(
                "--dont-care stopped early: every `*` is valid, but more cells may be free"
                    .to_owned(),
            );
        }
        lines
    }

    /// Writes the same bytes as `ucit construct --format`. `dialect` can be a
    /// [`SuiteFormat`](crate::SuiteFormat).
    pub fn write(&self, dialect: impl Into<SuiteDialect>, mut writer: impl Write) -> Result<()> {
        let result = self.to_serializer(dialect)?.write(&mut writer).and_then(|()| writer.flush());
        result.map_err(|cause| Error::new(format!("cannot write the suite: {cause}")))
    }

    /// Returns the text that [`Self::write`] writes. A binary format is an error.
    pub fn to_text(&self, dialect: impl Into<SuiteDialect>) -> Result<String> {
        let (dialect, mut bytes) = (dialect.into(), Vec::new());
        if dialect.format == SuiteFormat::Xlsx {
            return Err(Error::new("the xlsx format is binary, so it has no text"));
        }
        self.write(dialect, &mut bytes)?;
        Ok(String::from_utf8(bytes).expect("every text format is UTF-8"))
    }

    /// Checks that `dialect` can represent the suite, before the caller opens a destination.
    pub fn to_serializer(&self, dialect: impl Into<SuiteDialect>) -> Result<SuiteSerializer<'_>> {
        let dialect = dialect.into();
        self.model.check_suite_format(dialect)?;
        dialect.format.check_test_count(self.construction.tests.len())?;
        let content = match dialect.format {
            SuiteFormat::Features => {
                let lines =
                    self.tests().map(|test| test.features.unwrap_or_default().join(",") + "\n");
                Some(lines.collect::<String>().into_bytes())
            }
            SuiteFormat::Xlsx => Some(self.build_workbook()?),
            _ => None,
        };
        Ok(SuiteSerializer { suite: self, dialect, content })
    }

    fn build_workbook(&self) -> Result<Vec<u8>> {
        let option_count = self.model.spellings.headers.len();
        xlsx::check_sheet_size(self.construction.tests.len(), option_count)?;
        let csv = self.to_text(SuiteFormat::Csv)?;
        xlsx::build_workbook(csv.as_bytes(), option_count, self.overwritten_sheet_name.as_deref())
    }

    fn format_size(&self) -> String {
        let (test_count, bound) = (self.construction.tests.len(), self.lower_bound());
        let mut size = format_count(test_count, "test");
        if let seed_count @ 1.. = self.seed_test_count {
            size += &format!(": {seed_count} kept and {} added", test_count - seed_count);
        }
        if self.is_optimal() {
            format!("{size} (optimal)")
        } else if self.construction.coverage.is_complete() {
            format!("{size} (at least {bound} {} needed)", if bound == 1 { "is" } else { "are" })
        } else if bound > test_count {
            format!("{size} (full coverage needs at least {bound})")
        } else {
            size
        }
    }
}

impl fmt::Debug for Suite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.tests()).finish()
    }
}

impl SuiteSerializer<'_> {
    /// Writes the suite to `writer`, without flushing it.
    pub fn write(&self, writer: &mut dyn Write) -> io::Result<()> {
        if let Some(content) = &self.content {
            return writer.write_all(content);
        }
        let Suite { model, construction, row_metadata, extra_headers, .. } = self.suite;
        let table = suite::SuiteOutput {
            free_columns: &construction.dont_care_columns,
            row_metadata,
            extra_headers,
            has_results: row_metadata.iter().any(|row| row.result.is_some()),
            entities: construction.coverage.sum_counts(),
            lower_bound: construction.lower_bound,
            ..suite::SuiteOutput::new(&model.problem, &model.spellings, &construction.tests)
        };
        table.write(self.dialect, writer)
    }
}
