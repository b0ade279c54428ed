//! Draws the headline rows of the benchmark's output as bars, on a logarithmic scale.

use crate::Result;

/// A row's ratio to one of its peers.
struct Bar {
    row: &'static str,
    /// Its position among the row's peers.
    peer: usize,
    label: &'static str,
}

struct Group {
    title: &'static str,
    bars: &'static [Bar],
}

const fn bar(row: &'static str, label: &'static str) -> Bar {
    Bar { row, peer: 0, label }
}

const GROTH16: &str = "groth16/assignment/bn254/2^20/full";

const GROUPS: [Group; 2] = [
    Group {
        title: "Against all of the host's cores, from host to host",
        bars: &[
            bar(GROTH16, "Groth16 proof, 2^20 (arkworks)"),
            bar("stark/cubes/2^20", "STARK proof, 2^20 x 64 (Plonky3)"),
            bar("stark/keccak/2^17", "STARK proof, Keccak (Plonky3)"),
            bar("stark/poseidon2/2^16", "STARK proof, Poseidon2 (Plonky3)"),
            bar("ring/forward/60-bit/host-to-host", "One ring transform, 60 bits (tfhe-ntt)"),
            bar("ring/forward/30-bit/host-to-host", "One ring transform, 30 bits (tfhe-ntt)"),
        ],
    },
    Group {
        title: "Against CUDA on the same card",
        bars: &[
            Bar { peer: 1, ..bar(GROTH16, "Groth16 proof (sppark's MSMs and NTTs)") },
            bar("msm/bn254-g1/2^20/uniform", "MSM, BN254 G1, 2^20 (sppark)"),
            bar("msm/bn254-g1/2^24/uniform", "MSM, BN254 G1, 2^24 (sppark)"),
            bar("msm/bn254-g2/2^22/uniform", "MSM, BN254 G2, 2^22 (sppark)"),
            bar("tree/poseidon2/64x2^21", "Poseidon2 tree, 2^21 x 64 (OpenVM)"),
            bar("ntt/babybear/2^24", "NTT, BabyBear, 2^24 (sppark)"),
            bar("ntt/bn254-fr/2^24", "NTT, BN254 Fr, 2^24 (sppark)"),
            bar("chain/bn254-fr", "Products, BN254 Fr (sppark)"),
        ],
    },
];

// In pixels.
const WIDTH: f64 = 720.0;
const LABELS_WIDTH: f64 = 290.0;
const BARS_WIDTH: f64 = 380.0;
const TOP: f64 = 50.0;
const PITCH: f64 = 24.0;

impl Bar {
    fn ratio(&self, output: &str) -> Result<f64> {
        let row = output.lines().find(|line| line.starts_with(&format!("| {} |", self.row)));
        let cell = row.and_then(|row| row.rsplit('|').nth(1)?.split(';').nth(self.peer));
        cell.and_then(|cell| cell.trim().parse().ok())
            .ok_or_else(|| format!("the input has no row {} with a peer's figure", self.row).into())
    }
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.0}' y='{y:.0}' {style}>{words}</text>\n")
}

pub fn draw(output: &str) -> Result<String> {
    let bars = GROUPS.iter().flat_map(|group| group.bars);
    let ratios = bars.map(|bar| bar.ratio(output)).collect::<Result<Vec<_>>>()?;
    let [least, most] = [f64::min, f64::max].map(|pick| ratios.iter().copied().fold(1.0, pick));
    let x = |ratio: f64| LABELS_WIDTH + BARS_WIDTH * (ratio / least).log(most / least);

    let (mut body, mut top, parity) = (String::new(), TOP, x(1.0));
    for group in &GROUPS {
        body += &text(8.0, top + 16.0, "font-weight='bold'", group.title);
        top += PITCH;
        for bar in group.bars {
            let ratio = bar.ratio(output)?;
            let (left, right) = (parity.min(x(ratio)), parity.max(x(ratio)));
            let colour = if ratio < 1.0 { "#b45309" } else { "#1d4ed8" };
            let decimals = (2.0 - ratio.log10().floor()).clamp(0.0, 2.0) as usize;
            body += &format!(
                "<rect x='{left:.0}' y='{top}' width='{:.0}' height='18' fill='{colour}'/>\n",
                right - left
            );
            body += &text(LABELS_WIDTH - 8.0, top + 14.0, "text-anchor='end'", bar.label);
            body += &text(right + 6.0, top + 14.0, "", &format!("{ratio:.decimals$}"));
            top += PITCH;
        }
    }
    let (height, centred) = (top + PITCH, "text-anchor='middle'");
    Ok([
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' font-family='sans-serif' font-size='13'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <path d='M{parity:.0} {}V{top}' stroke='black' stroke-dasharray='3'/>\n",
            TOP + PITCH
        ),
        text(WIDTH / 2.0, 20.0, centred, "gpu-field's speed over its peers', on a logarithmic scale"),
        text(WIDTH / 2.0, 40.0, centred, output.lines().next().unwrap_or_default()),
        text(parity, top + 16.0, centred, "as fast as the peer"),
        body,
        "</svg>\n".to_owned(),
    ]
    .concat())
}
