// The page in `examples/web`, in a frame as narrow as a phone.

import { assert } from "./assert.js";

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}

async function openPage() {
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html", width: 320, height: 640 });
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
