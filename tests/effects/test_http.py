"""Connections, certificates and proxies, against servers on loopback."""

import base64
import gzip
import os
import select
import shutil
import socket
import ssl
import subprocess
import threading
import zlib
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from urllib3.util import parse_url

from syncd.effects.http import Connection
from syncd.effects.route import open_pool
from syncd.effects.runtime import LARGEST_OUTPUT, EffectError, Runtime
from syncd.effects.secrets import Masker
from syncd.effects.trust import Endpoint

FAR_AWAY = "model.test"  # Only the proxy below knows where it is.


class Handler(BaseHTTPRequestHandler):
    """Keeps its connections open. As a proxy, it tunnels to the port that it is asked for."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append((self.path, self.headers, self.client_address))
        self.wfile.write(self.server.interim_replies)
        self.send_response(200)
        if self.server.encoding:
            self.send_header("content-encoding", self.server.encoding)
        self.send_header("content-length", len(self.server.body))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(self.server.body)
        self.close_connection = self.server.hangs_up

    def do_POST(self):
        self.send_error(413)

    def do_CONNECT(self):
        self.server.seen.append((self.path, self.headers, self.client_address))
        port = int(self.path.rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            self.send_response(200)
            self.end_headers()
            other_end = {far: self.connection, self.connection: far}
            while True:
                ready = select.select(list(other_end), [], [])[0][0]
                data = ready.recv(65536)
                if not data:
                    break
                other_end[ready].sendall(data)
        self.close_connection = True

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    body = b"Hello"
    encoding = None
    interim_replies = b""
    hangs_up = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.seen = []
        self.has_hung_up = threading.Event()

    def close_request(self, request):
        super().close_request(request)
        self.has_hung_up.set()


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    file = tmp_path_factory.mktemp("tls") / "both.pem"
    key = file.with_name("key.pem")
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", f"subjectAltName=DNS:{FAR_AWAY},IP:127.0.0.1"]
    subprocess.run([*command, "-keyout", key, "-out", file], check=True, capture_output=True)
    file.write_text(file.read_text() + key.read_text())
    return file


@pytest.fixture
def serve(request, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)

    def start(scheme="http"):
        server = servers.enter_context(Server())
        server.url = f"{scheme}://127.0.0.1:{server.server_port}"
        if scheme == "https":
            certificate = request.getfixturevalue("certificate")
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.callback(server.shutdown)
        return server

    with ExitStack() as servers:
        yield start


def connect(url):
    runtime = Runtime(None, Masker({}), threading.Event())
    return closing(Connection(runtime, Endpoint(url, None), 30, retries=0, needs_approval=False))


def get(url, path="/"):
    with connect(url) as connection:
        return connection.request("GET", path, {}).body


def with_login(url):
    return url.replace("://", "://me:p%40ss@")


LOGIN = "Basic " + base64.b64encode(b"me:p@ss").decode()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_calls_in_a_row_share_a_connection(serve, scheme):
    server = serve(scheme)
    with connect(server.url) as connection:
        for _ in range(3):
            connection.request("GET", "/", {})
    assert len({address for _, _, address in server.seen}) == 1


def test_a_connection_that_the_server_closed_costs_no_retry(serve):
    server = serve()
    server.hangs_up = True
    with connect(server.url) as connection:
        connection.request("GET", "/", {})
        server.has_hung_up.wait(30)
        assert connection.request("GET", "/", {}).body == b"Hello"


def test_a_refusal_is_read_though_the_server_left_the_request_unread(serve):
    with connect(serve().url) as connection:
        assert connection.request("POST", "/", {}, "x" * 2**24).status == 413


@pytest.mark.parametrize("status", [100, 102, 103])
def test_an_interim_reply_is_passed_over(serve, status):
    server = serve()
    server.interim_replies = b"HTTP/1.1 %d Wait\r\nlink: </a>\r\n\r\n" % status * 2
    with connect(server.url) as connection:
        assert [connection.request("GET", "/", {}).body for _ in range(2)] == [b"Hello"] * 2


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [("gzip", gzip.compress), ("deflate", zlib.compress), ("identity", bytes)],
)
def test_a_reply_that_is_compressed_unasked_is_read(serve, encoding, compress):
    server = serve()
    server.encoding = encoding
    server.body = compress(b"Hello" * 100_000)
    assert get(server.url) == b"Hello" * 100_000


def test_a_compressed_reply_is_held_to_the_limit_on_size(serve):
    server = serve()
    server.encoding = "gzip"
    server.body = gzip.compress(bytes(LARGEST_OUTPUT + 1))
    with pytest.raises(EffectError, match="sent more than"):
        get(server.url)


def test_a_damaged_compressed_reply_is_an_error(serve):
    server = serve()
    server.encoding = "gzip"
    with pytest.raises(EffectError, match="damaged"):
        get(server.url)


def test_a_missing_file_of_certificates_is_named(serve, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(EffectError, match=r"gone\.pem"):
        get(serve().url.replace("http", "https"))


def test_a_path_is_escaped(serve):
    server = serve()
    get(server.url + "/v1", "/a b/é?name=c%2Fd")
    assert server.seen[0][0] == "/v1/a%20b/%C3%A9?name=c%2Fd"


def test_a_password_in_the_url_is_sent_as_a_header(serve):
    server = serve()
    get(with_login(server.url))
    assert server.seen[0][1]["authorization"] == LOGIN


def test_an_unknown_certificate_is_refused(serve, monkeypatch):
    server = serve("https")
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(EffectError, match=r"cannot reach .* certificate verify failed"):
        get(server.url)


def test_a_certificate_for_another_name_is_refused(serve, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", serve().url)
    with pytest.raises(EffectError, match="Hostname mismatch"):
        get(f"https://other.test:{serve('https').server_port}")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_is_asked_for_the_whole_of_a_plain_url(serve, monkeypatch, scheme):
    proxy = serve(scheme)
    monkeypatch.setenv("HTTP_PROXY", with_login(proxy.url))
    get(f"http://{FAR_AWAY}")
    [(target, headers, _)] = proxy.seen
    assert target == f"http://{FAR_AWAY}/"
    assert (headers["host"], headers["proxy-authorization"]) == (FAR_AWAY, LOGIN)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_only_the_proxy_gets_its_password_in_a_tunnel(serve, monkeypatch, scheme):
    proxy = serve(scheme)
    server = serve("https")
    monkeypatch.setenv("ALL_PROXY", with_login(proxy.url))
    assert get(f"https://{FAR_AWAY}:{server.server_port}") == b"Hello"
    assert proxy.seen[0][1]["proxy-authorization"] == LOGIN
    assert "proxy-authorization" not in server.seen[0][1]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", f"api.{FAR_AWAY}"])
def test_loopback_and_no_proxy_go_past_the_proxy(serve, monkeypatch, host):
    monkeypatch.setenv("HTTP_PROXY", serve().url)
    monkeypatch.setenv("NO_PROXY", FAR_AWAY)
    assert open_pool(parse_url(f"http://{host}:81/v1")).proxy is None


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("other.test, *", FAR_AWAY, True),
        (f"{FAR_AWAY}:80", FAR_AWAY, True),
        (f"{FAR_AWAY}:81", FAR_AWAY, False),
        (f"http://{FAR_AWAY}", FAR_AWAY, True),
        (f"https://{FAR_AWAY}", FAR_AWAY, False),
        ("2001:db8::1", "[2001:db8::1]:81", True),
        ("192.0.2.0/28", "192.0.2.7", True),
        ("192.0.2.0/28", "192.0.2.17", False),
    ],
)
def test_each_form_of_no_proxy_is_matched(serve, monkeypatch, no_proxy, host, is_direct):
    monkeypatch.setenv("HTTP_PROXY", serve().url)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (open_pool(parse_url(f"http://{host}/v1")).proxy is None) == is_direct


def test_another_kind_of_proxy_is_refused_without_its_password(serve, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", with_login(serve().url.replace("http", "socks5")))
    with pytest.raises(EffectError, match="proxy is not an http") as refusal:
        get(f"http://{FAR_AWAY}")
    assert "p%40ss" not in str(refusal.value)


@pytest.mark.parametrize("url", ["http://127.0.0.1:port", "http://[::1", "http:///v1"])
def test_a_malformed_url_is_a_fatal_error(url):
    with pytest.raises(EffectError, match="check base_url") as refusal:
        get(url)
    assert refusal.value.is_fatal
