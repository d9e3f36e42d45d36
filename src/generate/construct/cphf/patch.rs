//! Completes a family that leaves a few column sets uncovered, with fewer tests than another block.
//!
//! Each block still covers a hyperplane of such a set's tuples. The remaining tuples are assigned
//! to don't-care cells and then to new rows, which mostly disjoint column sets can share.

use rustc_hash::FxHashMap;

use super::cells::{CellArray, DONT_CARE};
use super::field::FieldElement;

/// Modifies and extends `cells` to cover every tuple of the columns in `set`.
pub fn patch_column_set(cells: &mut CellArray, set: &[usize]) {
    let width = cells.levels.len();
    let levels: Vec<usize> = set.iter().map(|&column| cells.levels[column]).collect();
    let strides: Vec<usize> =
        (0..set.len()).map(|position| levels[..position].iter().product()).collect();
    let mut covered = vec![false; levels.iter().product()];
    // Indexed by don't-care count: each row's index, its don't-care mask, and its first compatible
    // tuple.
    let mut partial = vec![Vec::new(); set.len() + 1];
    for (row_index, row) in cells.values.chunks_exact(width).enumerate() {
        let (mut free, mut first) = (0u64, 0);
        for (position, (&column, stride)) in set.iter().zip(&strides).enumerate() {
            free |= u64::from(row[column] == DONT_CARE) << position;
            first += if row[column] == DONT_CARE { 0 } else { row[column] as usize * stride };
        }
        match free {
            0 => covered[first] = true,
            _ => partial[free.count_ones() as usize].push((row_index, free, first)),
        }
    }

    let write = |row: &mut [FieldElement], tuple: usize| {
        for (position, &column) in set.iter().enumerate() {
            row[column] = (tuple / strides[position] % levels[position]) as FieldElement;
        }
    };
    // Rows with the same assigned cells share a cursor into their compatible tuples.
    let mut cursors: FxHashMap<(u64, usize), usize> = FxHashMap::default();
    for (row_index, free, first) in partial.into_iter().flatten() {
        let free_positions = || (0..set.len()).filter(|position| free >> position & 1 == 1);
        let get_tuple = |count: usize| {
            let digit = |(tuple, rest): (usize, usize), position: usize| {
                (tuple + rest % levels[position] * strides[position], rest / levels[position])
            };
            free_positions().fold((first, count), digit).0
        };
        let cursor = cursors.entry((free, first)).or_default();
        let choices = free_positions().map(|position| levels[position]).product();
        *cursor = (*cursor..choices).find(|&count| !covered[get_tuple(count)]).unwrap_or(choices);
        if *cursor < choices {
            covered[get_tuple(*cursor)] = true;
            write(&mut cells.values[row_index * width..], get_tuple(*cursor));
        }
    }
    for tuple in (0..covered.len()).filter(|&tuple| !covered[tuple]) {
        let start = cells.values.len();
        cells.values.resize(start + width, DONT_CARE);
        write(&mut cells.values[start..], tuple);
    }
}
