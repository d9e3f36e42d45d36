//! Implements `ucit explain`.

use std::io::stdout;

use ucit::{Error, Expansion, Explanation, Result, Severity};

use crate::arguments::ExplainArguments;
use crate::exit::ExitStatus;
use crate::{console, output};

pub fn run_explain(arguments: &ExplainArguments) -> Result<ExitStatus> {
    let expansion = arguments.source.read_expansion()?;
    let Some(query) = &arguments.entity else { return print_untestable_entities(expansion) };
    let explanation = expansion.explain(query)?;
    output::write_stdout(|writer| match &explanation {
        Explanation::Testable { table, .. } => {
            write!(writer, "{query} is testable, for example by this test:\n{table}")
        }
        Explanation::Untestable(reason) => writeln!(writer, "{}", render_reason(reason)),
        Explanation::Undecided => {
            writeln!(
                writer,
                "{query} is undecided: a search reached its limit, or a condition cannot be modelled; `ucit explain MODEL` says which"
            )
        }
    })?;
    Ok(ExitStatus::from_check(!matches!(explanation, Explanation::Undecided)))
}

fn print_untestable_entities(expansion: Expansion) -> Result<ExitStatus> {
    let untestable = expansion.explain_untestable()?;
    output::write_stdout(|writer| {
        for group in untestable.groups.iter().chain(&untestable.undecided_groups) {
            writeln!(writer, "{}", render_reason(&group.reason))?;
            // The reason already names a single entity.
            if group.entities.len() > 1 {
                group.entities.iter().try_for_each(|entity| writeln!(writer, "    {entity}"))?;
            }
            writeln!(writer)?;
        }
        Ok(())
    })?;
    console::print_summary(untestable.format_summary());
    Ok(ExitStatus::from_check(untestable.undecided_count == 0))
}

fn render_reason(reason: &Error) -> String {
    reason.render(Severity::Advice, console::detect_color_mode(&stdout()))
}
