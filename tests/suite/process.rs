//! Tests process-level behaviour: exit statuses, files, pipes and signals.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::{PROGRAM, TestDirectory};

#[test]
fn data_is_written_to_stdout_and_the_summary_to_stderr() {
    let run = TestDirectory::new().expect_status(0, "ucit construct --levels '3 2'");
    let mut lines: Vec<&str> = run.stdout.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, ["0,0", "0,1", "1,0", "1,1", "2,0", "2,1", "p0,p1"]);
    assert_eq!(run.stderr, "6 tests (optimal)\nt_tuple: 6 of 6 covered (100%)\n");
}

#[test]
fn the_extension_selects_the_format_unless_it_is_given() {
    let scratch = TestDirectory::new();
    for (arguments, prefix) in [
        ("-o s.tsv", "p0\tp1\n"),
        ("-o s.JSON", "{\n  \"format\": 1,"),
        ("-o s.md", "| # | p0 | p1 |\n"),
        ("-o s.txt", "p0,p1\n"),
        ("-o s.json --format github", "{\"include\":[{\"ucit_id\":"),
    ] {
        assert_eq!(scratch.capture_stdout(&format!("ucit construct --levels 2^2 {arguments}")), "");
        let written = scratch.read_file(arguments.split(' ').nth(1).unwrap());
        assert!(written.starts_with(prefix), "{arguments}: {written}");
    }
}

