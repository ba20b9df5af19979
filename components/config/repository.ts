// The kinds of restic repository that `backup` takes, in restic's own spelling.
import { posix } from "node:path";

/** `url` has no slash at its end, unless it is an SFTP server's top folder. */
export type Repository = { url: string } & (
  { kind: "s3" | "folder" } | { kind: "sftp"; user: string; host: string; port: string }
);

const s3Pattern = /^s3:(https?:\/\/)?(\[[\da-f:]+\]|\w[\w.-]*)(:\d+)?\/\w[\w.-]+(\/[^?#%@\s]*)?$/i;
const sftpPattern = /^sftp:(?<user>\w[\w.-]*)@(?<host>\w[\w.-]*):(?!\d+[:/])[^~]/;
const sftpUrlPattern =
  /^sftp:\/\/(?<user>\w[\w.-]*)@(?<host>\[[\da-f:]+\]|\w[\w.-]*)(:(?<port>\d{1,5}))?\/[^?#%~]+$/i;

export function parseRepository(text: string): Repository | undefined {
  const url = text.trim().replace(/(?<=[^/:])\/+$/, "");
  if (url.startsWith("/")) return { kind: "folder", url: posix.resolve(url) };
  if (s3Pattern.test(url)) return { kind: "s3", url };
  const { user, host, port = "22" } = (sftpPattern.exec(url) ?? sftpUrlPattern.exec(url))?.groups ?? {};
  return user && host ? { kind: "sftp", url, user, host: host.replace(/[[\]]/g, ""), port } : undefined;
}
