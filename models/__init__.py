"""The networks that find heads and turn them into vectors."""

import os

# Unless this is set before it is imported, onnxruntime reports usage to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
