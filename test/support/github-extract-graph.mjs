import { readdirSync, readFileSync } from 'node:fs';
import { buildSchema, getNamedType, parse, print, TypeInfo, visit, visitWithTypeInfo } from 'graphql';

// Types that the fake answers with, and no query names.
const ANSWERS = ['User', 'Bot', 'Organization'];

/** GitHub's GraphQL schema, cut down to the fields that the queries in src/forge/github use. */
export function pruneGraph(source) {
  const schema = buildSchema(source, { assumeValid: true });
  const types = new Set(ANSWERS);
  const fields = new Set();
  const keep = (wrapped) => {
    const type = getNamedType(wrapped);
    if (types.has(type.name)) return;
    types.add(type.name);
    if (type.astNode?.kind === 'InputObjectTypeDefinition')
      for (const field of Object.values(type.getFields())) keep(field.type);
  };
  const info = new TypeInfo(schema);
  const Field = ({ name }) => {
    const [parent, field] = [info.getParentType(), info.getFieldDef()];
    if (!field) throw new Error(`GitHub's ${parent} has no field ${name.value}.`);
    fields.add(`${parent.name}.${field.name}`);
    for (const type of [parent, field.type, ...field.args.map((arg) => arg.type)]) keep(type);
  };
  for (const query of queries()) visit(parse(query), visitWithTypeInfo(info, { Field }));

  const kept = (nodes) => nodes?.filter(({ name }) => types.has(name.value));
  const definitions = kept(parse(source).definitions).map((type) => {
    const owners = [type, ...(type.interfaces ?? [])].map(({ name }) => name.value);
    const used = ({ name }) =>
      type.kind.startsWith('Input') || owners.some((owner) => fields.has(`${owner}.${name.value}`));
    return { ...type, interfaces: kept(type.interfaces), types: kept(type.types), fields: type.fields?.filter(used) };
  });
  const leave = (node) => (node.kind === 'Directive' ? null : { ...node, description: undefined });
  return print(visit({ kind: 'Document', definitions }, { leave }));
}

function queries() {
  const folder = new URL('../../src/forge/github/', import.meta.url);
  const source = readdirSync(folder)
    .map((file) => readFileSync(new URL(file, folder), 'utf8'))
    .join('\n');
  const texts = new Map(
    [...source.matchAll(/const ([A-Z_]+) = (['`])([^'`]+)\2;/g)].map(([, name, , text]) => [name, text]),
  );
  const expand = (text) => text.replace(/\$\{(\w+)\}/g, (_, name) => expand(texts.get(name)));
  return [...source.matchAll(/`((?:query|mutation|fragment) [^`]+)`/g)].map(([, query]) => expand(query));
}
