import type { Base, NightRecord } from './record.js';

/** Every commit that these nights have taken for this branch's. */
export function basesOf(records: NightRecord[], branch: string): Base[] {
  const bases = records.flatMap(({ setup, earlierBases = [] }) => [...earlierBases, setup.base]);
  return distinctBases(bases.filter((base) => base.branch === branch));
}

export const distinctBases = (bases: Base[]): Base[] => [
  ...new Map(bases.map((base) => [`${base.commit} ${base.branch} ${base.local}`, base])).values(),
];
