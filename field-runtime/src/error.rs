//! The one error type.

use std::fmt;
use std::sync::Arc;

use gpu_field_compute as compute;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A caller's mistake or a device's failure: [`Error::is_device_fault`] tells which.
///
/// `Debug` writes the message too, since that is what `unwrap` and a failing `main` print.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant and the fields")]
pub enum Error {
    #[error("{text:?} is not a number; write decimal digits, or hexadecimal ones after `0x`")]
    #[non_exhaustive]
    NotANumber { text: String },
    #[error("the value is not an element: it must be at least 0 and below the modulus, {modulus}")]
    #[non_exhaustive]
    NotReduced { modulus: crate::BigUint },
    #[error(
        "`{field}` is no field: x^{degree} - {nonresidue} is reducible over its base; declare it with another nonresidue"
    )]
    #[non_exhaustive]
    Reducible { field: &'static str, degree: usize, nonresidue: String },
    #[error("`{field}` cannot go on a device: {reason}")]
    #[non_exhaustive]
    UnsupportedField { field: &'static str, reason: String },
    #[error("{reason}")]
    #[non_exhaustive]
    BadModulus { reason: String },

    #[error("{} is not on the curve", the_point(*index))]
    NotOnCurve { index: Option<usize> },
    #[error("{} is on the curve, but not in its subgroup of prime order", the_point(*index))]
    NotInSubgroup { index: Option<usize> },
    #[error(
        "the generator of `{curve}` does not have the order {order}; declare it with the scalar field of its order, or multiply it by the cofactor"
    )]
    WrongGeneratorOrder { curve: &'static str, order: crate::BigUint },

    #[error("{reason}")]
    BadHash { reason: String },

    #[error("{reason}")]
    BadRing { reason: String },
    #[error(
        "a matrix of {height} rows has no level in a tree of {tallest}; its height must be that one halved some times, rounding up"
    )]
    TreeHeights { height: usize, tallest: usize },

    #[error("the operands' fields differ: one has the modulus {left}, and the other {right}")]
    #[non_exhaustive]
    FieldMismatch { left: crate::BigUint, right: crate::BigUint },

    #[error("a buffer cannot be used: {reason}")]
    #[non_exhaustive]
    BadBuffer { reason: String },
    #[error("the lengths differ: expected {expected}, found {found}; {rule}")]
    #[non_exhaustive]
    LengthMismatch { expected: usize, found: usize, rule: &'static str },
    #[error(
        "the operands are on two devices, {left} and {right}; each opening makes a new device, so clone one instead"
    )]
    #[non_exhaustive]
    DeviceMismatch { left: String, right: String },
    #[error(
        "{len} elements of {element_bytes} bytes are over the limit of {max_bytes} bytes for one column"
    )]
    #[non_exhaustive]
    TooLarge { len: usize, element_bytes: usize, max_bytes: u64 },
    #[error(
        "{what} of {bytes} bytes does not fit a binding, which holds {binding_bytes} bytes on this device"
    )]
    ExceedsBinding { what: &'static str, bytes: u64, binding_bytes: u64 },
    #[error("{option} is {bytes} bytes; it must be at least {min_bytes}")]
    #[non_exhaustive]
    OptionTooSmall { option: &'static str, bytes: usize, min_bytes: usize },
    #[error("no adapter matches {wanted}; the adapters are {available:?}")]
    #[non_exhaustive]
    UnknownAdapter { wanted: String, available: Vec<String> },
    #[error("the matrices' layouts differ; convert one with `to_layout`")]
    LayoutMismatch,
    #[error("the matrices differ in shape: {left}, and {right}")]
    #[non_exhaustive]
    ShapeMismatch { left: String, right: String },
    #[error(
        "a matrix of {len} elements cannot have a width of {width}; it must be 1 or more and divide the length"
    )]
    #[non_exhaustive]
    BadWidth { width: usize, len: usize },
    #[error("there is no column {index} in a matrix of width {width}")]
    #[non_exhaustive]
    NoSuchColumn { index: usize, width: usize },
    #[error("an element of this field has {expected} coordinates, and there are {found} columns")]
    #[non_exhaustive]
    CoordinateCount { expected: usize, found: usize },
    #[error("{what} is empty")]
    Empty { what: &'static str },
    #[error("{what} is {value}; it must be a power of two, from 1 up")]
    #[non_exhaustive]
    NotPowerOfTwo { what: &'static str, value: usize },
    #[error(
        "a transform of 2^{bits} points is too large; the largest of its kind in this field has 2^{max_bits} (an NTT's size must divide p - 1, and Mersenne31 has `CircleFft` instead)"
    )]
    TransformTooLarge { bits: u32, max_bits: u32 },
    #[error(
        "a negacyclic transform of n = {size} needs a root of unity of order 2n, so 2n must divide p - 1; the largest n in this field is {max_size}, and `Ntt::incomplete` takes more"
    )]
    NegacyclicTooLarge { size: usize, max_size: u64 },

    #[error(
        "an incomplete transform of n = {size} with the degree {degree} needs 2n / degree to divide p - 1; the least degree in this field is {min_degree}"
    )]
    DegreeTooSmall { size: usize, degree: usize, min_degree: u64 },

    #[error("a transform of {size} points is too small; the smallest of its kind has {min_size}")]
    TransformTooSmall { size: usize, min_size: usize },
    #[error(
        "a circle FFT takes Mersenne31 and its extensions, and this data's modulus is {modulus}"
    )]
    NotMersenne31 { modulus: crate::BigUint },
    #[error(
        "the data has {found} rows, and the transform takes {expected}; {}, or use a plan of the data's size (for `extend`, that of its input)",
        match found.checked_rem(*expected) {
            _ if found < expected => "add zeros with `resized`",
            Some(0) => "if it is several polynomials, make each a column of a matrix with `take_matrix`",
            _ => "leave the rest alone with `ignore_padding`",
        }
    )]
    HeightMismatch { expected: usize, found: usize },

    #[error(
        "`extend` takes a plain plan, and this one has {option}; write `from.extend_to(&evaluations, &to)`, where `from` describes the input and `to` the result"
    )]
    AmbiguousExtension { option: &'static str },

    #[error("an extension cannot go from {from} points down to {to}")]
    ShrinkingExtension { from: u64, to: u64 },

    #[error("a coset's shift is zero; it must be another element")]
    ZeroShift,
    #[error("{root} is not a root of unity of order exactly {order}")]
    #[non_exhaustive]
    WrongRootOrder { root: crate::BigUint, order: u64 },
    #[error(
        "the field's root of unity {root} does not have the order 2^{two_adicity}; declare the field with a generator that is no square"
    )]
    #[non_exhaustive]
    BadFieldRoot { root: crate::BigUint, two_adicity: u32 },
    #[error("{what} is not possible with {context}")]
    Unsupported { what: &'static str, context: &'static str },
    #[error(
        "the generator {generator} to the power {size} is 1, so the quotient's divisor is zero on its coset"
    )]
    VanishingCoset { generator: crate::BigUint, size: usize },
    #[error("there is no index {index} in data of {len} rows")]
    #[non_exhaustive]
    IndexOutOfRange { index: usize, len: usize },
    #[error("a sum or count of `u32`s reaches 2^32; take them into a field, or split the column")]
    Overflow,

    #[error(
        "`{adapter}` comes after a rotation, `prefix` or `periodic`, and applies only to stored rows; write it first"
    )]
    #[non_exhaustive]
    AdapterOrder { adapter: &'static str },

    #[error("the range {start}..{end} does not lie within 0..{len}")]
    #[non_exhaustive]
    BadRange { start: usize, end: usize, len: usize },
    #[error(
        "an input has {found} rows, and the expression {expected}; {}",
        if found > expected { "read its first rows with `prefix`" } else { "repeat one that is not empty with `periodic`" }
    )]
    #[non_exhaustive]
    InputLength { expected: usize, found: usize },
    #[error(
        "an input is rotated and then cut, but only its prefix can be rotated; write `prefix()` first"
    )]
    RotatedPrefix,

    #[error(
        "this data comes from a division by zero; `x.mul(&y.inverse()?)` gives zero there, if that is wanted"
    )]
    ZeroDivisor,

    #[error(
        "an `Expr` was kept from another call, or made outside one; use each only in the closure that made it"
    )]
    ForeignExpr,
    #[error("the expression has over {max_nodes} operations and operands; split it into several")]
    #[non_exhaustive]
    ExpressionTooLarge { max_nodes: usize },
    #[error("a basis has {count} moduli, and the limit is {max}")]
    #[non_exhaustive]
    TooManyChannels { count: usize, max: usize },
    #[error("no basis is offered for {bits} bits; the limit is {max}")]
    #[non_exhaustive]
    TooManyBits { bits: usize, max: usize },
    #[error("the modulus at index {index} is {modulus}; it must be 2 or more")]
    #[non_exhaustive]
    ModulusTooSmall { index: usize, modulus: u64 },
    #[error("the moduli {first} and {second} have the common factor {factor}; all must be coprime")]
    #[non_exhaustive]
    NotCoprime { first: u64, second: u64, factor: u64 },
    #[error(
        "the columns' bases differ: in channel {channel} one has the modulus {left}, and the other {right}"
    )]
    #[non_exhaustive]
    BasisMismatch { channel: usize, left: String, right: String },
    #[error(
        "the integer at index {index}, of {bits} bits, is not between -M/2 and M, where the moduli's product M has {product_bits} bits"
    )]
    #[non_exhaustive]
    IntegerOutOfRange { index: usize, bits: u64, product_bits: u64 },
    #[error(
        "the residue at index {index}, of item {item}, is {residue}; it must be below its modulus, {modulus}"
    )]
    ResidueOutOfRange { index: usize, item: usize, residue: u64, modulus: u64 },
    #[error("{len} residues are no whole number of items, which have {channels} each")]
    #[non_exhaustive]
    RaggedResidues { len: usize, channels: usize },
    #[error(
        "the integer at index {index} is outside {range}, where the moduli's product M has {product_bits} bits: {advice}"
    )]
    #[non_exhaustive]
    IntegerWrapped { index: usize, range: &'static str, product_bits: u64, advice: &'static str },

    #[error("bad WGSL: {report}")]
    #[non_exhaustive]
    Wgsl { report: String },
    #[error("WGSL needs an adapter, and this is the CPU back end; `map` runs on both")]
    NeedsGpu,
    #[error(
        "the call's tables take {count} buffers, and this device has room for {max}; use `gather_by` for a large one"
    )]
    #[non_exhaustive]
    TooManyBindings { count: usize, max: usize },
    #[error("this data comes from the WGSL function {function}, which {action} words of p or more")]
    #[non_exhaustive]
    UnreducedWords { function: String, action: &'static str },
    #[error(
        "this data comes from the WGSL function {function}, which used an index out of range at {place}"
    )]
    #[non_exhaustive]
    WgslIndex { function: String, place: String },

    #[error(
        "this data comes from {function}, which was to run {count} workgroups and has a bound of {max}"
    )]
    #[non_exhaustive]
    TooManyWorkgroups { function: String, count: u32, max: u32 },

    #[error("{message}")]
    #[non_exhaustive]
    Other { message: String },

    #[error("a browser cannot block; call `{twin}` instead")]
    #[non_exhaustive]
    WouldBlock { twin: &'static str },

    #[error("there is no GPU adapter: {reason}")]
    #[non_exhaustive]
    NoAdapter { reason: String },
    #[error(
        "{requested} bytes do not fit the memory limit of {limit}: {in_use} are in use, and {reserved} are kept for transfers"
    )]
    #[non_exhaustive]
    MemoryLimit { requested: u64, in_use: u64, reserved: u64, limit: u64 },
    #[error("out of memory: an allocation of {requested} bytes was refused")]
    #[non_exhaustive]
    OutOfMemory { requested: u64 },
    #[error("a kernel could not be built: {reason}")]
    #[non_exhaustive]
    Kernel { reason: String },
    #[error(
        "this data comes from the WGSL function {function}, whose loops the driver ended early; lavapipe allows a row 65,535 iterations in all"
    )]
    #[non_exhaustive]
    LoopCutShort { function: String },
    #[error("{adapter} has {limit} = {found}, and kernels need {required}")]
    #[non_exhaustive]
    AdapterLimit { adapter: String, limit: &'static str, found: u64, required: u64 },
    #[error("{adapter} failed a self-test, so its driver or gpu-field has a bug: {mismatch}")]
    #[non_exhaustive]
    SelfTest { adapter: String, mismatch: String },
    #[error(
        "{adapter} disagrees with the CPU back end, so its driver or gpu-field has a bug: {mismatch}"
    )]
    #[non_exhaustive]
    Verification { adapter: String, mismatch: String },
    #[error("the device is lost, and its columns with it: {reason}")]
    #[non_exhaustive]
    DeviceLost { reason: String },
}

