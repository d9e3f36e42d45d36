//! The expression language: its parser, and its lowering to a linear number of ASP rules.
//!
//! `parse` builds a tree. `build_condition_wires` translates the tree's connectives into a circuit
//! and calls back for each comparison. `OptionDomains` implements the callback when the options'
//! values are known, and `ExprLowering` implements it with ASP rules when they are known only after
//! grounding.

mod domains;
mod dotted;
mod dotted_ordering;
mod gate_rules;
mod logic;
mod lowering;
mod parser;
mod token;
mod tree;
mod words;

pub use domains::OptionDomains;
pub use dotted::{is_dotted_number, parse_version};
pub use gate_rules::GateRules;
pub use logic::{ConditionWires, build_condition_wires};
pub use lowering::{DECLARED_FIELD_PREDICATE, ExprLowering, FIELD_PREDICATE};
pub use parser::{parse_dialect_expr, parse_expr};
pub use token::ExprDialect;
pub use tree::{ArithmeticOperator, Comparison, Connective, Expr, ExprId, ExprKind};
