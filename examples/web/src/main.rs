//! `cargo run --package gpu-field-web [PORT]` builds the page, and serves it to this machine.

use std::net::Ipv4Addr;
use std::process::ExitCode;

use gpu_field_web::{Result, Site};
use tiny_http::Server;

const DEFAULT_PORT: u16 = 8080;

fn main() -> ExitCode {
    serve().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve() -> Result<()> {
    let port = std::env::args().nth(1).map_or(Ok(DEFAULT_PORT), |port| port.parse());
    let port =
        port.map_err(|_| format!("the argument is a port; the default is {DEFAULT_PORT}"))?;
    // Browsers offer WebGPU only over HTTPS, or to a page from their own machine.
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| format!("port {port}: {error}; give another as the argument"))?;
    let site = Site::build(&["gpu-field-page", "gpu-field-prover-page"], "web")?;
    println!("Open http://{}/", server.server_addr());
    server.incoming_requests().for_each(|request| site.answer(request));
    Ok(())
}
