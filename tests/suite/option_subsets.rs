//! Tests tuples over a subset of the options, which the array engines must accept.

use itertools::Itertools;

use crate::support::TestDirectory;

/// `hidden` and `extra` lie between the options of the subset.
const OPTIONS: &str = "option(hidden, (p; q)). option(a, 1..3). option(extra, (x; y; z)).
    option(b, 4..6). option(c, 7..9). ## configs.t_tuple $<t: 2, options: [a, b, c]>$ ##";

/// Returns the rows of the suite, after checking its header and verifying it.
fn construct_rows(
    directory: &TestDirectory,
    model: &str,
    flags: &str,
    header: &str,
) -> Vec<Vec<String>> {
    directory.capture_stdout(&format!("ucit construct {model} {flags} -o suite.csv"));
    directory.capture_stdout(&format!("ucit verify {model} suite.csv"));
    directory.capture_stdout(&format!("ucit report {model} suite.csv -o report.html"));
    let suite = directory.read_file("suite.csv");
    assert_eq!(suite.lines().next(), Some(header));
    suite.lines().skip(1).map(|row| row.split(',').map(str::to_owned).collect()).collect()
}

fn count_pairs(rows: &[Vec<String>], columns: &[usize]) -> usize {
    let count = |[&first, &second]: [&usize; 2]| {
        rows.iter().map(|row| (&row[first], &row[second])).unique().count()
    };
    columns.iter().array_combinations().map(count).sum()
}

#[test]
fn every_engine_covers_an_unconstrained_subset() {
    let directory = TestDirectory::with_file("m.ucit", OPTIONS);
    for engine in ["auto", "mfipog", "cphf", "greedy", "asp"] {
        let flags = format!("--engine {engine}");
        let rows = construct_rows(&directory, "m.ucit", &flags, "hidden,a,extra,b,c");
        assert_eq!(count_pairs(&rows, &[1, 3, 4]), 27, "{engine}");
        assert!(rows.iter().all(|row| "pq".contains(&row[0]) && "xyz".contains(&row[2])));
    }
}

#[test]
fn options_outside_the_subset_still_constrain() {
    let rules = ":- option(a, 1), option(hidden, p). :- option(b, 4), option(hidden, q).";
    let directory = TestDirectory::with_file("m.ucit", format!("{OPTIONS}\n{rules}"));
    directory.write_file("seed.csv", "hidden,a,extra,b,c\np,2,z,4,9\n");
    for flags in ["--fast", "", "--index 2", "--extend seed.csv"] {
        let flags = format!("--engine mfipog {flags}");
        let rows = construct_rows(&directory, "m.ucit", &flags, "hidden,a,extra,b,c");
        assert_eq!(count_pairs(&rows, &[1, 3, 4]), 26, "{flags}");
        assert!(rows.iter().all(|row| row[1] != "1" || row[0] == "q"), "{flags}");
    }
}

#[test]
fn a_subset_does_not_change_how_a_test_is_printed() {
    let directory = TestDirectory::with_file("subset.ucit", OPTIONS.replace("t: 2", "t: 1"));
    directory.write_file("all.ucit", OPTIONS.split("##").next().unwrap());
    directory.write_file("seed.csv", "hidden,a,extra,b,c\np,1,z,5,9\nq,2,y,6,7\np,3,x,4,8\n");
    for format in ["table", "csv", "tsv", "markdown", "github", "yaml", "json"] {
        let print = |model: &str| {
            let flags = format!("--fast --extend seed.csv --max-tests 3 --format {format}");
            let run = directory.run_shell(&format!("ucit construct {model} {flags}"));
            assert!(!run.stdout.is_empty(), "{}", run.stderr);
            if format == "json" { run.parse_json()["tests"].to_string() } else { run.stdout }
        };
        assert_eq!(print("subset.ucit"), print("all.ucit"), "{format}");
    }
}

#[test]
fn mfipog_accepts_a_pict_result_between_the_inputs() {
    let model = "A: 1, 2\n$R: low, high\nB: x, y\nC: u, v\nIF [A] = 1 THEN [$R] = \"low\" ELSE [$R] = \"high\";";
    let directory = TestDirectory::with_file("m.pict", model);
    let rows = construct_rows(&directory, "m.pict", "--engine mfipog", "A,$R,B,C");
    assert_eq!(count_pairs(&rows, &[0, 2, 3]), 12);
    assert!(rows.iter().all(|row| row[1] == if row[0] == "1" { "low" } else { "high" }));
}

#[test]
fn only_the_shown_dimacs_variables_are_in_tuples() {
    // Through x2, x1 implies x3.
    let clauses = "p cnf 4 2\n-1 2 0\n-2 3 0\n";
    let directory =
        TestDirectory::with_file("m.cnf", format!("c p show 1 3 0\n{clauses}c p show 4 3 0\n"));
    let rows = construct_rows(&directory, "m.cnf", "--engine mfipog", "x1,x2,x3,x4");
    assert_eq!(count_pairs(&rows, &[0, 2, 3]), 11);
    assert_eq!(directory.capture_stdout("ucit enumerate m.cnf --count"), "11\n");
    for (line, expected) in [
        ("c p show 1 5 0", "there is no variable 5"),
        ("c p show 1 -2 0", "expected a variable number, found `-2`"),
        ("c p show 0", "lists no variable"),
    ] {
        directory.write_file("m.cnf", format!("{line}\n{clauses}"));
        let message = directory.expect_error("ucit construct m.cnf");
        assert!(message.contains(expected) && message.contains("m.cnf:1:"), "{message}");
    }
}
