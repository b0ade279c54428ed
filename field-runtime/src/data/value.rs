//! One element that stays on its device.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use gpu_field_compute::{Buffer, MAX_PARAMETER_WORDS, Recorder, Waiting, parameters};
use gpu_field_templates::kernel::movement::Movement;

use super::{Job, Shape, Storage, record_workgroups};
use crate::field::plain;
use crate::{Device, Element, FieldElement, Result};

/// One element on a device, such as a column's sum. A clone is the same element.
///
/// Operations take it in place of a constant, so that nothing waits for a read between them.
///
/// ```
/// use gpu_field::fields::BabyBear;
/// use gpu_field::prelude::*;
///
/// let xs = Device::new()?.upload(&[1, 2].map(BabyBear::from))?;
/// let total = xs.sum()?;
/// assert_eq!(xs.scale(&total)?.to_vec()?, [3, 6].map(BabyBear::from));
/// assert_eq!(total.read()?, BabyBear::from(3));
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone)]
pub struct Value<T> {
    pub(crate) storage: Arc<Storage>,
    element: PhantomData<T>,
}

impl<T: Element> Value<T> {
    #[cfg_attr(
        target_family = "wasm",
        allow(clippy::arc_with_non_send_sync, reason = "a browser's device has one thread")
    )]
    pub(crate) fn from_storage(storage: Storage) -> Self {
        Self { storage: Arc::new(storage), element: PhantomData }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// Waits for the work that is queued, and copies the element to the host.
    pub fn read(&self) -> Result<T> {
        self.device().block("read_async", self.fetch(Waiting::Blocking))
    }

    /// [`Value::read`] without blocking.
    pub async fn read_async(&self) -> Result<T> {
        self.fetch(Waiting::Async).await
    }

    /// See [`Column::to_device`](crate::Column::to_device).
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        self.device()
            .block(
                "to_device_async",
                self.storage.to_device(Shape::column(1), device, Waiting::Blocking),
            )
            .map(Self::from_storage)
    }

    /// [`Value::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        self.storage
            .to_device(Shape::column(1), device, Waiting::Async)
            .await
            .map(Self::from_storage)
    }

    async fn fetch(&self, waiting: Waiting) -> Result<T> {
        let mut element = [plain::zero()];
        self.storage.read(plain::bytes_mut(&mut element), waiting).await.map(|()| element[0])
    }
}

impl<F: FieldElement> Value<F> {
    pub(crate) fn new(device: &Device, element: F) -> Result<Self> {
        F::__check()?;
        let mut storage = Storage::new(device, 1, size_of::<F>())?;
        write_constant(&mut storage, plain::words(&element)).map(|()| Self::from_storage(storage))
    }
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Literal {
        vectors: Vec<u32>,
    }
}

/// Writes a buffer's first words as dispatches' parameters. For a few, that is quicker than an upload, which ends the compute pass.
pub(crate) fn record_literal(recorder: &mut Recorder, target: &Buffer, words: &[u32]) {
    for (words, first) in
        words.chunks(MAX_PARAMETER_WORDS).zip((0..).step_by(4 * MAX_PARAMETER_WORDS))
    {
        let vectors = words.len().div_ceil(4) as u32;
        record_workgroups(
            recorder,
            Movement::Literal,
            &Literal { vectors: words.to_vec() },
            vectors,
        )
        .bind("copy", target.range(first..first + 16 * u64::from(vectors)))
        .work(1);
    }
}

/// Gives one field element its stored words, without an upload's submission.
pub(crate) fn write_constant(value: &mut Storage, words: Vec<u32>) -> Result<()> {
    let job = Job {
        name: "a constant",
        inputs: &[],
        record: &|recorder, value| {
            record_literal(recorder, value[0].locate(0).0, &words);
            Ok(())
        },
        host: &|_, value| value[0].host_mut().copy_from_slice(&words),
        spot_check: Some(&|sampler, value| {
            sampler.after.take(&value[0], 0);
            let words = words.clone();
            Ok(Box::new(move |_, after| after == words))
        }),
    };
    job.run(&(), value)
}

impl<T: Element> fmt::Debug for Value<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Value").field("device", self.device()).finish()
    }
}

/// A [`Scalar`], by where it is.
#[derive(Clone)]
pub enum Operand<T> {
    /// On the host.
    Host(T),
    /// On a device.
    Device(Value<T>),
}

impl<F: FieldElement> Operand<F> {
    /// The element on `device`. A value must be there already.
    pub(crate) fn on(self, device: &Device) -> Result<Value<F>> {
        match self {
            Self::Host(element) => Value::new(device, element),
            Self::Device(value) => device.check_same(value.device()).map(|()| value),
        }
    }
}

/// Seals [`Scalar`].
pub trait IntoOperand<T> {
    /// Where it is.
    fn into_operand(self) -> Operand<T>;
}

/// One `T` for a whole operation: the element itself, a [`Value`], or a reference to either. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a `{T}` nor a `Value` of one",
    note = "`scale_prime` and `evaluate_lifted` mix an extension with its prime field"
)]
pub trait Scalar<T>: IntoOperand<T> {}

macro_rules! scalar {
    ($($scalar:ty: |$name:ident| $operand:expr;)*) => {$(
        impl<T: Element> Scalar<T> for $scalar {}

        impl<T: Element> IntoOperand<T> for $scalar {
            fn into_operand(self) -> Operand<T> {
                let $name = self;
                $operand
            }
        }
    )*};
}

scalar! {
    T: |element| Operand::Host(T::__reduced(element));
    &T: |element| Operand::Host(T::__reduced(*element));
    Value<T>: |value| Operand::Device(value);
    &Value<T>: |value| Operand::Device(value.clone());
    Operand<T>: |operand| operand;
}
