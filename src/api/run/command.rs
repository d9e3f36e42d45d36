//! Builds the arguments and the environment with which a command runs one test.

use std::path::Path;

use itertools::Itertools;

use super::placeholder::{ArgumentSegment, Placeholder, PlaceholderTable};
use super::test_text::{format_test_json, get_test_id, get_value_name};
use crate::api::model::Model;
use crate::api::summary::format_name_list;
use crate::api::test_values::Test;
use crate::base::error::{Error, Result};
use crate::base::typed_value::format_value_name;
use crate::output::suite::{ListKind, check_macro_names, list_define_flags, quote_shell_word};

const SHELL_NAMES: [&str; 7] = ["sh", "bash", "dash", "zsh", "ksh", "ash", "fish"];
/// The characters with which a value could end a quotation or start a command in a shell script.
const SHELL_SYNTAX: [char; 13] =
    [';', '&', '|', '$', '`', '<', '>', '(', ')', '"', '\'', '\\', '\n'];

/// A command whose arguments can have placeholders, such as `./test.sh --os {os}`.
///
/// ```
/// use ucit::run::CommandTemplate;
/// use ucit::{Model, Monitor, Settings};
///
/// let model = Model::from_levels(&[1, 1], 2)?;
/// let template = CommandTemplate::new(&model, &["echo", "--first={p0}"])?;
/// let suite = model.construct(&Settings::default(), &Monitor::default())?;
/// assert_eq!(template.build_invocation(&suite.get_test(0).unwrap())?.arguments, ["--first=0"]);
/// # Ok::<(), ucit::Error>(())
/// ```
pub struct CommandTemplate {
    model: Model,
    program: String,
    arguments: Vec<TemplateArgument>,
    /// For each option, the name of its environment variable, unless that name is not unique.
    variable_names: Vec<Option<String>>,
}

struct TemplateArgument {
    segments: Vec<ArgumentSegment>,
    /// Whether a shell parses this argument, as in `sh -c ARGUMENT`.
    is_script: bool,
}

/// A command for one test. It is meant to be started without a shell.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// The program, which never depends on the test.
    pub program: String,
    /// The arguments, with the placeholders replaced.
    pub arguments: Vec<String>,
    /// The environment variables to set. `None` means to remove the variable of an absent option.
    pub variables: Vec<(String, Option<String>)>,
    /// Whether the arguments show the whole test, and mention none of the variables.
    is_self_contained: bool,
}

impl CommandTemplate {
    /// Parses `words`: the program and its arguments. Returns an error for an unknown placeholder,
    /// a placeholder in the program, or one whose value a shell would parse as code.
    pub fn new(model: &Model, words: &[impl AsRef<str>]) -> Result<Self> {
        let words = words.iter().map(AsRef::as_ref).collect_vec();
        let table = PlaceholderTable::new(model);
        let program_word = words.first().ok_or_else(|| Error::new("the command is empty"))?;
        let program = table.parse_argument(program_word)?.into_iter().map(|segment| match segment {
            ArgumentSegment::Literal(text) => Ok(text),
            ArgumentSegment::Placeholder(_) => {
                Err(Error::new(format!("the program `{program_word}` has a placeholder, so the model would choose what runs"))
                    .help("put `env` before it if you trust the model's values"))
            }
        });
        let script_index = find_script_index(&words);
        let arguments = words.iter().enumerate().skip(1).map(|(index, word)| {
            Ok(TemplateArgument {
                segments: table.parse_argument(word)?,
                is_script: Some(index) == script_index,
            })
        });
        let template = Self {
            model: model.clone(),
            program: program.collect::<Result<_>>()?,
            arguments: arguments.collect::<Result<_>>()?,
            variable_names: build_variable_names(&model.spellings.headers),
        };
        template.check_option_values()?;
        Ok(template)
    }

    /// Returns a line that lists the options without an environment variable, if there are any.
    pub fn format_warning(&self) -> Option<String> {
        let options = self.model.spellings.headers.iter().zip(&self.variable_names);
        let names =
            options.filter(|(_, variable)| variable.is_none()).map(|(name, _)| name.clone());
        let names = names.collect_vec();
        (!names.is_empty()).then(|| {
            format!(
                "these options get no UCIT_ variable, since its name would not be unique: {}",
                format_name_list(&names)
            )
        })
    }

    /// Returns the command for `test`, which must come from this template's model.
    pub fn build_invocation(&self, test: &Test) -> Result<Invocation> {
        let mut arguments = Vec::new();
        for argument in &self.arguments {
            match &argument.segments[..] {
                [ArgumentSegment::Placeholder(placeholder)] if !argument.is_script => {
                    arguments.extend(self.list_words(placeholder, test));
                }
                _ => arguments.push(self.join_segments(argument, test)?),
            }
        }
        let option_variables =
            self.variable_names.iter().enumerate().filter_map(|(column, name)| {
                Some((name.clone()?, self.get_option_value(column, test).map(str::to_owned)))
            });
        let json = format_test_json(&self.model, test, None);
        Ok(Invocation {
            program: self.program.clone(),
            is_self_contained: self.shows_whole_test()
                && !arguments.iter().any(|word| word.contains("UCIT_")),
            arguments,
            variables: option_variables
                .chain([(Invocation::TEST_VARIABLE.to_owned(), Some(json))])
                .collect(),
        })
    }

