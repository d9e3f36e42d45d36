//! Sampling methods and special names that the generators share.

use fastrand::Rng;
use itertools::Itertools;

/// Names that need escaping in some format, or that a lenient parser could confuse.
#[rustfmt::skip]
pub const SPECIAL_NAMES: [&str; 44] = [
    "=1+1", "'=1+1", "@home", "-O2", "-3", "+x", "*", "'*", "'", " pad ", "a,b", "a, b", "a;b",
    "say \"hi\"", "\"q", "two\nlines", "a|b", "a│b", "&#124;", "<b>_x_</b>", "日本語", "A", "a",
    "3.1", "3.10", "007", "7", "back\\slash", "[v]", "[]", "a→b", "a -> b", "─x→", "#", "## x ##",
    "% no", "{}", "null", "id", "@runs", "tab\there", "---", "é", "e\u{301}",
];

pub trait SamplingExt {
    fn is_one_in(&mut self, count: usize) -> bool;
    fn choose<T: Copy>(&mut self, items: &[T]) -> T;
    /// Returns `count` distinct elements of `items`, or all if there are fewer, in random order.
    fn sample<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T>;

    fn permute<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        self.sample(items, usize::MAX)
    }

    fn sample_names(&mut self, names: &[&str], count: usize) -> Vec<String> {
        self.sample(names.iter().map(|&name| name.to_owned()), count)
    }
}

impl SamplingExt for Rng {
    fn is_one_in(&mut self, count: usize) -> bool {
        self.usize(..count) == 0
    }

    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.usize(..items.len())]
    }

    fn sample<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items = items.into_iter().collect_vec();
        self.shuffle(&mut items);
        items.truncate(count);
        items
    }
}
