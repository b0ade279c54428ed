//! Times gpu-field beside its peers. Every result is checked before it is timed.

mod chart;
mod data;
mod peers;
mod report;
mod rows;
mod timing;

use std::process::ExitCode;

use gpu_field::Device;

use crate::rows::Bench;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "\
usage: cargo run --release --manifest-path benches/Cargo.toml -- [OPTION] [FILTER...]

Runs the rows whose names contain any FILTER, or all of them.

  --passes        before a row of several passes, print the GPU's time for each
  --list          print the rows' names
  --chart         read an earlier run's output from the standard input, and print its headline rows as SVG
  --build-peers   only build the peers that are programs of their own

GPU_FIELD_ADAPTER   a part of the name of the adapter to use
GPU_FIELD_PEERS     the folder of those programs (default: benches/target/peers)
NVCC_APPEND_FLAGS   read by nvcc; `-arch=sm_90` builds the peers for another machine's card
RUSTFLAGS           for the Rust peers' build (default: -C target-cpu=native)";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let (options, filters): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    let is_wanted = |name: &str| {
        filters.is_empty() || filters.iter().any(|filter| name.contains(&filter.to_lowercase()))
    };
    let rows: Vec<_> = rows::all().into_iter().filter(|row| is_wanted(&row.name)).collect();
    if rows.is_empty() {
        return Err(format!("no row matches {filters:?}; --list prints the names").into());
    }
    match options.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] | ["--passes"] => return measure(&rows, !options.is_empty()),
        ["--list"] => rows.iter().for_each(|row| println!("{}", row.name)),
        ["--chart"] => print!("{}", chart::draw(&std::io::read_to_string(std::io::stdin())?)?),
        ["--build-peers"] => peers::build_all()?,
        ["--help" | "-h"] => println!("{USAGE}"),
        _ => return Err(USAGE.into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(rows: &[rows::Row], shows_passes: bool) -> Result<ExitCode> {
    let builder =
        Device::builder().adapter_name(std::env::var("GPU_FIELD_ADAPTER").unwrap_or_default());
    let bench = Bench {
        device: builder.clone().gpu()?,
        portable: builder.clone().portable(true).gpu()?,
        builder,
        shows_passes,
    };
    let info = bench.device.info();
    println!("{info}, driver {}", info.driver().unwrap_or("unknown"));
    if info.is_software() {
        println!("This adapter runs on the CPU: its figures say nothing about a GPU.");
    }
    println!("\n{}", report::HEADER);
    let mut exit = ExitCode::SUCCESS;
    for row in rows {
        match (row.measure)(&bench) {
            Ok(report) => println!("| {} | {report} |", row.name),
            Err(error) => {
                println!("| {} | failed: {error} | | |", row.name);
                exit = ExitCode::FAILURE;
            }
        }
    }
    match bench.device.demotion() {
        Some(error) => Err(format!("some rows ran in the portable flavour: {error}").into()),
        None => Ok(exit),
    }
}
