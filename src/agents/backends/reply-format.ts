import * as z from "zod";
import type { AgentRequest } from "./backend.ts";

/**
 * By default in the strict dialect that OpenAI's API demands: closed objects, every key required. That is not for a
 * program that holds the model to the schema itself, and so must not demand more than Crucible does.
 */
export function jsonSchemaOf(schema: z.ZodType, { isStrict = true } = {}): string {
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
export function wholeBrief(call: Pick<AgentRequest<unknown>, "prompt" | "brief" | "schema">): string {
  return [
    call.prompt,
    call.brief,
    "## Reply format",
    "Your final message must be one JSON object that fits this JSON Schema, with nothing before or after it.",
    `${jsonSchemaOf(call.schema)}\n`,
  ].join("\n\n");
}
