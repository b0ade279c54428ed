#!/usr/bin/env bash
# The run for a real card: every size, device and width, and long random sequences of operations.
set -euo pipefail
GPU_FIELD_THOROUGH=1 GPU_FIELD_MODEL_STEPS=${GPU_FIELD_MODEL_STEPS:-5000} exec "$(dirname "$0")/run.sh" "$@"
