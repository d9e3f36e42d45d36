//! Tracks whether the model or a library defines each predicate, and rejects accidental sharing.
//!
//! All rules share one ASP namespace, so two unrelated predicates with one signature would merge.

use std::cell::OnceCell;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::names::{RESERVED_PREFIX, is_declaration};
use super::plain::get_signature;
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::frontend::program::{ENCODING_MARKERS, Origin, Signature};
use crate::frontend::syntax::{AspAtom, AspStatement};

/// Predicates that the graph engine defines or interprets once a library defines `path_model/0`.
const PATH_PREDICATES: [(&str, usize); 4] =
    [("path_linked", 2), ("path_leads_to", 2), ("start_script", 2), ("edge_script", 4)];

#[derive(Default)]
pub struct PredicateOwnership {
    /// For each predicate, one entry per owner that defines it or marks it as extensible.
    definers: IndexMap<Signature, Vec<PredicateDefiner>, FxBuildHasher>,
    /// The directive calls that are being expanded, outermost first.
    call_stack: Vec<ExpansionFrame>,
    /// The identifiers outside the Jinja tags of each template, by the definition's full name.
    template_identifiers: FxHashMap<String, FxHashSet<String>>,
}

struct PredicateDefiner {
    /// The library's name, or `None` for the model.
    library: Option<String>,
    /// The statement or directive call in the model.
    span: Span,
    /// The body of the library's template.
    template: Option<Span>,
    is_extensible: bool,
}

struct ExpansionFrame {
    full_name: String,
    template: Span,
    /// The identifiers in the model's directive call. Only the outermost frame computes them.
    call_identifiers: OnceCell<FxHashSet<String>>,
}

impl PredicateOwnership {
    /// Starts the expansion of the definition `full_name`, whose body is `template`.
    pub fn push_call(&mut self, full_name: &str, template: &Span) {
        if !self.template_identifiers.contains_key(full_name) {
            let identifiers = split_outside_tags(template.text()).flat_map(split_identifiers);
            self.template_identifiers.insert(full_name.to_owned(), identifiers.collect());
        }
        self.call_stack.push(ExpansionFrame {
            full_name: full_name.to_owned(),
            template: template.clone(),
            call_identifiers: OnceCell::new(),
        });
    }

    pub fn pop_call(&mut self) {
        self.call_stack.pop();
    }

    /// Records the predicates in the head of `statement`.
    pub fn record_statement(&mut self, statement: &AspStatement, context: &SourceContext) {
        for atom in statement.iter_defined_atoms().filter(|&atom| !is_shared(atom)) {
            let Some(origin) = context.get_origin(&atom.node.range) else { continue };
            // Rust code takes predicate names from the user's data, such as the `id` of a decision.
            let default_frame = self
                .call_stack
                .len()
                .checked_sub(1)
                .filter(|_| !matches!(context, SourceContext::Internal(..)));
            let frame_index = self.find_naming_frame(atom.name, &origin, default_frame);
            self.add_definer(get_signature(atom), frame_index, &origin);
            if (atom.name, atom.arguments.len()) == ("path_model", 0) {
                for (name, arity) in PATH_PREDICATES.into_iter().chain(ENCODING_MARKERS) {
                    self.add_definer(Signature::new(name, arity), frame_index, &origin);
                }
            }
        }
    }

    /// Records that a function in the current template defines `predicate` without a rule.
    pub fn record_predicate(&mut self, predicate: Signature, origin: &Origin) {
        let default_frame = self.call_stack.len().checked_sub(1);
        let frame_index = self.find_naming_frame(&predicate.name, origin, default_frame);
        self.add_definer(predicate, frame_index, origin);
    }

    /// Records that the library of the current template allows other definitions of `predicate`.
    pub fn mark_extensible(&mut self, predicate: Signature, origin: &Origin) {
        self.add_definer(predicate, self.call_stack.len().checked_sub(1), origin).is_extensible =
            true;
    }

