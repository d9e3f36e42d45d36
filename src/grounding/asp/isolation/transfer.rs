//! Serializes a grounding in the child process, and rebuilds it in the parent.
//!
//! The format is a sequence of native 32-bit numbers. A symbol is a pointer into its process's
//! table, so each is defined at its first occurrence and referred to by index afterwards.

use std::collections::BTreeMap;

use clingo::SymbolType;
use rustc_hash::FxHashMap;

use crate::base::call_context::check_interrupt;
use crate::base::stack::run_recursive_step;
use crate::grounding::asp::failure::UnwrapOrUnwind;
use crate::grounding::asp::grounder::{
    AtomSource, GrounderMessage, GrounderMessageKind, Grounding, GroundingResult, NamedAtom,
};
use crate::grounding::asp::lock::lock_clingo;
use crate::grounding::asp::rules::{AspProgram, AspRule};
use crate::grounding::asp::symbol::Symbol;

const INFIMUM_TAG: i32 = -1;
const SUPREMUM_TAG: i32 = -2;
const NUMBER_TAG: i32 = -3;
const STRING_TAG: i32 = -4;
const FUNCTION_TAG: i32 = -5;
const NEGATED_FUNCTION_TAG: i32 = -6;

const MESSAGE_KINDS: [GrounderMessageKind; 6] = {
    use GrounderMessageKind::*;
    [Error, TooLarge, OutOfMemory, UndefinedOperation, UndefinedAtom, Other]
};

#[derive(Default)]
struct GroundingEncoder {
    bytes: Vec<u8>,
    symbol_indices: FxHashMap<Symbol, i32>,
}

struct GroundingDecoder<'a> {
    bytes: &'a [u8],
    symbols: Vec<clingo::Symbol>,
}

pub fn encode_result(result: &GroundingResult) -> Vec<u8> {
    let mut encoder = GroundingEncoder::default();
    let messages =
        result.as_ref().map_or_else(|messages| messages, |grounding| &grounding.messages);
    encoder.write_list(messages, |encoder, message| {
        let kind_index = MESSAGE_KINDS.iter().position(|&kind| kind == message.kind);
        encoder.write_number(kind_index.expect("`MESSAGE_KINDS` lists every kind") as i32);
        encoder.write_text(&message.text);
    });
    result.iter().for_each(|grounding| encoder.write_grounding(grounding));
    encoder.bytes
}

/// Decodes `bytes`, which must be the whole output of [`encode_result`].
pub fn decode_result(bytes: &[u8]) -> GroundingResult {
    let mut decoder = GroundingDecoder { bytes, symbols: Vec::new() };
    let messages = decoder.read_list(|decoder| GrounderMessage {
        kind: MESSAGE_KINDS[decoder.read_number() as usize],
        text: decoder.read_text().to_owned(),
    });
    if decoder.bytes.is_empty() { Err(messages) } else { Ok(decoder.read_grounding(messages)) }
}

impl GroundingEncoder {
    fn write_grounding(&mut self, grounding: &Grounding) {
        let rules = &grounding.rules;
        self.write_number(rules.atom_limit() as i32 - 1);
        self.write_number(rules.len() as i32);
        for rule in rules.iter() {
            self.write_number(i32::from(rule.choice) | i32::from(rule.sum.is_some()) << 1);
            self.write_numbers(rule.head);
            self.write_numbers(rule.body);
            if let Some((bound, weights)) = rule.sum {
                self.write_number(bound);
                self.write_numbers(weights);
            }
        }
        self.write_list(&rules.acyclic_edges, |encoder, (from, to, condition)| {
            encoder.write_number(*from);
            encoder.write_number(*to);
            encoder.write_numbers(condition);
        });
        self.write_list(&grounding.conflicting_externals, |encoder, &atom| {
            encoder.write_number(atom as i32);
        });
        self.write_list(&grounding.shown, |encoder, (symbol, condition)| {
            encoder.write_symbol(*symbol);
            encoder.write_numbers(condition);
        });
        self.write_list(grounding.list_predicates(), |encoder, (name, arity)| {
            encoder.write_text(&name);
            encoder.write_number(arity as i32);
            encoder.write_list(grounding.get_atoms(&name, arity), |encoder, atom| {
                encoder.write_symbol(atom.symbol);
                encoder.write_number(atom.atom as i32);
                encoder.write_number(atom.is_fact.into());
            });
        });
    }

