//! Implements `ucit man` and `ucit completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use clap_mangen::Man;
use ucit::Result;

use crate::arguments::Arguments;
use crate::output::write_stdout;

pub fn print_completions(shell: Shell) -> Result<()> {
    write_stdout(|writer| shell.try_generate(&build_command(), writer))
}

/// Prints one page, with a section for each subcommand.
pub fn print_man_page() -> Result<()> {
    let command = build_command();
    write_stdout(|writer| {
        let page = Man::new(command.clone());
        page.render_title(writer)?;
        page.render_name_section(writer)?;
        write_command_sections(&command, writer)?;
        for subcommand in command.get_subcommands().filter(|command| command.get_name() != "help") {
            writeln!(writer, ".SH \"UCIT {}\"", subcommand.get_name().to_uppercase())?;
            let mut sections = Vec::new();
            write_command_sections(subcommand, &mut sections)?;
            let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
            writer.write_all(subsections.as_bytes())?;
        }
        Ok(())
    })
}

/// Writes the synopsis, description, options and examples of `command`.
fn write_command_sections(command: &clap::Command, writer: &mut dyn Write) -> io::Result<()> {
    let page = Man::new(command.clone());
    page.render_synopsis_section(writer)?;
    page.render_description_section(writer)?;
    page.render_options_section(writer)?;
    let Some(examples) = command.get_after_help() else { return Ok(()) };
    let escaped_examples = examples.to_string().replace('-', "\\-").replace('\'', "\\(aq");
    writeln!(writer, ".PP\n.nf\n{escaped_examples}\n.fi")
}

fn build_command() -> clap::Command {
    let mut command = Arguments::command().bin_name("ucit");
    command.build();
    command
}
