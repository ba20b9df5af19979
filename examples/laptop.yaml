# yaml-language-server: $schema=docs/stack.schema.json
# A k3s cluster on three Multipass VMs, which take 6 GB of memory. Bramble's docs/laptop.md says more.
config:
  bramble:version: v1.34.3+k3s1
  bramble:machines: { driver: multipass, cpus: 2, memory: 2G, disk: 10G }
  # A node with no `host` is a VM. To give one another size: vm-3: { machine: { memory: 4G } }
  bramble:nodes:
    vm-1: { role: server }
    vm-2: { role: agent }
    vm-3: { role: agent }
