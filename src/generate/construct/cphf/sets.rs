//! Ranks the sets of t columns, and enumerates those that contain a given column.

use std::ops::Range;

pub struct ColumnSets {
    pub column_count: usize,
    pub size: usize,
    /// `binomials[d][c]` is c choose d. A set's rank is the sum of these entries over its members.
    binomials: Vec<Vec<usize>>,
}

/// The sets that contain the fixed column and differ only in the smallest of their other columns.
pub struct ColumnSetGroup<'a> {
    /// The ranks of the sets in which that smallest column is below the fixed column, starting with
    /// column 0.
    pub contiguous: Range<usize>,
    /// The values of that smallest column that are above the fixed column.
    scattered: Range<usize>,
    scattered_base: usize,
    pairs: &'a [usize],
}

impl ColumnSets {
    pub fn new(column_count: usize, size: usize) -> Self {
        let mut binomials = vec![vec![1usize; column_count + 1]];
        for smaller_size in 0..size {
            let sums = binomials[smaller_size].iter().scan(0usize, |sum, &count| {
                Some(std::mem::replace(sum, sum.saturating_add(count)))
            });
            binomials.push(sums.collect());
        }
        Self { column_count, size, binomials }
    }

    pub fn count(&self) -> usize {
        self.binomials[self.size][self.column_count]
    }

    /// Returns the number of sets that contain a given column.
    pub fn count_per_column(&self) -> usize {
        self.binomials[self.size - 1][self.column_count - 1]
    }

    /// Returns the columns of the set with this `rank`, descending.
    pub fn iter_members(&self, mut rank: usize) -> impl Iterator<Item = usize> {
        self.binomials[1..].iter().rev().map(move |binomials| {
            let column = binomials.partition_point(|&first| first <= rank) - 1;
            rank -= binomials[column];
            column
        })
    }

    /// Enumerates the sets that consist of `column` and columns below `end`, choosing the others in
    /// descending order. Calls `visit` with the depth and column of each choice but the last, and
    /// with the group of sets for the second-to-last choice.
    #[inline(always)]
    pub fn for_each_containing(
        &self,
        column: usize,
        end: usize,
        mut visit: impl FnMut(usize, usize, Option<ColumnSetGroup>),
    ) {
        // Each stack entry has the remaining choices, the partial rank, and whether that rank
        // includes `column`.
        let choices = |depth: usize, end: usize| {
            let below = self.size - 2 - depth;
            below + usize::from(column <= below)..end
        };
        let mut stack = vec![(choices(0, end), 0, false)];
        while let Some((remaining, rank, includes_column)) = stack.last_mut() {
            let Some(other) = remaining.find(|&other| other != column) else {
                stack.pop();
                continue;
            };
            let (mut rank, includes_column) = (*rank, *includes_column);
            let depth = stack.len() - 1;
            let mut position = self.size - depth - usize::from(includes_column);
            if other < column && !includes_column {
                rank += self.binomials[position][column];
                position -= 1;
            }
            rank += self.binomials[position][other];
            if depth + 3 < self.size {
                visit(depth, other, None);
                stack.push((choices(depth + 1, other), rank, other < column));
                continue;
            }
            let pairs = &self.binomials[2];
            let start = rank + if other < column { 0 } else { pairs[column] };
            let (contiguous, scattered) = (start..start + other.min(column), column + 1..other);
            visit(
                depth,
                other,
                Some(ColumnSetGroup {
                    contiguous,
                    scattered,
                    scattered_base: rank + column,
                    pairs,
                }),
            );
        }
    }
}

impl ColumnSetGroup<'_> {
    /// Returns the smallest other column and the rank of each set that is not in `contiguous`.
    #[inline]
    pub fn iter_scattered_sets(&self) -> impl Iterator<Item = (usize, usize)> {
        self.scattered
            .clone()
            .map(|smallest| (smallest, self.scattered_base + self.pairs[smallest]))
    }
}
