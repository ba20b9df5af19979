import * as lab from "../../lab/client";
import { member } from "./family";
import { on } from "./hosts";

/** The tokens that a server has been given. */
export async function tokensOn(host) {
  const read = (kind) => on(host, `cat ${member.etc}/${kind}-token`);
  return { server: await read("server"), agent: await read("agent") };
}

/** The HTTP statuses with which a server answers a joining server, and a joining agent, that show those tokens. */
export function answersTo(host, { server, agent }) {
  const ask = async (user, token, route) => {
    const header = `Authorization: Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`;
    const url = `https://${lab.address(host)}:${member.joinPort}/v1-${member.name}/${route}`;
    const curl = [
      "curl",
      "-sk",
      "--max-time",
      "20",
      "-o",
      "/dev/null",
      "-w",
      "%{http_code}",
      "-H",
      "@-",
      url,
    ];
    return Number((await lab.run(curl, { input: header })).stdout);
  };
  return Promise.all([ask("server", server, "server-bootstrap"), ask("node", agent, "config")]);
}

/** Cuts the power of all the hosts, and waits until each is Ready again by itself. */
export async function cutPower(hosts) {
  await Promise.all(hosts.map((host) => lab.off(host)));
  await Promise.all(hosts.map((host) => lab.on(host)));
  // The unit ends once the node is Ready.
  await Promise.all(hosts.map((host) => on(host, "systemctl start k3s-bootstrap")));
}
