import { addTo } from './lists.js';

interface Node {
  number: number;
  dependsOn: number[];
}

/** All that depend on these, directly or not, each with the parent through which it does. */
export function dependentsOf(nodes: Node[], roots: number[]): Map<number, number> {
  const children = new Map<number, number[]>();
  for (const { number, dependsOn } of nodes) {
    for (const parent of dependsOn) addTo(children, parent, number);
  }
  const reached = new Set(roots);
  const through = new Map<number, number>();
  for (const parent of reached) {
    for (const child of children.get(parent) ?? []) {
      if (!reached.has(child)) through.set(child, parent);
      reached.add(child);
    }
  }
  return through;
}

/** The same order, with parents pulled ahead of their children. What is in a cycle, or behind one, is left out. */
export function parentsFirst<T extends Node>(nodes: T[]): T[] {
  const byNumber = new Map(nodes.map((node) => [node.number, node]));
  const visited = new Set<number>();
  const placed = new Map<number, T>();
  // A chain can be longer than the call stack is deep.
  const stack = nodes.map((node) => ({ node, returning: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { node, returning } = top;
    if (returning && node.dependsOn.every((parent) => placed.has(parent))) placed.set(node.number, node);
    if (visited.has(node.number)) continue;
    visited.add(node.number);
    stack.push({ node, returning: true });
    for (const parent of node.dependsOn.toReversed().flatMap((number) => byNumber.get(number) ?? [])) {
      stack.push({ node: parent, returning: false });
    }
  }
  return [...placed.values()];
}

/** Whether one node depends on another, directly or not, or is it. */
export function reaches(nodes: Map<number, Node>, from: number, to: number): boolean {
  const reached = new Set([from]);
  for (const number of reached) for (const parent of nodes.get(number)?.dependsOn ?? []) reached.add(parent);
  return reached.has(to);
}
