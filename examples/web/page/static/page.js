// The form and the results. Every text goes in through `textContent`.

import { byId, inWorker, onSubmit, showError } from "./tasks.js";

const choice = () => ({ name: byId("field").value, modulus: byId("modulus").value, bits: Number(byId("size").value) });

function append(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

const reports = {
  heading({ title, note }) {
    const section = append(byId("results"), "section", "");
    append(section, "h2", "", title);
    if (note) append(section, "p", "quiet", note);
    append(section, "div", "chart");
  },
  bar({ label, milliseconds }) {
    const chart = byId("results").lastChild.querySelector(".chart");
    append(chart, "span", "", label);
    append(chart, "div", label === "GPU" ? "bar gpu" : "bar").dataset.milliseconds = milliseconds;
    append(chart, "span", "time", `${Number(milliseconds.toPrecision(3))} ms`);
    const bars = [...chart.querySelectorAll(".bar")];
    const longest = Math.max(...bars.map((bar) => bar.dataset.milliseconds));
    for (const bar of bars) bar.style.width = `${(100 * bar.dataset.milliseconds) / longest}%`;
  },
  comparison({ differing, len }) {
    const [section, count] = [byId("results").lastChild, len.toLocaleString("en")];
    if (differing === 0) append(section, "p", "good", `✓ All ${count} results match the CPU's.`);
    else append(section, "p", "bad", `✗ ${differing} of ${count} results differ from the CPU's.`);
  },
};

const run = () => {
  byId("results").replaceChildren();
  return { task: "run", choice: choice(), reports };
};

let generating;

async function showWgsl() {
  generating?.abort();
  if (!byId("source").open) return;
  const { signal } = (generating = new AbortController());
  byId("wgsl").textContent = "Generating…";
  const text = await inWorker({ task: "wgsl", choice: choice(), signal }).catch((error) => error.message);
  if (!signal.aborted) byId("wgsl").textContent = text;
}

// Big integers would take minutes over the large sizes.
function fitForm() {
  const [isOwn, size] = [!byId("field").value, byId("size")];
  byId("own").hidden = !isOwn;
  for (const option of size.querySelectorAll(".large")) option.disabled = isOwn;
  while (size.selectedOptions[0].disabled) size.selectedIndex -= 1;
}

onSubmit(run);
byId("field").onchange = () => (fitForm(), showWgsl());
byId("modulus").onchange = byId("source").ontoggle = showWgsl;
fitForm();
inWorker({ task: "adapter" }).then(({ name }) => {
  byId("adapter").textContent = name ? `Adapter: ${name}` : "This browser has no WebGPU here, so only the CPU runs.";
}, showError);
