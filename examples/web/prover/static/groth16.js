// The prover's form and its two results.

import { byId, inWorker, onSubmit, showError } from "./tasks.js";

function start() {
  byId("results").hidden = true;
  const [zkey, wtns] = ["zkey", "wtns"].map((id) => byId(id).files[0]);
  return { task: "prove", choice: { zkey, wtns, device: byId("device").value } };
}

function finish([proof, signals]) {
  for (const [id, text] of Object.entries({ proof, public: signals })) {
    const link = byId(`save-${id}`);
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    byId(id).textContent = text;
  }
  byId("results").hidden = false;
}

onSubmit(start, finish);
inWorker({ task: "adapter" }).then(({ name, isHardware }) => {
  byId("adapter").textContent = name ? `Adapter: ${name}` : "This browser has no WebGPU here, so the CPU proves.";
  byId("device").options[0].disabled = !name;
  // A software adapter is far slower than the CPU back end.
  if (!isHardware) byId("device").value = "cpu";
}, showError);
