//! Generates random cases. `model_rng` determines the semantics, and `style_rng` the names and
//! syntax.

mod arithmetic;
mod arrays;
mod decisions;
mod dialects;
mod formulas;
mod graph_formats;
mod graph_model;
mod graphs;
mod paths;
mod programs;
mod table_model;
mod tables;

use fastrand::Rng;
use itertools::Itertools;

use super::case::RandomCase;
use super::sampling::SamplingExt;
use graph_model::GraphFormat;
use table_model::Dialect;

/// A model whose semantics are fixed, and which can be generated in different styles.
pub struct SeededModel {
    pub kind: &'static str,
    generator: Generator,
    model_rng: Rng,
}

type Generator = fn(model_rng: &mut Rng, style_rng: &mut Rng) -> RandomCase;

/// The name, relative frequency and generator of each kind of model.
const MODEL_KINDS: [(&str, usize, Generator); 13] = [
    ("configs", 19, |model_rng, style_rng| {
        tables::generate_case(Dialect::Ucit, 200, model_rng, style_rng)
    }),
    ("pict", 7, |model_rng, style_rng| {
        tables::generate_case(Dialect::Pict, 200, model_rng, style_rng)
    }),
    ("acts", 6, |model_rng, style_rng| {
        tables::generate_case(Dialect::Acts, 200, model_rng, style_rng)
    }),
    ("ctwedge", 4, |model_rng, style_rng| {
        tables::generate_case(Dialect::Ctwedge, 200, model_rng, style_rng)
    }),
    ("casa", 3, |model_rng, style_rng| {
        tables::generate_case(Dialect::Casa, 200, model_rng, style_rng)
    }),
    ("dimacs", 3, |model_rng, style_rng| {
        tables::generate_case(Dialect::Dimacs, 200, model_rng, style_rng)
    }),
    ("arrays", 2, arrays::generate_case),
    ("asp", 30, programs::generate_case),
    ("arithmetic", 15, arithmetic::generate_case),
    ("decisions", 4, decisions::generate_case),
    ("graphs", 12, |model_rng, style_rng| {
        graphs::generate_case(GraphFormat::Facts, model_rng, style_rng)
    }),
    ("dot", 4, |model_rng, style_rng| {
        graphs::generate_case(GraphFormat::Dot, model_rng, style_rng)
    }),
    ("graphwalker", 6, |model_rng, style_rng| {
        graphs::generate_case(GraphFormat::GraphWalker, model_rng, style_rng)
    }),
];

impl SeededModel {
    /// Returns the model of `seed`, and a random number generator for all other choices.
    pub fn new(seed: u64) -> (Self, Rng) {
        let mut rng = Rng::with_seed(seed);
        let weighted_kinds = MODEL_KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.1));
        let &(kind, _, generator) = rng.choose(&weighted_kinds.collect_vec());
        (Self { kind, generator, model_rng: rng.fork() }, rng)
    }

    /// Returns whether the model consists of ASP rules rather than directives or an imported file.
    pub fn is_handwritten_asp(&self) -> bool {
        matches!(self.kind, "asp" | "arithmetic")
    }

    pub fn generate_case(&self, style_rng: &mut Rng) -> RandomCase {
        (self.generator)(&mut self.model_rng.clone(), style_rng)
    }
}

/// Generates a configuration model with at most 48 valid tests.
pub fn generate_tiny_case(rng: &mut Rng) -> RandomCase {
    tables::generate_case(Dialect::Ucit, 48, &mut rng.fork(), rng)
}
