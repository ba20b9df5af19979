import ipaddr from "ipaddr.js";

/** Whether `range` is one, and `address` is in it. */
export function covers(range: string, address: string): boolean {
  if (!ipaddr.isValidCIDR(range) || !ipaddr.isValid(address)) return false;
  const [base, bits] = ipaddr.parseCIDR(range);
  return ipaddr.parse(address).kind() === base.kind() && ipaddr.parse(address).match(base, bits);
}
