"""Speech recognition (ASR): Whisper, converted to ONNX and decoded as a tree of texts."""
