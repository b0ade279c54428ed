// Times sppark's MSM, with its points and scalars on the device. FEATURE_ picks the curve, and SECOND_GROUP its G2.
//   sppark_msm LEN      input: LEN affine points, then LEN scalars, all in Montgomery's form
#include "harness.cuh"

#ifdef FEATURE_BN254
#include <ff/alt_bn128-fp2.hpp>
#else
#include <ff/bls12-381-fp2.hpp>
#endif
#include <ec/jacobian_t.hpp>
#include <ec/xyzz_t.hpp>

#ifdef SECOND_GROUP
using coordinate_t = fp2_t;
#else
using coordinate_t = fp_t;
#endif
using sum_t = jacobian_t<coordinate_t>;
using bucket_t = xyzz_t<coordinate_t>;
using affine_t = bucket_t::affine_t;
using scalar_t = fr_t;

// It instantiates its kernels for the types of these names.
#include <msm/pippenger.cuh>

int main(int argc, char** argv) {
    require(argc == 2, "usage: sppark_msm LEN");
    size_t len = std::stoull(argv[1]);
    msm_t<bucket_t, sum_t, affine_t, fr_t> msm{nullptr, len};
    dev_ptr_t<affine_t> bases{upload_input<affine_t>(len * sizeof(affine_t)), len};
    dev_ptr_t<fr_t> scalars{upload_input<fr_t>(len * sizeof(fr_t)), len};
    sum_t sum;
    auto run = [&] { require(msm.invoke(sum, bases, len, scalars).code == 0, "the MSM failed"); };
    run();
#ifndef __CUDA_ARCH__
    affine_t affine = sum;
    fwrite(&affine, sizeof(affine), 1, stdout);
#endif
    write_median_seconds(run);
}
