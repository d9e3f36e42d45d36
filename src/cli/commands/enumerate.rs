//! Implements `ucit enumerate`.

use std::ops::ControlFlow;

use ucit::{Engine, EntityCounts, Model, Result, Testability};

use crate::arguments::EnumerateArguments;
use crate::exit::ExitStatus;
use crate::{console, output};

pub fn run_enumerate(arguments: &EnumerateArguments) -> Result<ExitStatus> {
    let source = &arguments.source;
    let model = source.loading.load_model(source.model.as_deref(), Engine::Auto)?;
    let counts = if arguments.count {
        let counts = model.count_entities_by_criterion();
        let count =
            if arguments.untestable { counts.total.untestable } else { counts.total.testable };
        output::print_text(&format!("{count}\n"))?;
        Some(counts)
    } else if arguments.untestable {
        print_entities(&model, Testability::Untestable)?
    } else {
        print_entities(&model, Testability::Testable)?
    };
    let Some(counts) = counts else { return Ok(ExitStatus::Success) };
    console::print_summary(counts.format_summary());
    Ok(ExitStatus::from_check(counts.total.undecided == 0))
}

/// Prints the entities whose testability is `selected`. Returns `None` if the pipe closes first.
fn print_entities(model: &Model, selected: Testability) -> Result<Option<EntityCounts>> {
    let (mut counts, mut line) = (None, String::new());
    output::write_stdout(|writer| {
        let flow = model.enumerate_entities(|entity, testability| {
            if testability != selected {
                return ControlFlow::Continue(());
            }
            line.clear();
            entity.append_name(&mut line);
            line.push('\n');
            writer.write_all(line.as_bytes()).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        match flow {
            ControlFlow::Continue(entity_counts) => counts = Some(entity_counts),
            ControlFlow::Break(cause) => return Err(cause),
        }
        Ok(())
    })?;
    Ok(counts)
}
