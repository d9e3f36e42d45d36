//! Read-only access to the syntax trees of clingo's parser.
//!
//! It uses the C interface, because the `clingo` crate has no accessors for most node types.

use std::ffi::{CString, c_char, c_int, c_void};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::ptr::null_mut;

use clingo_sys as sys;

use super::scanner::{Lexeme, scan_lexemes};
use crate::grounding::asp::failure::{UnwrapOrUnwind, build_out_of_memory_error};

/// A counted reference to a node. Equality and hashing are structural, and ignore locations.
pub struct AstNode(*mut sys::clingo_ast_t);

/// The text of a statement, with its syntax trees. An `#edge` statement has one tree per edge.
pub struct ParsedStatement<'a> {
    pub roots: Vec<AstNode>,
    text: &'a str,
    line_offsets: Vec<usize>,
}

/// Declares an enum whose discriminants are constants of the C interface.
macro_rules! c_enum {
    ($name:ident { $($variant:ident = $constant:ident,)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name { $($variant = sys::$constant as isize,)* }

        impl $name {
            #[allow(dead_code, reason = "attributes are only passed to clingo")]
            pub fn from_code(code: c_int) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&variant| variant as c_int == code)
            }
        }
    };
}

c_enum!(AstType {
    Variable = clingo_ast_type_e_clingo_ast_type_variable,
    SymbolicTerm = clingo_ast_type_e_clingo_ast_type_symbolic_term,
    UnaryOperation = clingo_ast_type_e_clingo_ast_type_unary_operation,
    BinaryOperation = clingo_ast_type_e_clingo_ast_type_binary_operation,
    Interval = clingo_ast_type_e_clingo_ast_type_interval,
    Function = clingo_ast_type_e_clingo_ast_type_function,
    Pool = clingo_ast_type_e_clingo_ast_type_pool,
    SymbolicAtom = clingo_ast_type_e_clingo_ast_type_symbolic_atom,
    Comparison = clingo_ast_type_e_clingo_ast_type_comparison,
    Guard = clingo_ast_type_e_clingo_ast_type_guard,
    Literal = clingo_ast_type_e_clingo_ast_type_literal,
    ConditionalLiteral = clingo_ast_type_e_clingo_ast_type_conditional_literal,
    SetAggregate = clingo_ast_type_e_clingo_ast_type_aggregate,
    BodyAggregate = clingo_ast_type_e_clingo_ast_type_body_aggregate,
    HeadAggregate = clingo_ast_type_e_clingo_ast_type_head_aggregate,
    HeadAggregateElement = clingo_ast_type_e_clingo_ast_type_head_aggregate_element,
    Disjunction = clingo_ast_type_e_clingo_ast_type_disjunction,
});

c_enum!(AstAttribute {
    Argument = clingo_ast_attribute_e_clingo_ast_attribute_argument,
    Arguments = clingo_ast_attribute_e_clingo_ast_attribute_arguments,
    Atom = clingo_ast_attribute_e_clingo_ast_attribute_atom,
    Body = clingo_ast_attribute_e_clingo_ast_attribute_body,
    Comparison = clingo_ast_attribute_e_clingo_ast_attribute_comparison,
    Condition = clingo_ast_attribute_e_clingo_ast_attribute_condition,
    Elements = clingo_ast_attribute_e_clingo_ast_attribute_elements,
    Guards = clingo_ast_attribute_e_clingo_ast_attribute_guards,
    IsDefault = clingo_ast_attribute_e_clingo_ast_attribute_is_default,
    Left = clingo_ast_attribute_e_clingo_ast_attribute_left,
    Literal = clingo_ast_attribute_e_clingo_ast_attribute_literal,
    Location = clingo_ast_attribute_e_clingo_ast_attribute_location,
    Operator = clingo_ast_attribute_e_clingo_ast_attribute_operator_type,
    Right = clingo_ast_attribute_e_clingo_ast_attribute_right,
    Symbol = clingo_ast_attribute_e_clingo_ast_attribute_symbol,
    Term = clingo_ast_attribute_e_clingo_ast_attribute_term,
    Terms = clingo_ast_attribute_e_clingo_ast_attribute_terms,
    Value = clingo_ast_attribute_e_clingo_ast_attribute_value,
});

