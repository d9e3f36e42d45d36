//! Collects the inequalities of a statement by variable scope, as clingo's bound inference does,
//! and the edits that hide each comparison from it: `(X,) < (Y,)` means `X < Y`, but is not linear.

use indexmap::IndexSet;
use itertools::Itertools;

use super::ast::{AstAttribute, AstNode, AstRelation, AstType};
use super::bounds::Inequality;
use super::edits::TextEdit;
use super::linear::{LinearExpression, Linearizer};

/// `Variable` nodes, in order of first occurrence.
pub type VariableSet = IndexSet<AstNode>;

/// The body of a statement, or the condition of one of its elements.
#[derive(Default)]
pub struct VariableScope {
    /// Each entry lists alternatives. clingo creates one rule or element for each combination.
    pub alternatives: Vec<Vec<Vec<Inequality>>>,
    /// The literals of the body or the condition.
    pub literals: Vec<AstNode>,
    /// The terms that occur in this scope, outside of nested ones.
    pub terms: Vec<AstNode>,
}

pub struct StatementScopes {
    pub global: VariableScope,
    pub locals: Vec<VariableScope>,
}

/// The known truth value of a literal in the instances of its scope.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LiteralRole {
    /// The literal is true, as in a body.
    Asserted,
    /// The literal is false, as in a head, from which clingo moves a comparison into the body.
    Denied,
    /// The literal does not restrict the instances, as before the colon of a conditional literal.
    Unrestricted,
}

struct ScopeCollector<'a, 'b> {
    linearizer: &'a mut Linearizer<'b>,
    locals: Vec<VariableScope>,
}

pub fn collect_scopes(root: &AstNode, linearizer: &mut Linearizer) -> StatementScopes {
    let mut collector = ScopeCollector { linearizer, locals: Vec::new() };
    let literals = root.get_list(AstAttribute::Body);
    let mut global = VariableScope { literals, ..VariableScope::default() };
    // The first child is the head of a rule, or a term or atom of a directive.
    for (index, child) in root.get_children().iter().enumerate() {
        let role = if index == 0 { LiteralRole::Denied } else { LiteralRole::Asserted };
        collector.add_node(child, role, &mut global);
    }
    StatementScopes { global, locals: collector.locals }
}

impl ScopeCollector<'_, '_> {
    fn add_node(&mut self, node: &AstNode, role: LiteralRole, scope: &mut VariableScope) {
        match node.get_type() {
            Some(AstType::Literal) => self.add_literal(node, role, scope),
            Some(AstType::ConditionalLiteral) => self.add_element(node, LiteralRole::Unrestricted),
            Some(AstType::Disjunction) => {
                for element in node.get_list(AstAttribute::Elements) {
                    if element.get_list(AstAttribute::Condition).is_empty() {
                        self.add_disjunct(&element.get_child(AstAttribute::Literal), scope);
                    } else {
                        self.add_element(&element, LiteralRole::Unrestricted);
                    }
                }
            }
            Some(AstType::SetAggregate | AstType::BodyAggregate | AstType::HeadAggregate) => {
                for child in node.get_children() {
                    if child.get_type() == Some(AstType::Guard) {
                        self.add_node(&child.get_child(AstAttribute::Term), role, scope);
                    } else {
                        self.add_element(&child, LiteralRole::Asserted);
                    }
                }
            }
            Some(AstType::SymbolicAtom) => {
                self.add_node(&node.get_child(AstAttribute::Symbol), role, scope);
            }
            // `#true`, `#false`, or a parameter of `#program`.
            None => {}
            Some(_) => {
                let terms = std::slice::from_ref(node);
                scope.add_alternatives(self.linearizer.linearize_arguments(terms), role);
                scope.terms.push(node.clone());
            }
        }
    }

    /// Adds the disjunct `literal`. Its variables are global, but an interval in it applies to that
    /// disjunct only.
    fn add_disjunct(&mut self, literal: &AstNode, scope: &mut VariableScope) {
        if literal.get_child(AstAttribute::Atom).get_type() == Some(AstType::Comparison) {
            return self.add_literal(literal, LiteralRole::Denied, scope);
        }
        let mut local = VariableScope::default();
        self.add_literal(literal, LiteralRole::Unrestricted, &mut local);
        scope.terms.append(&mut local.terms);
        self.locals.push(local);
    }

