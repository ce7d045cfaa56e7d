import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { DataConverter, Payload, PayloadCodec, SerializationContext } from '@temporalio/common';
import * as z from 'zod/mini';
import { type Keyless, UNREADABLE } from '../domain/keyless.js';
import { packageFile } from '../home/paths.js';

// One that every SDK knows, or listing a shared namespace would fail on our memos.
const ENCODING = 'binary/plain';
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const MAX_KEYLESS_BYTES = 256;

/** Where only its owner reaches the server, nothing is encrypted. The key then opens what once was. */
export const dataConverterFor = (key: Buffer, encrypted: boolean): DataConverter =>
  encrypted
    ? { payloadCodecs: [encrypting(key)], failureConverterPath: packageFile('dist', 'failure-converter.cjs') }
    : { payloadCodecs: [onlyDecrypting(key)] };

/**
 * A payload counts only in the workflow or step that it was made for. Any other becomes `Keyless`: an error here would
 * let one stranger's signal fail its workflow's every turn.
 */
const encrypting = (key: Buffer): PayloadCodec => ({
  encode: async (payloads, context) => payloads.map((payload) => encrypt(key, payload, placeOf(context))),
  decode: async (payloads, context) =>
    payloads.map((payload) => (placeIn(payload) === placeOf(context) && decrypt(key, payload)) || keyless(payload)),
});

export const onlyDecrypting = (key: Buffer): PayloadCodec => ({
  encode: async (payloads) => payloads,
  decode: async (payloads) =>
    payloads.map((payload) => (isEncrypted(payload) ? (decrypt(key, payload) ?? keyless(payload)) : payload)),
});

/** A payload as Temporal's HTTP interfaces write it, which is also what we encrypt. */
export const payloadSchema = z.object({
  metadata: z.nullish(z.record(z.string(), z.base64())),
  data: z.nullish(z.base64()),
});
type PayloadJson = z.infer<typeof payloadSchema>;

export const payloadToJson = ({ metadata, data }: Payload): PayloadJson => ({
  metadata: mapValues(metadata, (bytes) => Buffer.from(bytes).toString('base64')),
  data: Buffer.from(data ?? []).toString('base64'),
});

export const payloadFromJson = ({ metadata, data }: PayloadJson): Payload => ({
  metadata: mapValues(metadata, (text) => Buffer.from(text, 'base64')),
  data: Buffer.from(data ?? '', 'base64'),
});

function encrypt(key: Buffer, payload: Payload, place: string): Payload {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(place));
  const body = Buffer.concat([cipher.update(JSON.stringify(payloadToJson(payload))), cipher.final()]);
  return {
    metadata: { encoding: Buffer.from(ENCODING), cipher: Buffer.from(CIPHER), place: Buffer.from(place) },
    data: Buffer.concat([nonce, cipher.getAuthTag(), body]),
  };
}

/** Gives nothing for a payload that was changed, or was not encrypted with this key. */
function decrypt(key: Buffer, payload: Payload): Payload | undefined {
  const data = Buffer.from(payload.data ?? []);
  const bodyAt = NONCE_BYTES + TAG_BYTES;
  if (!isEncrypted(payload) || data.length < bodyAt) return undefined;
  const decipher = createDecipheriv(CIPHER, key, data.subarray(0, NONCE_BYTES))
    .setAAD(Buffer.from(placeIn(payload)))
    .setAuthTag(data.subarray(NONCE_BYTES, bodyAt));
  const body = decipher.update(data.subarray(bodyAt));
  try {
    decipher.final();
  } catch {
    return undefined;
  }
  return payloadFromJson(payloadSchema.parse(JSON.parse(body.toString())));
}

function keyless(payload: Payload): Payload {
  const value: Keyless = { $keyless: shortValueOf(payload) };
  return { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from(JSON.stringify(value)) };
}

function shortValueOf({ metadata, data }: Payload): unknown {
  const encoding = textOf(metadata?.encoding);
  if (encoding === 'binary/null') return null;
  if (encoding !== 'json/plain' || !data || data.length > MAX_KEYLESS_BYTES) return UNREADABLE;
  try {
    return JSON.parse(textOf(data));
  } catch {
    return UNREADABLE;
  }
}

const placeOf = (context?: SerializationContext): string =>
  context?.type === 'activity' ? `${context.workflowId} step ${context.activityId}` : `${context?.workflowId}`;

const placeIn = ({ metadata }: Payload): string => textOf(metadata?.place);
const isEncrypted = ({ metadata }: Payload): boolean => textOf(metadata?.cipher) === CIPHER;
const textOf = (bytes?: Uint8Array): string => Buffer.from(bytes ?? []).toString();

const mapValues = <A, B>(record: Record<string, A> | null | undefined, map: (value: A) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(record ?? {}).map(([name, value]) => [name, map(value)]));