fn the_point(index: Option<usize>) -> String {
    index.map_or_else(|| "the point".to_owned(), |index| format!("the point at index {index}"))
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Whether the device failed or lacked memory, so that the same call could succeed on another.
    pub fn is_device_fault(&self) -> bool {
        matches!(
            self,
            Self::NoAdapter { .. }
                | Self::MemoryLimit { .. }
                | Self::OutOfMemory { .. }
                | Self::Kernel { .. }
                | Self::LoopCutShort { .. }
                | Self::AdapterLimit { .. }
                | Self::SelfTest { .. }
                | Self::Verification { .. }
                | Self::DeviceLost { .. }
        )
    }

    /// A result of this device was found to be wrong. `mismatch` shows none of its data, which may be secret.
    #[doc(hidden)]
    pub fn verification(device: &crate::Device, mismatch: String) -> Self {
        Self::Verification { adapter: device.info().in_full(), mismatch }
    }

    /// log2 of `value`.
    #[doc(hidden)]
    pub fn check_power_of_two(what: &'static str, value: usize) -> Result<u32> {
        if value.is_power_of_two() {
            Ok(value.ilog2())
        } else {
            Err(Self::NotPowerOfTwo { what, value })
        }
    }

    #[doc(hidden)]
    pub fn check_index(index: usize, len: usize) -> Result<()> {
        if index < len { Ok(()) } else { Err(Self::IndexOutOfRange { index, len }) }
    }

    #[doc(hidden)]
    pub fn check_len(expected: usize, found: usize, rule: &'static str) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::LengthMismatch { expected, found, rule }) }
    }

    #[doc(hidden)]
    pub fn check_same_len(first: usize, other: usize) -> Result<()> {
        Self::check_len(first, other, "every operand must be as long as the first")
    }
}