    /// Checks before any test runs that every value of each placeholder can be inserted.
    fn check_option_values(&self) -> Result<()> {
        let (layout, names) = (&self.model.problem.layout, &self.model.spellings);
        for argument in &self.arguments {
            for segment in &argument.segments {
                match *segment {
                    ArgumentSegment::Placeholder(Placeholder::Defines) => {
                        check_macro_names(layout, names)?
                    }
                    ArgumentSegment::Placeholder(Placeholder::Option(column))
                        if argument.is_script =>
                    {
                        let mut values =
                            names.get_value_names(&layout.columns[column]).iter().flatten();
                        values.try_for_each(|value| check_script_value(value))?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn shows_whole_test(&self) -> bool {
        let segments = || self.arguments.iter().flat_map(|argument| &argument.segments);
        let has_placeholder =
            |placeholder| segments().contains(&ArgumentSegment::Placeholder(placeholder));
        let lists = ListKind::for_human_readable_layout(&self.model.problem.layout);
        let options = (0..self.variable_names.len()).map(Placeholder::Option);
        has_placeholder(Placeholder::Defines)
            || has_placeholder(Placeholder::Features)
            || options.chain(lists.into_iter().map(Placeholder::List)).all(has_placeholder)
    }

    fn get_option_value(&self, column: usize, test: &Test) -> Option<&str> {
        let feature =
            self.model.problem.layout.columns[column].find_value(test.get_assignment())?;
        Some(get_value_name(&self.model, test, feature))
    }

    /// Returns one word per item of a list or per flag, and one word for any other placeholder.
    fn list_words(&self, placeholder: &Placeholder, test: &Test) -> Vec<String> {
        let (model, assignment) = (&self.model, test.get_assignment());
        match *placeholder {
            Placeholder::Option(column) => {
                vec![self.get_option_value(column, test).unwrap_or_default().to_owned()]
            }
            Placeholder::Field(column, ref key) => {
                let feature = model.problem.layout.columns[column].find_value(assignment);
                let record = feature.and_then(|feature| model.spellings.get_typed_value(feature));
                vec![
                    record
                        .and_then(|record| record.get(key.as_str()))
                        .map(format_value_name)
                        .unwrap_or_default(),
                ]
            }
            Placeholder::Id => vec![get_test_id(model, test)],
            Placeholder::Features => vec![test.features.iter().flatten().join(",")],
            Placeholder::List(list) => list.collect_items(&model.problem, assignment),
            Placeholder::Defines => {
                list_define_flags(&model.problem.layout, &model.spellings, assignment)
            }
        }
    }

    /// Within a longer argument, list items and flags are quoted and separated as a shell expects.
    fn join_segments(&self, argument: &TemplateArgument, test: &Test) -> Result<String> {
        let mut text = String::new();
        for segment in &argument.segments {
            match segment {
                ArgumentSegment::Literal(literal) => text += literal,
                ArgumentSegment::Placeholder(placeholder) => {
                    let words = self.list_words(placeholder, test);
                    if argument.is_script {
                        words.iter().try_for_each(|word| check_script_value(word))?;
                    }
                    text += &match placeholder {
                        Placeholder::List(_) | Placeholder::Defines => {
                            words.into_iter().map(quote_shell_word).join(" ")
                        }
                        _ => words.concat(),
                    };
                }
            }
        }
        Ok(text)
    }
}

impl Invocation {
    /// The environment variable that holds the test as a JSON object.
    pub const TEST_VARIABLE: &str = "UCIT_TEST";

    /// Returns the program and its arguments, quoted for a POSIX shell.
    pub fn format_arguments(&self) -> String {
        std::iter::once(&self.program)
            .chain(&self.arguments)
            .cloned()
            .map(quote_shell_word)
            .join(" ")
    }

    /// Returns a shell command that runs the test again. It sets the environment variables, unless
    /// the arguments show the whole test.
    pub fn format_shell_command(&self) -> String {
        if self.is_self_contained {
            return self.format_arguments();
        }
        let assignments = self.variables.iter().filter_map(|(name, value)| {
            Some(format!("{}={}", quote_shell_word(name.clone()), quote_shell_word(value.clone()?)))
        });
        format!("env {} {}", assignments.format(" "), self.format_arguments())
    }
}

/// Returns the index in `words` of the script of `sh -c SCRIPT`, even after a prefix such as `env`.
fn find_script_index(words: &[&str]) -> Option<usize> {
    let is_shell = |word: &&str| {
        Path::new(word)
            .file_name()
            .is_some_and(|name| SHELL_NAMES.iter().any(|shell| name == *shell))
    };
    let is_script_flag =
        |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let mut has_script_flag = false;
    for index in words.iter().position(is_shell)? + 1..words.len() {
        let (previous, word) = (words[index - 1], words[index]);
        // `-o` takes the name of a shell option, as in `bash -eo pipefail -c SCRIPT`.
        let is_option_name = previous.starts_with(['-', '+']) && previous.ends_with(['o', 'O']);
        if !word.starts_with(['-', '+']) && !is_option_name {
            return has_script_flag.then_some(index);
        }
        has_script_flag |= is_script_flag(word);
    }
    None
}

fn check_script_value(value: &str) -> Result<()> {
    if !value.contains(SHELL_SYNTAX) {
        return Ok(());
    }
    Err(Error::new(format!("the shell would parse the value `{value}` as part of its script"))
        .help("pass the placeholder after the script, as in sh -c 'echo \"$@\"' sh {name}, or read \"$UCIT_NAME\""))
}

/// Returns `UCIT_LOGIN_USER` for `login.user`, and `None` where two names would be equal.
fn build_variable_names(option_names: &[String]) -> Vec<Option<String>> {
    let build_name = |name: &String| {
        format!(
            "UCIT_{}",
            name.to_uppercase().replace(|character: char| !character.is_alphanumeric(), "_")
        )
    };
    let names = option_names.iter().map(build_name).collect_vec();
    let counts = names.iter().map(String::as_str).chain([Invocation::TEST_VARIABLE]).counts();
    names.iter().map(|name| (counts[name.as_str()] == 1).then(|| name.clone())).collect()
}
