// Usage: memcpy upload|read|copy BYTES. Times cudaMemcpy; the host's memory is ordinary and pageable.
#include "harness.cuh"

int main(int argc, char** argv) {
    require(argc == 3, "usage: memcpy upload|read|copy BYTES");
    size_t bytes = std::stoull(argv[2]);
    std::vector<char> host = read_input(bytes);
    char* device = allocate<char>(bytes);
    auto upload = [&] { check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice)); };
    auto read = [&] { check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost)); };
    char* other = allocate<char>(bytes);
    auto copy = [&] { check(cudaMemcpyAsync(other, device, bytes, cudaMemcpyDeviceToDevice)); };
    upload();
    write_result(device, bytes);
    std::string job = argv[1];
    if (job == "upload") write_median_seconds(upload);
    else if (job == "read") write_median_seconds(read);
    else write_median_seconds(copy);
}
