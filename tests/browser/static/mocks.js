// Browsers that behave otherwise than this one.

export function removeWebGpu() {
  delete WorkerNavigator.prototype.gpu;
}

// As one that has no memory, and has yet to send its error events.
export function refuseNextBufferSilently() {
  const { createBuffer } = GPUDevice.prototype;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    GPUDevice.prototype.createBuffer = createBuffer;
    this.pushErrorScope("validation");
    return createBuffer.call(this, { ...descriptor, usage: 0 });
  };
}
