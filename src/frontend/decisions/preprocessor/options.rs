//! The options of a C code base: the macros that builds set, and the platform.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use minijinja::Value;
use wildmatch::WildMatch;

use super::definition::{MacroCases, MacroState};
use super::directive::MacroBody;
use super::domain::{MacroDomain, MacroTest};
use super::platform::{is_reserved_name, is_standard_name};
use super::usage::MacroUsage;
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::decisions::ternary::Ternary;
use crate::frontend::expand::ProgramBuilder;
use crate::frontend::expr::ExprLowering;
use crate::frontend::program::{Origin, RestrictionKind};

/// The argument `macros`: for each macro, its values and the state that each value represents.
pub type GivenMacros = IndexMap<Rc<str>, Vec<(Term, MacroState)>>;

pub struct BuildOptions<'a> {
    /// Whether the options are frozen. If so, a test that has no wire yet is unknown, so that it
    /// adds no option or value.
    pub is_frozen: bool,
    usage: &'a MacroUsage,
    given: GivenMacros,
    /// The patterns of the argument `vary`, or `None` if every macro may vary.
    vary_patterns: Option<Vec<WildMatch>>,
    /// The tested macros that are not in `given`.
    domains: IndexMap<Rc<str>, MacroDomain>,
    test_count: usize,
    /// The predicate that holds for the number of each test that is true.
    test_predicate: String,
    /// The conditions that `opaque: true` has turned into options.
    opaque_names: IndexSet<String>,
}

