name: bramble
description: A Kubernetes cluster on your own hosts
runtime:
  name: nodejs
  # Pulumi's own TypeScript support loads the whole compiler at every start.
  options:
    typescript: false
    nodeargs: --max-semi-space-size=64 --require ./bin/sources.js --require ./bin/quick-sdk.js
main: index.ts
