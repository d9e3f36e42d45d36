//! Replaces one macro invocation by its body, with arguments and token pasting.

use std::rc::Rc;

use itertools::Itertools;

use super::directive::MacroBody;
use super::token::{CToken, tokenize_text};
use crate::base::limits::MACRO_NESTING;

/// A token that has not been checked for macro expansion yet.
#[derive(Clone)]
pub struct PendingToken {
    pub token: CToken,
    /// The macros whose expansion produced the token. It cannot invoke them again.
    hide_set: Option<Rc<[Rc<str>]>>,
    /// Whether the token was passed as a macro argument. C expands arguments before substitution;
    /// this implementation expands them afterwards.
    is_argument: bool,
}

impl From<&CToken> for PendingToken {
    fn from(token: &CToken) -> Self {
        Self { token: token.clone(), hide_set: None, is_argument: false }
    }
}

impl PendingToken {
    pub fn is_expandable(&self) -> bool {
        let hide_set = self.hide_set.as_deref().unwrap_or_default();
        hide_set.len() < MACRO_NESTING && !hide_set.contains(&self.token.text)
    }
}

/// Returns the replacement for the macro `name`. `argument_list` is the text between the
/// parentheses of a call. Returns `None` for a variadic macro, a wrong argument count, and a paste
/// whose operand C would have expanded first.
pub fn substitute_body(
    name: &PendingToken,
    body: &MacroBody,
    argument_list: &[PendingToken],
) -> Option<Vec<PendingToken>> {
    let parameters = body.parameters.as_deref().unwrap_or_default();
    let mut depth = 0;
    let arguments = argument_list.split(|PendingToken { token, .. }| {
        depth += i32::from(token.has_text("(")) - i32::from(token.has_text(")"));
        depth == 0 && token.has_text(",")
    });
    let arguments = arguments.collect_vec();
    let is_variadic = parameters.last().is_some_and(|last| &**last == "...");
    if is_variadic || arguments.len() != parameters.len().max(1) {
        return None;
    }
    let outer_names = name.hide_set.as_deref().unwrap_or_default().iter();
    let hide_set = Some(outer_names.chain([&name.token.text]).cloned().collect::<Rc<[_]>>());
    let from_body = |token: &CToken| PendingToken { hide_set: hide_set.clone(), ..token.into() };
    let mut replacement: Vec<PendingToken> = Vec::new();
    for (index, token) in body.tokens.iter().enumerate().filter(|(_, token)| !token.has_text("##"))
    {
        let mut tokens = match parameters.iter().position(|parameter| *parameter == token.text) {
            Some(position) => arguments[position].to_vec(),
            None => vec![from_body(token)],
        };
        let is_paste =
            |index: usize| body.tokens.get(index).is_some_and(|next| next.has_text("##"));
        let follows_paste = index > 0 && is_paste(index - 1);
        if follows_paste || is_paste(index + 1) {
            let needs_expansion =
                |next: &PendingToken| next.is_argument && next.token.is_identifier();
            if tokens.is_empty() || tokens.iter().any(needs_expansion) {
                return None;
            }
        } else if parameters.contains(&token.text) {
            tokens.iter_mut().for_each(|pending| pending.is_argument = true);
        }
        if follows_paste {
            let text = format!("{}{}", replacement.pop()?.token.text, tokens[0].token.text);
            tokens[0] = from_body(tokenize_text(&text).iter().exactly_one().ok()?);
        }
        replacement.extend(tokens);
    }
    Some(replacement)
}
