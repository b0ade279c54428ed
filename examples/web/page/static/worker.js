// Does one task for the page, which stays responsive meanwhile, and ends this worker afterwards.

const loaded = async (path) => {
  const wasm = await import(path);
  return wasm.default().then(() => wasm);
};
const fields = () => loaded("./gpu_field_page.js");
const field = ({ Field }, { name, modulus }) => (name ? Field.named(name) : Field.modulo(modulus));

const tasks = {
  async adapter() {
    const adapter = await (await fields()).Adapter.open();
    return { name: adapter.name(), isHardware: adapter.is_hardware() };
  },
  wgsl: async (choice) => field(await fields(), choice).wgsl(),
  async run(choice) {
    const wasm = await fields();
    return (await wasm.Adapter.open()).run(field(wasm, choice), choice.bits);
  },
  async prove({ zkey, wtns, device }) {
    const { prove } = await loaded("./gpu_field_prover_page.js");
    return prove(device, zkey, wtns, crypto.getRandomValues(new Uint8Array(32)));
  },
};

// A panic in an async call never settles its promise.
onerror = (message) => postMessage({ kind: "failed", message });
onunhandledrejection = ({ reason }) => postMessage({ kind: "failed", message: reason.message });

onmessage = async ({ data: { task, choice } }) => {
  postMessage({ kind: "done", value: await tasks[task](choice) });
};
