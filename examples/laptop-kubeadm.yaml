# yaml-language-server: $schema=docs/stack.schema.json
# A highly available kubeadm cluster with external etcd, on ten Multipass VMs that take 16.5 GB of memory.
# First make its network, as "Static addresses" in Bramble's docs/laptop.md shows.
config:
  bramble:distribution: kubeadm
  bramble:version: v1.34.3
  bramble:machines:
    driver: multipass
    cpus: 1
    memory: 1G
    network: { name: bramble0, range: 10.13.31.0/24 }
  bramble:api: { vip: 10.13.31.10 }
  bramble:nodes:
    etcd-1: { role: etcd, address: 10.13.31.11 }
    etcd-2: { role: etcd, address: 10.13.31.12 }
    etcd-3: { role: etcd, address: 10.13.31.13 }
    balancer-1: { role: loadbalancer, address: 10.13.31.21 }
    balancer-2: { role: loadbalancer, address: 10.13.31.22 }
    server-1: { role: server, address: 10.13.31.31, machine: { cpus: 2, memory: 2560M } }
    server-2: { role: server, address: 10.13.31.32, machine: { cpus: 2, memory: 2560M } }
    server-3: { role: server, address: 10.13.31.33, machine: { cpus: 2, memory: 2560M } }
    worker-1: { address: 10.13.31.41, machine: { memory: 2G } }
    worker-2: { address: 10.13.31.42, machine: { memory: 2G } }
