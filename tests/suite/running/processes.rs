//! Tests the processes of `ucit run`: parallel jobs, timeouts, interrupts and long output.
//!
//! Each `sleep` inherits descriptor 3, the pipe that the test reads to its end. A test therefore
//! finishes only when every process of the group has ended.

use crate::support::TestDirectory;

#[test]
fn jobs_run_at_the_same_time() {
    let script = "touch {p0}; until test -e 0 -a -e 1 -a -e 2; do sleep 0.01; done";
    TestDirectory::new().capture_stdout(&format!(
        "ucit run --levels 3 -t 1 --jobs 3 --timeout 5m -- sh -c '{script}'"
    ));
}

#[test]
fn timeout_ends_the_process_group_even_if_it_ignores_sigterm() {
    let script = "trap \"\" TERM; (sleep 600; echo survived >&3) & wait";
    let line = format!("ucit run --levels 1 -t 1 --timeout 300ms -- sh -c '{script}' 3>&1");
    let stdout = TestDirectory::new().expect_status(1, &line).stdout;
    assert!(stdout.contains("timed out after 300ms") && !stdout.contains("\nsurvived"), "{stdout}");
}

#[test]
fn background_process_ends_with_its_test() {
    let line = "ucit run --levels 1 -t 1 -- sh -c '(sleep 600; echo survived >&3) &' 3>&1";
    assert_eq!(TestDirectory::new().capture_stdout(line), "");
}

#[test]
fn interrupt_ends_the_process_group_and_keeps_finished_results() {
    let directory = TestDirectory::with_file("suite.csv", "p0\n0\n1\n2\n");
    directory.write_file(
        "t.sh",
        "test $1 = 0 && exit; (sleep 600; echo survived >&3) & kill -INT $PPID; wait",
    );
    let command =
        "ucit run --levels 3 -t 1 suite.csv --results r.csv --junit j.xml -- sh t.sh {p0}";
    assert_eq!(directory.capture_stdout(&format!("{command} 3>&1 & wait $!; echo $?")), "130\n");
    assert_eq!(directory.read_file("r.csv"), "p0,@result\n0,pass\n");
    assert!(directory.read_file("j.xml").contains("tests=\"1\""));
}

#[test]
fn long_output_keeps_its_start_and_end() {
    let line = "ucit run --levels 1 -t 1 -- sh -c 'seq 200000; false'";
    let stdout = TestDirectory::new().expect_status(1, line).stdout;
    assert!(stdout.contains("  | 1\n") && stdout.ends_with("  | 200000\n"));
    assert!(stdout.contains("bytes omitted]") && !stdout.contains("| 100000\n"));
}
