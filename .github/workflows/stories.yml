name: Stories on the released tools

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  stories:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        suites: [contract stories, rke2]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Load the module that lab hosts cannot load themselves
        # Without it, a Service does not work between two pods of one node.
        run: sudo modprobe br_netfilter
      - name: Make room for the images that each lab host imports
        run: |
          sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
          df -h /var/lib
      - name: Run the suites on the releases of Pulumi, k3s and RKE2
        # The lab needs root, and sudo would drop Node.js from PATH.
        run: sudo env "PATH=$PATH" CI=true BRAMBLE_LAB_TOOLS=released npm test -- ${{ matrix.suites }}
