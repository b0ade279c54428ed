//! Checks the options, and has the field's shaders generated and validated.

use std::thread;

use gpu_field_templates::kernel::elementwise::{BatchModule, batch_module};
use gpu_field_templates::modulus::{self, Roots};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::validate::validate;

use num_bigint::{BigInt, BigUint};
use proc_macro2::Span;

use syn::{Error, Result};

use crate::item::{Item, WgslName};
use crate::options::{Options, Value};

pub(crate) struct CheckedField {
    pub spec: FieldSpec,
    pub roots: Roots,
    pub wgsl_name: String,
    pub wide: BatchModule,
    pub portable: BatchModule,
}

impl CheckedField {
    pub fn new(options: &Options, item: &Item) -> Result<Self> {
        let missing = || {
            Error::new(
                Span::call_site(),
                "the field has no modulus; write `#[gpu_field(modulus = \"...\")]`",
            )
        };
        let modulus = options.get("modulus").ok_or_else(missing)?;
        let p = modulus::parse(&modulus.text()).map_err(|error| modulus.error(error))?;

        let WgslName { stem: wgsl_name, names } = item.wgsl_name(options.get("wgsl_name"))?;

        let spec = FieldSpec::new(p);
        // The tests validate the ready-made fields, so that each user's build need not.
        let is_ready_made = std::env::var("CARGO_CRATE_NAME").is_ok_and(|name| name == "gpu_field");
        let module = |flavour| -> std::result::Result<BatchModule, String> {
            let module = batch_module(&spec, flavour, &names).map_err(|error| error.to_string())?;
            if !is_ready_made {
                validate(&module.text, flavour).map_err(|error| error.to_string())?;
            }
            Ok(module)
        };
        // Cargo does not optimise a macro, and naga then takes seconds over the widest fields.
        let (roots, wide, portable) = thread::scope(|scope| {
            let portable = scope.spawn(|| module(Flavour::Portable));
            let (roots, wide) = (roots(options, spec.modulus()), module(Flavour::Wide));
            (
                roots,
                wide,
                portable.join().unwrap_or_else(|_| Err("the generator panicked".to_owned())),
            )
        });
        let bug = |reason| {
            modulus.error(format_args!(
                "gpu-field generated bad WGSL for this field, which is a bug: {reason}"
            ))
        };
        let (roots, wide, portable) = (roots?, wide.map_err(bug)?, portable.map_err(bug)?);
        Ok(Self { spec, roots, wgsl_name, wide, portable })
    }

    /// A field that only has to type-check.
    pub fn stand_in() -> Self {
        let p = BigUint::from(3u32);
        let empty = BatchModule { text: String::new(), arithmetic_len: 0 };
        Self {
            roots: Roots::new(&p),
            spec: FieldSpec::new(p),
            wgsl_name: String::new(),
            wide: empty.clone(),
            portable: empty,
        }
    }
}

fn roots(options: &Options, p: &BigUint) -> Result<Roots> {
    let mut roots = match options.get("generator") {
        Some(generator) => {
            Roots::with_generator(p, integer(generator)?).map_err(|error| generator.error(error))?
        }
        None => Roots::new(p),
    };
    if let Some(root) = options.get("root_of_unity") {
        roots = roots.with_root_of_unity(p, integer(root)?).map_err(|error| root.error(error))?;
    }
    if let Some(generator) = options.get("generator").filter(|_| options.is_on("ff")) {
        roots.check_primitive(p).map_err(|error| generator.error(error))?;
    }
    if let Some(root) = options.get("root_of_unity").filter(|_| options.is_on("ff")) {
        roots.check_derived(p).map_err(|error| root.error(error))?;
    }
    Ok(roots)
}

fn integer(value: &Value) -> Result<BigInt> {
    modulus::evaluate(&value.text()).map_err(|error| value.error(error))
}
