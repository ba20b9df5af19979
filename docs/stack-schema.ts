// The JSON Schema of a Pulumi.<stack>.yaml, for editors. Preview is the judge, so this errs towards accepting:
// it takes the other spellings that components/config/tidy.ts does, and a secret in place of any value.
import { join } from "node:path";
import { schema } from "../components/config/schema";
import { formsOf, type Shape, shapeOf } from "../components/config/shape";

export const stackSchemaFile = join(__dirname, "stack.schema.json");

const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const definitions = {
  secret: {
    type: "object",
    properties: { secure: { type: "string" } },
    required: ["secure"],
    maxProperties: 1,
  },
  booleanAsText: { type: "string", pattern: "^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o|[Oo]n|[Oo]ff)$" },
  integerAsText: { type: "string", pattern: "^[0-9]+$" },
};

function mapValues<T>(record: Record<string, Shape> = {}, change: (shape: Shape) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, shape]) => [key, change(shape)]));
}

function spellings(form: Shape & { minimum?: number; maximum?: number }): object[] {
  const { type, properties, additionalProperties: others, required, items, minimum, maximum } = form;
  switch (type) {
    case "object": {
      const additionalProperties = others ? lenient(others) : others;
      const keys = properties && mapValues(properties, lenient);
      return [{ type, properties: keys, additionalProperties, required }];
    }
    case "array": {
      const single = formsOf(items ?? {}).filter((item) => item.type !== "object");
      return [{ type, items: lenient(items ?? {}) }, ...single.flatMap(spellings)];
    }
    case "boolean":
      return [{ type }, ref("booleanAsText")];
    case "integer":
      return [{ type, minimum, maximum }, ref("integerAsText")];
    case "string":
      return [form.enum || form.const ? { enum: form.enum ?? [form.const] } : { type: [type, "boolean"] }];
    default:
      return [{ type }];
  }
}

function lenient(shape: Shape): object {
  const forms = [
    ...formsOf(shape).flatMap(spellings),
    ...(shape.contentMediaType ? [{ type: "string" }] : []),
    ref("secret"),
    { type: "null" },
  ];
  const anyOf = [...new Map(forms.map((form) => [JSON.stringify(form), form])).values()];
  return { description: shape.description, default: shape.default, anyOf };
}

export function stackSchema(): object {
  const keys = Object.entries(mapValues(shapeOf(schema).properties, lenient));
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A Pulumi stack config for Bramble",
    type: "object",
    properties: {
      config: {
        type: ["object", "null"],
        properties: Object.fromEntries(keys.map(([key, value]) => [`bramble:${key}`, value])),
        // Keys of other namespaces are not ours to judge.
        patternProperties: { "^(?!bramble:)": {} },
        additionalProperties: false,
        // Only a VM does without a host.
        if: { required: ["bramble:machines"] },
        else: { properties: { "bramble:nodes": { additionalProperties: { required: ["host"] } } } },
      },
    },
    definitions,
  };
}
