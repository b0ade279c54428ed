// Usage: openvm_tree HEIGHT WIDTH, for a height that is a power of two. Builds OpenVM's Poseidon2 tree over
// column-major BabyBear columns, and gives its root.
#include "harness.cuh"

#include <merkle_tree.cu>

int main(int argc, char** argv) {
    require(argc == 3, "usage: openvm_tree HEIGHT WIDTH");
    size_t height = std::stoul(argv[1]), width = std::stoul(argv[2]);
    Fp* matrix = upload_input<Fp>(sizeof(Fp) * height * width);
    // The level of n nodes starts at n.
    digest_t* heap = allocate<digest_t>(2 * height * sizeof(digest_t));
    auto run = [&] {
        check(cudaError_t(_poseidon2_compressing_row_hashes(heap + height, matrix, width, height, 0, 0)));
        for (size_t len = height / 2; len > 0; len /= 2) {
            check(cudaError_t(_poseidon2_adjacent_compress_layer(heap + len, heap + 2 * len, len, 0)));
        }
    };
    run();
    write_result(heap + 1, sizeof(digest_t));
    write_median_seconds(run);
}
