//! Boolean formulas over any kind of condition.

use fastrand::Rng;

use crate::random::sampling::SamplingExt;

pub enum Formula<Leaf> {
    Leaf(Leaf),
    Not(Box<Self>),
    Binary(FormulaConnective, Box<[Self; 2]>),
}

/// A binary Boolean operator. The variants are in order of decreasing precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FormulaConnective {
    And,
    Xor,
    Or,
    Implies,
    Iff,
}

/// The operator for negation, then one for each `FormulaConnective`. An unsupported one is empty.
pub type OperatorSyntax = [&'static str; 6];

pub const UCIT: [OperatorSyntax; 3] = [
    ["not", "and", "xor", "or", "->", "<->"],
    ["!", "&&", "^", "||", "=>", "<=>"],
    ["~", "&", "XOR", "|", "implies", "iff"],
];

impl<Leaf> Formula<Leaf> {
    /// Generates a formula that uses only the connectives that `syntax` supports.
    pub fn generate(
        depth: usize,
        syntax: OperatorSyntax,
        rng: &mut Rng,
        leaf: &mut impl FnMut(&mut Rng) -> Leaf,
    ) -> Self {
        use FormulaConnective::{And, Iff, Implies, Or, Xor};
        let connective = rng.choose(&[And, And, Xor, Or, Or, Or, Implies, Implies, Iff]);
        let is_supported = !syntax[connective as usize + 1].is_empty();
        let formula = if depth == 0 || rng.is_one_in(5) {
            Self::Leaf(leaf(rng))
        } else {
            let operands = [(); 2].map(|()| Self::generate(depth - 1, syntax, rng, leaf));
            Self::Binary(if is_supported { connective } else { Or }, Box::new(operands))
        };
        if rng.is_one_in(5) { Self::Not(Box::new(formula)) } else { formula }
    }

    pub fn evaluate(&self, leaf: &impl Fn(&Leaf) -> bool) -> bool {
        match self {
            Self::Leaf(condition) => leaf(condition),
            Self::Not(inner) => !inner.evaluate(leaf),
            Self::Binary(connective, operands) => {
                connective.apply_to_operands(operands[0].evaluate(leaf), operands[1].evaluate(leaf))
            }
        }
    }

    /// Formats the formula, with parentheses only where precedence requires them and around nested
    /// implications.
    pub fn format_text(
        &self,
        syntax: OperatorSyntax,
        leaf: &mut impl FnMut(&Leaf) -> String,
    ) -> String {
        match self {
            Self::Leaf(condition) => leaf(condition),
            Self::Not(inner) => format!("{} ({})", syntax[0], inner.format_text(syntax, leaf)),
            Self::Binary(outer, operands) => {
                let [left, right] = operands.each_ref().map(|operand| match operand {
                    Self::Binary(inner, _) if inner >= outer.min(&FormulaConnective::Implies) => {
                        format!("({})", operand.format_text(syntax, leaf))
                    }
                    _ => operand.format_text(syntax, leaf),
                });
                format!("{left} {} {right}", syntax[*outer as usize + 1])
            }
        }
    }
}

impl FormulaConnective {
    pub fn apply_to_operands(self, left: bool, right: bool) -> bool {
        match self {
            Self::And => left && right,
            Self::Xor => left != right,
            Self::Or => left || right,
            Self::Implies => !left || right,
            Self::Iff => left == right,
        }
    }
}
