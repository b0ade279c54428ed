//! One row's figures, as cells of a Markdown table.

use std::fmt;

pub const HEADER: &str = "| Row | gpu-field | Peer | Speed against the peer |\n|---|---|---|---|";

/// How a run's seconds are shown.
#[derive(Clone, Copy)]
pub enum Unit {
    Time,
    /// The products in one run.
    Products(usize),
    /// The bytes that one run moves.
    Bytes(usize),
}

pub enum Peer {
    Timed { name: &'static str, seconds: f64 },
    Skipped { name: &'static str, reason: &'static str },
}

pub struct Report {
    pub unit: Unit,
    pub seconds: f64,
    pub peers: Vec<Peer>,
}

impl Unit {
    fn show(self, seconds: f64) -> String {
        let (figure, unit) = match self {
            Self::Time => (seconds * 1e3, "ms"),
            Self::Products(count) => (count as f64 / seconds / 1e9, "G products/s"),
            Self::Bytes(count) => (count as f64 / seconds / 1e9, "GB/s"),
        };
        let decimals = (2.0 - figure.log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{figure:.decimals$} {unit}")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |peer: &Peer| match *peer {
            Peer::Timed { name, seconds } => [
                format!("{name}: {}", self.unit.show(seconds)),
                format!("{:.2}", seconds / self.seconds),
            ],
            Peer::Skipped { name, reason } => [format!("{name}: {reason}"), "-".to_owned()],
        };
        let [figures, ratios] = [0, 1].map(|cell| {
            self.peers.iter().map(|peer| cells(peer)[cell].clone()).collect::<Vec<_>>().join("; ")
        });
        write!(f, "{} | {figures} | {ratios}", self.unit.show(self.seconds))
    }
}
