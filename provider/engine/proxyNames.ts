/** Every name that was given for a component's proxy. After an alias renames the component, the first is still the real one. */
export function proxyNames(before: readonly string[] = [], proxy?: string): string[] {
  return [...new Set(proxy ? [...before, proxy] : before)];
}
