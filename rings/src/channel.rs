//! Arithmetic modulo one prime on the host, by Montgomery's reduction with R = 2^64.

use gpu_field_runtime::BigInt;
use gpu_field_templates::kernel::rns::Width;

/// A prime q below 2^62, with its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Channel {
    pub modulus: u64,
    /// A primitive 2n-th root of unity.
    pub psi: u64,
    /// 1 / q modulo R.
    pub inverse: u64,
    /// R^2 modulo q.
    square: u64,
}

impl Channel {
    pub fn new(modulus: u64, psi: u64) -> Self {
        // q is its own inverse to 3 bits, and each of Newton's steps doubles them.
        let inverse =
            (0..5).fold(modulus, |x, _| x.wrapping_mul(2u64.wrapping_sub(modulus.wrapping_mul(x))));
        Self { modulus, psi, inverse, square: (u128::MAX % u128::from(modulus)) as u64 + 1 }
    }

    /// With the least root. q is 1 modulo 2n.
    pub fn with_least_root(modulus: u64, n: usize) -> Self {
        let channel = Self::new(modulus, 0);
        let candidates = (2..modulus).map(|x| channel.pow(x, (modulus - 1) / (2 * n as u64)));
        let root = candidates.map(|x| Self { psi: x, ..channel }).find(|one| one.has_root_for(n));
        let root = root.expect("half of a prime's residues give one").psi;
        let step = channel.prepared(channel.mul(root, root));
        let roots = (1..n).scan(root, |x, _| {
            *x = channel.mul_prepared(*x, step);
            Some(*x)
        });
        Self { psi: roots.fold(root, u64::min), ..channel }
    }

    pub fn has_root_for(self, n: usize) -> bool {
        self.psi < self.modulus && self.pow(self.psi, n as u64) == self.modulus - 1
    }

    /// For x and y below q, or one of them equal to it.
    #[inline]
    pub fn add(self, x: u64, y: u64) -> u64 {
        (x + y).min((x + y).wrapping_sub(self.modulus))
    }

    #[inline]
    pub fn sub(self, x: u64, y: u64) -> u64 {
        self.add(x, self.modulus - y)
    }

    /// x * y / R, for any x and a y below q.
    #[inline]
    pub fn mul_prepared(self, x: u64, y: u64) -> u64 {
        let product = u128::from(x) * u128::from(y);
        let multiple =
            u128::from((product as u64).wrapping_mul(self.inverse)) * u128::from(self.modulus);
        self.sub((product >> 64) as u64, (multiple >> 64) as u64)
    }

    /// x * R, for any x.
    #[inline]
    pub fn prepared(self, x: u64) -> u64 {
        self.mul_prepared(x, self.square)
    }

    /// The same with the R of a kernel on words of this width.
    pub fn prepared_for(self, width: Width, x: u64) -> u64 {
        match width {
            Width::Narrow => self.mul(x, 1 << 32),
            Width::Wide => self.prepared(x),
        }
    }

    /// For any x and y.
    #[inline]
    pub fn mul(self, x: u64, y: u64) -> u64 {
        self.mul_prepared(x, self.prepared(y))
    }

    pub fn product(self, factors: impl IntoIterator<Item = u64>) -> u64 {
        factors.into_iter().fold(1, |product, factor| self.mul(product, factor))
    }

    fn pow(self, x: u64, exponent: u64) -> u64 {
        let (x, one) = (self.prepared(x), self.prepared(1));
        let power = (0..u64::BITS - exponent.leading_zeros()).rev().fold(one, |power, bit| {
            let square = self.mul_prepared(power, power);
            if (exponent >> bit) & 1 == 1 { self.mul_prepared(square, x) } else { square }
        });
        self.mul_prepared(power, 1)
    }

    pub fn invert(self, x: u64) -> u64 {
        self.pow(x, self.modulus - 2)
    }

    pub fn residue(self, x: &BigInt) -> u64 {
        let magnitude = x
            .iter_u64_digits()
            .rev()
            .fold(0, |high, digit| self.add(self.prepared(high), self.mul(digit, 1)));
        if *x < BigInt::ZERO { self.sub(0, magnitude) } else { magnitude }
    }

    /// The first n powers of psi in bit-reversed order, prepared for this width.
    pub fn twiddles(self, n: usize, width: Width) -> Vec<u64> {
        let mut table = Vec::with_capacity(n);
        table.push(self.prepared_for(width, 1));
        while table.len() < n {
            let (known, step) =
                (table.len(), self.prepared(self.pow(self.psi, (n / (2 * table.len())) as u64)));
            table.extend_from_within(..);
            table[known..].iter_mut().for_each(|x| *x = self.mul_prepared(*x, step));
        }
        table
    }
}