    fn write_symbol(&mut self, symbol: Symbol) {
        if let Some(&index) = self.symbol_indices.get(&symbol) {
            return self.write_number(index);
        }
        match symbol.0.symbol_type().unwrap_or_unwind() {
            SymbolType::Infimum => return self.write_number(INFIMUM_TAG),
            SymbolType::Supremum => return self.write_number(SUPREMUM_TAG),
            SymbolType::Number => {
                self.write_number(NUMBER_TAG);
                return self.write_number(symbol.0.number().unwrap_or_unwind());
            }
            SymbolType::String => {
                self.write_number(STRING_TAG);
                self.write_text(symbol.0.string().unwrap_or_unwind());
            }
            SymbolType::Function => {
                let is_negated = symbol.0.is_negative().unwrap_or_unwind();
                self.write_number(if is_negated { NEGATED_FUNCTION_TAG } else { FUNCTION_TAG });
                self.write_text(symbol.0.name().unwrap_or_unwind());
                run_recursive_step(|| self.write_list(symbol.get_arguments(), Self::write_symbol));
            }
        }
        self.symbol_indices.insert(symbol, self.symbol_indices.len() as i32);
    }

    fn write_list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write_item: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.write_number(items.len() as i32);
        items.for_each(|item| write_item(self, item));
    }

    fn write_numbers(&mut self, numbers: &[i32]) {
        self.write_list(numbers.iter().copied(), Self::write_number);
    }

    fn write_text(&mut self, text: &str) {
        self.write_number(text.len() as i32);
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn write_number(&mut self, number: i32) {
        self.bytes.extend_from_slice(&number.to_ne_bytes());
    }
}

impl<'a> GroundingDecoder<'a> {
    fn read_grounding(&mut self, messages: Vec<GrounderMessage>) -> Grounding {
        let mut rules = AspProgram::default();
        rules.reserve_atom(self.read_number() as u32);
        for _ in 0..self.read_number() {
            check_interrupt();
            let (flags, head, body) =
                (self.read_number(), self.read_numbers(), self.read_numbers());
            let sum = (flags & 2 != 0).then(|| (self.read_number(), self.read_numbers()));
            let sum = sum.as_ref().map(|(bound, weights)| (*bound, &weights[..]));
            rules.push(AspRule { choice: flags & 1 != 0, head: &head, body: &body, sum });
        }
        rules.acyclic_edges = self.read_list(|decoder| {
            (decoder.read_number(), decoder.read_number(), decoder.read_numbers())
        });
        let conflicting_externals = self.read_list(|decoder| decoder.read_number() as u32);
        let _symbols = lock_clingo();
        let shown =
            self.read_list(|decoder| (Symbol(decoder.read_symbol()), decoder.read_numbers()));
        let atoms: BTreeMap<_, _> = self.read_list(|decoder| {
            let predicate = (decoder.read_text().to_owned(), decoder.read_number() as usize);
            (predicate, decoder.read_list(Self::read_atom))
        });
        Grounding {
            rules,
            shown,
            messages,
            conflicting_externals,
            atoms: AtomSource::Copied(atoms),
        }
    }

    fn read_atom(&mut self) -> NamedAtom {
        check_interrupt();
        NamedAtom {
            symbol: Symbol(self.read_symbol()),
            atom: self.read_number() as u32,
            is_fact: self.read_number() != 0,
        }
    }

    /// Reads one symbol. The caller must hold the guard of `lock_clingo`.
    fn read_symbol(&mut self) -> clingo::Symbol {
        let result = match self.read_number() {
            INFIMUM_TAG => return clingo::Symbol::create_infimum(),
            SUPREMUM_TAG => return clingo::Symbol::create_supremum(),
            NUMBER_TAG => return clingo::Symbol::create_number(self.read_number()),
            STRING_TAG => clingo::Symbol::create_string(self.read_text()),
            tag @ (FUNCTION_TAG | NEGATED_FUNCTION_TAG) => {
                let name = self.read_text();
                let arguments: Vec<_> = run_recursive_step(|| self.read_list(Self::read_symbol));
                clingo::Symbol::create_function(name, &arguments, tag == FUNCTION_TAG)
            }
            index => return self.symbols[index as usize],
        };
        let symbol = result.unwrap_or_unwind();
        self.symbols.push(symbol);
        symbol
    }

    fn read_list<T, C: FromIterator<T>>(&mut self, mut read_item: impl FnMut(&mut Self) -> T) -> C {
        (0..self.read_number()).map(|_| read_item(self)).collect()
    }

    fn read_numbers(&mut self) -> Vec<i32> {
        self.read_list(Self::read_number)
    }

    fn read_text(&mut self) -> &'a str {
        let length = self.read_number() as usize;
        let text;
        (text, self.bytes) = self.bytes.split_at(length);
        str::from_utf8(text).expect("the encoder wrote a `str`")
    }

    fn read_number(&mut self) -> i32 {
        let (number, rest) = self.bytes.split_first_chunk().expect("the output is complete");
        self.bytes = rest;
        i32::from_ne_bytes(*number)
    }
}
