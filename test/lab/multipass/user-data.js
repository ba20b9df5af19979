// What Multipass makes of user-data: it parses the YAML, adds to three lists, and writes it out anew.

/** Every scalar is text to this schema, so quotes are kept only where the syntax needs them: "0755" becomes 0755. */
const untyped = { schema: "failsafe" };

exports.rewrite = function rewrite(text, key) {
  // Loaded only for a launch, since it takes longer than most commands do.
  const { parse, stringify } = require("yaml");
  const config = parse(text, untyped) ?? {};
  const additions = { users: "default", ssh_authorized_keys: key, packages: "pollinate" };
  for (const [name, entry] of Object.entries(additions))
    if (Array.isArray(config[name])) config[name].push(entry);
  // These two come from Multipass's vendor-data, which user-data overrides. A lab host is given user-data alone.
  const vendor = { ssh_authorized_keys: [key], user: { name: "ubuntu" } };
  return `#cloud-config\n${stringify({ ...vendor, ...config }, { ...untyped, lineWidth: 0 })}`;
};
