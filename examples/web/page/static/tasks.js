// Runs a page's work in a worker, with its form's buttons, progress and errors.

export const byId = (id) => document.getElementById(id);

function progress({ done, steps, text }) {
  byId("progress").value = done / steps;
  byId("status").textContent = `${text}…`;
}

// Each task has a worker of its own, so stopping one frees its memory and its device.
export function inWorker({ task, choice, reports, signal }) {
  const worker = new Worker("worker.js", { type: "module" });
  return new Promise((resolve, reject) => {
    const endings = { done: ({ value }) => resolve(value), failed: ({ message }) => reject(new Error(message)) };
    worker.onmessage = ({ data }) => ({ progress, ...reports, ...endings })[data.kind](data);
    worker.onerror = ({ message }) => reject(new Error(message ?? "the page's files did not load"));
    signal?.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage({ task, choice });
  }).finally(() => worker.terminate());
}

export function showError(error) {
  Object.assign(byId("error"), { hidden: !error, textContent: error?.message ?? "" });
}

// `start` gives the task, and `finish` takes its result.
export function onSubmit(start, finish) {
  byId("form").onsubmit = async (event) => {
    event.preventDefault();
    const running = new AbortController();
    byId("stop").onclick = () => running.abort();
    [byId("run").disabled, byId("stop").disabled] = [true, false];
    showError(null);
    progress({ done: 0, steps: 1, text: "Starting" });
    try {
      await inWorker({ ...start(), signal: running.signal }).then(finish);
      [byId("progress").value, byId("status").textContent] = [1, "Done."];
    } catch (error) {
      [byId("progress").value, byId("status").textContent] = [0, running.signal.aborted ? "Stopped." : "Failed."];
      if (!running.signal.aborted) showError(error);
    }
    [byId("run").disabled, byId("stop").disabled] = [false, true];
  };
}
