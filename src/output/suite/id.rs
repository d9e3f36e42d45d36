//! Test ids that depend only on the content of the test.
//!
//! Users store ids, so the hash is implemented here and must never change. It is a sum over the
//! parts of a test, so it does not depend on the order of options.

use super::display_names::DisplayNames;
use super::escape::DONT_CARE;
use super::list::ListKind;
use crate::problem::{Feature, Problem, TestAssignment};

pub struct TestIdHasher<'a> {
    problem: &'a Problem,
    lists: Vec<ListKind>,
    feature_hashes: Vec<u64>,
    dont_care_hashes: Vec<u64>,
}

impl<'a> TestIdHasher<'a> {
    pub fn new(problem: &'a Problem, spellings: &DisplayNames) -> Self {
        let feature_hashes = (0..problem.layout.count_values() as Feature).map(|feature| {
            let header = &spellings.headers[problem.layout.find_column_index(feature)];
            hash_texts([header, spellings.get_primary_name(feature)])
        });
        Self {
            problem,
            lists: ListKind::for_layout(&problem.layout),
            feature_hashes: feature_hashes.collect(),
            dont_care_hashes: spellings
                .headers
                .iter()
                .map(|header| hash_texts([header, DONT_CARE, ""]))
                .collect(),
        }
    }

    /// Returns eight hexadecimal digits. `free_columns` holds the sorted indices of the don't-care
    /// columns.
    pub fn compute_id(&self, test: &TestAssignment, free_columns: &[usize]) -> String {
        let mut sum = 0u64;
        for (index, column) in self.problem.layout.columns.iter().enumerate() {
            if free_columns.binary_search(&index).is_ok() {
                sum = sum.wrapping_add(self.dont_care_hashes[index]);
            } else if let Some(value) = column.find_value(test) {
                sum = sum.wrapping_add(self.feature_hashes[value as usize]);
            }
        }
        for list in &self.lists {
            let mut items = list.collect_items(self.problem, test);
            if matches!(list, ListKind::Runs | ListKind::Atoms) {
                items.sort_unstable();
            }
            if items.iter().any(|item| !item.is_empty()) {
                let name = ["", "", list.as_str()].into_iter();
                sum = sum.wrapping_add(hash_texts(name.chain(items.iter().map(String::as_str))));
            }
        }
        format!("{:08x}", sum >> 32)
    }
}

/// Computes FNV-1a over `texts`, each terminated by 0xff (invalid in UTF-8), and applies the
/// SplitMix64 finalizer.
fn hash_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let bytes = texts.into_iter().flat_map(|text| text.bytes().chain([0xff]));
    let mut state = bytes.fold(0xcbf2_9ce4_8422_2325, |state: u64, byte| {
        (state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}
