//! Scalar FIPOG, which processes one tuple at a time: the reference for mFIPOG's sizes and speed.

use itertools::Itertools;

type PartialRow = Vec<Option<usize>>;

/// Returns a covering array for `levels`, which must be descending. `None` is a don't-care cell.
pub fn construct_with_fipog(levels: &[usize], strength: usize) -> Vec<PartialRow> {
    let first = levels[..strength].iter().map(|&level| (0..level).map(Some));
    let widen = |row: &mut PartialRow| row.resize(levels.len(), None);
    let mut rows = first.multi_cartesian_product().update(widen).collect_vec();
    for (column, &level) in levels.iter().enumerate().skip(strength) {
        let sets = (0..column).combinations(strength - 1).collect_vec();
        let size = |set: &Vec<usize>| set.iter().map(|&old| levels[old]).product::<usize>() * level;
        let mut uncovered = sets.iter().map(|set| vec![true; size(set)]).collect_vec();
        // The offset of a row's tuples in each column set whose cells are all assigned.
        let starts = |row: &PartialRow| {
            let start = |set: &Vec<usize>| {
                set.iter().try_fold(0, |number, &old| Some(number * levels[old] + row[old]?))
            };
            let starts = sets.iter().map(start).enumerate();
            starts.filter_map(|(set, start)| Some((set, start? * level))).collect_vec()
        };

        let mut previous = 0;
        for row in &mut rows {
            let (starts, mut gains) = (starts(row), vec![0; level]);
            for &(set, start) in &starts {
                let tuples = gains.iter_mut().zip(&uncovered[set][start..]);
                tuples.for_each(|(gain, &is_uncovered)| *gain += usize::from(is_uncovered));
            }
            let rotation = (1..=level).rev().map(|step| (previous + step) % level);
            if let Some(best) =
                rotation.max_by_key(|&value| gains[value]).filter(|&value| gains[value] > 0)
            {
                (row[column], previous) = (Some(best), best);
                starts.iter().for_each(|&(set, start)| uncovered[set][start + best] = false);
            }
        }

        let mut partial = rows.iter().positions(|row| row[..=column].contains(&None)).collect_vec();
        for (number, set) in sets.iter().enumerate() {
            for tuple in 0..uncovered[number].len() {
                if !uncovered[number][tuple] {
                    continue;
                }
                let digit = |rest: &mut usize, &index: &usize| {
                    Some((index, std::mem::replace(rest, *rest / levels[index]) % levels[index]))
                };
                let cells = set.iter().chain([&column]).rev().scan(tuple, digit).collect_vec();
                let fits = |&row: &usize| {
                    cells.iter().all(|&(index, value)| {
                        rows[row][index].is_none_or(|assigned| assigned == value)
                    })
                };
                let row = partial.iter().copied().find(fits).unwrap_or(rows.len());
                if row == rows.len() {
                    rows.push(vec![None; levels.len()]);
                    partial.push(row);
                }
                cells.iter().for_each(|&(index, value)| rows[row][index] = Some(value));
                for (set, start) in starts(&rows[row]) {
                    uncovered[set][start + tuple % level] = false;
                }
            }
        }
    }
    rows
}
