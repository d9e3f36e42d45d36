//! Tests suites in Excel workbooks: writing, reading typed cells, overwriting and limits.

use std::fs;

use calamine::{Data, Reader, Xlsx, open_workbook};
use itertools::Itertools;
use rust_xlsxwriter::{Color, ExcelDateTime, Format, Note, Workbook, Worksheet};

use crate::support::TestDirectory;

const MODEL: &str = "option(os, (linux; mac)). option(n, 1..2).";

fn write_rows(sheet: &mut Worksheet, first_row: u32, rows: &[&str]) {
    for (row, text) in (first_row..).zip(rows) {
        sheet.write_row(row, 0, text.split(',')).unwrap();
    }
}

/// Saves `s.xlsx`, whose first sheet has a header and one test, after `edit` has changed it.
fn create_workbook(edit: impl FnOnce(&mut Workbook)) -> TestDirectory {
    let (directory, mut workbook) = (TestDirectory::with_file("m.ucit", MODEL), Workbook::new());
    write_rows(
        workbook.add_worksheet().set_name("Plan").unwrap(),
        0,
        &["os,n,Owner", "mac,2,'=Ana"],
    );
    edit(&mut workbook);
    workbook.save(directory.resolve_path("s.xlsx")).unwrap();
    directory
}

fn get_first_sheet(workbook: &mut Workbook) -> &mut Worksheet {
    workbook.worksheet_from_index(0).unwrap()
}

fn read_cells(directory: &TestDirectory, sheet_name: &str) -> Vec<Data> {
    let mut workbook: Xlsx<_> = open_workbook(directory.resolve_path("s.xlsx")).unwrap();
    workbook.worksheet_range(sheet_name).unwrap().rows().flatten().cloned().collect()
}

#[test]
fn values_are_written_as_text_and_read_back() {
    let verbatim = [
        "3.10",
        "3.1",
        "007",
        "=A1",
        "-O2",
        "@home",
        "TRUE",
        " x ",
        "a,\"b\"\n\tc",
        "<r>é</r>",
        "_x0041_",
        "a\rb",
    ];
    let values =
        verbatim.iter().chain(&["", "*", "'=A1"]).map(|text| ucit::Term::String(text.to_string()));
    let directory =
        TestDirectory::with_file("m.ucit", format!("option(\"=v\", ({})).", values.format("; ")));
    directory.capture_stdout("ucit construct m.ucit -o s.xlsx && ucit verify m.ucit s.xlsx");
    let expected = verbatim.iter().chain(&["=v", "'", "'*", "''=A1"]).map(|text| text.to_string());
    let actual = read_cells(&directory, "Tests").into_iter().map(|cell| match cell {
        Data::String(text) => text,
        other => panic!("{other:?} is not text"),
    });
    assert_eq!(actual.sorted().collect_vec(), expected.sorted().collect_vec());
    directory.capture_stdout("sleep 1; ucit construct m.ucit --format xlsx | cmp - s.xlsx");
}

#[test]
fn lists_absent_options_and_empty_rows_read_back() {
    for (name, model) in [
        ("m.dot", "digraph { a -> b [label=go]; a -> c; b -> c }"),
        (
            "m.ucit",
            "{ option(a, 1) }. { option(b, 1) }. entity(none) :- not option(a, 1), not option(b, 1).",
        ),
    ] {
        let directory = TestDirectory::with_file(name, model);
        let expected = directory.capture_stdout(&format!("ucit construct {name} --fast"));
        directory.capture_stdout(&format!("ucit construct {name} --fast -o s.xlsx"));
        directory.capture_stdout(&format!("ucit verify {name} - < s.xlsx"));
        assert_eq!(
            directory.capture_stdout(&format!("ucit construct {name} --extend s.xlsx")),
            expected
        );
    }
}

#[test]
fn typed_cells_match_the_text_that_was_entered() {
    let model = "v: 3.1, 3.10\nid: 007, 8\nload: 7%, 0.07%\nsum: 0.3, 1\nprice: $2.5, $2.54\ntls: True, False\n\
                 day: 2024-03-01, never\nstart: 9:30, 10:00\nos: linux, mac";
    let (directory, mut workbook) = (TestDirectory::with_file("m.pict", model), Workbook::new());
    write_rows(workbook.add_worksheet(), 0, &["Notes", "os,any"]);
    let sheet = workbook.add_worksheet();
    write_rows(sheet, 1, &["Release checks", "", "v,id,load,sum,price,tls,day,start,os"]);
    let create_format = |code: &str| Format::new().set_num_format(code);
    sheet.merge_range(4, 8, 5, 8, "mac", &Format::new()).unwrap();
    for (row, version_format) in [(4, "0.00"), (5, "General")] {
        let numbers = [
            (3.1, version_format),
            (7.0, "000"),
            (0.07, "0%"),
            (0.1 + 0.2, "General"),
            (2.54, "$0.0"),
        ];
        for (column, (number, code)) in (0..).zip(numbers) {
            sheet.write_with_format(row, column, number, &create_format(code)).unwrap();
        }
        sheet.write(row, 5, false).unwrap();
        for (column, text, code) in [(6, "2024-03-01", "d/m/yy"), (7, "09:30", "h:mm")] {
            let time = ExcelDateTime::parse_from_str(text).unwrap();
            sheet.write_with_format(row, column, &time, &create_format(code)).unwrap();
        }
    }
    workbook.save(directory.resolve_path("s.xlsx")).unwrap();
    let output = directory.capture_stdout("ucit construct m.pict --fast --extend s.xlsx");
    let expected = ["3.10", "3.1"]
        .map(|version| format!("{version},007,7%,0.3,$2.54,False,2024-03-01,9:30,mac"));
    assert_eq!(output.lines().skip(1).take(2).collect_vec(), expected);
}

