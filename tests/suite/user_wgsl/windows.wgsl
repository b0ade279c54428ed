// Saved with a byte-order mark and CRLF line ends, which `.gitattributes` keeps.
fn cube(x: Fp) -> Fp {
	return fp_mul(fp_square(x), x); // x³
}
