"""The model file, views, ONNX inference and the bundled weights."""