#[test]
fn an_invalid_row_is_located_and_tied_sheets_are_an_error() {
    let directory =
        create_workbook(|workbook| write_rows(get_first_sheet(workbook), 6, &["bsd,1"]));
    let message = directory.expect_status(1, "ucit verify m.ucit s.xlsx").stderr;
    assert!(
        message.contains("s.xlsx:7:1") && message.contains("`bsd` is not a value"),
        "{message}"
    );

    let create_tied_workbook = |is_hidden| {
        create_workbook(|workbook| {
            write_rows(workbook.add_worksheet().set_hidden(is_hidden), 0, &["os,n", "bsd,1"])
        })
    };
    let message = create_tied_workbook(false).expect_error("ucit verify m.ucit s.xlsx");
    assert!(message.contains("`Plan` and `Sheet2`"), "{message}");
    let message = create_tied_workbook(true).expect_status(1, "ucit verify m.ucit s.xlsx").stderr;
    assert!(message.contains("1 test, all valid"), "{message}");
}

#[test]
fn overwriting_preserves_the_sheet_name_and_extra_columns_or_fails() {
    const OVERWRITE: &str = "ucit construct m.ucit --extend s.xlsx -o s.xlsx";
    let directory = create_workbook(|_| {});
    for _ in 0..2 {
        assert!(directory.expect_status(0, OVERWRITE).stderr.contains("column widths"));
        let cells = read_cells(&directory, "Plan");
        assert_eq!(
            (cells.len(), cells[..6].iter().join(",").as_str()),
            (15, "os,n,Owner,mac,2,'=Ana")
        );
    }
    type WorkbookEdit = fn(&mut Workbook);
    let edits: [(WorkbookEdit, &str); 5] = [
        (|workbook| write_rows(workbook.add_worksheet(), 0, &["notes"]), "the sheet `Sheet2`"),
        (|workbook| write_rows(get_first_sheet(workbook), 5, &[",,,remark"]), "some text"),
        (|workbook| _ = get_first_sheet(workbook).write_formula(1, 2, "=1+1"), "formulas"),
        (
            |workbook| _ = get_first_sheet(workbook).insert_note(1, 0, &Note::new("slow")),
            "comments",
        ),
        (
            |workbook| {
                _ = get_first_sheet(workbook).set_cell_format(
                    1,
                    1,
                    &Format::new().set_background_color(Color::Red),
                )
            },
            "cell B2",
        ),
    ];
    for (edit, expected) in edits {
        let directory = create_workbook(edit);
        let original = fs::read(directory.resolve_path("s.xlsx")).unwrap();
        let message = directory.expect_error(OVERWRITE);
        assert!(message.contains("would lose") && message.contains(expected), "{message}");
        assert_eq!(fs::read(directory.resolve_path("s.xlsx")).unwrap(), original);
    }
}

#[test]
fn limits_and_malformed_files_are_errors() {
    let long_text = "x".repeat(30_000);
    let directory = create_workbook(|workbook| {
        let sheet = get_first_sheet(workbook);
        sheet.write_column(2, 2, std::iter::repeat_n(&long_text, 40)).unwrap();
    });
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write_column(0, 0, (0..40).map(|index| format!("{long_text}{index}")))
        .unwrap();
    workbook.save(directory.resolve_path("large.xlsx")).unwrap();
    directory.write_file("long.pict", format!("a: b, {long_text}{long_text}"));
    directory.write_file("old.xls", b"\xd0\xcf\x11\xe0");
    for (line, expected) in [
        ("UCIT_LIMIT_WORKBOOK_MIB=1 ucit verify m.ucit s.xlsx", "limit of 1 MiB"),
        ("UCIT_LIMIT_WORKBOOK_MIB=1 ucit verify m.ucit large.xlsx", "limit of 1 MiB"),
        ("head -c 500 s.xlsx | ucit verify m.ucit -", "as an xlsx workbook"),
        ("ucit verify m.ucit old.xls", "older .xls format"),
        // Opening this device creates a pseudo-terminal.
        ("ucit construct m.ucit --format xlsx -o /dev/ptmx", "cannot be written to a terminal"),
        ("ucit construct long.pict -o new.xlsx", "60000 characters"),
        ("ucit construct --levels 1^16385 -t 1 -o new.xlsx", "16385 columns"),
    ] {
        let message = directory.expect_error(line);
        assert!(message.contains(expected), "{message}");
    }
    assert!(!directory.resolve_path("new.xlsx").exists());
}
