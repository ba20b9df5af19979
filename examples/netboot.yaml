# yaml-language-server: $schema=docs/stack.schema.json
# A shelf of diskless Pis, and the one host that they boot from. Bramble's docs/netboot.md has the way there.
config:
  # The boot server: any wired host with a disk, apt and an address that stays. It is no part of the cluster.
  bramble:nodes:
    boot: { host: 192.0.2.2, role: bootserver }

  # The login to the boot server. If its sudo asks for a password:
  #   pulumi config set --secret --path bramble:ssh.sudoPassword
  bramble:ssh:
    user: pi

  bramble:netboot:
    # The Pis that may become servers, by the addresses that your router reserves for them.
    candidates: [192.0.2.11, 192.0.2.12, 192.0.2.13]

    # Every machine that may boot, candidates too. `bramble status` shows the ones that asked and were ignored.
    machines:
      - "dc:a6:32:00:00:01"
      - "dc:a6:32:00:00:02"
      - "dc:a6:32:00:00:03"

    # The memory of your smallest machine. Preview says whether that needs a data disk.
    image: { memoryGB: 8 }

  # A free address for the API, which then outlives any one server.
  bramble:api: { vip: 192.0.2.10 }

  # Your login on the nodes, as `ssh.user`. Upgrades need it too.
  bramble:firstBoot: { authorizedKeys: [~/.ssh/id_ed25519.pub] }

  # After a power cut of the whole shelf, the cluster is built again with these objects, and no others:
  # bramble:manifests: [./manifests]

  # The k3s release. Nothing upgrades until you change it.
  bramble:version: v1.34.3+k3s1
