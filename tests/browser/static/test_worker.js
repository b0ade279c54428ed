// Runs one of the wasm's tests, and posts why it failed, or else null.

import init, * as tests from "./gpu_field_browser_tests.js";

onunhandledrejection = ({ reason }) => postMessage(String(reason));

onmessage = async ({ data: name }) => {
  await init();
  await tests[name]();
  postMessage(null);
};
