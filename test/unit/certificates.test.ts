// The nodes' check of their certificates, on real ones.
import assert from "node:assert/strict";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

describe("a node's certificates", () => {
  const folderOf = useFolders();
  let folder;
  const firstExpiry = (files) => inLibrary(folder, `first_expiry ${files}`);

  // All have one subject, and each is followed by its authority, as under k3s.
  before(() => {
    folder = folderOf({ damaged: "\0\0\0" });
    inLibrary(
      folder,
      `key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes)
      openssl req -x509 "\${key[@]}" -keyout ca.key -subj /CN=ca -days 3650 -out ca.crt
      for days in 84 86 365; do
        openssl req "\${key[@]}" -keyout leaf.key -subj /CN=node |
          openssl x509 -req -CA ca.crt -CAkey ca.key -set_serial $days -days $days | tee $days.alone | cat - ca.crt >$days
      done`,
    );
  });

  it("are good with more than 85 days left, and missing ones do not count", () => {
    assert.equal(firstExpiry("365 absent 86"), "");
    assert.equal(firstExpiry("absent"), "");
  });

  it("are due if any one has fewer days left", () => {
    const end = inLibrary(folder, 'date -u +%F -d "$(openssl x509 -in 84 -noout -enddate | cut -d= -f2)"');
    for (const files of ["84", "84 365", "365 86 84"]) assert.equal(firstExpiry(files), end);
  });

  it("are judged alike without their authority, as under kubeadm", () => {
    assert.equal(firstExpiry("365.alone 86.alone"), "");
    for (const files of ["84.alone 365.alone", "365.alone 84.alone"])
      assert.match(firstExpiry(files), /^\d{4}-/);
  });

  it("are due if one cannot be read", () =>
    assert.equal(firstExpiry("365 damaged"), "an unknown day, as damaged cannot be read"));
});
