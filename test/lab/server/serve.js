// What lab hosts can download: releases, packages, container images, and a scratch folder for tests.
// usage: node serve.js STATE_FOLDER ADDRESS
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const path = require("node:path");
const { pipeline } = require("node:stream");

const [state, address] = process.argv.slice(2);

const plainRoutes = {
  "/k3s/": "k3s/releases",
  "/rke2/": "rke2",
  "/apt/": "image/apt",
  "/kubernetes/": "kubeadm/apt",
  "/www/": "www",
};
const secureRoutes = {
  "/k3s-io/k3s/releases/download/": "k3s/releases",
  "/rancher/rke2/releases/download/": "rke2",
  "/etcd-io/etcd/releases/download/": "kubeadm/etcd",
  "/v2/": "kubeadm/registry",
};
// A test that follows the README puts its stand-in for Pulumi's installer in the scratch folder.
const pages = { "https://get.pulumi.com/": "/www/install-pulumi.sh" };

function locate(routes, url) {
  // Normalised after decoding, so that no ".." is left to climb out of a route's folder.
  const wanted = path.posix.normalize(decodeURIComponent(url.split("?")[0]));
  const prefix = Object.keys(routes).find((route) => wanted.startsWith(route));
  if (!prefix) return undefined;
  const file = path.join(state, routes[prefix], wanted.slice(prefix.length));
  const stats = fs.statSync(file);
  return stats.isFile() ? { file, size: stats.size } : undefined;
}

function serve(scheme, routes) {
  return (request, response) => {
    const url = `${scheme}://${request.headers.host}${request.url}`;
    let found;
    try {
      found = url in pages ? locate(plainRoutes, pages[url]) : locate(routes, request.url);
    } catch {
      // A malformed path and a missing file are both "not found".
    }
    const status = found ? 200 : 404;
    const line = [request.socket.remoteAddress, request.method, url, status].join(" ");
    fs.appendFileSync(path.join(state, "requests.log"), `${line}\n`);
    if (/^\/v2\/.*\/manifests\//.test(request.url))
      response.setHeader("Content-Type", "application/vnd.oci.image.manifest.v1+json");
    response.writeHead(status, { "Content-Length": found?.size ?? 0 });
    if (!found || request.method === "HEAD") response.end();
    else pipeline(fs.createReadStream(found.file), response, (error) => error && console.error(line, error));
  };
}

const tls = {
  key: fs.readFileSync(path.join(state, "tls/server.key")),
  cert: fs.readFileSync(path.join(state, "tls/server.crt")),
};

// The lab waits for port 443, so that one opens last.
http.createServer(serve("http", plainRoutes)).listen(80, address, () => {
  https.createServer(tls, serve("https", secureRoutes)).listen(443, address);
});
