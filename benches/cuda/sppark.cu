// Times sppark in the field that the FEATURE_ macro picks.
//   sppark chain LEN ROUNDS      input: LEN x, then LEN y
//   sppark ntt LOG_LEN NR|NN     input: the coefficients
#include "harness.cuh"

#if defined(FEATURE_BABY_BEAR)
#include <ff/baby_bear.hpp>
#elif defined(FEATURE_GOLDILOCKS)
#include <ff/goldilocks.hpp>
#elif defined(FEATURE_BN254)
#include <ff/alt_bn128.hpp>
#else
#include <ff/bls12-381.hpp>
#endif
#include <ntt/ntt.cuh>

#ifdef FEATURE_BLS12_381
using chain_t = fp_t;
#else
using chain_t = fr_t;
#endif

// As products_per_round in src/rows/chains.rs.
constexpr int PRODUCTS_PER_ROUND = sizeof(chain_t) <= 8 ? 16 : 1;
constexpr int BLOCK_SIZE = 256;

__global__ void chain(chain_t* results, const chain_t* xs, const chain_t* ys, int rounds) {
#ifdef __CUDA_ARCH__
    size_t i = size_t(blockIdx.x) * BLOCK_SIZE + threadIdx.x;
    chain_t x = xs[i], y = ys[i];
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int product = 0; product < PRODUCTS_PER_ROUND; product++) x *= y;
    }
    results[i] = x;
#endif
}

static void time_chain(size_t len, int rounds) {
    size_t bytes = len * sizeof(chain_t);
    chain_t* xs = upload_input<chain_t>(bytes);
    chain_t* ys = upload_input<chain_t>(bytes);
    chain_t* results = allocate<chain_t>(bytes);
    auto run = [&] { chain<<<len / BLOCK_SIZE, BLOCK_SIZE>>>(results, xs, ys, rounds); };
    run();
    write_result(results, bytes);
    write_median_seconds(run);
}

static void time_ntt(int log_len, NTT::InputOutputOrder order) {
    size_t bytes = sizeof(fr_t) << log_len;
    stream_t& stream = select_gpu(0);
    fr_t* data = upload_input<fr_t>(bytes);
    auto run = [&] { NTT::Base_dev_ptr(stream, data, log_len, order, NTT::Direction::forward, NTT::Type::standard); };
    run();
    write_result(data, bytes);
    write_median_seconds(run);
}

int main(int argc, char** argv) {
    require(argc == 4, "usage: sppark chain LEN ROUNDS, or sppark ntt LOG_LEN NR|NN");
    if (std::string(argv[1]) == "chain") time_chain(std::stoull(argv[2]), std::stoi(argv[3]));
    else time_ntt(std::stoi(argv[2]), std::string(argv[3]) == "NN" ? NTT::InputOutputOrder::NN : NTT::InputOutputOrder::NR);
}
