//! Maps clingo's messages to the user's file, line and column.

use std::ops::Range;

use itertools::Itertools;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::GROUND_RULES;
use crate::frontend::program::{Origin, Program, ProgramStatement};
use crate::grounding::asp::{GrounderMessage, GrounderMessageKind};

/// Finds statements by their line in [`Program::format_statements`].
pub struct StatementLocator<'a> {
    statements: &'a [ProgramStatement],
    first_lines: Vec<usize>,
}

/// One line of a message that has a location, with the indented lines below it.
struct LocatedMessage<'a> {
    statement: &'a ProgramStatement,
    range: Range<usize>,
    text: &'a str,
    detail: &'a str,
}

impl<'a> StatementLocator<'a> {
    pub fn new(program: &'a Program) -> Self {
        let first_lines = program.statements.iter().scan(1, |line, statement| {
            let next = *line + statement.text.split('\n').count();
            Some(std::mem::replace(line, next))
        });
        Self { statements: &program.statements, first_lines: first_lines.collect() }
    }

    /// Converts the first of clingo's errors in `messages` to a located error.
    pub fn build_error(&self, messages: &'a [GrounderMessage]) -> Error {
        const HELP: &str = "check for a very large range or an unbounded recursive rule";
        match messages.last().map(|message| message.kind) {
            Some(GrounderMessageKind::TooLarge) => {
                let message =
                    format!("the model grounds to more than the limit of {GROUND_RULES} rules");
                return GROUND_RULES.build_error_with_advice(message, HELP);
            }
            Some(GrounderMessageKind::OutOfMemory) => {
                return Error::new("out of memory during grounding")
                    .with_kind(ErrorKind::System)
                    .help(HELP);
            }
            _ => {}
        }
        let first = messages.iter().find(|message| message.kind == GrounderMessageKind::Error);
        let text = first.map_or("grounding failed", |message| &message.text);
        let parts = self.parse_message(text);
        let Some((main, notes)) = parts.split_first() else {
            return Error::new(text.trim());
        };
        if !main.text.starts_with("unsafe variables") {
            let error = main.locate_error(Error::new(main.text.trim_end_matches(':')), "here");
            return notes
                .iter()
                .fold(error, |error, note| note.add_label(error, note.text.trim_end_matches(':')));
        }
        // clingo also lists the auxiliary variables that it generated for the unsafe ones.
        let variables = notes.iter().filter_map(|note| Some((note.text.split('\'').nth(1)?, note)));
        let variables = variables
            .filter(|(name, _)| !name.starts_with('#'))
            .unique_by(|(name, _)| *name)
            .collect_vec();
        let Some(((name, first), others)) = variables.split_first() else {
            return main.locate_error(
                Error::new("this rule has an unsafe variable"),
                "no positive body literal binds `_`",
            );
        };
        let error = Error::new(format!("the variable `{name}` is unsafe")).help(format!(
            "a variable must occur in a positive atom of the body; if this is a value, write \"{name}\" in quotes"
        ));
        let error = first.locate_error(error, "no positive body literal binds it");
        others.iter().fold(error, |error, (_, note)| note.add_label(error, "also unsafe"))
    }

    /// Fails on undefined arithmetic in a declaration, because clingo drops that rule instance and
    /// its value.
    pub fn check_undefined_arithmetic(&self, messages: &'a [GrounderMessage]) -> Result<()> {
        const DECLARATION_PREDICATES: [&str; 11] = [
            "__ucit_offer",
            "__ucit_declared",
            "minimal_forbidden_tuple",
            "test_specific_minimal_forbidden_tuple",
            "state",
            "start_state",
            "end_state",
            "edge",
            "object",
            "def",
            "use",
        ];
        let undefined = messages
            .iter()
            .filter(|message| message.kind == GrounderMessageKind::UndefinedOperation);
        let is_declaration = |part: &LocatedMessage| {
            part.statement
                .defines
                .iter()
                .any(|signature| DECLARATION_PREDICATES.contains(&signature.name.as_str()))
        };
        let Some(part) =
            undefined.flat_map(|message| self.parse_message(&message.text)).find(is_declaration)
        else {
            return Ok(());
        };
        let error = Error::new(format!(
            "`{}` has no result, so this declaration would lose a value",
            part.detail
        ))
        .help("arithmetic and ranges work on integers only, and nothing can be divided by zero");
        Err(part.locate_error(error, "undefined"))
    }

    fn parse_message(&self, message: &'a str) -> Vec<LocatedMessage<'a>> {
        split_message(message)
            .filter_map(|(location, text, detail)| {
                let (start, end) = parse_location(location)?;
                let index =
                    self.first_lines.partition_point(|&line| line <= start.0).checked_sub(1)?;
                let statement = &self.statements[index];
                let offset = |(line, column): (usize, usize)| {
                    let before = statement
                        .text
                        .split_inclusive('\n')
                        .take(line.saturating_sub(self.first_lines[index]));
                    (before.map(str::len).sum::<usize>() + column.saturating_sub(1))
                        .min(statement.text.len())
                };
                Some(LocatedMessage { statement, range: offset(start)..offset(end), text, detail })
            })
            .collect()
    }
}

impl LocatedMessage<'_> {
    /// Returns the source location of this message line. Rewriting a statement preserves its
    /// suffix, so offsets are counted from the end.
    fn find_origin(&self) -> Option<Origin> {
        let (mut origin, text) = (self.statement.origin.clone()?, &self.statement.text);
        let snippet = text.get(self.range.clone()).unwrap_or_default();
        if !text.get(self.range.start..).is_some_and(|tail| origin.span.text().ends_with(tail))
            || snippet.is_empty()
        {
            return Some(origin.narrow_to_word(snippet));
        }
        let start = origin.span.range.end - (text.len() - self.range.start);
        origin.span.range = start..start + snippet.len();
        Some(origin)
    }

    fn locate_error(&self, error: Error, label: &str) -> Error {
        let rule = self.statement.text.split_whitespace().join(" ");
        match self.find_origin() {
            Some(origin) if origin.definitions.is_empty() => origin.locate_error(error, label),
            Some(origin) => origin.locate_error(error, &format!("this expands to `{rule}`")),
            None => error.help(format!("in the built-in rule `{rule}`")),
        }
    }

    fn add_label(&self, error: Error, label: &str) -> Error {
        let written = self.find_origin().filter(|origin| origin.definitions.is_empty());
        written.into_iter().fold(error, |error, origin| error.with_label(&origin.span, label))
    }
}

/// Splits `message` into its parts of the form `<block>:LOCATION: error: TEXT\n  DETAIL`.
fn split_message(message: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    message.trim_start_matches("<block>:").split("\n<block>:").filter_map(|part| {
        let (line, detail) = part.split_once('\n').unwrap_or((part, ""));
        let (location, _severity, text) = line.splitn(3, ": ").collect_tuple()?;
        Some((location, text, detail.trim()))
    })
}

/// Parses `1:2`, `1:2-5` or `1:2-3:4` into a start and an end, each a line and a column.
fn parse_location(location: &str) -> Option<((usize, usize), (usize, usize))> {
    let numbers: Vec<usize> = location.split([':', '-']).map(str::parse).try_collect().ok()?;
    match numbers[..] {
        [line, column] => Some(((line, column), (line, column))),
        [line, column, end] => Some(((line, column), (line, end))),
        [line, column, end_line, end] => Some(((line, column), (end_line, end))),
        _ => None,
    }
}
