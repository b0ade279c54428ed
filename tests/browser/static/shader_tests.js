// The generated WGSL, in the hands of plain JavaScript.

import { assert } from "./assert.js";
import init, { batch_text } from "./gpu_field_browser_tests.js";

const openDevice = async () => (await navigator.gpu.requestAdapter()).requestDevice();

// Why the browser refuses a shader or one of its entry points, within WebGPU's default limits.
async function objections(device, code) {
  const module = device.createShaderModule({ code });
  const { messages } = await module.getCompilationInfo();
  const found = messages.map((message) => `line ${message.lineNum}: ${message.message}`);
  for (const [, entryPoint] of code.matchAll(/@compute[^{]*?fn (\w+)/g)) {
    await device
      .createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } })
      .catch((error) => found.push(`${entryPoint}: ${error.message}`));
  }
  return found;
}

export async function with_every_kernel_family_compiled() {
  const [device, snapshots] = [await openDevice(), await (await fetch("snapshots.json")).json()];
  // naga accepts these unbracketed operators, so this shows that a stricter compiler is at work.
  const control = await objections(device, "fn f(a: u32) -> u32 { return a + a >> 2u; }");
  assert(control.length > 0 && "pass" in snapshots, "the test has nothing to show");
  for (const [name, code] of Object.entries(snapshots)) {
    const found = await objections(device, code);
    assert(found.length === 0, `${name}: ${found.join("\n")}`);
  }
}

// Runs an entry point as the comment at the top of the module says.
async function follow(device, code, entryPoint, [xs, ys], operand) {
  const stated = (pattern) => Number(code.match(pattern)[1]);
  const [words, parameterBytes] = [stated(/Words` of (\d+) bytes/) / 4, stated(/0 +uniform, (\d+) bytes/)];
  const split = (x) => Array.from({ length: words }, (_, i) => Number(BigInt.asUintN(32, x >> BigInt(32 * i))));
  const buffer = (usage, values, size = 16 * Math.ceil(values.length / 4)) => {
    const made = device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(made, 0, new Uint32Array(values));
    return made;
  };
  const { STORAGE, UNIFORM, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const threads = entryPoint === "power" ? xs.length : Math.ceil(xs.length / stated(/ceil\(n \/ (\d+)\)/));
  const buffers = {
    0: buffer(UNIFORM, [threads, operand.toString(2).length, 0, 0, ...split(operand)], parameterBytes),
    1: buffer(STORAGE | COPY_SRC, xs.flatMap(split).fill(0)),
    2: buffer(STORAGE, xs.flatMap(split)),
    ...(ys && { 3: buffer(STORAGE, ys.flatMap(split)) }),
    [stated(/(\d+) +uniform, 4 bytes/)]: buffer(UNIFORM, [0], 4),
  };
  const module = device.createShaderModule({ code });
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } });
  const entries = Object.entries(buffers).map(([binding, buffer]) => ({ binding, resource: { buffer } }));
  const [encoder, readback] = [device.createCommandEncoder(), buffer(MAP_READ, [], buffers[1].size)];
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Math.ceil(threads / stated(/ceil\(threads \/ (\d+)\)/)));
  pass.end();
  encoder.copyBufferToBuffer(buffers[1], 0, readback, 0, readback.size);
  device.queue.submit([encoder.finish()]);
  await readback.mapAsync(GPUMapMode.READ);
  const found = [...new Uint32Array(readback.getMappedRange())];
  return xs.map((_, i) => found.slice(i * words, (i + 1) * words).reduceRight((x, word) => (x << 32n) + BigInt(word), 0n));
}

export async function with_a_batch_module_run_by_its_guide() {
  const [device] = await Promise.all([openDevice(), init()]);
  for (const p of [2013265921n, 2n ** 130n - 5n]) {
    const code = batch_text(String(p));
    const stored = (x) => (x << BigInt(code.match(/x \* 2\^(\d+) mod p/)[1])) % p;
    const [xs, ys] = [3n, 7n].map((base) => Array.from({ length: 1031 }, (_, i) => base ** BigInt(100 + i) % p));
    const [x, y] = [xs.map(stored), ys.map(stored)];
    for (const [entry, inputs, operand, expected] of [
      ["mul", [x, y], 0n, (i) => xs[i] * ys[i]],
      ["scale", [x], y[5], (i) => xs[i] * ys[5]],
      ["power", [x], 37n, (i) => xs[i] ** 37n],
    ]) {
      const found = await follow(device, code, entry, inputs, operand);
      assert(found.every((word, i) => word === stored(expected(i))), `${entry} modulo ${p}`);
    }
  }
}
