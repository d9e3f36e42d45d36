//! Generates seeded random models of any size, and serializes them in each input format.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::{Value, json};

pub const SEED: u64 = 20_211;

/// Options with two to four values, and half as many forbidden pairs. No pair contains value 0,
/// so the model is always satisfiable.
pub struct RandomSystem {
    levels: Vec<u32>,
    forbidden_pairs: Vec<[(u32, u32); 2]>,
}

/// A path graph with random forward edges and, if cyclic, random back edges.
pub struct RandomGraph {
    state_count: u32,
    edges: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GraphTopology {
    Acyclic,
    Cyclic,
}

/// Concatenates `format_line(item)` and a newline for each of `items`.
pub fn format_lines<T>(
    items: impl IntoIterator<Item = T>,
    format_line: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(format_line).map(|format_line| format_line + "\n").collect()
}

impl RandomSystem {
    pub fn new(option_count: u32) -> Self {
        let mut rng = Rng::with_seed(SEED);
        let levels = (0..option_count).map(|_| rng.u32(2..=4)).collect_vec();
        let generate_pair = |_| {
            let first = rng.u32(..option_count);
            let second = (first + rng.u32(1..option_count)) % option_count;
            [first, second].map(|option| (option, rng.u32(1..levels[option as usize])))
        };
        let forbidden_pairs = (0..option_count / 2).map(generate_pair).collect();
        Self { levels, forbidden_pairs }
    }

    /// Returns `to_asp` plus five test cases, each of which excludes one option value.
    pub fn to_asp_with_test_cases(&self) -> String {
        let format_test =
            |index| format!("## test $<name: t{index}, requires: 'o{index} != v1'>$ ##");
        self.to_asp() + &format_lines(0..5, format_test)
    }

    pub fn to_asp(&self) -> String {
        self.format_options(|name, values| format!("option({name}, ({})).", values.join("; ")))
            + &self.format_constraints(|[a, x, b, y]| {
                format!("minimal_forbidden_tuple({a}, {x}, {b}, {y}).")
            })
    }

    /// Returns the model as directives. `format_constraint` formats each forbidden pair.
    pub fn to_directives(&self, format_constraint: fn([String; 4]) -> String) -> String {
        self.format_options(|name, values| {
            format!("## options $<{name}: [{}]>$ ##", values.join(", "))
        }) + &self.format_constraints(format_constraint)
    }

    pub fn to_pict(&self) -> String {
        self.format_options(|name, values| format!("{name}: {}", values.join(", ")))
            + &self.format_constraints(|[a, x, b, y]| {
                format!("IF [{a}] = \"{x}\" THEN [{b}] <> \"{y}\";")
            })
    }

    pub fn to_acts(&self) -> String {
        format!(
            "[Parameter]\n{}[Constraint]\n{}",
            self.format_options(|name, values| format!("{name} (enum) : {}", values.join(", "))),
            self.format_constraints(|[a, x, b, y]| format!("{a} = \"{x}\" => {b} != \"{y}\""))
        )
    }

    pub fn to_ctwedge(&self) -> String {
        format!(
            "Model Generated\nParameters:\n{}Constraints:\n{}",
            self.format_options(|name, values| format!("{name} : {{ {} }};", values.join(", "))),
            self.format_constraints(|[a, x, b, y]| format!("# {a} = {x} => {b} != {y} #"))
        )
    }

    /// Returns the contents of the `.model` file and the `.constraints` file.
    pub fn to_casa(&self) -> (String, String) {
        let get_value_id =
            |(option, value)| self.levels[..option as usize].iter().sum::<u32>() + value;
        let clauses = format_lines(&self.forbidden_pairs, |&[a, b]| {
            format!("2\n- {} - {}", get_value_id(a), get_value_id(b))
        });
        (
            format!("2\n{}\n{}\n", self.levels.len(), self.levels.iter().format(" ")),
            format!("{}\n{clauses}", self.forbidden_pairs.len()),
        )
    }

    /// Returns a CNF formula with one Boolean variable per option and one clause per forbidden pair.
    pub fn to_dimacs(&self) -> String {
        let clauses =
            format_lines(&self.forbidden_pairs, |[a, b]| format!("-{} -{} 0", a.0 + 1, b.0 + 1));
        format!("p cnf {} {}\n{clauses}", self.levels.len(), self.forbidden_pairs.len())
    }

    /// Returns an unconstrained decision system with one decision per forbidden pair.
    pub fn to_decision_system(&self) -> String {
        let variables = self.levels.iter().enumerate().map(|(option, &count)| {
            json!({"name": format!("o{option}"), "values": (0..count).collect_vec()})
        });
        let decisions = self.forbidden_pairs.iter().enumerate().map(|(index, [(a, x), (b, y)])| {
            json!({"id": format!("d{index}"), "decision": format!("o{a} == {x} and o{b} != {y}")})
        });
        json!({"variables": Value::from_iter(variables), "decisions": Value::from_iter(decisions)})
            .to_string()
    }

