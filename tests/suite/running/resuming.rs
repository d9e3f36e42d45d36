//! Tests the results file of `ucit run`: resuming after a crash, and rejecting other files.

use crate::support::TestDirectory;

const LOGGING_COMMAND: &str = "-- sh -c 'echo {p0}{p1} >> log; test {p0}{p1} != 01'";

#[test]
fn run_resumes_after_a_crash_in_every_format() {
    for name in ["r.csv", "r.tsv", "r.json"] {
        let directory = TestDirectory::with_file("suite.csv", "p0,p1\n0,0\n0,1\n1,0\n1,1\n");
        let run = format!("ucit run --levels 2^2 suite.csv --results {name}");
        let crash = "-- sh -c 'test {p0} = 1 && kill -KILL $PPID; test {p1} = 0'";
        directory.expect_status(137, &format!("{run} {crash}; exit $?"));
        let stdout = directory.expect_status(1, &format!("{run} {LOGGING_COMMAND}")).stdout;
        assert_eq!(stdout, "FAIL test 2 (in an earlier run): p0=0, p1=1\n");
        assert_eq!(directory.read_file("log"), "10\n11\n");
        let findings = directory.expect_status(1, &format!("ucit verify --levels 2^2 {name}"));
        assert_eq!(findings.stdout, "missing: p0=0, p1=1\n");
    }
}

#[test]
fn truncated_last_line_is_run_again() {
    for last_line in ["1", "1,", "1,1", "1,1,", "1,1,pa"] {
        let complete_lines = "p0,p1,@result\n0,0,pass\n0,1,pass\n1,0,pass\n";
        let directory = TestDirectory::with_file("r.csv", format!("{complete_lines}{last_line}"));
        directory
            .capture_stdout(&format!("ucit run --levels 2^2 --results r.csv {LOGGING_COMMAND}"));
        assert_eq!(
            directory.read_file("r.csv"),
            format!("{complete_lines}1,1,pass\n"),
            "{last_line}"
        );
    }
}

#[test]
fn file_of_another_model_is_rejected_and_unchanged() {
    for content in [
        "os,@result\nmac,pass\n",
        "p0,@result\n0,pass\n",
        "p0,p1,p2,@result\n0,0,0,pass\n",
        "p0,p1,@result\n0,7,pass",
        "p0,p1\n0,0",
        "my notes",
    ] {
        let directory = TestDirectory::with_file("r.csv", content);
        let message = directory.expect_error("ucit run --levels 2^2 --results r.csv -- true");
        assert!(message.contains("is not a results file of this model"), "{message}");
        assert_eq!(directory.read_file("r.csv"), content);
    }
}

#[test]
fn results_are_written_to_the_rows_of_the_suite_file() {
    let suite = "\u{feff}p0;p1;Result;Owner\r\n0;0;;Ana\r\n1;1;Passed;Bo\r\n0;1;;Cy\r\n";
    let directory = TestDirectory::with_file("suite.csv", suite);
    let line = format!("ucit run --levels 2^2 suite.csv --results suite.csv {LOGGING_COMMAND}");
    directory.expect_status(1, &line);
    assert_eq!(directory.read_file("log"), "00\n01\n");
    assert_eq!(
        directory.read_file("suite.csv"),
        "\u{feff}p0;p1;@result;Owner\r\n0;0;pass;Ana\r\n1;1;pass;Bo\r\n0;1;fail;Cy\r\n"
    );
}

#[test]
fn second_run_cannot_write_to_the_same_file() {
    let run = "ucit run --levels 1 -t 1 --results r.csv --";
    let stdout = TestDirectory::new().expect_status(1, &format!("{run} {run} true")).stdout;
    assert!(stdout.contains("another run is writing to r.csv"), "{stdout}");
}

#[test]
fn outputs_never_replace_an_input() {
    let directory = TestDirectory::with_file("model.pict", "a: 0, 1\nb: 0, 1\n");
    for flags in ["--results model.pict", "--junit model.pict", "--results r.csv --junit r.csv"] {
        let message = directory.expect_error(&format!("ucit run model.pict {flags} -- true"));
        assert!(message.contains("is an input of this command"), "{message}");
    }
}
