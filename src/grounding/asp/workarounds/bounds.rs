//! Infers bounds of integer variables from linear inequalities, without overflow and in a limited
//! number of rounds, and predicts whether clingo's own inference could fail on them.

use rustc_hash::FxHashMap;

/// The maximum magnitude of a safe value. clingo computes in 32 bits, and the margin covers the
/// auxiliary variables that it introduces.
const MAX_SAFE_MAGNITUDE: i128 = 1 << 29;
/// Propagation stops after this many rounds, plus one for each inequality.
const MAX_EXTRA_ROUNDS: usize = 100;

pub type VariableId = usize;

/// `constant + sum(coefficient * variable) >= 0`. No coefficient is zero, and no variable repeats.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Inequality {
    pub coefficients: Vec<(VariableId, i128)>,
    pub constant: i128,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum BoundSide {
    Lower,
    Upper,
}

#[derive(Default)]
pub struct VariableBounds(FxHashMap<(VariableId, BoundSide), i128>);

pub enum Inference {
    Converged(VariableBounds),
    /// The round limit was reached. The bounds are valid, but could be tighter.
    Stopped(VariableBounds),
    Infeasible,
}

/// Selects which of two values for the same bound a propagation round keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BoundPreference {
    Tightest,
    Loosest,
}

pub fn infer_bounds(inequalities: &[&Inequality]) -> Inference {
    let mut bounds = VariableBounds::default();
    for _ in 0..inequalities.len() + MAX_EXTRA_ROUNDS {
        let has_changed = bounds.propagate_bounds(inequalities, BoundPreference::Tightest);
        if inequalities.iter().any(|inequality| bounds.contradicts(inequality)) {
            return Inference::Infeasible;
        }
        if !has_changed {
            return Inference::Converged(bounds);
        }
    }
    Inference::Stopped(bounds)
}

/// Returns `true` if clingo's inference terminates quickly and without overflow, regardless of the
/// order in which it visits `inequalities`. Each of its bounds lies between the loosest and the
/// tightest one.
pub fn is_safe_for_clingo(inequalities: &[&Inequality]) -> bool {
    let Inference::Converged(tightest) = infer_bounds(inequalities) else { return false };
    // The first value of a bound is derived through each of the other bounds at most once.
    let mut loosest = VariableBounds::default();
    for _ in 0..tightest.0.len() {
        if !loosest.propagate_bounds(inequalities, BoundPreference::Loosest) {
            break;
        }
    }
    let is_small = |inequality: &&Inequality| {
        let terms = inequality.coefficients.iter().map(|&(variable, coefficient)| {
            let magnitude = tightest.get_magnitude(variable).max(loosest.get_magnitude(variable));
            coefficient.abs() * magnitude.max(1)
        });
        inequality.constant.abs() + terms.sum::<i128>() <= MAX_SAFE_MAGNITUDE
    };
    inequalities.iter().all(is_small)
}

impl VariableBounds {
    /// Returns the lower and the upper bound of `variable`, if it has both.
    pub fn get_range(&self, variable: VariableId) -> Option<(i32, i32)> {
        let get_bound = |side| self.0.get(&(variable, side)).map(|&bound| bound as i32);
        get_bound(BoundSide::Lower).zip(get_bound(BoundSide::Upper))
    }

    fn get_magnitude(&self, variable: VariableId) -> i128 {
        let bounds = [BoundSide::Lower, BoundSide::Upper].map(|side| self.0.get(&(variable, side)));
        bounds.into_iter().flatten().map(|bound| bound.abs()).max().unwrap_or(0)
    }

    /// Returns the maximum of `coefficient * variable`, or `None` if it is unbounded.
    fn get_maximum(&self, (variable, coefficient): (VariableId, i128)) -> Option<i128> {
        let side = if coefficient > 0 { BoundSide::Upper } else { BoundSide::Lower };
        self.0.get(&(variable, side)).map(|bound| coefficient * bound)
    }

    fn contradicts(&self, inequality: &Inequality) -> bool {
        let maxima = inequality.coefficients.iter().map(|&term| self.get_maximum(term));
        maxima.sum::<Option<i128>>().is_some_and(|sum| sum + inequality.constant < 0)
    }

    /// Runs one round over `inequalities`. Returns `true` if a bound changed.
    fn propagate_bounds(
        &mut self,
        inequalities: &[&Inequality],
        preference: BoundPreference,
    ) -> bool {
        let mut has_changed = false;
        for Inequality { coefficients, constant } in inequalities {
            let maxima = || coefficients.iter().map(|&term| self.get_maximum(term));
            let unbounded_count = maxima().filter(Option::is_none).count();
            let total = constant + maxima().flatten().sum::<i128>();
            for &(variable, coefficient) in coefficients {
                let own_maximum = self.get_maximum((variable, coefficient));
                if unbounded_count > usize::from(own_maximum.is_none()) {
                    continue;
                }
                // coefficient * variable >= -(the maximum of all other terms)
                let quotient = (total - own_maximum.unwrap_or(0)).div_euclid(coefficient.abs());
                let side = if coefficient > 0 { BoundSide::Lower } else { BoundSide::Upper };
                let new =
                    (-quotient * coefficient.signum()).clamp(i32::MIN.into(), i32::MAX.into());
                let is_preferred = |&old: &i128| match preference {
                    BoundPreference::Tightest => (new - old) * coefficient > 0,
                    BoundPreference::Loosest => (new - old) * coefficient < 0,
                };
                if self.0.get(&(variable, side)).is_none_or(is_preferred) {
                    self.0.insert((variable, side), new);
                    has_changed = true;
                }
            }
        }
        has_changed
    }
}
