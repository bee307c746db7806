import socket
from unittest.mock import Mock

from streamlit.web.server.starlette import starlette_server

from annotator.server.tuning import load_ahead, tune


def test_connections_send_small_replies_at_once(monkeypatch):
    monkeypatch.setattr("sys.setswitchinterval", Mock())
    load_ahead()
    tune()
    listening, _ = starlette_server._bind_server_socket("127.0.0.1", "127.0.0.1", 0, 1)
    with listening, socket.create_connection(listening.getsockname()), listening.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
