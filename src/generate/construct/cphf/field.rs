//! Finite fields of prime power order, implemented with lookup tables.

/// An element in `0..order`. The additive and multiplicative identities are 0 and 1.
pub type FieldElement = u16;

pub struct FiniteField {
    pub order: usize,
    pub sums: Vec<FieldElement>,
    pub products: Vec<FieldElement>,
    negatives: Vec<FieldElement>,
    inverses: Vec<FieldElement>,
}

/// Returns the prime powers that are at least `min_order`, ascending.
pub fn iter_field_orders(min_order: usize) -> impl Iterator<Item = usize> {
    (min_order.max(2)..).filter(|&order| factor_prime_power(order).is_some())
}

impl FiniteField {
    pub fn new(order: usize) -> Self {
        let (prime, degree) =
            factor_prime_power(order).expect("a field has a prime power of elements");
        let base = Self::from_operations(prime, |a, b| (a + b) % prime, |a, b| a * b % prime);
        if degree == 1 {
            return base;
        }
        // An element's base-`prime` digits are the coefficients of a polynomial over the prime
        // field.
        let from_digits = |digits: &[FieldElement]| {
            digits.iter().rfold(0, |n, &digit| n * prime + digit as usize)
        };
        let powers: Vec<usize> =
            base.compute_generator_powers(degree).chunks(degree).map(from_digits).collect();
        let mut logarithms = vec![0; order];
        powers.iter().enumerate().for_each(|(exponent, &power)| logarithms[power] = exponent);
        let digit_weights: Vec<usize> = (0..degree).map(|digit| prime.pow(digit as u32)).collect();
        let add = |a, b| {
            digit_weights.iter().map(|weight| (a / weight + b / weight) % prime * weight).sum()
        };
        let multiply = |a: usize, b: usize| match a * b {
            0 => 0,
            _ => powers[(logarithms[a] + logarithms[b]) % powers.len()],
        };
        Self::from_operations(order, add, multiply)
    }

    #[inline]
    pub fn add(&self, a: FieldElement, b: FieldElement) -> FieldElement {
        self.sums[a as usize * self.order + b as usize]
    }

    #[inline]
    pub fn multiply(&self, a: FieldElement, b: FieldElement) -> FieldElement {
        self.products[a as usize * self.order + b as usize]
    }

    /// Returns `-a / b`, or zero if `b` is zero.
    #[inline]
    pub fn divide_negated(&self, a: FieldElement, b: FieldElement) -> FieldElement {
        self.multiply(self.negatives[a as usize], self.inverses[b as usize])
    }

    /// Returns the successive powers of a generator of the extension field of `degree`, as
    /// concatenated coefficient vectors.
    pub fn compute_generator_powers(&self, degree: usize) -> Vec<FieldElement> {
        let count = self.order.pow(degree as u32) - 1;
        // Random polynomials are often primitive; the first ones in lexicographic order rarely are.
        let mut random = fastrand::Rng::with_seed(0);
        let mut powers = Vec::with_capacity((count + 1) * degree);
        loop {
            let draw = |position| {
                random.u16(FieldElement::from(position == 0)..self.order as FieldElement)
            };
            let carry: Vec<FieldElement> = (0..degree).map(draw).collect();
            powers.clear();
            powers.extend((0..degree).map(|position| FieldElement::from(position == 0)));
            while powers.len() == degree || powers[powers.len() - degree..] != powers[..degree] {
                let last = powers.len() - degree;
                for (position, &carry) in carry.iter().enumerate() {
                    let shifted = if position == 0 { 0 } else { powers[last + position - 1] };
                    powers.push(self.add(shifted, self.multiply(powers[last + degree - 1], carry)));
                }
            }
            if powers.len() == (count + 1) * degree {
                powers.truncate(count * degree);
                return powers;
            }
        }
    }

    fn from_operations(
        order: usize,
        add: impl Fn(usize, usize) -> usize,
        multiply: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let cells = || (0..order).flat_map(|a| (0..order).map(move |b| (a, b)));
        let sums: Vec<FieldElement> = cells().map(|(a, b)| add(a, b) as FieldElement).collect();
        let products: Vec<FieldElement> =
            cells().map(|(a, b)| multiply(a, b) as FieldElement).collect();
        let invert_table = |table: &[FieldElement], result: FieldElement| {
            let find_inverse =
                |row: &[FieldElement]| row.iter().position(|&entry| entry == result).unwrap_or(0);
            table.chunks(order).map(|row| find_inverse(row) as FieldElement).collect()
        };
        let (negatives, inverses) = (invert_table(&sums, 0), invert_table(&products, 1));
        Self { order, sums, products, negatives, inverses }
    }
}

fn factor_prime_power(number: usize) -> Option<(usize, usize)> {
    let prime = (2..=number).find(|&divisor| number.is_multiple_of(divisor))?;
    let degree = number.ilog(prime);
    (prime.pow(degree) == number).then_some((prime, degree as usize))
}
