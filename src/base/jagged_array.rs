//! A sequence of short lists stored in one allocation.

use std::ops::{Index, IndexMut};

#[derive(Debug, Clone)]
pub struct JaggedArray<T> {
    items: Vec<T>,
    /// The start offset of each list in `items`, followed by `items.len()`.
    bounds: Vec<usize>,
}

impl<T> JaggedArray<T> {
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len());
    }

    pub fn truncate(&mut self, list_count: usize) {
        self.bounds.truncate(list_count + 1);
        self.items.truncate(self.bounds[self.bounds.len() - 1]);
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }
}

impl<T: Copy + Default> JaggedArray<T> {
    /// Groups `(list_index, item)` pairs into `list_count` lists by counting sort. Calls `pairs`
    /// twice.
    pub fn from_pairs<I: Iterator<Item = (usize, T)>>(
        list_count: usize,
        pairs: impl Fn() -> I,
    ) -> Self {
        let mut bounds = vec![0; list_count + 2];
        pairs().for_each(|(list, _)| bounds[list + 2] += 1);
        (1..bounds.len()).for_each(|list| bounds[list] += bounds[list - 1]);
        let mut items = vec![T::default(); bounds[list_count + 1]];
        pairs().for_each(|(list, item)| {
            items[bounds[list + 1]] = item;
            bounds[list + 1] += 1;
        });
        bounds.pop();
        Self { items, bounds }
    }
}

impl<T> Default for JaggedArray<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T> Index<usize> for JaggedArray<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list]..self.bounds[list + 1]]
    }
}

impl<T> IndexMut<usize> for JaggedArray<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        &mut self.items[self.bounds[list]..self.bounds[list + 1]]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for JaggedArray<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut array = Self::default();
        lists.into_iter().for_each(|list| array.push(list));
        array
    }
}
