//! Executes the directives of each translation unit, and records when each block is reached.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::condition;
use super::definition::MacroState;
use super::directive::{CDirective, DirectiveLine, HeaderName, IfCondition};
use super::expansion::MacroExpander;
use super::files::{CodeBase, CodeFileRole, TranslationUnitKind};
use super::paths::detect_language;
use super::platform::DUMP_HELP;
use super::table::{MacroSlot, MacroTable, TargetPlatforms};
use super::traversal_data::{PreprocessingFailure, TraversalInput, TraversalResult};
use super::undecided::UNKNOWN_VALUE_REASON;
use crate::base::call_context::check_interrupt;
use crate::base::circuit::Lit;
use crate::base::error::{Error, Result};
use crate::base::limits::{INCLUDE_NESTING, PREPROCESSOR_STEPS, STACK_LIMIT_HELP};
use crate::base::source::Span;
use crate::base::term::Term;
use crate::frontend::decisions::outcomes::{CoverageKind, DecisionEvaluation, build_branch_term};
use crate::frontend::decisions::ternary::Ternary;

pub fn traverse_code_base(input: &TraversalInput, table: MacroTable) -> Result<TraversalResult> {
    let (result, visited_files, required_headers, first_platform_test) = Default::default();
    let mut traversal = DirectiveTraversal {
        input,
        table,
        result,
        visited_files,
        required_headers,
        first_platform_test,
        unresolved_includes: Vec::new(),
    };
    for &(index, kind) in &input.translation_units {
        traversal.table.start_translation_unit(detect_language(&input.code_base.files[index].path));
        let is_compiled = match kind {
            TranslationUnitKind::Compiled => Ternary::TRUE,
            TranslationUnitKind::UnusedHeader => traversal.evaluate_unused_header(index),
        };
        traversal.table.enter_scope(is_compiled);
        traversal.include_file(index, 0)?;
        traversal.result.undecided_reasons.stack.clear();
        traversal.table.leave_scope();
    }
    // The blocks of a header that no build includes are entities too.
    traversal.table.enter_scope(Ternary::FALSE);
    for index in 0..input.code_base.files.len() {
        if !traversal.visited_files.contains(&index) {
            traversal.execute_file(index, 0)?;
        }
    }
    traversal.into_result()
}

struct DirectiveTraversal<'i, 'a, 'u> {
    input: &'i TraversalInput<'i>,
    table: MacroTable<'a, 'u>,
    result: TraversalResult,
    visited_files: FxHashSet<usize>,
    /// The external headers that every build includes.
    required_headers: FxHashSet<Rc<str>>,
    /// The first directive that needs a platform dump, if there is none.
    first_platform_test: Option<Span>,
    /// Each `#include` whose header was not found, or has an unknown name, with its location.
    unresolved_includes: Vec<(Option<Rc<str>>, String)>,
}

/// The current block of an `#if` whose `#endif` has not been read.
struct OpenBlock {
    /// The virtual parameter: the name of the outermost enclosing `#if` in the same file.
    parameter: Term,
    /// The file and line of the block's directive.
    name: Term,
    /// Whether the conditions of this block and of the earlier ones are all false.
    is_untaken: Ternary,
    /// The length of `UndecidedReasons::stack` before the `#if`.
    outer_reason_count: usize,
    is_else: bool,
    /// A block with an `#error` is not an entity.
    has_error: bool,
}

