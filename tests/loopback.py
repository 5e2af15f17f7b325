"""Ports, waiting, and a relay that cuts connections, for the tests that start servers."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)


class Relay:
    """Relays connections to a port, and cuts them after each `budget` bytes of answers, `most_cuts` times."""

    def __init__(self, port: int, budget: int, most_cuts: int) -> None:
        self.target, self.budget, self.most_cuts = port, budget, most_cuts
        self.cuts = self.passed = 0
        self.open: list[socket.socket] = []
        self.lock = threading.Lock()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            client = self.listener.accept()[0]
            server = socket.create_connection(("127.0.0.1", self.target))
            with self.lock:
                self.open += [client, server]
            for ends in (client, server, False), (server, client, True):
                threading.Thread(target=self.pass_on, args=ends, daemon=True).start()

    def pass_on(self, sender: socket.socket, receiver: socket.socket, is_answer: bool) -> None:
        with contextlib.suppress(OSError):
            while data := sender.recv(1 << 16):
                receiver.sendall(data)
                self.count(len(data) if is_answer else 0)
        with contextlib.suppress(OSError):
            receiver.shutdown(socket.SHUT_RDWR)

    def count(self, size: int) -> None:
        with self.lock:
            self.passed += size
            if self.passed < self.budget or self.cuts == self.most_cuts:
                return
            self.passed, self.cuts = 0, self.cuts + 1
            while self.open:
                with contextlib.suppress(OSError):
                    self.open.pop().shutdown(socket.SHUT_RDWR)
