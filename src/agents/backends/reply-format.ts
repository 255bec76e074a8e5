import * as z from "zod";
import type { AgentRequest } from "./backend.ts";

/** The reply's JSON Schema in the strict dialect that every program accepts: closed objects, every key required. */
export function strictJsonSchema(schema: z.ZodType): string {
  const { $schema: _dialect, ...strict } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      delete jsonSchema.default;
      if (!jsonSchema.properties) return;
      jsonSchema.required = Object.keys(jsonSchema.properties);
      jsonSchema.additionalProperties = false;
    },
  });
  return JSON.stringify(strict);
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
