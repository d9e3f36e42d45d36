//! Seeded random models with planted causes, which are evaluated by enumerating every valid test.
//!
//! The benchmark shares this file.

use itertools::Itertools;
use ucit::{
    Cause, LocateOptions, LocateReport, Locator, Model, Monitor, Options, Result, Settings, Test,
    TestResult,
};

/// Pairs of an option index and a value.
type Combination = Vec<(usize, usize)>;

/// The maximum number of tests of a model, before its constraints.
const MAX_ROW_COUNT: usize = 6_000;

pub struct PlantedModel {
    pub text: String,
    pub strength: usize,
    pub causes: Vec<Combination>,
    valid_rows: Vec<Vec<usize>>,
}

/// The comparison of reported causes with planted ones. Two combinations match if the same valid
/// tests contain them.
#[derive(Debug, Clone, Copy, Default)]
pub struct LocateScore {
    pub planted_count: usize,
    pub reported_count: usize,
    pub matched_count: usize,
    pub confirmed_count: usize,
    /// The confirmed causes that match no planted one.
    pub false_confirmed_count: usize,
    pub run_count: usize,
}

impl PlantedModel {
    /// Generates a model with constraints, and 1 to 4 causes of 1 to t values, for t of 2 or 3.
    /// Draws again until each cause is minimal and has a test without another cause, since no
    /// results could identify it otherwise.
    pub fn generate(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (strength, cause_count) = (random.usize(2..=3), random.usize(1..=4));
        let mut candidates =
            std::iter::repeat_with(|| Self::draw(strength, cause_count, &mut random));
        candidates.find(Self::is_identifiable).expect("the iterator is infinite")
    }

    pub fn load_model(&self) -> Result<Model> {
        let options = Options { strength: Some(self.strength), ..Options::default() };
        Model::parse("planted.ucit", &self.text, &options)
    }

    pub fn run_test(&self, test: &Test) -> TestResult {
        let row = test.options.iter().map(|(_, value)| parse_index(value)).collect_vec();
        assert!(
            self.valid_rows.binary_search(&row).is_ok(),
            "invalid test {row:?} of\n{}",
            self.text
        );
        if self.is_failing(&row) { TestResult::Fail } else { TestResult::Pass }
    }

    /// Adds the comparison of `report` with the planted causes to `score`.
    pub fn score_report(&self, report: &LocateReport, score: &mut LocateScore) {
        let planted = self.causes.iter().map(|cause| self.list_rows(cause)).collect_vec();
        let is_planted = |cause: &&Cause| {
            let pairs = cause
                .options
                .iter()
                .map(|(option, value)| (parse_index(option), parse_index(value)));
            planted.contains(&self.list_rows(&pairs.collect_vec()))
        };
        let confirmed = || report.causes.iter().filter(|cause| cause.is_confirmed);
        score.planted_count += planted.len();
        score.reported_count += report.causes.len();
        score.matched_count += report.causes.iter().filter(is_planted).count();
        score.confirmed_count += confirmed().count();
        score.false_confirmed_count += confirmed().filter(|cause| !is_planted(cause)).count();
        score.run_count += report.run_count;
    }

    fn draw(strength: usize, cause_count: usize, random: &mut fastrand::Rng) -> Self {
        let mut levels =
            (0..random.usize(5..=12)).map(|_| [2, 2, 3, 4][random.usize(..4)]).collect_vec();
        while levels.iter().product::<usize>() > MAX_ROW_COUNT {
            levels.pop();
        }
        let draw_combination = |size: usize, random: &mut fastrand::Rng| -> Combination {
            let options = random.choose_multiple(0..levels.len(), size).into_iter().sorted();
            options.map(|option| (option, random.usize(..levels[option]))).collect()
        };
        let mut forbidden = (0..random.usize(1..=4))
            .map(|_| draw_combination(random.usize(2..=3), random))
            .collect_vec();
        // One model in four ties two values together.
        if let [first, second] = draw_combination(2, random)[..]
            && random.usize(..4) == 0
        {
            for (premise, (option, value)) in [(first, second), (second, first)] {
                let other_values = (0..levels[option]).filter(|&other| other != value);
                forbidden.extend(other_values.map(|other| vec![premise, (option, other)]));
            }
        }
        let causes = (0..cause_count)
            .map(|_| draw_combination(random.usize(1..=strength), random))
            .collect();
        let declarations = levels.iter().enumerate().map(|(option, &level)| {
            format!(
                "option(p{option}, ({})).\n",
                (0..level).map(|value| format!("v{value}")).join("; ")
            )
        });
        let constraints = forbidden.iter().map(|combination| {
            let mut atoms =
                combination.iter().map(|(option, value)| format!("option(p{option}, v{value})"));
            format!(":- {}.\n", atoms.join(", "))
        });
        let rows = levels.iter().map(|&level| 0..level).multi_cartesian_product();
        let valid_rows = rows.filter(|row| {
            !forbidden.iter().any(|combination| contains_combination(row, combination))
        });
        Self {
            text: declarations.chain(constraints).collect(),
            strength,
            causes,
            valid_rows: valid_rows.collect(),
        }
    }

    fn is_identifiable(&self) -> bool {
        let has_passing_row = |rows: &[&Vec<usize>]| rows.iter().any(|row| !self.is_failing(row));
        self.causes.iter().all(|cause| {
            let rows = self.list_rows(cause);
            let is_private = |row: &&Vec<usize>| {
                self.causes.iter().filter(|other| contains_combination(row, other)).count() == 1
            };
            let mut subsets = cause
                .iter()
                .copied()
                .combinations(cause.len() - 1)
                .map(|subset| self.list_rows(&subset));
            rows.iter().any(is_private) && subsets.all(|subset_rows| has_passing_row(&subset_rows))
        })
    }

    fn is_failing(&self, row: &[usize]) -> bool {
        self.causes.iter().any(|cause| contains_combination(row, cause))
    }

    fn list_rows(&self, combination: &[(usize, usize)]) -> Vec<&Vec<usize>> {
        self.valid_rows.iter().filter(|row| contains_combination(row, combination)).collect()
    }
}

/// Constructs a suite for `model`, and returns a locator that starts from it.
pub fn create_locator(model: &Model, settings: &Settings, retries: usize) -> Result<Locator> {
    let mut options = LocateOptions::default();
    (options.seed, options.retries) = (settings.seed, retries);
    Locator::new(model, model.construct(settings, &Monitor::default())?.tests().collect(), &options)
}

/// Returns the opposite of `result` with a probability of 2%.
pub fn add_noise(result: TestResult, random: &mut fastrand::Rng) -> TestResult {
    match (result, random.usize(..50)) {
        (TestResult::Pass, 0) => TestResult::Fail,
        (TestResult::Fail, 0) => TestResult::Pass,
        _ => result,
    }
}

fn contains_combination(row: &[usize], combination: &[(usize, usize)]) -> bool {
    combination.iter().all(|&(option, value)| row[option] == value)
}

/// Returns the number in a name such as `p3` or `v0`.
fn parse_index(name: &str) -> usize {
    name[1..].parse().expect("the generator chose the name")
}
