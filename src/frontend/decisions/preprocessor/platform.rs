//! Reads platform dumps, which list the macros that a compiler and its headers define.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::definition::MacroState;
use super::directive::CDirective;
use super::files::scan_file;
use super::integer::CInteger;
use super::paths::CLanguage;
use crate::base::error::{Error, Result};

/// The types that `<limits.h>` and `<stdint.h>` describe with `_MIN`, `_MAX` and `_WIDTH` macros.
const INTEGER_TYPES: &str = "CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG LLONG ULLONG SIZE SSIZE \
    PTRDIFF WCHAR WINT INTPTR UINTPTR INTMAX UINTMAX INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64";

/// The types that `<float.h>` describes, and the suffixes of its macros.
const FLOAT_TYPES: &str = "FLT DBL LDBL";
const FLOAT_PROPERTIES: &str = "MIN MAX DIG MANT_DIG EPSILON MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP \
    RADIX EVAL_METHOD";

/// Other macros of the standard C headers that portable code tests.
const STANDARD_MACROS: &str = "CHAR_BIT MB_LEN_MAX NULL EOF BUFSIZ SEEK_SET SEEK_CUR SEEK_END \
    RAND_MAX EXIT_SUCCESS EXIT_FAILURE HUGE_VAL HUGE_VALF INFINITY NAN CLOCKS_PER_SEC EDOM ERANGE \
    EILSEQ offsetof va_copy";

/// Macros that compilers compute, and that `-dM` therefore omits.
const DYNAMIC_MACROS: &str = "__FILE__ __LINE__ __DATE__ __TIME__ __TIMESTAMP__ __COUNTER__ \
    __INCLUDE_LEVEL__ __BASE_FILE__ __FILE_NAME__ _Pragma";

/// The output of `cc -dM -E`, optionally with the sections that `ucit new preprocessor` adds.
#[derive(Default)]
pub struct PlatformDump {
    predefined: FxHashMap<Rc<str>, MacroState>,
    /// For each macro, the headers that define it.
    header_macros: FxHashMap<Rc<str>, Vec<(Rc<str>, MacroState)>>,
    /// Whether each header that was probed exists.
    pub header_presence: FxHashMap<Rc<str>, bool>,
    /// The result of each compiler query that was probed, by its text, such as `__has_builtin(x)`.
    pub query_results: FxHashMap<String, CInteger>,
    /// The keywords of other compilers that this one rejects.
    pub unsupported_keywords: Vec<Rc<str>>,
    /// Whether the dump lists the built-in macros and those of the headers too.
    is_complete: bool,
}

impl PlatformDump {
    pub fn read_file(path: &Path) -> Result<Self> {
        let (mut dump, mut header) = (Self::default(), None::<Rc<str>>);
        for line in scan_file(path)?.lines {
            let (name, state) = match line.directive {
                CDirective::Define(name, body) => (name, MacroState::Defined(body)),
                CDirective::PragmaUcit { keyword, argument } => match &*keyword {
                    "builtin" => (argument, MacroState::Builtin),
                    "unknown" => (argument, MacroState::Unknown),
                    "query" => {
                        let result = argument.split_once('=').and_then(|(query, value)| {
                            Some((query.to_owned(), CInteger::parse_number(value)?))
                        });
                        let error = Error::new("expected `QUERY=INTEGER` in `#pragma ucit query`");
                        let (query, value) = result.ok_or(error.with_label(&line.span, "here"))?;
                        dump.query_results.insert(query, value);
                        continue;
                    }
                    "unsupported" => {
                        dump.unsupported_keywords.push(argument);
                        continue;
                    }
                    "compiler" => {
                        dump.is_complete = true;
                        continue;
                    }
                    "header" | "missing" => {
                        dump.header_presence.insert(argument.clone(), &*keyword == "header");
                        header = Some(argument);
                        continue;
                    }
                    _ => {
                        let message = format!("unknown keyword `{keyword}` in `#pragma ucit`");
                        return Err(Error::new(message).with_label(&line.span, "here"));
                    }
                },
                _ => {
                    return Err(Error::new("unexpected directive in a platform dump")
                        .with_label(&line.span, "expected `#define`")
                        .help(DUMP_HELP));
                }
            };
            match &header {
                Some(header) => {
                    dump.header_macros.entry(name).or_default().push((header.clone(), state));
                }
                None => _ = dump.predefined.insert(name, state),
            }
        }
        if dump.predefined.is_empty() {
            let message = format!("the platform dump {} defines no macro", path.display());
            return Err(Error::new(message).help(DUMP_HELP));
        }
        Ok(dump)
    }

    pub fn has_macro(&self, name: &str) -> bool {
        self.predefined.contains_key(name) || self.header_macros.contains_key(name)
    }

    /// Returns the headers that define `name`, each with its definition.
    pub fn get_header_definitions(&self, name: &str) -> &[(Rc<str>, MacroState)] {
        self.header_macros.get(name).map_or(&[], Vec::as_slice)
    }

    /// Returns the state of `name` at the start of a translation unit in `language`.
    pub fn get_initial_state(&self, name: &str, language: Option<CLanguage>) -> MacroState {
        match (name, language, self.predefined.get(name)) {
            // A dump is made for one language, and the code base may use both.
            ("__cplusplus", Some(CLanguage::C), _)
            | ("__STDC_VERSION__", Some(CLanguage::Cpp), _) => MacroState::Undefined,
            (_, _, Some(state)) => state.clone(),
            ("__cplusplus", Some(CLanguage::Cpp), _)
            | ("__STDC_VERSION__", Some(CLanguage::C), _) => MacroState::Builtin,
            _ if !self.is_complete && (is_builtin_name(name) || is_standard_name(name)) => {
                MacroState::Unknown
            }
            _ => MacroState::Undefined,
        }
    }

    /// Returns whether the dump is for C23 or later, where `true` is a keyword.
    pub fn has_boolean_keywords(&self) -> bool {
        let Some(MacroState::Defined(body)) = self.predefined.get("__STDC_VERSION__") else {
            return false;
        };
        let version = body.tokens.first().and_then(|token| CInteger::parse_number(&token.text));
        version.is_some_and(|version| version.bits >= 202311)
    }
}

pub const DUMP_HELP: &str = "run `ucit new preprocessor DIRECTORY`, which writes host.h, or \
    `cc -dM -E -include limits.h -include stdint.h -include stdio.h -x c /dev/null > host.h`; \
    then add `platform: 'host.h'`";

/// Returns whether C reserves `name` for the implementation: `__x` and `_X`.
pub fn is_reserved_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}

pub fn is_builtin_name(name: &str) -> bool {
    name.starts_with("__has_") || name.starts_with("__is_") || contains_word(DYNAMIC_MACROS, name)
}

/// Returns whether a standard C header defines `name`.
pub fn is_standard_name(name: &str) -> bool {
    let (prefix, suffix) = name.split_once('_').unwrap_or_default();
    (matches!(suffix, "MIN" | "MAX" | "WIDTH") && contains_word(INTEGER_TYPES, prefix))
        || (contains_word(FLOAT_TYPES, prefix) && contains_word(FLOAT_PROPERTIES, suffix))
        || contains_word(STANDARD_MACROS, name)
}

fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word)
}
