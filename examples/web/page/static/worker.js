// Does one task for the page, which stays responsive meanwhile, and ends this worker afterwards.

import init, { Adapter, Field } from "./gpu_field_page.js";

const field = ({ name, modulus }) => (name ? Field.named(name) : Field.modulo(modulus));

const tasks = {
  adapter: async () => (await Adapter.open()).name(),
  wgsl: (choice) => field(choice).wgsl(),
  run: async (choice) => (await Adapter.open()).run(field(choice), choice.bits),
};

// A panic in an async call never settles its promise.
onerror = (message) => postMessage({ kind: "failed", message });
onunhandledrejection = ({ reason }) => postMessage({ kind: "failed", message: reason.message });

onmessage = async ({ data: { task, choice } }) => {
  await init();
  postMessage({ kind: "done", value: await tasks[task](choice) });
};
