// The pages in `examples/web`, in a frame as narrow as a phone.

import { assert } from "./assert.js";

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}

async function openPage(src = "index.html") {
  const frame = Object.assign(document.createElement("iframe"), { src, width: 320, height: 640 });
  await new Promise((resolve) => (document.body.appendChild(frame).onload = resolve));
  const { contentDocument: page } = frame;
  const one = (selector) => page.querySelector(selector);
  const visitor = {
    one,
    count: (selector) => page.querySelectorAll(selector).length,
    fits: () => page.documentElement.scrollWidth <= page.documentElement.clientWidth,
    start(values) {
      for (const [id, value] of Object.entries(values)) {
        Object.assign(one(`#${id}`), { value }).dispatchEvent(new Event("change"));
      }
      one("#run").click();
    },
    finished: () => until(() => !one("#run").disabled),
    run: (values) => (visitor.start(values), visitor.finished()),
  };
  await until(() => !one("#adapter").textContent.startsWith("Looking") || !one("#error").hidden);
  return visitor;
}

export async function with_the_page() {
  const { one, count, fits, start, finished, run } = await openPage();
  assert(one("#adapter").textContent.includes("portable"), one("main").innerText);
  for (const values of [{ field: "BabyBear", size: 10 }, { field: "", modulus: " 2^{61} − 1\t" }]) {
    await run(values);
    assert(count(".good") === 2 && count(".bar") === 4 && one("#progress").value === 1, one("main").innerText);
  }
  assert(one("#results").innerText.includes("NTT of 2^1 elements"), "the NTT is not the field's longest");

  one("#source").open = true;
  await until(() => !["", "Generating…"].includes(one("#wgsl").textContent));
  assert(one("#wgsl").textContent.includes("0x1fffffffffffffff") && fits(), one("#wgsl").textContent);

  for (const [modulus, words] of [["3^600", "not prime: 3 divides it"], ["<img src=x>", "<"]]) {
    await run({ modulus });
    const error = one("#error");
    assert(!error.hidden && error.textContent.includes(words), error.textContent);
    assert(count("img") === 0 && count(".bar") === 0 && fits(), "the message is not plain text that fits");
  }

  start({ field: "Bn254Fr", size: 22 });
  await until(() => count("section") > 0 || !one("#run").disabled);
  one("#stop").click();
  await finished();
  assert(one("#status").textContent === "Stopped." && one("#error").hidden, one("main").innerText);
}

export async function without_the_page() {
  const { one, count, run } = await openPage();
  await run({ field: "Goldilocks", size: 10 });
  assert(one("#adapter").textContent.includes("no WebGPU"), one("main").innerText);
  assert(count(".bar") === 2 && count(".gpu, .good") === 0 && one("#error").hidden, one("main").innerText);
}

async function checkProver(device) {
  const { one, fits, run } = await openPage("groth16.html");
  const [zkey, wtns] = await Promise.all(["circuit.zkey", "witness.wtns"].map(async (name) => (await fetch(name)).bytes()));
  const choose = (id, bytes, name) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([bytes], name));
    one(`#${id}`).files = transfer.files;
  };
  assert(one("#device").value === "cpu", "a software adapter must not be the default");

  const steps = new Set();
  new MutationObserver(() => steps.add(one("#status").textContent.split(/[ …]/)[0])).observe(one("#status"), { childList: true });
  choose("zkey", zkey, "circuit.zkey");
  choose("wtns", wtns, "witness.wtns");
  await run({ device });
  assert(!one("#results").hidden && fits(), one("main").innerText);
  assert(["Reading", "Preparing", "Proving"].every((step) => steps.has(step)), [...steps].join());
  const texts = await Promise.all(["proof", "public"].map(async (id) => (await fetch(one(`#save-${id}`).href)).text()));
  const verdict = await fetch("verify", { method: "POST", body: JSON.stringify(texts) });
  assert((await verdict.text()) === "true", `snarkjs refuses ${texts}`);

  for (const [id, bytes, words] of [
    ["wtns", wtns.with(-32, wtns.at(-32) ^ 1), "<img src=x>: the proof does not verify"],
    ["zkey", zkey.slice(0, 999), "<img src=x>: the file is cut short"],
  ]) {
    choose(id, bytes, "<img src=x>");
    await run({ device: "cpu" });
    assert(one("#error").textContent.includes(words) && one("#results").hidden && !one("img"), one("main").innerText);
  }
}

// SwiftShader takes minutes to compile BN254's groups.
export const with_the_prover = () => checkProver(location.search.includes("thorough=true") ? "gpu" : "cpu");
