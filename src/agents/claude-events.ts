import { z } from 'zod';

const count = z.number().catch(0);
const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
export type ClaudeUsage = z.infer<typeof usageSchema>;

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.unknown().optional(),
  content: z.unknown().optional(),
});
const messageSchema = z.object({
  id: z.string().optional(),
  model: z.string().optional(),
  content: z.array(blockSchema).catch([]),
  usage: usageSchema.optional(),
});
export type ClaudeMessage = z.infer<typeof messageSchema>;

const limitSchema = z.object({
  status: z.string(),
  resetsAt: z.number().nullish(),
  rateLimitType: z.string().nullish(),
  utilization: z.number().nullish(),
  isUsingOverage: z.boolean().nullish(),
  unifiedWindows: z
    .record(z.string(), z.object({ utilization: count }))
    .optional()
    .catch(undefined),
});
export type ClaudeLimit = z.infer<typeof limitSchema>;

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean().optional(),
  result: z.string().nullish(),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: count,
  usage: usageSchema.optional(),
  model_usage_since_last_result: z.record(z.string(), z.object({ costUSD: count })).optional(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: z.unknown() })).catch([]),
  stop_reason: z.string().nullish(),
  terminal_reason: z.string().nullish(),
  startup_failure_reason: z.string().optional(),
});
export type ClaudeResult = z.infer<typeof resultSchema>;

/** The parts of Claude Code's `stream-json` that we read. */
export const claudeEventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: z.string().optional(),
    error: z.string().optional(),
    error_status: z.number().nullish(),
  }),
  z.object({
    type: z.literal('assistant'),
    message: messageSchema,
    error: z.string().nullish(),
    api_error: z.string().optional().catch(undefined),
    api_error_status: z.number().nullish(),
  }),
  z.object({ type: z.literal('user'), message: messageSchema }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: limitSchema }),
  resultSchema,
]);
