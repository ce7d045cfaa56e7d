/** Adds a value to the list under a key, and gives the list's new length. */
export function addTo<K, V>(lists: Map<K, V[]>, key: K, value: V): number {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list.push(value);
}
