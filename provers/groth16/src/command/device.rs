//! Picks the device, and has it compile while the key is read.

use std::thread;

use ark_ec::short_weierstrass::Affine;
use gpu_field::Device;
use gpu_field::arkworks::{DeviceCurve, upload_points};
use gpu_field::curves::Msm;
use gpu_field_groth16::DevicePairing;

use crate::Result;

pub struct Choice {
    pub device: Device,
    /// Follows its name.
    pub reason: String,
}

pub fn open<E: DevicePairing>() -> Result<Choice> {
    let is_named = std::env::var_os("GPU_FIELD_DEVICE").is_some_and(|name| !name.is_empty());
    let on_cpu = |reason| Ok(Choice { device: Device::cpu(), reason });
    let device = match if is_named { Device::new() } else { Device::gpu() } {
        // A software adapter is far slower than the CPU back end.
        Ok(device) if !is_named && device.info().is_software() => {
            return on_cpu(", since there is no GPU".to_owned());
        }
        Err(error) if !is_named => return on_cpu(format!(", since {error}")),
        opened => opened?,
    };
    thread::scope(|scope| {
        scope.spawn(|| compile::<E::G1Curve>(&device));
        compile::<E::G2Curve>(&device);
    });
    Ok(Choice { device, reason: String::new() })
}

/// An MSM's kernels are the same at every size. A fault here comes again with the real bases, and is reported then.
fn compile<P: DeviceCurve>(device: &Device) {
    let _ = upload_points(device, &[Affine::<P>::identity()]).and_then(|bases| Msm::new(&bases));
}
