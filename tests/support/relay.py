"""An HTTP relay on loopback, in front of a test server. It counts requests and spoils chosen ones."""

import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from judges.servers import BIN


@dataclass
class Request:
    number: int
    method: str
    target: str
    headers: dict[str, str]
    body: bytes = field(repr=False)

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD")


@dataclass
class Response:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    cut_short: bool = False  # the connection breaks in the middle of the body


# Passes a request on to the server.
Forward = Callable[[], Response]
# Decides what a request gets. With None, the connection is closed without an answer.
Behaviour = Callable[[Request, Forward], Response | None]


def refusal(status: int, code: str, message: str = "") -> Response:
    """An error that both the Azure and the AWS SDK understand."""
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return Response(status, {"content-type": "application/xml", "x-ms-error-code": code}, body.encode())


def spoil(kind: str, forward: Forward) -> Response | None:
    """Fails `before` the server has the request, or `after`, or with the response `lost`."""
    if kind != "before":
        forward()
    return None if kind == "lost" else refusal(503 if kind == "before" else 500, "ServerBusy")


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, server_port: int):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = server_port
        self.port = self.server_address[1]
        self.requests: list[Request] = []
        self.behaviour: Behaviour | None = None
        self.delay_seconds = 0.0
        self.lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def use_tls(self, folder: Path) -> Path:
        """Call it before the relay starts. Gives the certificate, which nobody trusts unless told to."""
        certificate, key = folder / "certificate.pem", folder / "key.pem"
        subject = ["-subj", "/CN=relay", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(
            [BIN / "openssl", "req", "-x509", "-noenc", *subject, "-keyout", key, "-out", certificate],
            check=True,
            capture_output=True,
        )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        return certificate

    def reset(self, behaviour: Behaviour | None = None) -> None:
        """Counts from zero again."""
        self.requests = []
        self.behaviour = behaviour


class _Handler(BaseHTTPRequestHandler):
    server: Relay
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def relay(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items() if name.lower() != "expect"}
        size = int(headers.get("content-length", 0))
        body = self.rfile.read(size)
        if len(body) < size:
            raise ConnectionError("the client is gone")
        with self.server.lock:
            request = Request(len(self.server.requests), self.command, self.path, headers, body)
            self.server.requests.append(request)
        time.sleep(self.server.delay_seconds)
        behaviour = self.server.behaviour
        response = behaviour(request, lambda: self._forward(request)) if behaviour else self._forward(request)
        if response:
            self._answer(response)
        if not response or response.cut_short:
            self.connection.shutdown(socket.SHUT_RDWR)
            self.close_connection = True

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def _forward(self, request: Request) -> Response:
        # A connection each time: MinIO closes one after a refusal, which would spoil the next request.
        with closing(HTTPConnection("127.0.0.1", self.server.upstream)) as upstream:
            upstream.request(request.method, request.target, request.body or None, request.headers)
            reply = upstream.getresponse()
            return Response(
                reply.status, {name.lower(): value for name, value in reply.getheaders()}, reply.read()
            )

    def _answer(self, response: Response) -> None:
        headers = dict(response.headers)
        if self.command != "HEAD" or "content-length" not in headers:
            headers["content-length"] = str(len(response.body))
        self.send_response_only(response.status)
        for name, value in headers.items():
            if name not in ("transfer-encoding", "connection", "keep-alive"):
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(
                response.body[: len(response.body) // 2] if response.cut_short else response.body
            )
