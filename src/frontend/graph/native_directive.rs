//! The interface of native directives: Rust code that lists a criterion's entities instead of the
//! grounder.

use crate::base::error::{Error, Result};
use crate::base::term::Term;
use crate::frontend::program::{NativeCall, Program, Proposal, Signature};
use crate::grounding::paths::program_slice::ground_dependencies;
use crate::solver::walks::analysis::SharedGraphAnalysis;

/// Lists the candidate entities of a criterion. A candidate is testable if some valid test contains
/// all of its atoms, and untestable otherwise. The path predicates that it may use are `visited/1`
/// and `taken/3`.
///
/// A library makes it a directive by marking a predicate as a criterion and naming the native code
/// that defines it. Any further arguments reach [`Context::argument`].
///
/// ```text
/// ## define neighbours ##
/// {{ criterion("neighbours", 4) }}
/// {{ native("neighbours", predicate="neighbours", arity=4) }}
/// ## end ##
/// ```
///
/// This one pairs the values of each option with those of the next:
///
/// ```
/// use ucit::native::{Axis, Context, NativeDirective, Proposal};
/// use ucit::{Model, Options};
///
/// struct Neighbours;
///
/// impl NativeDirective for Neighbours {
///     fn propose(&self, context: &Context<'_>) -> ucit::Result<Proposal> {
///         let mut values = context.atoms("option", 2)?;
///         values.sort();
///         let axes: Vec<Axis> = values
///             .chunk_by(|left, right| left.arguments()[0] == right.arguments()[0])
///             .map(|atoms| Axis { atoms: atoms.to_vec(), named: true })
///             .collect();
///         let blocks = (1..axes.len() as u32).map(|next| vec![next - 1, next]).collect();
///         Ok(Proposal { axes, blocks })
///     }
/// }
///
/// let mut options = Options::default();
/// options.natives.register("neighbours", Neighbours);
/// let text = r#"option((a; b; c), 0..1). ## define neighbours ##
///     {{ criterion("neighbours", 4) }} {{ native("neighbours", predicate="neighbours", arity=4) }} ## end ## ## neighbours ##"#;
/// assert_eq!(Model::parse("model.ucit", text, &options)?.count_entities().testable, 8);
/// # Ok::<(), ucit::Error>(())
/// ```
pub trait NativeDirective: Send + Sync {
    /// Returns the candidates for one call. An error is reported at that call.
    fn propose(&self, context: &Context<'_>) -> Result<Proposal>;
}

/// The parts of the model and of its call that a native directive can read.
pub struct Context<'a> {
    pub(super) program: &'a Program,
    pub(super) call: &'a NativeCall,
    pub(super) paths: Option<&'a SharedGraphAnalysis>,
}

impl Context<'_> {
    /// Returns the argument `name` of the template's `native` call.
    pub fn argument(&self, name: &str) -> Result<&Term> {
        let build_error = || {
            Error::new(format!(
                "the native directive `{}` needs the argument `{name}`",
                self.call.name
            ))
        };
        self.call.arguments.get(name).ok_or_else(build_error)
    }

    pub(super) fn name(&self) -> &str {
        &self.call.name
    }

    /// Returns the argument `name`, which must be a positive integer.
    pub(crate) fn get_positive_argument(&self, name: &str) -> Result<usize> {
        match self.argument(name)? {
            Term::Number(count @ 1..) => Ok(*count as usize),
            other => Err(Error::new(format!("`{name}` must be a positive integer, not `{other}`"))),
        }
    }

    /// Returns the states of the model's graph, or an empty list if it has no graph directive.
    pub fn states(&self) -> Vec<Term> {
        self.paths.iter().flat_map(|paths| &paths.graph.states).cloned().collect()
    }

    /// Returns each edge as the arguments of `taken/3`: source, target, and a label or the empty
    /// string.
    pub fn edges(&self) -> Vec<[Term; 3]> {
        let Some(SharedGraphAnalysis(analysis)) = self.paths else { return Vec::new() };
        (0..analysis.graph.edges.len() as u32)
            .map(|edge| analysis.graph.get_edge_terms(edge))
            .collect()
    }

    /// Returns the atoms of `name/arity` that may hold in some test. Each call grounds the rules
    /// that they depend on.
    pub fn atoms(&self, name: &str, arity: usize) -> Result<Vec<Term>> {
        let grounding = ground_dependencies(self.program, &[Signature::new(name, arity)])?;
        Ok(grounding.get_atoms(name, arity).into_iter().map(|atom| atom.symbol.to_term()).collect())
    }
}
