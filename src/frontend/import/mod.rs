//! Imports the model files of other tools into the `Program` type that `.ucit` models compile to.

mod acts;
mod acts_type;
mod acts_xml;
mod cargo;
mod casa;
mod ctwedge;
mod dimacs;
mod dispatch;
mod dot;
mod feature_model;
mod featureide;
mod format;
mod graph_file;
mod graphwalker;
mod load;
mod options;
mod parameter;
mod parameter_model;
mod pict;
mod source_slice;
mod typos;
mod uvl;
mod workflow;
mod xml;

pub use dispatch::import_model;
pub use format::{ModelFormat, build_unknown_format_error};
pub(crate) use graph_file::load_graph;
pub(crate) use load::load_options;
pub(crate) use options::ImportOptions;
pub use parameter::{ImportedValue, ParameterGroup};
pub use parameter_model::ParameterModel;
pub(crate) use workflow::{JobMatrix, declare_matrix, find_matrix, is_workflow};