impl<'a> BuildOptions<'a> {
    pub fn new(
        usage: &'a MacroUsage,
        given: GivenMacros,
        vary: Option<Vec<String>>,
        builder: &mut ProgramBuilder,
        origin: &Origin,
    ) -> Result<Self> {
        let known_names = || usage.mentioned_names.iter();
        let is_unmatched = |pattern: &str| {
            let matcher = WildMatch::new(pattern);
            !usage.mentioned_names.contains(pattern)
                && !known_names().any(|name| matcher.matches(name))
        };
        let mut patterns =
            given.keys().map(|name| &**name).chain(vary.iter().flatten().map(String::as_str));
        if let Some(name) = patterns.find(|pattern| is_unmatched(pattern)) {
            let error = Error::new(format!("no directive in these files mentions `{name}`"));
            return Err(origin
                .narrow_to_word(name)
                .locate_error(error.with_suggestion(name, known_names()), "here"));
        }
        Ok(Self {
            is_frozen: false,
            usage,
            given,
            vary_patterns: vary.map(|list| list.iter().map(|text| WildMatch::new(text)).collect()),
            domains: IndexMap::new(),
            test_count: 0,
            test_predicate: builder.create_fresh_name("macro_test"),
            opaque_names: IndexSet::new(),
        })
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// Returns the initial states of `name` if `macros` lists it or it is an include guard.
    pub fn get_given_cases(&self, name: &str, lowering: &mut ExprLowering) -> Option<MacroCases> {
        match self.given.get(name).map(Vec::as_slice) {
            None if self.usage.guard_names.contains(name) => {
                Some(vec![(MacroState::Undefined, Lit::TRUE)])
            }
            None => None,
            Some([(_, state)]) => Some(vec![(state.clone(), Lit::TRUE)]),
            Some(values) => Some(
                (values.iter())
                    .map(|(value, state)| (state.clone(), build_value_wire(name, value, lowering)))
                    .collect(),
            ),
        }
    }

    /// Returns the result of `test` for the value that the build gives to the macro `name`.
    pub fn evaluate_test(
        &mut self,
        name: &Rc<str>,
        test: MacroTest,
        lowering: &mut ExprLowering,
    ) -> Ternary {
        let number = match self.domains.get(name).and_then(|domain| domain.tests.get(&test)) {
            Some(&number) => number,
            None if self.is_frozen => return Ternary::UNKNOWN,
            None => {
                self.test_count += 1;
                self.domains.entry(name.clone()).or_default().tests.insert(test, self.test_count);
                self.test_count
            }
        };
        // The atom holds if the result is the same as for an undefined macro.
        let is_default = lowering.add_input(vec![format!("{}({number})", self.test_predicate)]);
        is_default.with_polarity(test.holds_for(None)).into()
    }

    /// Returns the truth of the Boolean option that represents the condition `text`.
    pub fn evaluate_opaque_condition(
        &mut self,
        text: String,
        lowering: &mut ExprLowering,
    ) -> Ternary {
        // The parentheses distinguish the option from a macro of the same name.
        let name = if text.contains(['(', ' ']) { text } else { format!("({text})") };
        if self.is_frozen && !self.opaque_names.contains(&name) {
            return Ternary::UNKNOWN;
        }
        let wire = build_value_wire(&name, &Term::constant("true"), lowering);
        self.opaque_names.insert(name);
        wire.into()
    }

    /// Declares the options, their default values and the rules for the tests.
    pub fn declare_options(&self, builder: &mut ProgramBuilder, origin: &Origin) -> Result<()> {
        for (name, values) in self.given.iter().filter(|(_, values)| values.len() != 1) {
            let default = values.iter().find(|(_, state)| matches!(state, MacroState::Undefined));
            let terms = values.iter().map(|(term, _)| term.clone()).collect_vec();
            declare_option(name, &terms, default.map(|(term, _)| term), builder, origin)?;
        }
        let predicate = &self.test_predicate;
        let mut rules = format!(
            "#defined {predicate}/3. {predicate}(N) :- {predicate}(N, O, V), option(O, V).\n"
        );
        for (name, values) in
            self.given.iter().filter(|(name, _)| !is_reserved_name(name) && !is_standard_name(name))
        {
            if let [(value, _)] = &values[..] {
                rules += &format!("__ucit_fixed_macro({}, {value}).\n", Term::from_text(name));
            }
        }
        for (name, domain) in &self.domains {
            if let Some((reason, location)) = self.find_undefined_macro_reason(name, origin) {
                for number in domain.tests.values() {
                    add_assumption(
                        &format!("{predicate}({number})"),
                        reason,
                        builder,
                        location.clone(),
                    )?;
                }
                continue;
            }
            let (option, values) = (Term::from_text(name), domain.choose_values());
            for ((test, number), (term, value)) in domain.tests.iter().cartesian_product(&values) {
                if test.holds_for(*value) == test.holds_for(None) {
                    rules += &format!("{predicate}({number}, {option}, {term}).\n");
                }
            }
            let terms = values.into_iter().map(|(term, _)| term).collect_vec();
            declare_option(name, &terms, terms.first(), builder, origin)?;
        }
        let booleans = ["false", "true"].map(Term::constant);
        for name in &self.opaque_names {
            declare_option(name, &booleans, booleans.first(), builder, origin)?;
        }
        builder.add_asp(&rules, origin.clone())
    }

    /// Returns the reason why no build may define `name`: `vary`, or a use that needs a value.
    fn find_undefined_macro_reason(
        &self,
        name: &str,
        origin: &Origin,
    ) -> Option<(&'static str, Origin)> {
        match &self.vary_patterns {
            Some(patterns) if !patterns.iter().any(|pattern| pattern.matches(name)) => {
                Some(("it needs a macro that `vary` does not list", origin.narrow_to_word("vary")))
            }
            _ => self.usage.value_uses.get(name).map(|span| {
                ("it needs a value in `macros` for a macro that this expands", span.clone().into())
            }),
        }
    }
}

/// Parses the argument `macros`.
pub fn parse_given_macros(argument: &Value, origin: &Origin) -> Result<GivenMacros> {
    let mut given = GivenMacros::new();
    for key in argument.try_iter().into_iter().flatten() {
        let (name, values) = (key.to_string(), argument.get_item(&key).unwrap_or_default());
        let parse_value = |text: String| {
            let state = match text.as_str() {
                "undefined" | "false" => MacroState::Undefined,
                "defined" | "true" => MacroState::Defined(MacroBody::from_text("1")),
                _ if text.is_empty()
                    || text.contains(['\n', '\0'])
                    || is_misspelled_keyword(&text) =>
                {
                    let error = Error::new(format!("invalid value `{text}` for macro `{name}`"))
                        .help("expected `defined`, `undefined` or one line of C text");
                    return Err(origin.narrow_to_word(&name).locate_error(error, "here"));
                }
                _ => MacroState::Defined(MacroBody::from_text(&text)),
            };
            Ok((Term::from_text(&text), state))
        };
        let values = to_string_list(&values).into_iter().map(parse_value).try_collect()?;
        given.insert(name.into(), values);
    }
    Ok(given)
}

/// Converts a list, or a single value, to a list of strings.
pub fn to_string_list(argument: &Value) -> Vec<String> {
    match argument.try_iter().ok().filter(|_| argument.as_str().is_none()) {
        Some(items) => items.map(|item| item.to_string()).collect(),
        None => vec![argument.to_string()],
    }
}

/// Returns the wire that holds when the option `name` has `value`.
pub fn build_value_wire(name: &str, value: &Term, lowering: &mut ExprLowering) -> Lit {
    lowering.add_input(vec![format!("option({}, V), V = {value}", Term::from_text(name))])
}

/// Adds the fact `atom` as a restriction, so that `explain` can give `reason` at `origin`.
pub fn add_assumption(
    atom: &str,
    reason: &'static str,
    builder: &mut ProgramBuilder,
    origin: Origin,
) -> Result<()> {
    builder.add_asp(&format!("{atom}."), origin)?;
    let fact = builder.program.statements.last_mut().expect("the fact was just added");
    fact.restriction = Some(RestrictionKind::Assumption(reason));
    Ok(())
}

/// Declares the option `name`. Tests use `default` unless their coverage needs another value.
pub fn declare_option(
    name: &str,
    values: &[Term],
    default: Option<&Term>,
    builder: &mut ProgramBuilder,
    origin: &Origin,
) -> Result<()> {
    if !builder.is_first_use(format!("macro {name}")) {
        let error =
            Error::new(format!("two `preprocessor` calls both declare the option `{name}`"));
        return Err(error.help("list all of the files in one call"));
    }
    let option = Term::from_text(name);
    builder.declare_option(&option, values, origin.clone())?;
    let Some(default) = default else { return Ok(()) };
    builder.add_asp(&format!("__ucit_default({option}, {default})."), origin.clone())
}

fn is_misspelled_keyword(text: &str) -> bool {
    let text = text.to_lowercase();
    text == "undef"
        || ["defined", "undefined"].iter().any(|keyword| strsim::osa_distance(&text, keyword) <= 2)
}