    /// Fails if a predicate has several owners, unless each library among them marks it as extensible.
    pub fn check_conflicts(&self) -> Result<()> {
        for (predicate, definers) in self.definers.iter().filter(|(_, all)| all.len() > 1) {
            let Some(index) = definers
                .iter()
                .position(|definer| definer.library.is_some() && !definer.is_extensible)
            else {
                continue;
            };
            let (owner, other) = (&definers[index], &definers[usize::from(index == 0)]);
            let [other_name, owner_name] = [other, owner].map(PredicateDefiner::format_owner);
            let Signature { name, arity } = predicate;
            let error = Error::new(format!(
                "the predicate `{predicate}` is defined by both {other_name} and {owner_name}"
            ))
            .help(format!(
                "rename one of them; or, in {owner_name}, make it private with `fresh(\"{name}\")` \
                 or shared with `{{{{ extensible(\"{name}\", {arity}) }}}}`"
            ));
            return Err(owner.add_labels(other.add_labels(error, name), name));
        }
        Ok(())
    }

    /// Returns the index of the innermost frame whose template contains `name`. If there is none,
    /// returns `None` for a name that the model passed as an argument, and otherwise `default_frame`.
    fn find_naming_frame(
        &self,
        name: &str,
        origin: &Origin,
        default_frame: Option<usize>,
    ) -> Option<usize> {
        let has_name =
            |frame: &ExpansionFrame| self.template_identifiers[&frame.full_name].contains(name);
        self.call_stack.iter().rposition(has_name).or_else(|| {
            let default_frame = default_frame?;
            let call_identifiers = self.call_stack[0].call_identifiers.get_or_init(|| {
                // The text before `$` is the directive's name, which is not an argument.
                split_identifiers(origin.span.text().split_once('$').unwrap_or_default().1)
                    .collect()
            });
            (!call_identifiers.contains(name)).then_some(default_frame)
        })
    }

    /// Returns the entry of the owner of frame `frame_index`, or of the model if that is `None`.
    fn add_definer(
        &mut self,
        predicate: Signature,
        frame_index: Option<usize>,
        origin: &Origin,
    ) -> &mut PredicateDefiner {
        let frame = frame_index.map(|index| &self.call_stack[index]);
        let library = frame.and_then(|frame| Some(frame.full_name.rsplit_once('.')?.0));
        let definers = self.definers.entry(predicate).or_default();
        let index = definers.iter().position(|definer| definer.library.as_deref() == library);
        let index = index.unwrap_or_else(|| {
            definers.push(PredicateDefiner {
                library: library.map(str::to_owned),
                span: origin.span.clone(),
                template: frame.map(|frame| frame.template.clone()),
                is_extensible: false,
            });
            definers.len() - 1
        });
        &mut definers[index]
    }
}

impl PredicateDefiner {
    fn format_owner(&self) -> String {
        self.library.as_ref().map_or("the model".to_owned(), |name| format!("the library `{name}`"))
    }

    /// Adds labels for this definition of the predicate `name` to `error`.
    fn add_labels(&self, error: Error, name: &str) -> Error {
        let label = format!("defined by {}", self.format_owner());
        let head = self
            .template
            .iter()
            .map(|template| Origin::from(template.clone()).narrow_to_word(name).span);
        let spans = [self.span.clone()].into_iter().chain(head.filter(|head| head.text() == name));
        spans.fold(error, |error, span| error.with_label(&span, &label))
    }
}

/// Returns whether the model and all libraries may define the predicate of `atom`.
fn is_shared(atom: AspAtom) -> bool {
    is_declaration(atom)
        || atom.name.starts_with(RESERVED_PREFIX)
        || matches!(atom.name, "entity" | "testcase")
        || matches!(
            atom.name.strip_suffix("_outcome"),
            Some("block" | "decision" | "condition" | "mcdc")
        )
}

/// Returns the parts of `template` that are outside `{{ }}` and `{% %}`.
fn split_outside_tags(template: &str) -> impl Iterator<Item = &str> {
    let segments = template.split("}}").flat_map(|segment| segment.split("%}"));
    segments.filter_map(|segment| segment.split("{{").next()?.split("{%").next())
}

fn split_identifiers(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.unique().map(str::to_owned)
}
