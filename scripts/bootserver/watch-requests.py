"""Keeps a list of the machines that ask to boot, for `bramble status`. It only listens, and never sends.

dnsmasq logs the MAC address of a machine that it ignores, but not the option with a Pi's serial number.
A line of the list has a MAC address, a kind, a serial number or "-", and the uptime at its latest request.
"""

import os
import socket
import sys
import time
import uuid

MOST_MACHINES = 200
COOKIE = bytes([99, 130, 83, 99])
PAD, VENDOR_CLASS, ARCHITECTURE, MACHINE_ID, END = 0, 60, 93, 97, 255

# dnsmasq.conf goes by the same signs.
PI_MAKERS = {"b8:27:eb": "pi3", "dc:a6:32": "pi4"}
PI_MAKERS |= dict.fromkeys(["e4:5f:01", "d8:3a:dd", "2c:cf:67", "88:a2:9e"], "pi")
ARCHITECTURES = {0: "bios", 7: "uefi", 9: "uefi"}


def options_of(packet):
    options, at = {}, 240
    while at + 1 < len(packet) and packet[at] != END:
        if packet[at] == PAD:
            at += 1
            continue
        end = at + 2 + packet[at + 1]
        options[packet[at]] = packet[at + 2 : end]
        at = end
    return options


def pi_kind(mac, guid):
    for name in (guid[:4], guid[:4][::-1]):
        if name.startswith(b"RPi"):
            return "pi" + (name[3:].decode() if name[3:].isdigit() else "")
    return PI_MAKERS.get(mac[:8])


def read_request(packet):
    """Returns the MAC address, the kind and the serial number, or None if it is no request to boot."""
    if packet[:3] != b"\x01\x01\x06" or packet[236:240] != COOKIE:
        return None
    options = options_of(packet)
    if not options.get(VENDOR_CLASS, b"").startswith(b"PXEClient"):
        return None

    mac, guid = packet[28:34].hex(":"), options.get(MACHINE_ID, b"")[1:]
    known = len(guid) == 16 and any(guid)
    kind = pi_kind(mac, guid)
    if kind:
        # Every model ends the id with its serial number, lowest byte first.
        return mac, kind, guid[12:][::-1].hex() if known else "-"
    kind = ARCHITECTURES.get(int.from_bytes(options.get(ARCHITECTURE, b"\xff"), "big"), "other")
    return mac, kind, str(uuid.UUID(bytes_le=guid)) if known else "-"


def remember(machines, request, uptime):
    """The machine that has been silent for longest makes room."""
    mac = request[0]
    machines.pop(mac, None)
    machines[mac] = " ".join([*request, str(uptime)])
    while len(machines) > MOST_MACHINES:
        del machines[next(iter(machines))]


def main(path):
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # Every socket gets its own copy of a broadcast. Bound to any other address, this one would take
    # packets from dnsmasq.
    listener.bind(("255.255.255.255", 67))

    with open(path, "a+", encoding="ascii") as earlier:
        earlier.seek(0)
        machines = {line.split()[0]: line.strip() for line in earlier}
    while True:
        request = read_request(listener.recv(2048))
        if not request:
            continue
        remember(machines, request, int(time.clock_gettime(time.CLOCK_BOOTTIME)))
        with open(f"{path}.new", "w", encoding="ascii") as file:
            file.writelines(f"{line}\n" for line in machines.values())
        os.replace(f"{path}.new", path)


if __name__ == "__main__":
    main(sys.argv[1])