    /// Adds a local scope. `role` applies to the literal before the colon, if `element` has one.
    fn add_element(&mut self, element: &AstNode, role: LiteralRole) {
        let mut scope = VariableScope::default();
        for term in element.get_list(AstAttribute::Terms) {
            self.add_node(&term, LiteralRole::Asserted, &mut scope);
        }
        let conditional = match element.get_type() {
            Some(AstType::HeadAggregateElement) => element.get_child(AstAttribute::Condition),
            _ => element.clone(),
        };
        if conditional.get_type() == Some(AstType::ConditionalLiteral) {
            self.add_literal(&conditional.get_child(AstAttribute::Literal), role, &mut scope);
        }
        for literal in conditional.get_list(AstAttribute::Condition) {
            self.add_literal(&literal, LiteralRole::Asserted, &mut scope);
            scope.literals.push(literal);
        }
        self.locals.push(scope);
    }

    fn add_literal(&mut self, literal: &AstNode, role: LiteralRole, scope: &mut VariableScope) {
        let (atom, statement) = (literal.get_child(AstAttribute::Atom), self.linearizer.statement);
        if atom.get_type() != Some(AstType::Comparison) {
            return self.add_node(&atom, role, scope);
        }
        let (terms, relations) = split_comparison(&atom);
        let operands = terms.iter().map(|term| {
            let alternatives = self.linearizer.linearize_term(term);
            self.linearizer.edits.push(TextEdit::new(statement.get_range(term), "(", ",)"));
            alternatives
        });
        let is_negated = (statement.count_negations(literal) == 1) != (role == LiteralRole::Denied);
        let mut alternatives = Vec::new();
        for operands in operands.collect_vec().iter().multi_cartesian_product() {
            let shared = operands.iter().flat_map(|term| term.inequalities.clone()).collect_vec();
            let links = operands.iter().tuple_windows().zip(&relations);
            let links = links.map(|((left, right), &relation)| {
                let relation = if is_negated { negate_relation(relation) } else { relation };
                build_inequalities(&left.expression, relation, &right.expression)
            });
            // A chain is a conjunction of its links, so its negation is a disjunction.
            let cases = if is_negated { links.collect() } else { vec![links.concat()] };
            alternatives.extend(cases.into_iter().map(|case| [shared.clone(), case].concat()));
        }
        scope.add_alternatives(alternatives, role);
        scope.terms.extend(terms);
    }
}

impl VariableScope {
    fn add_alternatives(&mut self, mut alternatives: Vec<Vec<Inequality>>, role: LiteralRole) {
        if alternatives.iter().any(|inequalities| !inequalities.is_empty()) {
            alternatives.extend((role == LiteralRole::Unrestricted).then(Vec::new));
            self.alternatives.push(alternatives);
        }
    }
}

/// Returns the terms of a `Comparison` node, and the relation between each adjacent pair.
pub fn split_comparison(comparison: &AstNode) -> (Vec<AstNode>, Vec<AstRelation>) {
    let guards = comparison.get_list(AstAttribute::Guards);
    let terms = [comparison].into_iter().chain(&guards);
    let terms = terms.map(|node| node.get_child(AstAttribute::Term)).collect();
    (terms, guards.iter().map(get_relation).collect())
}

pub fn collect_variables(nodes: &[AstNode]) -> VariableSet {
    let descendants = nodes.iter().flat_map(AstNode::get_descendants);
    descendants.filter(|node| node.get_type() == Some(AstType::Variable)).collect()
}

pub fn get_relation(guard: &AstNode) -> AstRelation {
    let code = guard.get_number(AstAttribute::Comparison);
    AstRelation::from_code(code).expect("`AstRelation` lists every comparison operator")
}

fn negate_relation(relation: AstRelation) -> AstRelation {
    match relation {
        AstRelation::Greater => AstRelation::LessEqual,
        AstRelation::Less => AstRelation::GreaterEqual,
        AstRelation::LessEqual => AstRelation::Greater,
        AstRelation::GreaterEqual => AstRelation::Less,
        AstRelation::NotEqual => AstRelation::Equal,
        AstRelation::Equal => AstRelation::NotEqual,
    }
}

fn build_inequalities(
    left: &LinearExpression,
    relation: AstRelation,
    right: &LinearExpression,
) -> Vec<Inequality> {
    match relation {
        AstRelation::Greater => vec![left.build_inequality(right, 1)],
        AstRelation::GreaterEqual => vec![left.build_inequality(right, 0)],
        AstRelation::Less => vec![right.build_inequality(left, 1)],
        AstRelation::LessEqual => vec![right.build_inequality(left, 0)],
        AstRelation::Equal => {
            vec![left.build_inequality(right, 0), right.build_inequality(left, 0)]
        }
        AstRelation::NotEqual => Vec::new(),
    }
}
