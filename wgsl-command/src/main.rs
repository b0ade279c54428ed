//! Prints a field's WGSL, for hosts that are not written in Rust.

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use gpu_field_templates::kernel::{elementwise, field};
use gpu_field_templates::modulus;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::validate::validate;
use gpu_field_templates::wgsl::Names;
use lexopt::Arg::{Long, Short, Value};
use lexopt::ValueExt;

const HELP: &str = "\
Prints WGSL for arithmetic modulo an odd prime of up to 1024 bits.

usage: gpu-field-wgsl [OPTION...] MODULUS

  gpu-field-wgsl 2013265921
  gpu-field-wgsl --batch --name Stark '2^251 + 17*2^192 + 1'

MODULUS is decimal, hexadecimal after 0x, or an expression in quotes, where ^ is a power.

  --name NAME   the stem of the WGSL names; the default gives Felt, felt_mul and so on
  --batch       add entry points that work on whole buffers, with their bindings explained
  --wide        use u64, which is faster, and which wgpu has but browsers do not
  --help        print this
  --version     print the version
";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match output().and_then(|text| Ok(io::stdout().write_all(text.as_bytes())?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn output() -> Result<String> {
    let (mut names, mut flavour, mut is_batch) = (Names::default(), Flavour::Portable, false);
    let (mut parser, mut moduli) = (lexopt::Parser::from_env(), Vec::new());
    while let Some(argument) = parser.next()? {
        match argument {
            Long("name") => names = Names::new(&parser.value()?.string()?)?,
            Long("batch") => is_batch = true,
            Long("wide") => flavour = Flavour::Wide,
            Long("help") | Short('h') => return Ok(HELP.to_owned()),
            Long("version") | Short('V') => {
                return Ok(format!("gpu-field-wgsl {}\n", env!("CARGO_PKG_VERSION")));
            }
            Value(modulus) => moduli.push(modulus.string()?),
            Short('0'..='9') => return Err(
                "a modulus with a minus needs quotes, and `--` before it if the minus comes first"
                    .into(),
            ),
            other => return Err(format!("{}; --help lists the options", other.unexpected()).into()),
        }
    }
    let spec = match &moduli[..] {
        [text] => FieldSpec::new(modulus::parse(text)?),
        [] => return Err(format!("give a modulus\n\n{HELP}").into()),
        _ => {
            return Err(format!(
                "give one modulus, in quotes if it has spaces; these came: {moduli:?}"
            )
            .into());
        }
    };
    let text = match is_batch {
        true => elementwise::explained_module(&spec, flavour, &names)?,
        false => field::text(&spec, flavour, &names)?,
    };
    validate(&text, flavour)?;
    Ok(text)
}
