"""The smallest real Whisper checkpoint, and a local stand-in for the hub."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from huggingface_hub import snapshot_download

from dialogauth.answers.asr.conversion import CHECKPOINT_FILES
from tests.conftest import MODEL_CACHE


def tiny_checkpoint():
    folder = MODEL_CACHE / "whisper-tiny"
    if not all((folder / name).exists() for name in CHECKPOINT_FILES):
        snapshot_download("openai/whisper-tiny", allow_patterns=CHECKPOINT_FILES, local_dir=folder)
    return folder


@contextmanager
def local_hub(files, *, break_off=False):
    """Serve `files` by name in any repository, and refuse the rest. Give the URL and a log."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if not (file := files.get(self.path.rpartition("/")[2])):
                self.send_error(403)
                return
            data = file.read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if break_off else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
