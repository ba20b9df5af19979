import { Failure } from "../findings";
import type { NodeSpec } from "../spec/schema";
import { type CloudConfig, isMapping, merge } from "./merge";
import type { ReadFile } from "./user-files";

const keyLine = /(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s|$)/;

/** A key is a row of fields, each after its length, so one that was cut short in pasting shows. */
function isPublicKey(line: string): boolean {
  const [, type, encoded = ""] = keyLine.exec(line) ?? [];
  const bytes = Buffer.from(encoded, "base64");
  const fields: Buffer[] = [];
  let at = 0;
  while (at + 4 <= bytes.length) fields.push(bytes.subarray(at + 4, (at += 4 + bytes.readUInt32BE(at))));
  return at === bytes.length && fields.length > 1 && fields[0]?.toString() === type;
}

/** The keys in one entry of `authorizedKeys`. No message repeats a line, which might be a private key's. */
export function publicKeys(entry: string, read: ReadFile): string[] {
  const literal = /\sAAAA|\n|PRIVATE KEY/.test(entry);
  const text = literal ? entry : read(entry);
  const source = literal ? "the text" : entry;
  if (/^-+BEGIN .*PRIVATE KEY/m.test(text)) {
    throw new Failure(`${source} is a private key.\nGive the public one, whose file ends in .pub.`);
  }
  const keys = text.split("\n").flatMap((raw, index) => {
    const line = raw.trim();
    if (line === "" || line.startsWith("#")) return [];
    if (isPublicKey(line)) return [line];
    throw new Failure(
      `line ${index + 1} of ${source} is not a whole OpenSSH public key.\n` +
        "A key is one line, like `ssh-ed25519 AAAA... comment`.",
    );
  });
  if (keys.length === 0) throw new Failure(`${source} holds no key.`);
  return keys;
}

/** Adds the account that Bramble logs in to. What a snippet says of that account wins. */
export function withLogin(config: CloudConfig, node: NodeSpec, keys: string[]): CloudConfig {
  const name = node.ssh.user;
  if (!name) throw new Failure("there would be no way in: the card has no user to create.\nSet ssh.user.");

  const users = Array.isArray(config.users) ? config.users : [];
  const isOurs = (user: unknown): user is CloudConfig => isMapping(user) && user.name === name;
  const { sudo = "ALL=(ALL) NOPASSWD:ALL", ...account } = users
    .filter(isOurs)
    .reduce((earlier, later) => merge(earlier, later), { name, shell: "/bin/bash" });
  const authorized = [...new Set([...keys, ...[account.ssh_authorized_keys ?? []].flat()])];
  if (authorized.length === 0 && !account.ssh_import_id) {
    throw new Failure(
      `there would be no way in: no key may log in as ${name}.\n` +
        "Set firstBoot.authorizedKeys, for example to [~/.ssh/id_ed25519.pub].",
    );
  }

  const login = {
    ...account,
    ...(name === "root" ? {} : { sudo }),
    ...(authorized.length > 0 ? { ssh_authorized_keys: authorized } : {}),
  };
  return {
    ...(name === "root" ? { disable_root: false } : {}),
    ...config,
    users: [login, ...users.filter((user) => !isOurs(user) && user !== name)],
    // cloud-init leaves the shell of an existing account alone, and Raspberry Pi OS has a `pi` with nologin.
    runcmd: [["usermod", "--shell", account.shell ?? "/bin/bash", name], ...[config.runcmd ?? []].flat()],
  };
}
