import { Failure } from "../base/findings";
import { describe } from "../model/describe";
import type { Target } from "./target";

/** A visit that did not get as far as the end of its script. */
export class Unreachable extends Failure {
  constructor(
    target: Target,
    cause: string,
    remedy: string,
    /** The host may be off, or out of order, so an update may go on without it. Otherwise the host said no. */
    readonly silent: boolean,
  ) {
    super(`${describe(target)} ${cause}`, remedy);
  }
}

/** Nothing at all answered at the host's address. No other failure shows that a host is off. */
export class Off extends Unreachable {}

/** The script began, and the connection ended before it did. */
export class Dropped extends Unreachable {}

/** What the client said of a key that known_hosts does not have under the host's `name`. */
interface ChangedKey {
  name: string;
  /** The known_hosts file. */
  file?: string;
  /** Of the key that the host showed. */
  fingerprint?: string;
}

export const forgetCommand = ({ name, file }: ChangedKey): string =>
  `ssh-keygen${file ? ` -f '${file}'` : ""} -R '${name}'`;

export class HostKeyChanged extends Unreachable {
  constructor(
    target: Target,
    readonly key: ChangedKey,
  ) {
    super(
      target,
      "has another host key than the one that known_hosts holds for it.",
      `If you re-imaged it, or another machine had its address before, accept the new key: ${forgetCommand(key)}`,
      false,
    );
  }
}

/** The host took none of the keys that the client offered. */
export class LoginRefused extends Unreachable {}

/** The host let us in, and will not run a script as root. Waiting does not change that. */
export class Denied extends Unreachable {}

/** sudo was given no password, or did not take the one that it was given. */
export class PasswordWanted extends Denied {}

/**
 * A refused connection comes from a host that is on. A name that does not resolve, an unreachable network and a
 * jump host that is down say nothing of the host. After a jump host's own failure, the client prints a further line.
 */
function nothingAnswered(stderr: string): boolean {
  const attempt = /open failed: connect failed.*/.exec(stderr)?.[0] ?? lastLine(stderr);
  return /(^ssh: connect to host .*|connect failed): (\w+ timed out|No route to host|Host is down)/.test(
    attempt,
  );
}

const lastLine = (text: string): string => text.trim().split(/\r?\n/).at(-1) ?? "";

/** `adjustable` says that the limit came from timeouts.stepSeconds. */
export function diagnoseHang(
  target: Target,
  activity: string,
  seconds: number,
  adjustable: boolean,
): Unreachable {
  return new Unreachable(
    target,
    `made no progress with ${activity} for ${seconds} s.`,
    "A failing card or disk does that. See `dmesg` on the host, reboot it, and run the command again." +
      (adjustable ? "\nIf the host is only slow, raise timeouts.stepSeconds." : ""),
    true,
  );
}

export function diagnoseDrop(target: Target, activity: string, stderr: string): Dropped {
  return new Dropped(
    target,
    `lost its SSH connection during ${activity}${stderr.trim() ? `: ${lastLine(stderr)}` : "."}`,
    "Check its power and its network, and that no step of yours reboots it; then run the command again.",
    true,
  );
}

