import { z } from 'zod';

export const ecosystemSchema = z.enum(['npm', 'pypi', 'cargo', 'go', 'maven', 'gem']);
export type Ecosystem = z.infer<typeof ecosystemSchema>;

/** What a registry tells of one version. What is absent is not known. */
const factsSchema = z.object({
  published: z.iso.datetime().optional(),
  licence: z.string().optional(),
  /** Whether code of its own runs as it is installed or built. */
  scripts: z.boolean().optional(),
  advisories: z.array(z.string()).optional(),
  /** Why something is not known. */
  unknown: z.string().optional(),
});
export type PackageFacts = z.infer<typeof factsSchema>;

const movedSchema = factsSchema.extend({
  name: z.string(),
  /** Absent for a package that was added. */
  from: z.string().optional(),
  to: z.string(),
  /** The host that it comes from, if the project took nothing from there before. */
  newHost: z.string().optional(),
});
export type MovedPackage = z.infer<typeof movedSchema>;

/** The packages that a branch adds or moves. */
export const packageReceiptSchema = z.object({
  commit: z.string(),
  /** When the registries were asked. */
  at: z.iso.datetime(),
  /** Those that need the user come first. */
  moved: z.array(movedSchema),
  /** How many more there are. */
  more: z.number(),
  /** The changed files whose packages are missing from the list, each with the reason. */
  unread: z.array(z.string()),
});
export type PackageReceipt = z.infer<typeof packageReceiptSchema>;

const DAY_MS = 86_400_000;
/** Most hijacked releases are found and withdrawn within this time. */
const YOUNG_DAYS = 7;

export const daysOld = ({ published }: PackageFacts, at: string): number | undefined =>
  published === undefined ? undefined : Math.max(0, Math.floor((Date.parse(at) - Date.parse(published)) / DAY_MS));

export function ageInWords(days: number): string {
  if (days < 2) return days === 0 ? 'under a day' : '1 day';
  if (days < 60) return `${days} days`;
  return days < 730 ? `${Math.floor(days / 30.4)} months` : `${Math.floor(days / 365)} years`;
}

/** Why the user should look at a package before merging it. */
export function concernOf(moved: MovedPackage, at: string): string | undefined {
  if (moved.newHost) return `comes from ${moved.newHost}, which is new to the project`;
  const days = daysOld(moved, at);
  return days !== undefined && days < YOUNG_DAYS ? `is ${ageInWords(days)} old` : undefined;
}

/** What the user's yes is remembered by. */
export const packageId = ({ name, to, newHost = '' }: MovedPackage): string => `${name} ${to} ${newHost}`.trim();

export const packagesOfConcern = ({ moved, at }: PackageReceipt, accepted: string[] = []): MovedPackage[] =>
  moved.filter((each) => concernOf(each, at) && !accepted.includes(packageId(each)));
