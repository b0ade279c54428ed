"""Has headless Chromium compile the WGSL in the insta snapshots that are named as arguments."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TIMEOUT_SECONDS = 300
FLAGS = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
]

# A snapshot's text follows its header, which is between two lines of dashes.
shaders = {name: Path(name).read_text().split("---\n", 2)[2] for name in sys.argv[1:]}
files = {
    "/": Path(__file__).with_name("compile.html").read_bytes(),
    "/shaders.json": json.dumps(shaders).encode(),
}
reports = queue.Queue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in files else 404)
        self.end_headers()
        self.wfile.write(files.get(self.path, b""))

    def do_POST(self):
        reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
    # Chromium refuses to sandbox itself as root.
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["chromium", *FLAGS, *sandbox, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/"]
    browser = subprocess.Popen(command, stderr=subprocess.DEVNULL, process_group=0)
    try:
        report = reports.get(timeout=TIMEOUT_SECONDS)
    except queue.Empty:
        sys.exit(f"Chromium sent no report within {TIMEOUT_SECONDS} s")
    finally:
        os.killpg(browser.pid, signal.SIGKILL)

for problem in report["problems"]:
    print(problem)
print(f"Chromium accepted {report['accepted']} of {len(shaders)} shaders")
sys.exit(0 if shaders and report["accepted"] == len(shaders) and not report["problems"] else 1)
