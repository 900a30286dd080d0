"""A server on loopback with replies of the test's own."""
import contextlib
import socket
import threading


@contextlib.contextmanager
def mock_server(*replies):
    """Gives each reply to one connection. Yields its URL."""
    def serve():
        for reply in replies:
            with listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
                connection.recv(4096)
                connection.sendall(reply)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