#[doc(hidden)]
impl From<gpu_field_templates::limb::Error> for Error {
    fn from(error: gpu_field_templates::limb::Error) -> Self {
        Self::Kernel { reason: error.to_string() }
    }
}

#[doc(hidden)]
impl From<gpu_field_templates::user::WgslError> for Error {
    fn from(error: gpu_field_templates::user::WgslError) -> Self {
        Self::Wgsl { report: error.to_string() }
    }
}

#[doc(hidden)]
impl From<gpu_field_templates::wgsl::NameError> for Error {
    fn from(error: gpu_field_templates::wgsl::NameError) -> Self {
        Self::Wgsl { report: error.to_string() }
    }
}

impl From<compute::Error> for Error {
    fn from(error: compute::Error) -> Self {
        macro_rules! by_name {
            ($($variant:ident { $($member:ident),* })*) => {
                match error {
                    $(compute::Error::$variant { $($member),* } => Self::$variant { $($member),* },)*
                    compute::Error::Other(other) => {
                        other.downcast_ref().cloned().unwrap_or_else(|| Self::Other { message: other.to_string() })
                    }
                }
            };
        }
        by_name! {
            NoAdapter { reason }
            UnknownAdapter { wanted, available }
            AdapterLimit { adapter, limit, found, required }
            MemoryLimit { requested, in_use, reserved, limit }
            OutOfMemory { requested }
            Kernel { reason }
            Wgsl { report }
            BadBuffer { reason }
            WgslIndex { function, place }
            LoopCutShort { function }
            TooManyWorkgroups { function, count, max }
            WouldBlock { twin }
            DeviceLost { reason }
        }
    }
}

/// It comes back as it was.
impl From<Error> for compute::Error {
    fn from(error: Error) -> Self {
        Self::Other(Arc::new(error))
    }
}
