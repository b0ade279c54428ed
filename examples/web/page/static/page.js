// The form and the results. Every text goes in through `textContent`.

const byId = (id) => document.getElementById(id);
const choice = () => ({ name: byId("field").value, modulus: byId("modulus").value, bits: Number(byId("size").value) });

function append(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

const reports = {
  progress({ done, steps, text }) {
    byId("progress").value = done / steps;
    byId("status").textContent = `${text}…`;
  },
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

// Each task has a worker of its own, so stopping one frees its memory and its device.
function inWorker(task, signal) {
  const worker = new Worker("worker.js", { type: "module" });
  return new Promise((resolve, reject) => {
    const endings = { done: ({ value }) => resolve(value), failed: ({ message }) => reject(new Error(message)) };
    worker.onmessage = ({ data }) => (endings[data.kind] ?? reports[data.kind])(data);
    worker.onerror = ({ message }) => reject(new Error(message ?? "the page's files did not load"));
    signal?.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage({ task, choice: choice() });
  }).finally(() => worker.terminate());
}

function showError(error) {
  Object.assign(byId("error"), { hidden: !error, textContent: error?.message ?? "" });
}

async function run(event) {
  event.preventDefault();
  const running = new AbortController();
  byId("stop").onclick = () => running.abort();
  [byId("run").disabled, byId("stop").disabled] = [true, false];
  byId("results").replaceChildren();
  showError(null);
  reports.progress({ done: 0, steps: 1, text: "Starting" });
  try {
    await inWorker("run", running.signal);
    [byId("progress").value, byId("status").textContent] = [1, "Done."];
  } catch (error) {
    [byId("progress").value, byId("status").textContent] = [0, running.signal.aborted ? "Stopped." : "Failed."];
    if (!running.signal.aborted) showError(error);
  }
  [byId("run").disabled, byId("stop").disabled] = [false, true];
}

let generating;

async function showWgsl() {
  generating?.abort();
  if (!byId("source").open) return;
  const { signal } = (generating = new AbortController());
  byId("wgsl").textContent = "Generating…";
  const text = await inWorker("wgsl", signal).catch((error) => error.message);
  if (!signal.aborted) byId("wgsl").textContent = text;
}

// Big integers would take minutes over the large sizes.
function fitForm() {
  const [isOwn, size] = [!byId("field").value, byId("size")];
  byId("own").hidden = !isOwn;
  for (const option of size.querySelectorAll(".large")) option.disabled = isOwn;
  while (size.selectedOptions[0].disabled) size.selectedIndex -= 1;
}

byId("form").onsubmit = run;
byId("field").onchange = () => (fitForm(), showWgsl());
byId("modulus").onchange = byId("source").ontoggle = showWgsl;
fitForm();
inWorker("adapter").then((name) => {
  byId("adapter").textContent = name ? `Adapter: ${name}` : "This browser has no WebGPU here, so only the CPU runs.";
}, showError);
