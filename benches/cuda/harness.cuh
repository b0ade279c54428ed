// What the CUDA peers share. A job reads its input from stdin. It writes its result to stdout,
// then the median seconds of one run as a double. The timing is the same as in src/timing.rs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

inline void require(bool holds, const char* otherwise) {
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

inline void check(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorString(status));
}

inline std::vector<char> read_input(size_t bytes) {
    std::vector<char> input(bytes);
    require(fread(input.data(), 1, bytes, stdin) == bytes, "the input is short");
    return input;
}

template <class T> T* allocate(size_t bytes) {
    T* memory;
    check(cudaMalloc(&memory, bytes));
    return memory;
}

template <class T> T* upload_input(size_t bytes) {
    T* memory = allocate<T>(bytes);
    check(cudaMemcpy(memory, read_input(bytes).data(), bytes, cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    return memory;
}

inline void write_result(const void* memory, size_t bytes) {
    std::vector<char> result(bytes);
    check(cudaDeviceSynchronize());
    check(cudaGetLastError());
    check(cudaMemcpy(result.data(), memory, bytes, cudaMemcpyDeviceToHost));
    fwrite(result.data(), 1, bytes, stdout);
}

template <class Run> void write_median_seconds(Run run) {
    auto batch = [&](long runs) {
        auto start = std::chrono::steady_clock::now();
        for (long i = 0; i < runs; i++) run();
        check(cudaDeviceSynchronize());
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    long runs = 1;
    for (double warmed = 0, last = 0; warmed < 0.6 || last < 0.05; warmed += last) {
        last = batch(runs);
        if (last < 0.05) runs *= 2;
    }
    std::vector<double> samples;
    for (int i = 0; i < 7; i++) samples.push_back(batch(runs) / runs);
    std::sort(samples.begin(), samples.end());
    fwrite(&samples[samples.size() / 2], sizeof(double), 1, stdout);
}
