import { stringify } from "yaml";

const sentence =
  "Says how the operator treats this part of the object, and what it does if the field is left out. ";

/** As in generated CRDs, about half of the text is descriptions, and the rest is nesting. */
function schemaOf(depth) {
  const description = sentence.repeat(1 + (depth % 2)).trim();
  if (depth === 0) return { description, type: "string" };
  const fields = Array.from({ length: 3 }, (_, index) => [`field${index}`, schemaOf(depth - 1)]);
  return { description, type: "object", properties: Object.fromEntries(fields) };
}

/** A CRD of the group example.org. As YAML, each of its `parts` takes about 10 KB. */
export function largeCrd(kind, parts, { scope = "Namespaced", annotations, fields } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const properties = Object.fromEntries(
    Array.from({ length: parts }, (_, index) => [`part${index}`, schemaOf(3)]),
  );
  const spec = { type: "object", properties: { ...properties, ...fields } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.org`, annotations },
    spec: {
      group: "example.org",
      scope,
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
}

/** A small CRD, whose objects may hold anything. */
export const lampCrd = (scope) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: lamps.example.org }
spec:
  group: example.org
  scope: ${scope}
  names: { kind: Lamp, plural: lamps }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
`;
