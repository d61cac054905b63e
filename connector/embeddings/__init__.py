"""Vectors for pages and questions, from a model that ONNX Runtime runs or from an OpenAI-compatible endpoint."""
