"""Tells nginx whether a client is a listed machine, since nginx itself cannot see a MAC address.

The kernel has answered the client's connection by then, so its ARP table has the client. That is not so at a
TFTP request, which is why dnsmasq's tftp-unique-root would turn listed machines away.
"""

import socketserver
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

COMPLETE = 0x2


def macs_at(address, arp_table):
    rows = [line.split() for line in arp_table.splitlines()[1:]]
    return {row[3] for row in rows if row[0] == address and int(row[2], 16) & COMPLETE}


def is_listed(macs, machines):
    return any(line.split(",")[0] in macs for line in machines.splitlines())


class Question(BaseHTTPRequestHandler):
    def do_GET(self):
        address = self.headers["X-Client"]
        macs = macs_at(address, Path("/proc/net/arp").read_text())
        listed = is_listed(macs, Path(sys.argv[2]).read_text())
        if not listed:
            print(f"{address} ({', '.join(macs)}) gets no seed: it is not in netboot.machines.", flush=True)
        self.send_response_only(204 if listed else 403)
        self.end_headers()


class Server(socketserver.ThreadingUnixStreamServer):
    # A whole shelf asks at once.
    request_queue_size = 512


if __name__ == "__main__":
    Server(sys.argv[1], Question).serve_forever()
