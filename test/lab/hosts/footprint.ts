// What the machine shows of the lab, for the tests of its promise to leave no trace.
import { execSync } from "node:child_process";

const machine = (script) => execSync(script, { encoding: "utf8", shell: "bash" });

export const outsideTheLab = () =>
  machine(`cd /proc/sys
    grep -s . vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops,core_pattern,pid_max,hostname} \
      kernel/keys/root_max* fs/file-max net/ipv4/ip_forward net/netfilter/nf_conntrack_max
    find ~/.ssh ~/.kube -printf '%p %T@\\n' 2>/dev/null | sort`);

export const traces = () =>
  machine(`{ ls -d /var/lib/bramble-lab /run/netns/*; cat /proc/mounts; losetup --list
    find /sys/fs/cgroup -type d; } 2>/dev/null | grep bramble-lab || true`);

export const labProcesses = () =>
  machine(`{ ip netns pids bramble-lab; find /sys/fs/cgroup -path '*/bramble-lab-*' -name cgroup.procs -exec cat {} +
    } 2>/dev/null | sort -u`).match(/\d+/g);

// A zombie has ended, and only waits for the machine's init to notice.
export const alive = (pids) => machine(`ps -o stat=,pid=,args= -p ${pids.join(",")} | grep -v ^Z || true`);
