// The part of the Kubernetes API that a hand-over uses. `world.lamps` has the metadata of custom objects, by their names.

const lamps = "/apis/example.org/v2/namespaces/default/lamps";

function answer({ lamps: held }, path) {
  if (path === "/apis")
    return { groups: [{ name: "example.org", versions: [{ groupVersion: "example.org/v2" }] }] };
  if (path === "/apis/example.org/v2")
    return { resources: [{ name: "lamps", kind: "Lamp", namespaced: true }] };
  const [list, name] = path.split("?fieldSelector=metadata.name%3D");
  return list === lamps ? { items: held[name] ? [{ metadata: held[name] }] : null } : undefined;
}

const linesOf = (input) => input.trim().split("\n");

export const readApi = ({ world, input }) => ({
  answers: linesOf(input)
    .map((path) => answer(world, path))
    .map((body) => (body ? `${JSON.stringify(body)} 200` : "{} 404")),
});

export function patchObjects({ world, input }) {
  for (const [path, patch] of linesOf(input).map((line) => line.split(" ")))
    Object.assign(world.lamps[path.slice(lamps.length + 1)], JSON.parse(patch).metadata);
}
