//! Finds the builds whose code uses a keyword that their compiler lacks, such as `__declspec`.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::definition::MacroState;
use super::files::CodeBase;
use super::table::{MacroTable, TargetPlatforms};
use crate::base::circuit::Lit;

/// Keywords of Windows compilers, each with a declaration that compiles where it is supported.
pub const EXTENSION_KEYWORDS: [(&str, &str); 6] = [
    ("__declspec", "__declspec(dllexport) int f(void);"),
    ("__cdecl", "int __cdecl f(void);"),
    ("__stdcall", "int __stdcall f(void);"),
    ("__fastcall", "int __fastcall f(void);"),
    ("__forceinline", "__forceinline int f(void) { return 0; }"),
    ("__int64", "unsigned __int64 x;"),
];

/// The maximum number of macro expansions through which a keyword is detected.
const MAX_EXPANSION_DEPTH: usize = 4;

/// The extension keywords, and the macros that may expand to one.
pub struct KeywordNames(FxHashSet<Rc<str>>);

impl KeywordNames {
    pub fn from_code_base(code_base: &CodeBase) -> Self {
        let mut names: FxHashSet<Rc<str>> =
            EXTENSION_KEYWORDS.iter().map(|&(keyword, _)| keyword.into()).collect();
        for _ in 0..MAX_EXPANSION_DEPTH {
            let definitions = code_base
                .iter_definitions()
                .filter(|(_, body)| body.tokens.iter().any(|token| names.contains(&token.text)));
            let added = definitions.map(|(name, _)| name.clone()).collect_vec();
            names.extend(added);
        }
        Self(names)
    }

    /// Returns the first use of each name in the code of the file at `file_index`, last one first.
    pub fn list_uses(
        &self,
        code_base: &CodeBase,
        file_index: usize,
    ) -> Vec<(Rc<str>, Range<usize>)> {
        let identifiers = &code_base.files[file_index].scanned.code_identifiers;
        let uses =
            self.0.iter().filter_map(|name| Some((name.clone(), identifiers.get(name)?.clone())));
        uses.sorted_by_key(|(_, range)| std::cmp::Reverse(range.start)).collect()
    }

    /// Returns the wire that holds where `name` expands to a keyword that the platform lacks.
    /// `depth` is the number of expansions that produced `name`.
    pub fn build_failure_wire(&self, name: &Rc<str>, depth: usize, table: &mut MacroTable) -> Lit {
        let TargetPlatforms::Given(dumps @ [_, ..]) = table.platforms else { return Lit::FALSE };
        let mut wires = Vec::new();
        for (state, state_wire) in table.look_up_macro(name) {
            let failures = match state {
                MacroState::Undefined => (dumps.iter())
                    .filter(|(dump, _)| dump.unsupported_keywords.contains(name))
                    .map(|&(_, wire)| wire)
                    .collect_vec(),
                MacroState::Defined(body) if depth < MAX_EXPANSION_DEPTH => (body.tokens.iter())
                    .map(|token| &token.text)
                    .filter(|name| self.0.contains(*name))
                    .unique()
                    .map(|name| self.build_failure_wire(name, depth + 1, table))
                    .collect(),
                _ => continue,
            };
            let circuit = &mut table.lowering.circuit;
            let failure = circuit.add_or(failures);
            wires.push(circuit.add_and([state_wire, failure]));
        }
        table.lowering.circuit.add_or(wires)
    }
}