#[test]
fn a_usage_error_names_its_cause() {
    let scratch = TestDirectory::new();
    for (arguments, cause) in [
        ("", "<MODEL>"),
        ("--levels 3^", "VALUES^COLUMNS"),
        ("--levels 0^3", "positive"),
        ("--levels 9^99999999999", "the limit is"),
        ("--levels 10^1000 -t 8", "the limit is"),
        ("--levels 2^3 -t 0", "--strength"),
        ("--levels 2^3 --fast --time-limit 1s", "cannot be used with"),
        ("--levels 2^3 --time-limit soon", "--time-limit"),
        ("--levels 2^3 --drop-invalid", "--extend"),
        ("--levels 2^3 --threads 99999", "the limit is"),
        ("--levels 2^3 -o nowhere/s.csv", "nowhere/s.csv: its directory does not exist"),
        ("--levels 2^3 -o new/", "is a directory"),
        ("--levels 2^3 -o:3", "`-t 3`"),
        ("--levels 2^3 -o :3", "`-t 3`"),
        ("m.pict /o:3", "`-t 3`"),
        ("m.pict -O:max", "`-t N`"),
        ("m.pict /e:old.tsv", "`--extend old.tsv`"),
        ("m.pict -r:7", "`--seed 7`"),
        ("--levels 2^3 --step-time-limit 1s", "--engine asp"),
        ("--levels 2^3 --engine greedy --step-time-limit 1s", "--engine asp"),
        ("- --from casa", "constraints file"),
        ("--levels 2^3 -o .", "is a directory"),
    ] {
        let message = scratch.expect_error(&format!("ucit construct {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn options_may_appear_between_the_model_and_the_suite() {
    let scratch = TestDirectory::with_file("m.ucit", "option((p0; p1), 0..1).");
    scratch.capture_stdout("ucit construct m.ucit -o s.csv && ucit verify m.ucit -t 1 s.csv");
    scratch.capture_stdout("ucit report m.ucit -o r.html s.csv && ucit verify s.csv --levels 2^2");
    assert!(scratch.expect_error("ucit verify m.ucit").contains("<SUITE>"));
    scratch.expect_error("ucit verify m.ucit s.csv --levels 2^2");
}

#[test]
fn a_failed_run_preserves_the_output_file_and_leaves_no_temporary_file() {
    let scratch = TestDirectory::with_file("s.csv", "p0,p1\n0,7\n");
    scratch.expect_error("ucit construct --levels 2^2 --extend s.csv -o s.csv");
    // The write fails because it exceeds the file size limit.
    let message = scratch.expect_error("ulimit -f 1; ucit construct --levels 40^2 -o s.csv");
    assert!(message.contains("cannot write s.csv"), "{message}");
    assert_eq!(scratch.read_file("s.csv"), "p0,p1\n0,7\n");
    assert_eq!(scratch.capture_stdout("ls -A"), "s.csv\n");
}

#[test]
fn replacing_a_file_keeps_its_permissions_and_the_links_to_it() {
    let scratch = TestDirectory::with_file("real.csv", "old");
    std::fs::set_permissions(scratch.resolve_path("real.csv"), PermissionsExt::from_mode(0o640))
        .unwrap();
    symlink("real.csv", scratch.resolve_path("link.csv")).unwrap();
    scratch.capture_stdout("ucit construct --levels 2^2 -o link.csv");
    assert!(scratch.resolve_path("link.csv").is_symlink());
    assert!(scratch.read_file("real.csv").starts_with("p0,p1\n"));
    assert_eq!(
        scratch.resolve_path("real.csv").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let scratch = TestDirectory::new();
    for command in ["construct --levels 101^2 --fast --format json", "enumerate --levels 10^20"] {
        let mut child = scratch.create_command(PROGRAM);
        child.args(command.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = child.spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(0), "{stderr}");
        assert!(!stderr.contains("pipe"), "{stderr}");
    }
}

#[test]
fn an_interrupt_without_a_suite_terminates_and_preserves_the_output_file() {
    let scratch = TestDirectory::with_file("s.csv", "old");
    scratch.capture_stdout("mkfifo slow.csv");
    let arguments = "construct --levels 2^3 --extend slow.csv -o s.csv".split(' ');
    let mut child = scratch.create_command(PROGRAM).args(arguments).spawn().unwrap();
    // `create` returns once the program opens the FIFO, and the program then blocks on reading it.
    let _fifo_writer = std::fs::File::create(scratch.resolve_path("slow.csv")).unwrap();
    scratch.capture_stdout(&format!("kill -INT {}", child.id()));
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
    assert_eq!(scratch.read_file("s.csv"), "old");
}

#[test]
fn a_signal_during_minimization_writes_the_best_suite_and_is_raised_again() {
    for (name, number) in [("INT", libc::SIGINT), ("TERM", libc::SIGTERM)] {
        let scratch = TestDirectory::new();
        // The completion of the initial suite is not observable, so the delay doubles on each attempt.
        let output = (0..8).find_map(|attempt| {
            let mut command = scratch.create_command(PROGRAM);
            command.args(
                "construct --levels 3^9 -t 3 --dont-care --time-limit 1h -o s.csv".split(' '),
            );
            let child = command.stderr(Stdio::piped()).spawn().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(200 << attempt));
            scratch.capture_stdout(&format!("kill -{name} {}", child.id()));
            Some(child.wait_with_output().unwrap())
                .filter(|_| scratch.resolve_path("s.csv").exists())
        });
        let output = output.expect("some attempt writes a suite");
        assert_eq!(output.status.signal(), Some(number));
        let summary = String::from_utf8_lossy(&output.stderr);
        assert!(summary.contains("best suite so far"), "{summary}");
        assert!(summary.contains("--dont-care stopped early"), "{summary}");
        scratch.capture_stdout("ucit verify --levels 3^9 -t 3 s.csv");
        assert_eq!(scratch.capture_stdout("ls -A"), "s.csv\n");
    }
}

#[test]
fn dont_care_stops_at_the_time_limit() {
    let scratch = TestDirectory::new();
    let command = "ucit construct --levels '5^2 2^3' --dont-care --time-limit";
    assert!(scratch.capture_stdout(&format!("{command} 1h")).contains('*'));
    let run = scratch.expect_status(0, &format!("UCIT_LIMIT_GRACE_SECONDS=3600 {command} 0s"));
    assert!(!run.stdout.contains('*') && run.stderr.contains("stopped early"), "{run:?}");
}

#[test]
fn output_to_an_inherited_descriptor_continues_at_its_offset() {
    let scratch = TestDirectory::new();
    symlink("/dev/stdout", scratch.resolve_path("link")).unwrap();
    for target in ["-", "/dev/stdout", "/dev/fd/1", "/dev/fd/3 3>&1", "link"] {
        let command = format!("ucit construct --levels 1^2 -o {target}");
        scratch.capture_stdout(&format!(
            "{{ echo a; {command}; echo b; }} > log; {{ {command}; }} >> log"
        ));
        assert_eq!(scratch.read_file("log"), "a\np0,p1\n0,0\nb\np0,p1\n0,0\n", "{target}");
    }
    scratch.capture_stdout("echo a > log; ucit construct --levels 1^2 -o /dev/stderr 2>> log");
    assert!(scratch.read_file("log").starts_with("a\np0,p1\n0,0\n1 test"));
    assert_eq!(scratch.capture_stdout("ls -A"), "link\nlog\n");
}

#[test]
fn a_read_only_output_file_is_not_replaced() {
    let scratch = TestDirectory::with_file("s.csv", "old");
    let message = scratch.expect_error("chmod a-w s.csv; ucit construct --levels 2^2 -o s.csv");
    assert!(message.contains("read-only"), "{message}");
    assert_eq!(scratch.read_file("s.csv"), "old");
}

#[test]
fn replacing_a_file_preserves_its_owner_and_extended_attributes() {
    let scratch = TestDirectory::with_file("s.csv", "old");
    let path = scratch.resolve_path("s.csv");
    // Either call can fail, depending on the user and the file system.
    let _ = (chown(&path, Some(12), Some(34)), xattr::set(&path, "user.note", b"text"));
    let read_metadata = || {
        let metadata = path.metadata().unwrap();
        (metadata.uid(), metadata.gid(), xattr::get(&path, "user.note").ok())
    };
    let expected = read_metadata();
    scratch.capture_stdout("ucit construct --levels 1^2 -o s.csv");
    assert_eq!((read_metadata(), scratch.read_file("s.csv").as_str()), (expected, "p0,p1\n0,0\n"));
}

#[test]
fn output_follows_hard_links_and_dangling_symbolic_links() {
    for old_content in ["old".to_owned(), "old".repeat(100)] {
        let scratch = TestDirectory::with_file("s.csv", old_content);
        scratch.capture_stdout("ln s.csv hard.csv; mkdir sub; ln -s ../new.csv sub/soft.csv");
        scratch.capture_stdout(
            "for f in s.csv sub/soft.csv; do ucit construct --levels 1^2 -o $f; done",
        );
        assert_eq!(
            [scratch.read_file("hard.csv"), scratch.read_file("new.csv")],
            ["p0,p1\n0,0\n"; 2]
        );
        assert_eq!(scratch.capture_stdout("ls -A"), "hard.csv\nnew.csv\ns.csv\nsub\n");
    }
    let scratch = TestDirectory::with_file("m.ucit", "option((a; b), 1..2).");
    let message = scratch.expect_error("ln m.ucit s.csv; ucit construct m.ucit -o s.csv");
    assert!(message.contains("is an input"), "{message}");
    scratch.expect_error("ln -s cycle cycle; ucit construct m.ucit -o cycle");
}

#[test]
fn a_hyphen_reads_the_model_or_the_suite_from_standard_input() {
    let scratch = TestDirectory::with_file("m.ucit", "#include \"options.lp\".");
    scratch.write_file("options.lp", "option((a; b), 1..2).");
    scratch.capture_stdout("ucit construct - < m.ucit | ucit verify m.ucit -");
    scratch
        .capture_stdout("echo a,b | ucit construct m.ucit --extend - | ucit report m.ucit - -o -");
    assert_eq!(
        scratch.capture_stdout("printf 'a: 1, 2\\nb: 1, 2' | ucit enumerate - --from pict --count"),
        "4\n"
    );
    assert!(scratch.expect_error("ucit verify - - < m.ucit").contains("cannot both"));
    assert!(scratch.expect_error("echo 'a: 1, 2' | ucit expand -").contains("`--from pict`"));
}

#[test]
fn a_model_in_another_format_is_an_error_that_names_that_format() {
    let graphwalker = r#"{"models": [{"startElementId": "a", "vertices": [{"id": "a"}, {"id": "b"}],
        "edges": [{"id": "e", "sourceVertexId": "a", "targetVertexId": "b"}]}]}"#;
    for (format, text, file_names) in [
        ("pict", "# sizes\na: 1, 2\nb: x, y", "m.model m.ucit m.cnf m"),
        ("ucit", "option((a; b), 1..2).", "m.txt m.model m.json"),
        ("acts", "[Parameter]\na (int): 1, 2\nb: x, y", "m.ucit m.dat"),
        ("ctwedge", "Model m\nParameters:\na: Boolean b: [1..2]", "m.txt m.model"),
        ("casa", "2\n2\n2 2", "m.txt m"),
        ("dimacs", "c note\np cnf 2 1\n1 -2 0", "m.txt m.sat"),
        ("dot", "digraph { a -> b }", "m.txt m.graph"),
        ("graphwalker", graphwalker, "m.txt m.gw"),
    ] {
        for name in file_names.split(' ') {
            let scratch = TestDirectory::with_file(name, text);
            let message = scratch.expect_error(&format!("ucit construct {name}"));
            assert!(message.contains(&format!("`--from {format}`")), "{name}: {message}");
            scratch.capture_stdout(&format!("ucit construct {name} --from {format}"));
        }
    }
}

