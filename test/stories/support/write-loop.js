// Creates ConfigMaps through the API until its input ends, and prints the name of each acknowledged one.
// Arguments: a kubeconfig, a prefix for the names, and the addresses to try in turn.
const fs = require("node:fs");
const https = require("node:https");
const { setTimeout: pause } = require("node:timers/promises");
const { parse } = require("yaml");

const [file, prefix, ...addresses] = process.argv.slice(2);
const { clusters, users } = parse(fs.readFileSync(file, "utf8"));
const decode = (text) => Buffer.from(text, "base64");
const tls = {
  ca: decode(clusters[0].cluster["certificate-authority-data"]),
  cert: decode(users[0].user["client-certificate-data"]),
  key: decode(users[0].user["client-key-data"]),
};

const create = (host, name) =>
  new Promise((resolve) => {
    const options = { ...tls, host, port: 6443, method: "POST", signal: AbortSignal.timeout(2000) };
    https
      .request({ ...options, path: "/api/v1/namespaces/default/configmaps" }, (response) => {
        response.resume().on("error", () => {});
        resolve(response.statusCode === 201);
      })
      .on("error", () => resolve(false))
      .end(JSON.stringify({ metadata: { name } }));
  });

async function main() {
  process.stdin.resume().on("end", () => process.exit());
  for (let count = 0, turn = 0; count < 20_000; count++) {
    const name = `${prefix}-${count}`;
    if (await create(addresses[turn % addresses.length], name)) console.log(name);
    else turn++;
    await pause(400);
  }
}

void main();