impl DirectiveTraversal<'_, '_, '_> {
    /// Returns whether the header at `file_index`, to which no `#include` resolves, is compiled.
    fn evaluate_unused_header(&mut self, file_index: usize) -> Ternary {
        let file = &self.input.code_base.files[file_index];
        let may_name_file =
            |path: &Rc<str>| Path::new(&**path).file_name() == file.path.file_name();
        let mut includes = self.unresolved_includes.iter();
        let Some((_, location)) =
            includes.find(|(path, _)| path.as_ref().is_none_or(may_name_file))
        else {
            return self.input.unused_header_wire.into();
        };
        let reason = format!(
            "the `#include` at {location} was not resolved, and may refer to {}",
            file.name
        );
        self.result.undecided_reasons.stack.push(reason.into());
        Ternary::UNKNOWN
    }

    fn add_unresolved_include(
        &mut self,
        path: Option<Rc<str>>,
        file_index: usize,
        line: &DirectiveLine,
    ) {
        let file_name = &self.input.code_base.files[file_index].name;
        self.unresolved_includes.push((path, format!("{file_name}:{}", line.line_number)));
    }

    /// Executes a file in the builds where no include guard or `#pragma once` skips it.
    fn include_file(&mut self, file_index: usize, depth: usize) -> Result<()> {
        let mut is_skipped = self.table.evaluate_defined_operator(&MacroSlot::Once(file_index));
        if let Some((name, body)) = &self.input.usage.file_guards[file_index] {
            let slot = MacroSlot::Macro(name.clone(), 0);
            let is_guarded = self.table.evaluate_defined_operator(&slot);
            is_skipped = is_skipped.or(is_guarded, &mut self.table.lowering.circuit);
            self.table.assign_state(slot, MacroState::Defined(body.clone()), Lit::TRUE);
        }
        self.table.enter_scope(!is_skipped);
        if self.table.get_reachability() != Ternary::FALSE {
            self.execute_file(file_index, depth)?;
        }
        self.table.leave_scope();
        Ok(())
    }

    fn execute_file(&mut self, file_index: usize, depth: usize) -> Result<()> {
        self.visited_files.insert(file_index);
        let file = &self.input.code_base.files[file_index];
        let lines = &file.scanned.lines;
        let guard_length = usize::from(self.input.usage.file_guards[file_index].is_some());
        let mut blocks: Vec<OpenBlock> = Vec::new();
        let mut keyword_uses = self.input.keyword_names.list_uses(self.input.code_base, file_index);
        for line in &lines[guard_length..lines.len() - guard_length] {
            self.check_limits(line, depth)?;
            self.check_keyword_uses(file_index, &mut keyword_uses, line.span.range.start);
            let build_name = || Term::String(format!("{}:{}", file.name, line.line_number));
            let mut outer_reason_count = self.result.undecided_reasons.stack.len();
            let (parameter, is_untaken, condition) = match &line.directive {
                CDirective::If(condition) => {
                    let outermost = blocks.first().map(|block| block.parameter.clone());
                    (outermost.unwrap_or_else(build_name), Ternary::TRUE, Some(condition))
                }
                CDirective::Elif(_) | CDirective::Else | CDirective::Endif => {
                    let block = blocks.pop().expect("the scanner has checked the nesting");
                    self.close_block(&block, file_index, &line.directive);
                    outer_reason_count = block.outer_reason_count;
                    match &line.directive {
                        CDirective::Elif(condition) => {
                            (block.parameter, block.is_untaken, Some(condition))
                        }
                        CDirective::Else => (block.parameter, block.is_untaken, None),
                        _ => {
                            self.result.undecided_reasons.stack.truncate(outer_reason_count);
                            continue;
                        }
                    }
                }
                directive => {
                    if let (CDirective::Error, Some(block)) = (directive, blocks.last_mut()) {
                        block.has_error = true;
                    }
                    if self.table.get_reachability() != Ternary::FALSE {
                        self.execute_line(file_index, line, depth)?;
                    }
                    continue;
                }
            };
            let is_else = condition.is_none();
            let mut block = OpenBlock {
                parameter,
                name: build_name(),
                is_untaken,
                outer_reason_count,
                is_else,
                has_error: false,
            };
            self.table.enter_scope(is_untaken);
            let truth = condition.map_or(Ternary::TRUE, |condition| {
                self.evaluate_condition(condition, &block, file_index, line)
            });
            self.result.undecided_reasons.record_directive(&block.name);
            self.table.enter_scope(truth);
            block.is_untaken = is_untaken.and(!truth, &mut self.table.lowering.circuit);
            blocks.push(block);
        }
        self.check_keyword_uses(file_index, &mut keyword_uses, usize::MAX);
        Ok(())
    }

    /// Removes the `uses` before `offset`, and records the builds in which they do not compile.
    fn check_keyword_uses(
        &mut self,
        file_index: usize,
        uses: &mut Vec<(Rc<str>, Range<usize>)>,
        offset: usize,
    ) {
        while let Some((name, range)) = uses.pop_if(|(_, range)| range.start < offset) {
            let wire = self.input.keyword_names.build_failure_wire(&name, 0, &mut self.table);
            // If every build uses the keyword, the build system is assumed to support it.
            if wire != Lit::TRUE || self.table.get_reachability() != Ternary::TRUE {
                let span = self.input.code_base.files[file_index].scanned.source.create_span(range);
                self.add_failure(file_index, &span, wire, None);
            }
        }
    }

    /// Executes a directive that is not conditional.
    fn execute_line(
        &mut self,
        file_index: usize,
        line: &DirectiveLine,
        depth: usize,
    ) -> Result<()> {
        let table = &mut self.table;
        match &line.directive {
            CDirective::Define(name, body) => {
                let state = MacroState::Defined(body.clone());
                table.assign_state(MacroSlot::Macro(name.clone(), 0), state, Lit::TRUE);
            }
            CDirective::Undef(name) => {
                table.assign_state(
                    MacroSlot::Macro(name.clone(), 0),
                    MacroState::Undefined,
                    Lit::TRUE,
                );
            }
            CDirective::PragmaOnce => {
                table.assign_state(MacroSlot::Once(file_index), MacroState::Builtin, Lit::TRUE);
            }
            CDirective::PushMacro(name) => table.push_macro(name),
            CDirective::PopMacro(name) => table.pop_macro(name),
            CDirective::Error => self.add_failure(file_index, &line.span, Lit::TRUE, None),
            CDirective::Include(header) => self.include_header(header, file_index, line, depth)?,
            CDirective::ComputedInclude(name) => {
                for (state, wire) in table.look_up_macro(name) {
                    let header = match state {
                        MacroState::Defined(body) => HeaderName::from_tokens(&body.tokens),
                        MacroState::Unknown => None,
                        _ => continue,
                    };
                    let Some(header) = header else {
                        self.add_unresolved_include(None, file_index, line);
                        continue;
                    };
                    self.table.enter_scope(wire.into());
                    self.include_header(&header, file_index, line, depth)?;
                    self.table.leave_scope();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn include_header(
        &mut self,
        header: &HeaderName,
        file_index: usize,
        line: &DirectiveLine,
        depth: usize,
    ) -> Result<()> {
        if let Some(&target) = self.input.code_base.files[file_index].includes.get(header) {
            return self.include_file(target, depth + 1);
        }
        self.add_unresolved_include(Some(header.path.clone()), file_index, line);
        let slot = MacroSlot::Header(header.path.clone());
        if self.table.evaluate_defined_operator(&slot) != Ternary::TRUE {
            self.table.assign_state(slot, MacroState::Builtin, Lit::TRUE);
        }
        if self.table.get_reachability() == Ternary::TRUE {
            self.required_headers.insert(header.path.clone());
        }
        let exists =
            evaluate_has_include(self.input.code_base, file_index, header, &mut self.table);
        self.add_failure(file_index, &line.span, !exists.possible, Some(header.path.clone()));
        Ok(())
    }

    fn evaluate_condition(
        &mut self,
        condition: &IfCondition,
        block: &OpenBlock,
        file_index: usize,
        line: &DirectiveLine,
    ) -> Ternary {
        let (code_base, reached) = (self.input.code_base, self.table.get_reachability());
        // A condition that no build evaluates adds no option.
        if reached == Ternary::FALSE {
            return Ternary::FALSE;
        }
        let has_include = |header: &HeaderName, table: &mut MacroTable| {
            evaluate_has_include(code_base, file_index, header, table)
        };
        self.table.unknown_reason = None;
        let mut expander = MacroExpander::new(&mut self.table, &has_include);
        let truths =
            condition::evaluate_condition(&mut expander, condition, self.input.unknown_conditions);
        for wire in expander.failure_wires {
            self.add_failure(file_index, &line.span, wire, None);
        }
        if !truths.whole.is_known() || truths.nodes.iter().any(|truth| !truth.is_known()) {
            let reason = self.table.unknown_reason.as_deref().unwrap_or(UNKNOWN_VALUE_REASON);
            let location = block.name.text();
            let reason = format!("the condition at {location} cannot be modelled: {reason}");
            self.result.undecided_reasons.stack.push(reason.into());
        }
        if !self.table.undescribed_names.is_empty() {
            self.first_platform_test.get_or_insert_with(|| line.span.clone());
        }
        if code_base.files[file_index].role != CodeFileRole::Dependency {
            let evaluation = DecisionEvaluation {
                parameter: &block.parameter,
                name: &block.name,
                reached,
                root: condition.tree.get_root(),
                get_node: &|index| condition::get_decision_node(condition, index),
                get_truth: &|index| truths.nodes[index],
            };
            self.result.outcomes.add_conditions(&evaluation, &mut self.table.lowering.circuit);
        }
        truths.whole
    }

    /// Records the outcomes of `block`, which `next_directive` ends. An `#if` without `#else` has
    /// the further outcome that none of its blocks is taken.
    fn close_block(&mut self, block: &OpenBlock, file_index: usize, next_directive: &CDirective) {
        let reached = self.table.get_reachability();
        self.table.leave_scope();
        self.table.leave_scope();
        if self.input.code_base.files[file_index].role == CodeFileRole::Dependency {
            return;
        }
        let outcomes = &mut self.result.outcomes;
        if !block.has_error {
            let outcome = Term::function("block", [block.name.clone()]);
            let kinds = [CoverageKind::Block, CoverageKind::Decision];
            outcomes.add_outcome(&kinds, &block.parameter, outcome, reached);
        }
        if matches!(next_directive, CDirective::Endif) && !block.is_else {
            let outcome = build_branch_term(&block.name, false);
            let condition = self
                .table
                .get_reachability()
                .and(block.is_untaken, &mut self.table.lowering.circuit);
            outcomes.add_outcome(&[CoverageKind::Decision], &block.parameter, outcome, condition);
        }
    }

    /// Records that a build fails where `span` is certainly reached and `condition` holds.
    fn add_failure(
        &mut self,
        file_index: usize,
        span: &Span,
        condition: Lit,
        missing_header: Option<Rc<str>>,
    ) {
        let reached = self.table.get_reachability().certain;
        let wire = self.table.lowering.circuit.add_and([reached, condition]);
        if wire != Lit::FALSE {
            let failure =
                PreprocessingFailure { span: span.clone(), wires: Vec::new(), missing_header };
            let entry = self.result.failures.entry((file_index, span.range.start));
            entry.or_insert(failure).wires.push(wire);
        }
    }

    fn check_limits(&mut self, line: &DirectiveLine, depth: usize) -> Result<()> {
        check_interrupt();
        self.table.step_count += 1;
        let advice = "select fewer files, or read each one separately with `includes: false`";
        let error = if depth > INCLUDE_NESTING {
            Error::new(format!("`#include` depth exceeds the limit of {INCLUDE_NESTING}"))
                .help(format!("{advice}\n{STACK_LIMIT_HELP}"))
        } else if self.table.step_count > PREPROCESSOR_STEPS.get() {
            let message = format!("preprocessing exceeds the limit of {PREPROCESSOR_STEPS} steps");
            PREPROCESSOR_STEPS.build_error_with_advice(message, advice)
        } else {
            return Ok(());
        };
        Err(error.with_label(&line.span, "reached here"))
    }

    fn into_result(mut self) -> Result<TraversalResult> {
        if let Some(span) = &self.first_platform_test {
            let name = &self.table.undescribed_names[0];
            let message =
                format!("`{name}` depends on the platform, but the argument `platform` is not set");
            return Err(Error::new(message).with_label(span, "tested here").help(DUMP_HELP));
        }
        // A header that every build includes must come from the build system, as a generated one does.
        self.result.failures.retain(|_, failure| {
            !failure
                .missing_header
                .as_ref()
                .is_some_and(|path| self.required_headers.contains(path))
        });
        Ok(self.result)
    }
}

/// Returns whether `header` exists, for an `#include` in the file at `file_index`.
fn evaluate_has_include(
    code_base: &CodeBase,
    file_index: usize,
    header: &HeaderName,
    table: &mut MacroTable,
) -> Ternary {
    if code_base.find_header(file_index, header).is_some() {
        return Ternary::TRUE;
    }
    let TargetPlatforms::Given(dumps) = table.platforms else { return Ternary::UNKNOWN };
    let [present, missing] = [true, false].map(|presence| {
        let dumps = dumps
            .iter()
            .filter(|(dump, _)| dump.header_presence.get(&header.path) == Some(&presence));
        table.lowering.circuit.add_or(dumps.map(|&(_, wire)| wire))
    });
    Ternary { certain: present, possible: !missing }
}
