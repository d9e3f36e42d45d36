//! Classifies macros by how the sources use them: as include guards, or as text that needs a value.

use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{CDirective, MacroBody, ScannedFile};
use super::files::CodeBase;
use super::token::CToken;
use crate::base::source::Span;

#[derive(Default)]
pub struct MacroUsage {
    /// For each file, the include guard that encloses all of it.
    pub file_guards: Vec<Option<(Rc<str>, Rc<MacroBody>)>>,
    /// The macros that guard a file or a section of one. No build defines them.
    pub guard_names: FxHashSet<Rc<str>>,
    /// The macros that `-DNAME` would break, each with a location that expands it.
    pub value_uses: FxHashMap<Rc<str>, Span>,
    /// The identifiers in conditions, macro bodies and computed includes.
    pub mentioned_names: FxHashSet<Rc<str>>,
}

impl MacroUsage {
    pub fn from_code_base(code_base: &CodeBase) -> Self {
        let mut usage = Self::default();
        let mut test_counts = FxHashMap::<&str, usize>::default();
        let (mut integer_uses, mut include_uses, mut code_uses) =
            <(Vec<_>, Vec<_>, Vec<_>)>::default();
        for line in code_base.iter_lines() {
            match &line.directive {
                CDirective::If(condition) | CDirective::Elif(condition) => {
                    for token in condition.tokens.iter().filter(|token| token.is_identifier()) {
                        *test_counts.entry(&token.text).or_default() += 1;
                        usage.mentioned_names.insert(token.text.clone());
                    }
                    let names = iter_expanded_names(&condition.tokens);
                    integer_uses.extend(names.map(|name| (name.clone(), line.span.clone())));
                }
                CDirective::Define(_, body) => {
                    let identifiers = body.tokens.iter().filter(|token| token.is_identifier());
                    usage.mentioned_names.extend(identifiers.map(|token| token.text.clone()));
                }
                CDirective::ComputedInclude(name) => {
                    usage.mentioned_names.insert(name.clone());
                    include_uses.push((name.clone(), line.span.clone()));
                }
                _ => {}
            }
        }
        for file in code_base.files.values() {
            let ScannedFile { source, code_identifiers, lines, .. } = &file.scanned;
            let uses = code_identifiers.iter().sorted_by_key(|(_, range)| range.start);
            code_uses.extend(
                uses.map(|(name, range)| (name.clone(), source.create_span(range.clone()))),
            );
            for line in lines {
                if let CDirective::Define(name, body) = &line.directive
                    && has_guard_body(body)
                    && is_named_after_file(name, &file.path)
                {
                    usage.guard_names.insert(name.clone());
                }
            }
            // A macro that other conditions test is a flag with a default, unless its name
            // indicates an include guard.
            let guard = find_enclosing_guard(&file.scanned).filter(|(name, _)| {
                let has_content = file.scanned.code_range.is_some() || lines.len() > 3;
                is_named_after_file(name, &file.path) || (has_content && test_counts[&**name] == 1)
            });
            usage.guard_names.extend(guard.iter().map(|(name, _)| name.clone()));
            usage.file_guards.push(guard);
        }
        let bodies = code_base.iter_definitions().into_group_map();
        let integer_uses = propagate_uses(integer_uses, &bodies);
        usage.value_uses = propagate_uses(code_uses, &bodies);
        // A macro that a condition evaluates gets integer values, which are valid in code too.
        usage.value_uses.retain(|name, _| !integer_uses.contains_key(name));
        usage.value_uses.extend(propagate_uses(include_uses, &bodies));
        usage
    }
}

/// Iterates over the identifiers in `tokens` that are not the operand of `defined`.
fn iter_expanded_names(tokens: &[CToken]) -> impl Iterator<Item = &Rc<str>> {
    let mut follows_defined = false;
    tokens.iter().filter(|token| token.is_identifier()).filter_map(move |token| {
        let is_operand = std::mem::replace(&mut follows_defined, token.has_text("defined"));
        (!is_operand).then_some(&token.text)
    })
}

/// Extends `uses` with the names in the bodies of the used macros, transitively.
fn propagate_uses(
    mut uses: Vec<(Rc<str>, Span)>,
    bodies: &std::collections::HashMap<&Rc<str>, Vec<&Rc<MacroBody>>>,
) -> FxHashMap<Rc<str>, Span> {
    let mut first_uses = FxHashMap::default();
    uses.reverse();
    while let Some((name, span)) = uses.pop() {
        if first_uses.contains_key(&name) {
            continue;
        }
        for body in bodies.get(&name).into_iter().flatten() {
            let parameters = body.parameters.as_deref().unwrap_or_default();
            let names = iter_expanded_names(&body.tokens).filter(|name| !parameters.contains(name));
            uses.extend(names.map(|name| (name.clone(), span.clone())));
        }
        first_uses.insert(name, span);
    }
    first_uses
}

/// Returns `NAME` and its body if `file` is one `#ifndef NAME` block that always defines `NAME`.
fn find_enclosing_guard(file: &ScannedFile) -> Option<(Rc<str>, Rc<MacroBody>)> {
    let [first, inner @ .., last] = &file.lines[..] else { return None };
    let (CDirective::If(condition), CDirective::Endif) = (&first.directive, &last.directive) else {
        return None;
    };
    let name = condition.get_negated_macro()?;
    let (mut depth, mut guard_body) = (0, None);
    for line in inner {
        match &line.directive {
            CDirective::If(_) => depth += 1,
            CDirective::Elif(_) | CDirective::Else | CDirective::Endif if depth == 0 => {
                return None;
            }
            CDirective::Endif => depth -= 1,
            CDirective::Define(defined, body) if depth == 0 && defined == name => {
                guard_body = Some(body);
            }
            _ => {}
        }
    }
    let encloses_code = (file.code_range.as_ref())
        .is_none_or(|code| first.span.range.start < code.start && code.end < last.span.range.end);
    let body = guard_body.filter(|body| encloses_code && has_guard_body(body))?;
    Some((name.clone(), Rc::clone(body)))
}

fn has_guard_body(body: &MacroBody) -> bool {
    body.parameters.is_none() && body.tokens.iter().all(|token| token.has_text("1"))
}

/// Returns whether `name` contains the file name of `path`, as `LIB_PARSER_H_` does `parser.h`.
fn is_named_after_file(name: &str, path: &Path) -> bool {
    let normalize_name = |text: &str| {
        let words = text.split(|character: char| !character.is_alphanumeric());
        format!("_{}_", words.filter(|word| !word.is_empty()).join("_").to_uppercase())
    };
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    // `HAVE_CONFIG_H` indicates that a header exists, and is not an include guard.
    !name.contains("HAVE_") && normalize_name(name).contains(&normalize_name(&file_name))
}
