import * as z from "zod";
import type { AgentRequest } from "./backend.ts";

/** The reply's JSON Schema in the strict dialect that OpenAI's API demands: closed objects, every key required. */
export function strictJsonSchema(schema: z.ZodType): string {
  return jsonSchemaOf(schema, { isStrict: true });
}

/** For a program that holds the model to the schema itself, and so must not demand more than Crucible does. */
export function exactJsonSchema(schema: z.ZodType): string {
  return jsonSchemaOf(schema, { isStrict: false });
}

function jsonSchemaOf(schema: z.ZodType, { isStrict }: { isStrict: boolean }): string {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      delete jsonSchema.default;
      if (!isStrict || !jsonSchema.properties) return;
      jsonSchema.required = Object.keys(jsonSchema.properties);
      jsonSchema.additionalProperties = false;
    },
  });
  return JSON.stringify(rest);
}

/** A call as one text, for an agent that takes neither a system prompt nor a schema. */
export function wholeBrief({
  prompt,
  brief,
  schema,
}: Pick<AgentRequest<unknown>, "prompt" | "brief" | "schema">): string {
  return [
    prompt,
    brief,
    "## Reply format",
    "Your final message must be one JSON object that fits this JSON Schema, with nothing before or after it.",
    `${strictJsonSchema(schema)}\n`,
  ].join("\n\n");
}