#[test]
fn a_model_in_an_unknown_format_is_an_error_that_lists_the_formats() {
    for (name, content) in
        [("m.html", &b"<html></html>"[..]), ("m.conf", b"os: [a, b]"), ("m.xlsx", b"PK\0\xff")]
    {
        let message =
            TestDirectory::with_file(name, content).expect_error(&format!("ucit construct {name}"));
        assert!(
            message.contains("`--from FORMAT`") && message.contains("pict (.pict"),
            "{message}"
        );
    }
    TestDirectory::with_file("m.asp", "option((a; b), 1..2).")
        .capture_stdout("ucit construct m.asp");
}

#[test]
fn the_man_page_and_the_completions_include_every_command() {
    let scratch = TestDirectory::new();
    let page = scratch.capture_stdout("ucit man");
    for command in
        ["construct", "enumerate", "verify", "explain", "expand", "libraries", "report", "new"]
    {
        assert!(page.contains(&format!(".SH \"UCIT {}\"", command.to_uppercase())), "{command}");
        assert!(
            scratch.capture_stdout(&format!("ucit {command} --help")).contains("\nExample"),
            "{command}"
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            scratch.capture_stdout(&format!("ucit completions {shell}")).contains("dont-care"),
            "{shell}"
        );
    }
    scratch.capture_stdout("ucit completions bash | bash -n");
}
