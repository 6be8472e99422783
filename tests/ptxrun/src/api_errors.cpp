// The runtime API: errors.
#include <utility>

#include "api.hpp"

namespace ptxrun {
namespace {

struct Description {
  cudaError_t error;
  const char* name;
  const char* text;
};

#define PTXRUN_ERROR(error, text) {error, #error, text}
constexpr Description descriptions[] = {
    PTXRUN_ERROR(cudaSuccess, "no error"),
    PTXRUN_ERROR(cudaErrorInvalidValue, "invalid argument"),
    PTXRUN_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    PTXRUN_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    PTXRUN_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    PTXRUN_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    PTXRUN_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    PTXRUN_ERROR(cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable"),
    PTXRUN_ERROR(cudaErrorUnsupportedPtxVersion, "the provided PTX was compiled with an unsupported toolchain."),
    PTXRUN_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    PTXRUN_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
    PTXRUN_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
};

Description describe(cudaError_t error) {
  for (const Description& description : descriptions)
    if (description.error == error) return description;
  return {error, "unrecognized error code", "unrecognized error code"};
}

thread_local cudaError_t last_error = cudaSuccess;

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

cudaError_t refuse(cudaError_t error, const std::string& why) {
  note(format("warning: %s: %s", describe(error).name, why.c_str()));
  return fail(error);
}

}  // namespace ptxrun

using namespace ptxrun;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return describe(error).text; }
