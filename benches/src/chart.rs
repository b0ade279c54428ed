//! Draws the headline rows of the benchmark's output as bars.

use crate::Result;

/// Each row's name, and its label.
const HEADLINES: [[&str; 2]; 9] = [
    ["ntt/babybear/2^20", "NTT, BabyBear, 2^20"],
    ["ntt/babybear/2^24", "NTT, BabyBear, 2^24"],
    ["ntt/goldilocks/2^24", "NTT, Goldilocks, 2^24"],
    ["ntt/bn254-fr/2^24", "NTT, BN254 Fr, 2^24"],
    ["ntt/bls12-381-fr/2^24", "NTT, BLS12-381 Fr, 2^24"],
    ["chain/babybear", "Products, BabyBear"],
    ["chain/goldilocks", "Products, Goldilocks"],
    ["chain/bn254-fr", "Products, BN254 Fr"],
    ["chain/bls12-381-fq", "Products, BLS12-381 Fq"],
];

// In pixels.
const WIDTH: f64 = 640.0;
const LABELS_WIDTH: f64 = 190.0;
const LONGEST_BAR: f64 = 400.0;
const TOP: f64 = 60.0;
const PITCH: f64 = 26.0;

fn ratio(output: &str, name: &str) -> Result<f64> {
    let row = output.lines().find(|line| line.starts_with(&format!("| {name} |")));
    let cell = row.and_then(|row| row.rsplit('|').nth(1));
    cell.and_then(|cell| cell.trim().parse().ok())
        .ok_or_else(|| format!("the input has no row {name} with a peer's figure").into())
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.0}' y='{y:.0}' text-anchor='{anchor}'>{words}</text>\n")
}

pub fn draw(output: &str) -> Result<String> {
    let ratios =
        HEADLINES.iter().map(|[name, _]| ratio(output, name)).collect::<Result<Vec<_>>>()?;
    let unit = LONGEST_BAR / ratios.iter().copied().fold(1.0, f64::max);
    let (parity, bottom) = (LABELS_WIDTH + unit, TOP + PITCH * ratios.len() as f64);
    let height = bottom + PITCH;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <path d='M{parity:.0} {TOP}V{bottom}' stroke='black' stroke-dasharray='3'/>\n"
    );
    svg += &text(WIDTH / 2.0, 22.0, "middle", "gpu-field's speed over that of sppark's CUDA");
    svg += &text(WIDTH / 2.0, 42.0, "middle", output.lines().next().unwrap_or_default());
    svg += &text(parity, bottom + 16.0, "middle", "as fast as sppark");
    for (index, ([_, label], ratio)) in HEADLINES.iter().zip(ratios).enumerate() {
        let (top, length) = (TOP + PITCH * index as f64 + 4.0, ratio * unit);
        let colour = if ratio < 1.0 { "#b45309" } else { "#1d4ed8" };
        svg += &format!(
            "<rect x='{LABELS_WIDTH}' y='{top}' width='{length:.0}' height='18' fill='{colour}' fill-opacity='0.8'/>\n"
        );
        svg += &text(LABELS_WIDTH - 8.0, top + 14.0, "end", label);
        svg += &text(
            LABELS_WIDTH + length.max(unit) + 6.0,
            top + 14.0,
            "start",
            &format!("{ratio:.2}"),
        );
    }
    Ok(svg + "</svg>\n")
}
