/** The part of JSON Schema that a recipe's uses. */

import recipe from "../../../schema/recipe.schema.json";
import { isTable, type Path } from "../project/tree";
import type { Json } from "../wasm/stage";

export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  enum?: string[];
  const?: string;
  description?: string;
  default?: Json;
  /** What a key starts as when it is added. */
  examples?: Json[];
  "x-unit"?: string;
  minimum?: number;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  definitions?: Record<string, Schema>;
}

/** One kind of value that a key may have. */
export interface Form extends Schema {
  type: string;
}

export const recipeSchema = recipe as unknown as Schema;

export function formsOf(schema: Schema): Form[] {
  if (schema.$ref) return formsOf(recipeSchema.definitions![schema.$ref.split("/").at(-1)!]!);
  if (schema.oneOf) return [{ ...schema, type: "string", enum: schema.oneOf.map((word) => word.const!) }];
  const inner = schema.allOf ?? schema.anyOf;
  if (inner) return inner.flatMap(formsOf);
  return [schema.type ?? []].flat().flatMap((type) => (type === "null" ? [] : [{ ...schema, type }]));
}

export function formOf(schema: Schema, value: Json | undefined): Form | undefined {
  const fits = (form: Form) => {
    if (Array.isArray(value)) {
      return (
        form.type === "array" && value.length >= (form.minItems ?? 0) && value.length <= (form.maxItems ?? Infinity)
      );
    }
    return isTable(value) ? form.type === "object" : form.type.replace("integer", "number") === typeof value;
  };
  return formsOf(schema).find(fits);
}

export function schemaAt(path: Path, schema: Schema = recipeSchema): Schema | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return schema;
  const children = formsOf(schema).map((form) => (typeof step === "number" ? form.items : form.properties?.[step]));
  const child = children.find((it) => it !== undefined);
  return child && schemaAt(rest, child);
}

export function titleOf(key: string): string {
  return key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
}