c_enum!(AstUnaryOperator {
    Minus = clingo_ast_unary_operator_e_clingo_ast_unary_operator_minus,
    Complement = clingo_ast_unary_operator_e_clingo_ast_unary_operator_negation,
    Absolute = clingo_ast_unary_operator_e_clingo_ast_unary_operator_absolute,
});

c_enum!(AstBinaryOperator {
    Xor = clingo_ast_binary_operator_e_clingo_ast_binary_operator_xor,
    Or = clingo_ast_binary_operator_e_clingo_ast_binary_operator_or,
    And = clingo_ast_binary_operator_e_clingo_ast_binary_operator_and,
    Add = clingo_ast_binary_operator_e_clingo_ast_binary_operator_plus,
    Subtract = clingo_ast_binary_operator_e_clingo_ast_binary_operator_minus,
    Multiply = clingo_ast_binary_operator_e_clingo_ast_binary_operator_multiplication,
    Divide = clingo_ast_binary_operator_e_clingo_ast_binary_operator_division,
    Remainder = clingo_ast_binary_operator_e_clingo_ast_binary_operator_modulo,
    Power = clingo_ast_binary_operator_e_clingo_ast_binary_operator_power,
});

c_enum!(AstRelation {
    Greater = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_greater_than,
    Less = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_less_than,
    LessEqual = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_less_equal,
    GreaterEqual = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_greater_equal,
    NotEqual = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_not_equal,
    Equal = clingo_ast_comparison_operator_e_clingo_ast_comparison_operator_equal,
});

impl<'a> ParsedStatement<'a> {
    /// Returns no `roots` for a syntax error, which the grounder reports later.
    pub fn new(text: &'a str) -> Self {
        unsafe extern "C" fn push_root(root: *mut sys::clingo_ast_t, roots: *mut c_void) -> bool {
            // SAFETY: `root` is live during the call, and `roots` is the vector below.
            unsafe {
                sys::clingo_ast_acquire(root);
                (*roots.cast::<Vec<AstNode>>()).push(AstNode(root));
            }
            true
        }
        unsafe extern "C" fn ignore_message(_: c_int, _: *const c_char, _: *mut c_void) {}

        let (c_text, mut roots) = (CString::new(text).unwrap_or_default(), Vec::<AstNode>::new());
        // SAFETY: all pointers outlive the call. The control is optional.
        let is_parsed = unsafe {
            sys::clingo_ast_parse_string(
                c_text.as_ptr(),
                Some(push_root),
                (&raw mut roots).cast(),
                null_mut(),
                Some(ignore_message),
                null_mut(),
                u32::MAX,
            )
        };
        // The first tree is the implicit `#program base.`
        roots.drain(..if is_parsed { 1 } else { roots.len() });
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { roots, text, line_offsets: [0].into_iter().chain(line_ends).collect() }
    }

    /// Returns the byte range of `node`, which must have a location.
    pub fn get_range(&self, node: &AstNode) -> Range<usize> {
        let location = node.read(AstAttribute::Location, sys::clingo_ast_attribute_get_location);
        let get_offset = |line: usize, column: usize| self.line_offsets[line - 1] + column - 1;
        get_offset(location.begin_line, location.begin_column)
            ..get_offset(location.end_line, location.end_column)
    }

    pub fn get_text(&self, node: &AstNode) -> &'a str {
        &self.text[self.get_range(node)]
    }

    /// Counts the leading `not`s, since the trees of clingo 5.6.2 omit the sign of a comparison.
    pub fn count_negations(&self, literal: &AstNode) -> usize {
        scan_lexemes(self.get_text(literal))
            .take_while(|(lexeme, _)| *lexeme == Lexeme::Not)
            .count()
    }
}

/// Calls `getter` with an output parameter. `T` is plain C data, for which zero is valid.
fn read_output<T>(getter: impl FnOnce(*mut T) -> bool) -> T {
    // SAFETY: this file uses only integers, pointers and structs of those for `T`.
    let mut output = unsafe { std::mem::zeroed() };
    if getter(&raw mut output) {
        return output;
    }
    // SAFETY: the function has no precondition.
    let error_code = unsafe { sys::clingo_error_code() };
    assert_eq!(
        error_code,
        sys::clingo_error_e_clingo_error_bad_alloc as c_int,
        "missing attribute"
    );
    Err(build_out_of_memory_error()).unwrap_or_unwind()
}

