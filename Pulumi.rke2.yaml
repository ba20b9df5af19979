# yaml-language-server: $schema=docs/stack.schema.json
# A highly available RKE2 cluster, on the hosts of `npm run -s lab -- up 4`. docs/rke2.md has the commands.
encryptionsalt: v1:FEQPYqm7mfA=:v1:x0JWxytLgF95FCcH:dZKSBimBiZ2eoxp9DdjVsD0td2Zffw==
config:
  bramble:distribution: rke2
  bramble:version: v1.34.3+rke2r1
  bramble:ssh: { user: pi }
  bramble:api: { vip: 10.77.0.10 }
  bramble:nodes:
    pi-1: { host: 10.77.0.11, role: server }
    pi-2: { host: 10.77.0.12, role: server }
    pi-3: { host: 10.77.0.13, role: server }
    pi-4: { host: 10.77.0.14 }
  bramble:serverConfig: { profile: cis }
  bramble:agentConfig: { profile: cis }
