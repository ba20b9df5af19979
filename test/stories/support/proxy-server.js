// An HTTP proxy for lab hosts that runs until its input ends. It tunnels to the lab's own server and nowhere
// else, for $PROXY_LOGIN. It prints its port, and then "CLIENT METHOD TARGET STATUS" for each request.
const http = require("node:http");
const net = require("node:net");
const { pipeline } = require("node:stream");

const server = "10.77.0.1";
const login = `Basic ${Buffer.from(process.env.PROXY_LOGIN).toString("base64")}`;

function admit(request, known) {
  const status = request.headers["proxy-authorization"] !== login ? 407 : known ? 200 : 403;
  console.log(request.socket.remoteAddress, request.method, request.url, status);
  return status;
}

const proxy = http.createServer((request, response) => {
  const status = admit(request, request.url.startsWith(`http://${server}/`));
  if (status !== 200) return void response.writeHead(status).end();
  http.get(request.url, (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
  });
});

proxy.on("connect", (request, client) => {
  const status = admit(request, request.url === "github.com:443");
  client.on("error", () => {}).write(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n`);
  if (status === 200) pipeline(client, net.connect(443, server), client, () => {});
  else client.end();
});

proxy.listen(0, server, () => console.log(proxy.address().port));
process.stdin.resume().on("end", () => process.exit());