// SAFETY, for all calls below: the node is live, clingo checks the attribute and its type, and each
// getter of a node returns a new reference.
impl AstNode {
    /// Returns the type of the node, or `None` for a type that no workaround inspects.
    pub fn get_type(&self) -> Option<AstType> {
        AstType::from_code(self.get_type_code())
    }

    pub fn get_number(&self, attribute: AstAttribute) -> c_int {
        self.read(attribute, sys::clingo_ast_attribute_get_number)
    }

    pub fn get_child(&self, attribute: AstAttribute) -> Self {
        Self(self.read(attribute, sys::clingo_ast_attribute_get_ast))
    }

    /// Returns the nodes of an array attribute, or none if this node lacks `attribute`.
    pub fn get_list(&self, attribute: AstAttribute) -> Vec<Self> {
        let has_attribute = self.read(attribute, sys::clingo_ast_has_attribute);
        if has_attribute { self.read_array(attribute as c_int) } else { Vec::new() }
    }

    /// Returns the nodes of all attributes, in the order of clingo's constructor.
    pub fn get_children(&self) -> Vec<Self> {
        let attributes = unsafe {
            let type_index = self.get_type_code() as usize;
            let constructor = &*sys::g_clingo_ast_constructors.constructors.add(type_index);
            std::slice::from_raw_parts(constructor.arguments, constructor.size)
        };
        let mut children = Vec::new();
        for &sys::clingo_ast_argument { attribute, type_ } in attributes {
            let getter = match type_ as _ {
                sys::clingo_ast_attribute_type_e_clingo_ast_attribute_type_ast => {
                    sys::clingo_ast_attribute_get_ast
                }
                sys::clingo_ast_attribute_type_e_clingo_ast_attribute_type_optional_ast => {
                    sys::clingo_ast_attribute_get_optional_ast
                }
                sys::clingo_ast_attribute_type_e_clingo_ast_attribute_type_ast_array => {
                    children.extend(self.read_array(attribute));
                    continue;
                }
                _ => continue,
            };
            let child = read_output(|output| unsafe { getter(self.0, attribute, output) });
            children.extend((!child.is_null()).then(|| Self(child)));
        }
        children
    }

    /// Returns this node and all of its descendants.
    pub fn get_descendants(&self) -> impl Iterator<Item = Self> + use<> {
        let mut stack = vec![self.clone()];
        std::iter::from_fn(move || stack.pop().inspect(|node| stack.extend(node.get_children())))
    }

    /// Returns the value of a `SymbolicTerm`, if it is an integer.
    pub fn get_integer(&self) -> Option<i32> {
        let symbol = self.read(AstAttribute::Symbol, sys::clingo_ast_attribute_get_symbol);
        let number_type = sys::clingo_symbol_type_e_clingo_symbol_type_number as c_int;
        (unsafe { sys::clingo_symbol_type(symbol) } == number_type)
            .then(|| read_output(|output| unsafe { sys::clingo_symbol_number(symbol, output) }))
    }

    fn get_type_code(&self) -> c_int {
        read_output(|output| unsafe { sys::clingo_ast_get_type(self.0, output) })
    }

    fn read<T>(
        &self,
        attribute: AstAttribute,
        getter: unsafe extern "C" fn(*mut sys::clingo_ast_t, c_int, *mut T) -> bool,
    ) -> T {
        read_output(|output| unsafe { getter(self.0, attribute as c_int, output) })
    }

    fn read_array(&self, attribute: c_int) -> Vec<Self> {
        let length = read_output(|output| unsafe {
            sys::clingo_ast_attribute_size_ast_array(self.0, attribute, output)
        });
        let read_element = |index| {
            Self(read_output(|output| unsafe {
                sys::clingo_ast_attribute_get_ast_at(self.0, attribute, index, output)
            }))
        };
        (0..length).map(read_element).collect()
    }
}

impl Clone for AstNode {
    fn clone(&self) -> Self {
        unsafe { sys::clingo_ast_acquire(self.0) };
        Self(self.0)
    }
}

impl Drop for AstNode {
    fn drop(&mut self) {
        unsafe { sys::clingo_ast_release(self.0) }
    }
}

impl PartialEq for AstNode {
    fn eq(&self, other: &Self) -> bool {
        unsafe { sys::clingo_ast_equal(self.0, other.0) }
    }
}

impl Eq for AstNode {}

impl Hash for AstNode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        unsafe { sys::clingo_ast_hash(self.0) }.hash(state);
    }
}
