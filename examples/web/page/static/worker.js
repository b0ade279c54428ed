// Does one task for the page, which stays responsive meanwhile, and ends this worker afterwards.

import init, { Adapter, Field } from "./gpu_field_page.js";

const field = ({ name, modulus }) => (name ? Field.named(name) : Field.modulo(modulus));

const tasks = {
  adapter: () => Adapter.open().then((adapter) => ({ name: adapter.name(), isHardware: adapter.is_hardware() })),
  wgsl: (choice) => field(choice).wgsl(),
  run: async (choice) => (await Adapter.open()).run(field(choice), choice.bits),
  prove: async ({ zkey, wtns, device }) =>
    (device === "gpu" ? await Adapter.open() : Adapter.cpu()).prove(zkey, wtns, crypto.getRandomValues(new Uint8Array(32))),
};

// A panic in an async call never settles its promise.
onerror = (message) => postMessage({ kind: "failed", message });
onunhandledrejection = ({ reason }) => postMessage({ kind: "failed", message: reason.message });

onmessage = async ({ data: { task, choice } }) => {
  await init();
  postMessage({ kind: "done", value: await tasks[task](choice) });
};
