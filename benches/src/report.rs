//! One row's figures, as cells of a Markdown table.

use std::fmt;

pub const HEADER: &str =
    "| Row | gpu-field | Peer | The peer's cost over ours |\n|---|---|---|---|";

/// What a cost is, and how it is shown. It is the seconds of one run, but for `Memory`.
#[derive(Clone, Copy)]
pub enum Unit {
    Time,
    /// The products in one run.
    Products(usize),
    /// The bytes that one run moves.
    Bytes(usize),
    /// The cost is in bytes.
    Memory,
}

pub enum Peer {
    Measured { name: &'static str, cost: f64 },
    Skipped { name: &'static str, reason: &'static str },
}

pub struct Report {
    pub unit: Unit,
    pub cost: f64,
    pub peers: Vec<Peer>,
}

impl Unit {
    fn show(self, cost: f64) -> String {
        let (figure, unit) = match self {
            Self::Memory => (cost / f64::from(1 << 20), "MiB"),
            Self::Time => (cost * 1e3, "ms"),
            Self::Products(count) => (count as f64 / cost / 1e9, "G products/s"),
            Self::Bytes(count) => (count as f64 / cost / 1e9, "GB/s"),
        };
        let decimals = (2.0 - figure.log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{figure:.decimals$} {unit}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |peer: &Peer| match *peer {
            Peer::Measured { name, cost } => {
                [format!("{name}: {}", self.unit.show(cost)), format!("{:.2}", cost / self.cost)]
            }
            Peer::Skipped { name, reason } => [format!("{name}: {reason}"), "-".to_owned()],
        };
        let [figures, ratios] = [0, 1].map(|cell| {
            self.peers.iter().map(|peer| cells(peer)[cell].clone()).collect::<Vec<_>>().join("; ")
        });
        write!(f, "{} | {figures} | {ratios}", self.unit.show(self.cost))
    }
}
