// A mirror's URL may hold a login. The login is a secret, and the rest of the URL is not.
import { z } from "zod";

const loginPattern = /^(\w+:\/\/)([^/?#]*)@/;

/**
 * As in `https://ci:12/ab@mirror.example`, which reads as port 12 of the host `ci`, with the rest of the password as its
 * path. A path may have an @ of its own, so this also asks that a domain or an address follows it.
 */
const brokenLoginPattern =
  /^\w+:\/\/[^/?#\\]*:.*[/?#\\].*@(([\w-]+\.)+[a-z]{2,}|(\d+\.){3}\d+)(:\d+)?(\/|$)/i;

// The message never repeats the value, which may hold a password.
export const mirrorUrl = z
  .url({ protocol: /^https?$/ })
  .refine(
    (url) => !brokenLoginPattern.test(url),
    "must have %2F, %3F, %23 and %5C for / ? # and \\ in its password, and %40 for @ in its path",
  );

export const hasLogin = (url: string): boolean => loginPattern.test(url);

/** As previews, messages and the scripts' settings have it: with no login, and no slash at its end. */
export const plainUrl = (url: string): string => url.replace(loginPattern, "$1").replace(/\/+$/, "");

export const releasesPageOf = ({ distribution }: { distribution: string }): string =>
  `https://github.com/${distribution === "rke2" ? "rancher/rke2" : "k3s-io/k3s"}/releases`;

/** Where the releases of k3s or RKE2 are downloaded from. */
export const releaseUrlOf = (spec: { distribution: string; releaseUrl?: string }): string =>
  plainUrl(spec.releaseUrl ?? `${releasesPageOf(spec)}/download`);
