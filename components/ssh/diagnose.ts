import { Failure } from "../findings";
import { describe, type Target } from "./target";

/** A visit that did not get as far as the end of its script. */
export class Unreachable extends Failure {
  constructor(
    target: Target,
    cause: string,
    remedy: string,
    /** Nothing answered, as when a host is off. Otherwise something answered, and said no. */
    readonly silent: boolean,
  ) {
    super(`${describe(target)} ${cause}\n${remedy}`);
  }
}

export function diagnoseSsh(target: Target, stderr: string): Unreachable {
  const said = stderr.trim().split(/\r?\n/).at(-1) ?? "";
  const refused = (cause: string, remedy: string) => new Unreachable(target, cause, remedy, false);

  if (/HOST IDENTIFICATION HAS CHANGED|Host key verification failed/.test(stderr)) {
    const name = /Host key for (\S+) has changed/.exec(stderr)?.[1] ?? target.host;
    const file = /Offending \S+ key in (.+):\d+/.exec(stderr)?.[1];
    return refused(
      "has another host key than the one that known_hosts holds for it.",
      `If you re-imaged it, accept the new key: ssh-keygen${file ? ` -f '${file}'` : ""} -R '${name}'`,
    );
  }
  if (/Permission denied|Too many authentication failures/.test(stderr)) {
    return refused(
      `refused the login: ${said}`,
      "Check ssh.user and ssh.privateKeyPath. Bramble cannot type a password or a key's passphrase: " +
        "install your key with ssh-copy-id, and load an encrypted one with ssh-add.",
    );
  }
  if (/Bad configuration option|bad configuration options|Bad owner or permissions/.test(stderr)) {
    return refused(`cannot be reached with your SSH config: ${said}`, "Mend it until plain `ssh` works.");
  }
  return new Unreachable(
    target,
    `does not answer over SSH${said ? `: ${said}` : "."}`,
    `Check that it is on, and that nodes.${target.name}.host is right; then run \`pulumi up\` again.`,
    true,
  );
}

/** The reasons are those of scripts/remote/become.sh. */
export function diagnoseSudo(target: Target, reason: string): Unreachable {
  const setPassword = "Set it with: pulumi config set --secret --path bramble:ssh.sudoPassword";
  if (reason === "no-sudo") {
    return new Unreachable(
      target,
      "has no sudo.",
      "Install it, or log in as root with ssh.user: root.",
      false,
    );
  }
  const cause =
    reason === "no-password"
      ? "wants a password for sudo."
      : "refused the sudo password, or does not let this user run sudo.";
  return new Unreachable(target, cause, setPassword, false);
}
