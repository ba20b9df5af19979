"""Asks for what a machine's boot loader asks for, and prints what it got as JSON.

usage: boot-client.py MODEL SERIAL [ask], as root on a lab host

MODEL is pi3, pi4, pi5, bios, uefi or ipxe. With `ask`, it stops after DHCP. The Pis follow Raspberry Pi's
documentation of network booting and of config.txt, and the PCs follow PXE. No firmware's code is in it.
"""

import hashlib
import json
import os
import re
import socket
import struct
import sys
import time

INTERFACE = "eth0"
COOKIE = bytes([99, 130, 83, 99])
# The files that prove a serial number's folder, the rest of the firmware, and the device tree.
PIS = {
    "pi3": (["start.elf"], ["start.elf", "fixup.dat"], "bcm2710-rpi-3-b-plus.dtb"),
    "pi4": (["start4.elf", "start.elf"], ["start4.elf", "fixup4.dat"], "bcm2711-rpi-4-b.dtb"),
    "pi5": (["config.txt"], [], "bcm2712-rpi-5-b.dtb"),
}

model, serial = sys.argv[1], bytes.fromhex(sys.argv[2])
with open(f"/sys/class/net/{INTERFACE}/address", encoding="ascii") as file:
    mac = bytes.fromhex(file.read().strip().replace(":", ""))
if model == "pi3":
    # A Pi 3 makes its MAC address from its serial number. Only DHCP says this one:
    # the frames have the host's own.
    mac = bytes.fromhex("b827eb") + serial[1:]
result = {"offers": [], "files": {}, "missing": []}


def machine_id():
    if model == "pi3":
        return serial[::-1] * 4
    if model in PIS:
        return b"RPi" + model[2:].encode() + struct.pack("<I", 0xC03112) + mac[2:] + serial[::-1]
    return serial * 4


def options_in(data):
    options, at = {}, 0
    while at < len(data) and data[at] != 255:
        if data[at] == 0:
            at += 1
            continue
        options[data[at]] = data[at + 2 : at + 2 + data[at + 1]]
        at += 2 + data[at + 1]
    return options


def exchange(kind, target, own="0.0.0.0", more=None):
    """Sends one DHCP message, and returns every answer of the next two seconds."""
    architecture = 7 if model == "uefi" else 0
    options = {
        53: bytes([kind]),
        55: bytes([1, 3, 43, 60, 66, 67, *range(128, 136)]),
        60: f"PXEClient:Arch:{architecture:05}:UNDI:002001".encode(),
        93: struct.pack(">H", architecture),
        94: bytes([1, 2, 1]),
        97: b"\0" + machine_id(),
        **({77: b"iPXE"} if model == "ipxe" else {}),
        **(more or {}),
    }
    transaction = os.urandom(4)
    packet = (
        b"\1\1\6\0"
        + transaction
        + b"\0\0\x80\0"
        + socket.inet_aton(own)
        + bytes(12)
        + mac
        + bytes(202)
        + COOKIE
    )
    packet += b"".join(bytes([code, len(value)]) + value for code, value in options.items()) + b"\xff"

    answers, deadline = [], time.monotonic() + 2
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        link.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, INTERFACE.encode())
        link.bind(("", 68))
        link.sendto(packet, target)
        while (left := deadline - time.monotonic()) > 0:
            link.settimeout(left)
            try:
                answer = link.recv(2048)
            except TimeoutError:
                break
            if answer[4:8] == transaction:
                answers.append(answer)
    return [read_answer(answer) for answer in answers]


def read_answer(answer):
    options = options_in(answer[240:])
    menu = options_in(options.get(43, b"")).get(9, b"")
    return {
        "server": socket.inet_ntoa(options[54]),
        "address": socket.inet_ntoa(answer[16:20]),
        "next": socket.inet_ntoa(answer[20:24]),
        "file": answer[108:236].rstrip(b"\0").decode(),
        "pxe": options.get(60, b"").startswith(b"PXEClient"),
        "item": menu[:2].hex(),
        "menu": menu[3:].decode(),
    }


def tftp(server, name, probe=False):
    """Returns None if the server has no such file. A probe ends the transfer at once, as a Pi's does."""
    block_size = 512 if model == "pi3" else 1024
    words = [name, "octet", "tsize", "0", *([] if model == "pi3" else ["blksize", str(block_size)])]
    blocks = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.settimeout(20)
        link.sendto(b"\0\1" + "".join(f"{word}\0" for word in words).encode(), (server, 69))
        while True:
            packet, peer = link.recvfrom(2048)
            if packet[1] == 5:
                result["missing"].append(name)
                return None
            if probe:
                link.sendto(b"\0\5\0\0Early terminate\0", peer)
                return b""
            link.sendto(b"\0\4" + (packet[2:4] if packet[1] == 3 else b"\0\0"), peer)
            if packet[1] == 3 and int.from_bytes(packet[2:4], "big") == (len(blocks) + 1) % 65536:
                blocks.append(packet[4:])
                if len(packet) < 4 + block_size:
                    return b"".join(blocks)


def need(server, name):
    content = tftp(server, name)
    if content is None:
        sys.exit(f"{model} needs {name}, which {server} does not have. So far: {json.dumps(result)}")
    result["files"][name] = hashlib.sha256(content).hexdigest()
    return content


def boot_pi(offer):
    server = offer["server"]
    proofs, firmware, device_tree = PIS[model]

    def has(name):
        return tftp(server, name, probe=True) is not None

    if model == "pi3":
        need(server, "bootcode.bin")
        has("bootsig.bin")
    own = f"{serial.hex()}/"
    folder = own if any(has(own + name) for name in proofs) else ""
    config = need(server, folder + "config.txt").decode()
    for name in ["pieeprom.sig", "pieeprom.upd", "recovery.elf"]:
        if has(folder + name):
            sys.exit(f"{model} would rewrite its EEPROM, or start a recovery, from {name}.")
    for name in firmware:
        need(server, folder + name)

    settings = dict(re.findall(r"^(\w+)[= ](\S+)", config, re.MULTILINE))
    prefixed = folder + settings.get("os_prefix", "")
    system = prefixed if has(prefixed + settings["kernel"]) and has(prefixed + device_tree) else folder
    for name in [device_tree, settings["kernel"], settings["initramfs"]]:
        need(server, system + name)
    result["commandLine"] = need(server, system + "cmdline.txt").decode()


def boot_pc(offer):
    if not offer["file"]:
        own = next(each["address"] for each in result["offers"] if not each["pxe"])
        item = {43: bytes([71, 4]) + bytes.fromhex(offer["item"]) + b"\0\0\xff"} if offer["item"] else {}
        [offer] = exchange(3, (offer["server"], 4011), own, item)
    content = need(offer["next"], offer["file"].removeprefix(f"tftp://{offer['next']}/"))
    if model == "ipxe":
        result["commandLine"] = content.decode()


result["offers"] = exchange(1, ("255.255.255.255", 67))
for each in result["offers"] if len(sys.argv) == 3 else []:
    if each["pxe"] and model not in PIS:
        boot_pc(each)
    elif each["pxe"] and "Raspberry Pi Boot" in each["menu"]:
        boot_pi(each)
print(json.dumps(result))
