// What the wasm tells the page while it runs.

export const progress = (done, steps, text) => postMessage({ kind: "progress", done, steps, text });
export const heading = (title, note) => postMessage({ kind: "heading", title, note });
export const bar = (label, milliseconds) => postMessage({ kind: "bar", label, milliseconds });
export const comparison = (differing, len) => postMessage({ kind: "comparison", differing, len });
