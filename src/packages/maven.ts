import { SaxesParser } from 'saxes';
import type { Package, Reader } from './package.js';

interface Element {
  name: string;
  attributes: object;
  text: string;
  children: Element[];
}

// A parent or a module may use these, out of this file's sight.
const STEERS_THE_BUILD = /plugin|surefire|failsafe|compiler|^java\./i;

/** A property belongs to the dependencies if they alone use it, as a version. A plugin's own dependencies do not. */
export const pom: Reader = (xml) => {
  const project = rootOf(xml);
  const isSection = ({ name }: Element): boolean => name === 'dependencies' || name === 'dependencyManagement';
  const dependencies = project.children.filter(isSection).flatMap(dependenciesIn);
  const others = project.children.filter((element) => !isSection(element) && element.name !== 'properties');
  const properties = project.children.filter(({ name }) => name === 'properties').flatMap(({ children }) => children);
  const elsewhere = JSON.stringify([others, properties]);
  const isVersion = ({ name }: Element): boolean =>
    /version/i.test(name) &&
    !STEERS_THE_BUILD.test(name) &&
    !elsewhere.includes(`\${${name}}`) &&
    dependencies.some((dependency) => textOf(dependency, 'version') === `\${${name}}`);
  const packages = dependencies.map((dependency): Package => {
    const version = textOf(dependency, 'version') ?? '';
    return {
      name: `${textOf(dependency, 'groupId')}:${textOf(dependency, 'artifactId')}`,
      version: properties.find(({ name }) => version === `\${${name}}`)?.text ?? version,
      path: textOf(dependency, 'systemPath'),
    };
  });
  return { packages, rest: [project.attributes, others, properties.filter((property) => !isVersion(property))] };
};

const dependenciesIn = (element: Element): Element[] =>
  element.name === 'dependency' ? [element] : element.children.flatMap(dependenciesIn);

const textOf = ({ children }: Element, name: string): string | undefined =>
  children.find((child) => child.name === name)?.text;

function rootOf(xml: string): Element {
  const document: Element = { name: '', attributes: {}, text: '', children: [] };
  const open = [document];
  const addText = (text: string): void => {
    (open.at(-1) ?? document).text += text.trim();
  };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { name, attributes, text: '', children: [] };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('doctype', () => parser.fail('a document type could give it any meaning'));
  parser.on('closetag', () => void open.pop());
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.write(xml).close();
  return document.children[0] ?? document;
}
