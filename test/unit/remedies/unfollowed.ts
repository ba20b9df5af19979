// The refusals whose remedy no test follows, under the reason why not.

export const unfollowed = {
  "The remedy is work on the host, or other hardware.": [
    "32-bit-system",
    "adopt-unreadable-config",
    "cgroup-off-while-running",
    "cgroup-still-off",
    "clock-skew",
    "curl-confined",
    "disk-ambiguous",
    "disk-half-copied",
    "disk-unreadable",
    "missing-cgroup-controllers",
    "missing-tools",
    "no-apt",
    "no-cmdline",
    "no-release",
    "no-room-for-image",
    "port-in-use",
    "reboot-into-generation",
    "shelf-not-found",
    "shelf-not-whole",
  ],
  "It guards a netboot stack's saved state, and the simulation builds only over SSH.": [
    "candidates-changed",
    "netboot-over-hosts",
  ],
  "It needs Kustomize, so test/contract/manifests.test.ts follows it.": ["hand-over-part"],
  "The remedy is to power netbooted hosts off and on.": ["token-changed"],
};
