// Browsers that behave otherwise than this one.

export function removeWebGpu() {
  delete WorkerNavigator.prototype.gpu;
}

// Makes the browser refuse the next object that a method creates, in its own time.
function refuseNext(method, spoiled) {
  const create = GPUDevice.prototype[method];
  GPUDevice.prototype[method] = function (descriptor) {
    GPUDevice.prototype[method] = create;
    return create.call(this, { ...descriptor, ...spoiled });
  };
}

export function refuseNextBuffer() {
  refuseNext("createBuffer", { usage: 0 });
}

export function refuseNextShader() {
  refuseNext("createShaderModule", { code: "refused" });
}

// As a laptop whose strong GPU must be asked for.
export function refuseUnlessHighPerformance() {
  const { requestAdapter } = GPU.prototype;
  GPU.prototype.requestAdapter = async function (options) {
    const adapter = await requestAdapter.call(this, options);
    if (options?.powerPreference !== "high-performance") {
      adapter.requestDevice = () => Promise.reject(new Error("this is the weak GPU"));
    }
    return adapter;
  };
}
