"""Labelled pictures in, ONNX out. Only this package imports torch and Ultralytics."""

import os

# Ultralytics reads these on import. Left alone, it reports usage, installs packages and
# limits torch to one thread.
os.environ.setdefault("YOLO_OFFLINE", "true")
os.environ.setdefault("YOLO_AUTOINSTALL", "false")
os.environ.setdefault("YOLO_VERBOSE", "false")
os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count()))