export function diagnoseSsh(target: Target, stderr: string): Unreachable {
  const said = lastLine(stderr);
  const refused = (cause: string, remedy: string) => new Unreachable(target, cause, remedy, false);

  if (/HOST IDENTIFICATION HAS CHANGED/.test(stderr)) {
    return new HostKeyChanged(target, {
      name: /Host key for (\S+) has changed/.exec(stderr)?.[1] ?? target.host,
      file: /Offending \S+ key in (.+):\d+/.exec(stderr)?.[1],
      fingerprint: /^SHA256:[\w+/]+/m.exec(stderr)?.[0],
    });
  }
  if (/you have requested strict checking/.test(stderr)) {
    return refused(
      "has a key that is not in known_hosts, and your SSH config says StrictHostKeyChecking yes.",
      "Check the host's key, and add it to known_hosts.",
    );
  }
  if (/Host key verification failed/.test(stderr)) {
    return refused(
      "lies behind a jump host whose key is not in known_hosts, or has a revoked key.",
      `Run \`ssh ${target.host}\` once, and answer its question.`,
    );
  }
  const denial = /^.*(Permission denied \(|Too many authentication failures).*/m.exec(stderr)?.[0].trim();
  const keyFault = /Identity file .* not accessible.*|Load key .*/.exec(stderr)?.[0].trim();
  if (denial && keyFault) {
    return refused(
      `refused the login, for which a key could not be used: ${keyFault}`,
      "Check ssh.privateKeyPath. It names a private key in OpenSSH's format, which only you may read (chmod 600).",
    );
  }
  if (denial) {
    return new LoginRefused(
      target,
      `refused the login: ${denial}`,
      "Check ssh.user and ssh.privateKeyPath. Bramble cannot type a password or a key's passphrase: " +
        "install your key with ssh-copy-id, and load an encrypted one with ssh-add.",
      false,
    );
  }
  if (/Bad configuration option|bad configuration options|Bad owner or permissions/.test(stderr)) {
    return refused(`cannot be reached with your SSH config: ${said}`, "Mend it until plain `ssh` works.");
  }
  return new (nothingAnswered(stderr) ? Off : Unreachable)(
    target,
    `does not answer over SSH${said ? `: ${said}` : "."}`,
    `Check that it is on, and that nodes.${target.name}.host is right; then run the command again.`,
    true,
  );
}

/** The script ended with `status`, after it had printed `lines`. */
export function diagnoseFailure(target: Target, status: number | null, lines: string[]): Failure {
  const said = [`On ${describe(target)}:`, ...lines].join("\n");
  if (status === 137)
    return new Failure(
      `${said}\nA command was killed, probably for lack of memory.`,
      "Run `sudo journalctl -k` there to see why. Free some memory, and run the command again.",
    );
  return new Failure(
    lines.length > 0 ? said : `${said}\nThe script ended with status ${status}, and gave no reason.`,
  );
}

/** The login worked, but the script never began. */
export function diagnoseShell(target: Target, status: number | null, output: string): Unreachable {
  const said = output.trim().split(/\r?\n/).slice(-3).join(" ") || "the login ended at once.";
  const [cause, remedy] =
    status === 127
      ? [`has no bash: ${said}`, "Install bash there. It need not be the login shell."]
      : [
          `could not run bash as root: ${said}`,
          `Check that \`ssh ${target.host} sudo bash --version\` works.`,
        ];
  return new Unreachable(target, cause, remedy, false);
}

/** `denial` is one of the reasons in scripts/remote/become.sh, and after it whatever sudo said. */
export function diagnoseDenial(target: Target, denial: string): Denied {
  const [reason, ...words] = denial.trim().split(" ");
  const said = words.length > 0 ? ` It said: ${words.join(" ")}` : "";
  const denied = (cause: string, remedy: string) => new Denied(target, `${cause}${said}`, remedy, false);
  const setPassword = "Set it with: pulumi config set --secret --path bramble:ssh.sudoPassword";
  const wanted = (cause: string) => new PasswordWanted(target, `${cause}${said}`, setPassword, false);
  switch (reason) {
    case "no-systemd":
      return denied("does not run systemd.", "Use Raspberry Pi OS, Debian, Ubuntu or openSUSE Leap.");
    case "needs-terminal":
      return denied(
        "lets sudo run only on a terminal.",
        "Take `Defaults requiretty` out of its sudoers, or log in as root with ssh.user: root.",
      );
    case "no-sudo":
      return denied("has no sudo.", "Install it, or log in as root with ssh.user: root.");
    case "no-password":
      return wanted("wants a password for sudo.");
    default:
      return wanted("refused the sudo password, or does not let this user run sudo.");
  }
}
