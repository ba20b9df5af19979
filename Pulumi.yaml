name: bramble
description: A Kubernetes cluster on your own hosts
runtime:
  name: nodejs
  # tsx caches what it compiles, which halves the program's start against Pulumi's own ts-node.
  options: { typescript: false, nodeargs: --require tsx/cjs }
main: index.ts
