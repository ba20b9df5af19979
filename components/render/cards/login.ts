// The account that Bramble logs in to, laid over what the snippets say of it.
import { Failure, type Finding, warning } from "../../base/findings";
import type { NodeSpec } from "../../config/schema";
import { type CloudConfig, isMapping, merge } from "./merge";

const withoutPassword = "ALL=(ALL) NOPASSWD:ALL";

const listOf = (...values: unknown[]): unknown[] => [...new Set(values.flatMap((value) => value ?? []))];
const mappingOf = (value: unknown): CloudConfig => (isMapping(value) ? value : {});
const nameOf = (user: unknown): unknown => (isMapping(user) ? (user.name ?? "default") : user);

const mergedEntries = (config: CloudConfig, name: string): CloudConfig =>
  listOf(config.users)
    .filter((user) => nameOf(user) === name)
    .reduce((earlier: CloudConfig, later) => merge(earlier, mappingOf(later), ["users"]), {});

/**
 * What the snippets say of the image's default user, if they have it made. Where that user has the name of an entry
 * in `users`, cloud-init lets the default user win, key by key. Only the image knows its name, unless a snippet sets it.
 */
function defaultUser(config: CloudConfig): CloudConfig | undefined {
  const own = mappingOf(config.user);
  if (Object.keys(own).length === 0 && !listOf(config.users).some((user) => nameOf(user) === "default"))
    return;
  const ofImage = mappingOf(mappingOf(config.system_info).default_user);
  return { ...mergedEntries(config, "default"), name: undefined, ...ofImage, ...own };
}

function requireWayIn(name: string, account: CloudConfig, ways: unknown[]): void {
  const barrier = ["ssh_redirect_user", "system", "no_create_home"].find((key) => account[key]);
  if (barrier || /\/(nologin|false)$/.test(String(account.shell))) {
    throw new Failure(
      `there would be no way in: a snippet's \`${barrier ?? "shell"}\` keeps ${name} from logging in.`,
      "Take that key out, or set ssh.user to another name.",
    );
  }
  if (ways.length === 0) {
    throw new Failure(
      `there would be no way in: no key may log in as ${name}.`,
      "Set firstBoot.authorizedKeys, for example to [~/.ssh/id_ed25519.pub].",
    );
  }
}

/** A card's login must get to root, with the password that the config has or with none. Of sudo's rules the last wins. */
function sudoRules(account: CloudConfig, node: NodeSpec, needsRoot: boolean): unknown[] {
  const rules = listOf(account.sudo);
  if (!needsRoot) return account.sudo ? rules : [withoutPassword];
  if (node.ssh.sudoPassword && rules.length > 0) return rules;
  const hasPassword = account.passwd ?? account.hashed_passwd ?? account.plain_text_passwd;
  const asksPassword = "sudo" in account && hasPassword && account.lock_passwd === false;
  if (node.ssh.sudoPassword && asksPassword) return ["ALL=(ALL) ALL"];
  return [...rules.filter((rule) => rule !== withoutPassword), withoutPassword];
}

function checkPassword(config: CloudConfig, name: string, mayBeDefault: boolean): Finding[] {
  const { expire = true, users, list } = mappingOf(config.chpasswd);
  const isListed =
    listOf(users).some((user) => nameOf(user) === name) ||
    listOf(list).some((lines) =>
      String(lines)
        .split("\n")
        .some((line) => line.trim().startsWith(`${name}:`)),
    );
  if (!expire || !(isListed || (mayBeDefault && config.password))) return [];
  return [
    warning({
      code: "password-expires",
      key: "firstBoot.snippets",
      cause: `cloud-init expires the password that it sets, and SSH runs no command for ${name} until it is changed.`,
      remedy: "Add `chpasswd: { expire: false }` to the snippet.",
    }),
  ];
}

/**
 * Handles a default user whose name only the image knows. If that is the name of Bramble's account, the default user's
 * keys and sudo rules would replace the account's.
 */
function despiteDefaultUser(
  config: CloudConfig,
  standard: CloudConfig,
  { name, sudo, authorized }: { name: string; sudo: unknown[]; authorized: unknown[] },
): CloudConfig {
  const content = sudo.map((rule) => `${name} ${String(rule)}\n`).join("");
  const keys = listOf(authorized, standard.ssh_authorized_keys);
  return {
    ...config,
    ...("ssh_authorized_keys" in standard
      ? { user: { ...mappingOf(config.user), ssh_authorized_keys: keys } }
      : {}),
    write_files: listOf(
      config.write_files,
      content ? { path: "/etc/sudoers.d/91-bramble", permissions: "0o440", content } : [],
    ),
  };
}

/** Adds the account of `ssh.user`. It needs root on a card, but under netboot a snippet may limit its sudo. */
export function withLogin(
  config: CloudConfig,
  node: NodeSpec,
  { keys, needsRoot }: { keys: string[]; needsRoot: boolean },
): { config: CloudConfig; findings: Finding[] } {
  const name = node.ssh.user;
  if (!name) throw new Failure("there would be no way in: the card has no user to create.", "Set ssh.user.");

  const entry = mergedEntries(config, name);
  const standard = defaultUser(config);
  const isDefault = standard?.name === name;
  const isUnnamed = standard !== undefined && standard.name === undefined;
  const account: CloudConfig = { shell: "/bin/bash", ...entry, ...(isDefault ? standard : {}) };
  // The keys at the top of a snippet are the default user's. Without one, cloud-init would give them to nobody.
  const top = isDefault || !standard ? config : {};
  const authorized = listOf(keys, ...[entry, account, top].map((each) => each.ssh_authorized_keys));
  const imported = listOf(...[entry, account, top].map((each) => each.ssh_import_id));
  requireWayIn(name, account, [...authorized, ...imported]);

  const sudo = name === "root" ? [] : sudoRules(account, node, needsRoot);
  const access = {
    ...(name === "root" ? {} : { sudo: sudo.length > 0 ? sudo : null }),
    ...(authorized.length > 0 ? { ssh_authorized_keys: authorized } : {}),
  };
  const imports = imported.length > 0 ? { ssh_import_id: imported } : {};
  const others = listOf(config.users).filter((user) => nameOf(user) !== name);
  const result: CloudConfig = {
    ...(name === "root" ? { disable_root: false } : {}),
    ...config,
    users: [{ name, shell: account.shell, ...entry, ...access, ...imports }, ...others],
    ...(isDefault ? { user: { ...mappingOf(config.user), name, ...access }, ...imports } : {}),
    // cloud-init leaves the shell of an existing account alone, and Raspberry Pi OS has a `pi` with nologin.
    runcmd: [["usermod", "--shell", account.shell, name], ...[config.runcmd ?? []].flat()],
  };

  const findings = checkPassword(config, name, isDefault || isUnnamed);
  const isOverruled =
    "sudo" in account && !listOf(account.sudo).some((rule) => /NOPASSWD: *ALL$/.test(String(rule)));
  if (needsRoot && isOverruled && sudo.includes(withoutPassword)) {
    findings.push(
      warning({
        code: "sudo-without-password",
        key: "firstBoot.snippets",
        cause: `${name} gets sudo without a password, which a snippet does not give it, because Bramble needs root.`,
        remedy: "To have sudo ask, give the account a password in the snippet, and set ssh.sudoPassword.",
      }),
    );
  }
  if (!isUnnamed) return { config: result, findings };
  return { config: despiteDefaultUser(result, standard, { name, sudo, authorized }), findings };
}
