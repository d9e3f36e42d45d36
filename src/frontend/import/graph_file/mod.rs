//! Loads a DOT or GraphWalker file into a `.ucit` model.

pub(super) mod facts;

use std::path::Path;

use minijinja::Value;

use super::{dot, graphwalker};
use crate::base::error::{Error, Result};
use crate::base::file;
use crate::frontend::expand::{FileArgument, TemplateCall};

/// Implements the template function of `graphs.load`.
pub fn load_graph(call: &mut TemplateCall, values: &[Value]) -> Result<Value> {
    let file = values.first().and_then(Value::downcast_object_ref::<FileArgument>);
    let source = &file.ok_or_else(|| Error::new("`load_graph` takes a `file` argument"))?.source;
    file::reject_nul(source)?;
    let extension = Path::new(&source.name).extension();
    if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        // Shared states, start elements and global variables span all GraphWalker files.
        call.builder.defer_file(source, |sources| Ok(graphwalker::read_files(sources)?.statements));
    } else {
        call.builder.program.statements.extend(dot::read_graph(source)?.statements);
    }
    Ok(Value::from_safe_string(String::new()))
}
