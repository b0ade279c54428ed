// Lets the wasm read a part of a file, so that a large key is never in its memory twice.

export function read(file, start, into) {
  into.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, start + into.length))));
}