    /// Returns a model with one named Boolean expression per forbidden pair.
    pub fn to_bool_expressions(&self) -> String {
        let variables = (0..self.levels.len()).map(|option| format!("o{option}")).join(", ");
        let expressions =
            format_lines(self.forbidden_pairs.iter().enumerate(), |(index, [(a, _), (b, _)])| {
                format!(
                    "## bool_expr $<name: e{index}, expr: 'o{a} & ~o{b}'>$ ##\n\
                 entity({index}, taken) :- e{index}.\nentity({index}, skipped) :- not e{index}."
                )
            });
        format!("## bool_var $<vars: [{variables}]>$ ##\n{expressions}")
    }

    /// Returns C source with one nested preprocessor conditional per forbidden pair.
    pub fn to_c_conditionals(&self) -> String {
        format_lines(&self.forbidden_pairs, |[(a, _), (b, y)]| {
            format!("#ifdef A{a}\n#if B{b} > {y}\nint x;\n#else\nint y;\n#endif\n#endif")
        })
    }

    fn format_options(&self, format_line: impl Fn(String, Vec<String>) -> String) -> String {
        format_lines(self.levels.iter().enumerate(), |(option, &count)| {
            format_line(format!("o{option}"), (0..count).map(|value| format!("v{value}")).collect())
        })
    }

    fn format_constraints(&self, format_line: impl Fn([String; 4]) -> String) -> String {
        format_lines(&self.forbidden_pairs, |[(a, x), (b, y)]| {
            format_line([format!("o{a}"), format!("v{x}"), format!("o{b}"), format!("v{y}")])
        })
    }
}

impl RandomGraph {
    pub fn new(state_count: u32, topology: GraphTopology, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut edges = (0..state_count).tuple_windows().collect_vec();
        for from in (0..state_count - 2).step_by(2) {
            edges.push((from, rng.u32(from + 2..state_count.min(from + 8))));
            if topology == GraphTopology::Cyclic && from % 6 == 4 {
                edges.push((from, rng.u32(from.saturating_sub(8).max(1)..from)));
            }
        }
        Self { state_count, edges }
    }

    pub fn to_asp(&self) -> String {
        format!("start_state(s0).\nend_state(s{}).\n", self.state_count - 1)
            + &format_lines(0..self.state_count, |state| format!("state(s{state})."))
            + &format_lines(&self.edges, |(from, to)| format!("edge(s{from}, s{to})."))
    }

    pub fn to_directive(&self) -> String {
        let states = (0..self.state_count).map(|state| {
            let targets = self.edges.iter().filter(|edge| edge.0 == state);
            format!("s{state}: [{}]", targets.map(|edge| format!("s{}", edge.1)).format(", "))
        });
        let end = self.state_count - 1;
        format!("## graph $<start: s0, end: [s{end}], states: {{{}}}>$ ##\n", states.format(", "))
    }

    /// Returns directives that declare two inputs per state.
    pub fn format_inputs(&self) -> String {
        format_lines(0..self.state_count, |state| {
            format!("## inputs $<s{state}: {{a: [x, y], b: [x, y]}}>$ ##")
        })
    }

    /// Returns a guard directive for each edge that does not lead to the next state.
    pub fn format_guards(&self) -> String {
        format_lines(self.edges.iter().filter(|(from, to)| from + 1 != *to), |(from, to)| {
            format!("## guard $<from: s{from}, to: s{to}, when: 's{from}.a = x'>$ ##")
        })
    }

    /// Returns `object_count` objects, each with `site_count` definitions and `site_count` uses.
    pub fn generate_data_flow(&self, object_count: u32, site_count: usize, seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        format_lines(0..object_count, |object| {
            let [definitions, uses] = [(); 2].map(|()| {
                let states = std::iter::repeat_with(|| rng.u32(..self.state_count)).unique();
                states.take(site_count).map(|state| format!("s{state}")).join("; ")
            });
            format!("object(x{object}). def(({definitions}), x{object}). use(({uses}), x{object}).")
        })
    }

    pub fn to_dot(&self) -> String {
        format!(
            "digraph {{\n{}}}\n",
            format_lines(&self.edges, |(from, to)| format!("s{from} -> s{to};"))
        )
    }

    pub fn to_graphwalker(&self) -> String {
        let vertices = (0..self.state_count)
            .map(|state| json!({"id": format!("s{state}"), "name": format!("s{state}")}));
        let edges = self.edges.iter().enumerate().map(|(index, (from, to))| {
            json!({"id": format!("e{index}"), "name": format!("e{index}"),
                   "sourceVertexId": format!("s{from}"), "targetVertexId": format!("s{to}")})
        });
        json!({"models": [{"startElementId": "s0", "vertices": Value::from_iter(vertices),
                           "edges": Value::from_iter(edges)}]})
        .to_string()
    }
}
