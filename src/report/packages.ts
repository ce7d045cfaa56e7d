import { ageInWords, daysOld, type MovedPackage, type PackageReceipt } from '../domain/packages.js';
import { cell, cellCode, inline } from './escape.js';
import { bullets, type Maybe, present, table } from './markdown.js';
import { firstOf, plural } from './words.js';

export const PACKAGE_COLUMNS = ['Package', 'From', 'To', 'Age', 'Licence', 'Install scripts', 'Advisories'];

const UNKNOWN = 'not known';
// A PR's body is bounded.
const MAX_ROWS_IN_PULL = 60;

/** The packages that a task adds or moves, as Markdown blocks. */
export function packageBlocks(receipt: PackageReceipt | undefined, most = MAX_ROWS_IN_PULL): Maybe[] {
  if (!receipt) return [];
  const shown = receipt.moved.slice(0, most);
  const rows = shown.map((moved) => [cellCode(moved.name), ...packageCells(moved, receipt).map((text) => cell(text))]);
  return [
    rows.length > 0 && table(PACKAGE_COLUMNS, rows),
    bullets(packageRemarks(receipt, shown).map((remark) => inline(remark))),
  ];
}

/** A package's columns after its name. */
export function packageCells(moved: MovedPackage, { at }: PackageReceipt): string[] {
  const { from = 'added', to, newHost, licence = UNKNOWN, scripts, advisories } = moved;
  const days = daysOld(moved, at);
  return [
    from,
    newHost ? `${to}, from ${newHost}` : to,
    days === undefined ? UNKNOWN : ageInWords(days),
    licence,
    scripts === undefined ? UNKNOWN : scripts ? 'yes' : 'no',
    advisories ? advisories.join('; ') || 'none' : UNKNOWN,
  ];
}

/** What the table leaves out, and why. */
export function packageRemarks(receipt: PackageReceipt, shown = receipt.moved): string[] {
  const whyUnknown = (moved: MovedPackage): string | undefined =>
    packageCells(moved, receipt).includes(UNKNOWN) ? (moved.unknown ?? 'the registry does not say') : undefined;
  const reasons = [...new Set(present(shown.map(whyUnknown)))].slice(0, 10);
  const rest = receipt.moved.length - shown.length + receipt.more;
  return present([
    rest > 0 && `${plural(rest, 'more package')} ${rest === 1 ? 'is' : 'are'} in the lockfile's diff.`,
    ...reasons.map((reason) => {
      const named = shown.filter((moved) => whyUnknown(moved) === reason);
      return `Not known for ${firstOf(named, 5, ({ name }) => name).join(', ')}: ${reason}.`;
    }),
    ...receipt.unread.map((text) => `Not listed are the packages of ${text}.`),
  ]);
}
