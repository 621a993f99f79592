/** The target with some of its members replaced. The others, and what they call in turn, are the target's own. */
export function overriding<T extends object>(target: T, members: Partial<T>): T {
  return new Proxy(target, {
    get(_, key) {
      if (Object.hasOwn(members, key)) return members[key as keyof T];
      const member = target[key as keyof T];
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
