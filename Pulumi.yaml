name: bramble
description: A Kubernetes cluster on your own hosts
runtime: nodejs
main: index.ts
