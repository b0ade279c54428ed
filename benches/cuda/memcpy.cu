// Usage: memcpy upload|read|copy BYTES pageable|pinned. Times cudaMemcpy, with that kind of memory on the host.
#include "harness.cuh"

int main(int argc, char** argv) {
    require(argc == 4, "usage: memcpy upload|read|copy BYTES pageable|pinned");
    size_t bytes = std::stoull(argv[2]);
    std::vector<char> input = read_input(bytes);
    char* host = input.data();
    if (std::string(argv[3]) == "pinned") {
        check(cudaMallocHost(&host, bytes));
        std::copy(input.begin(), input.end(), host);
    }
    char* device = allocate<char>(bytes);
    auto upload = [&] { check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice)); };
    auto read = [&] { check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost)); };
    char* other = allocate<char>(bytes);
    auto copy = [&] { check(cudaMemcpyAsync(other, device, bytes, cudaMemcpyDeviceToDevice)); };
    upload();
    write_result(device, bytes);
    std::string job = argv[1];
    if (job == "upload") write_median_seconds(upload);
    else if (job == "read") write_median_seconds(read);
    else write_median_seconds(copy);
}
