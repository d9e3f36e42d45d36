//! Lints for mistakes in one statement that plain ASP accepts silently, dropping a value or a rule.

use super::constants::ConstantValues;
use super::names::{
    FORBIDDEN_TUPLE, RESERVED_PREFIX, TEST_FORBIDDEN_TUPLE, build_reserved_name_error,
    is_declaration, is_selection,
};
use super::source_context::SourceContext;
use crate::base::error::{Error, Result};
use crate::base::formatting::format_count;
use crate::base::term::Term;
use crate::frontend::syntax::{
    AspAtom, AspStatement, LiteralNode, TermKind, TermNode, TermOperator,
};

pub fn lint_statement(
    statement: &AspStatement,
    context: &SourceContext,
    constants: &ConstantValues,
) -> Result<()> {
    let linter = StatementLinter { context, constants };
    if matches!(context, SourceContext::ModelFile(_)) {
        linter.check_reserved_names(statement)?;
    }
    for atom in statement.iter_defined_atoms().filter(|&atom| is_declaration(atom)) {
        linter.check_arity(atom)?;
        for value in atom.arguments.iter().flat_map(TermNode::list_alternatives) {
            linter.check_value(value)?;
            if is_selection(atom) {
                linter.check_declared_name(value)?;
            }
        }
    }
    for atom in statement
        .iter_read_literals()
        .flat_map(LiteralNode::iter_atoms)
        .filter(|&atom| is_selection(atom))
    {
        atom.arguments.iter().try_for_each(|value| linter.check_value(value))?;
    }
    let mut undefined = None;
    statement.visit_nodes(&mut |node| {
        undefined = undefined.or(linter.is_symbolic_arithmetic(node).then_some(node));
    });
    undefined.map_or(Ok(()), |node| {
        Err(linter.build_arithmetic_error(node, "has no result, so the rule would be dropped"))
    })
}

struct StatementLinter<'a> {
    context: &'a SourceContext<'a>,
    constants: &'a ConstantValues,
}

impl StatementLinter<'_> {
    fn check_reserved_names(&self, statement: &AspStatement) -> Result<()> {
        if !self.context.get_text(&statement.range).contains(RESERVED_PREFIX) {
            return Ok(());
        }
        let mut found = None;
        statement.visit_nodes(&mut |node| {
            if matches!(&node.kind, TermKind::Function(name, _) if name.starts_with(RESERVED_PREFIX)) {
                found.get_or_insert(node);
            }
        });
        found.map_or(Ok(()), |node| {
            Err(self.context.locate_error(build_reserved_name_error(), &node.range, "here"))
        })
    }

    fn check_arity(&self, atom: AspAtom) -> Result<()> {
        let arity = atom.arguments.len();
        let (is_valid, expected) = match atom.name {
            "option" => (
                matches!(arity, 2 | 3),
                "an option and a value; list values as `(a; b)`, in brackets of their own",
            ),
            FORBIDDEN_TUPLE => {
                (arity >= 2 && arity.is_multiple_of(2), "pairs of an option and a value")
            }
            TEST_FORBIDDEN_TUPLE => (
                arity >= 3 && !arity.is_multiple_of(2),
                "a test case, then pairs of an option and a value",
            ),
            _ => return Ok(()),
        };
        if is_valid {
            return Ok(());
        }
        let error =
            Error::new(format!("`{}` cannot take {}", atom.name, format_count(arity, "argument")));
        Err(self.context.locate_error(
            error.help(format!("it takes {expected}")),
            &atom.node.range,
            "here",
        ))
    }

    fn check_value(&self, node: &TermNode) -> Result<()> {
        let TermKind::Operation(operators, operands) = &node.kind else {
            return node.iter_children().try_for_each(|child| self.check_value(child));
        };
        if let ([TermOperator::Interval], [low, high]) = (&operators[..], &operands[..])
            && let (Some(Term::Number(low)), Some(Term::Number(high))) =
                (low.to_ground_term(), high.to_ground_term())
            && low > high
        {
            let error = Error::new(format!("the range `{low}..{high}` is empty"));
            return Err(self.context.locate_error(
                error.help(format!("did you mean `{high}..{low}`?")),
                &node.range,
                "here",
            ));
        }
        let mut is_literal =
            node.to_ground_term().is_none() && !operators.contains(&TermOperator::Interval);
        node.visit(&mut |inner| {
            is_literal &= matches!(
                inner.kind,
                TermKind::Literal(Term::Number(_)) | TermKind::Operation(..) | TermKind::Pool(_)
            )
        });
        if is_literal {
            return Err(self.build_arithmetic_error(node, "would be replaced by its result"));
        }
        Ok(())
    }

    /// Fails if the option, value or test case `value` is missing, or would be replaced by a
    /// constant.
    fn check_declared_name(&self, value: &TermNode) -> Result<()> {
        if value.range.is_empty() {
            let error = Error::new("a value is missing here").help("remove the extra `;`");
            return Err(self.context.locate_error(
                error,
                &value.range,
                "ASP would take this for `()`",
            ));
        }
        let Some(name) = value.as_constant().filter(|&name| self.constants.contains_key(name))
        else {
            return Ok(());
        };
        let error = Error::new(format!("`{name}` is both a constant and a name that the model declares"))
            .help(format!("rename the constant; or, if its value is what you mean, write `V` here and `V = {name}` in the body"));
        Err(self.context.locate_error(error, &value.range, "the constant would replace this"))
    }

    /// Returns whether `node` is arithmetic on a symbol or a string, such as `ubuntu-latest`.
    fn is_symbolic_arithmetic(&self, node: &TermNode) -> bool {
        let TermKind::Operation(operators, operands) = &node.kind else { return false };
        let is_word = |operand: &TermNode| {
            matches!(operand.kind, TermKind::Literal(Term::String(_)))
                || operand.as_constant().is_some_and(|name| !self.constants.contains_key(name))
        };
        operators.iter().any(|&operator| operator != TermOperator::Negate)
            && operands.iter().any(is_word)
    }

    fn build_arithmetic_error(&self, node: &TermNode, outcome: &str) -> Error {
        let text = self.context.get_text(&node.range);
        let error = Error::new(format!("`{text}` is arithmetic, and {outcome}")).help(format!(
            "if it is a name, quote it: {}; if it is a constant, give it a value with `#const` or `-c`",
            Term::String(text.to_owned())
        ));
        self.context.locate_error(error, &node.range, "read as arithmetic")
    }
}
