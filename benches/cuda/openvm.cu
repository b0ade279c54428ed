// Usage: openvm LOG_HEIGHT WIDTH, for heights from 2^18. Launches the kernels that OpenVM's
// batch_ntt does, on column-major BabyBear columns in bit-reversed order.
#include "harness.cuh"

#include <ntt.cu>
#include <ntt_params.cu>

int main(int argc, char** argv) {
    require(argc == 3, "usage: openvm LOG_HEIGHT WIDTH");
    uint32_t log_height = std::stoi(argv[1]), width = std::stoi(argv[2]);
    size_t bytes = (sizeof(fr_t) << log_height) * width;
    fr_t* data = upload_input<fr_t>(bytes);
    check(cudaError_t(_generate_all_twiddles(allocate<fr_t>(sizeof FORWARD_TWIDDLES), false, 0)));
    check(cudaError_t(_generate_partial_twiddles(allocate<fr_t[WINDOW_SIZE]>(sizeof FORWARD_PARTIAL_TWIDDLES), false, 0)));
    auto run = [&] {
        uint32_t third = log_height / 3;
        for (uint32_t step = 0; step < 3; step++) {
            uint32_t stages = step < 2 ? third : log_height - 2 * third;
            check(cudaError_t(_ct_mixed_radix_narrow(data, stages, log_height, step * third, stages, 1u << log_height, width, false, 0)));
        }
    };
    run();
    write_result(data, bytes);
    write_median_seconds(run);
}
